"""The selection at waking, and conditions."""

import pytest
from pydantic import ValidationError

from devices.conditions import Condition
from devices.effects import Result, Unused
from devices.errors import MappingError
from devices.suggestions import suggest
from tests.rigs.controller import DEVICES, EPOCH, Room, actions, devices_of, mapping, only

TV, RADIO, DARK = "media_player.living_room", "media_player.kitchen", "binary_sensor.dark"
HOME = DEVICES | {"radio": {"type": "radio", "entity_id": RADIO}}


def told(*mappings, hour=12, **statuses):
    room = Room(*mappings, devices=HOME)
    room.offer({"entity_id": TV}, {"entity_id": RADIO}, watched=[DARK])
    states = {{"tv": TV, "radio": RADIO, "dark": DARK}[name]: {"status": it} for name, it in statuses.items()}
    room.answer("ping", "pong", states=states, utc_offset=3600 * hour - EPOCH % 86_400)
    return room


def selector(gesture, device, at_wake=None, **options):
    return mapping(gesture, device, "select", at_wake=at_wake, **options)


@pytest.mark.parametrize(
    ("tv", "radio", "selected"),
    [("on", "off", "tv"), ("on", "playing", "radio"), ("paused", "idle", "tv"), ("off", "unavailable", "ac")],
)
def test_what_is_playing_or_on_is_selected_at_waking_and_else_the_default(tv, radio, selected):
    selectors = selector("two", "ac", "always"), selector("one", "tv", "when_on"), selector("four", "radio", "when_on")
    room = told(*selectors, tv=tv, radio=radio)
    room.wake()
    assert room.controller.selected == selected
    room.sleep()
    assert room.controller.selected is None


def test_a_config_that_does_not_ask_for_it_selects_nothing():
    room = told(selector("one", "tv"), mapping("ok", "tv", "mute", when_selected=True), tv="playing")
    room.wake()
    assert [it.reason for it in only(Unused, room.gesture("ok"))] == ["not_selected"]


def test_home_assistant_sets_the_selection_until_it_takes_it_back():
    room = told(selector("one", "tv", "when_on"), selector("three", "vacuum"), tv="playing")
    seen = []
    for step in (
        lambda: room.hear(f"{room.base}/selected/set", " AC\n"),
        room.wake,
        lambda: room.gesture("three"),
        room.sleep,
        lambda: room.hear(f"{room.base}/selected/set", "none"),
        lambda: room.hear(f"{room.base}/selected/set", "ac", retain=True),
        room.wake,
    ):
        step()
        seen.append(room.controller.selected)
    assert seen == ["ac", "ac", "vacuum", "ac", None, None, "tv"]
    (refusal,) = only(Result, room.hear(f"{room.base}/selected/set", "vacum"))
    assert (refusal.status, "'vacuum'" in refusal.detail, room.controller.selected) == ("refused", True, "tv")


def suggested():
    mappings = []
    for name in ("tv", "ac", "vacuum"):
        mappings += suggest(name, devices_of(HOME), mappings)
    return mappings


def test_with_the_suggestions_pause_is_one_gesture_and_none_starts_an_appliance_that_is_not_selected():
    assert actions(told(*suggested(), tv="playing").gesture("ok")) == ["media_player.media_play_pause"]
    for gesture in {it.gesture for it in suggested() if not it.is_drag}:
        assert actions(told(*suggested(), tv="off").gesture(gesture)) == []
        assert all(it.startswith("media_player.") for it in actions(told(*suggested(), tv="on").gesture(gesture)))


def test_suggestions_do_not_take_over_a_gesture_that_works_everywhere():
    assert not any(it.at_wake for it in suggest("tv", devices_of(HOME), [mapping("ok", "vacuum", "start")]))


def test_declining_a_question_does_not_switch_off_the_tv():
    room = told(*suggested(), mapping("wave", "garage", "open"), tv="playing")
    room.gesture("wave")
    assert actions(room.gesture("thumb_down") + room.gesture("ok")) == ["media_player.media_play_pause"]


@pytest.mark.parametrize(
    ("when", "home", "reason"),
    [
        ({"entity_id": TV, "state": "playing"}, {"tv": "playing"}, None),
        ({"entity_id": TV, "state": True}, {"tv": "paused"}, None),
        ({"entity_id": TV, "state": "off"}, {"tv": "standby"}, None),
        ({"entity_id": TV, "state": ["playing", "paused"]}, {"tv": "idle"}, "playing or paused, and that is idle"),
        ({"entity_id": TV, "state": "on"}, {"tv": "unavailable"}, "has not told its state"),
        ({"entity_id": DARK, "state": "off"}, {}, "has not told its state"),
        ({"entity_id": DARK, "state": "On"}, {"dark": "on"}, None),
        ({"after": "22:00", "before": "6:30"}, {"hour": 6}, None),
        ({"after": "22:00", "before": "6:30"}, {"hour": 7}, "only after 22:00 and before 06:30"),
        ({"after": "18.00"}, {"hour": 23}, None),
        ({"before": "18:00"}, {"hour": 18}, "only before 18:00"),
    ],
)
def test_a_condition_holds_or_says_why_not(when, home, reason):
    effects = told(mapping("ok", "vacuum", "start", when=when), **home).gesture("ok")
    assert actions(effects) == ([] if reason else ["vacuum.start"])
    assert [reason in it.detail for it in only(Unused, effects)] == ([True] if reason else [])


def test_a_state_follows_the_stream_and_is_unknown_once_out_of_touch():
    when = {"entity_id": DARK, "state": "on"}
    silent, cut_off = (told(mapping("ok", "vacuum", "start", when=when), dark="off") for _ in range(2))
    for room in (silent, cut_off):
        room.state(DARK, status="on")
        assert actions(room.gesture("ok")) == ["vacuum.start"]
    silent.wait(6)
    cut_off.controller.disconnected()
    cut_off.controller.connected(cut_off.now)
    for room in (silent, cut_off):
        assert [it.reason for it in only(Unused, room.gesture("ok"))] == ["condition"]


def test_one_gesture_has_two_meanings_only_if_they_cannot_both_apply():
    def both(first, second):
        return told(mapping("ok", "tv", "play", when=first), mapping("ok", "tv", "pause", when=second), tv="playing")

    paused, playing, on = ({"entity_id": TV, "state": state} for state in ("paused", "playing", "on"))
    assert actions(both(paused, playing).gesture("ok")) == ["media_player.media_pause"]
    assert actions(both({"before": "13:00"}, {"after": "13:00"}).gesture("ok")) == ["media_player.media_play"]
    for pair in [(on, playing), (None, playing), ({"before": "14:00"}, {"after": "13:00"})]:
        with pytest.raises(MappingError, match="conflict"):
            both(*pair)


@pytest.mark.parametrize(
    ("when", "words"),
    [({}, "needs an entity_id"), ({"entity_id": TV}, "needs both"), ({"after": "25:00"}, "not a time of day")],
)
def test_a_condition_that_says_nothing_is_refused(when, words):
    with pytest.raises(ValidationError, match=words):
        Condition(**when)
