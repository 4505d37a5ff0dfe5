"""Topics, payloads and answers as each system's source has them. No physical device stands behind these.

Zigbee2MQTT: lib/extension/publish.ts. Tasmota: xdrv_05_irremote_full.ino. Valetudo: MqttController.js.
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
    state = json.loads(only(Message, effects)[0].payload)
    assert state.pop("StateMode") == "SendStore"  # without it, "On" toggles some vendors' power
    return state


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
        ("fan", "turn_on", None, "zigbee2mqtt/Lounge/fan/set", '{"fan_state":"ON","state":"ON"}'),
        ("fan", "turn_off", None, "zigbee2mqtt/Lounge/fan/set", '{"fan_state":"OFF","state":"OFF"}'),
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
        ("light", "turn_on", "zigbee2mqtt/Lounge/light", {"state": "OFF"}, "failed"),
        ("light", "turn_off", "zigbee2mqtt/Lounge/light", {"state": "OFF"}, "done"),
        ("light", "turn_on", "zigbee2mqtt/Lounge/light", {"linkquality": 80}, "no_answer"),
        ("light", "brightness_up", "zigbee2mqtt/Lounge/light", {"state": "OFF", "brightness": 254}, "failed"),
        ("light", "brightness_up", "zigbee2mqtt/Lounge/light", {"state": "ON", "brightness": 25}, "done"),
        ("fan", "turn_on", "zigbee2mqtt/Lounge/fan", {"state": "ON", "fan_state": "OFF"}, "failed"),
        ("fan", "turn_on", "zigbee2mqtt/Lounge/fan", {"state": "ON"}, "done"),
        ("cover", "close", "zigbee2mqtt/Lounge/cover", {"state": "CLOSE", "position": 0}, "done"),
        ("robot", "start", "valetudo/Rocky/StatusStateAttribute/status", "docked", "no_answer"),
        ("robot", "start", "valetudo/Rocky/BasicControlCapability/operation", "HOME", "no_answer"),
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
    assert statuses(room.send("bell", "press") + room.wait(60)) == ["pending", "sent"]


def test_an_air_conditioner_gets_its_whole_state_each_time(room):
    message = only(Message, room.send("ac", "turn_on"))[0]
    assert (message.topic, message.retain) == ("cmnd/ir/IRHVAC", False)
    state = {"Vendor": "COOLIX", "Power": "On", "Mode": "Cool", "FanSpeed": "Auto", "Celsius": "On", "Temp": 24}
    assert hvac([message]) == state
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
    spelled = {"Power": "On", "Mode": "Fan", "Celsius": "On", "FanSpeed": "Medium"}
    assert hvac(room.send("ac", "temperature_up")) == FROM_THE_REMOTE | spelled | {"Temp": 23}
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
    restarted = Room(devices=DEVICES, run="next")
    restarted.hear(kept.topic, kept.payload, retain=True)
    assert hvac(restarted.send("ac", "temperature_up"))["Temp"] == 19
    assert Message.clearing(kept.topic) in restarted.configure({})


@pytest.mark.parametrize("commands", [["power"], ["temperature_up"] * 4])
def test_what_a_frozen_broker_never_got_is_not_remembered(room, commands):
    room.frozen = True
    effects = [effect for command in commands for effect in room.send("ac", command)] + room.wait(2) + room.thaw()
    assert (statuses(effects).count("not_sent"), only(Message, effects)) == (len(commands), [])
    state = hvac(room.send("ac", commands[0]))
    assert (state["Power"], state["Temp"]) == ("On", 24 if commands == ["power"] else 25)


@pytest.mark.parametrize("answer", [None, {"IRHVAC": "Wrong Vendor"}], ids=["unplugged", "refused"])
def test_what_the_blaster_did_not_send_is_taken_back(room, answer):
    room.hear("stat/ir/RESULT", {"IRHVAC": hvac(room.send("ac", "turn_off"))})
    room.send("ac", "power")
    effects = room.hear("stat/ir/RESULT", answer) if answer else room.wait(6)
    assert json.loads(only(Message, effects)[0].payload)["IRHVAC"]["Power"] == "Off"
    assert hvac(room.send("ac", "power"))["Power"] == "On"


def test_a_late_echo_or_an_old_retained_state_undoes_nothing(room):
    first = room.send("ac", "temperature_up")
    room.send("ac", "temperature_up")
    room.wait(6)
    room.hear("stat/ir/RESULT", {"IRHVAC": hvac(first)})
    room.hear(first[-1].topic, first[-1].payload, retain=True)
    assert hvac(room.send("ac", "temperature_up"))["Temp"] == 27


def test_the_physical_remote_counts_while_a_command_waits_and_after_a_restart(room):
    room.send("ac", "temperature_up")
    (kept,) = room.hear("tele/ir/RESULT", {"IrReceived": {"IRHVAC": FROM_THE_REMOTE}})
    restarted = Room(devices=DEVICES, run="next")
    restarted.hear(kept.topic, kept.payload, retain=True)
    assert [hvac(it.send("ac", "temperature_up"))["Temp"] for it in (room, restarted)] == [23, 23]


def test_a_null_is_not_sent_back_to_be_read_as_zero(room):
    room.hear("tele/ir/RESULT", {"IrReceived": {"IRHVAC": FROM_THE_REMOTE | {"SensorTemp": None}}})
    assert "SensorTemp" not in hvac(room.send("ac", "temperature_up"))


@pytest.mark.parametrize(("vendor", "modes"), [("WHIRLPOOL_AC", ["StoreOnly"]), ("GREE", [])])
def test_a_restarted_blaster_is_told_the_state_that_it_toggles_from(vendor, modes):
    room = Room(devices={"ac": {"type": "air_conditioner", "tasmota_ac": {"topic": "ir", "vendor": vendor}}})
    room.send("ac", "turn_on")
    assert room.hear("tele/ir/LWT", "Online", retain=True) == []
    assert [json.loads(it.payload)["StateMode"] for it in room.hear("tele/ir/LWT", "Online")] == modes


def test_a_report_of_the_old_state_does_not_end_the_wait_for_the_new(room):
    topic = "zigbee2mqtt/Lounge/light"
    room.hear(topic, {"state": "OFF"})
    room.send("light", "toggle")
    assert room.hear(topic, {"state": "OFF"}) + room.hear(topic, {"state": "ON"}, retain=True) == []
    assert statuses(room.hear(topic, {"state": "ON"})) == ["done"]


@pytest.mark.parametrize(("position", "status"), [(90, "done"), (100, "failed")])
def test_a_cover_has_obeyed_once_it_sets_off(room, position, status):
    room.hear("zigbee2mqtt/Lounge/cover", {"state": "OPEN", "position": 100})
    room.send("cover", "close")
    effects = room.hear("zigbee2mqtt/Lounge/cover", {"state": "OPEN", "position": position}) + room.wait(6)
    assert statuses(effects) == [status]


@pytest.mark.parametrize(
    ("reported", "payload"),
    [({"state": "OFF"}, '{"state":"ON"}'), ({"state": "OFF", "fan_state": "OFF"}, '{"fan_state":"ON"}')],
    ids=["a newer fan", "an older one with a light"],
)
def test_a_fan_gets_the_key_that_it_reports(room, reported, payload):
    room.hear("zigbee2mqtt/Lounge/fan", reported, retain=True)
    assert only(Message, room.send("fan", "turn_on"))[0].payload == payload


def test_valetudo_is_not_expected_to_echo_the_same_command_twice(room):
    room.send("robot", "locate")
    assert statuses(room.hear("valetudo/Rocky/LocateCapability/locate", "PERFORM")) == ["done"]
    assert statuses(room.send("robot", "locate") + room.wait(6)) == ["pending", "sent"]


@pytest.mark.parametrize(("connection", "status"), [("ready", "sent"), ("lost", "no_answer")])
def test_after_our_restart_only_a_robot_that_is_away_is_blamed_for_silence(room, connection, status):
    room.hear("valetudo/Rocky/$state", connection, retain=True)
    assert statuses(room.send("robot", "locate") + room.wait(6)) == ["pending", status]
