"""What C libraries write to the standard error stream: all that they have to say, but not over and over.

Many webcams pad their pictures, and libjpeg, which has no setting for it, then complains of each one. That would be a
line in the journal, and so a write to the SD card, several times a second for ever. The filter is this file, run as a
process of its own: a thread would die in a crash before it had passed on the message.
"""

import faulthandler
import os
import re
import signal
import sys
import time

REPEATS = 3  # lines that differ only in their numbers, in one period
PERIOD = 24 * 3600.0  # seconds
MAX_KINDS = 1000  # of line, remembered at once
GREETING = b"INFO: Created TensorFlow Lite"  # at each model that is loaded


def filter_native_errors() -> None:
    """Call it before anything has taken hold of `sys.stderr`, which stays unfiltered."""
    reading, writing = os.pipe()
    os.posix_spawn(
        sys.executable,
        [sys.executable, "-I", "-S", __file__],
        os.environ,
        file_actions=[(os.POSIX_SPAWN_DUP2, reading, 0)],
        setsigmask=[signal.SIGINT, signal.SIGTERM],  # it ends when the daemon has
    )
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace")
    os.dup2(writing, 2)
    os.close(reading)
    os.close(writing)
    faulthandler.enable(sys.stderr)  # a crash also says where it happened


def _pass_on() -> None:
    counts: dict[bytes, int] = {}
    began = time.monotonic()
    for line in sys.stdin.buffer:
        if time.monotonic() - began > PERIOD or len(counts) > MAX_KINDS:
            counts, began = {}, time.monotonic()
        kind = re.sub(rb"\w*\d\w*", b"", line)
        counts[kind] = counts.get(kind, 0) + 1
        if counts[kind] <= REPEATS and not line.startswith(GREETING):
            os.write(2, line)


if __name__ == "__main__":
    _pass_on()
