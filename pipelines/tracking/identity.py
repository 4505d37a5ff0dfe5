"""Whose hand is this? Which arm it ends, which earlier hand it continues, and, with no body in view, who is near."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from pipelines.core.sighting import VISIBLE, Body, Floats, Hand
from pipelines.tracking.crops import palm_centre, palm_length

MEMORY = 1.2  # s that a hand may go unseen and keep its id
REACH = 1.5  # palm lengths that a hand may be from where it is expected, plus:
REACH_RATE = 25.0  # palm lengths for each second unseen; a brisk swipe
MAX_REACH = 5.5  # palm lengths, about half a metre; the next person on a sofa is further off
MAX_GROWTH = 2.2  # times; a hand that much larger or smaller is at another distance
STRANGER_MEMORY = 3.0  # s for which a hand that was seen beside somebody's is remembered as another's

AT_WRIST = 1.5  # palm lengths between a hand and the end of its arm
ARM_LENGTH = 2.2  # shoulder spans from the shoulder to the palm
PALM_SPANS = (0.1, 1.1)  # a palm's length in shoulder spans, from far behind the body to right at the lens


@dataclass(frozen=True, slots=True)
class Arm:
    body: Body
    side: int  # 0 for the left
    sure: bool  # the hand is where the arm was seen to end, and not merely within its reach


def arm_of(points: Floats, bodies: Sequence[Body]) -> Arm | None:
    """The arm that ends at this hand or, failing that, one that could and whose end is not in sight elsewhere."""
    palm, length = palm_centre(points), palm_length(points)
    claims = []
    for body in bodies:
        if not PALM_SPANS[0] < length / body.span < PALM_SPANS[1]:
            continue
        for side, (shoulder, wrist, knuckles) in enumerate(
            zip(body.shoulders, body.wrists, body.knuckles, strict=True)
        ):
            away = min(math.dist(palm, wrist[:2]), math.dist(palm, knuckles[:2])) / length
            hidden = wrist[2] < VISIBLE
            if away < AT_WRIST:
                claims.append((away + hidden, Arm(body, side, sure=True)))
            elif (hidden or away < 2 * AT_WRIST) and (out := math.dist(palm, shoulder[:2]) / body.span) < ARM_LENGTH:
                claims.append((2 * AT_WRIST + out + hidden, Arm(body, side, sure=False)))
    return min(claims, key=lambda claim: claim[0])[1] if claims else None


def is_at_a_wrist(points: Floats, bodies: Sequence[Body]) -> bool:
    arm = arm_of(points, bodies)
    return arm is not None and arm.sure


def is_another_part(points: Floats, body: Body, plain: bool = False) -> bool:
    """Whether what was read as a hand is this body's face, sleeve or foot: it lies there, and no arm ends there.

    A hand that is `plain` to see may be held before the face or a shoulder, by an arm that is out of sight.
    """
    palm, length = palm_centre(points), palm_length(points)
    parts = (*body.feet, *(() if plain and arm_of(points, [body]) else (body.nose, *body.shoulders, *body.elbows)))
    lies_there = any(part[2] > VISIBLE and math.dist(palm, part[:2]) < length for part in parts)
    return lies_there and length < PALM_SPANS[1] * body.span and not is_at_a_wrist(points, [body])


@dataclass(slots=True)
class LastSeen:
    """Where a hand was last seen, and on whose arm."""

    t: float
    x: float
    y: float
    length: float  # of the palm, px
    arm: Arm | None = None
    led_to: tuple[float, float] | None = None  # where its motion has carried it since

    @classmethod
    def of(cls, t: float, points: Floats) -> "LastSeen":
        return cls(t, *palm_centre(points), palm_length(points))

    def away(self, other: "LastSeen") -> float:
        """In palm lengths; infinite if their sizes say that they are two hands."""
        small, large = sorted((self.length, other.length))
        places = [(self.x, self.y), self.led_to or (self.x, self.y)]
        nearest = min(math.dist(place, (other.x, other.y)) for place in places)
        return nearest / large if large <= MAX_GROWTH * small else math.inf

    def mismatch(self, other: "LastSeen", fresh: Sequence[Body]) -> float:
        """Small if the other could be this hand, infinite if it cannot be."""
        away, unseen = self.away(other), other.t - self.t
        if away > min(REACH + REACH_RATE * unseen, MAX_REACH):
            return math.inf
        # A hand that has hardly moved is the same one, whatever the pose network has made of the arms meanwhile.
        if (mine := self.arm) and away > REACH:
            if theirs := other.arm:
                elsewhere = theirs.sure and (mine.body.id, mine.side) != (theirs.body.id, theirs.side)
            else:
                elsewhere = any(body.id == mine.body.id for body in fresh)
            if elsewhere:
                return math.inf
        return away + abs(math.log(other.length / self.length)) + unseen


class Identities:
    def __init__(self) -> None:
        self.last_seen: dict[int, LastSeen] = {}
        self._new_ids = count()

    def name(
        self, t: float, hands: Sequence[Floats], bodies: Sequence[Body] = (), fresh: Sequence[Body] = ()
    ) -> tuple[Hand, ...]:
        """Give each set of landmarks its owner, and the id of the hand that it continues or a new one.

        `fresh` are those of the bodies that were read in this picture. Only they can move a hand to another arm.
        """
        self.last_seen = {known: seen for known, seen in self.last_seen.items() if 0 <= t - seen.t <= MEMORY}
        seen = [LastSeen.of(t, points) for points in hands]
        for new, points in zip(seen, hands, strict=True):
            new.arm = arm_of(points, bodies)
        earlier = self.last_seen.items()
        pairs = [(old.mismatch(new, fresh), known, i) for known, old in earlier for i, new in enumerate(seen)]
        ids: dict[int, int] = {}
        for mismatch, known, i in sorted(pairs):
            if mismatch < math.inf and i not in ids and known not in ids.values():
                ids[i] = known
                seen[i].arm = _kept(self.last_seen[known].arm, seen[i].arm, bodies, fresh)
        named = [ids[i] if i in ids else next(self._new_ids) for i in range(len(hands))]
        self.last_seen.update(zip(named, seen, strict=True))
        return tuple(_hand(points, known, new.arm) for points, known, new in zip(hands, named, seen, strict=True))


def _kept(old: Arm | None, new: Arm | None, bodies: Sequence[Body], fresh: Sequence[Body]) -> Arm | None:
    body = next((body for body in bodies if old and body.id == old.body.id), None)
    if old is None or body is None or (new and new.sure and new.body in fresh):
        return new
    return Arm(body, old.side, old.sure)


def _hand(points: Floats, known: int, arm: Arm | None) -> Hand:
    if arm is None:
        return Hand(points, known)
    x, y, _ = arm.body.shoulders[arm.side].tolist()
    return Hand(points, known, (x, y), arm.body.id)


class Ownership:
    """Tells one person's hands from everybody else's, for as long as their turn lasts."""

    def __init__(self, hand: Hand, t: float) -> None:
        self.person = hand.owner
        self._id = hand.id
        self._home = self._last = LastSeen.of(t, hand.points)
        self._strangers: dict[int, LastSeen] = {}

    def follow(self, hand: Hand, t: float) -> None:
        """This hand of theirs is the one in use."""
        self._id, self._last = hand.id, LastSeen.of(t, hand.points)
        self.person = self.person if hand.owner is None else hand.owner

    def theirs(self, t: float, hands: Sequence[Hand], bodies: Sequence[Body]) -> list[Hand]:
        self._strangers = {known: met for known, met in self._strangers.items() if t - met.t < STRANGER_MEMORY}
        in_view = any(body.id == self.person for body in bodies)
        if in_view:
            own = [hand for hand in hands if hand.owner == self.person or (hand.owner is None and hand.id == self._id)]
        else:
            own = [hand for hand in hands if hand.id == self._id] or self._returned(t, hands)
        for hand in hands:
            seen = LastSeen.of(t, hand.points)
            if hand not in own and (own or in_view or hand.id in self._strangers or self._away(seen) > MAX_REACH):
                self._strangers[hand.id] = seen
        return own

    def _away(self, seen: LastSeen) -> float:
        return min(self._last.away(seen), self._home.away(seen))

    def _returned(self, t: float, hands: Sequence[Hand]) -> list[Hand]:
        """With no body to go by, a new hand is theirs if it is within reach, and nearer theirs than a stranger's."""
        absent = [met for known, met in self._strangers.items() if all(hand.id != known for hand in hands)]
        new = [(LastSeen.of(t, hand.points), hand) for hand in hands if hand.id not in self._strangers]
        if not new:
            return []
        seen, hand = min(new, key=lambda pair: self._away(pair[0]))
        return [hand] if self._away(seen) <= min([MAX_REACH, *(met.away(seen) for met in absent)]) else []
