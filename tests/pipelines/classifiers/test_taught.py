"""Teaching, with the drawn hand. benchmarks/teaching.py measures it on people."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.classifiers.kath.model import KathModel
from pipelines.classifiers.taught import warping
from pipelines.classifiers.taught.demonstration import Demonstration
from pipelines.classifiers.taught.gesture import TaughtGesture
from pipelines.classifiers.taught.hands import HandPair
from pipelines.classifiers.taught.model import TaughtModel
from pipelines.classifiers.taught.repertoire import Repertoire
from pipelines.classifiers.taught.review import review
from pipelines.classifiers.taught.trimming import LONGEST, trimmed
from pipelines.core.events import Gesture, Held, PassedOver, Wake
from pipelines.core.sighting import Hand, Sighting
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from tests.rigs.signs import joined, sign

SIGNS = ("zigzag", "hook", "snap", "horns_left", "horns_right", "pinky", "pair")


def shots(clips):
    return tuple(HandPair.of(trimmed(clip)) for clip in clips)


@cache
def lesson(name):
    return TaughtGesture(name, shots(sign(name, seed=seed) for seed in range(3)))


def built_in(gesture, seed=0):
    return sign(gesture, seed=seed, fps=15)


def live(*made, seed=5, fps=15, **options):
    return sign(*made, seed=seed, fps=fps, wake=True, leave=False, **options)


def alias(name, gesture):
    return TaughtGesture(name, shots(built_in(gesture, seed) for seed in (1, 2, 3)))


def model(*lessons):
    return TaughtModel(
        KathModel.shipped(), Repertoire([lesson(one) if isinstance(one, str) else one for one in lessons])
    )


def events(taught, clip, kind=Gesture, **options):
    recogniser = Recogniser(RecogniserSettings(**options), taught)
    seen = [event for sighting in clip for event in recogniser.step(sighting)] + recogniser.finish()
    return [event for event in seen if isinstance(event, kind)]


def names(taught, clip, kind=Gesture, **options):
    return [event.name for event in events(taught, clip, kind, **options)]


def codes(one, *others):
    return [{flaw.code for flaw in flaws} for flaws in review(one, model(one, *others).repertoire)]


def with_second_hand(clip, pose):
    shown = built_in(pose)
    points = shown[len(shown) // 2].hands[0].points + np.float32([230, 0, 0])
    return [replace(look, hands=(*look.hands, Hand(points, 1)) if look.hands else ()) for look in clip]


@pytest.mark.parametrize("name", SIGNS)
def test_three_examples_are_enough_for_one_event_from_either_hand_at_any_frame_rate(name):
    taught = model(*SIGNS)
    assert taught.judge(sign(name, seed=9))[0] == name
    for seed, fps, left_hand in ((5, 30, False), (6, 8, False), (7, 15, True)):
        assert names(taught, live(name, seed=seed, fps=fps, left_hand=left_hand)) == [name]


@pytest.mark.parametrize("looks_later", range(-3, 4))
def test_the_way_into_a_taught_pose_is_no_event_whether_it_is_seen_just_before_or_just_after(looks_later, monkeypatch):
    taught, clip = model("pinky"), live("pinky", seed=5, fps=15)
    [fired] = [event for event in events(taught, clip) if event.name == "pinky"]
    seen = fired.t + looks_later / 15
    monkeypatch.setattr(
        KathModel, "motion_probabilities", lambda _, trail: {"close": 3.0 * (0 <= trail.t[-1] - seen < 0.05)}
    )
    assert names(model("pinky"), clip) == ["pinky"]


def test_arriving_and_leaving_are_not_part_of_the_gesture():
    made = ["zigzag", "pinky", "snap", "pair"]
    assert [lesson(name).kind for name in made] == ["motion", "pose", "motion", "pose"]
    assert names(model(*SIGNS), live(*made)) == made


def test_nothing_taught_fires_while_asleep():
    assert events(model(*SIGNS), sign("zigzag", "pinky", fps=15)) == []


def test_the_return_stroke_does_not_fire_the_opposite_taught_gesture():
    assert names(model(*SIGNS), live(*["horns_left"] * 3)) == ["horns_left"] * 3


def test_a_built_in_that_is_part_of_a_taught_motion_fires_only_alone():
    clips = (live("grab", seed=seed) for seed in range(5, 20))
    clip = next(clip for clip in clips if names(KathModel.shipped(), clip))
    assert names(model("grab"), clip) == ["grab"]
    swipe = live("swipe_left")
    assert names(model("grab"), joined(swipe, *[swipe[-1:]] * 60)) == ["swipe_left"]


@pytest.mark.parametrize("gesture", ["swipe_left", "circle_cw", "ok", "two"])
def test_a_taught_gesture_wins_over_its_built_in_look_alike(gesture):
    taught = model(alias("mine", gesture))
    assert taught.judge(built_in(gesture))[0] == "mine"
    assert names(taught, live(gesture)) == ["mine"]


def test_other_movement_is_not_taken_for_a_taught_gesture():
    taught = model(*SIGNS)
    for gesture in ("swipe_left", "slide_right", "circle_cw", "wave", "open", "one", "rock", "fist", "call"):
        clip = live(gesture)
        assert names(taught, clip) == names(taught.base, clip)
        assert taught.judge(built_in(gesture))[0] == taught.base.judge(built_in(gesture))[0]


def test_half_of_a_taught_motion_is_not_it():
    clip = sign("zigzag", seed=5, fps=15)
    middle = Demonstration.of(HandPair.of(clip)).stroke
    halfway = next(at for at, look in enumerate(clip) if look.t >= middle.steps.t[middle.core].mean() - 0.15)
    stopped = joined(clip[:halfway], *[[clip[halfway]]] * 30)
    assert "zigzag" not in names(model("zigzag"), stopped, wake=False)


def test_a_taught_pose_like_the_waking_palm_neither_stops_waking_nor_fires_on_it():
    taught = model(alias("five", "palm"))
    assert names(taught, live("swipe_left")) == ["swipe_left"]


def test_a_taught_pose_can_be_the_wake_gesture():
    clip = sign("pinky", "ok", seed=5, fps=15, leave=False)
    assert names(model("pinky"), clip, wake_gesture="pinky") == ["ok"]


def test_a_held_taught_pose_goes_on_so_that_it_can_repeat():
    assert set(names(model("pinky"), live("pinky"), Held)) == {"pinky"}


def test_own_examples_extend_a_built_in_and_its_mirror_image():
    taught = model(TaughtGesture("swipe_left", lesson("horns_left").shots))
    assert names(taught, live("horns_left")) == ["swipe_left"]
    assert names(taught, live("horns_right", left_hand=True)) == ["swipe_right"]
    assert names(model(alias("swipe_left", "swipe_left")), live("swipe_left")) == ["swipe_left"]


def test_own_examples_of_the_palm_wake_it():
    clip = sign("pair", seed=5, fps=15)
    assert not events(KathModel.shipped(), clip, Wake)
    assert events(model(TaughtGesture("palm", lesson("pair").shots)), clip, Wake)


def test_a_second_hand_tells_gestures_apart():
    def counted(pose, seed, **options):
        return with_second_hand(sign("pair", seed=seed, fps=15, **options), pose)

    pairs = [TaughtGesture(f"and_{pose}", shots(counted(pose, seed) for seed in range(3))) for pose in ("one", "four")]
    taught = model("pair", *pairs)
    for clip, name in (
        (counted("one", 5), "and_one"),
        (counted("four", 5), "and_four"),
        (sign("pair", seed=5), "pair"),
    ):
        assert taught.judge(clip)[0] == name
        assert names(taught, clip[:40], wake=False) == [name]


@pytest.mark.parametrize("gesture", ["circle_cw", "rock"])
def test_a_mistake_is_passed_over_while_the_real_gesture_still_works(gesture):
    others = (live(gesture, seed=seed, left_hand=True) for seed in range(6, 20))
    clip = next(clip for clip in others if gesture in names(KathModel.shipped(), clip))
    [mistake] = [event for event in events(KathModel.shipped(), clip) if event.name == gesture]
    taught = model(TaughtGesture(gesture, (), shots([mistake.clip])))
    assert gesture not in names(taught, clip)
    assert "mistake" in [event.reason for event in events(taught, clip, PassedOver)]
    assert gesture in names(taught, live(gesture))


def test_good_examples_get_no_warning():
    assert codes(lesson("snap"), "zigzag", "pinky") == [set()] * 3


def test_poor_and_clashing_examples_are_named():
    def flaws(clip, kind="motion"):
        return codes(TaughtGesture("new", shots([clip]), asked=kind), "zigzag")[0]

    clip = sign("snap", fps=15)
    held = [look for look in sign("pinky", fps=15) if 1.2 < look.t < 2.2]
    assert "like_taught" in flaws(sign("zigzag", seed=5))
    assert "like_built_in" in flaws(built_in("swipe_left"))
    assert "like_built_in" in flaws(built_in("ok"), "pose")
    assert "ordinary" in flaws(built_in("palm"))
    assert "still" in flaws(held)
    assert "too_short" in flaws(held[:2])
    assert "unsteady" in flaws([look for look in clip if 1.2 < look.t < 2.0], "pose")
    assert "lost" in flaws([replace(look, hands=()) if 1.2 < look.t < 2.0 else look for look in clip])
    assert "too_far" in flaws([replace(look, hands=tuple(Hand(one.points / 8) for one in look.hands)) for look in clip])


def test_an_odd_example_is_named_and_does_not_loosen_the_gesture():
    mixed = TaughtGesture("zigzag", (*lesson("zigzag").shots[:2], lesson("snap").shots[0]))
    assert ["unlike_others" in one for one in codes(mixed)] == [False, False, True]
    assert mixed.stroke_radius < 1.2 * TaughtGesture("zigzag", mixed.shots[:2]).stroke_radius


def test_a_photo_can_teach_a_pose():
    photos = [[next(look for look in sign("pinky", seed=seed) if look.t > 1.5)] for seed in range(3)]
    taught = model(TaughtGesture("pinky", shots(photos[:2])))
    assert taught.judge(photos[2])[0] == "pinky"
    assert names(taught, live("pinky")) == ["pinky"]


def test_a_long_clip_is_cut_down_to_the_gesture():
    clip = sign("zigzag", fps=15)
    waiting = next(look for look in clip if look.t > 0.95)
    kept = trimmed(joined(*[[waiting]] * 900, [look for look in clip if look.t >= waiting.t]))
    assert kept[-1].t <= LONGEST
    assert model("zigzag").judge(kept)[0] == "zigzag"


def test_following_a_stream_gives_the_fit_of_a_whole_clip():
    templates = [example.stroke for name in ("zigzag", "hook", "snap") for example in lesson(name).examples]
    run = Demonstration.of(HandPair.of(sign("hook", seed=5))).steps
    follower, fits = warping.OnlineDtw(warping.PackedTemplates(templates)), []
    for t, row in zip(run.t, run.rows, strict=True):
        follower.step(t, row)
        fits.append(follower.fits())
    whole = warping.fits([(one.weights, warping.distances(one.rows, run.rows)) for one in templates])
    assert np.min(fits, 0) == pytest.approx(whole, abs=0.01)


@settings(max_examples=25, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from([0, 0.01, 0.07, 0.3, 4]), st.integers(0, 2), st.integers(0, 60)),
        min_size=1,
        max_size=25,
    ),
    st.sampled_from([None, "pose", "motion"]),
)
def test_any_clip_with_a_hand_can_be_learned_and_judged(looks, kind):
    hands = [np.zeros((21, 3), np.float32), *(look.hands[0].points for look in sign("snap") if look.hands)]
    times = np.cumsum([pause for pause, _, _ in looks])
    clip = [
        Sighting(float(t), 640, 480, tuple(Hand(hands[which] + np.float32([200 * n, 0, 0]), n) for n in range(count)))
        for t, (_, count, which) in zip(times, looks, strict=True)
    ]
    if trimmed(clip):
        odd = TaughtGesture("odd", shots([clip, clip]), shots([clip]), kind)
        taught = model(odd, "zigzag")
        assert len(review(odd, taught.repertoire)) == 2
        assert 0 <= taught.judge(clip)[1] <= 1
        assert set(names(taught, clip, wake=False)) <= set(taught.labels)
