"""Home Assistant's entities, through the blueprint."""

from collections.abc import Collection
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat

from devices.appliances import TYPES
from devices.messages import Message
from devices.offer import Offer, Offered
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

# Where an integration's remote has other names for the keys than ours.
_KEYS = {
    "androidtv_remote": {arrow: f"DPAD_{arrow.upper()}" for arrow in ("up", "down", "left", "right")}
    | {key: key.upper() for key in ("back", "home", "channel_up", "channel_down")}
    | {"ok": "DPAD_CENTER"},
    "samsungtv": {key: f"KEY_{key.upper()}" for key in ("up", "down", "left", "right", "home")}
    | {"ok": "KEY_ENTER", "back": "KEY_RETURN", "channel_up": "KEY_CHUP", "channel_down": "KEY_CHDOWN"},
    "apple_tv": {"ok": "select", "back": "menu"},
    "roku": {"ok": "select"},
}
# Integrations on which the next track skips or winds forward. The first have channel keys on their remote entity.
_CHANNELS_BY_REMOTE = ("androidtv_remote", "apple_tv", "roku")
_NO_CHANNELS = ("androidtv", "cast", "lg_netcast", "panasonic_viera")

EntityState = Annotated[dict[str, bool | int | FiniteFloat | str | None], Field(max_length=20)]


class Verdict(BaseModel):
    """A message on the result topic."""

    id: str
    status: str
    now: FiniteFloat | None = None
    state: EntityState = {}  # the entity's settings before the command
    asked: EntityState = {}  # those that the command changes


class StateChange(BaseModel):
    """A message on the state topic."""

    entity_id: str
    state: EntityState


class Bridge(Transport):
    patience = 30.0

    entity_id: str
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
        if not (offer and (player := self._player_without_channels(command, offer))):
            return None
        if player.integration in _NO_CHANNELS:
            return f"Home Assistant's {player.integration} integration has no channel keys"
        if not offer.remote_of(player):
            also = "import the blueprint again, and " if offer.outdated else ""
            return f"its channel keys are on its remote entity: {also}pick that in the handcue automation too"
        return None

    def _player_without_channels(self, command: str, offer: Offer) -> Offered | None:
        entity = offer.by_id.get(self.entity_id)
        is_channel = self.domain == "media_player" and command.startswith("channel_")
        return entity if is_channel and entity and entity.integration in _CHANNELS_BY_REMOTE + _NO_CHANNELS else None

    def encode(self, request: CommandRequest) -> Outgoing:
        offer, command = request.offer, TYPES[request.type].commands[request.command]
        target = (offer and offer.by_id.get(self.entity_id)) or Offered(entity_id=self.entity_id)
        if offer and self._player_without_channels(request.command, offer) and (remote := offer.remote_of(target)):
            target, command = remote, TYPES["remote"].commands[request.command]
        data = dict(command.data)
        if command.action == "send_command":
            data["command"] = _KEYS.get(target.integration or "", {}).get(request.command, request.command)
            if self.remote_device:
                data["device"] = self.remote_device
        if (wanted := command.value) and (value := request.value) is not None:
            data[wanted.key] = value if isinstance(value, str) or wanted.divisor == 1 else value / wanted.divisor
        content: dict[str, object] = {
            "id": request.id,
            "ts": round(request.ts, 3),
            "action": f"{target.entity_id.partition('.')[0]}.{command.action}",
            "entity_id": target.entity_id,
            "data": data,
        }
        if request.unreported:
            content["assume"] = request.unreported
        if request.waited >= 1:
            content["waited"] = int(request.waited)
        return Outgoing(Message.of_json(request.topics.command, content), _SILENCE)
