"""Robot vacuums that run Valetudo. Topics and payloads are those of its MQTT API reference."""

from collections.abc import Collection

from pydantic import Field

from devices.commands import Setting
from devices.errors import DeviceError, nearest
from devices.messages import Message
from devices.transports.base import Answer, CommandRequest, Outgoing, Topic, Transport

_OPERATION = "BasicControlCapability/operation"
_PRESETS = ("off", "min", "low", "medium", "high", "turbo", "max")
_STATUS = "StatusStateAttribute/status"
_PAYLOADS = {
    "start": (_OPERATION, "START"),
    "pause": (_OPERATION, "PAUSE"),
    "stop": (_OPERATION, "STOP"),
    "dock": (_OPERATION, "HOME"),
    "locate": ("LocateCapability/locate", "PERFORM"),
    "set_fan_speed": ("FanSpeedControlCapability/preset", ""),
}


class Valetudo(Transport):
    silence = "no answer from Valetudo; check the identifier in its MQTT settings"

    identifier: Topic = Field(description="The identifier in Valetudo's MQTT settings")
    prefix: Topic = Field(default="valetudo", description="The topic prefix in Valetudo's MQTT settings")

    @property
    def address(self) -> str:
        return f"{self.prefix}/{self.identifier}"

    def commands(self, type_name: str) -> Collection[str]:
        return _PAYLOADS if type_name == "vacuum" else ()

    def check_value(self, command: str, value: Setting) -> None:
        if str(value).lower() not in _PRESETS:
            raise DeviceError(f"Valetudo has no preset '{value}'{nearest(str(value), _PRESETS)}", "value")

    def encode(self, request: CommandRequest) -> Outgoing:
        handle, payload = _PAYLOADS[request.command]
        return Outgoing((Message(f"{self.address}/{handle}/set", payload or str(request.value).lower()),))

    @property
    def listens_to(self) -> tuple[str, ...]:
        handles = {handle for handle, _ in _PAYLOADS.values()} | {_STATUS}
        return tuple(f"{self.address}/{handle}" for handle in sorted(handles))

    def read(self, topic: str, payload: bytes) -> Answer:
        if topic.endswith(_STATUS) and payload == b"error":
            return Answer("refused", "the robot reports an error")
        return Answer("done")
