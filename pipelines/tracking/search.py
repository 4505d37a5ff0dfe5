"""Where to point a detector for what is not known yet: at change that nobody in view accounts for."""

import math
from collections import deque
from collections.abc import Iterator

import cv2
import numpy as np

from pipelines.tracking.crops import Crop, tile, tiles, whole
from pipelines.tracking.scene import Mask, Scene

GLANCE = 0.18  # s between looks where a hand may be raised: at every look of the sleeping loop
PRECAUTION = 0.95  # s between looks that will probably show nothing new
LEAST_CHANGE = 3  # thumbnail px
BURST = 3  # looks that may be saved up while nothing changes, for the moment that something does
HABIT_TIME = 4.0  # s over which a pixel's restlessness is averaged
RESTLESS = 0.35  # share of the time that a screen, a fan or a curtain changes

_FRINGE = np.ones((5, 5), np.uint8)


class Activity:
    """What changed at the latest look, in the watched part of the picture, and what always does."""

    def __init__(self, watched: Mask) -> None:
        self.watched = watched
        self.changed: Mask = np.zeros_like(watched)
        self.restless: Mask = np.zeros_like(watched)
        self._restlessness = np.zeros(watched.shape, np.float32)

    @property
    def stirring(self) -> bool:
        return int(np.count_nonzero(self.changed & ~self.restless)) >= LEAST_CHANGE

    def update(self, scene: Scene) -> None:
        self.changed = (scene.changed_at == scene.frame.t) & self.watched
        cv2.accumulateWeighted(self.changed.view(np.uint8), self._restlessness, min(scene.interval / HABIT_TIME, 1))
        if scene.moved:
            self.restless = cv2.dilate((self._restlessness > RESTLESS).view(np.uint8), _FRINGE).view(np.bool_)


class Ration:
    """Looks of one kind: one in an interval over time, and a few at once after a rest."""

    def __init__(self) -> None:
        self.due = -math.inf

    def spend(self, t: float, interval: float) -> None:
        self.due = max(self.due, t - BURST * interval) + interval


class Search:
    """One detector's queue. Each patch of change is owed a close look, and a wide one in case it is only an edge."""

    def __init__(self, scene: Scene, activity: Activity, least: float, input_side: int) -> None:
        """`least` is the smallest region, in picture widths; but none is finer than the detector's input."""
        self._scene, self._activity = scene, activity
        self._least = max(least * max(scene.frame.size), input_side)
        self.sweep: deque[Crop] = deque()  # regions of a new view, in which something may be keeping still
        self._owed_since = np.full(activity.watched.shape, np.nan)
        self._wider: Crop | None = None
        self._ration, self._restless_at = Ration(), -math.inf
        self.start_sweep()

    def start_sweep(self) -> None:
        size, side = self._scene.frame.size, math.sqrt(2) * self._least
        self.sweep = deque([whole(*size), *(tiles(*size, side) if 2 * self._least < max(size) else ())])

    def update(self) -> None:
        self._owed_since[self._activity.changed & np.isnan(self._owed_since)] = self._scene.frame_before.t

    def explain(self, place: tuple[slice, slice]) -> None:
        self._owed_since[place] = np.nan

    def regions(self, interval: float) -> Iterator[Crop]:
        """Those to look at now, at one in that many seconds over time."""
        t = self._scene.frame.t
        for _ in range(2):
            if t < self._ration.due or (region := self._next()) is None:
                return
            self._ration.spend(t, interval)
            yield region

    def _next(self) -> Crop | None:
        if region := self._wider:
            self._wider = None
            return region
        scene, t = self._scene, self._scene.frame.t
        owed = ~np.isnan(self._owed_since)
        if t - self._restless_at < 4 * PRECAUTION:
            owed &= ~self._activity.restless
        if not owed.any():
            return None
        labels = np.asarray(cv2.connectedComponents(cv2.dilate(owed.view(np.uint8), _FRINGE))[1], np.int32)[owed]
        large = np.bincount(labels) >= LEAST_CHANGE
        chosen = (np.bincount(labels, t - self._owed_since[owed]) * large).argmax()  # by size and by wait
        self._owed_since[owed] = np.where(large[labels] & (labels != chosen), self._owed_since[owed], np.nan)
        if not large.any():
            return None
        owed[owed] = labels == chosen
        left, top, width, height = (scene.shrink * each for each in cv2.boundingRect(owed.view(np.uint8)))
        if self._activity.restless[owed].any():
            self._restless_at = t
        side = max(2 * width, 2 * height, self._least)
        close, wide = (tile(left + width / 2, top + height / 2, zoom * side, *scene.frame.size) for zoom in (1, 2.5))
        self._wider = wide if wide.side > 1.5 * close.side else None
        return close
