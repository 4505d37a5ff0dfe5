"""Mappings to offer for a new device."""

from collections.abc import Sequence
from typing import Literal

from devices.appliances import TYPES
from devices.commands import DRAGS, SELECT
from devices.confirmation import KnownDoors, why_risky
from devices.models import Mapping
from devices.offer import Offer
from devices.rules import Devices, find_device

# The first three fingers are kept for a TV, an air conditioner and a vacuum while another pose remains.
_SELECTORS = ("four", "three", "two", "one", "circle_cw", "circle_ccw", "wave")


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

    def works(gesture: str, command: str) -> bool:
        if gesture in DRAGS:
            return command in device.levels and not device.why_undraggable(command, offer)
        return command in device.commands and not device.why_unable(command, offer)

    def usable(gestures: dict[str, str], taken: set[str], when_selected: bool) -> list[Mapping]:
        return [
            Mapping(gesture=gesture, device=name, command=command, when_selected=when_selected)
            for gesture, command in gestures.items()
            if gesture not in taken and works(gesture, command)
        ]

    direct = usable(dict(kind.always), in_use, when_selected=False)
    selectors = {mapping.gesture for mapping in mappings if mapping.command == SELECT}
    scoped = usable(dict(kind.when_selected), selectors | {it.gesture for it in (*own, *direct)}, when_selected=True)
    if any(mapping.command == SELECT for mapping in own):
        return direct + scoped
    selector = next((pose for pose in (kind.selector, *_SELECTORS) if pose and pose not in in_use), None)
    if not (selector and scoped):
        return direct
    # Selected without asking, its gestures would take the place of those that already work everywhere.
    overrides = {it.gesture for it in mappings if not it.when_selected} & {it.gesture for it in scoped}
    at_wake: Literal["when_on"] | None = "when_on" if kind.at_wake and not overrides else None
    return [Mapping(gesture=selector, device=name, command=SELECT, at_wake=at_wake), *scoped, *direct]
