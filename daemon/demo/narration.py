"""Tells in the terminal what was seen and what the appliances did."""

from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Thread

from daemon.demo.appliances import Appliance
from daemon.runtime.stream import Entry


class Narrator:
    """Prints on a thread of its own, so that a paused terminal delays no frame."""

    def __init__(self) -> None:
        self._lines: SimpleQueue[str | None] = SimpleQueue()

    @contextmanager
    def printing(self) -> Iterator[None]:
        printer = Thread(target=self._print, name="narrator", daemon=True)
        printer.start()
        try:
            yield
        finally:
            self._lines.put(None)
            printer.join(timeout=1)

    def _print(self) -> None:
        for line in iter(self._lines.get, None):
            print(line, flush=True)

    def say(self, line: str) -> None:
        self._lines.put(line)

    def appliance(self, appliance: Appliance) -> None:
        self.say(f"    {appliance.title}: {appliance.summary()}")

    def event(self, entry: Entry) -> None:
        match {"event": entry.event} | entry.fields:
            case {"event": "wake"}:
                self.say("Awake")
            case {"event": "sleep"}:
                self.say("Asleep")
            case {"event": "gesture", "gesture": gesture, "confidence": confidence}:
                self.say(f"  Saw {gesture} ({confidence:.0%})")
            case {"event": "selected", "device": str(device)}:
                self.say(f"    Selected {device}")
            case {"event": "passed_over" | "confirmation" | "command", "detail": detail} if detail:
                self.say(f"    {detail}")
