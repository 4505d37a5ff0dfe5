"""The daemon as a device in Home Assistant."""

import pytest

from devices.discovery import Announcement, announce
from pipelines.core.vocabulary import GESTURES, STEERING
from tests.rigs.daemon import Daemon
from tests.rigs.home_assistant import entities_of
from tests.rigs.mosquitto import retained
from tests.rigs.support import wait_for

TV = {"tv": {"type": "tv", "entity_id": "media_player.kitchen"}}
SELECTING = [{"gesture": "one", "device": "tv", "command": "select"}]


@pytest.fixture(scope="module")
def daemon(house, tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("den"), house.broker.port, name="Den", devices=TV, mappings=SELECTING) as it:
        house.home.wait_for_daemon("den")
        yield it
        it.stop()


def device_id(house, name):
    return house.home.render(f"{{{{ device_id('handcue {name}') or '' }}}}")


def triggers(house, name):
    listed = house.home.ask("device_automation/trigger/list", device_id=device_id(house, name))
    return {trigger["subtype"]: trigger for trigger in listed if trigger["domain"] == "mqtt"}


def test_it_is_one_device_with_every_entity(house, daemon):
    listed = house.home.render(f"{{{{ device_entities('{device_id(house, 'Den')}') | join(' ') }}}}")
    assert set(listed.split()) == set(entities_of("den"))
    house.home.wait("sensor.handcue_den_camera", "streaming")
    house.home.wait("binary_sensor.handcue_den_awake", "off")
    wait_for(lambda: float(house.home.get("sensor.handcue_den_frame_rate")) > 0, "a frame rate")


def test_a_gesture_reaches_the_event_entity_the_selection_and_a_device_trigger(house, daemon):
    offered = triggers(house, "Den")
    assert set(offered) == {*GESTURES, *STEERING}
    trigger = {key: value for key, value in offered["one"].items() if key != "metadata"}
    toggle = {"action": "switch.turn_off", "target": {"entity_id": "switch.decorative_lights"}}
    house.home.automate("on_one", {"triggers": [trigger], "actions": [toggle]})
    daemon.simulate("two")
    house.home.wait("event.handcue_den_gesture", "two", "event_type")
    assert house.home.get("switch.decorative_lights") == "on"
    daemon.simulate("one")
    house.home.wait("switch.decorative_lights", "off")
    house.home.wait("sensor.handcue_den_selected", "tv")


def test_the_sensitivity_is_set_from_home_assistant(house, daemon):
    house.home.call("number.set_value", "number.handcue_den_sensitivity", value=0.7)
    house.home.wait("number.handcue_den_sensitivity", "0.7")
    assert daemon.api.get("/api/settings").json()["recognition"]["sensitivity"] == 0.7


def test_switched_off_it_releases_the_camera_and_stays_off_through_a_crash(house, daemon):
    house.home.call("switch.turn_off", "switch.handcue_den_enabled")
    house.home.wait("sensor.handcue_den_camera", "off")
    daemon.kill()
    for entity in entities_of("den"):
        house.home.wait(entity, "unavailable")
    daemon.start()
    house.home.wait("switch.handcue_den_enabled", "off")
    assert daemon.status()["camera"]["state"] == "off"
    house.home.call("switch.turn_on", "switch.handcue_den_enabled")
    house.home.wait("sensor.handcue_den_camera", "streaming")


def test_renaming_leaves_no_orphan_whether_it_runs_or_not(house, tmp_path):
    def is_gone(name):
        return not (device_id(house, name) or any(f"handcue_{name}" in entity for entity in house.home.states()))

    house.allow("first", ["light.bed_light"])
    with Daemon(tmp_path, house.broker.port, name="first") as daemon:
        house.home.wait_for_daemon("first")
        daemon.api.patch("/api/settings", json={"name": "second"}).raise_for_status()
        house.home.wait_for_daemon("second")
        wait_for(lambda: is_gone("first"), "the first name to go")
        daemon.stop()
        daemon.config.write_text(daemon.config.read_text().replace("name: second", "name: third"))
        daemon.start()
        house.home.wait_for_daemon("third")
        wait_for(lambda: is_gone("second"), "the second name to go")
        daemon.stop()
    assert [topic for topic in retained(house.broker.port) if "first" in topic or "second" in topic] == []


def test_gestures_with_any_name_come_and_go_without_an_orphan(house):
    def publish(messages):
        for message in messages:
            house.listener.publish(message.topic, message.payload, message.retain)

    names = ("fist", "3", "a.b", "a_b", "grüß <b>dich</b>", "{{ 1 }}")
    before = Announcement(name="taught", base_topic="handcue/taught", gestures=names, version="1")
    publish(announce(before))
    house.listener.publish("handcue/taught/status", "online", retain=True)
    house.home.wait("event.handcue_taught_gesture", "unknown")
    assert set(triggers(house, "taught")) == set(names)
    house.listener.publish("handcue/taught/gesture", {"gesture": "3", "confidence": 1})
    house.home.wait("event.handcue_taught_gesture", "3", "event_type")
    publish(announce(before.model_copy(update={"gestures": ("fist", "salute")}), before))
    house.home.wait("event.handcue_taught_gesture", ["fist", "salute"], "event_types")
    wait_for(lambda: set(triggers(house, "taught")) == {"fist", "salute"}, "the old triggers to go")
