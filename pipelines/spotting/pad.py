"""The pad: a raised index finger is a joystick, centred on the place where it was raised."""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean, median

from pipelines.core.events import Gesture
from pipelines.spotting.glance import Glance, is_calm, since, size_of, velocity

SHOWN = 0.5  # the probability from which a look shows a pose
RAISING = (0.2, 0.2)  # seconds and palm lengths within which the raised finger stays, to set the centre

NEUTRAL = 0.5  # palm lengths from the centre
STEP = 0.85
RETREAT = 0.6  # palm lengths back from its furthest that end a step, and out again that make the next
STAYING = 0.3  # palm lengths back from its furthest within which it repeats
LANDED = 2.0  # palm lengths a second; a step down waits for this, since lowering the arm begins the same way
RECENTRING = 1.0  # seconds in which the centre catches up with a hand that rests near it

FIRST_REPEAT, REPEAT = 0.7, 0.3  # seconds
BENT, STRAIGHT = 0.6, 0.75  # of the raised finger's length
FLASH = (0.1, 0.9)  # seconds for which the finger is bent or a second is up; after longer, the hand has left the pad
LOST = 0.6  # seconds out of sight
IDLE = 20.0  # seconds without a step for which a raised finger keeps the hand

_WAYS = {"pad_right": 1 + 0j, "pad_left": -1 + 0j, "pad_up": 1j, "pad_down": -1j}


@dataclass(slots=True)
class _Push:
    """The hand's time off centre in one direction. Distances are palm lengths that way."""

    name: str
    furthest: float
    due: float  # of the next repeat
    nearest: float | None = None  # since it has drawn back


class _Joystick:
    def __init__(self, raised: list[Glance]) -> None:
        self.over = False
        self._size, self._length = size_of(raised), median(glance.index for glance in raised)
        self._confidence = fmean(glance.shows("one") for glance in raised)
        self._centre = raised[-1].knuckles
        self._home = self._pointing = raised[-1]  # the last look at the centre, and the last with the finger up
        self._flash: list[Glance] = []  # the looks since then
        self._push: _Push | None = None
        self._off_centre = False
        self._used: float | None = None

    def claims(self, t: float) -> bool:
        return self._off_centre or (self._used is not None and t - self._used < IDLE)

    def step(self, recent: list[Glance], mapped: Collection[str]) -> list[Gesture]:
        glance = recent[-1]
        if glance.is_lowered_from(self._home, self._size) or glance.t - self._pointing.t > FLASH[1]:
            self.over = True
            return []
        if not self._points(glance):
            self._flash.append(glance)
            return []
        flashed = self._flashed(glance)
        events = (
            [Gesture(glance.t, flashed, self._confidence)] if flashed and flashed in mapped else self._steer(recent)
        )
        self._pointing, self._flash = glance, []
        self._used = glance.t if events else self._used
        return events

    def _points(self, glance: Glance) -> bool:
        straight = glance.index > (STRAIGHT if self._flash else BENT) * self._length
        others = (probability for pose, probability in glance.poses.items() if pose not in ("one", "none"))
        return straight and max(others, default=0.0) < SHOWN and glance.reach < self._home.reach + 0.4

    def _flashed(self, glance: Glance) -> str | None:
        """What the finger has just come back from. Acting only now keeps leaving the pad from selecting."""
        flash = self._flash
        if len(flash) < 2 or glance.t - flash[0].t < FLASH[0] or self._push:
            return None
        if abs(glance.knuckles - self._centre) > STEP * self._size:
            return None
        if fmean(it.shows("two") for it in flash) > SHOWN:
            return "pad_back"
        return "pad_ok" if sum(it.index < STRAIGHT * self._length for it in flash) > len(flash) / 2 else None

    def _steer(self, recent: list[Glance]) -> list[Gesture]:
        glance = recent[-1]
        t, offset = glance.t, (glance.knuckles - self._centre) / self._size
        self._off_centre = abs(offset) > NEUTRAL
        if push := self._push:
            along = (offset / _WAYS[push.name]).real
            if along > NEUTRAL:
                return self._stay(push, along, t)
            self._push = None
        name = max(_WAYS, key=lambda name: (offset / _WAYS[name]).real)
        along = (offset / _WAYS[name]).real
        if not self._off_centre:
            self._home = glance
            if is_calm(recent, *RAISING):
                self._centre += offset * self._size * min((t - self._pointing.t) / RECENTRING, 1)
        if along < STEP or (name == "pad_down" and -velocity(recent, self._size).imag > LANDED):
            return []
        self._push = _Push(name, along, t + FIRST_REPEAT)
        return [Gesture(t, name, self._confidence)]

    def _stay(self, push: _Push, along: float, t: float) -> list[Gesture]:
        """People step several times without coming all the way back."""
        if push.nearest is not None:
            push.nearest = min(push.nearest, along)
            if along - push.nearest < RETREAT:
                return []
            self._push = _Push(push.name, along, t + FIRST_REPEAT)
            return [Gesture(t, push.name, self._confidence)]
        if along > push.furthest + STAYING / 3:  # still on its way out
            push.due = max(push.due, t + REPEAT)
        push.furthest = max(push.furthest, along)
        if push.furthest - along > RETREAT:
            push.nearest = along
        elif push.furthest - along < STAYING and t >= push.due - 1e-3:
            push.due = t + REPEAT
            return [Gesture(t, push.name, self._confidence, repeat=True)]
        return []


class PadSpotter:
    def __init__(self) -> None:
        self.claimed = False
        self._recent: list[Glance] = []
        self._joystick: _Joystick | None = None

    def step(self, t: float, glance: Glance | None, mapped: Collection[str]) -> list[Gesture]:
        if self._recent and t - self._recent[-1].t > LOST:
            self._recent, self._joystick = [], None
        events: list[Gesture] = []
        if glance:
            self._recent = recent = [*self._recent[-15:], glance]
            if self._joystick:
                events = self._joystick.step(recent, mapped)
                self._joystick = None if self._joystick.over else self._joystick
            elif not glance.resting and is_calm(recent, *RAISING):
                raised = since(recent, t - RAISING[0])
                self._joystick = _Joystick(raised) if all(it.shows("one") >= SHOWN for it in raised) else None
        self.claimed = self._joystick is not None and self._joystick.claims(t)
        return events
