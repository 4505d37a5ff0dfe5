"""Drags: the hand closes to a fist, moves along one axis, and opens."""

import math
from collections import deque
from collections.abc import Collection
from statistics import fmean

from pipelines.core.events import Drag, DragPhase
from pipelines.core.sighting import Motion
from pipelines.spotting.glance import Glance, is_calm, since, size_of, velocity

# The model tells a fist from its look-alikes. Letting go is read from the fingers, which a blur misleads less.
FIST = 0.5  # probability
CLOSED, OPEN = 1.2, 1.4  # `Glance.reach`
LOOSENED = 0.25  # more reach than the fist had, from which the hand may be opening, and the distance stands still
OPENING = 0.1  # seconds for which it is open before it has let go
RESHAPING = 0.5  # or loose, or in another pose

IN_PLACE = (0.25, 0.45)  # seconds and palm lengths within which a hand stays as it closes
PAUSE = (0.25, 0.2)  # the same, for a hand that was closed on its way there
GRIP_TIME = 0.2  # seconds of fist before a drag can start
START = 0.35  # palm lengths along an axis that make a clear movement, beyond what is needed to outweigh the other:
SLANT = 3.0  # each palm length across the axis needs this many along it, since an arm moves in arcs
DECIDED = 1.3  # palm lengths from which the longer way is the axis, however slanted
SWAY_TIME = 1.2  # seconds; a fist that takes longer to get that far is only swaying

SAME_PLACE = 1.5  # a hand whose size has changed by a greater factor is at another distance from the camera

ONWARD, BACKWARD = 0.02, 0.12  # palm lengths that change the distance; tremor is smaller than the second
SMOOTHING = 0.15  # palm lengths; a smaller step between looks is followed only in part

FALL = 4.5  # palm lengths a second downward, from which the arm may be dropping
LANDED = 1.0  # and under which it has stopped
BLUR = 0.25  # seconds out of sight across which the hand's movement counts in full
LOST = 0.5  # and after which the drag is given up
IDLE = 8.0  # seconds without a change after which the fist is only resting

_AXES = {"drag_horizontal": 1 + 0j, "drag_vertical": 1j}


class _Stroke:
    """A drag under way, or a movement that becomes one unless the arm turns out to be dropping."""

    def __init__(self, name: str, fist: list[Glance], origin: complex, size: float) -> None:
        self.name, self.started, self.over = name, False, False
        self._origin, self._size = origin, size
        self._reach = fmean(glance.reach for glance in fist)
        self._glances = fist[:-1]
        self._distance = self._smooth = self._way = 0.0
        self._top = (fist[0], 0.0)  # where its way down began, and the distance there
        self._falling = False
        self._gripped = self._changed = fist[-1].t
        self._unseen_travel = 0.0  # pixels
        self._t = fist[-1].t

    def step(self, t: float, glance: Glance | None, motion: Motion | None) -> list[Drag]:
        elapsed, self._t = t - self._t, t
        if glance is None:
            self._unseen_travel += math.hypot(motion.vx, motion.vy) * elapsed if motion else 0.0
            return self.abandon() if t - self._glances[-1].t > LOST else []
        self._bridge_gap(glance)
        self._glances = [*self._glances[-15:], glance]
        speed = velocity(self._glances, self._size)
        self._falling = -speed.imag > (LANDED if self._falling else max(FALL, abs(speed.real)))
        if glance.is_lowered_from(self._top[0], self._size) and (self._falling or glance.resting):
            return self._drop()
        if self._falling:
            return []
        loose = glance.reach > max(self._reach + LOOSENED, CLOSED) or glance.shows("one") > FIST
        if loose:
            return self._close("end") if t - self._gripped >= self._patience(glance) else []
        self._gripped = t
        events = self._follow(glance)
        if -speed.imag < LANDED / 2:
            self._top = (glance, self._distance)
        return events + (self._close("cancel") if t - self._changed > IDLE else [])

    def abandon(self) -> list[Drag]:
        return self._drop() if self._falling else self._close("cancel")

    def _patience(self, glance: Glance) -> float:
        """One misread look lets nothing go, however rare the looks are."""
        return OPENING if min(glance.reach, self._glances[-2].reach) > OPEN else RESHAPING

    def _bridge_gap(self, glance: Glance) -> None:
        """A hand that comes back elsewhere goes on from there, unless it was seen to be on its way."""
        last, travel, self._unseen_travel = self._glances[-1], self._unseen_travel, 0.0
        if (gap := glance.t - last.t) > BLUR and (jump := glance.palm - last.palm):
            explained = 2 * max(travel, abs(velocity(self._glances, 1.0)) * gap)
            self._origin += jump * max(1 - explained / abs(jump), 0)

    def _follow(self, glance: Glance) -> list[Drag]:
        along = ((glance.palm - self._origin) / _AXES[self.name]).real / self._size
        self._smooth += (along - self._smooth) * min(0.3 + abs(along - self._smooth) / SMOOTHING, 1)
        change = self._smooth - self._distance
        if abs(change) < (BACKWARD if change * self._way < 0 else ONWARD):
            return []
        self._distance, self._way, self._changed = self._smooth, change, glance.t
        phase: DragPhase = "move" if self.started else "start"
        self.started = True
        return [Drag(glance.t, self.name, phase, self._distance)]

    def _drop(self) -> list[Drag]:
        """Lowering the arm lets go, at the distance from which it began."""
        self._distance = self._top[1]
        return self._close("end" if abs(self._distance) >= START else "cancel")

    def _close(self, phase: DragPhase) -> list[Drag]:
        self.over = True
        return [Drag(self._t, self.name, phase, self._distance)] if self.started else []


