"""Which hand is which, from one frame to the next and across gaps."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

from pipelines.core.sighting import Floats, Hand
from pipelines.tracking.crops import palm_centre, palm_length

MEMORY = 1.2  # s that a hand may go unseen and keep its id
REACH = 1.5  # palm lengths that a hand may be from where it is expected, plus:
REACH_RATE = 25.0  # palm lengths for each second unseen; a brisk swipe
MAX_REACH = 5.5  # palm lengths, about half a metre; the next person on a sofa is further off
MAX_GROWTH = 2.2  # times; a hand that much larger or smaller is at another distance


@dataclass(slots=True)
class LastSeen:
    """Where a hand was last seen."""

    t: float
    x: float
    y: float
    length: float  # of the palm, px
    led_to: tuple[float, float] | None = None  # where pixel motion has carried it since

    def mismatch(self, t: float, other: "LastSeen") -> float:
        """Small if the other could be this hand, infinite if it cannot be."""
        growth = abs(math.log(other.length / self.length))
        places = [(self.x, self.y), self.led_to or (self.x, self.y)]
        away = min(math.dist(place, (other.x, other.y)) for place in places) / max(self.length, other.length)
        reach = min(REACH + REACH_RATE * (t - self.t), MAX_REACH)
        return away + growth + (t - self.t) if away <= reach and growth <= math.log(MAX_GROWTH) else math.inf


class Identities:
    def __init__(self) -> None:
        self.traces: dict[int, LastSeen] = {}
        self._new_ids = count()

    def name(
        self, t: float, hands: Sequence[Floats], differ: Callable[[LastSeen, LastSeen], bool] = lambda old, new: False
    ) -> tuple[Hand, ...]:
        """Give each set of landmarks the id of the hand that it continues, or a new one. `differ` may veto a match."""
        self.traces = {known: trace for known, trace in self.traces.items() if 0 <= t - trace.t <= MEMORY}
        seen = [LastSeen(t, *palm_centre(points), palm_length(points)) for points in hands]
        pairs = [(old.mismatch(t, new), known, i) for known, old in self.traces.items() for i, new in enumerate(seen)]
        ids: dict[int, int] = {}
        for mismatch, known, i in sorted(pairs):
            if (
                mismatch < math.inf
                and i not in ids
                and known not in ids.values()
                and not differ(self.traces[known], seen[i])
            ):
                ids[i] = known
        named = tuple(Hand(points, ids[i] if i in ids else next(self._new_ids)) for i, points in enumerate(hands))
        self.traces.update((hand.id, trace) for hand, trace in zip(named, seen, strict=True))
        return named
