"""Home Assistant's entities, through the blueprint."""

from collections.abc import Collection

from pydantic import BaseModel, FiniteFloat

from devices.appliances import TYPES
from devices.messages import Message
from devices.transports.base import CommandRequest, Outgoing, Transport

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

# Where an integration's remote has other names for the keys than ours.
_KEYS = {
    "androidtv_remote": {arrow: f"DPAD_{arrow.upper()}" for arrow in ("up", "down", "left", "right")}
    | {"ok": "DPAD_CENTER", "back": "BACK", "home": "HOME"},
    "samsungtv": {key: f"KEY_{key.upper()}" for key in ("up", "down", "left", "right", "home")}
    | {"ok": "KEY_ENTER", "back": "KEY_RETURN"},
    "apple_tv": {"ok": "select", "back": "menu"},
    "roku": {"ok": "select"},
}


class Verdict(BaseModel):
    """A message on the result topic."""

    id: str
    status: str
    now: FiniteFloat | None = None


class Bridge(Transport):
    silence = "no answer from Home Assistant; is the handcue automation on, with this daemon's base topic?"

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

    def encode(self, request: CommandRequest) -> Outgoing:
        command = TYPES[request.type].commands[request.command]
        data = dict(command.data)
        if command.action == "send_command":
            keys = _KEYS.get(request.offered.integration or "", {}) if request.offered else {}
            data["command"] = keys.get(request.command, request.command)
            if self.remote_device:
                data["device"] = self.remote_device
        if (wanted := command.value) and (value := request.value) is not None:
            data[wanted.key] = value if isinstance(value, str) or wanted.divisor == 1 else value / wanted.divisor
        content = {
            "id": request.id,
            "ts": round(request.ts, 3),
            "action": f"{self.domain}.{command.action}",
            "entity_id": self.entity_id,
            "data": data,
        }
        return Outgoing((Message.of_json(request.topics.command, content),))
