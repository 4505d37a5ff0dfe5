"""A pose that one hand is holding still."""

import math
from dataclasses import dataclass

from pipelines.core.sighting import Floats
from pipelines.features import shape

DRIFT = 0.3  # palm lengths that a still hand may stray from where the hold began
SWELL = 0.16  # and how much its size may change, as a logarithm
FLEX = 0.35  # palm lengths that its fingertips may move
GRACE = 0.25  # seconds for which a hold survives a missed or misread look


@dataclass(slots=True)
class Hold:
    name: str
    since: float
    last: float
    anchor: Floats  # the hand's measures when it began
    total: float
    looks: int = 1

    @property
    def seconds(self) -> float:
        return self.last - self.since

    @property
    def confidence(self) -> float:
        return self.total / self.looks


def palms_apart(a: Floats, b: Floats) -> float:
    """The distance between two rows of `shape.measure`, in palm lengths."""
    return math.hypot(a[shape.X] - b[shape.X], a[shape.Y] - b[shape.Y]) / math.exp(a[shape.LOG_SIZE])


def advance(hold: Hold | None, t: float, values: Floats | None, name: str | None, probability: float) -> Hold | None:
    """The hold after one more look, at which the hand was unseen (`values` is None) or in the named pose or in none."""
    if hold and values is not None:
        swell = abs(values[shape.LOG_SIZE] - hold.anchor[shape.LOG_SIZE])
        if palms_apart(hold.anchor, values) > DRIFT:
            hold = None
        elif name == hold.name and swell < SWELL and math.dist(values[shape.TIP], hold.anchor[shape.TIP]) < FLEX:
            hold.last, hold.total, hold.looks = t, hold.total + probability, hold.looks + 1
            return hold
    if hold and t - hold.last <= min(GRACE, hold.seconds):
        return hold
    return Hold(name, t, t, values, probability) if name and values is not None else None
