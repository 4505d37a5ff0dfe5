"""Drags, sized steps and the limits on volume, against a stand-in for the blueprint that takes its time."""

import json
from itertools import pairwise

import pytest

from devices.commands import DRAGS
from devices.effects import Result, Unused
from devices.errors import MappingError
from devices.messages import Message
from devices.rules import check_mappings
from pipelines.core import vocabulary
from tests.rigs.controller import DEVICES, Room, commands, devices_of, mapping, only, statuses

TV, AC, LAMP, BLIND = "media_player.living_room", "climate.hvac", "light.lamp", "cover.lounge"
SETS, STEPS = 4 | 1024 | 2, 1024
LOOK = 1 / 15


def code(data):
    return {"protocol": "NEC", "bits": 32, "data": data}


HOME = DEVICES | {
    "lamp": {"type": "light", "entity_id": LAMP},
    "lounge": {"type": "cover", "entity_id": BLIND},
    "quiet": {"type": "tv", "entity_id": TV, "max_volume": 40},
    "ir": {"type": "tv", "tasmota_ir": {"topic": "ir", "codes": {"volume_up": code("1"), "volume_down": code("2")}}},
    "ir_ac": {"type": "air_conditioner", "tasmota_ac": {"topic": "ir", "vendor": "DAIKIN"}},
    "bulb": {"type": "light", "zigbee2mqtt": {"name": "bulb"}},
}


class Sofa(Room):
    """Home Assistant accepts each command at once, and has done it `delay` seconds later."""

    def __init__(self, *mappings, delay=0.01, blueprint=3, entity=None, **state):
        super().__init__(*mappings, devices=HOME)
        self.delay, self.calls, self.effects, self.running = delay, [], [], []
        entity_id = self.devices[mappings[0].device].entity_id
        if entity_id:
            self.offer({"entity_id": entity_id, **(entity or {})}, blueprint=blueprint)
            self.answer("ping", "pong", states={entity_id: state} if blueprint == 3 else None)

    def take(self, effects):
        self.effects += effects
        for command in commands(effects):
            self.calls.append((self.t, command["action"].partition(".")[2], command["data"]))
            self.running.append((self.t + self.delay, command["id"]))
            self.take(self.answer(command["id"], "accepted"))

    def run(self, seconds):
        for _ in range(round(seconds / LOOK)):
            self.t += LOOK
            while self.running and self.running[0][0] <= self.t:
                self.take(self.answer(self.running.pop(0)[1], "done"))
            self.take(self.settle(self.controller.tick(self.now)))

    def pull(self, *distances, seconds=1.0, ending="end"):
        """Moves to each distance in turn, lets go, and waits. Returns when the hand stopped."""
        looks, at, phase = round(seconds / LOOK), 0.0, "start"
        for distance in distances:
            for look in range(1, looks + 1):
                self.run(LOOK)
                self.take(self.drag(phase, at + (distance - at) * look / looks))
                phase = "move"
            at = distance
        stopped = self.t
        self.run(0.3)
        self.take(self.drag(ending, at))
        self.run(7)
        return stopped

    def values(self, key):
        return [data[key] for _, _, data in self.calls]

    def published(self, ending):
        return [json.loads(it.payload) for it in only(Message, self.effects) if it.topic.endswith(ending)]


def dragged(device, command, **options):
    return mapping("drag_vertical", device, command, **options)


def test_both_packages_name_the_same_drags():
    assert set(DRAGS) == set(vocabulary.DRAGS)


def test_a_light_follows_from_where_it_is_and_the_drag_has_one_result():
    sofa = Sofa(dragged("lamp", "set_brightness"), brightness=80)
    sofa.pull(-2)
    values, times = sofa.values("brightness_pct"), [t for t, *_ in sofa.calls]
    assert (values[0], values[-1], values) == (77, 30, sorted(values, reverse=True))
    assert all(0.12 <= later - earlier < 0.15 for earlier, later in pairwise(times))
    assert [(it.status, it.detail) for it in only(Result, sofa.effects)] == [
        ("pending", ""),
        ("done", "Brightness 30%"),
    ]
    assert [(it["gesture"], it["distance"]) for it in sofa.published("/gesture")] == [("drag_vertical", -2)]


