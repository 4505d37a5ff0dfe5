"""Which commands are too risky to act on one gesture: a script can do anything, and a door lets people in."""

from collections.abc import Iterator, Set

from devices.commands import SELECT
from devices.door_words import door_word, words_of
from devices.models import Device, Mapping
from devices.offer import Offer, Offered

RELAYS = ("switch", "button", "scene")  # the types that a door opener hides behind
FABRICS = ("awning", "blind", "curtain", "shade")  # covers that keep nobody out, whatever they hang before
SHADES = (*FABRICS, "damper", "shutter", "window")  # Home Assistant's classes of cover that are not entrances

KnownDoors = Set[str]  # the fingerprints of commands that were once seen to work a door


def door_evidence(name: str, device: Device, offer: Offer | None) -> str | None:
    """What shows that the device works a door, in words for the user."""
    entity = device.entity_in(offer) or Offered(entity_id="")
    if device.type not in (*RELAYS, "cover") or entity.device_class in FABRICS:
        return None
    if device.type == "cover" and entity.device_class not in (None, *SHADES):
        return f"Home Assistant says that it is a {entity.device_class}"
    if entity.beside:
        return f"in Home Assistant it belongs with a {entity.beside}"
    if word := next(filter(None, map(door_word, _names(name, device, entity))), None):
        return f"'{word}' is in its name"
    if device.mqtt and any(door_word(it.message.payload) for it in device.mqtt.values()):
        return "its payload speaks of a door or a lock"
    return None


def _names(name: str, device: Device, entity: Offered) -> Iterator[str]:
    yield from (name, entity.name, *device.transport.address.split(", "), *entity.members, *device.commands)


def why_risky(name: str, device: Device, offer: Offer | None, doors: KnownDoors = frozenset()) -> str | None:
    """Why the device is guarded unless the user says otherwise; None if it is not."""
    entity = device.entity_in(offer) or Offered(entity_id="")
    if device.type == "script":
        return "a script can do anything"
    if device.type not in (*RELAYS, "cover") or entity.device_class in FABRICS:
        return None
    if evidence := door_evidence(name, device, offer):
        return evidence
    if doors and not doors.isdisjoint(device.fingerprints):
        return "an earlier name, or Home Assistant, showed it to be a door"
    if device.type == "cover" and not entity.device_class:
        words = {word.removesuffix("s") for it in _names(name, device, entity) for word in words_of(it)}
        return None if words.intersection(SHADES) else "it is a cover that is not known to be a blind"
    return None


def is_guarded(name: str, device: Device, offer: Offer | None, doors: KnownDoors = frozenset()) -> bool:
    return bool(why_risky(name, device, offer, doors)) if device.confirm is None else device.confirm


def can_wait(device: Device, command: str) -> bool:
    """Stopping a moving door must not. A relay's `stop` is only a name, for a pulse that may as well open it."""
    return command != SELECT and (command != "stop" or device.type in RELAYS)


def needs_confirming(mapping: Mapping, device: Device, guarded: bool) -> bool:
    if mapping.confirm is not None:
        return mapping.confirm
    return bool(mapping.confirm_with) or (guarded and can_wait(device, mapping.command))


def why_never_dragged(mapping: Mapping, device: Device, offer: Offer | None, doors: KnownDoors) -> str | None:
    """`confirm: false` vouches for a cover that nothing is known of, and not for one that is known to be a door."""
    if evidence := door_evidence(mapping.device, device, offer):
        return f"doors are never dragged, and {evidence}"
    if needs_confirming(mapping, device, is_guarded(mapping.device, device, offer, doors)):
        why = why_risky(mapping.device, device, offer, doors) or "it waits for a confirming gesture"
        return f"doors are never dragged, and {why}"
    return None


def known_doors(before: KnownDoors, devices: dict[str, Device], offer: Offer | None) -> frozenset[str]:
    """Evidence comes and goes with names and with Home Assistant's state. Only `confirm: false` takes a guard away."""
    doors = set(before)
    for name, device in devices.items():
        if device.confirm is False:
            doors -= device.fingerprints
        elif door_evidence(name, device, offer):
            doors |= device.fingerprints
    return frozenset(doors)
