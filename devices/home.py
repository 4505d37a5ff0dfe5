"""What the blueprint has told of the home's entities and its clock, for conditions and the selection at waking."""

import time
from collections.abc import Mapping

from devices.conditions import MINUTES, Situation
from devices.messages import Now
from devices.state import State


class HomeState:
    def __init__(self) -> None:
        self.utc_offset: float | None = None  # seconds, in Home Assistant's time zone; a container's own is UTC
        self._statuses: dict[str, str] = {}

    def hear(self, entity_id: str, state: State) -> None:
        if isinstance(status := state.get("status"), str):
            self._statuses[entity_id] = status

    def replace(self, states: Mapping[str, State]) -> None:
        self._statuses = {}
        for entity_id, state in states.items():
            self.hear(entity_id, state)

    def situation(self, now: Now, skew: float, *, in_touch: bool) -> Situation:
        """A state counts only while changes to it would be heard."""
        offset = time.localtime(now.unix).tm_gmtoff if self.utc_offset is None else self.utc_offset
        return Situation(self._statuses if in_touch else {}, int((now.unix + skew + offset) // 60) % MINUTES)
