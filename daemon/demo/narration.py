"""Tells in the terminal what was seen and what the appliances did."""

from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Thread

from daemon.demo.appliances import Appliance
from daemon.runtime.journal import Ignored, JournalEvent, Recognised, Slept, Woke
from devices.effects import ConfirmationAsked, Result, Selected, Unused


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

    def event(self, event: JournalEvent) -> None:
        match event:
            case Woke():
                self.say("Awake")
            case Slept():
                self.say("Asleep")
            case Recognised():
                self.say(f"  Saw {event.gesture} ({event.confidence:.0%})")
            case Selected() if event.device:
                self.say(f"    Selected {event.device}")
            case Ignored() | Unused() | ConfirmationAsked() | Result() if event.detail:
                self.say(f"    {event.detail}")
