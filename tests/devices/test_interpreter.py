from itertools import pairwise

import pytest

from devices.effects import ConfirmationAsked, Selected, Unused
from devices.messages import Message
from tests.rigs.controller import DEVICES, EPOCH, Room, actions, commands, mapping, only

VOLUME = mapping("thumb_up", "tv", "volume_up", repeat=True)
GARAGE = mapping("rock", "garage", "open")
SELECTING = (
    mapping("one", "tv", "select"),
    mapping("two", "ac", "select"),
    mapping("swipe_up", "tv", "volume_up", when_selected=True),
    mapping("swipe_up", "ac", "temperature_up", when_selected=True),
    mapping("push", "tv", "power", when_selected=True),
    mapping("ok", "vacuum", "start"),
    mapping("ok", "tv", "mute", when_selected=True),
)


def test_a_gesture_publishes_its_command_once_and_unretained():
    _, message, news = only(Message, Room(VOLUME).gesture("thumb_up"))
    assert (news.topic, news.retain) == ("handcue/lounge/gesture", False)
    assert (message.topic, message.retain) == ("handcue/lounge/bridge/command", False)
    assert commands([message]) == [
        {
            "id": "lounge-2",
            "ts": EPOCH,
            "action": "media_player.volume_up",
            "entity_id": "media_player.living_room",
            "data": {},
        }
    ]


def test_an_unmapped_gesture_says_so():
    assert only(Unused, Room(VOLUME).gesture("wave")) == [
        Unused("wave", "not_mapped", "wave is not mapped to anything")
    ]


def test_one_gesture_sends_several_commands_in_order():
    room = Room(
        mapping("call", "tv", "turn_on"),
        mapping("call", "tv", "set_volume", value="30%"),
        mapping("call", "vacuum", "dock"),
    )
    sent = commands(room.gesture("call"))
    assert [(command["action"], command["data"]) for command in sent] == [
        ("media_player.turn_on", {}),
        ("media_player.volume_set", {"volume_level": 0.3}),
        ("vacuum.return_to_base", {}),
    ]


def test_the_same_swipe_operates_whichever_appliance_is_selected():
    room = Room(*SELECTING)
    assert room.gesture("one")[:2] == [Selected("tv"), Message("handcue/lounge/selected", "tv", retain=True)]
    assert actions(room.gesture("swipe_up")) == ["media_player.volume_up"]
    room.gesture("two")
    assert actions(room.gesture("swipe_up")) == ["climate.set_temperature"]
    assert only(Unused, room.gesture("push")) == [
        Unused("push", "not_mapped", "push does nothing while ac is selected")
    ]


def test_a_selected_appliance_takes_over_a_gesture_only_while_selected():
    room = Room(*SELECTING)
    room.gesture("one")
    assert actions(room.gesture("ok")) == ["media_player.volume_mute"]
    room.gesture("two")
    assert actions(room.gesture("ok")) == ["vacuum.start"]


def test_sleep_ends_the_selection_and_the_reason_says_how_to_select():
    room = Room(*SELECTING)
    room.gesture("one")
    assert room.sleep() == [Selected(None), Message("handcue/lounge/selected", "none", retain=True)]
    (unused,) = only(Unused, room.gesture("swipe_up"))
    assert unused.reason == "not_selected"
    assert "one for tv or two for ac" in unused.detail


def test_removing_the_selected_device_ends_the_selection():
    room = Room(*SELECTING)
    room.gesture("one")
    assert Selected(None) in room.configure({})
    assert only(Unused, room.gesture("swipe_up"))


@pytest.mark.parametrize("fps", [8, 12, 30])
def test_a_hold_repeats_at_most_four_a_second_and_ten_in_all(fps):
    room = Room(VOLUME)
    assert len(commands(room.gesture("thumb_up"))) == 1
    times = room.hold("thumb_up", 20, fps)
    assert len(times) == 9
    assert min(b - a for a, b in pairwise([0, *times])) >= 0.25
    room.gesture("thumb_up")
    assert len(room.hold("thumb_up", 20, fps)) == 9


def test_a_brief_pose_is_one_press():
    room = Room(VOLUME)
    room.gesture("thumb_up")
    assert room.hold("thumb_up", 0.5) == []


def test_a_held_pose_fires_once_unless_its_mapping_asks_for_repeats():
    room = Room(mapping("thumb_up", "tv", "volume_up"))
    room.gesture("thumb_up")
    assert room.hold("thumb_up", 5) == []


