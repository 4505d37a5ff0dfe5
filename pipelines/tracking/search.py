"""Where to point the detector next, and whether it is worth a look at all.

Each cell of a coarse grid has an interest. It rises when something that is not part of the room arrives there, and
falls with each look that the detector takes. A thing that has just come to rest, as a raised hand does, is first.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import cast

import cv2
import numpy as np

from pipelines.core.sighting import Floats
from pipelines.tracking.crops import Crop, tile, whole
from pipelines.tracking.scene import Scene
from pipelines.tracking.settings import TrackingSettings

ZOOMS = (0.22, 0.42, 0.16)  # tile sides for the first, second and third look at a place, in picture widths
MIN_TILE = 100.0  # px
TILE_PER_CROP = 3.0  # the zoom at which the detector sees a hand of known size best
CORE = 0.8  # share of a tile's side that counts as looked at; a hand on its edge is cut
LEFT_AFTER_LOOK = 0.35  # of a cell's interest
FIRST_INTEREST = 0.14  # of the first picture, in which a hand may be up already: enough for one look
MIN_INTEREST = 0.06
URGENT = 0.35  # priority from which the last of the budget is spent
MOVING_WEIGHT = 0.15  # of a cell that still changes, against one that has come to rest...
REST_TIME = 0.4  # ...for this many seconds
UNDER = 12  # cells; what lies this far under more of the same is an arm or a body rather than a raised hand...
UNDER_WEIGHT = 0.5  # ...and has this weight
NEAR_AREA = 0.006  # share of the picture that a hand too large for the tiles takes at least
WHOLE_INTERVAL = 0.6  # s between looks at the whole picture, asleep
BUSY_WHOLE_INTERVAL = 3.0
COMMOTION = 15  # cells across the neighbourhood of a cell; a person walking is never at rest all round
HABIT_TIME = 4.0  # s over which a cell's restlessness is averaged
MIN_NEWS = 3.0  # cells that must change for the room to be stirring
RESTLESS = 0.35  # share of the time that a screen, a fan or a curtain changes
RESTLESS_INTERVAL = 0.9  # s between looks at restless cells
ARM_REACH = 1.0  # crop sides to each side, below a hand, that its own arm stirs
PLACES = 4  # where hands were, remembered
SWEEP = 45.0  # network calls in hand at the start, for the first picture
SWEEP_TIME = 5.0  # s in which to spend them
SAVINGS = 12.0  # network calls that can be saved up
RESERVE = 7.0  # of them, kept for what is urgent
MAX_DEBT = 4.0  # network calls; a crowd of hands must not leave it blind for long

_FRINGE = np.ones((5, 5), np.uint8)


class Search:
    def __init__(self, scene: Scene, settings: TrackingSettings) -> None:
        self._scene = scene
        height, width = scene.change.shape
        self.watched: Floats = np.ones((height, width), np.float32)
        if settings.zones:
            rows = [
                [settings.watches((x + 0.5) / width, (y + 0.5) / height) for x in range(width)] for y in range(height)
            ]
            self.watched *= rows
        self._interest = self.watched * np.float32(FIRST_INTEREST)
        self._looks = np.zeros((height, width), np.uint8)
        self._restlessness = np.zeros((height, width), np.float32)
        self._restless = np.zeros((height, width), bool)
        self.stirring = False  # something arrived where it is usually calm
        self._places: deque[Crop] = deque(maxlen=PLACES)
        self._whole_looks_due = 1
        self._whole_at = self._restless_at = -math.inf
        self._idle = False  # no cell is worth a look
        self.budget = SWEEP  # network calls

    def update(self, calls_per_second: float) -> None:
        """Take in the scene's latest look."""
        scene = self._scene
        most = SWEEP if scene.frame.t - scene.started < SWEEP_TIME else SAVINGS
        self.budget = min(self.budget + calls_per_second * scene.interval, most)
        changed = scene.still_for == 0
        cv2.accumulateWeighted(changed.view(np.uint8), self._restlessness, min(scene.interval / HABIT_TIME, 1))
        self.stirring = False
        if not scene.moved:
            return
        self._restless = cv2.dilate((self._restlessness > RESTLESS).view(np.uint8), _FRINGE).view(bool)
        stirred = changed & ~self._restless
        arrived = scene.foreground * self.watched
        np.copyto(self._interest, arrived, where=changed)
        self._looks[changed] = 0
        self._idle = False
        news = float(arrived[stirred].sum())
        self.stirring = news > MIN_NEWS
        if news > NEAR_AREA * changed.size:
            self._whole_looks_due = 2  # one now, and one for when it has stopped

    def spend(self, calls: int) -> None:
        self.budget = max(self.budget - calls, -MAX_DEBT)

    def is_news(self, crop: Crop) -> bool:
        """Whether a palm here may be one that has not been read as it is now."""
        return bool(self._interest[self._scene.box(crop.x, crop.y, crop.side / 4)].max(initial=0) > MIN_INTEREST / 2)

    def explain(self, crop: Crop, with_arm: bool = False) -> None:
        """A hand was read here, so this part of the picture holds nothing new."""
        self._interest[self._scene.box(crop.x, crop.y, crop.side / 2)] = 0
        if with_arm:
            _, columns = self._scene.box(crop.x, crop.y, ARM_REACH * crop.side)
            self._interest[max(0, int(crop.y / self._scene.shrink)) :, columns] = 0
            self._whole_looks_due = 0
        others = [place for place in self._places if place.distance(crop.x, crop.y) > place.side]
        self._places = deque([*others, crop], maxlen=PLACES)

    def regions(self, spare: Callable[[], float], eager: bool) -> Iterator[Crop]:
        """The most promising first, while there are `spare` calls. An eager search does not wait for things to rest."""
        t, size = self._scene.frame.t, self._scene.frame.size
        # While people keep moving, looks at the whole picture must leave enough for a far hand's tiles.
        interval = 0 if eager else BUSY_WHOLE_INTERVAL if self.stirring and spare() < RESERVE else WHOLE_INTERVAL
        if self._whole_looks_due and spare() >= 1 and t - self._whole_at >= interval:
            self._whole_looks_due -= 1
            self._whole_at = t
            yield whole(*size)
        if self._idle or spare() < 1:
            return
        rested = np.minimum(self._scene.still_for / REST_TIME, 1)
        weight = rested + (1 - rested) * (0.5 if eager else MOVING_WEIGHT)
        weight *= 1 - self._restlessness
        if not eager:
            weight *= (1 - 2 * cv2.blur(self._scene.change, (COMMOTION, COMMOTION))).clip(min=MOVING_WEIGHT)
        weight[UNDER:] *= 1 - (1 - UNDER_WEIGHT) * self._scene.foreground[:-UNDER]
        weight[self._scene.still_for >= t - self._scene.started] = 1  # the first picture need not come to rest
        while spare() >= 1:
            if not eager and t - self._restless_at < RESTLESS_INTERVAL:
                weight[self._restless] = 0
            priority = cast(Floats, cv2.blur(self._interest * weight, (4, 4)))
            _, best, _, (column, row) = cv2.minMaxLoc(priority)
            if best < MIN_INTEREST or (best < URGENT and spare() < RESERVE and not eager):
                self._idle = cv2.blur(self._interest, (4, 4)).max() < MIN_INTEREST
                return
            if self._restless[row, column]:
                self._restless_at = t
            yield self._take(priority, column, row)

    def _take(self, priority: Floats, column: int, row: int) -> Crop:
        """The tile that holds the given cell and as much else of interest as it can, marked as looked at."""
        scene = self._scene
        x, y = (column + 0.5) * scene.shrink, (row + 0.5) * scene.shrink
        looks = int(self._looks[row, column])
        side = ZOOMS[looks % len(ZOOMS)] * max(scene.frame.size)
        if not looks:
            side = next((TILE_PER_CROP * p.side for p in reversed(self._places) if p.distance(x, y) < p.side), side)
        side = max(side, MIN_TILE)
        core = CORE * side / 2
        cells = round(2 * core / scene.shrink)
        rows, columns = scene.box(x, y, core - 2 * scene.shrink)
        held = cv2.boxFilter(priority, -1, (cells, cells), normalize=False, borderType=cv2.BORDER_CONSTANT)
        down, across = np.nonzero(held[rows, columns] >= 0.97 * held[rows, columns].max(initial=0))
        if down.size:
            x, y = (columns.start + across.mean() + 0.5) * scene.shrink, (rows.start + down.mean() + 0.5) * scene.shrink
        region = tile(float(x), float(y), side, *scene.frame.size)
        seen = np.zeros(priority.shape, bool)
        seen[scene.box(x, y, core)] = seen[scene.box(region.x, region.y, core)] = True
        self._interest[seen] *= LEFT_AFTER_LOOK
        self._looks[seen] += 1
        return region
