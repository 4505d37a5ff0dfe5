"""Appliances that report late, go only one way, or belong to a door. They are made of MQTT and template entities."""

from pathlib import Path

import pytest

from tests.rigs.daemon import Daemon
from tests.rigs.home_assistant import wait_for_bridge
from tests.rigs.support import wait_for

RELEASED = Path(__file__).parent / "fixtures" / "blueprint-0.1.0.yaml"
DEVICE = {"device": {"identifiers": ["porch"], "name": "Porch"}}
TOPICS = {"command_topic": "~/set", "state_topic": "~/state"}
ENTITIES = {  # each reports only when the test says so
    "climate.late": {"temperature_command_topic": "~/set", "temperature_state_topic": "~/state"},
    "light.late": {
        **TOPICS,
        "brightness_command_topic": "~/level",
        "brightness_state_topic": "~/is",
        "brightness_scale": 100,
    },
    "fan.late": {
        **TOPICS,
        "percentage_command_topic": "~/level",
        "percentage_state_topic": "~/is",
        "speed_range_max": 3,
    },
    "switch.late": TOPICS,
    "cover.blind_that_only_closes": {**TOPICS, "payload_open": None},
    "switch.relay_one": TOPICS | DEVICE,
    "lock.porch": TOPICS | DEVICE,
    "switch.relay_two": TOPICS,
}
TYPES = {"climate": "air_conditioner"}
DEVICES = {
    entity: {"type": TYPES.get(domain, domain), "entity_id": entity}
    for entity in ENTITIES
    if (domain := entity.partition(".")[0]) != "lock"
}
DEVICES["tv"] = {"type": "tv", "entity_id": "media_player.living_room"}
ALLOWED = [device["entity_id"] for device in DEVICES.values()]


@pytest.fixture(scope="module", autouse=True)
def _entities(house):
    topics = {entity: f"homeassistant/{entity.replace('.', '/')}/config" for entity in ENTITIES}
    for entity, settings in ENTITIES.items():
        ids = {"~": entity, "name": entity.partition(".")[2], "unique_id": entity, "default_entity_id": entity}
        house.listener.publish(topics[entity], ids | settings)
    wait_for(lambda: all(map(house.home.get, ENTITIES)), "the entities")
    yield
    for topic in topics.values():
        house.listener.publish(topic, "")


@pytest.fixture(scope="module")
def daemon(house, tmp_path_factory):
    house.allow("real", ALLOWED)
    with Daemon(tmp_path_factory.mktemp("real"), house.broker.port, name="real", devices=DEVICES) as it:
        wait_for(lambda: it.status()["broker"]["bridge"], "the offer")
        yield it
        it.stop()


def send(daemon, device, command):
    return daemon.api.post(f"/api/devices/{device}/commands", json={"command": command}).json()["status"]


def heard(house, topic, count):
    wait_for(lambda: len(house.listener.on(topic)) >= count, f"{count} messages on {topic}")
    return [message.text for message in house.listener.on(topic)]


def report(house, entity, temperature):
    house.listener.publish(f"{entity}/state", str(temperature))
    house.home.wait(entity, temperature, "temperature")


def test_steps_add_up_on_an_air_conditioner_that_reports_late_and_hold_up_nothing(house, daemon):
    ac = "climate.late"
    report(house, ac, 24)
    assert [send(daemon, ac, "temperature_down") for _ in range(3)] == ["done"] * 3
    report(house, ac, 23)
    assert (send(daemon, ac, "temperature_down"), send(daemon, "tv", "volume_up")) == ("done", "done")
    for temperature in (22, 21, 20, 24):  # the last by its own remote
        report(house, ac, temperature)
    house.listener.wait("handcue/real/bridge/state", lambda message: message.json["state"].get("temperature") == 20)
    assert send(daemon, "tv", "volume_down") == "done"  # by now the daemon has read those reports
    assert send(daemon, ac, "temperature_down") == "done"
    assert heard(house, f"{ac}/set", 5) == ["23.0", "22.0", "21.0", "20.0", "23.0"]


