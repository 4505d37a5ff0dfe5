"""The error for a file that cannot be used."""


class InputError(Exception):
    """A video, picture, recording, data set or model is unusable. The message names the cause, for the user."""
