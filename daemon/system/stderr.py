"""Keeping C libraries out of the log."""

import faulthandler
import os
import sys


def silence_libraries() -> None:
    """Leave the standard error stream to Python alone. Call it before anything has taken hold of `sys.stderr`.

    Many webcams pad their pictures, and libjpeg, which has no setting for it, then complains of each one: a line in
    the journal, and so a write to the SD card, several times a second for ever.
    """
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    os.close(nowhere)
    faulthandler.enable(sys.stderr)  # a crash still says where it happened
