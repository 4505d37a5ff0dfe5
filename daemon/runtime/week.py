"""The opt-in history: a week of hits and misses on the disk, with the skeleton of each near miss and no picture.

Each day has one file, which is only ever appended to, and seldom, to spare an SD card.
"""

import base64
import logging
import secrets
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from daemon.gestures.clips import pack
from daemon.runtime.journal import Ignored, Journal, JournalEntry, Recognised
from daemon.runtime.router import AFTERMATH
from daemon.system.files import make_private_folder
from devices.effects import WORKED, Result, Unused
from pipelines.core.errors import InputError

FOLDER = "week"
DAY = 86_400  # seconds
KEPT = 7 * DAY
WRITE_PAUSE = 600.0  # seconds between writes; a power cut loses at most that much
MAX_DAY_BYTES = 3_000_000
MAX_SKELETON_BYTES = 2_500_000  # a day's file that is larger gets reasons alone
_HEADER = b'{"handcue_week": 1}\n'

log = logging.getLogger(__name__)


class Attempt(BaseModel, frozen=True):
    id: str
    ts: float = Field(description="Unix seconds.")
    outcome: Literal["hit", "miss", "unused"] = Field(
        description="hit: it was recognised. miss: it was not. unused: why the hit before it came to nothing."
    )
    gesture: str | None = Field(description="For a miss, the nearest one.")
    confidence: float | None = None
    reason: str | None = None
    detail: str = ""
    brightness: float | None = Field(default=None, description="Of the picture, from 0 to 1.")
    has_skeleton: bool = False


class _StoredAttempt(Attempt, frozen=True):
    skeleton: str = ""  # a gzipped recording, in Base64


def _attempt(entry: JournalEntry, brightness: float | None) -> _StoredAttempt | None:
    event = entry.event
    fields: dict[str, object]
    if isinstance(event, Recognised) and not (event.simulated or event.practice):
        fields = {"outcome": "hit", "confidence": event.confidence}
    elif isinstance(event, Ignored) and event.reason not in (*AFTERMATH, "switched_off"):
        fields = {"outcome": "miss", "confidence": event.confidence, "reason": event.reason, "detail": event.detail}
        with suppress(InputError):  # no hand was in it
            fields |= {"skeleton": base64.b64encode(pack(entry.clip, "a near miss").data), "has_skeleton": True}
    elif isinstance(event, Unused):
        fields = {"outcome": "unused", "reason": event.reason, "detail": event.detail}
    elif isinstance(event, Result) and event.gesture and event.status not in (*WORKED, "pending"):
        fields = {"outcome": "unused", "reason": event.status, "detail": f"{event.device}: {event.detail}"}
    else:
        return None
    fields |= {"id": secrets.token_hex(6), "ts": round(entry.ts, 1), "gesture": event.gesture, "brightness": brightness}
    return _StoredAttempt.model_validate(fields)


class WeekHistory:
    """Safe to share among threads. Any method may wait for the disk."""

    def __init__(self, config_folder: Path, journal: Journal) -> None:
        self._folder, self._journal = config_folder / FOLDER, journal
        self._last_id = journal.last_id
        self._unwritten: dict[Path, bytearray] = {}
        self._due = 0.0  # steady time of the next write
        self._lock = threading.RLock()

    def follow(self, enabled: bool, brightness: float | None) -> None:
        """Takes in the journal's news. What was kept before it was switched off still expires."""
        with self._lock:
            for entry in self._journal.since(self._last_id):
                self._last_id = entry.id
                if enabled and (attempt := _attempt(entry, brightness)):
                    self._add(attempt)
            if time.monotonic() >= self._due:
                self.write()

    def attempts(self) -> list[Attempt]:
        """Oldest first."""
        found = []
        for line in self._lines():
            with suppress(ValidationError):  # the header, or what a power cut left
                found.append(Attempt.model_validate_json(line))
        return [attempt for attempt in found if attempt.ts > time.time() - KEPT]

    def skeleton(self, attempt_id: str) -> bytes | None:
        """A gzipped recording."""
        start = f'{{"id":"{attempt_id}"'.encode(errors="replace")
        with suppress(StopIteration, ValueError):
            line = next(line for line in self._lines() if line.startswith(start))
            return base64.b64decode(_StoredAttempt.model_validate_json(line).skeleton) or None
        return None

    def clear(self) -> None:
        with self._lock:
            self._unwritten = {}
            for path in self._files():
                path.unlink()

    def write(self) -> None:
        with self._lock:
            unwritten, self._unwritten, self._due = self._unwritten, {}, time.monotonic() + WRITE_PAUSE
            try:
                for path, lines in unwritten.items():
                    make_private_folder(self._folder)
                    with path.open("ab") as file:  # the blank line ends one that a power cut left open
                        file.write((b"\n" if file.tell() else _HEADER) + lines)
                oldest, files = self._file_of(time.time() - KEPT), self._files()
                for path in {*files[: -KEPT // DAY - 1], *(path for path in files if path < oldest)}:
                    path.unlink()
            except OSError as error:
                log.warning("Cannot keep the week's history in %s: %s", self._folder, error.strerror)

    def _add(self, attempt: _StoredAttempt) -> None:
        path = self._file_of(attempt.ts)
        lines = self._unwritten.setdefault(path, bytearray())
        size = len(lines) + (path.stat().st_size if path.exists() else 0)
        if size > MAX_SKELETON_BYTES:
            attempt = attempt.model_copy(update={"skeleton": "", "has_skeleton": False})
        line = f"{attempt.model_dump_json(exclude_defaults=True)}\n".encode()
        if size + len(line) + len(_HEADER) <= MAX_DAY_BYTES:
            lines += line

    def _lines(self) -> list[bytes]:
        with self._lock:
            parts = [*(path.read_bytes() for path in self._files()), *map(bytes, self._unwritten.values())]
        return [line for part in parts for line in part.splitlines()]

    def _file_of(self, unix: float) -> Path:
        return self._folder / time.strftime("%Y-%m-%d.jsonl", time.gmtime(unix))

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("????-??-??.jsonl"))
