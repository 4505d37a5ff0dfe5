from hypothesis import given
from hypothesis import strategies as st

from devices.effects import Result
from devices.messages import Message
from devices.topics import CLAIMS
from tests.rigs.controller import DEVICES, Room, commands, mapping, only, statuses

VOLUME = mapping("thumb_up", "tv", "volume_up", repeat=True)


class Broker:
    """Hands each claim to every room, in one order."""

    def __init__(self, *rooms):
        self.rooms, self.effects = rooms, []
        for room in rooms:
            self.carry(room.greeting)

    def carry(self, effects):
        self.effects += effects
        for claim in (message for message in only(Message, effects) if message.topic == CLAIMS):
            for room in self.rooms:
                self.carry(room.hear(CLAIMS, claim.payload))

    def wait(self, seconds):
        for room in self.rooms:
            self.carry(room.wait(seconds))


def two_rooms(second=VOLUME, devices=DEVICES):
    rooms = Room(VOLUME, name="a"), Room(second, name="b", devices=devices)
    return Broker(*rooms), *rooms


@given(st.permutations(range(4)), st.lists(st.floats(0, 1.9), min_size=4, max_size=4))
def test_the_appliance_acts_once_however_the_cameras_are_ordered(order, gaps):
    broker = Broker(*(Room(VOLUME, name=f"room{number}") for number in range(4)))
    for number, gap in zip(order, gaps, strict=True):
        broker.wait(gap)
        broker.carry(broker.rooms[number].gesture("thumb_up"))
    broker.wait(1)
    assert [command["id"].split("-")[0] for command in commands(broker.effects)] == [f"room{order[0]}"]


def test_claims_that_cross_on_the_wire_have_one_winner():
    broker, a, b = two_rooms()
    first, second = a.gesture("thumb_up"), b.gesture("thumb_up")
    broker.carry(second + first)
    assert [command["id"] for command in commands(broker.effects)] == ["b-2"]
    assert only(Result, broker.effects)[-1].detail == "b saw it first"


def test_it_is_the_appliance_that_counts_and_not_its_name():
    broker, a, b = two_rooms(mapping("thumb_up", "telly", "volume_up"), {"telly": DEVICES["tv"] | {"type": "radio"}})
    broker.carry(a.gesture("thumb_up") + b.gesture("thumb_up"))
    assert len(commands(broker.effects)) == 1


def test_different_appliances_both_act():
    broker, a, b = two_rooms(devices={"tv": {"type": "tv", "entity_id": "media_player.kitchen"}})
    broker.carry(a.gesture("thumb_up") + b.gesture("thumb_up"))
    assert len(commands(broker.effects)) == 2


def test_another_camera_may_send_it_two_seconds_later():
    broker, a, b = two_rooms()
    broker.carry(a.gesture("thumb_up"))
    broker.wait(2.01)
    broker.carry(b.gesture("thumb_up"))
    assert len(commands(broker.effects)) == 2


def test_a_hold_seen_by_two_cameras_repeats_as_if_seen_by_one():
    broker, a, b = two_rooms()
    broker.carry(a.gesture("thumb_up"))
    broker.wait(0.03)
    broker.carry(b.gesture("thumb_up"))
    for _ in range(150):
        broker.wait(1 / 30)
        broker.carry(b.held("thumb_up") + a.held("thumb_up"))
    assert len(commands(broker.effects)) == 10


def test_a_daemon_never_suppresses_its_own_repeats():
    broker, a, _ = two_rooms()
    for _ in range(3):
        broker.carry(a.gesture("thumb_up"))
        broker.wait(0.1)
    assert len(commands(broker.effects)) == 3


def test_two_daemons_of_one_name_send_it_once():
    broker = Broker(Room(VOLUME, run="first"), Room(VOLUME, run="second"))
    for room in broker.rooms:
        broker.carry(room.gesture("thumb_up"))
    assert [command["id"] for command in commands(broker.effects)] == ["first-2"]


def test_each_of_several_quick_gestures_acts_once_though_one_camera_lags_and_the_other_misses_the_last():
    broker, a, b = two_rooms()
    for room in (a, a, b, b, b):
        broker.carry(room.gesture("thumb_up"))
        broker.wait(0.6)
    assert [command["id"][0] for command in commands(broker.effects)] == ["a", "a", "b"]


def test_a_broker_that_begins_to_swallow_claims_costs_one_command():
    _, a, _ = two_rooms()
    assert statuses(a.gesture("thumb_up") + a.wait(1)) == ["pending", "not_sent"]
    assert len(commands(a.gesture("thumb_up"))) == 1


def test_a_broker_that_swallows_claims_does_not_stop_the_command():
    room = Room(VOLUME)
    assert len(commands(room.gesture("thumb_up"))) == 1


def test_a_slow_broker_makes_no_duplicate():
    broker, a, b = two_rooms()
    claims = a.gesture("thumb_up") + b.gesture("thumb_up")
    broker.wait(0.8)
    broker.carry(claims)
    assert len(commands(broker.effects)) == 1


def test_a_claim_that_never_comes_back_sends_nothing():
    _, a, _ = two_rooms()
    effects = a.gesture("thumb_up") + a.wait(1)
    assert (commands(effects), statuses(effects)) == ([], ["pending", "not_sent"])


def test_a_claim_that_comes_back_late_sends_nothing():
    broker, a, _ = two_rooms()
    claim = a.gesture("thumb_up")
    a.t += 5
    broker.carry(claim)
    assert (commands(broker.effects), statuses(broker.effects)[-1]) == ([], "not_sent")


def test_a_claim_is_dropped_with_the_connection():
    _, a, _ = two_rooms()
    a.gesture("thumb_up")
    assert statuses(a.controller.disconnected()) == ["not_sent"]
    assert not commands(a.controller.connected(a.now) + a.wait(0.4))


def test_the_news_of_a_gesture_never_goes_before_its_command():
    broker, a, _ = two_rooms()
    a.frozen = True
    broker.carry(a.gesture("thumb_up"))
    broker.carry(a.thaw())
    topics = [message.topic for message in only(Message, broker.effects)]
    assert topics[-3:] == [CLAIMS, "handcue/a/bridge/command", "handcue/a/gesture"]
