"""Signs of life in a camera's pictures: their rate, whether any is usable, and whether they still change."""

import math
from collections import deque

import numpy as np

from daemon.cameras.feed import READ_TIMEOUT_S
from pipelines.core.frame import Frame
from pipelines.core.sighting import Picture, Sighting

COMPARE_EVERY_S = 1.0
RECHECKS = 4  # pictures compared one after another after a match, in case it was chance
BLANK = 2.0  # grey levels of deviation: a covered lens or a dark room is truly the same each time
RATE_WINDOW = 30  # pictures


class PictureMonitor:
    """Outlives a reopening, so that a picture that is still the same afterwards is still frozen."""

    def __init__(self, frozen_after_s: float | None) -> None:
        self._frozen_after_s = frozen_after_s or math.inf
        self._arrivals: deque[float] = deque(maxlen=RATE_WINDOW)
        self._sample: Picture | None = None
        self._matches = 0
        self._opened = self._usable = self._changed = 0.0
        self._next_comparison = 0.0 if frozen_after_s else math.inf
        self.frozen = False
        self.fps = 0.0

    def opened(self, t: float) -> None:
        self._opened = self._usable = t
        self._arrivals.clear()

    def arrived(self, item: Frame | Sighting) -> None:
        """Raises InputError for a damaged picture."""
        if isinstance(item, Frame) and item.t >= self._next_comparison:
            self._compare(item.t, item.thumbnail())
        self._usable = item.t
        self._arrivals.append(item.t)
        if span := item.t - self._arrivals[0]:
            self.fps = (len(self._arrivals) - 1) / span

    def nothing_usable(self, t: float) -> bool:
        return t - self._usable > READ_TIMEOUT_S

    def wants_reopening(self, t: float) -> bool:
        return self.frozen and t - self._opened >= self._frozen_after_s

    def _compare(self, t: float, sample: Picture) -> None:
        if self._sample is not None and np.array_equal(sample, self._sample) and sample.std(axis=(0, 1)).max() > BLANK:
            self._matches += 1
        else:
            self._sample, self._matches, self._changed = sample, 0, t
        self.frozen = self._matches > RECHECKS and t - self._changed >= self._frozen_after_s
        self._next_comparison = t if 0 < self._matches <= RECHECKS else t + COMPARE_EVERY_S
