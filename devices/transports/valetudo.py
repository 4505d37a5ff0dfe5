"""Robot vacuums that run Valetudo. Topics and payloads are those of its MQTT API reference."""

from collections.abc import Collection

from pydantic import Field

from devices.commands import Setting
from devices.errors import DeviceError, nearest
from devices.messages import Message
from devices.state import State
from devices.transports.base import Answer, ApplianceReport, CommandRequest, Outgoing, Topic, Transport

_OPERATION = "BasicControlCapability/operation"
_PRESETS = ("off", "min", "low", "medium", "high", "turbo", "max")
_STATUS = "StatusStateAttribute/status"
_CONNECTION = "$state"
_LEADS_TO = {"start": ("cleaning",), "pause": ("paused",), "stop": ("idle",), "dock": ("returning", "docked")}
_SILENCE = Answer("no_answer", "no answer from Valetudo; check the identifier in its MQTT settings")
_PAYLOADS = {
    "start": (_OPERATION, "START"),
    "pause": (_OPERATION, "PAUSE"),
    "stop": (_OPERATION, "STOP"),
    "dock": (_OPERATION, "HOME"),
    "locate": ("LocateCapability/locate", "PERFORM"),
    "set_fan_speed": ("FanSpeedControlCapability/preset", ""),
}


class Valetudo(Transport):
    patience = 5.0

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
        """Valetudo echoes a command, unless that is the same as the last thing that it published on the topic."""
        handle, payload = _publication(request)
        message, last = Message(f"{self.address}/{handle}/set", payload), request.expected.get(handle)
        if last == payload:
            return Outgoing(message)
        may_be_the_same = last is None and request.reported.get(_CONNECTION) == "ready"
        return Outgoing(message, Answer("sent") if may_be_the_same else _SILENCE, {handle: payload})

    @property
    def listens_to(self) -> tuple[str, ...]:
        handles = {handle for handle, _ in _PAYLOADS.values()} | {_STATUS, _CONNECTION}
        return tuple(f"{self.address}/{handle}" for handle in sorted(handles))

    def read(self, message: Message) -> ApplianceReport:
        return ApplianceReport({message.topic.removeprefix(f"{self.address}/"): message.payload[:100]})

    def judge(self, request: CommandRequest, report: ApplianceReport, before: State) -> Answer | None:
        handle, payload = _publication(request)
        status = report.state.get(_STATUS)
        if report.state.get(handle) == payload or status in _LEADS_TO.get(request.command, ()):
            return Answer("done")
        return Answer("refused", "the robot reports an error") if status == "error" and handle == _OPERATION else None


def _publication(request: CommandRequest) -> tuple[str, str]:
    handle, payload = _PAYLOADS[request.command]
    return handle, payload or str(request.value).lower()