@pytest.mark.parametrize(
    ("entity", "level", "command", "topic", "expected"),
    [
        ("light.late", 50, "brightness_up", "level", ["60", "70", "80"]),
        ("fan.late", 3, "speed_down", "level", ["2", "1", "0"]),
        ("switch.late", None, "toggle", "set", ["OFF", "ON", "OFF"]),
    ],
)
def test_so_do_other_relative_commands(house, daemon, entity, level, command, topic, expected):
    house.listener.publish(f"{entity}/is", str(level))
    house.listener.publish(f"{entity}/state", "ON")
    house.home.wait(entity, "on")
    assert [send(daemon, entity, command) for _ in expected] == ["done"] * 3
    assert heard(house, f"{entity}/{topic}", 3) == expected


def test_a_toggle_takes_the_one_way_that_the_entity_has(house, daemon):
    blind = "cover.blind_that_only_closes"
    for state, status in [("open", "done"), ("closed", "refused")]:
        house.listener.publish(f"{blind}/state", state)
        house.home.wait(blind, state)
        assert send(daemon, blind, "toggle") == status
    assert heard(house, f"{blind}/set", 1) == ["CLOSE"]


def test_power_does_not_pretend_to_turn_on_a_tv_that_can_only_be_turned_off(house, daemon):
    tv = DEVICES["tv"]["entity_id"]
    try:
        for state, status in [("on", "done"), ("off", "refused")]:
            house.home.http.post(f"/api/states/{tv}", json={"state": state, "attributes": {"supported_features": 256}})
            assert (send(daemon, "tv", "power"), house.home.get(tv)) == (status, "off")
    finally:
        house.home.call("media_player.turn_on", tv)


def test_a_switch_on_the_same_device_as_a_lock_is_guarded(daemon):
    one, two = (daemon.api.get(f"/api/devices/switch.relay_{number}").json() for number in ("one", "two"))
    assert (one["needs_confirming"], two["needs_confirming"]) == (True, False)
    assert one["guard_reason"] == "in Home Assistant it belongs with a lock"


def test_an_automation_that_is_switched_off_is_a_problem_until_it_is_on_again(house, daemon):
    assert daemon.status()["problems"] == []
    house.home.call("automation.turn_off", "automation.real")
    daemon.api.post("/api/devices/tv/commands", json={"command": "mute"})
    wait_for(lambda: "automation is on" in " ".join(daemon.status()["problems"]), "the problem")
    house.home.call("automation.turn_on", "automation.real")
    wait_for(lambda: not daemon.status()["problems"], "the problem to go")


def test_the_blueprint_of_the_first_release_keeps_working_and_is_said_to_be_old(house, tmp_path):
    (house.home.folder / "blueprints" / "automation" / "old.yaml").write_text(RELEASED.read_text())
    inputs = {"base_topic": "handcue/old", "entities": ["climate.hvac", "light.bed_light"]}
    house.home.automate("old", {"use_blueprint": {"path": "old.yaml", "input": inputs}})
    wait_for_bridge(house.listener, "handcue/old")
    house.home.call("climate.set_temperature", "climate.hvac", temperature=21)
    house.home.call("light.turn_off", "light.bed_light")
    devices = {
        "ac": {"type": "air_conditioner", "entity_id": "climate.hvac"},
        "lamp": {"type": "light", "entity_id": "light.bed_light"},
    }
    mappings = [{"gesture": "circle_cw", "device": "ac", "command": "temperature_up"}]
    with Daemon(tmp_path / "old", house.broker.port, name="old", devices=devices, mappings=mappings) as old:
        wait_for(lambda: old.status()["broker"]["blueprint_outdated"], "the offer")
        for _ in range(3):
            old.simulate("circle_cw")
        house.home.wait("climate.hvac", 24, "temperature")
        assert (send(old, "lamp", "toggle"), house.home.get("light.bed_light")) == ("done", "on")
        assert [problem.partition(":")[0] for problem in old.status()["problems"]] == ["Blueprint"]
