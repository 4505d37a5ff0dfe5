"""What is known of an appliance's settings, which is where a relative command starts from."""

import math
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

MAX_UNREPORTED = 50  # values of one setting

State = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class _Asked:
    by: str  # the command's id
    value: Any
    t: float


class ApplianceState:
    """Changes only by what was really sent, or by a report that is really newer.

    An appliance reports late, so a report may be the echo of any value asked for since the last one.
    """

    def __init__(self, patience: float = math.inf) -> None:
        self.reported: dict[str, Any] = {}
        self._patience = patience  # seconds after which a value that was never reported is given up
        self._asked: dict[str, deque[_Asked]] = defaultdict(lambda: deque(maxlen=MAX_UNREPORTED))

    def unreported(self, t: float) -> State:
        """The last value asked for, of each setting that the appliance has yet to catch up with."""
        for asked in self._asked.values():
            if asked and t - asked[-1].t > self._patience:
                asked.clear()
        return {key: asked[-1].value for key, asked in self._asked.items() if asked}

    def expected(self, t: float) -> State:
        return {**self.reported, **self.unreported(t)}

    def ask(self, by: str, values: State, t: float) -> None:
        expected = self.expected(t)
        for key, value in values.items():
            if key not in expected or value != expected[key]:
                self._asked[key].append(_Asked(by, value, t))

    def withdraw(self, by: str) -> None:
        """That command turned out to have done nothing."""
        for asked in self._asked.values():
            for entry in [entry for entry in asked if entry.by == by]:
                asked.remove(entry)

    def hear(self, values: State, overrules: bool = False) -> None:
        """A report that `overrules` cannot be an echo."""
        for key, value in values.items():
            asked = self._asked[key]
            trail = [entry.value for entry in asked]
            if value in trail and not overrules:
                for _ in range(trail.index(value) + 1):
                    asked.popleft()
            elif overrules or key not in self.reported or value != self.reported[key]:
                asked.clear()  # somebody else has set it
            self.reported[key] = value
