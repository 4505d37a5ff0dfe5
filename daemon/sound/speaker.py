"""The thread that plays feedback."""

import logging
import threading
import time
from collections import deque

from daemon.sound.alsa import SoundError, play
from daemon.sound.tones import tone
from devices.feedback import Feedback

STALE = 0.5  # seconds after which a sound would be taken for the answer to something else

log = logging.getLogger(__name__)


class Speaker(threading.Thread):
    """A device that hangs holds up this thread alone."""

    def __init__(self) -> None:
        super().__init__(name="sound", daemon=True)
        self._waiting: deque[tuple[float, Feedback, str, float]] = deque(maxlen=2)
        self._nudged = threading.Event()
        self._stopping = False

    def say(self, feedback: Feedback, device: str, volume: float) -> None:
        """Returns at once."""
        self._waiting.append((time.monotonic(), feedback, device, volume))
        self._nudged.set()

    def stop(self) -> None:
        self._stopping = True
        self._nudged.set()

    def run(self) -> None:
        while self._nudged.wait() and not self._stopping:
            self._nudged.clear()
            while self._waiting:
                asked, feedback, device, volume = self._waiting.popleft()
                try:
                    if time.monotonic() - asked < STALE:
                        play(device, tone(feedback, volume))
                except SoundError as error:  # most machines have no speaker; `doctor` and the page's test tell
                    log.debug("No sound: %s", error)
