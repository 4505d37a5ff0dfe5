"""What would put back the last gesture's commands.

It is always a value or a state, never the opposite step, so undoing a command that did not arrive changes nothing.
"""

import math
from dataclasses import dataclass

from devices.commands import Setting
from devices.errors import DeviceError
from devices.levels import dial_of, level_moved_by
from devices.models import Device
from devices.tracker import CommandTracker

UNDO_WINDOW = 120.0  # seconds, after which somebody may have come to rely on the change


@dataclass(frozen=True, slots=True)
class Restoration:
    name: str  # of the device
    command: str
    value: Setting = None


def restoration(name: str, device: Device, command: str, tracker: CommandTracker) -> Restoration | None:
    """Ask before the command is sent. None if the state before is not known, or cannot be set."""
    state, known = tracker.expected(device.transport), device.commands.get(command)
    control = known.control if known else None
    setter = "set_position" if control == "position" else level_moved_by(device, command)
    if setter in device.levels:
        dial = dial_of(device, setter, tracker)
        return Restoration(name, setter, dial.present) if dial.settable else None
    found = None
    if control == "power" and isinstance(state.get("power"), bool):
        found = Restoration(name, "turn_on" if state["power"] else "turn_off")
    elif control == "playback" and command != "stop" and state.get("status") in ("playing", "paused"):
        found = Restoration(name, "play" if state["status"] == "playing" else "pause")
    elif control == "mute" and isinstance(state.get("is_volume_muted"), bool):
        found = Restoration(name, command, state["is_volume_muted"])
    elif (choice := device.commands.get(f"set_{control}")) and choice.value and state.get(choice.value.key):
        found = Restoration(name, f"set_{control}", str(state[choice.value.key]))
    able = found and found.command in device.commands and not device.why_unable(found.command, tracker.bridge.offer)
    return found if able else None


class UndoMemory:
    """Of one gesture, with its repeats."""

    def __init__(self) -> None:
        self._restorations: list[Restoration] = []
        self._t = -math.inf

    def remember(self, restorations: list[Restoration], t: float) -> None:
        self._restorations, self._t = restorations, t

    def forget(self) -> None:
        self.remember([], -math.inf)

    def take(self, t: float) -> list[Restoration]:
        """Raises DeviceError, with the reason, if there is nothing."""
        restorations, age = self._restorations, t - self._t
        self.forget()
        if age > UNDO_WINDOW:
            raise DeviceError("there is nothing to undo")
        if not restorations:
            raise DeviceError("the last command cannot be undone")
        return restorations[::-1]
