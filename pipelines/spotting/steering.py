"""Drags and the pad together: the gestures in which the hand steers, and the person sees the effect and corrects it."""

import math
from collections.abc import Mapping, Set

from pipelines.core.events import Drag, Event, Gesture
from pipelines.core.sighting import Hand, Motion
from pipelines.core.vocabulary import DRAGS, PAD, STEERING
from pipelines.spotting.drags import DragSpotter
from pipelines.spotting.glance import Glance
from pipelines.spotting.pad import PadSpotter

AFTERMATH = 0.5  # seconds after a drag or a step in which letting go or coming back would pass for another gesture


def is_wanted(mapped: Set[str]) -> bool:
    return not mapped.isdisjoint(STEERING)


class Steering:
    """For one hand's time in command. While it has `claimed` the hand, no other gesture counts and it stays awake."""

    def __init__(self) -> None:
        self.claimed = False
        self._drags, self._pad = DragSpotter(), PadSpotter()
        self._acted = -math.inf

    def step(
        self, t: float, hand: Hand | None, motion: Motion | None, poses: Mapping[str, float], mapped: Set[str]
    ) -> list[Event]:
        """`poses` has the probability of each for that hand. It may be empty unless `is_wanted(mapped)`."""
        glance = Glance.of(t, hand, poses) if hand and is_wanted(mapped) else None
        dragging = not mapped.isdisjoint(DRAGS) and not (self._pad.claimed and not self._drags.claimed)
        events: list[Drag | Gesture] = [*self._drags.step(t, glance if dragging else None, motion, mapped)]
        if self._drags.claimed:
            self._pad = PadSpotter()
        elif not mapped.isdisjoint(PAD) or self._pad.claimed:
            events += self._pad.step(t, None if mapped.isdisjoint(PAD) else glance, mapped)
        self._acted = t if events else self._acted
        gripping = "close" not in mapped and t - self._drags.closed_at < AFTERMATH  # or each drag reports that too
        self.claimed = gripping or self._drags.claimed or self._pad.claimed or t - self._acted < AFTERMATH
        return [*events]

    def finish(self) -> list[Event]:
        """When the source ends, or another hand takes over."""
        return [*self._drags.finish()]
