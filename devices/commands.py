"""What an appliance type is made of. The types themselves are in `appliances`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from devices.errors import DeviceError

SELECT = "select"  # the command that every device has; it sends nothing
DRAGS = ("drag_vertical", "drag_horizontal")  # the gestures that move a level

Setting = str | float | None


@dataclass(frozen=True, slots=True)
class Value:
    """What a command needs to be told, such as which source."""

    key: str  # in the data of Home Assistant's action
    description: str
    span: tuple[float, float] | None = None  # None for text
    divisor: int = 1  # from the user's unit to Home Assistant's

    def read(self, text: str) -> str | float:
        if self.span is None:
            return text
        low, high = self.span
        try:
            number = float(text.rstrip("%° ").replace(",", "."))
        except ValueError:
            number = math.nan
        if not low <= number <= high:
            raise DeviceError(f"'{text}' is not a number from {low:g} to {high:g}", "value")
        return int(number) if number.is_integer() else number


@dataclass(frozen=True, slots=True)
class Level:
    """What a drag moves. Amounts are in its own unit."""

    key: str  # in the appliance's state
    title: str
    unit: str
    per_palm: float  # for each palm length that the hand moves
    pace: float | None  # seconds between values; None sends one, on letting go
    up: str = ""  # the commands that step it
    down: str = ""
    press: float = 1  # by how much one of those is taken to move it
    grain: float = 1


@dataclass(frozen=True, slots=True)
class Command:
    description: str
    action: str  # Home Assistant's, without the domain
    control: str  # what it changes: one gesture cannot send two commands for the same control
    data: Mapping[str, object] = field(default_factory=dict)  # `step`, `cycle` and `flip` are the blueprint's own
    needs: int = 0  # bits of the entity's supported_features, any of which will do
    repeatable: bool = False
    value: Value | None = None
    level: Level | None = None  # that it sets
    sized: str | None = None  # the key in `data` that says how large a step is, if any size can be sent

    @property
    def is_key(self) -> bool:
        """Of a remote control."""
        return self.action == "send_command"


@dataclass(frozen=True, slots=True)
class ApplianceType:
    domains: tuple[str, ...]  # of the Home Assistant entities that it can stand for
    commands: Mapping[str, Command]
    selector: str | None = None  # the gesture that is suggested for selecting it
    when_selected: Mapping[str, str] = field(default_factory=dict)  # suggested gesture: command
    always: Mapping[str, str] = field(default_factory=dict)  # the same, without selecting it first
    at_wake: bool = False  # suggested as the selection at waking, while it is on
