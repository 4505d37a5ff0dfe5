"""What follows from a gesture: messages to publish, and reports for the user."""

from dataclasses import dataclass, field
from typing import Literal

from devices.messages import Message

Status = Literal["pending", "sent", "done", "refused", "failed", "no_answer", "duplicate", "not_sent"]
WORKED = ("sent", "done", "duplicate")


@dataclass(frozen=True, slots=True)
class Selected:
    device: str | None
    automatic: bool = field(default=False, compare=False)  # at waking, at sleep or by Home Assistant


@dataclass(frozen=True, slots=True)
class Unused:
    """A recognised gesture that led to no command."""

    gesture: str
    reason: Literal[
        "not_mapped",
        "not_selected",
        "not_confirmed",
        "too_late",
        "condition",
        "limit",
        "no_change",
        "locked",
        "no_undo",
    ]
    detail: str


@dataclass(frozen=True, slots=True)
class Handled:
    """A gesture that did its job with no command: it opened the lock, or the user's own automation has it."""

    gesture: str
    detail: str


@dataclass(frozen=True, slots=True)
class ConfirmationAsked:
    gesture: str
    confirm_with: str
    seconds: float
    detail: str


@dataclass(frozen=True, slots=True)
class Result:
    """How a command stands. Every status but `pending` is final, and replaces a pending result with the same id."""

    id: str
    gesture: str | None  # None for a command that was sent by hand
    device: str
    command: str
    status: Status
    detail: str = ""
    seconds: float | None = None  # from the gesture to the answer


@dataclass(frozen=True, slots=True)
class RoundTrip:
    """Asks for proof that the broker is listening. When it answers, call the controller's `round_trip_done`."""

    id: str


Report = Selected | Unused | Handled | ConfirmationAsked | Result
Effect = Message | RoundTrip | Report
