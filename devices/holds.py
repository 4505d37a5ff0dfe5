"""When a gesture becomes a hold and when that ends, for the user's own automations."""

from typing import TypedDict

from devices.interpreter import FIRST_REPEAT

RELEASE_GAP = 0.5  # seconds without news of the pose


class HoldEvent(TypedDict):
    event_type: str  # hold or release
    gesture: str
    seconds: float  # since the gesture


class Holds:
    """Every hold is followed by its release."""

    def __init__(self) -> None:
        self._gesture: str | None = None
        self._began = self._seen = 0.0
        self._told = False

    def begin(self, gesture: str | None, t: float) -> list[HoldEvent]:
        """None only ends the one before."""
        ended = [self._event("release")] if self._told else []
        self._gesture, self._began, self._seen, self._told = gesture, t, t, False
        return ended

    def held(self, gesture: str, t: float) -> list[HoldEvent]:
        if gesture != self._gesture:
            return []
        self._seen = t
        if self._told or t - self._began < FIRST_REPEAT:
            return []
        self._told = True
        return [self._event("hold")]

    def tick(self, t: float) -> list[HoldEvent]:
        return self.begin(None, t) if self._told and t - self._seen > RELEASE_GAP else []

    def _event(self, kind: str) -> HoldEvent:
        return HoldEvent(event_type=kind, gesture=self._gesture or "", seconds=round(self._seen - self._began, 2))