def test_a_group_of_lights_gets_one_value_a_second():
    sofa = Sofa(dragged("lamp", "set_brightness"), entity={"group": True}, brightness=80)
    sofa.pull(-2, seconds=1.6)
    assert (len(sofa.calls), sofa.values("brightness_pct")[-1]) == (3, 30)


@pytest.mark.parametrize(
    ("blueprint", "state", "data"),
    [
        (3, {"temperature": 24}, {"temperature": 20}),
        (3, {"temperature": 75}, {"temperature": 67}),
        (3, {"temperature": 24, "min_temp": 22}, {"temperature": 22}),
        (3, {"temperature": 24, "hvac_mode": "heat_cool", "target_temp_low": 20}, {"step": -4}),
        (1, {}, {"step": -4}),
    ],
)
def test_an_air_conditioner_gets_one_call_on_letting_go(blueprint, state, data):
    sofa = Sofa(dragged("ac", "set_temperature"), blueprint=blueprint, delay=3, **state)
    stopped = sofa.pull(-3, -2)
    assert [call[1:] for call in sofa.calls] == [("set_temperature", data)]
    assert sofa.calls[0][0] > stopped


def test_a_lost_hand_abandons_what_was_not_sent_and_keeps_what_was():
    ac, lamp = (
        Sofa(dragged("ac", "set_temperature"), temperature=24),
        Sofa(dragged("lamp", "set_brightness"), brightness=0),
    )
    for sofa in (ac, lamp):
        sofa.pull(2, ending="cancel")
    assert (ac.calls, [it.reason for it in only(Unused, ac.effects)]) == ([], ["no_change"])
    assert lamp.values("brightness_pct")[-1] == 50


def test_a_slow_tv_gets_the_newest_value_and_no_queue():
    sofa = Sofa(dragged("tv", "set_volume"), entity={"features": SETS}, delay=1, volume=20)
    stopped = sofa.pull(2, seconds=1.6)
    assert (len(sofa.calls), sofa.values("volume_level")[-1]) == (3, 0.35)
    assert sum(t > stopped for t, *_ in sofa.calls) == 1


@pytest.mark.parametrize(("delay", "count"), [(0.01, 15), (1, 2)])
def test_a_tv_that_only_steps_gets_steps_and_none_run_on(delay, count):
    sofa = Sofa(dragged("tv", "set_volume"), entity={"features": STEPS}, delay=delay)
    stopped = sofa.pull(2, seconds=1.4)
    assert [action for _, action, _ in sofa.calls] == ["volume_up"] * count
    assert sofa.calls[-1][0] <= stopped + 0.3


def test_turning_back_forgets_the_steps_still_owed():
    sofa = Sofa(dragged("tv", "set_volume"), entity={"features": STEPS}, delay=0.6)
    sofa.pull(2, 1.5, seconds=0.5)
    assert [action for _, action, _ in sofa.calls] == ["volume_up", "volume_down", "volume_down"]


@pytest.mark.parametrize(("device", "volume", "highest"), [("tv", 30, 0.5), ("quiet", 30, 0.4)])
def test_one_drag_cannot_make_it_deafening(device, volume, highest):
    sofa = Sofa(dragged(device, "set_volume"), entity={"features": SETS}, volume=volume)
    sofa.pull(8)
    assert max(sofa.values("volume_level")) == highest


@pytest.mark.parametrize(("blueprint", "features", "count"), [(3, STEPS, 20), (1, SETS, 4)])
def test_nor_can_its_steps(blueprint, features, count):
    sofa = Sofa(dragged("tv", "set_volume"), entity={"features": features}, blueprint=blueprint)
    sofa.pull(8, seconds=5)
    assert len(sofa.calls) == count


def test_nor_can_a_hold_and_it_says_so_once():
    sofa = Sofa(mapping("thumb_up", "tv", "volume_up", repeat=True), entity={"features": SETS}, volume=20)
    sofa.take(sofa.gesture("thumb_up"))
    for _ in range(30):
        sofa.run(LOOK)
        sofa.state(TV, volume=20 + 10 * len(sofa.calls))
        sofa.take(sofa.held("thumb_up"))
    assert (len(sofa.calls), [it.reason for it in only(Unused, sofa.effects)]) == (2, ["limit"])


