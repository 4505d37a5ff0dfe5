"""Every command of every appliance type, from the daemon's API to the state of one of Home Assistant's entities."""

import pytest

from devices.appliances import TYPES
from tests.rigs.daemon import Daemon
from tests.rigs.support import wait_for

STATE = None


def power(toggle, on="on"):
    return [("turn_on", None, STATE, on), ("turn_off", None, STATE, "off"), (toggle, None, STATE, on)]


def sound_and_playback():
    return [
        *power("power", "playing"),
        ("set_volume", "50", "volume_level", 0.5),
        ("volume_up", None, "volume_level", 0.6),
        ("volume_down", None, "volume_level", 0.5),
        ("mute", None, "is_volume_muted", True),
        ("mute", None, "is_volume_muted", False),
        ("pause", None, STATE, "paused"),
        ("play", None, STATE, "playing"),
        ("play_pause", None, STATE, "paused"),
        ("stop", None, STATE, "off"),
    ]


def keys(*names):
    return [(name, None, "last_command_sent", name) for name in names]


def pressed(state):
    return state != "unknown"


# Entity: its type, the action that sets the scene, and steps of command, value, attribute and what it must become.
TOURS = {
    "media_player.bedroom": ("tv", "turn_off", sound_and_playback()),
    "media_player.walkman": (
        "radio",
        "turn_off",
        [
            *sound_and_playback()[:-1],
            ("next_track", None, "media_track", 2),
            ("previous_track", None, "media_track", 1),
        ],
    ),
    "media_player.lounge_room": (
        "tv",
        "turn_on",
        [
            ("channel_up", None, "media_episode", "2"),
            ("channel_down", None, "media_episode", "1"),
            ("set_source", "youtube", "source", "youtube"),
            ("next_source", None, "source", "dvd"),
            ("previous_source", None, "source", "youtube"),
        ],
    ),
    "climate.hvac": (
        "air_conditioner",
        "turn_off",
        [
            *power("power", "heat"),
            ("set_temperature", "18.5", "temperature", 18.5),
            ("temperature_up", None, "temperature", 19.5),
            ("temperature_down", None, "temperature", 18.5),
            ("set_mode", "fan_only", STATE, "fan_only"),
            ("next_mode", None, STATE, "heat"),  # round the end of the list, and past "off"
            ("previous_mode", None, STATE, "fan_only"),
            ("set_fan_speed", "on_low", "fan_mode", "on_low"),
            ("next_fan_speed", None, "fan_mode", "on_high"),
            ("previous_fan_speed", None, "fan_mode", "on_low"),
        ],
    ),
    "vacuum.demo_vacuum_0_ground_floor": (
        "vacuum",
        "stop",
        [
            ("start", None, STATE, "cleaning"),
            ("pause", None, STATE, "paused"),
            ("stop", None, STATE, "idle"),
            ("dock", None, STATE, "returning"),
            ("set_fan_speed", "min", "fan_speed", "min"),
            ("next_fan_speed", None, "fan_speed", "medium"),
            ("previous_fan_speed", None, "fan_speed", "min"),
        ],
    ),
    "light.bed_light": (
        "light",
        "turn_off",
        [
            *power("toggle"),
            ("set_brightness", "40", "brightness", 102),
            ("brightness_up", None, "brightness", 128),
            ("brightness_down", None, "brightness", 102),
        ],
    ),
    "fan.living_room_fan": (
        "fan",
        "turn_off",
        [
            *power("toggle"),
            ("set_speed", "33", "percentage", 33),
            ("speed_up", None, "percentage", 66),
            ("speed_down", None, "percentage", 33),
            ("oscillate", None, "oscillating", True),
        ],
    ),
    "cover.bedroom_curtains": (
        "cover",
        "stop_cover",
        [
            ("open", None, STATE, "opening"),
            ("stop", None, STATE, "open"),
            ("close", None, STATE, "closing"),
            ("stop", None, STATE, "open"),
            ("set_position", "50", "current_position", 50),
        ],
    ),
    "cover.kitchen_window": ("cover", "close_cover", [("toggle", None, STATE, "open")]),
    "switch.ac": ("switch", "turn_off", power("toggle")),
    "input_boolean.guest_mode": ("switch", "turn_off", power("toggle")),
    "button.push": ("button", None, [("press", None, STATE, pressed)]),
    "input_button.doorbell": ("button", None, [("press", None, STATE, pressed)]),
    "scene.film": ("scene", None, [("activate", None, STATE, pressed)]),
    "script.goodnight": ("script", None, [("run", None, STATE, "on"), ("stop", None, STATE, "off")]),
    "remote.remote_one": (
        "remote",
        "turn_off",
        [
            *power("power"),
            *keys("up", "down", "left", "right", "ok", "back", "home", "channel_up", "channel_down"),
            ("key", "menu", "last_command_sent", "menu"),
        ],
    ),
}


