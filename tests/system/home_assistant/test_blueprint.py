"""The blueprint alone, given what anyone on the broker could publish."""

import time
from itertools import count

import pytest

from tests.rigs.support import wait_for

BASE = "handcue/bare"
LOCK, ALARM, LAMP = "lock.front_door", "alarm_control_panel.security", "light.kitchen_lights"
ALLOWED = [LOCK, ALARM, LAMP, "scene.welcome", "light.gone", "media_player.living_room", "media_player.lounge_room"]
ALLOWED += ["climate.hvac", "climate.ecobee", "climate.heatpump"]
IDS = map(str, count())


@pytest.fixture(scope="module", autouse=True)
def _automation(house):
    house.allow("bare", ALLOWED, feedback_light="light.office_rgbw_lights")


def publish(house, action, entity, data=None, age=0.0):
    command = {"id": next(IDS), "ts": time.time() - age, "action": action, "entity_id": entity, "data": data or {}}
    house.listener.publish(f"{BASE}/bridge/command", command)
    return command["id"]


def outcome(house, command_id):
    def is_final(message):
        return message.json["id"] == command_id and message.json["status"] != "accepted"

    return house.listener.wait(f"{BASE}/bridge/result", is_final).json["status"]


def step(house, entity, *steps):
    for size in steps:
        assert outcome(house, publish(house, "climate.set_temperature", entity, {"step": size})) == "done"


@pytest.mark.parametrize(
    ("action", "entity", "data", "age", "status"),
    [
        ("lock.unlock", LOCK, {}, 0, "forbidden"),
        ("switch.turn_off", LOCK, {}, 0, "forbidden"),
        ("alarm_control_panel.alarm_arm_away", ALARM, {"code": "1234"}, 0, "forbidden"),
        ("scene.turn_on", "scene.welcome", {}, 0, "forbidden"),
        ("lock.unlock", LAMP, {}, 0, "action_not_allowed"),
        ("homeassistant.toggle", LAMP, {}, 0, "action_not_allowed"),
        ("light.toggle", "light.bed_light", {}, 0, "entity_not_allowed"),
        ("light.toggle", "all", {}, 0, "entity_not_allowed"),
        ("light.toggle", [LAMP, "light.bed_light"], {}, 0, "malformed"),
        ("light.turn_on", LAMP, {"entity_id": "light.bed_light"}, 0, "data_not_allowed"),
        ("light.turn_on", LAMP, {"device_id": "any"}, 0, "data_not_allowed"),
        ("light.toggle", LAMP, {}, 30, "stale"),
        ("light.toggle", LAMP, {}, -30, "stale"),
        ("light.toggle", "light.gone", {}, 0, "unavailable"),
        ("media_player.media_next_track", "media_player.living_room", {}, 0, "unsupported"),
        ("climate.set_temperature", "climate.hvac", {"step": "up"}, 0, "malformed"),
    ],
)
def test_a_refused_command_names_the_reason_and_changes_nothing(house, action, entity, data, age, status):
    def states():
        return {name: state["state"] for name, state in house.home.states().items() if "handcue" not in name}

    before = states()
    assert outcome(house, publish(house, action, entity, data, age)) == status
    outcome(house, publish(house, "", ""))  # the run before has had its chance
    assert states() == before


def test_it_announces_what_is_allowed_but_no_lock_or_alarm(house):
    announced = house.listener.wait(f"{BASE}/bridge/entities").json["entities"]
    assert [entity["entity_id"] for entity in announced] == ALLOWED[2:]
    assert {"device_class": "tv", "name": "Lounge room"}.items() <= announced[4].items()
    assert {"features": 943, "integration": "demo"}.items() <= announced[5].items()


def test_an_action_that_fails_says_so(house):
    assert (
        outcome(house, publish(house, "climate.set_hvac_mode", "climate.hvac", {"hvac_mode": "heat_cool"})) == "failed"
    )


def test_rubbish_does_not_stop_it(house):
    for rubbish in (b"\xff\xfe", "", "[1]", "{", '{"ts": "now"}'):
        house.listener.publish(f"{BASE}/bridge/command", rubbish)
    assert outcome(house, publish(house, "light.turn_on", LAMP)) == "done"


@pytest.mark.parametrize("source", ["{{ states('lock.front_door') }}", "007", "1"])
def test_a_value_stays_the_text_that_it_was(house, source):
    command_id = publish(house, "media_player.select_source", "media_player.lounge_room", {"source": source})
    assert outcome(house, command_id) == "done"
    house.home.wait("media_player.lounge_room", source, "source")


def test_a_range_moves_as_a_whole_and_keeps_its_width_at_the_limit(house):
    house.home.call("climate.set_temperature", "climate.ecobee", target_temp_low=29, target_temp_high=32)
    for steps, expected in [((1, 1), [31, 34]), ((1, 1, 1), [32, 35]), ((-1,), [31, 34])]:
        step(house, "climate.ecobee", *steps)
        assert [house.home.get("climate.ecobee", f"target_temp_{end}") for end in ("low", "high")] == expected


def test_steps_are_degrees_fahrenheit_in_a_home_that_uses_them(house):
    house.home.ask("config/core/update", unit_system="us_customary")
    try:
        for entity in ("climate.heatpump", "climate.hvac"):  # one thinks in Fahrenheit, one in Celsius
            house.home.call("climate.set_temperature", entity, temperature=70)
            step(house, entity, 1, 1, 1)
            assert house.home.get(entity, "temperature") == 73
    finally:
        house.home.ask("config/core/update", unit_system="metric")


@pytest.mark.parametrize(("topic", "payload", "before"), [("awake", "ON", "off"), ("confirm", "{}", "on")])
def test_the_feedback_light_blinks_and_is_left_as_it_was(house, topic, payload, before):
    light = "light.office_rgbw_lights"
    house.home.call(f"light.turn_{before}", light)
    since = house.home.states()[light]["last_changed"]
    house.listener.publish(f"{BASE}/{topic}", payload)

    def has_blinked():
        after = house.home.states()[light]
        return after["last_changed"] > since and after["state"] == before

    wait_for(has_blinked, "the light to change and change back")


def test_a_steady_feedback_light_is_on_while_awake_and_off_if_the_daemon_dies(house):
    light = "light.living_room_rgbww_lights"
    house.allow("steady", [LAMP], feedback_light=light, feedback_style="steady", base_topic=" handcue/steady/ ")
    for topic, payload, state in [
        ("awake", "OFF", "off"),
        ("awake", "ON", "on"),
        ("status", "offline", "off"),
    ]:
        house.listener.publish(f"handcue/steady/{topic}", payload)
        house.home.wait(light, state)
