"""The one stream of what happens, which the page, the history and the metrics observe."""

import itertools
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pipelines.core.sighting import Sighting

HISTORY_LENGTH = 200  # entries, held in memory only


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    ts: float  # Unix seconds
    event: str
    fields: dict[str, Any]
    clip: tuple[Sighting, ...] = field(default=(), repr=False)  # what a gesture was recognised from

    def as_json(self) -> dict[str, Any]:
        return {"id": self.id, "ts": round(self.ts, 3), "event": self.event} | self.fields


class Observers(list[Callable[[Any], None]]):
    """Callbacks that run on the thread of whoever has news, often between frames. Each must return at once."""

    def notify(self, news: Any) -> None:
        for observer in tuple(self):
            observer(news)


class EventStream:
    def __init__(self) -> None:
        self.observers = Observers()
        self.last_id = 0
        self._entries: deque[Entry] = deque(maxlen=HISTORY_LENGTH)
        self._lock = threading.Lock()

    def add(self, event: str, clip: tuple[Sighting, ...] = (), **fields: Any) -> Entry:
        with self._lock:
            self.last_id += 1
            self._entries.append(entry := Entry(self.last_id, time.time(), event, fields, clip))
        self.observers.notify(entry)
        return entry

    def since(self, last_id: int = 0) -> list[Entry]:
        """The entries after that one, oldest first. A reader who falls far behind misses some and holds nothing up."""
        with self._lock:
            return list(itertools.takewhile(lambda entry: entry.id > last_id, reversed(self._entries)))[::-1]

    def find(self, entry_id: int) -> Entry | None:
        return next((entry for entry in self.since(entry_id - 1) if entry.id == entry_id), None)
