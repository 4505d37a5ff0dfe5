"""Topics and payloads as each system documents them. No physical device stands behind these.

Zigbee2MQTT: the "Exposes" section of its device pages. Tasmota: "IR Communication". Valetudo: "MQTT API reference".
"""

import json

import pytest

from devices.messages import Message
from tests.rigs.controller import Room, only, statuses

CODE = {"protocol": "NEC", "bits": 32, "data": "0x02FD807F"}
DEVICES = {
    **{kind: {"type": kind, "zigbee2mqtt": {"name": f"Lounge/{kind}"}} for kind in ("light", "switch", "cover", "fan")},
    "robot": {"type": "vacuum", "valetudo": {"identifier": "Rocky"}},
    "tv": {"type": "tv", "tasmota_ir": {"topic": "ir", "codes": {"power": CODE}}},
    "ac": {"type": "air_conditioner", "tasmota_ac": {"topic": "ir", "vendor": "coolix"}},
    "ac_f": {"type": "air_conditioner", "tasmota_ac": {"topic": "ir2", "vendor": "COOLIX", "unit": "fahrenheit"}},
    "bell": {
        "type": "button",
        "mqtt": {"press": {"topic": "a/b", "payload": "007"}, "Ring twice": {"topic": "a/b", "payload": {"n": 2}}},
    },
}
OPERATION = "valetudo/Rocky/BasicControlCapability/operation/set"
FROM_THE_REMOTE = {
    "Vendor": "COOLIX",
    "Model": -1,
    "Power": "on",
    "Mode": "fan_only",
    "Celsius": "on",
    "Temp": 22,
    "FanSpeed": "medium",
    "SwingV": "auto",
    "Light": "on",
    "Sleep": -1,
}


@pytest.fixture
def room():
    return Room(devices=DEVICES)


def hvac(effects):
    return json.loads(only(Message, effects)[0].payload)


@pytest.mark.parametrize(
    ("device", "command", "value", "topic", "payload"),
    [
        ("light", "toggle", None, "zigbee2mqtt/Lounge/light/set", '{"state":"TOGGLE"}'),
        ("light", "brightness_up", None, "zigbee2mqtt/Lounge/light/set", '{"brightness_step_onoff":25}'),
        ("light", "brightness_down", None, "zigbee2mqtt/Lounge/light/set", '{"brightness_step":-25}'),
        ("light", "set_brightness", "100", "zigbee2mqtt/Lounge/light/set", '{"brightness":254}'),
        ("switch", "turn_on", None, "zigbee2mqtt/Lounge/switch/set", '{"state":"ON"}'),
        ("switch", "turn_off", None, "zigbee2mqtt/Lounge/switch/set", '{"state":"OFF"}'),
        ("cover", "open", None, "zigbee2mqtt/Lounge/cover/set", '{"state":"OPEN"}'),
        ("cover", "close", None, "zigbee2mqtt/Lounge/cover/set", '{"state":"CLOSE"}'),
        ("cover", "stop", None, "zigbee2mqtt/Lounge/cover/set", '{"state":"STOP"}'),
        ("cover", "set_position", "0", "zigbee2mqtt/Lounge/cover/set", '{"position":0}'),
        ("fan", "turn_on", None, "zigbee2mqtt/Lounge/fan/set", '{"fan_state":"ON"}'),
        ("fan", "turn_off", None, "zigbee2mqtt/Lounge/fan/set", '{"fan_state":"OFF"}'),
        ("robot", "start", None, OPERATION, "START"),
        ("robot", "pause", None, OPERATION, "PAUSE"),
        ("robot", "stop", None, OPERATION, "STOP"),
        ("robot", "dock", None, OPERATION, "HOME"),
        ("robot", "locate", None, "valetudo/Rocky/LocateCapability/locate/set", "PERFORM"),
        ("robot", "set_fan_speed", "Max", "valetudo/Rocky/FanSpeedControlCapability/preset/set", "max"),
        ("tv", "power", None, "cmnd/ir/IRSend", '{"Protocol":"NEC","Bits":32,"Data":"0x02FD807F"}'),
        ("bell", "press", None, "a/b", "007"),
        ("bell", "ring_twice", None, "a/b", '{"n":2}'),
    ],
)
def test_the_message_is_the_documented_one(room, device, command, value, topic, payload):
    assert only(Message, room.send(device, command, value)) == [Message(topic, payload, retain=False)]


