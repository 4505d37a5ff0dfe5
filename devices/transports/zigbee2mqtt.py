"""Zigbee2MQTT. The payloads are those of the "Exposes" section of its device pages."""

import math
from collections.abc import Collection

from pydantic import BaseModel, Field

from devices.appliances import BRIGHTNESS_STEP
from devices.messages import Message, parsed
from devices.state import State
from devices.transports.base import Answer, ApplianceReport, CommandRequest, Outgoing, Topic, Transport

_FULL = 254  # brightness
_STEP = round(_FULL * BRIGHTNESS_STEP / 100)
_ROUNDING = 2  # by which a device may miss a brightness or a position
_FAN_KEYS = ["fan_state", "state"]  # where a fan has both, `state` is its light
_POWER = {"toggle": ("state", "TOGGLE"), "turn_on": ("state", "ON"), "turn_off": ("state", "OFF")}

# Command: the property and its value, or for a command with a percentage, the value of 100%.
_PAYLOADS: dict[str, dict[str, tuple[str, str | int]]] = {
    "switch": dict(_POWER),
    "light": {
        **_POWER,
        "brightness_up": ("brightness_step_onoff", _STEP),  # a plain step leaves a light off
        "brightness_down": ("brightness_step", -_STEP),
        "set_brightness": ("brightness", _FULL),
    },
    "cover": {
        "open": ("state", "OPEN"),
        "close": ("state", "CLOSE"),
        "stop": ("state", "STOP"),
        "set_position": ("position", 100),
    },
    "fan": {"turn_on": ("state", "ON"), "turn_off": ("state", "OFF")},
}
_SILENCE = Answer("no_answer", "no answer from Zigbee2MQTT; check the friendly name, and that the device has power")


class _Properties(BaseModel):
    state: str | None = Field(default=None, max_length=20)
    fan_state: str | None = Field(default=None, max_length=20)
    brightness: float | None = None
    position: float | None = None


class Zigbee2Mqtt(Transport):
    patience = 5.0

    name: Topic = Field(description="The friendly name of the device or group")
    base_topic: Topic = Field(default="zigbee2mqtt", description="Zigbee2MQTT's base topic")

    @property
    def address(self) -> str:
        return f"{self.base_topic}/{self.name}"

    def commands(self, type_name: str) -> Collection[str]:
        return _PAYLOADS.get(type_name, {})

    def encode(self, request: CommandRequest) -> Outgoing:
        key, value = _setting(request)
        keys = [key]
        if request.type == "fan":
            # Older fans take `fan_state` and newer ones `state`. Zigbee2MQTT skips a key that the device lacks.
            keys = [it for it in _FAN_KEYS if it in request.reported][:1] or _FAN_KEYS
        power = _power_wanted(request)
        message = Message.of_json(f"{self.address}/set", dict.fromkeys(keys, value))
        return Outgoing(message, _SILENCE, {"state": power} if power and request.type != "fan" else {})

    @property
    def listens_to(self) -> tuple[str, ...]:
        return (self.address,)

    def level(self, key: str, state: State) -> float | None:
        if key == "brightness" and state.get("state") == "OFF":
            return 0
        value = state.get(key)
        return None if value is None else round(value * 100 / (_FULL if key == "brightness" else 100))

    def read(self, message: Message) -> ApplianceReport:
        properties = parsed(_Properties, message.payload) or _Properties()
        return ApplianceReport(properties.model_dump(exclude_none=True))

    def judge(self, request: CommandRequest, report: ApplianceReport, before: State) -> Answer | None:
        """The whole state is published after a command, but also whenever the device reports anything."""
        if not report.state:
            return None
        if _has_obeyed(request, report.state, before):
            return Answer("done")
        shown = ", ".join(f"{key} {value}".removesuffix(".0") for key, value in report.state.items())
        return Answer("failed", f"Zigbee2MQTT still reports {shown}", final=False)


def _setting(request: CommandRequest) -> tuple[str, str | int]:
    key, value = _PAYLOADS[request.type][request.command]
    if request.size and isinstance(value, int):
        return key, round(math.copysign(request.size * _FULL / 100, value))
    return key, value if request.value is None else round(float(request.value) * float(value) / 100)


def _power_wanted(request: CommandRequest) -> str | None:
    if request.command == "toggle":
        return {"ON": "OFF", "OFF": "ON"}.get(request.expected.get("state", ""))
    return {"turn_on": "ON", "turn_off": "OFF"}.get(request.command)


def _has_obeyed(request: CommandRequest, state: State, before: State) -> bool:
    value = _setting(request)[1]
    if request.command in _POWER:
        power = state.get("fan_state" if request.type == "fan" and "fan_state" in state else "state")
        return power is not None and _power_wanted(request) in (power, None)
    if request.command == "stop":
        return True
    key = "position" if request.type == "cover" else "brightness"
    ends = {"open": 100, "close": 0, "brightness_up": _FULL, "brightness_down": 1}
    goal, level, earlier = float(ends.get(request.command, value)), state.get(key), before.get(key)
    if state.get("state") == "OFF":  # a light that is off still reports its last brightness
        return goal <= 1
    if level is None:
        return state.get("state") == value
    if abs(goal - level) <= _ROUNDING:
        return True
    if earlier is None or before.get("state") == "OFF":
        return request.value is None and state.get("state") in (value, "ON")
    # A cover takes longer to arrive than an answer is waited for, so setting off is enough.
    return (request.type == "cover" or request.value is None) and abs(goal - level) < abs(goal - earlier)
