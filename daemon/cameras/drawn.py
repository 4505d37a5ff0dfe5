"""The drawn hand as a camera. Only the demo uses it: no `camera.source` names it."""

import threading
import time
from collections.abc import Sequence

from daemon.cameras.feed import Feed, sleep_until
from pipelines.core.frame import UPRIGHT, Frame
from pipelines.synthetic.painter import paint
from pipelines.synthetic.performer import Performer, Waking

SIZE = (640, 480)
FPS = 30


class DrawnFeed(Feed):
    name = "the drawn hand"
    frozen_after_s = None

    def __init__(self) -> None:
        self.mount = UPRIGHT
        self._performer = Performer(SIZE)
        self._lock = threading.Lock()
        self._t = 0.0

    def request(self, gestures: Sequence[str], waking: Waking | None = None) -> None:
        """Have it perform gestures after those that it was asked for before. Any thread may call this."""
        with self._lock:
            self._performer.request(gestures, waking)

    @property
    def busy(self) -> bool:
        with self._lock:
            return self._performer.busy

    def open(self) -> None:
        """There is nothing to take."""

    def read(self, awake: bool) -> Frame:
        self._t = max(self._t + 1 / FPS, time.monotonic())
        sleep_until(self._t)
        with self._lock:
            sighting = self._performer.at(self._t)
        return Frame.deferred(self._t, lambda: paint(sighting), self.mount)

    def close(self) -> None:
        """There is nothing to release."""
