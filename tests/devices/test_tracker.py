import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from devices.messages import Message
from tests.rigs.controller import DEVICES, EPOCH, Room, commands, mapping, only, statuses

VOLUME = mapping("thumb_up", "tv", "volume_up")


def sent(room):
    return commands(room.gesture("thumb_up"))[0]


def test_a_command_is_done_when_the_bridge_says_so():
    room = Room(VOLUME)
    command = sent(room)
    assert room.answer(command["id"], "accepted", now=EPOCH) == []
    room.wait(0.02)
    (result,) = room.answer(command["id"], "done")
    assert (result.id, result.status, result.seconds) == (command["id"], "done", 0.02)
    assert room.answer(command["id"], "done") + room.wait(60) == []


def test_a_refusal_is_given_in_plain_words():
    room = Room(VOLUME)
    (result,) = room.answer(sent(room)["id"], "entity_not_allowed", now=EPOCH)
    assert (result.status, result.detail) == (
        "refused",
        "the entity is not among those picked in the handcue automation",
    )


def test_silence_becomes_no_answer_and_nothing_is_sent_again():
    room = Room(VOLUME)
    sent(room)
    assert room.wait(4.9) == []
    (result,) = room.wait(0.2)
    assert result.status == "no_answer"


def test_accepted_without_done_is_a_failure():
    room = Room(VOLUME)
    room.answer(sent(room)["id"], "accepted", now=EPOCH)
    assert statuses(room.wait(11)) == ["failed"]


def test_without_a_broker_a_command_is_dropped_for_good():
    room = Room(VOLUME)
    room.controller.disconnected(room.now)
    effects = room.gesture("thumb_up")
    assert (statuses(effects), only(Message, effects)) == (["not_sent"], [])
    assert not commands(room.controller.connected(room.now) + room.wait(1))


@pytest.mark.parametrize("skew", [-86_400 * 365, -20, 20, 86_400 * 365])
def test_the_ping_corrects_even_the_first_time_stamp(skew):
    room = Room(VOLUME)
    room.answer(json.loads(room.greeting[-1].payload)["id"], "pong", now=EPOCH + skew)
    room.wait(100)
    assert sent(room)["ts"] == EPOCH + skew + 100
    assert room.controller.skew == skew


def test_a_command_refused_only_for_our_clock_is_sent_once_more_with_the_right_time():
    room = Room(VOLUME)
    (again,) = commands(room.answer(sent(room)["id"], "stale", now=EPOCH + 3600))
    assert again["ts"] == EPOCH + 3600
    assert statuses(room.answer(again["id"], "stale", now=EPOCH + 7200)) == ["refused"]


def test_a_command_that_really_was_late_is_not_sent_again_and_teaches_no_skew():
    room = Room(VOLUME)
    command = sent(room)
    room.wait(4)
    effects = room.answer(command["id"], "stale", now=EPOCH + 4)
    assert (statuses(effects), commands(effects)) == (["refused"], [])
    assert sent(room)["ts"] == EPOCH + 4


def test_a_jump_of_our_own_clock_does_not_move_the_time_stamps():
    room = Room(VOLUME)
    room.answer(sent(room)["id"], "accepted", now=EPOCH)
    room.epoch -= 86_400
    assert sent(room)["ts"] == EPOCH


_JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.sampled_from(["lounge-2", "stale", "online", "Done", ""]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["id", "status", "now", "by", "key", "version", "entities", "IRHVAC", "IRSend", "Temp"]),
            inner,
        )
    ),
    max_leaves=8,
)


@given(st.binary() | _JSON.map(lambda value: json.dumps(value).encode()))
def test_no_payload_on_any_subscribed_topic_stops_the_next_command(payload):
    blaster = {"type": "air_conditioner", "tasmota_ac": {"topic": "ir", "vendor": "GREE"}}
    room = Room(VOLUME, devices=DEVICES | {"blaster": blaster})
    sent(room)
    for topic in room.controller.subscriptions:
        room.controller.receive(topic.replace("+", "lounge"), payload, room.now)
    assert statuses(room.send("tv", "mute") + room.send("blaster", "temperature_up")) == ["pending", "pending"]
