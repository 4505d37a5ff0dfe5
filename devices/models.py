"""A device and a mapping, as the config file and the API hold them."""

import re
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, field_validator, model_validator

from devices.appliances import TYPES
from devices.commands import DRAGS, SELECT, Command, Level, Setting
from devices.conditions import Condition
from devices.errors import DeviceError, nearest
from devices.offer import Offer, Offered
from devices.transports.base import EntityId, Settings, Transport, Word
from devices.transports.bridge import Bridge
from devices.transports.custom import Custom, Publication
from devices.transports.tasmota import TasmotaAc, TasmotaIr
from devices.transports.valetudo import Valetudo
from devices.transports.zigbee2mqtt import Zigbee2Mqtt

if TYPE_CHECKING:
    TypeName = str
else:
    TypeName = Literal[tuple(TYPES)]

FORBIDDEN_DOMAINS = ("lock", "alarm_control_panel")
_NO_LOCKS = "gestures never operate locks or alarms"


def command_name(typed: str) -> str:
    """`Volume up` and `volume-up` mean `volume_up`."""
    return re.sub(r"[\s-]+", "_", typed.strip().lower())


def _own(name: str, typed: str, known: Command | None) -> Command:
    """A command whose message the user wrote: it takes no value and no size, and may stand for any key."""
    if known is None:
        return Command(typed, "", name, repeatable=True)
    repeatable = known.repeatable or known.is_key or known.value is not None
    return replace(known, repeatable=repeatable, value=None, level=None, sized=None)


class Device(Settings):
    """An appliance, and the one way in which commands reach it. A new transport is one more field here."""

    type: TypeName = Field(description="The kind of appliance, which decides its commands")
    entity_id: EntityId | None = Field(default=None, description="A Home Assistant entity, reached by the blueprint")
    remote: EntityId | None = Field(
        default=None,
        description="For a tv, the entity that takes its menu keys. Default: the remote of the same device",
    )
    remote_device: Word | None = Field(
        default=None, description="For a remote that serves several appliances, which one"
    )
    zigbee2mqtt: Zigbee2Mqtt | None = Field(default=None, description="A Zigbee2MQTT device or group")
    tasmota_ir: TasmotaIr | None = Field(default=None, description="Infrared codes, sent by a Tasmota blaster")
    tasmota_ac: TasmotaAc | None = Field(
        default=None, description="An infrared air conditioner, through a Tasmota blaster"
    )
    valetudo: Valetudo | None = Field(default=None, description="A robot vacuum that runs Valetudo")
    mqtt: dict[str, Publication] | None = Field(
        default=None, min_length=1, max_length=100, description="A topic and payload for each command"
    )
    confirm: bool | None = Field(
        default=None,
        description="Whether its commands wait for a confirming gesture. Default: scripts, doors, gates, locks",
    )
    max_volume: int | None = Field(default=None, ge=1, le=100, description="No gesture takes the volume above this")
    max_rise: int = Field(default=20, ge=1, le=100, description="By how much one drag or hold may raise the volume")
    pace: float | None = Field(default=None, ge=0.05, le=10, description="Seconds between the values of a drag")

    @field_validator("type", mode="before")
    @classmethod
    def _is_known(cls, name: object) -> object:
        if name in (*FORBIDDEN_DOMAINS, "alarm"):
            raise ValueError(_NO_LOCKS)
        if isinstance(name, str) and name not in TYPES:
            by_domain = [known for known, kind in TYPES.items() if name in kind.domains]
            raise ValueError(f"unknown type '{name[:60]}'{nearest(name, by_domain or TYPES)}")
        return name

    @field_validator("entity_id")
    @classmethod
    def _is_no_lock(cls, entity: str | None) -> str | None:
        if entity and entity.partition(".")[0] in FORBIDDEN_DOMAINS:
            raise ValueError(_NO_LOCKS)
        return entity

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        given = [key for key in TRANSPORT_KEYS if getattr(self, key) is not None]
        if not given:
            raise ValueError(f"say how the device is reached, with one of {', '.join(TRANSPORT_KEYS)}")
        if len(given) > 1:
            raise ValueError(f"a device is reached in one way, but this has {' and '.join(given)}")
        if self.remote and not (self.type == "tv" and self.entity_id and self.remote.startswith("remote.")):
            raise ValueError("remote is only for a tv with an entity_id, and looks like remote.living_room")
        if self.remote_device and not ((self.type == "remote" and self.entity_id) or self.remote):
            raise ValueError("remote_device is only for a remote with an entity_id, or a tv with a remote")
        if self.max_volume and not (self.entity_id or "").startswith("media_player."):
            raise ValueError("max_volume needs a media_player entity, since nothing else tells its volume")
        transport, domains = self.transport, TYPES[self.type].domains
        if isinstance(transport, Bridge) and transport.domain not in domains:
            fitting = [name for name, kind in TYPES.items() if transport.domain in kind.domains]
            advice = nearest(self.type, fitting).replace("mean", "mean type")
            raise ValueError(f"type '{self.type}' needs a {domains[0]} entity, not {self.entity_id}{advice}")
        if not self.commands:
            served = [name for name in TYPES if transport.commands(name)]
            raise ValueError(f"{given[0]} cannot operate type '{self.type}', only {', '.join(served)}")
        if SELECT in self.commands:
            raise ValueError(f"'{SELECT}' is the command that selects a device; give yours another name")
        if len(self.commands) < len(transport.commands(self.type)):
            raise ValueError("two commands have the same name")
        return self

    @property
    def transport_key(self) -> str:
        return next(key for key in TRANSPORT_KEYS if getattr(self, key) is not None)

    @cached_property
    def transport(self) -> Transport:
        if self.entity_id:
            return Bridge(entity_id=self.entity_id, remote=self.remote, remote_device=self.remote_device)
        transport: Transport = Custom(publications=self.mqtt) if self.mqtt else getattr(self, self.transport_key)
        return transport

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each command's name, and how its transport spells it."""
        return {command_name(name): name for name in self.transport.commands(self.type)}

    @cached_property
    def commands(self) -> dict[str, Command]:
        known = TYPES[self.type].commands
        if not self.transport.own_commands:
            return {name: known[name] for name in self.spellings}
        return {name: _own(name, typed, known.get(name)) for name, typed in self.spellings.items()}

    @cached_property
    def levels(self) -> dict[str, Level]:
        """What can be dragged, by the command that sets it. Infrared has only the steps, which will do."""
        own = self.commands
        return {
            name: level
            for name, command in TYPES[self.type].commands.items()
            if (level := command.level) and ((name in own and own[name].level) or {level.up, level.down} <= own.keys())
        }

    def why_undraggable(self, command: str, offer: Offer | None) -> str | None:
        """`command` is one of `levels`."""
        ways = (name for name in (command, self.levels[command].up) if name in self.commands)
        reasons = [self.why_unable(name, offer) for name in ways]
        return reasons[0] if all(reasons) else None

    def entity_in(self, offer: Offer | None) -> Offered | None:
        return offer.by_id.get(self.entity_id or "") if offer else None

    def why_unable(self, command: str, offer: Offer | None) -> str | None:
        """Why the appliance is known not to take one of its type's commands."""
        entity, needs = self.entity_in(offer), self.commands[command].needs
        # An entity that was not loaded when it was announced has no features.
        if entity and entity.features and needs and not entity.features & needs:
            return f"Home Assistant says that {entity.entity_id} cannot do that"
        return self.transport.obstacle(self.spellings[command], offer)

    def fingerprint(self, command: str, value: Setting = None) -> str:
        """Equal for two commands exactly when they do the same to the same appliance. It shows no payload."""
        identity = self.transport.identity(self.type, self.spellings[command])
        return sha256(f"{identity} {value}".encode()).hexdigest()[:16]

    @cached_property
    def fingerprints(self) -> frozenset[str]:
        return frozenset(map(self.fingerprint, self.commands))

    def setting(self, command: str, value: str | None) -> Setting:
        """The value as the appliance takes it. Raises DeviceError if the command or the value is wrong."""
        if command not in self.commands:
            advice = nearest(command, [*self.commands, SELECT])
            raise DeviceError(f"unknown command '{command}'{advice} It has {', '.join(self.commands)}", "command")
        wanted = self.commands[command].value
        if wanted is None:
            if value is not None:
                raise DeviceError(f"'{command}' takes no value", "value")
            return None
        if value is None:
            raise DeviceError(f"'{command}' needs a value ({wanted.description})", "value")
        setting = wanted.read(value)
        self.transport.check_value(command, setting)
        return setting


