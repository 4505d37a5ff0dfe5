"""Drags and the pad, through the recogniser and the shipped model, with the drawn hand's shapes at a 27 px palm."""

from functools import cache

import numpy as np
import pytest

from pipelines.core import geometry
from pipelines.core.events import Drag, Gesture, Sleep
from pipelines.core.sighting import Hand, Sighting
from pipelines.core.vocabulary import STEERING
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.synthetic.movement import ease
from pipelines.synthetic.performer import perform

FPS, PALM_PX = 15, 27
UP, RIGHT = 1j, 1


@cache
def shape(pose):
    if pose == "fist read too large":
        return 1.25 * shape("fist")
    hands = [it.hands[0].points for it in perform([pose], wake=False, fps=5) if it.hands]
    points = hands[len(hands) // 2]
    return (points - geometry.centre(points) * [1, 1, 0]) * PALM_PX / np.linalg.norm(points[9] - points[0])


class Arm:
    """Wakes it, and then does as it is told. Places are palm lengths to the person's right, and up."""

    def __init__(self):
        self.frames = [("palm", 0j)] * FPS

    def hold(self, pose, seconds=0.4, tremor=0.0):
        at = self.frames[-1][1]
        self.frames += [(pose, at + tremor * UP * (-1) ** n) for n in range(round(seconds * FPS) - 1)] + [(pose, at)]
        return self

    def move(self, by, seconds=0.8):
        pose, at = self.frames[-1]
        self.frames += [(pose, at + by * share) for share in ease(np.linspace(0, 1, round(seconds * FPS) + 1)[1:])]
        return self

    def step(self, way, stay=0.15):
        return self.move(1.5 * way, 0.35).hold("one", stay).move(-1.5 * way, 0.35).hold("one", 0.2)

    def events(self, mapped=STEERING):
        recogniser, events = Recogniser(RecogniserSettings(mapped=frozenset(mapped))), []
        for number, (pose, at) in enumerate(self.frames):
            place = [320 - PALM_PX * at.real, 240 - PALM_PX * at.imag, 0]
            hands = (Hand((shape(pose) + place).astype(np.float32)),) if pose else ()
            events += recogniser.step(Sighting(number / FPS, 640, 480, hands))
        return events + recogniser.finish()

    def drags(self, **options):
        return [event for event in self.events(**options) if isinstance(event, Drag)]

    def said(self, **options):
        return [event.name for event in self.events(**options) if isinstance(event, Gesture)]


def outcomes(arm):
    return [(it.phase, pytest.approx(it.distance, abs=0.12)) for it in arm.drags() if it.phase in ("end", "cancel")]


@pytest.mark.parametrize("seconds", [0.5, 2.0])
@pytest.mark.parametrize("way", [UP, -UP, RIGHT, -RIGHT])
def test_a_drag_is_one_drag_of_its_length_and_nothing_else(way, seconds):
    arm = Arm().hold("fist").move(2 * way, seconds).hold("fist").hold("palm", 0.8)
    drags = arm.drags()
    assert [it.phase for it in drags] == ["start", *["move"] * (len(drags) - 2), "end"]
    assert {it.name for it in drags} == {"drag_vertical" if way.imag else "drag_horizontal"}
    assert drags[-1].distance == pytest.approx(2 * (way.real + way.imag), rel=0.05)
    assert arm.said() == []


def test_the_palm_length_is_the_open_hands():
    assert outcomes(Arm().hold("fist read too large").move(2 * UP).hold("palm")) == [("end", 2)]


def test_tremor_and_opening_leave_the_distance_alone():
    arm = Arm().hold("fist").move(UP).hold("fist")
    still = len(arm.frames) / FPS
    arm.hold("fist", 2, tremor=0.05).hold("palm", 0.07).move(0.5 * UP, 0.2).hold("palm")
    later = [it.distance for it in arm.drags() if it.t > still]
    assert later == sorted(later)
    assert later[-1] == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize("ending", [None, "fist", "palm"])
def test_dropping_the_arm_does_not_run_it_down(ending):
    arm = Arm().hold("fist").move(2 * UP).hold("fist").move(-5 * UP, 0.6).hold(ending, 1)
    assert outcomes(arm) == [("end", 2)]
    assert min(it.distance for it in arm.drags()[-4:]) > 1.6


def test_a_fist_that_is_only_lowered_or_raised_is_no_drag():
    assert Arm().hold("fist").move(-5 * UP, 0.6).hold(None, 1).drags() == []
    assert Arm().hold(None, 1).hold("fist", 0.07).move(3 * UP, 0.6).hold("fist", 1).drags() == []


def test_a_lost_hand_freezes_it_and_one_that_returns_elsewhere_goes_on_from_there():
    assert outcomes(Arm().hold("fist").move(UP).hold("fist").hold(None, 1)) == [("cancel", 1)]
    arm = Arm().hold("fist").move(UP).hold("fist").hold(None, 0.07).move(UP, 0.27).hold("fist").move(UP).hold("fist")
    assert outcomes(arm.hold("palm")) == [("end", 2)]


def test_one_misread_look_lets_nothing_go():
    assert outcomes(Arm().hold("fist").move(UP).hold("palm", 0.07).hold("fist").move(UP).hold("palm")) == [("end", 2)]


def test_a_drag_that_the_file_cuts_off_is_cancelled():
    assert outcomes(Arm().hold("fist").move(UP).hold("fist")) == [("cancel", 1)]


def test_they_exist_only_where_a_mapping_names_them():
    arm = Arm().hold("fist").move(2 * RIGHT).hold("palm").hold("one").step(UP)
    assert arm.drags(mapped=["drag_vertical"]) == []
    assert not STEERING.keys() & arm.said(mapped=["drag_vertical"])


@pytest.mark.parametrize("pose", ["fist", "one"])
def test_a_fist_or_finger_that_stays_is_the_pose(pose):
    assert Arm().hold(pose, 1.6, tremor=0.04).said(mapped=[*STEERING, pose])[-1:] == [pose]


def test_the_pad_steps_reverses_selects_and_goes_back():
    arm = Arm().hold("one").step(-UP).step(-UP).move(1.5 * RIGHT, 0.35).move(-3 * RIGHT, 0.4).move(1.5 * RIGHT, 0.35)
    arm.hold("one").hold("fist", 0.3).hold("one").hold("two", 0.3).hold("one").step(UP)
    assert arm.said() == ["pad_down", "pad_down", "pad_right", "pad_left", "pad_ok", "pad_back", "pad_up"]


def test_staying_out_repeats_and_keeps_it_awake():
    events = Arm().hold("one").step(RIGHT, stay=1.3).hold("one", 8).step(UP).events()
    steps = [(it.name, it.repeat) for it in events if isinstance(it, Gesture) and it.name in STEERING]
    assert steps == [("pad_right", False), *[("pad_right", True)] * 3, ("pad_up", False)]
    assert not any(isinstance(it, Sleep) for it in events)


def test_steps_count_without_coming_all_the_way_back():
    arm = Arm().hold("one").move(2 * RIGHT, 0.35).move(-1.2 * RIGHT, 0.3).move(1.2 * RIGHT, 0.3).move(-2 * RIGHT, 0.35)
    assert arm.said() == ["pad_right"] * 2


def test_leaving_the_pad_sends_nothing():
    assert Arm().hold("one").step(UP).move(-5 * UP, 0.7).hold(None, 1).said() == ["pad_up"]
    assert "pad_ok" not in Arm().hold("one").step(UP).hold("fist", 1.5).hold("one").said()
