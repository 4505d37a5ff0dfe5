"""The checks that look at mappings and devices together."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from devices.appliances import TYPES
from devices.commands import DRAGS, SELECT
from devices.confirmation import RELAYS, door_evidence, is_guarded, needs_confirming
from devices.errors import DeviceError, MappingError, nearest
from devices.models import Device, Mapping

Devices = dict[str, Device]


def find_device(devices: Devices, name: str) -> Device:
    if name not in devices:
        raise DeviceError(f"unknown device '{name}'{nearest(name, devices) or '; add it under devices'}", "device")
    return devices[name]


def check_mappings(devices: Devices, mappings: Sequence[Mapping]) -> None:
    """Raises MappingError for the first mapping that is wrong, or that conflicts with an earlier one."""
    ledger = Ledger(devices)
    for index, mapping in enumerate(mappings):
        try:
            ledger.add(mapping)
        except DeviceError as error:
            raise MappingError(str(error), error.field, index) from None


def gestures_used(mappings: Iterable[Mapping]) -> frozenset[str]:
    """The gestures that the user has named. The default confirming gestures are poses, which are always looked for."""
    return frozenset(name for mapping in mappings for name in (mapping.gesture, mapping.confirm_with) if name)


class Ledger:
    """The mappings accepted so far, indexed so that checking one more takes constant time."""

    def __init__(self, devices: Devices) -> None:
        self._devices = devices
        self._controls: dict[tuple[str, str, bool, str], list[Mapping]] = defaultdict(list)
        self._selectors: dict[str, str] = {}  # gesture: device
        self._scoped: dict[str, set[str]] = defaultdict(set)  # gesture: devices that take it over while selected
        self._confirmers: dict[tuple[str, str | None], str] = {}

    def add(self, mapping: Mapping) -> None:
        device = find_device(self._devices, mapping.device)
        if mapping.at_wake and mapping.command != SELECT:
            raise DeviceError(f"at_wake is only for the command '{SELECT}'", "at_wake")
        if mapping.is_drag:
            _check_drag(mapping, device)
            self._add_command(mapping, device)
        elif mapping.command == SELECT:
            self._add_selection(mapping)
        else:
            _check_command(mapping, device)
            self._add_command(mapping, device)

    def _add_selection(self, mapping: Mapping) -> None:
        gesture = mapping.gesture
        for key in ("value", "when_selected", "repeat", "confirm", "confirm_with", "step"):
            if getattr(mapping, key):
                raise DeviceError(f"'{SELECT}' cannot have {key}", key)
        if gesture in self._selectors:
            raise _conflict(f"{gesture} already selects {self._selectors[gesture]}")
        if others := self._scoped[gesture] - {mapping.device}:
            raise _conflict(f"{gesture} operates {min(others)} while that is selected, so it cannot also select")
        self._selectors[gesture] = mapping.device

    def _add_command(self, mapping: Mapping, device: Device) -> None:
        gesture, name = mapping.gesture, mapping.device
        if mapping.when_selected and self._selectors.get(gesture, name) != name:
            raise _conflict(
                f"{gesture} selects {self._selectors[gesture]}, so it cannot also operate a selected {name}"
            )
        control = (TYPES[device.type] if mapping.is_drag else device).commands[mapping.command].control
        if control == "key":  # several keys in a row are a macro
            control += f" {mapping.value}"
        place = (gesture, name, mapping.when_selected, control)
        if earlier := next((it for it in self._controls[place] if not _exclusive(it, mapping)), None):
            clash = "" if earlier.command == mapping.command else f", which {mapping.command} would contradict"
            raise _conflict(f"{gesture} already sends {earlier.command} to {name}{clash}")
        if _is_sure_to_wait(mapping, device):
            scope = (gesture, name if mapping.when_selected else None)
            if (agreed := self._confirmers.setdefault(scope, mapping.confirming_gesture)) != mapping.confirming_gesture:
                raise DeviceError(f"conflict: {gesture} is already confirmed with {agreed}", "confirm_with")
        self._controls[place].append(mapping)
        if mapping.when_selected:
            self._scoped[gesture].add(name)


def _is_sure_to_wait(mapping: Mapping, device: Device) -> bool:
    """A guess that a relay works a door must not make a config invalid."""
    guarded = bool(device.confirm) if device.type in RELAYS else is_guarded(mapping.device, device, None)
    return needs_confirming(mapping, device, guarded)


def _conflict(reason: str) -> DeviceError:
    return DeviceError(f"conflict: {reason}", "gesture")


def _exclusive(one: Mapping, other: Mapping) -> bool:
    return bool(one.when and other.when and one.when.excludes(other.when))


def _check_drag(mapping: Mapping, device: Device) -> None:
    if mapping.command not in device.levels:
        advice = f"choose {' or '.join(device.levels)}" if device.levels else f"{mapping.device} has none"
        raise DeviceError(f"a drag moves a level, and '{mapping.command}' is not one; {advice}", "command")
    for key in ("value", "repeat", "confirm", "confirm_with", "step"):
        if getattr(mapping, key):
            raise DeviceError(f"a drag takes its value from the hand as it moves, so it cannot have {key}", key)
    if evidence := door_evidence(mapping.device, device, None):
        raise DeviceError(f"doors are never dragged, and {mapping.device} is taken for one: {evidence}", "device")
    if device.confirm and mapping.confirm is None:
        raise DeviceError(f"{mapping.device} waits for a confirming gesture, which a drag cannot", "device")


def _check_step(mapping: Mapping, device: Device) -> None:
    steps = {name: level for level in device.levels.values() for name in (level.up, level.down) if name}
    if mapping.command not in steps:
        raise DeviceError(f"'{mapping.command}' is not a step of a level, so it has no size", "step")
    if (mapping.step or 0) > (most := {"playback": 3600, "temperature": 10}.get(steps[mapping.command].key, 100)):
        raise DeviceError(f"a step of {mapping.command} is at most {most}", "step")


def _check_command(mapping: Mapping, device: Device) -> None:
    device.setting(mapping.command, mapping.value)
    if mapping.step:
        _check_step(mapping, device)
    if mapping.confirm_with in DRAGS:
        raise DeviceError("a drag cannot confirm a command; choose another gesture", "confirm_with")
    if mapping.confirm_with and mapping.confirm is False:
        raise DeviceError("confirm_with has no use with confirm: false", "confirm_with")
    if mapping.confirm_with == mapping.gesture:
        raise DeviceError(f"{mapping.gesture} cannot confirm itself; choose another gesture", "confirm_with")
    if mapping.repeat and not device.commands[mapping.command].repeatable:
        steps = [name for name, command in device.commands.items() if command.repeatable]
        raise DeviceError(
            f"'{mapping.command}' cannot repeat; only steps can{nearest(mapping.command, steps)}", "repeat"
        )
    if mapping.repeat and _is_sure_to_wait(mapping, device):
        raise DeviceError("a command that waits for a confirming gesture cannot repeat", "repeat")
