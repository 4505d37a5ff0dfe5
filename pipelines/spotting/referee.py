"""Where a model has the last word on one hand's events."""

from collections.abc import Collection

from pipelines.core.events import Event
from pipelines.core.sighting import Floats, Hand, Sighting
from pipelines.features.series import FeatureSeries


class Referee:
    """This one lets everything stand. A model with taught gestures gives one that adds, holds back and drops events."""

    @property
    def busy(self) -> bool:
        """An event may be about to come."""
        return False

    @property
    def current(self) -> str | None:
        """A motion of its own that has just ended."""
        return None

    @property
    def wants_both_hands(self) -> bool:
        return False

    def see(self, sighting: Sighting, hand: Hand | None) -> None:
        """Called first at each look, with the commanding hand."""

    def pose(self, values: Floats) -> tuple[str | None, float] | None:
        """What this look is to count as, or None to leave that to the model."""
        return None

    def review(
        self, trail: FeatureSeries, events: list[Event], threshold: float, mapped: Collection[str]
    ) -> list[Event]:
        """Once for each look, with the events that the spotters gave for it."""
        return events

    def finish(
        self, trail: FeatureSeries, events: list[Event], threshold: float, mapped: Collection[str]
    ) -> list[Event]:
        """The same at the end of the source."""
        return events
