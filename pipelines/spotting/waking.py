"""Waking: one hand holds the wake pose, upright and about as still as a raised arm can."""

import math
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pipelines.core import geometry
from pipelines.core.sighting import Floats, Hand

MAX_TILT = math.radians(55)  # someone lying down tilts the palm by 45 degrees, and the landmarks are not exact
LEAST_AREA = 0.55  # of the palm that faces the camera; 1 is square on
LEAST_PROBABILITY = 0.45  # of the pose at each look
LEAST_CONFIDENCE = 0.6  # and on average
PALM_CONFIDENCE = 0.82
PLAIN_PALM = 0.93  # one that is shown scores more, and one that is being washed less: that must be held twice as long
LEAST_LOOKS = 3
JITTER = 0.13  # palm lengths that the palm or the fingertips may stray between two looks, plus:
DRIFT = 1.0  # palm lengths for each second between them
GRACE = 0.25  # s for which a hold survives a missed or misread look

_TIPS = [8, 12, 16, 20]


@dataclass(frozen=True, slots=True)
class WakePose:
    name: str
    seconds: float  # for which it must be held
    probabilities: Callable[[Hand], Mapping[str, float]]  # of each pose that a hand may show


@dataclass(frozen=True, slots=True)
class _Look:
    t: float
    places: Floats  # of the palm and of the fingertips
    probability: float


class _WakeHold:
    """The latest looks at one hand in the wake pose, back to when it last moved too fast."""

    def __init__(self, unwatched: float) -> None:
        """The pose began at some time in those seconds before the first look, and half of them count."""
        self.looks: deque[_Look] = deque()
        self._credit = min(unwatched, GRACE) / 2

    @property
    def seconds(self) -> float:
        return self.looks[-1].t - self.looks[0].t + self._credit

    def add(self, t: float, points: Floats, probability: float, wanted: float) -> None:
        looks, size = self.looks, float(geometry.palm_length(points))
        new = _Look(t, np.array([geometry.centre(points), points[_TIPS].mean(axis=0)])[:, :2], probability)
        strayed = ((look.t, geometry.length(look.places - new.places).max() / size) for look in looks)
        moved = max((then for then, palms in strayed if palms > JITTER + DRIFT * (t - then)), default=-math.inf)
        looks.append(new)
        while looks[0].t <= moved or (len(looks) > LEAST_LOOKS and t - looks[1].t >= wanted):
            looks.popleft()
            self._credit = 0.0

    def is_complete(self, pose: WakePose) -> bool:
        confidence = sum(look.probability for look in self.looks) / len(self.looks)
        sure = confidence >= (PALM_CONFIDENCE if pose.name == "palm" else LEAST_CONFIDENCE)
        seconds = pose.seconds * (2 if pose.name == "palm" and confidence < PLAIN_PALM else 1)
        return sure and len(self.looks) >= LEAST_LOOKS and self.seconds >= seconds - 1e-3


class Waker:
    def __init__(self) -> None:
        self._holds: dict[int, _WakeHold] = {}
        self._t = math.inf
        self.others: list[tuple[str, float]] = []  # the pose of each hand at the last look, if another

    @property
    def candidate(self) -> tuple[int, float] | None:
        """The id of the hand that is nearest to waking, and for how many seconds it has held the pose."""
        return max(((known, hold.seconds) for known, hold in self._holds.items()), key=lambda x: x[1], default=None)

    def step(self, t: float, hands: Sequence[Hand], pose: WakePose) -> Hand | None:
        """The hand that has now held the pose for long enough."""
        holds = {known: hold for known, hold in self._holds.items() if t - hold.looks[-1].t <= GRACE}
        woken, self.others = None, []
        unwatched, self._t = max(t - self._t, 0.0), t
        for hand in hands:
            probabilities = pose.probabilities(hand)
            probability = probabilities.get(pose.name, 0.0)
            held_up = _faces_the_camera(hand.points) if pose.name == "palm" else not geometry.is_resting(hand)
            if probability >= LEAST_PROBABILITY and held_up:
                hold = holds[hand.id] = self._holds.get(hand.id) or _WakeHold(unwatched)
                hold.add(t, hand.points, probability, 2 * pose.seconds)
                woken = hand if hold.is_complete(pose) else woken
            if (best := max(probabilities, key=probabilities.__getitem__)) != pose.name:
                self.others.append((best, probabilities[best]))
        self._holds = {} if woken else holds
        return woken


def _faces_the_camera(points: Floats) -> bool:
    """Upright, and neither edge on nor tipped forward."""
    up, across = (bone / geometry.length(bone) for bone in (points[9] - points[0], points[5] - points[17]))
    return abs(math.atan2(up[0], -up[1])) < MAX_TILT and abs(float(up[0] * across[1] - up[1] * across[0])) > LEAST_AREA
