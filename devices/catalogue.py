"""What can be mapped, described for the API and the page."""

from functools import lru_cache

from pydantic import BaseModel, Field, ValidationError

from devices.appliances import TYPES
from devices.commands import SELECT, Command
from devices.confirmation import RELAYS, KnownDoors, can_wait, is_guarded, why_risky
from devices.models import Device
from devices.offer import Offer, Offered

_UNITS = {"volume": "volume points", "temperature": "degrees", "playback": "seconds"}
_GUARD_REASON = "Why it is guarded unless its `confirm` says otherwise; null if nothing suggests that"


class CommandInfo(BaseModel, frozen=True):
    name: str
    description: str
    repeatable: bool
    value: str | None = Field(description="What its value means, if it needs one")
    supported: bool = Field(description="False if Home Assistant says that the entity cannot do it")
    needs_confirming: bool = Field(description="Unless a mapping says otherwise")
    step: str | None = Field(default=None, description="The unit of a mapping's `step`, if its steps take a size")


_command_info = lru_cache(maxsize=1024)(CommandInfo)  # devices of one type share theirs


class LevelInfo(BaseModel, frozen=True):
    name: str = Field(description="The command that a drag is mapped to")
    description: str
    supported: bool


class DeviceInfo(BaseModel):
    name: str
    type: str
    transport: str = Field(description="The device's key that says how it is reached")
    address: str
    allowed: bool | None = Field(description="Whether the blueprint allows the entity; null if that is not known")
    needs_confirming: bool
    guard_reason: str | None = Field(description=_GUARD_REASON)
    ask_door: bool = Field(description="It could work a door, and its `confirm` does not say")
    commands: list[CommandInfo]
    levels: list[LevelInfo] = Field(description="What a drag can move")


class TypeInfo(BaseModel):
    name: str
    domains: list[str] = Field(description="Of the Home Assistant entities that it can stand for")
    ask_door: bool = Field(description="It could work a door, so the user should be asked; the answer is `confirm`")
    commands: list[CommandInfo]


class EntityInfo(Offered, frozen=True):
    guard_reason: str | None = Field(description=_GUARD_REASON)


class OfferInfo(Offer, frozen=True):
    entities: tuple[EntityInfo, ...]


def describe_device(
    name: str, device: Device, offer: Offer | None = None, doors: KnownDoors = frozenset()
) -> DeviceInfo:
    guarded = is_guarded(name, device, offer, doors)
    units = {step: _UNITS.get(it.key, "percent") for it in device.levels.values() for step in (it.up, it.down)}
    commands = [
        _describe(
            command,
            known,
            not device.why_unable(command, offer),
            guarded and can_wait(device, command),
            units.get(command),
        )
        for command, known in device.commands.items()
    ]
    return DeviceInfo(
        name=name,
        type=device.type,
        transport=device.transport_key,
        address=device.transport.address,
        allowed=device.entity_in(offer) is not None if offer and device.entity_id else None,
        needs_confirming=guarded,
        guard_reason=why_risky(name, device, offer, doors),
        ask_door=device.type in RELAYS and device.confirm is None,
        commands=[*commands, _SELECT],
        levels=[
            LevelInfo(name=command, description=level.title, supported=not device.why_undraggable(command, offer))
            for command, level in device.levels.items()
        ],
    )


def describe_types() -> list[TypeInfo]:
    return [
        TypeInfo(
            name=name,
            domains=list(kind.domains),
            ask_door=name in RELAYS,
            commands=[*(_describe(*command) for command in kind.commands.items()), _SELECT],
        )
        for name, kind in TYPES.items()
    ]


def describe_offer(offer: Offer, doors: KnownDoors) -> OfferInfo:
    def guard_reason(entity: Offered) -> str | None:
        try:
            device = Device(type=entity.types[0], entity_id=entity.entity_id)
        except (IndexError, ValidationError):  # not something that handcue can operate
            return None
        return why_risky("", device, offer, doors)

    entities = tuple(EntityInfo(**dict(entity), guard_reason=guard_reason(entity)) for entity in offer.entities)
    return OfferInfo(version=offer.version, blueprint=offer.blueprint, entities=entities, watched=offer.watched)


def _describe(
    name: str, command: Command, supported: bool = True, needs_confirming: bool = False, step: str | None = None
) -> CommandInfo:
    return _command_info(
        name=name,
        description=command.description,
        repeatable=command.repeatable,
        value=command.value.description if command.value else None,
        supported=supported,
        needs_confirming=needs_confirming,
        step=step,
    )


_SELECT = _describe(SELECT, Command("Make it the selected appliance", "", SELECT))
