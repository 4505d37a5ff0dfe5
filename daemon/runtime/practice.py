"""Practice: gestures are shown, and nothing is sent."""

import threading
import time
from collections.abc import Hashable

LEASE = 10.0  # seconds that a page's hold lasts unless it is asked for again


class Practice:
    """On while anybody holds it. Each hold lapses, so a closed page cannot leave it on."""

    def __init__(self) -> None:
        self._ends: dict[Hashable, float] = {}
        self._lock = threading.Lock()

    @property
    def on(self) -> bool:
        with self._lock:
            now = time.monotonic()
            self._ends = {holder: end for holder, end in self._ends.items() if end > now}
            return bool(self._ends)

    def hold(self, holder: Hashable, seconds: float = LEASE) -> None:
        with self._lock:
            self._ends[holder] = time.monotonic() + seconds

    def release(self, holder: Hashable) -> None:
        self.hold(holder, 0)
