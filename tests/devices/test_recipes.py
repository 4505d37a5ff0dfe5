"""The recipes that are configs. Those for Home Assistant and curl are among Home Assistant's tests."""

import pytest
import yaml

from daemon.config import ConfigError, load_config
from tests.rigs.controller import NarratedRoom, actions
from tests.rigs.recipes import APPLIANCES, recipe

TV = "media_player.living_room"


def loaded(tmp_path, text):
    (tmp_path / "config.yaml").write_text(APPLIANCES + text)
    return load_config(tmp_path / "config.yaml")


def cooked(tmp_path, title, hour=12):
    config = loaded(tmp_path, recipe(title)[0])
    room = NarratedRoom(*config.mappings, devices=yaml.safe_load(APPLIANCES)["devices"])
    room.controller.household = config.household
    room.offer({"entity_id": TV}, {"entity_id": "light.bed_light"})
    room.answer("ping", "pong", states={}, utc_offset=0)
    room.epoch += 3600 * hour - room.epoch % 86_400
    return room


def sent(room, *gestures):
    return [command["action"] for gesture in gestures for command in room.finish(room.gesture(gesture))]


@pytest.mark.parametrize(("hour", "expected"), [(12, []), (19, ["light.toggle"]), (0.5, ["light.toggle"])])
def test_only_in_the_evening(tmp_path, hour, expected):
    assert sent(cooked(tmp_path, "Only in the evening", hour), "rock") == expected


@pytest.mark.parametrize(("status", "action"), [("paused", "media_player.media_play_pause"), ("off", "light.toggle")])
def test_only_while_the_tv_is_on(tmp_path, status, action):
    room = cooked(tmp_path, "Only while the TV is on")
    room.state(TV, status=status)
    assert actions(room.gesture("ok")) == [action]


def test_children(tmp_path):
    room = cooked(tmp_path, "Children")
    assert sent(room, "thumb_up", "thumb_down") == ["media_player.volume_down"]
    assert sent(room, "three", "palm", "rock", "two", "thumb_up") == ["media_player.volume_up"]
    room.t += 301
    assert sent(room, "thumb_up") == []
    assert sent(cooked(tmp_path, "Children", hour=21), "thumb_up") == ["media_player.volume_up"]


def test_household_settings_are_read_as_people_type_them(tmp_path):
    config = loaded(tmp_path, "lock: {after: 19:30, sequence: [Thumb Up, ROCK]}\nundo: {gesture: Circle-CCW}\n")
    assert (config.lock.after, config.gestures_in_use) == ("19:30", {"thumb_up", "rock", "circle_ccw"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lock: {sequence: [wave]}", "'wave' is not a built-in pose"),
        ("lock: {sequence: [palm]}", "is the waking pose"),
        ("lock: {after: '25:00'}", "not a time of day"),
        ("feedback: {quiet_after: '7:00', quiet_before: '07:00'}", "the same time"),
        ("feedback: {awtrix: 'a/#'}", "a topic cannot"),
        ("undo: {gesture: pad_up}", "cannot undo"),
        ("undo: {gesture: ok}\nmappings: [{gesture: ok, device: tv, command: mute}]", "cannot both undo"),
    ],
)
def test_a_wrong_household_setting_is_refused_by_name(tmp_path, text, cause):
    with pytest.raises(ConfigError, match=cause):
        loaded(tmp_path, text)
