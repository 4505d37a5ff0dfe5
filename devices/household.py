"""What gestures mean beyond the mappings."""

from dataclasses import dataclass

from devices.conditions import Condition


@dataclass(frozen=True, slots=True)
class Household:
    locked_hours: Condition | None = None
    sequence: tuple[str, ...] = ()  # the poses that open the lock
    poses: frozenset[str] = frozenset()  # that count toward it; what a hand does between two of them does not
    open_for: float = 0.0  # seconds
    undo: str | None = None  # a gesture
    in_use: frozenset[str] = frozenset()  # gestures that the user's own automations act on