@pytest.mark.parametrize(
    ("device", "command", "topic", "payload", "status"),
    [
        ("light", "toggle", "zigbee2mqtt/Lounge/light", {"state": "ON"}, "done"),
        ("robot", "start", "valetudo/Rocky/StatusStateAttribute/status", "cleaning", "done"),
        ("robot", "start", "valetudo/Rocky/StatusStateAttribute/status", "error", "refused"),
        ("tv", "power", "stat/ir/RESULT", {"IRSend": "Done"}, "done"),
        ("tv", "power", "stat/ir/RESULT", {"IRSend": "Wrong Protocol (RC5|RC6)"}, "refused"),
        ("tv", "power", "stat/ir/RESULT", {"POWER": "ON"}, "no_answer"),
        ("ac", "power", "stat/ir/RESULT", {"IRHVAC": FROM_THE_REMOTE}, "done"),
        ("ac", "power", "stat/ir/RESULT", {"IRHVAC": "Wrong Vendor (DAIKIN|GREE)"}, "refused"),
        ("ac", "power", "stat/ir/RESULT", {"Command": "Unknown"}, "refused"),
        ("ac", "power", "stat/ir/RESULT", {"IRSend": "Done"}, "no_answer"),
    ],
)
def test_the_appliances_own_answer_is_the_result(room, device, command, topic, payload, status):
    assert topic in room.controller.subscriptions
    assert statuses(room.send(device, command) + room.hear(topic, payload) + room.wait(6)) == ["pending", status]


def test_a_plain_topic_expects_no_answer(room):
    assert statuses(room.send("bell", "press") + room.wait(60)) == ["sent"]


def test_an_air_conditioner_gets_its_whole_state_each_time(room):
    message = only(Message, room.send("ac", "turn_on"))[0]
    assert (message.topic, message.retain) == ("cmnd/ir/IRHVAC", False)
    state = {"Vendor": "COOLIX", "Power": "On", "Mode": "Cool", "FanSpeed": "Auto", "Celsius": "On", "Temp": 24}
    assert json.loads(message.payload) == state
    for command, value, change in [
        ("temperature_down", None, {"Temp": 23}),
        ("next_mode", None, {"Mode": "Heat"}),
        ("previous_fan_speed", None, {"FanSpeed": "Max"}),
        ("set_mode", "DRY", {"Mode": "Dry"}),
        ("set_temperature", "29.5", {"Temp": 29.5}),
        ("temperature_up", None, {"Temp": 30}),
        ("power", None, {"Power": "Off"}),
        ("power", None, {"Power": "On"}),
        ("turn_off", None, {"Power": "Off"}),
    ]:
        state |= change
        assert hvac(room.send("ac", command, value)) == state


def test_a_step_starts_from_what_the_physical_remote_last_sent(room):
    room.hear("tele/ir/RESULT", {"IrReceived": {"Protocol": "COOLIX", "IRHVAC": FROM_THE_REMOTE}})
    room.hear("tele/ir/RESULT", {"IrReceived": {"IRHVAC": FROM_THE_REMOTE | {"Vendor": "GREE", "Temp": 16}}})
    assert hvac(room.send("ac", "temperature_up")) == FROM_THE_REMOTE | {"Power": "On", "Celsius": "On", "Temp": 23}
    assert hvac(room.send("ac", "next_mode"))["Mode"] == "Auto"


def test_fahrenheit_steps_start_from_a_state_heard_in_celsius(room):
    room.hear("tele/ir2/RESULT", {"IrReceived": {"IRHVAC": FROM_THE_REMOTE}})
    state = hvac(room.send("ac_f", "temperature_up"))
    assert (state["Celsius"], state["Temp"]) == ("Off", 73)


def test_the_echo_of_an_earlier_step_does_not_undo_a_later_one(room):
    first = hvac(room.send("ac", "temperature_up"))
    room.send("ac", "temperature_up")
    room.hear("stat/ir/RESULT", {"IRHVAC": first})
    assert hvac(room.send("ac", "temperature_up"))["Temp"] == 27


def test_the_state_survives_a_restart_and_goes_with_the_device(room):
    kept = only(Message, room.send("ac", "set_temperature", "18"))[1]
    assert kept.retain
    restarted = Room(devices=DEVICES)
    restarted.hear(kept.topic, kept.payload)
    assert hvac(restarted.send("ac", "temperature_up"))["Temp"] == 19
    assert Message.clearing(kept.topic) in restarted.controller.configure(restarted.base, {}, [])
