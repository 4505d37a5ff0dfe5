"""The machine's own speaker."""

from daemon.config import Config
from daemon.doctor.finding import Finding
from daemon.sound.alsa import why_silent

ADVICE = (
    "It works without. For sounds, plug in a speaker, put the daemon's user in the group audio, and name one of "
    "`aplay -L` as feedback.sound_device. Or set feedback.sound: false."
)


def check_sound(config: Config) -> Finding:
    """It plays nothing."""
    if not config.feedback.sound:
        return Finding("Sound", "ok", "turned off")
    if problem := why_silent(config.feedback.sound_device):
        return Finding("Sound", "warning", f"no sound: {problem}", ADVICE)
    return Finding("Sound", "ok", f"plays on '{config.feedback.sound_device}'")
