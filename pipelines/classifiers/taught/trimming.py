"""What is worth keeping of a clip."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipelines.classifiers.taught.demonstration import Demonstration
from pipelines.classifiers.taught.hands import HandPair, beside
from pipelines.core.sighting import Hand, Sighting
from pipelines.features.raised import raised_hands

LONGEST = 10.0  # seconds
HIGHEST_RATE = 20.0  # looks a second
MARGIN = 0.2  # seconds without the hand at each end, which show that it arrived and left


def trimmed(clip: Sequence[Sighting]) -> list[Sighting]:
    """The gesturing hand, and one raised beside it, while it is in sight, from time 0. Empty if there is no hand."""
    hands = raised_hands(clip)
    if not (seen := [sighting.t for sighting, hand in zip(clip, hands, strict=True) if hand]):
        return []
    kept: list[Sighting] = []
    for sighting, hand in zip(clip, hands, strict=True):
        if not seen[0] - MARGIN <= sighting.t <= seen[-1] + MARGIN:
            continue
        both = filter(None, (hand, beside(hand, sighting)))
        look = replace(sighting, hands=tuple(Hand(one.points, number, one.shoulder) for number, one in enumerate(both)))
        if not kept or sighting.t - kept[-1].t > 0.99 / HIGHEST_RATE:
            kept.append(look)
        elif hand and not kept[-1].hands:
            kept[-1] = look
    if kept[-1].t - kept[0].t > LONGEST:
        kept = _liveliest(kept)
    return [replace(sighting, t=sighting.t - kept[0].t) for sighting in kept]


def _liveliest(clip: list[Sighting]) -> list[Sighting]:
    example = Demonstration.of(HandPair.of(clip))
    stroke = example.stroke
    middle = float(np.mean(example.steps.t[example.pose] if example.pose else stroke.steps.t[stroke.core]))
    middle = min((sighting.t for sighting in clip if sighting.hands), key=lambda t: abs(t - middle))
    return [sighting for sighting in clip if abs(sighting.t - middle) <= LONGEST / 2]
