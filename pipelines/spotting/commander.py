"""Which hand commands."""

import math

import numpy as np

from pipelines.core import geometry
from pipelines.core.sighting import Hand, Sighting
from pipelines.features.raised import prominence
from pipelines.tracking.identity import MAX_GROWTH

REACH = 5.0  # palm lengths, about half a metre; the next person on a sofa is further off
AWAY = 0.45  # seconds out of sight, after which a hand arrives anew; a smear hides it for less
STRANGER_MEMORY = 3.0  # seconds for which a hand that was seen beside the commander is remembered


def _away(hand: Hand, other: Hand) -> float:
    """In palm lengths; infinite if they cannot be the same hand."""
    sizes = float(geometry.palm_length(hand.points)), float(geometry.palm_length(other.points))
    if max(sizes) > MAX_GROWTH * min(sizes):
        return math.inf
    return float(np.linalg.norm((geometry.centre(hand.points) - geometry.centre(other.points))[:2])) / max(sizes)


class Commander:
    """One hand, followed as it leaves the picture and comes back."""

    def __init__(self, hand: Hand, t: float) -> None:
        self.home = self.hand = hand
        self.last_seen = self.arrived = t
        self._strangers: dict[int, tuple[float, Hand]] = {}

    def find(self, sighting: Sighting) -> Hand | None:
        t = sighting.t
        self._strangers = {i: met for i, met in self._strangers.items() if t - met[0] < STRANGER_MEMORY}
        found = next((hand for hand in sighting.hands if hand.id == self.hand.id), None) or self._returned(sighting)
        for hand in sighting.hands:
            if hand is not found and (found or hand.id in self._strangers or self._distance(hand) > REACH):
                self._strangers[hand.id] = t, hand
        if found:
            if t - self.last_seen > AWAY:
                self.arrived = t
            self.hand, self.last_seen = found, t
        return found

    def _distance(self, hand: Hand) -> float:
        return min(_away(hand, self.hand), _away(hand, self.home))

    def _returned(self, sighting: Sighting) -> Hand | None:
        """A hand under a new id is the commander if it is within reach, and nearer to it than to any other hand."""
        present = {hand.id for hand in sighting.hands}
        absent = [hand for known, (_, hand) in self._strangers.items() if known not in present]
        new = (hand for hand in sighting.hands if hand.id not in self._strangers)
        hand = min(new, key=self._distance, default=None)
        if hand and self._distance(hand) <= min([REACH, *(_away(hand, other) for other in absent)]):
            return hand
        return None


def most_prominent(sighting: Sighting) -> Hand | None:
    return max(sighting.hands, key=lambda hand: prominence(hand, sighting), default=None)
