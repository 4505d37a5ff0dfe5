"""When a mapping applies: while an entity is in some state, between two times of day, or both."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from devices.transports.base import EntityId, Settings, Word

MINUTES = 24 * 60
UNKNOWN = ("unknown", "unavailable")
OFF = ("off", "standby")


def _time(typed: str) -> str:
    found = re.fullmatch(r"([0-9]{1,2})[:.]([0-9]{2})(?::00)?", typed.strip())
    if not found or int(found[2]) > 59 or 60 * int(found[1]) + int(found[2]) > MINUTES:
        raise ValueError(f"'{typed[:20]}' is not a time of day, which looks like \"18:30\"")
    return f"{int(found[1]) % 24:02}:{found[2]}"


def _listed(typed: object) -> object:
    """One state needs no brackets, and some editors turn `on` into `true`."""
    states = typed if isinstance(typed, list | tuple) else [typed]
    return None if typed is None else [("on" if it else "off") if isinstance(it, bool) else it for it in states]


TimeOfDay = Annotated[str, AfterValidator(_time)]


class Condition(Settings):
    entity_id: EntityId | None = Field(default=None, description="An entity that the blueprint operates or watches")
    state: Annotated[list[Word] | None, BeforeValidator(_listed)] = Field(
        default=None, min_length=1, max_length=20, description="The states in which it holds. 'on' is any but off"
    )
    after: TimeOfDay | None = Field(default=None, description="From this time of day")
    before: TimeOfDay | None = Field(default=None, description="Until this one, which may be on the next day")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if (self.entity_id is None) != (self.state is None):
            raise ValueError("a condition on an entity needs both entity_id and state")
        if not (self.entity_id or self.after or self.before):
            raise ValueError("a condition needs an entity_id with a state, or a time under after or before")
        if self.after and self.after == self.before:
            raise ValueError("after and before are the same time")
        return self

    def accepts(self, status: str) -> bool:
        """A television that is on says `playing`, `paused` or `idle`, and an air conditioner `cool`."""
        wanted = {state.strip().casefold() for state in self.state or ()}
        return status.casefold() in wanted or (("off" if status in OFF else "on") in wanted and self._has_power())

    def _has_power(self) -> bool:
        return (self.entity_id or "").partition(".")[0] in ("media_player", "climate")

    def covers(self, minute: int) -> bool:
        start, end = (60 * int(time[:2]) + int(time[3:]) for time in (self.after or "00:00", self.before or "00:00"))
        return start == end or (minute - start) % MINUTES < (end - start) % MINUTES

    def excludes(self, other: "Condition") -> bool:
        """Whether the two can never hold at once."""
        states = [*(self.state or ()), *(other.state or ())]
        if states and self.entity_id == other.entity_id:
            return not any(self.accepts(it) and other.accepts(it) for it in states) or self._apart(other)
        return self._apart(other)

    def _apart(self, other: "Condition") -> bool:
        starts = (60 * int(time[:2]) + int(time[3:]) for time in (self.after or "00:00", other.after or "00:00"))
        return not any(self.covers(minute) and other.covers(minute) for minute in starts)

    @property
    def hours(self) -> str:
        return " and ".join(f"{word} {time}" for word, time in (("after", self.after), ("before", self.before)) if time)


@dataclass(frozen=True, slots=True)
class Situation:
    """The home at one moment."""

    statuses: Mapping[str, str]  # Home Assistant's state of each entity, as far as it is known
    minute: int  # of the day
    locked: bool = False  # by the child lock

    def status(self, entity_id: str | None) -> str | None:
        status = self.statuses.get(entity_id or "")
        return None if status in UNKNOWN else status

    def why_not(self, condition: Condition | None) -> str | None:
        if condition is None:
            return None
        if not condition.covers(self.minute):
            return f"it applies only {condition.hours}"
        if not (entity := condition.entity_id) or self.statuses.get(entity) in (condition.state or ()):
            return None
        wanted = f"it applies only while {entity} is {' or '.join(condition.state or ())}"
        if (status := self.status(entity)) is None:
            return f"{wanted}, and Home Assistant has not told its state"
        return None if condition.accepts(status) else f"{wanted}, and that is {status}"
