"""Streams of the drawn hand, and what goes wrong for users of similar products."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from pipelines.core.events import Gesture, Held, PassedOver, Sleep, Wake
from pipelines.core.frame import Frame, Mount
from pipelines.core.sighting import Hand, Sighting
from pipelines.core.vocabulary import GESTURES, MIRRORED
from pipelines.loop import Loop
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.spotting.waking import WakePose, Waker
from pipelines.synthetic import joints
from pipelines.synthetic.movement import RATE, glide, hold, posture
from pipelines.synthetic.painter import SKIN, paint
from pipelines.synthetic.performer import perform, stroke
from pipelines.synthetic.shapes import shaped
from pipelines.synthetic.streams import PUSH, SWEEPS

PALM = shaped("spread", np.random.default_rng(0))
LAP = shaped("relaxed", np.random.default_rng(0), posture(y=3.5, z=1, pitch=80, twist=30))


def pose(name):
    return stroke(name, np.random.default_rng(0))[0]


def act(*moves, start=PALM, wake=1.0):
    """Each move is (posture, seconds to get there, seconds to stay), or a ready-made run of postures."""
    rng = np.random.default_rng(0)
    parts = [hold(start, wake)]
    for move in moves:
        parts += [glide(parts[-1][-1], move[0], move[1], rng), hold(move[0], move[2])] if len(move) == 3 else [move]
    points = joints.project(joints.landmarks(np.concatenate(parts)[::3]), 12) * 40 + [400, 300, 0]
    return [Sighting(3 * i / RATE, 1280, 720, (Hand(hand.astype(np.float32)),)) for i, hand in enumerate(points)]


def changed(clip, change):
    return [
        replace(s, hands=tuple(Hand(np.float32(change(s.t, hand.points)), hand.id) for hand in s.hands)) for s in clip
    ]


def events(items, **settings):
    loop = Loop(Recogniser(RecogniserSettings(**settings)))
    return [event for outcome in (*map(loop.step, items), loop.finish()) for event in outcome.events]


def said(items, **settings):
    return [event.name for event in events(items, **settings) if isinstance(event, Gesture)]


def woke(items):
    return any(isinstance(event, Wake) for event in events(items))


def across(x, seconds=0.35, stay=0.3):
    return PALM + posture(x=x, roll=5 * x), seconds, stay


@pytest.mark.parametrize("left_hand", [False, True])
@pytest.mark.parametrize("fps", [8, 30])
@pytest.mark.parametrize("gesture", [name for name in GESTURES if name != "palm"])
def test_one_gesture_gives_one_event_with_either_hand_at_any_rate(gesture, fps, left_hand):
    clip = perform([MIRRORED.get(gesture, gesture) if left_hand else gesture], fps=fps)
    if left_hand:
        clip = changed(clip, lambda _, points: points * [-1, 1, 1] + [640, 0, 0])
    assert said(clip, mapped=frozenset(GESTURES)) == [gesture]


def test_uneven_timing_gives_the_same_gestures():
    wanted = ["swipe_right", "thumb_up", "circle_cw"]
    clip = perform(wanted)
    kept = np.cumsum(np.random.default_rng(0).integers(1, 5, len(clip)))
    assert said(clip[i] for i in kept[kept < len(clip)]) == wanted


@pytest.mark.parametrize(("tilt", "wakes"), [(-45, True), (0, True), (45, True), (90, False), (180, False)])
def test_a_palm_wakes_it_only_when_held_up(tilt, wakes):
    assert woke(act(start=PALM + posture(roll=tilt))) == wakes


@pytest.mark.parametrize(("probability", "seconds"), [(0.99, 0.5), (0.88, 1.0)])
def test_a_doubtful_palm_has_to_be_held_twice_as_long(probability, seconds):
    waker, pose = Waker(), WakePose("palm", 0.5, lambda _: {"palm": probability})
    assert next(look.t for look in act(wake=2) if waker.step(look.t, look.hands, pose)) == pytest.approx(seconds)


def test_a_brief_or_moving_palm_does_not_wake_it():
    assert not woke(act((LAP, 0.4, 1), wake=0.25))
    assert not woke(act(across(4, 1, 0), across(0, 1, 0), wake=0.1)[:-4])


def test_the_waking_palm_is_no_command_and_it_sleeps_when_unused():
    seen = [type(event) for event in events(act((LAP, 0.6, 7), wake=3)) if not isinstance(event, PassedOver)]
    assert seen == [Wake, Sleep]


def test_it_stays_awake_while_used():
    seen = events(perform(["ok", "thumb_up", "rock", "ok"]))
    assert [type(event) for event in seen if isinstance(event, Wake | Sleep | Gesture)] == [Wake, *[Gesture] * 4]


def test_palm_fires_after_the_hand_has_done_something_else():
    assert said(act((pose("rock"), 0.5, 1), (PALM, 0.7, 2))) == ["rock", "palm"]


@pytest.mark.parametrize("seconds", [0.4, 0.6, 1.0])
@pytest.mark.parametrize("lap_in_sight", [False, True])
def test_dropping_the_hand_is_no_gesture(seconds, lap_in_sight):
    clip = act((LAP, seconds, 1.5))
    assert said(s if lap_in_sight or s.hands[0].points[0, 1] < 400 else replace(s, hands=()) for s in clip) == []


def test_skin_coloured_shapes_do_not_wake_it():
    rng = np.random.default_rng(0)
    picture = paint(Sighting(0, 640, 480))
    for _ in range(14):  # a face, ears, folds of a shirt
        centre, axes = rng.integers((150, 80), (490, 400)).tolist(), rng.integers(8, 70, 2).tolist()
        cv2.ellipse(picture, centre, axes, rng.uniform(0, 180), 0, 360, (SKIN * rng.uniform(0.5, 1)).tolist(), -1)
    assert not woke(Frame.of_picture(i / 15, np.roll(picture, min(i, 10) * 3, 1)) for i in range(45))


@pytest.mark.parametrize("curls", [(90, 5, 100, 100), (80, 80, 80, 80), (100, 100, 5, 100)])
def test_an_unknown_pose_fires_nothing(curls):
    odd = PALM.copy()
    odd[joints.CURLS] = curls
    odd[joints.KNUCKLES] = np.where(np.array(curls) > 85, 65, 0)
    assert said(act((odd, 0.9, 2))) == []


def test_a_thumbs_up_while_asleep_is_passed_over():
    seen = events(perform(["thumb_up"], wake=False), mapped=frozenset({"thumb_up"}))
    assert [(type(event), event.reason) for event in seen] == [(PassedOver, "asleep")]


@pytest.mark.parametrize("back", [0.4, 0.7])
def test_return_stroke_does_not_fire_the_opposite_swipe(back):
    three = [across(3), across(0, back), across(3), across(0, back), across(3, stay=1.6)]
    assert said(act(*three, across(0, stay=1))) == ["swipe_left"] * 3 + ["swipe_right"]


def test_poses_passed_through_or_ended_in_fire_nothing():
    assert said(act((pose("two"), 0.3, 0.1), (pose("one"), 0.3, 0.1), (pose("rock"), 0.3, 1))) == ["rock"]
    assert said(act((pose("fist"), 0.2, 2))) == ["close"]


def test_an_unmapped_close_does_not_swallow_a_mapped_fist():
    assert said(act((pose("fist"), 0.2, 2)), mapped=frozenset({"fist"}))[-1] == "fist"


@pytest.mark.parametrize("wake", [True, False])
def test_a_pose_held_just_before_a_stroke_is_no_event(wake):
    two = pose("two")
    assert said(act((two, 0.4, 0.5), (two + posture(x=3, roll=15), 0.4, 1)), wake=wake) == ["slide_left"]


def test_a_held_pose_fires_once_and_reports_that_it_goes_on():
    seen = events(act((pose("thumb_up"), 0.6, 8)))
    assert [event.name for event in seen if isinstance(event, Gesture)] == ["thumb_up"]
    assert max(event.t for event in seen if isinstance(event, Held)) > 9


def test_a_single_click_waits_only_if_the_double_is_mapped():
    clip = perform(["click"])
    prompt, patient = (
        next(event for event in events(clip, mapped=frozenset(mapped)) if isinstance(event, Gesture))
        for mapped in (["click"], ["click", "double_click"])
    )
    assert prompt.name == patient.name == "click"
    assert patient.t > prompt.t + 0.4


def test_a_stroke_at_the_very_end_of_a_file_is_settled():
    assert said(act(across(3, stay=0))) == ["swipe_left"]


@pytest.mark.parametrize("seed", range(3))
def test_jitter_fires_nothing(seed):
    rng = np.random.default_rng(seed)
    clip = changed(act(wake=6), lambda t, points: points + (t > 1) * (rng.normal(0, 2, (21, 3)) + rng.normal(0, 2, 3)))
    assert woke(clip)
    assert said(clip) == []


@pytest.mark.parametrize("until", [2.04, 2.14, 9])
@pytest.mark.parametrize("jump", [(130, 0, 0), (0, -130, 0), (-400, 100, 0)])
def test_a_jump_of_the_landmarks_fires_nothing(jump, until):
    assert said(changed(act(wake=4), lambda t, points: points + (2 <= t < until) * np.array(jump))) == []


@pytest.mark.parametrize("commander_leaves", [False, True])
def test_only_the_hand_that_woke_it_commands(commander_leaves):
    neighbour = act((pose("thumb_up"), 0.5, 1), (PALM, 0.5, 0.1), across(3, stay=1), start=LAP, wake=1.5)
    clip = []
    for own, other in zip(act(wake=9), neighbour, strict=False):
        second = Hand(other.hands[0].points + np.float32([170, 0, 0]), 1)
        clip.append(replace(own, hands=(second,) if commander_leaves and own.t > 1.2 else (second, *own.hands)))
    assert woke(clip)
    assert said(clip) == []


def test_a_hand_lost_in_mid_stroke_is_bridged():
    assert said(replace(s, hands=()) if 1.12 < s.t < 1.37 else s for s in act(across(3, 0.5, 1))) == ["swipe_left"]


@pytest.mark.parametrize(
    ("mount", "camera"),
    [
        (Mount(), lambda picture: picture),
        (Mount(mirrored=True), lambda picture: picture[:, ::-1]),
        (Mount(rotation=90), np.rot90),
        (Mount(rotation=180), lambda picture: picture[::-1, ::-1]),
    ],
)
def test_left_is_the_users_left_however_the_camera_is_mounted(mount, camera):
    clip = perform(["swipe_left"], wake=False, fps=15, size=(480, 360), hand_px=140)
    frames = (Frame.of_picture(s.t, np.ascontiguousarray(camera(paint(s))), mount) for s in clip)
    assert said(frames, wake=False) == ["swipe_left"]


@pytest.mark.parametrize(("palms", "seconds"), [(2, 0.3), (2.5, 0.45), (4, 0.6)])
@pytest.mark.parametrize("swipe", SWEEPS)
def test_a_swipe_straight_from_the_waking_palm_is_obeyed(swipe, palms, seconds):
    assert said(act((PALM + palms * SWEEPS[swipe], seconds, 1))) == [swipe]


def test_making_room_for_a_swipe_does_not_fire_its_opposite():
    assert said(act(across(-1.5, 0.5, 0.3), across(1.5, stay=1))) == ["swipe_left"]


def test_closing_the_hand_to_open_it_does_not_swallow_a_mapped_open():
    assert said(act((pose("fist"), 0.4, 0.4), (PALM, 0.2, 1)), mapped=frozenset({"open"}))[-1] == "open"


def test_a_gentle_swipe_counts_once_no_other_has_followed():
    assert said(act(across(2.2, 0.65, 2))) == ["swipe_left"]


def test_a_stroke_that_ends_in_the_waking_palm_is_no_command():
    clip = act(across(3, stay=2), wake=0.1)
    assert woke(clip)
    assert said(clip) == []


@pytest.mark.parametrize("seconds", [0.3, 0.5])
def test_a_push_straight_from_the_waking_palm_is_obeyed(seconds):
    assert said(act((PALM + 3 * PUSH, seconds, 1))) == ["push"]


@pytest.mark.parametrize("seconds", [0.3, 0.4, 0.7])
@pytest.mark.parametrize("lap_in_sight", [False, True])
def test_raising_the_hand_again_is_no_gesture(seconds, lap_in_sight):
    clip = act((LAP, 0.6, 1.5), (PALM, seconds, 1))
    assert said(s if lap_in_sight or s.hands[0].points[0, 1] < 400 else replace(s, hands=()) for s in clip) == []


def test_a_thumb_just_after_a_swipe_fires_too():
    thumb = pose("thumb_up") + posture(x=2)
    assert said(act(across(3, stay=0.1), (thumb, 0.35, 1))) == ["swipe_left", "thumb_up"]


def test_a_swipe_back_after_a_pause_is_obeyed():
    run = [across(-3), across(0, 0.7), across(-3, stay=1.5), across(0, stay=1)]
    assert said(act(*run)) == ["swipe_right", "swipe_right", "swipe_left"]


def test_repeated_downward_swipes_each_count():
    down, back = (PALM + 2.5 * SWEEPS["swipe_down"], 0.35, 0.2), (PALM, 0.7, 0.3)
    assert said(act(down, back, down, back, down, back)) == ["swipe_down"] * 3


def test_a_slide_that_is_plainly_one_stays_a_slide():
    assert said(perform(["slide_left"]), mapped=frozenset({"swipe_left"})) == ["slide_left"]


@pytest.mark.parametrize("name", ["one", "two", "thumb_up"])
def test_a_pose_fires_though_the_arm_drifts(name):
    clip = changed(act((pose(name), 0.7, 2.5)), lambda t, points: points + np.array([22 * max(t - 1.5, 0), 0, 0]))
    assert said(clip) == [name]