_OPTIONS = ("type", "remote", "remote_device", "confirm", "max_volume", "max_rise", "pace")
TRANSPORT_KEYS = [key for key in Device.model_fields if key not in _OPTIONS]


class Mapping(Settings):
    """What a gesture does. A gesture with several mappings sends all of their commands, in order."""

    gesture: Word = Field(description="The gesture")
    device: Word = Field(description="The device's name")
    command: Word = Field(description="One of the device's commands, or 'select' to make it the selected appliance")
    value: Word | None = Field(default=None, description="For a command that needs one, such as set_source")
    when_selected: bool = Field(
        default=False, description="Only while the device is selected, in place of the usual meaning"
    )
    repeat: bool = Field(default=False, description="Repeat while the pose is held or the hand circles")
    confirm: bool | None = Field(default=None, description="Wait for a confirming gesture. Default: as the device says")
    confirm_with: Word | None = Field(
        default=None, description="The confirming gesture. Default: thumb_up, or ok for thumb_up"
    )
    step: float | None = Field(
        default=None, gt=0, le=3600, description="The size of a step: volume points, percent, degrees or seconds"
    )
    when: Condition | None = Field(default=None, description="Only in some state of an entity, or at some hours")
    at_wake: Literal["always", "when_on"] | None = Field(
        default=None, description="For 'select': the device is also selected at waking, with no gesture"
    )
    while_locked: bool = Field(default=False, description="It also works while the child lock is on")

    @field_validator("step", mode="before")
    @classmethod
    def _takes_a_decimal_comma(cls, typed: object) -> object:
        return typed.replace(",", ".") if isinstance(typed, str) else typed

    @field_validator("command")
    @classmethod
    def _as_named(cls, typed: str) -> str:
        return command_name(typed)

    @property
    def is_drag(self) -> bool:
        return self.gesture in DRAGS

    @property
    def confirming_gesture(self) -> str:
        return self.confirm_with or ("ok" if self.gesture == "thumb_up" else "thumb_up")
