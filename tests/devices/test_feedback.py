"""One answer for each gesture."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from devices.feedback import MAX_TEXT, Feedback, feedback_messages
from devices.messages import Message
from devices.topics import Topics
from tests.rigs.controller import DEVICES, NarratedRoom, mapping, only

TV, AC = "media_player.living_room", "climate.hvac"
MAPPINGS = [
    mapping("thumb_up", "tv", "volume_up", repeat=True),
    mapping("wave", "tv", "turn_off"),
    mapping("wave", "vacuum", "dock"),
    mapping("two", "ac", "select"),
    mapping("two", "ac", "turn_on"),
    mapping("three", "vacuum", "select"),
    mapping("ok", "ac", "temperature_up", when_selected=True),
    mapping("push", "garage", "open"),
    mapping("push", "tv", "pause"),
    mapping("rock", "tv", "mute", when={"entity_id": TV, "state": "off"}),
    mapping("call", "tv", "volume_up", step=3, while_locked=True),
    mapping("drag_vertical", "tv", "set_volume"),
    mapping("drag_vertical", "ac", "set_temperature"),
    mapping("drag_horizontal", "ac", "set_temperature", when_selected=True),
]
GESTURES = [*dict.fromkeys(it.gesture for it in MAPPINGS), "thumb_down", "fist", "pull", "four"]


def furnished():
    room = NarratedRoom(*MAPPINGS, household={"undo": "pull", "in_use": {"four"}})
    room.offer(*({"entity_id": device["entity_id"]} for device in DEVICES.values()))
    room.state(TV, status="playing", power=True, volume=20)
    room.state(AC, status="cool", power=True, temperature=20, min_temp=16, max_temp=26)
    return room


def make(room, gesture, age=0.0):
    if not gesture.startswith("drag"):
        return room.gesture(gesture, age)
    return [effect for step in [("start", 0.2), ("move", 1), ("end", 1)] for effect in room.drag(*step, gesture)]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(GESTURES),
            st.sampled_from(["done", "done", "failed", "unavailable", "silence", "late", "lock", "unlock", "outage"]),
            st.sampled_from([0, 0.5, 6]),
        ),
        min_size=5,
        max_size=25,
    )
)
def test_every_gesture_ends_in_exactly_one_answer_whatever_becomes_of_its_commands(evening):
    room = furnished()
    for gesture, fate, pause in evening:
        if fate in ("lock", "unlock"):
            room.lock(fate == "lock")
        if fate == "outage":
            room.settle(room.controller.disconnected())
        effects = make(room, gesture, 2.0 * (fate == "late"))
        if fate == "outage":
            room.controller.connected(room.now)
        if fate != "silence":
            room.finish(effects, fate if fate in ("failed", "unavailable") else "done")
        room.wait(pause)
    room.wait(30)
    assert len([kind for kind in room.kinds() if kind != "level"]) == len(evening)


@pytest.mark.parametrize(
    ("gestures", "status", "kind", "text"),
    [
        (["thumb_up"], "done", "done", "TV: Volume up"),
        (["thumb_up"], "unavailable", "refused", "TV: refused"),
        (["three"], "done", "selected", "Vacuum"),
        (["ok"], "done", "missed", "Select an appliance first"),
        (["fist"], "done", "missed", "Fist does nothing here"),
        (["four"], "done", "done", "Four"),
        (["rock"], "done", "refused", "Rock does not apply now"),
        (["push"], "done", "confirm", "Thumb up to confirm"),
        (["push", "thumb_up"], "done", "done", "Garage: Open"),
        (["push", "thumb_down"], "done", "refused", "Cancelled"),
        (["two", "drag_horizontal"], "done", "done", "AC 22°"),
    ],
)
def test_the_answer_says_what_happened(gestures, status, kind, text):
    room = furnished()
    for gesture in gestures:
        room.finish(make(room, gesture), status)
    answer = [it for it in room.said if it.kind != "level"][-1]
    assert (answer.kind, answer.text) == (kind, text)


def test_a_scene_is_done_only_when_all_of_it_is():
    room = furnished()
    first, second = (json.loads(it.payload) for it in only(Message, room.gesture("wave")) if "command" in it.topic)
    room.answer(first["id"], "done")
    assert room.said == []
    room.wait(6)
    assert [(it.kind, it.text, it.reason) for it in room.said] == [("refused", "Vacuum: no answer", "no_answer")]
    assert second["entity_id"] == "vacuum.downstairs"


def test_a_drag_tells_its_level_as_it_moves_but_not_at_every_frame():
    room = furnished()
    room.finish(room.gesture("two"))
    room.kinds()
    for frame in range(31):
        room.t += 1 / 30
        room.drag("move" if frame else "start", frame / 10, "drag_horizontal")
    room.wait(0.25)
    assert 3 <= len(room.said) <= 6
    assert {it.kind for it in room.said} == {"level"}
    assert (room.said[-1].text, room.said[-1].percent) == ("AC 26°", 100)


def test_a_near_miss_is_answered_unless_a_gesture_follows_or_has_just_been_made():
    room = furnished()
    room.narrator.missed("swipe_up", "unsure", room.t)
    room.wait(0.5)
    room.gesture("three")
    room.narrator.missed("swipe_down", "unsure", room.t + 0.5)
    room.wait(3)
    assert room.kinds() == ["selected"]
    room.narrator.missed("swipe_up", "unsure", room.t)
    room.wait(1)
    assert room.kinds() == ["missed"]


def test_a_hold_is_told_once_with_its_release_and_has_one_answer():
    room = furnished()
    effects = room.gesture("thumb_up")
    room.finish(effects)
    for _ in range(15):
        room.t += 0.1
        effects += (held := room.held("thumb_up"))
        room.finish(held)
    effects += room.wait(1)
    told = [json.loads(it.payload) for it in only(Message, effects) if it.topic.endswith("/hold")]
    assert [(it["event_type"], it["gesture"]) for it in told] == [("hold", "thumb_up"), ("release", "thumb_up")]
    assert told[1]["seconds"] == 1.5
    assert room.kinds()[:3] == ["done", "level", "level"]


def test_a_long_name_is_shortened_and_keeps_the_answer():
    room = NarratedRoom(mapping("ok", "x" * 200, "pause"), devices={"x" * 200: DEVICES["tv"]})
    room.finish(room.gesture("ok"))
    assert (len(room.said[0].text), room.said[0].text[-7:]) == (MAX_TEXT, ": Pause")


def test_awtrix_gets_the_text_and_the_level_in_place_of_what_it_shows():
    _, notice = feedback_messages(Feedback("level", 'a "b"', percent=40), Topics("handcue/a"), "awtrix_1/")
    assert (notice.topic, notice.retain) == ("awtrix_1/notify", False)
    assert {"text": 'a "b"', "progress": 40, "stack": False}.items() <= json.loads(notice.payload).items()
