"""The one stream of what happens, which the page, the history and the metrics observe."""

import itertools
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from devices.effects import ConfirmationAsked, Handled, Report, Result, Selected, Unused
from devices.feedback import Feedback
from pipelines.core.sighting import Sighting

HISTORY_LENGTH = 200  # entries, held in memory only


@dataclass(frozen=True, slots=True)
class Woke:
    gesture: str


@dataclass(frozen=True, slots=True)
class Slept:
    pass


@dataclass(frozen=True, slots=True)
class Recognised:
    gesture: str
    confidence: float
    simulated: bool
    practice: bool


@dataclass(frozen=True, slots=True)
class Ignored:
    """Something was seen, and did not reach the mappings."""

    gesture: str | None
    confidence: float
    reason: str
    detail: str


@dataclass(frozen=True, slots=True)
class ConfigChanged:
    problem: str | None


JournalEvent = Woke | Slept | Recognised | Ignored | ConfigChanged | Report | Feedback

NAMES: dict[type[JournalEvent], str] = {
    Woke: "wake",
    Slept: "sleep",
    Recognised: "gesture",
    Ignored: "passed_over",
    Unused: "passed_over",
    Handled: "handled",
    Feedback: "feedback",
    Selected: "selected",
    ConfirmationAsked: "confirmation",
    Result: "command",
    ConfigChanged: "config",
}


@dataclass(frozen=True, slots=True)
class JournalEntry:
    id: int
    ts: float  # Unix seconds
    event: JournalEvent
    clip: tuple[Sighting, ...] = field(default=(), repr=False)  # what a gesture or a near miss was judged from

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self.event)
        if isinstance(self.event, Result):
            fields["command_id"] = fields.pop("id")
        return {"id": self.id, "ts": round(self.ts, 3), "event": NAMES[type(self.event)]} | fields


class Journal:
    """`observers` run on the thread of whoever has news, often between frames. Each must return at once."""

    def __init__(self) -> None:
        self.observers: list[Callable[[JournalEvent], None]] = []
        self.last_id = 0
        self._entries: deque[JournalEntry] = deque(maxlen=HISTORY_LENGTH)
        self._lock = threading.Lock()

    def add(self, event: JournalEvent, clip: tuple[Sighting, ...] = ()) -> None:
        with self._lock:
            self.last_id += 1
            self._entries.append(JournalEntry(self.last_id, time.time(), event, clip))
        for observer in self.observers:
            observer(event)

    def since(self, last_id: int = 0) -> list[JournalEntry]:
        """The entries after that one, oldest first. A reader who falls far behind misses some and holds nothing up."""
        with self._lock:
            return list(itertools.takewhile(lambda entry: entry.id > last_id, reversed(self._entries)))[::-1]

    def find(self, entry_id: int) -> JournalEntry | None:
        return next((entry for entry in self.since(entry_id - 1) if entry.id == entry_id), None)