class DragSpotter:
    def __init__(self) -> None:
        self._recent: list[Glance] = []
        self._fist: list[Glance] = []  # since the hand closed or paused; empty if it is not ready to drag
        self._open: deque[Glance] = deque(maxlen=15)  # the latest looks at the open hand
        self._stroke: _Stroke | None = None
        self.closed_at = -math.inf  # when a hand last closed in place

    @property
    def claimed(self) -> bool:
        return self._stroke is not None

    def step(self, t: float, glance: Glance | None, motion: Motion | None, mapped: Collection[str]) -> list[Drag]:
        if self._recent and t - self._recent[-1].t > LOST:
            self._recent, self._fist = [], []
        if glance:
            self._recent = [*(it for it in self._recent if t - it.t < SWAY_TIME), glance]
            if glance.shows("palm") >= FIST:
                self._open.append(glance)
            if not self._stroke:
                self._grip(glance)
                self._stroke = self._begun(glance, mapped)
        if not (stroke := self._stroke):
            return []
        events = stroke.step(t, glance, motion)
        if stroke.over:
            self._stroke, self._fist, self._recent = None, [], self._recent[-1:]
        return events

    def finish(self) -> list[Drag]:
        stroke, self._stroke = self._stroke, None
        return stroke.abandon() if stroke else []

    def _grip(self, glance: Glance) -> None:
        recent = self._recent
        if glance.resting or _is_open(glance):
            self._fist = []
        elif self._fist:
            fist = self._fist
            swaying = abs(glance.palm - fist[0].palm) < START * glance.size
            self._fist = [*(it for it in fist if glance.t - it.t < (SWAY_TIME if swaying else IDLE)), glance]
        elif _is_fist(glance):
            before, paused = since(recent, glance.t - 2 * IN_PLACE[0]), since(recent, glance.t - PAUSE[0])
            if any(map(_is_open, before or recent)) and is_calm(recent, *IN_PLACE):
                self._fist, self.closed_at = [glance], glance.t
            elif all(map(_is_fist, paused)) and is_calm(recent, *PAUSE):
                self._fist = paused

    def _palm_length(self) -> float:
        """Across a room a fist's size is read up to 30% wrong, and an open hand's about 5%."""
        closed = size_of(self._fist)
        opened = size_of(self._open) if self._open else closed
        return opened if max(opened / closed, closed / opened) < SAME_PLACE else closed

    def _begun(self, glance: Glance, mapped: Collection[str]) -> _Stroke | None:
        fist = self._fist
        if not fist or glance.t - fist[0].t < GRIP_TIME - 1e-3:
            return None
        size = self._palm_length()
        first = [it.palm for it in fist[:4] if abs(it.palm - fist[0].palm) < BACKWARD * size]
        origin = sum(first) / len(first)
        moved = (glance.palm - origin) / size
        if min(abs(moved), abs(fist[-2].palm - origin) / size * 2) < START:  # one stray look is no movement
            return None
        across, along = sorted((abs(moved.real), abs(moved.imag)))
        if along - SLANT * across < START and along < DECIDED:
            return None
        name, self._fist = "drag_vertical" if abs(moved.imag) > abs(moved.real) else "drag_horizontal", []
        meant = fmean(it.shows("fist") for it in fist) >= FIST
        return _Stroke(name, fist, origin, size) if meant and name in mapped else None


def _is_fist(glance: Glance) -> bool:
    return glance.shows("fist") >= FIST


def _is_open(glance: Glance) -> bool:
    return glance.reach > OPEN and not _is_fist(glance)
