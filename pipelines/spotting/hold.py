"""A pose that one hand is holding still."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from pipelines.core.sighting import Floats
from pipelines.features import shape

DRIFT = 0.45  # palm lengths that a still hand may stray from where the hold began
CREEP = 0.3  # and further with each second, as a raised arm does
SWELL = 0.2  # and how much its size may change, as a logarithm
FLEX = 0.4  # palm lengths that its fingertips may move
GRACE = 0.25  # seconds for which a hold survives a missed or misread look


@dataclass(slots=True)
class Hold:
    shape: str  # a taught pose may count as the built-in one that it looks like
    since: float
    last: float
    anchor: Floats  # the hand's measures when it began
    votes: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    looks: int = 0
    meant: float = 0.0  # the most that any look said so

    @property
    def name(self) -> str:
        return max(self.votes, key=self.votes.__getitem__)

    @property
    def seconds(self) -> float:
        return self.last - self.since

    @property
    def confidence(self) -> float:
        return sum(self.votes.values()) / self.looks

    def add(self, t: float, name: str, probability: float, meant: float) -> None:
        self.votes[name] += probability
        self.last, self.looks, self.meant = t, self.looks + 1, max(self.meant, meant)

    def offset(self, values: Floats) -> Floats:
        """Across and down from where it began, in palm lengths."""
        return (values - self.anchor)[[shape.X, shape.Y]] / math.exp(self.anchor[shape.LOG_SIZE])

    def goes_on(self, values: Floats, shown: str | None) -> bool:
        swell = abs(values[shape.LOG_SIZE] - self.anchor[shape.LOG_SIZE])
        flex = math.dist(values[shape.TIP], self.anchor[shape.TIP])
        return shown == self.shape and swell < SWELL and flex < FLEX and not self._left(values)

    def survives(self, t: float, values: Floats | None) -> bool:
        return t - self.last <= min(GRACE, self.seconds) and (values is None or not self._left(values))

    def _left(self, values: Floats) -> bool:
        return math.hypot(*self.offset(values)) > DRIFT + CREEP * self.seconds
