"""Who commands, and with which hand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pipelines.core import geometry
from pipelines.core.sighting import Attention, Floats, Hand, Sighting
from pipelines.features.raised import prominence
from pipelines.spotting.waking import WakePose, Waker
from pipelines.tracking.identity import Ownership

AWAY = 0.45  # seconds out of sight, after which a hand arrives anew; a smear hides it for less
HANDOVER = 1.0  # seconds that the commander's hands are down or out of sight before somebody else can wake it
TRAVEL = 1.0  # palm lengths from where a hand lay, from which it has come to gesture


@dataclass(frozen=True, slots=True)
class Choice:
    hand: Hand | None = None  # the commanding one, if it is in this sighting
    began: bool = False  # a turn begins: somebody has woken it or, with no waking, taken over
    changed: bool = False  # the turn goes on, but the person's other hand takes over from one that was just in sight
    ignored: tuple[tuple[str, float], ...] = ()  # asleep: the poses that hands show, with their probabilities


class _Incumbent:
    """The person whose turn it is, and which of their hands is in use."""

    def __init__(self, hand: Hand, t: float) -> None:
        self.ownership = Ownership(hand, t)
        self.hand = hand
        self.last_seen = self.last_raised = t
        self._idle: dict[int, Floats] = {}  # where their other hand lies, by its id

    def choose(self, t: float, own: Sequence[Hand], busy: bool) -> Choice:
        current = next((hand for hand in own if hand.id == self.hand.id), None)
        unseen = t - self.last_seen
        rivals = [hand for hand in own if hand is not current and self._may_take_over(hand, current, unseen, busy)]
        hand = min(rivals, key=_depth, default=current)
        self._idle = {
            each.id: self._idle.get(each.id, geometry.centre(each.points)) for each in own if each is not hand
        }
        if hand is None:
            return Choice()
        changed = hand is not current and unseen <= AWAY and not _same_arm(hand, self.hand)
        self.hand, self.last_seen = hand, t
        self.last_raised = self.last_raised if geometry.is_resting(hand) else t
        self.ownership.follow(hand, t)
        return Choice(hand, changed=changed)

    def _may_take_over(self, hand: Hand, current: Hand | None, unseen: float, busy: bool) -> bool:
        """A hand on the chin, or round a cup, stays out of it until it moves."""
        size, lay = float(geometry.palm_length(hand.points)), self._idle.get(hand.id)
        stays = lay is not None and geometry.length(geometry.centre(hand.points) - lay) < TRAVEL * size
        if geometry.is_resting(hand):
            return False
        if current is None:
            return _same_arm(hand, self.hand) or geometry.is_resting(self.hand) or (unseen > AWAY and not stays)
        higher = (_depth(current) - _depth(hand)) / size
        return geometry.is_resting(current) or (not stays and higher > (2 * TRAVEL if busy else -TRAVEL))


def _depth(hand: Hand) -> float:
    return float(geometry.centre(hand.points)[1])


def _same_arm(hand: Hand, other: Hand) -> bool:
    if hand.shoulder is None or other.shoulder is None:
        return True
    return math.dist(hand.shoulder, other.shoulder) < float(geometry.palm_length(hand.points))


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

    def attention(self, waking: bool) -> Attention:
        if (incumbent := self._incumbent) is None:
            candidate = self._waker.candidate if waking else None
            return Attention(not waking, candidate[0] if candidate else None)
        # With no waking, a hand at rest must not keep the tracker from one that is raised.
        return Attention(True, incumbent.hand.id if waking or self._busy else None, person=incumbent.ownership.person)

    def dismiss(self) -> None:
        """End the turn."""
        self._incumbent, self._waker, self.wake_progress = None, Waker(), 0.0

    def step(self, sighting: Sighting, pose: WakePose | None, *, busy: bool) -> Choice:
        """With no `pose` there is no waking. `busy` says that the commanding hand is moving or holding a pose."""
        t, incumbent, self._busy = sighting.t, self._incumbent, busy
        own = incumbent.ownership.theirs(t, sighting.hands, sighting.bodies) if incumbent else []
        choice = incumbent.choose(t, own, busy) if incumbent else Choice()
        others = [hand for hand in sighting.hands if hand not in own]
        if hand := self._wakes(t, others, pose) if pose else self._takes_over(sighting, others, choice.hand):
            self._incumbent, self.wake_progress = _Incumbent(hand, t), 1.0
            self._incumbent.ownership.theirs(t, sighting.hands, sighting.bodies)  # to learn whose the others are not
            return Choice(hand, began=True)
        return choice if incumbent else Choice(ignored=tuple(self._waker.others))

    def _wakes(self, t: float, hands: Sequence[Hand], pose: WakePose) -> Hand | None:
        in_use = self._incumbent is not None and t - self._incumbent.last_raised < HANDOVER
        hand = self._waker.step(t, () if in_use else hands, pose)
        if self._incumbent is None:
            held = candidate[1] if (candidate := self._waker.candidate) else 0.0
            self.wake_progress = min(held / max(pose.seconds, 1e-3), 1.0)
        return hand

    def _takes_over(self, sighting: Sighting, hands: Sequence[Hand], current: Hand | None) -> Hand | None:
        """With no waking, the raised hand commands."""
        raised = (hand for hand in hands if not geometry.is_resting(hand))
        if not (best := max(raised, key=lambda hand: prominence(hand, sighting), default=None)):
            return None
        if current is None:
            return best if sighting.t - self.last_seen > AWAY else None
        lead = prominence(best, sighting) - prominence(current, sighting)
        return best if geometry.is_resting(current) or lead > (1.5 if self._busy else 0.3) else None
