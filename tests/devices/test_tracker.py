import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from devices.effects import Result, Unused
from devices.messages import Message
from devices.topics import CLAIMS
from tests.rigs.controller import DEVICES, EPOCH, Room, actions, commands, mapping, only, statuses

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
    room.controller.disconnected()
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
        room.hear(topic, payload.decode(errors="replace"))
    assert statuses(room.send("vacuum", "start") + room.send("blaster", "temperature_up")) == ["pending", "pending"]


@pytest.mark.parametrize("age", [1.6, 6, 600])
def test_a_gesture_that_is_stale_does_nothing_at_all(age):
    room = Room(VOLUME, mapping("one", "tv", "select"), mapping("rock", "garage", "open"))
    for name in ("thumb_up", "one", "rock"):
        (unused,) = room.gesture(name, age)
        assert (type(unused), unused.reason) == (Unused, "too_late")


def test_a_stale_look_at_a_hold_repeats_nothing():
    room = Room(mapping("thumb_up", "tv", "volume_up", repeat=True))
    room.gesture("thumb_up")
    room.t += 6.7
    assert not commands(room.held("thumb_up", age=6))


def test_the_time_stamp_is_the_gestures_own_once_the_clocks_are_compared():
    room = Room(VOLUME)
    room.answer(sent(room)["id"], "done", now=EPOCH)
    room.wait(10)
    assert commands(room.gesture("thumb_up", age=1.25))[0]["ts"] == EPOCH + 8.75


@pytest.mark.parametrize("ticks", [True, False], ids=["a frozen broker", "a stalled process"])
def test_neither_the_command_nor_its_news_goes_after_a_pause(ticks):
    room = Room(VOLUME)
    room.frozen = True
    effects = room.gesture("thumb_up")
    if ticks:
        effects += room.wait(3)
    else:
        room.t += 3
    effects += room.thaw()
    assert (statuses(effects), [it.topic for it in only(Message, effects)]) == (["pending", "not_sent"], [CLAIMS])


def test_an_answer_that_waited_unread_during_a_stall_still_counts():
    room = Room(VOLUME)
    command = sent(room)
    room.t += 20
    assert statuses(room.controller.tick(room.now) + room.answer(command["id"], "done")) == ["done"]


def test_a_failed_action_is_known_at_once():
    room = Room(VOLUME)
    assert statuses(room.answer(sent(room)["id"], "failed")) == ["failed"]


def busy(room, device, command, **fields):
    """Sends a command that the parallel blueprint accepts and has not finished."""
    room.offer()
    command_id = commands(room.send(device, command))[0]["id"]
    room.answer(command_id, "accepted", **fields)
    return command_id


def test_an_entity_gets_its_commands_one_by_one_and_holds_up_no_other():
    room = Room()
    first = busy(room, "tv", "turn_on")
    assert not commands(room.send("tv", "mute") + room.send("tv", "pause"))
    assert actions(room.send("vacuum", "start")) == ["vacuum.start"]
    room.wait(3)
    (second,) = commands(room.answer(first, "done"))
    assert (second["action"], second["ts"], second["waited"]) == ("media_player.volume_mute", EPOCH, 3)
    assert actions(room.answer(second["id"], "done")) == ["media_player.media_pause"]


def test_a_command_does_not_wait_long_for_its_turn():
    room = Room()
    first = busy(room, "tv", "turn_on")
    room.send("tv", "mute")
    (result,) = room.wait(5)
    assert (result.status, result.detail) == ("not_sent", "the appliance had not finished the command before")
    assert not commands(room.answer(first, "done"))


def test_a_hold_builds_no_queue_behind_a_slow_appliance():
    room = Room(mapping("thumb_up", "tv", "volume_up", repeat=True))
    room.offer()
    first = sent(room)["id"]
    room.answer(first, "accepted")
    room.hold("thumb_up", 2)
    room.wait(1.5)
    assert not commands(room.answer(first, "done"))


def test_stop_waits_for_nothing_and_nothing_older_follows_it():
    room = Room()
    first = busy(room, "garage", "open")
    room.send("garage", "close")
    effects = room.send("garage", "stop")
    assert actions(effects) == ["cover.stop_cover"]
    assert [it.status for it in only(Result, effects) if it.command == "close"] == ["not_sent"]
    assert not commands(room.answer(first, "done"))


def test_a_blueprint_that_queues_commands_itself_gets_them_at_once():
    room = Room()
    room.offer(blueprint=1)
    assert len(commands(room.send("tv", "turn_on") + room.send("tv", "mute"))) == 2


def step(room, reported, outcome="done"):
    """Plays the blueprint for one step down, and returns the temperature that it sets."""
    (command,) = commands(room.send("ac", "temperature_down"))
    wanted = command.get("assume", {}).get("temperature", reported) - 1
    room.answer(command["id"], "accepted", state={"temperature": reported}, asked={"temperature": wanted})
    room.answer(command["id"], outcome)
    return wanted


def report(room, temperature):
    room.hear(f"{room.base}/bridge/state", {"entity_id": "climate.hvac", "state": {"temperature": temperature}})


def test_steps_start_from_the_value_last_asked_for_until_it_is_reported():
    room = Room()
    assert [step(room, 24), step(room, 24), step(room, 24)] == [23, 22, 21]
    report(room, 23)
    assert step(room, 23) == 20
    report(room, 20)
    report(room, 24)  # by its own remote
    assert step(room, 24) == 23


def test_somebody_elses_setting_beats_one_that_is_still_unreported():
    room = Room()
    step(room, 24)
    report(room, 28)
    assert step(room, 28) == 27


def test_a_step_that_failed_or_was_never_reported_is_not_built_on():
    room = Room()
    assert [step(room, 24, "failed"), step(room, 24)] == [23, 23]
    room.wait(31)
    assert step(room, 24) == 23


def test_a_blueprint_that_stops_answering_is_noticed_and_asked_for_its_offer_until_it_returns():
    room = Room()
    room.offer()
    room.answer("any", "pong")
    room.wait(30)
    assert not room.controller.bridge_is_silent(room.now)
    room.wait(5)
    assert room.controller.bridge_is_silent(room.now)
    room.t += 2
    (ping,) = [json.loads(message.payload) for message in room.controller.tick(room.now)]
    assert ping["announce"]
    room.answer(ping["id"], "pong")
    assert not room.controller.bridge_is_silent(room.now)


def test_a_home_without_home_assistant_does_not_miss_it():
    room = Room(devices={"lamp": {"type": "light", "zigbee2mqtt": {"name": "lamp"}}})
    room.wait(100)
    assert not room.controller.bridge_is_silent(room.now)
