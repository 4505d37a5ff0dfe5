"""The hands of a clip: the gesturing one, and a second that is raised beside it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipelines.core import geometry
from pipelines.core.sighting import Hand, Sighting
from pipelines.features.raised import raised_hands
from pipelines.features.series import LandmarkSeries

BESIDE = (4.5, 1.5)  # palm lengths across, and up or down
SAME_SIZE = 1.5  # times
UPRIGHT = 0.5  # the upward part of the palm's direction


def beside(hand: Hand | None, sighting: Sighting) -> Hand | None:
    """A hand that is held up level with this one, as its owner's other hand is in counting to ten."""
    for other in sighting.hands:
        if hand and other is not hand:
            size, other_size = float(geometry.palm_length(hand.points)), float(geometry.palm_length(other.points))
            near = (np.abs(geometry.centre(other.points) - geometry.centre(hand.points))[:2] / size < BESIDE).all()
            upright = other.points[0, 1] - other.points[9, 1] > UPRIGHT * other_size
            if near and upright and max(size, other_size) < SAME_SIZE * min(size, other_size):
                return other
    return None


@dataclass(frozen=True, slots=True, eq=False)
class HandPair:
    track: LandmarkSeries
    second: LandmarkSeries | None = None

    @classmethod
    def of(cls, clip: Sequence[Sighting]) -> "HandPair":
        hands = raised_hands(clip)
        seconds = list(map(beside, hands, clip))
        return cls(LandmarkSeries.of(clip, hands), LandmarkSeries.of(clip, seconds) if any(seconds) else None)
