"""Which hand commands."""

import math
from dataclasses import dataclass

import numpy as np

from pipelines.core import geometry
from pipelines.core.sighting import Attention, Hand, Sighting
from pipelines.features.raised import prominence
from pipelines.spotting.waking import WakePose, Waker
from pipelines.tracking.identity import MAX_GROWTH

REACH = 5.0  # palm lengths, about half a metre; the next person on a sofa is further off
AWAY = 0.45  # seconds out of sight, after which a hand arrives anew; a smear hides it for less
HANDOVER = 1.0  # seconds that the commander is out of sight before another hand can wake it
STRANGER_MEMORY = 3.0  # seconds for which a hand that was seen beside the commander is remembered


def _away(hand: Hand, other: Hand) -> float:
    """In palm lengths; infinite if they cannot be the same hand."""
    sizes = float(geometry.palm_length(hand.points)), float(geometry.palm_length(other.points))
    if max(sizes) > MAX_GROWTH * min(sizes):
        return math.inf
    return float(np.linalg.norm((geometry.centre(hand.points) - geometry.centre(other.points))[:2])) / max(sizes)


class _Incumbent:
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


@dataclass(frozen=True, slots=True)
class Choice:
    hand: Hand | None = None  # the commanding one, if it is in this sighting
    began: bool = False  # a turn begins: somebody has woken it or, with no waking, taken over
    changed: bool = False  # the turn goes on, but with the person's other hand
    ignored: tuple[tuple[str, float], ...] = ()  # asleep: the poses that hands show, with their probabilities


class Commander:
    """Decides, sighting by sighting, whose turn it is and which hand of theirs commands."""

    def __init__(self) -> None:
        self._waker = Waker()
        self._incumbent: _Incumbent | None = None
        self._busy = False
        self.wake_progress = 0.0  # from 0 to 1

    @property
    def last_seen(self) -> float:
        return self._incumbent.last_seen if self._incumbent else -math.inf

    @property
    def arrived(self) -> float:
        """When the commanding hand last came into sight. A hand that woke it was there all along."""
        return self._incumbent.arrived if self._incumbent else -math.inf

    def attention(self, waking: bool) -> Attention:
        known = self._incumbent.hand.id if self._incumbent else None
        if not waking:  # a hand at rest must not keep the tracker from one that is raised
            return Attention(True, known if self._busy else None)
        candidate = self._waker.candidate
        return Attention(True, known) if self._incumbent else Attention(False, candidate[0] if candidate else None)

    def dismiss(self) -> None:
        """End the turn."""
        self._incumbent, self.wake_progress = None, 0.0

    def step(self, sighting: Sighting, pose: WakePose | None, *, busy: bool) -> Choice:
        """With no `pose` there is no waking. `busy` says that the commanding hand is moving or holding a pose."""
        self._busy = busy
        began = self._wake(sighting, pose) if pose else self._choose(sighting)
        if self._incumbent:
            return Choice(self._incumbent.find(sighting), began)
        return Choice(ignored=tuple(self._waker.others.values()))

    def _wake(self, sighting: Sighting, pose: WakePose) -> bool:
        if sighting.t - self.last_seen < HANDOVER:
            return False
        if hand := self._waker.step(sighting, pose):
            self._incumbent = _Incumbent(hand, sighting.t)
            self._incumbent.arrived = -math.inf
        held = candidate[1].seconds if (candidate := self._waker.candidate) else 0.0
        self.wake_progress = 1.0 if self._incumbent else min(held / max(pose.seconds, 1e-3), 1.0)
        return hand is not None

    def _choose(self, sighting: Sighting) -> bool:
        """With no waking, the raised hand commands."""
        if not (best := max(sighting.hands, key=lambda hand: prominence(hand, sighting), default=None)):
            return False
        if self._incumbent and (hand := self._incumbent.find(sighting)):
            takes_over = prominence(best, sighting) > prominence(hand, sighting) + (1.5 if self._busy else 0.3)
        else:
            takes_over = sighting.t - self.last_seen > AWAY
        if takes_over:
            self._incumbent = _Incumbent(best, sighting.t)
        return takes_over