def test_only_the_repeating_command_of_several_repeats():
    room = Room(mapping("thumb_up", "tv", "turn_on"), VOLUME)
    room.gesture("thumb_up")
    room.t += 0.7
    assert actions(room.held("thumb_up")) == ["media_player.volume_up"]


@pytest.mark.parametrize(
    "ending",
    [lambda room: room.wait(1.5), lambda room: room.sleep(), lambda room: room.gesture("wave"), Room.wake],
    ids=["hand lost", "sleep", "another gesture", "another hand"],
)
def test_a_hold_that_has_ended_does_not_resume(ending):
    room = Room(VOLUME)
    room.gesture("thumb_up")
    assert room.hold("thumb_up", 1)
    assert not commands(ending(room))
    assert room.hold("thumb_up", 3) == []


@pytest.mark.parametrize("risky", [GARAGE, mapping("rock", "goodnight", "run")], ids=["garage", "script"])
def test_doors_and_scripts_wait_for_the_confirming_gesture_which_does_nothing_else(risky):
    room = Room(VOLUME, risky)
    asked = room.gesture("rock")
    assert not commands(asked)
    assert only(ConfirmationAsked, asked)[0].confirm_with == "thumb_up"
    room.wait(4)
    (command,) = commands(room.gesture("thumb_up"))
    assert (command["entity_id"], command["ts"]) == (room.devices[risky.device].entity_id, EPOCH + 4)
    assert room.hold("thumb_up", 3) == []
    assert actions(room.gesture("thumb_up")) == ["media_player.volume_up"]


@pytest.mark.parametrize(
    "ending",
    [
        lambda room: room.wait(5),
        lambda room: room.sleep(),
        lambda room: room.gesture("wave"),
        lambda room: room.gesture("thumb_down"),
        Room.wake,
        lambda room: room.configure(DEVICES),
    ],
    ids=["time", "sleep", "a mapped gesture", "a thumb down", "another hand", "an edit"],
)
def test_an_unconfirmed_command_is_dropped_with_the_reason(ending):
    room = Room(GARAGE, mapping("wave", "tv", "mute"))
    room.gesture("rock")
    assert only(Unused, ending(room))[0].reason == "not_confirmed"
    assert not commands(room.gesture("thumb_up"))


@pytest.mark.parametrize("on_the_way", ["close", "fist", "open", "swipe_up"])
def test_a_gesture_that_does_nothing_leaves_the_question_open(on_the_way):
    room = Room(GARAGE, *SELECTING)
    room.gesture("rock")
    room.gesture(on_the_way)
    assert actions(room.gesture("thumb_up")) == ["cover.open_cover"]


def test_another_hand_does_not_inherit_the_selection():
    room = Room(*SELECTING)
    room.gesture("one")
    assert Selected(None) in room.wake()
    assert not commands(room.gesture("push"))


def test_an_appliance_can_be_selected_by_hand():
    room = Room(*SELECTING)
    assert room.send("ac", "select", None)[0].status == "done"
    assert actions(room.gesture("swipe_up")) == ["climate.set_temperature"]


def test_a_decimal_comma_is_a_decimal_point():
    assert commands(Room().send("ac", "set_temperature", "21,5"))[0]["data"] == {"temperature": 21.5}


def test_a_late_confirmation_is_void_even_without_a_tick():
    room = Room(GARAGE)
    room.gesture("rock")
    room.t += 60
    assert not commands(room.gesture("thumb_up"))


def test_a_gesture_cannot_confirm_itself_by_firing_twice():
    room = Room(mapping("thumb_up", "garage", "open"))
    assert not commands(room.gesture("thumb_up") + room.gesture("thumb_up"))
    assert actions(room.gesture("ok")) == ["cover.open_cover"]


def test_confirming_can_be_turned_off_and_on_and_stopping_never_waits():
    room = Room(
        mapping("rock", "garage", "close", confirm=False),
        mapping("fist", "garage", "stop"),
        mapping("push", "tv", "power", confirm_with="wave"),
    )
    assert actions(room.gesture("rock") + room.gesture("fist")) == ["cover.close_cover", "cover.stop_cover"]
    assert not commands(room.gesture("push"))
    assert actions(room.gesture("wave")) == ["media_player.toggle"]