@pytest.fixture(scope="module")
def daemon(house, tmp_path_factory):
    house.allow("tour", TOURS)
    devices = {entity: {"type": kind, "entity_id": entity} for entity, (kind, _, _) in TOURS.items()}
    devices["unlisted"] = {"type": "light", "entity_id": "light.ceiling_lights"}
    mappings = [{"gesture": "circle_cw", "device": "climate.hvac", "command": "temperature_up"}]
    with Daemon(
        tmp_path_factory.mktemp("tour"), house.broker.port, name="tour", devices=devices, mappings=mappings
    ) as it:
        yield it.wait_healthy()
        it.stop()


def send(daemon, device, command, value=None):
    answer = daemon.api.post(f"/api/devices/{device}/commands", json={"command": command, "value": value})
    return answer.raise_for_status().json()


def test_the_tours_leave_out_no_command():
    toured = {(TYPES[kind].domains, step[0]) for kind, _, steps in TOURS.values() for step in steps}
    every = {(kind.domains, command) for kind in TYPES.values() for command in kind.commands}
    # These change no state of the demo's appliances. `locate` has a test of its own, and the rest are in test_sofa.
    player = ("up", "down", "left", "right", "ok", "back", "home", "launch_app", "set_channel")
    player += ("seek", "skip_forward", "skip_back")
    assert every - toured == {(("vacuum",), "locate"), *((("media_player",), name) for name in player)}


@pytest.mark.parametrize("entity", TOURS)
def test_every_command_changes_the_expected_state(house, daemon, entity):
    _, reset, steps = TOURS[entity]
    if reset:
        house.home.call(f"{entity.partition('.')[0]}.{reset}", entity)
    for command, value, attribute, expected in steps:

        def reached(attribute=attribute, expected=expected):
            state = house.home.get(entity, attribute)
            return expected(state) if callable(expected) else state == expected

        assert not reached(), f"{command} would prove nothing"
        assert send(daemon, entity, command, value)["status"] == "done", command
        wait_for(reached, f"{command} to give {expected}", timeout=10)


def test_locate_makes_the_vacuum_speak_up(house, daemon):
    assert send(daemon, "vacuum.demo_vacuum_0_ground_floor", "locate")["status"] == "done"
    assert "I'm here" in house.home.ask("persistent_notification/get")[-1]["message"]


def test_three_quick_temperature_steps_make_three_degrees(house, daemon):
    house.home.call("climate.set_temperature", "climate.hvac", temperature=21)
    for _ in range(3):
        daemon.simulate("circle_cw")
    wait_for(lambda: sum(it["status"] == "done" and bool(it["gesture"]) for it in daemon.history("command")) == 3)
    assert house.home.get("climate.hvac", "temperature") == 24


def test_a_refusal_reaches_the_user_with_its_reason(daemon):
    result = send(daemon, "unlisted", "toggle")
    assert result["status"] == "refused"
    assert "not among those picked" in result["detail"]


def test_the_daemon_learns_the_allowed_entities_and_their_types(daemon):
    offer = wait_for(lambda: daemon.api.get("/api/bridge/entities").json())
    assert [entity["entity_id"] for entity in offer["entities"]] == list(TOURS)
    assert all(TOURS[entity["entity_id"]][0] in entity["types"] for entity in offer["entities"])


def test_home_assistant_imports_the_blueprint_from_the_daemons_url(house, daemon):
    imported = house.home.ask("blueprint/import", url=f"{daemon.url}/blueprint.yaml")
    assert imported["validation_errors"] is None
    assert imported["blueprint"]["metadata"]["input"]["base_topic"]["default"] == "handcue/tour"
