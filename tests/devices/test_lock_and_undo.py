import pytest

from devices.conditions import Condition
from devices.errors import DeviceError
from tests.rigs.controller import DEVICES, NarratedRoom, actions, commands, mapping

TV, AC, LAMP = "media_player.living_room", "climate.hvac", "light.lamp"
HOME = DEVICES | {"lamp": {"type": "light", "entity_id": LAMP}, "blind": {"type": "cover", "entity_id": "cover.blind"}}
MAPPINGS = [
    mapping("thumb_up", "tv", "volume_up", repeat=True),
    mapping("ok", "tv", "pause", while_locked=True),
    mapping("push", "garage", "open", confirm_with="ok"),
    mapping("drag_vertical", "lamp", "set_brightness"),
]
SEQUENCE = {"sequence": ("two", "rock", "two"), "poses": {"two", "rock", "fist"}, "open_for": 60}


def furnished(*mappings, **household):
    room = NarratedRoom(*mappings, devices=HOME, household={"undo": "wave"} | household)
    room.offer(*({"entity_id": device["entity_id"]} for device in HOME.values()))
    room.state(TV, status="playing", power=True, volume=20, source="HDMI 1", is_volume_muted=False)
    room.state(AC, status="cool", power=True, temperature=20, hvac_mode="cool")
    room.state(LAMP, status="off", power=False, brightness=0)
    room.state("cover.blind", status="open", power=True, position=70)
    room.state("cover.garage_door", status="closed", power=True, position=0)
    return room


def test_locked_only_a_mapping_that_says_so_works():
    room = furnished(*MAPPINGS)
    room.lock()
    effects = [*room.gesture("thumb_up"), *room.gesture("push"), *room.gesture("fist"), *room.gesture("wave")]
    effects += room.drag("start", 1) + room.drag("end", 2) + room.repeated("thumb_up")
    assert (commands(effects), room.kinds()) == ([], ["locked"] * 5)
    assert actions(room.gesture("ok")) == ["media_player.media_pause"]


def test_locking_ends_a_hold_a_drag_and_a_question():
    room = furnished(*MAPPINGS)
    room.finish(room.gesture("thumb_up"))
    room.lock()
    assert room.hold("thumb_up", 1) == []
    room.lock(False)
    room.finish(room.drag("start", 1))
    room.lock()
    room.wait(1)
    assert commands(room.drag("end", 3)) == []
    room.lock(False)
    room.gesture("push")
    room.lock()
    assert actions(room.gesture("ok")) == ["media_player.media_pause"]


@pytest.mark.parametrize(
    ("shown", "pause", "opens"),
    [
        (["fist", "two", "swipe_up", "rock", "two"], 1, True),
        (["two", "fist", "rock", "two"], 1, False),
        (["two", "rock", "two"], 9, False),
    ],
)
def test_the_sequence_opens_it_for_a_while(shown, pause, opens):
    room = furnished(*MAPPINGS, **SEQUENCE)
    room.lock()
    for gesture in shown:
        room.wait(pause)
        room.gesture(gesture)
    assert (room.said[-1].text, bool(commands(room.gesture("thumb_up")))) == ("Unlocked" if opens else "Locked", opens)
    room.wait(61)
    assert room.controller.is_locked(room.now)


def test_switching_off_excuses_the_scheduled_hours_once_and_switching_on_outlasts_them():
    room = furnished(locked_hours=Condition(after="19:00", before="07:00"))
    room.answer("ping", "pong", states={}, utc_offset=0)
    midnight = room.epoch - room.epoch % 86_400

    def locked_at(hour):
        room.epoch = midnight + 3600 * hour
        return room.controller.is_locked(room.now)

    assert [locked_at(hour) for hour in (18.9, 19, 22)] == [False, True, True]
    room.lock(False)
    assert [locked_at(hour) for hour in (22, 30.9, 36, 43)] == [False, False, False, True]
    room.lock()
    assert locked_at(60)


@pytest.mark.parametrize(
    ("device", "command", "action", "data"),
    [
        ("tv", "volume_up", "media_player.volume_set", {"volume_level": 0.2}),
        ("tv", "power", "media_player.turn_on", {}),
        ("tv", "play_pause", "media_player.media_play", {}),
        ("tv", "next_source", "media_player.select_source", {"source": "HDMI 1"}),
        ("ac", "temperature_down", "climate.set_temperature", {"temperature": 20}),
        ("ac", "next_mode", "climate.set_hvac_mode", {"hvac_mode": "cool"}),
        ("lamp", "toggle", "light.turn_off", {}),
        ("blind", "close", "cover.set_cover_position", {"position": 70}),
    ],
)
def test_undo_puts_back_the_value_from_before_and_only_once(device, command, action, data):
    room = furnished(mapping("ok", device, command))
    room.finish(room.gesture("ok"))
    room.state(HOME[device]["entity_id"], status="other", volume=99, temperature=9, position=0, source="b")
    assert [(it["action"], it["data"]) for it in room.finish(room.gesture("wave"))] == [(action, data)]
    assert (commands(room.gesture("wave")), room.kinds()) == ([], ["done", "done", "refused"])


def test_undo_goes_back_to_before_a_whole_drag():
    room = furnished(*MAPPINGS)
    for phase, distance in [("start", 1), ("move", 2), ("end", 3)]:
        room.t += 0.5
        room.finish(room.drag(phase, distance))
    assert [it["data"] for it in commands(room.gesture("wave"))] == [{"brightness_pct": 0}]


@pytest.mark.parametrize(("muted", "expected"), [(True, ["media_player.volume_mute"]), (False, [])])
def test_a_mute_is_flipped_back_only_if_it_took(muted, expected):
    room = furnished(mapping("ok", "tv", "mute"))
    room.finish(room.gesture("ok"))
    room.state(TV, status="playing", is_volume_muted=muted)
    assert actions(room.gesture("wave")) == expected


@pytest.mark.parametrize(
    ("device", "command", "pause"),
    [
        ("garage", "open", 0),
        ("vacuum", "start", 0),
        ("tv", "next_track", 0),
        ("tv", "skip_back", 0),
        ("tv", "power", 121),
    ],
)
def test_a_door_a_key_or_an_old_command_is_not_undone_and_nor_is_the_one_before(device, command, pause):
    room = furnished(mapping("one", "lamp", "toggle"), mapping("ok", device, command, confirm=False))
    for gesture in ("one", "ok"):
        assert room.finish(room.gesture(gesture))
    room.t += pause
    with pytest.raises(DeviceError, match="nothing to undo" if pause else "cannot be undone"):
        room.controller.undo(room.now)
