"""Home Assistant's entities, through the blueprint."""

import math
from collections.abc import Collection
from dataclasses import asdict
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat

from devices import televisions
from devices.appliances import TYPES
from devices.messages import Message
from devices.offer import Offer, Offered
from devices.state import State
from devices.televisions import Call
from devices.transports.base import Answer, CommandRequest, Outgoing, Transport

REFUSALS = {
    "malformed": "Home Assistant could not read the command",
    "stale": "it reached Home Assistant too late",
    "forbidden": "gestures never operate locks or alarms",
    "entity_not_allowed": "the entity is not among those picked in the handcue automation",
    "action_not_allowed": "the blueprint does not know this command; import it again",
    "data_not_allowed": "the blueprint does not know this command; import it again",
    "unavailable": "the entity is unavailable in Home Assistant",
    "unsupported": "the entity does not support this command",
    "cannot_step": "the entity has no present setting to step from; is it off?",
}

_SILENCE = Answer(
    "no_answer", "no answer from Home Assistant; is the handcue automation on, with this daemon's base topic?"
)

EntityState = Annotated[dict[str, bool | int | FiniteFloat | str | None], Field(max_length=20)]


class Verdict(BaseModel):
    """A message on the result topic."""

    id: str
    status: str
    now: FiniteFloat | None = None
    state: EntityState = {}  # the entity's settings before the command
    asked: EntityState = {}  # those that the command changes
    states: dict[str, EntityState] | None = None  # of every entity, in the answer to a ping
    utc_offset: FiniteFloat | None = None  # seconds


class StateChange(BaseModel):
    """A message on the state topic."""

    entity_id: str
    state: EntityState


class Bridge(Transport):
    patience = 30.0

    entity_id: str
    remote: str | None = None  # the entity that takes a television's keys
    remote_device: str | None = None

    @property
    def address(self) -> str:
        return self.entity_id

    @property
    def domain(self) -> str:
        return self.entity_id.partition(".")[0]

    def commands(self, type_name: str) -> Collection[str]:
        return TYPES[type_name].commands

    def identity(self, type_name: str, command: str) -> str:
        known = TYPES[type_name].commands[command]
        return f"{self.entity_id} {self.remote_device} {known.action} {known.data}"

    def obstacle(self, command: str, offer: Offer | None) -> str | None:
        known = TYPES["tv"].commands.get(command) if self.domain == "media_player" else None
        if known and offer and not offer.tells_states and known.action in ("media_seek", "play_media"):
            return REFUSALS["action_not_allowed"]
        if not known or not (known.is_key or command.startswith("channel_")):
            return None
        player = _offered(self.entity_id, offer)
        if known.is_key and offer and not offer.tells_states and televisions.own_key(player, command):
            return REFUSALS["action_not_allowed"]
        return televisions.why_no_key(player, command, self._remote(offer), offer)

    def level(self, key: str, state: State) -> float | None:
        value = state.get(key)
        ranged = key == "temperature" and state.get("hvac_mode") == "heat_cool" and state.get("target_temp_low")
        return value if isinstance(value, int | float) and not ranged else None

    def _remote(self, offer: Offer | None) -> Offered | None:
        entity = _offered(self.remote or self.entity_id, offer)
        return entity if self.remote or self.domain == "remote" else offer.remote_of(entity) if offer else None

    def _call(self, request: CommandRequest) -> Call:
        name, value, command = request.command, request.value, TYPES[request.type].commands[request.command]
        entity, remote = _offered(self.entity_id, request.offer), self._remote(request.offer)
        if name == "launch_app":
            return televisions.launch(entity, str(value))
        if command.is_key and not self.remote and (call := televisions.own_key(entity, name)):
            return call
        if remote and (command.is_key or (name.startswith("channel_") and televisions.has_channels_on_remote(entity))):
            key: dict[str, object] = {"command": televisions.key_name(remote, name) if value is None else value}
            if self.remote_device:
                key["device"] = self.remote_device
            if request.offer and request.offer.tells_states:  # else Android TV and Apple TV sleep 0.4 s after each key
                key["delay_secs"] = 0
            return Call("remote.send_command", remote.entity_id, key)
        data = dict(command.data)
        if command.sized and request.size:
            data[command.sized] = math.copysign(request.size, float(str(data[command.sized])))
        if (wanted := command.value) and value is not None:
            data[wanted.key] = value if isinstance(value, str) or wanted.divisor == 1 else value / wanted.divisor
        return Call(f"{self.domain}.{command.action}", self.entity_id, data)

    def encode(self, request: CommandRequest) -> Outgoing:
        content: dict[str, object] = {"id": request.id, "ts": round(request.ts, 3), **asdict(self._call(request))}
        if request.unreported:
            content["assume"] = request.unreported
        if request.waited >= 1:
            content["waited"] = int(request.waited)
        return Outgoing(Message.of_json(request.topics.command, content), _SILENCE)


def _offered(entity_id: str, offer: Offer | None) -> Offered:
    return (offer and offer.by_id.get(entity_id)) or Offered(entity_id=entity_id)
