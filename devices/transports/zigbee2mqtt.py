"""Zigbee2MQTT. The payloads are those of the "Exposes" section of its device pages."""

from collections.abc import Collection

from pydantic import Field

from devices.appliances import BRIGHTNESS_STEP
from devices.messages import Message
from devices.transports.base import Answer, CommandRequest, Outgoing, Topic, Transport

_FULL = 254  # brightness
_STEP = round(_FULL * BRIGHTNESS_STEP / 100)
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
    "fan": {"turn_on": ("fan_state", "ON"), "turn_off": ("fan_state", "OFF")},
}


class Zigbee2Mqtt(Transport):
    silence = "no answer from Zigbee2MQTT; check the friendly name, and that the device has power"

    name: Topic = Field(description="The friendly name of the device or group")
    base_topic: Topic = Field(default="zigbee2mqtt", description="Zigbee2MQTT's base topic")

    @property
    def address(self) -> str:
        return f"{self.base_topic}/{self.name}"

    def commands(self, type_name: str) -> Collection[str]:
        return _PAYLOADS.get(type_name, {})

    def encode(self, request: CommandRequest) -> Outgoing:
        key, value = _PAYLOADS[request.type][request.command]
        if request.value is not None:
            value = round(float(request.value) * float(value) / 100)
        return Outgoing((Message.of_json(f"{self.address}/set", {key: value}),))

    @property
    def listens_to(self) -> tuple[str, ...]:
        return (self.address,)

    def read(self, topic: str, payload: bytes) -> Answer:
        return Answer("done" if payload else None)  # it publishes the new state once the device has answered
