"""Drags, one TV and context, through the real blueprint."""

import time

import pytest

from tests.rigs.daemon import Daemon
from tests.rigs.support import wait_for

TV, REMOTE, LAMP, AC = "media_player.living_room", "remote.remote_one", "light.bed_light", "climate.hvac"
GUESTS = "input_boolean.guest_mode"
DEVICES = {
    "tv": {"type": "tv", "entity_id": TV, "remote": REMOTE},
    "ac": {"type": "air_conditioner", "entity_id": AC},
    "lamp": {"type": "light", "entity_id": LAMP},
}


@pytest.fixture(scope="module")
def daemon(house, tmp_path_factory):
    house.home.call("media_player.turn_on", TV)
    house.allow("sofa", [TV, REMOTE, LAMP, AC], watched=[GUESTS])
    with Daemon(tmp_path_factory.mktemp("sofa"), house.broker.port, name="sofa", devices=DEVICES) as it:
        wait_for(lambda: it.status()["broker"]["bridge"], "the offer")
        for name in DEVICES:
            it.api.post(f"/api/devices/{name}/suggestions").raise_for_status()
        house.home.wait_for_daemon("sofa")
        yield it
        it.stop()


def settled(daemon):
    """Home Assistant answers in order, so by now the daemon has heard each earlier change."""
    assert daemon.api.post("/api/devices/tv/commands", json={"command": "home"}).json()["status"] == "done"


def drag(daemon, distance):
    daemon.api.post("/api/gestures/drag_vertical/simulate", params={"distance": distance}).raise_for_status()


def test_a_drag_moves_each_level_from_where_it_is_and_the_tv_needs_no_selecting(house, daemon):
    house.home.call("media_player.volume_set", TV, volume_level=0.2)
    house.home.call("climate.set_temperature", AC, temperature=24, hvac_mode="cool")
    house.home.call("light.turn_on", LAMP, brightness_pct=80)
    settled(daemon)
    drag(daemon, 2)
    house.home.wait(TV, 0.35, "volume_level")
    for selector, entity, attribute, level in [("two", AC, "temperature", 20), ("four", LAMP, "brightness", 76)]:
        daemon.simulate(selector)
        drag(daemon, -2)
        house.home.wait(entity, level, attribute)
    house.home.wait("event.handcue_sofa_gesture", -2, "distance")


def test_the_pad_reaches_the_tvs_remote(house, daemon):
    for key in ("up", "down", "left", "right", "ok", "back"):
        daemon.simulate(f"pad_{key}")
        house.home.wait(REMOTE, key, "last_command_sent")


@pytest.mark.parametrize("command", ["launch_app", "set_channel"])
def test_an_app_or_a_favourite_is_played(house, daemon, command):
    answer = daemon.api.post("/api/devices/tv/commands", json={"command": command, "value": command})
    assert (answer.json()["status"], house.home.get(TV, "media_content_id")) == ("done", command)


def test_home_assistant_sets_the_selection(house, daemon):
    for option, selected in [("ac", "ac"), ("n/a", None)]:
        house.home.call("select.select_option", "select.handcue_sofa_selection", option=option)
        house.home.wait("select.handcue_sofa_selection", option)
        assert daemon.status()["selected"] == selected


def test_a_condition_follows_a_watched_entity_and_an_unknown_one_is_refused(house, daemon):
    mapping = {"gesture": "wave", "device": "lamp", "command": "turn_off"}
    refused = daemon.api.post("/api/mappings", json=mapping | {"when": {"entity_id": GUESTS[:-1], "state": "on"}})
    assert (refused.status_code, f"did you mean '{GUESTS}'" in refused.text) == (422, True)
    daemon.api.post("/api/mappings", json=mapping | {"when": {"entity_id": GUESTS, "state": "on"}}).raise_for_status()
    house.home.call("light.turn_on", LAMP)
    house.home.call("input_boolean.turn_off", GUESTS)
    settled(daemon)
    daemon.simulate("wave")
    assert daemon.history("passed_over")[-1]["detail"] == f"it applies only while {GUESTS} is on, and that is off"
    house.home.call("input_boolean.turn_on", GUESTS)
    settled(daemon)
    daemon.simulate("wave")
    house.home.wait(LAMP, "off")


@pytest.mark.parametrize(
    ("entity", "action", "data", "status"),
    [
        (TV, "kodi.call_method", {"method": "Input.Up"}, "accepted"),
        (TV, "kodi.call_method", {"method": "System.Shutdown"}, "data_not_allowed"),
        (TV, "webostv.button", {}, "data_not_allowed"),
        (LAMP, "webostv.button", {"button": "UP"}, "action_not_allowed"),
        (TV, "media_player.play_media", {"media_content_type": "app", "media_content_id": "x"}, "accepted"),
        (TV, "media_player.play_media", {"media_content_type": "url", "media_content_id": "x"}, "data_not_allowed"),
        (REMOTE, "remote.send_command", {"command": "up", "delay_secs": 600}, "malformed"),
        (GUESTS, "input_boolean.toggle", {}, "entity_not_allowed"),
    ],
)
def test_the_blueprint_allows_the_new_actions_and_no_more(house, daemon, request, entity, action, data, status):
    command = {"id": request.node.name, "ts": time.time(), "action": action, "entity_id": entity, "data": data}
    house.listener.publish("handcue/sofa/bridge/command", command)
    house.listener.wait(
        "handcue/sofa/bridge/result", lambda it: (it.json["id"], it.json["status"]) == (command["id"], status)
    )


def test_a_skip_starts_from_where_the_film_is_now(house, daemon):
    """Last, since the demo player only claims to seek, and its failure holds up the TV's next command."""
    trigger = {"trigger": "event", "event_type": "call_service", "event_data": {"service": "media_seek"}}
    tell = {"topic": "seeks", "payload": "{{ trigger.event.data.service_data.seek_position }}"}
    house.home.automate("seeks", {"triggers": [trigger], "actions": [{"action": "mqtt.publish", "data": tell}]})
    house.home.call("media_player.media_pause", TV)
    position = house.home.get(TV, "media_position")
    daemon.api.post("/api/devices/tv/commands", json={"command": "skip_forward"})
    house.listener.wait("seeks", lambda message: float(message.text) == pytest.approx(position + 30, abs=0.1))
    house.home.call("media_player.media_play", TV)
