"""Of several hands, the one that is gesturing."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from pipelines.core import geometry
from pipelines.core.sighting import Floats, Hand, Sighting
from pipelines.features.series import LandmarkSeries


def prominence(hand: Hand, sighting: Sighting) -> float:
    """A gesturing hand is high in the picture, near the camera, and does not hang down."""
    size = float(geometry.palm_length(hand.points))
    upright = float(hand.points[0, 1] - hand.points[9, 1]) / size
    return -4 * float(geometry.centre(hand.points)[1]) / sighting.height + 1.5 * math.log(size) + 0.5 * upright


def _liveliness(points: Floats) -> float:
    """From 0, for a hand that only jitters, as on a chin or in a poster, to 1 for one that moves half a palm length."""
    low, high = np.quantile(points[..., :2], (0.1, 0.9), axis=0)
    spread = np.linalg.norm(high - low, axis=1).mean() / np.median(geometry.palm_length(points))
    return float(np.interp(spread, (0.15, 0.5), (0, 1)))


def raised_hands(clip: Sequence[Sighting]) -> list[Hand | None]:
    """The gesturing hand in each sighting. It may be lost and come back under another id."""
    scores: dict[int, list[float]] = defaultdict(list)
    points: dict[int, list[Floats]] = defaultdict(list)
    company: dict[int, set[int]] = defaultdict(set)
    for sighting in clip:
        for hand in sighting.hands:
            scores[hand.id].append(prominence(hand, sighting))
            points[hand.id].append(hand.points)
            company[hand.id].update(other.id for other in sighting.hands if other is not hand)

    def claim(known: int) -> float:
        prominent = float(np.quantile(scores[known], 0.8))
        return prominent + 0.4 * math.log(len(scores[known])) + 1.8 * _liveliness(np.array(points[known]))

    chosen: set[int] = set()
    for known in sorted(scores, key=claim, reverse=True):
        if not company[known] & chosen:
            chosen.add(known)
    return [next((hand for hand in sighting.hands if hand.id in chosen), None) for sighting in clip]


def raised_track(clip: Sequence[Sighting]) -> LandmarkSeries:
    return LandmarkSeries.of(clip, raised_hands(clip))
