"""Waking: one hand holds the wake pose, still and upright."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pipelines.core.sighting import Hand, Sighting
from pipelines.features import shape
from pipelines.spotting.hold import Hold, advance

MAX_TILT = math.radians(55)  # someone lying down tilts the palm by 45 degrees, and the landmarks are not exact
LEAST_PROBABILITY = 0.45  # of the pose at each look
LEAST_CONFIDENCE = 0.6  # and on average
PALM_CONFIDENCE = 0.82  # a palm that is being shown scores over 0.95, and one that is being washed up to 0.8
LEAST_LOOKS = 3
_PALM_X, _PALM_Y, _PALM_AREA = (shape.NAMES.index(name) for name in ("palm_x", "palm_y", "palm_area"))
_LEAST_AREA = 0.55  # of the palm that faces the camera; 1 is square on


@dataclass(frozen=True, slots=True)
class WakePose:
    name: str
    seconds: float  # for which it must be held
    probabilities: Callable[[Hand], Mapping[str, float]]  # of each pose that a hand may show


class Waker:
    def __init__(self) -> None:
        self._holds: dict[int, Hold] = {}
        self.others: dict[int, tuple[str, float]] = {}  # the pose of each hand at the last look, if another

    @property
    def candidate(self) -> tuple[int, Hold] | None:
        """The id of the hand that is nearest to waking, and its hold."""
        return max(self._holds.items(), key=lambda item: item[1].seconds, default=None)

    def step(self, sighting: Sighting, pose: WakePose) -> Hand | None:
        """The hand that has now held the pose for long enough."""
        gesture, seconds = pose.name, pose.seconds
        holds = {known: advance(hold, sighting.t, None, None, 0) for known, hold in self._holds.items()}
        needed = PALM_CONFIDENCE if gesture == "palm" else LEAST_CONFIDENCE
        woken = None
        self.others = {}
        for hand in sighting.hands:
            values = shape.measure(hand.points[None])[0]
            probabilities = pose.probabilities(hand)
            probability = probabilities.get(gesture, 0.0)
            upright = abs(math.atan2(values[_PALM_X], -values[_PALM_Y])) < MAX_TILT and values[_PALM_AREA] > _LEAST_AREA
            shown = probability >= LEAST_PROBABILITY and (upright or gesture != "palm")
            hold = advance(self._holds.get(hand.id), sighting.t, values, gesture if shown else None, probability)
            holds[hand.id] = hold
            if hold and hold.seconds >= seconds and hold.looks >= LEAST_LOOKS and hold.confidence >= needed:
                woken = hand
            if (best := max(probabilities, key=probabilities.__getitem__)) != gesture:
                self.others[hand.id] = best, probabilities[best]
        self._holds = {} if woken else {known: hold for known, hold in holds.items() if hold}
        return woken