@pytest.mark.parametrize(("volume", "sent"), [(20, [{}]), (39, [{"volume_level": 0.4}]), (40, [])])
def test_a_step_stops_at_the_ceiling(volume, sent):
    sofa = Sofa(mapping("thumb_up", "quiet", "volume_up"), entity={"features": SETS}, volume=volume)
    assert [it["data"] for it in commands(sofa.gesture("thumb_up"))] == sent


@pytest.mark.parametrize(
    ("device", "command", "features", "sent"),
    [
        ("tv", "volume_down", SETS, [{"volume_level": 0.17}, {"volume_level": 0.14}]),
        ("tv", "volume_down", STEPS, [{}] * 6),
        ("tv", "skip_back", SETS, [{"step": -3}] * 2),
        ("ac", "temperature_up", 0, [{"step": 3}] * 2),
        ("lamp", "brightness_down", 0, [{"brightness_step_pct": -3}] * 2),
    ],
)
def test_steps_have_a_size_and_add_up(device, command, features, sent):
    sofa = Sofa(mapping("ok", device, command, step=3), entity={"features": features}, volume=20)
    sofa.take(sofa.gesture("ok") + sofa.gesture("ok"))
    sofa.run(1)
    assert [data for *_, data in sofa.calls] == sent


def test_appliances_that_are_reached_directly():
    tv, ac, bulb = (
        Sofa(dragged(*it)) for it in (("ir", "set_volume"), ("ir_ac", "set_temperature"), ("bulb", "set_brightness"))
    )
    bulb.hear("zigbee2mqtt/bulb", {"state": "ON", "brightness": 254})
    for sofa in (tv, ac, bulb):
        sofa.pull(-2, seconds=2)
    assert {it["Data"] for it in tv.published("/IRSend")} == {"2"}
    assert [it["Temp"] for it in ac.published("/IRHVAC")] == [20]
    assert bulb.published("/set")[-1] == {"brightness": 127}


@pytest.mark.parametrize(("kind", "sent"), [("blind", [{"position": 90}]), ("garage", []), (None, [])])
def test_only_a_cover_that_is_known_to_be_no_door_is_dragged(kind, sent):
    sofa = Sofa(dragged("lounge", "set_position"), entity={"device_class": kind}, position=40)
    sofa.pull(2)
    assert [data for *_, data in sofa.calls] == sent
    assert sent or "doors are never dragged" in only(Result, sofa.effects)[0].detail


def test_a_drag_ends_when_the_broker_goes_and_nothing_comes_of_it_later():
    sofa = Sofa(dragged("lamp", "set_brightness"), brightness=50)
    sofa.controller.disconnected()
    assert statuses(sofa.drag("start", 0.5)) == ["pending", "not_sent"]
    sofa.controller.connected(sofa.now)
    assert commands(sofa.drag("move", 1) + sofa.drag("end", 1)) == []


def test_the_pad_repeats_only_what_may_repeat_and_never_behind_a_slow_tv():
    sofa = Sofa(mapping("pad_up", "tv", "volume_down"), mapping("pad_down", "tv", "mute"), delay=1)
    assert commands(sofa.repeated("pad_down")) == []
    for _ in range(6):
        sofa.take(sofa.repeated("pad_up"))
        sofa.run(1 / 3)
    sofa.run(5)
    assert [t < 2 for t, *_ in sofa.calls] == [True] * 2


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (dragged("tv", "mute"), "'mute' is not one; choose set_volume or seek"),
        (dragged("vacuum", "start"), "vacuum has none"),
        (dragged("tv", "select"), "a drag moves a level"),
        (dragged("tv", "set_volume", value=5), "cannot have value"),
        (dragged("garage", "set_position", confirm=False), "doors are never dragged"),
        (mapping("ok", "tv", "set_volume"), "needs a value"),
        (mapping("ok", "tv", "mute", step=2), "has no size"),
        (mapping("ok", "ac", "temperature_up", step=30), "at most 10"),
        (mapping("ok", "tv", "mute", confirm_with="drag_vertical"), "a drag cannot confirm"),
        (mapping("ok", "tv", "mute", at_wake="always"), "only for the command 'select'"),
    ],
)
def test_what_cannot_work_is_refused_in_words(wrong, words):
    with pytest.raises(MappingError, match=words):
        check_mappings(devices_of(HOME), [wrong])
