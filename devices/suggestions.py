"""Mappings to offer for a new device."""

from collections.abc import Sequence

from devices.appliances import TYPES
from devices.commands import SELECT
from devices.confirmation import KnownDoors, why_risky
from devices.models import Mapping
from devices.offer import Offer
from devices.rules import Devices, find_device

# Spare poses first: the first three fingers are kept for a TV, an air conditioner and a vacuum while others remain.
_SELECTORS = ("four", "rock", "call", "three", "two", "one")
_HELD = ("thumb_up", "thumb_down", "circle_cw", "circle_ccw")
_SMOOTH = ("volume", "brightness")  # the controls worth repeating; ten degrees from one circle would be a surprise


def suggest(
    name: str,
    devices: Devices,
    mappings: Sequence[Mapping],
    offer: Offer | None = None,
    doors: KnownDoors = frozenset(),
) -> list[Mapping]:
    """Mappings for a device that can be appended to `mappings` and give no gesture in use a second meaning."""
    device = find_device(devices, name)
    if device.confirm or why_risky(name, device, offer, doors):
        return []
    kind = TYPES[device.type]
    own = [mapping for mapping in mappings if mapping.device == name]
    in_use = {mapping.gesture for mapping in mappings}

    def usable(gestures: dict[str, str], taken: set[str], when_selected: bool) -> list[Mapping]:
        return [
            Mapping(
                gesture=gesture,
                device=name,
                command=command,
                when_selected=when_selected,
                repeat=gesture in _HELD and device.commands[command].control in _SMOOTH,
            )
            for gesture, command in gestures.items()
            if gesture not in taken and command in device.commands and not device.why_unable(command, offer)
        ]

    direct = usable(dict(kind.always), in_use, when_selected=False)
    selectors = {mapping.gesture for mapping in mappings if mapping.command == SELECT}
    scoped = usable(dict(kind.when_selected), selectors | {mapping.gesture for mapping in own}, when_selected=True)
    if any(mapping.command == SELECT for mapping in own):
        return direct + scoped
    selector = next((pose for pose in (kind.selector, *_SELECTORS) if pose and pose not in in_use), None)
    if not (selector and scoped):
        return direct
    return [*direct, Mapping(gesture=selector, device=name, command=SELECT), *scoped]
