"""A level as it stands, how far it may go, and steps of a chosen size."""

from dataclasses import dataclass, replace

from devices.commands import Level
from devices.models import Device
from devices.tracker import CommandTracker, Order

LARGEST_PRESS = 10  # volume points: Home Assistant's own step, for a player that has none
GENTLE_PRESS = 2  # volume points, for a press that could pass the ceiling
BLIND_PRESS = 5  # volume points that a press counts as, on a player whose steps may be Home Assistant's
MOST_PRESSES = 30  # for one sized step
FAHRENHEIT_FROM = 45  # degrees; no room is set to that in Celsius, nor under it in Fahrenheit


@dataclass(frozen=True, slots=True)
class Dial:
    """One of a device's levels at one moment."""

    command: str  # that sets it
    level: Level
    present: float | None  # None if it is not known
    settable: bool  # known, and the appliance takes a value for it
    low: float
    high: float
    press: float  # by how much one step is taken to move it

    @property
    def per_palm(self) -> float:
        fahrenheit = self.level.key == "temperature" and (self.present or 0) > FAHRENHEIT_FROM
        return self.level.per_palm * (2 if fahrenheit else 1)

    def percent(self, value: float) -> int:
        """Where a value stands between the limits."""
        return round(100 * min(max((value - self.low) / max(self.high - self.low, 1), 0), 1))

    def within(self, value: float) -> float:
        """A level that is already past a limit is not pulled back to it."""
        present = value if self.present is None else self.present
        value = round(float(min(max(value, min(self.low, present)), max(self.high, present))), 1)
        return int(value) if value.is_integer() else value


def level_moved_by(device: Device, command: str) -> str | None:
    """The one of `device.levels` that the command sets or steps."""
    return next((name for name, it in device.levels.items() if command in (name, it.up, it.down)), None)


def dial_of(device: Device, command: str, tracker: CommandTracker) -> Dial:
    """`command` is one of `device.levels`."""
    level, offer = device.levels[command], tracker.bridge.offer
    state = tracker.expected(device.transport)
    present = tracker.on_its_way(device, command)
    present = device.transport.level(level.key, state) if present is None else present
    wanted = device.commands[command].value if command in device.commands else None
    takes_values = wanted is not None and not device.why_unable(command, offer)
    low, high = (wanted and wanted.span) or (0, 100)
    press = level.press
    if level.key == "volume":
        high = device.max_volume or high
        press = BLIND_PRESS if takes_values and not (offer and offer.tells_states) else press
    elif level.key == "temperature":
        low, high = (
            it if isinstance(it := state.get(key), int | float) else usual
            for key, usual in (("min_temp", low), ("max_temp", high))
        )
    return Dial(command, level, present, takes_values and present is not None, low, high, press)


class Stepper:
    """Turns a step into the orders that make it, and keeps a held one from making a television deafening."""

    def __init__(self, tracker: CommandTracker) -> None:
        self._tracker = tracker
        self._rises: dict[str, tuple[float | None, float]] = {}  # by device: the volume before a hold, and its rise

    def orders(self, order: Order) -> list[Order] | str:
        """Or why there are none."""
        device = order.device
        if order.command == "set_volume" and device.max_volume and isinstance(order.value, int | float):
            return [replace(order, value=min(order.value, device.max_volume))]
        command = next((name for name, it in device.levels.items() if order.command in (it.up, it.down)), None)
        if command is None or (order.size is None and order.command != "volume_up"):
            return [order]
        dial, size = dial_of(device, command, self._tracker), order.size
        if order.command == "volume_up":
            if reason := self._too_loud(order, dial):
                return reason
            if device.max_volume and (dial.present or 0) + LARGEST_PRESS > dial.high and dial.settable:
                size = size or GENTLE_PRESS
        if size is None or device.commands[order.command].sized:
            return [order]
        if dial.settable and dial.present is not None:
            value = dial.within(dial.present + (size if order.command == dial.level.up else -size))
            return [replace(order, command=command, value=value, size=None, origin=order.command)]
        if order.command == "volume_up" and dial.present is not None:
            size = min(size, dial.high - dial.present)
        return [replace(order, size=None)] * min(max(round(size / dial.press), 1), MOST_PRESSES)

    def _too_loud(self, order: Order, dial: Dial) -> str | None:
        device, present = order.device, dial.present
        if device.max_volume and present is not None and present >= device.max_volume:
            return f"{order.name} is at its highest allowed volume, {device.max_volume}"
        before, rise = self._rises.get(order.name, (present, 0.0)) if order.repeat else (present, 0.0)
        if max(rise, 0 if before is None or present is None else present - before) >= device.max_rise:
            return f"one hold raises the volume of {order.name} by {device.max_rise} at most; let go, and go on"
        self._rises[order.name] = before, rise + (order.size or dial.level.press)
        return None
