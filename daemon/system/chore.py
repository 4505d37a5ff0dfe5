"""Work that is done over and over."""

import logging
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)


class Chore(threading.Thread):
    """Calls `work` every `pause` seconds, and sooner when nudged. Only its first failure is logged as an error."""

    def __init__(self, name: str, work: Callable[[], None], pause: float) -> None:
        super().__init__(name=name, daemon=True)
        self._work, self._pause = work, pause
        self._nudged = threading.Event()
        self._stopping = False

    def nudge(self) -> None:
        self._nudged.set()

    def stop(self) -> None:
        self._stopping = True

    def run(self) -> None:
        level = logging.ERROR
        while not self._stopping:
            try:
                self._work()
            except Exception:
                log.log(level, "A routine task failed", exc_info=True)
                level = logging.DEBUG
            self._nudged.wait(self._pause)
            self._nudged.clear()
