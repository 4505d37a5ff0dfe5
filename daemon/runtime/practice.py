"""Practice: gestures are shown, and nothing is sent."""

import threading
import time
from collections.abc import Hashable
from typing import NamedTuple

LEASE = 10.0  # seconds that a page's hold lasts unless it is asked for again


class _Hold(NamedTuple):
    end: float
    waking: bool


class Practice:
    """On while anybody holds it. Each hold lapses, so a closed page cannot leave it on."""

    def __init__(self) -> None:
        self._holds: dict[Hashable, _Hold] = {}
        self._lock = threading.Lock()

    @property
    def on(self) -> bool:
        return bool(self._current())

    @property
    def of_waking(self) -> bool:
        """Whether it is the waking pose that is being practised."""
        return any(hold.waking for hold in self._current())

    def hold(self, holder: Hashable, seconds: float = LEASE, *, waking: bool = False) -> None:
        with self._lock:
            self._holds[holder] = _Hold(time.monotonic() + seconds, waking)

    def release(self, holder: Hashable) -> None:
        self.hold(holder, 0)

    def _current(self) -> list[_Hold]:
        with self._lock:
            now = time.monotonic()
            self._holds = {holder: hold for holder, hold in self._holds.items() if hold.end > now}
            return list(self._holds.values())
