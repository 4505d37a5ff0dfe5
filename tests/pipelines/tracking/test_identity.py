"""Whose hand is this?"""

import numpy as np
import pytest

from pipelines.core.sighting import Body, Sighting
from pipelines.files.recording import parse_recording, recording_lines
from pipelines.tracking.identity import Identities, Ownership, arm_of, is_another_part
from tests.rigs.room import palm


def body(x, known, left=(40, 270), right=(-40, 270), wrists_seen=1.0):
    """With shoulders 90 px apart at a height of 130, and the arms ending that far to the side and down."""
    places = [(0, 80), (45, 130), (-45, 130), (60, 200), (-60, 200), left, right, left, right, (30, 340), (-30, 340)]
    points = np.column_stack([np.add(places, (x, 0)), np.ones(11)]).astype(np.float32)
    points[5:9, 2] = wrists_seen
    return Body(points, known)


def hand(x, y):
    return palm(x, y, 55)


def test_a_hand_is_of_the_arm_that_ends_there_and_not_of_the_nearest_body():
    reaching, neighbour = body(200, 1, left=(140, 150)), body(380, 2)
    arm = arm_of(hand(340, 140), [neighbour, reaching])
    assert (arm.body, arm.side, arm.sure) == (reaching, 0, True)


@pytest.mark.parametrize(("wrists_seen", "x", "owned"), [(0.1, 290, True), (1.0, 290, False), (0.1, 520, False)])
def test_a_hand_out_from_under_a_blanket_is_owned_if_a_hidden_arm_could_reach_it(wrists_seen, x, owned):
    assert (arm_of(hand(x, 90), [body(200, 1, wrists_seen=wrists_seen)]) is not None) == owned


def test_a_face_or_a_foot_is_no_hand_but_a_hand_before_the_face_is():
    assert is_another_part(hand(200, 75), body(200, 1))
    assert is_another_part(hand(230, 340), body(200, 1, left=(90, 130)))
    assert not is_another_part(hand(200, 75), body(200, 1, left=(0, 85)))


def test_a_plain_hand_may_be_held_before_the_face_only_if_an_arm_is_out_of_sight():
    assert not is_another_part(hand(200, 75), body(200, 1, wrists_seen=0.1), plain=True)
    assert is_another_part(hand(200, 75), body(200, 1, wrists_seen=0.1), plain=False)
    assert is_another_part(hand(200, 75), body(200, 1), plain=True)


def test_a_turn_takes_in_both_hands_of_one_person_and_no_others():
    bodies = [body(200, 1, left=(80, 120), right=(-80, 120)), body(400, 2, right=(-70, 120))]
    left, right, neighbours = Identities().name(0, [hand(280, 110), hand(120, 110), hand(330, 110)], bodies)
    assert Ownership(left, 0).theirs(0, [left, right, neighbours], bodies) == [left, right]


@pytest.mark.parametrize(("just_read", "same"), [(True, False), (False, True)])
def test_a_hand_does_not_continue_one_whose_arm_is_seen_to_have_come_down(just_read, same):
    identities, lowered = Identities(), body(200, 1)
    (first,) = identities.name(0, [hand(280, 110)], [body(200, 1, left=(80, 120))])
    (second,) = identities.name(0.4, [hand(370, 110)], [lowered], fresh=[lowered] * just_read)
    assert (second.id == first.id, second.owner == 1) == (same, same)


def test_bodies_and_owners_survive_a_recording():
    bodies = (body(200, 7, left=(80, 120)),)
    sighting = Sighting(0, 640, 360, Identities().name(0, [hand(280, 110)], bodies), bodies=bodies)
    (read,) = parse_recording(recording_lines([sighting]), "test")
    assert (read.hands[0].owner, read.bodies[0].id) == (7, 7)
    assert read.hands[0].shoulder == pytest.approx((245, 130), abs=0.1)
    assert read.bodies[0].points == pytest.approx(bodies[0].points, abs=0.1)
