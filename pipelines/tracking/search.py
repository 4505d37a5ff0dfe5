"""Where to point a detector for what is not known yet: at change that nobody in view accounts for."""

import math
from collections import deque

import cv2
import numpy as np

from pipelines.tracking.crops import Crop, tile, tiles, whole
from pipelines.tracking.scene import Mask, Scene

GLANCE = 0.15  # s between looks where a hand may be raised: at every look of the sleeping loop
PRECAUTION = 0.95  # s between looks that will probably show nothing new
LEAST_CHANGE = 3  # thumbnail px
ZOOMS = (2.0, 4.0)  # a region's side over that of the patch that changed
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


class Search:
    """One detector's queue. Each patch of change is owed a look at each zoom, and the longest wait is served first."""

    def __init__(self, scene: Scene, activity: Activity, least: float) -> None:
        """`least` is the smallest region, in picture widths."""
        self._scene, self._activity = scene, activity
        self._least = least * max(scene.frame.size)
        self.sweep: deque[Crop] = deque()  # regions of a new view, in which something may be keeping still
        self._owed = np.zeros(activity.watched.shape, np.uint8)  # looks
        self._since = np.zeros(activity.watched.shape)
        self._looked_at = self._restless_at = -math.inf

    def start_sweep(self, input_side: int) -> None:
        """Look over the whole view, for what is keeping still. Tiles are never finer than the detector's input."""
        size = self._scene.frame.size
        side = max(math.sqrt(2) * self._least, input_side)
        self.sweep = deque([whole(*size), *(tiles(*size, side) if 2 * input_side < max(size) else ())])

    def update(self) -> None:
        changed = self._activity.changed
        self._since[changed & (self._owed == 0)] = self._scene.frame.t
        self._owed[changed] = len(ZOOMS)

    def explain(self, place: tuple[slice, slice]) -> None:
        self._owed[place] = 0

    def next(self, interval: float) -> Crop | None:
        """The region to look at now, if any is owed and the last look was that many seconds ago."""
        scene, t = self._scene, self._scene.frame.t
        if t - self._looked_at < interval or not self._owed.any():
            return None
        owed = self._owed > 0
        if t - self._restless_at < 2 * PRECAUTION:
            owed &= ~self._activity.restless
        labels = np.asarray(cv2.connectedComponents(cv2.dilate(owed.view(np.uint8), _FRINGE))[1], np.int32)
        labels[~owed] = 0
        large = np.bincount(labels.ravel()) >= LEAST_CHANGE
        large[0] = False
        self._owed[owed & ~large[labels]] = 0
        if not large.any():
            return None
        patch = labels == labels.flat[np.where(large[labels], self._since, np.inf).argmin()]
        left, top, width, height = (scene.shrink * each for each in cv2.boundingRect(patch.view(np.uint8)))
        zoom = ZOOMS[-int(self._owed[patch].max())]
        self._owed[patch] -= 1
        self._since[patch] = self._looked_at = t
        if self._activity.restless[patch].any():
            self._restless_at = t
        side = zoom * max(width, height, self._least / ZOOMS[0])
        return tile(left + width / 2, top + height / 2, side, *scene.frame.size)
