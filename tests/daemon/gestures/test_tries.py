from dataclasses import replace

import numpy as np
import pytest

from daemon.gestures.tries import judge_try
from pipelines.classifiers.kath.model import KathModel
from pipelines.classifiers.taught.gesture import TaughtGesture
from pipelines.classifiers.taught.hands import HandPair
from pipelines.classifiers.taught.model import TaughtModel
from pipelines.classifiers.taught.repertoire import Repertoire
from pipelines.core.sighting import Hand, Sighting
from pipelines.spotting.recogniser import RecogniserSettings
from pipelines.synthetic.performer import perform

SETTINGS = RecogniserSettings(mapped=frozenset({"swipe_left", "swipe_right", "thumb_up", "ok"}))


def tried(name, clip, model=None):
    return judge_try(name, clip, model or KathModel.shipped(), SETTINGS)


def made(gesture):
    return perform([gesture], wake=False, fps=15)


def languid(seed):
    """A swipe to the left that is too slow and short for the shipped model."""
    rng = np.random.default_rng(seed)
    hand = perform(["palm"], wake=False, seed=seed)[40].hands[0].points
    t = np.arange(0, 2.8, 1 / 15)
    across = np.interp(t, (0.6, 1.7 + rng.uniform(-0.1, 0.1)), (0, rng.uniform(115, 135)))
    hands = hand + across[:, None, None] * [1, 0, 0] + rng.normal(0, 0.7, (len(t), 21, 3))
    return [Sighting(at, 640, 480, (Hand(np.float32(points)),)) for at, points in zip(t, hands, strict=True)]


def test_a_way_that_is_missed_is_obeyed_after_two_tries_and_other_gestures_still_are():
    first = tried("swipe_left", languid(0))
    assert (first.obeyed, first.learnt) == (False, True)
    lesson = TaughtGesture("swipe_left", (HandPair.of(languid(0)), HandPair.of(languid(1))))
    adapted = TaughtModel(KathModel.shipped(), Repertoire([lesson]))
    assert tried("swipe_left", languid(2), adapted).obeyed
    assert all(tried(name, made(name), adapted).obeyed for name in SETTINGS.mapped)


@pytest.mark.parametrize(
    ("asked", "shown", "advice"),
    [("swipe_left", "swipe_right", "way|movement"), ("swipe_left", "ok", "movement"), ("thumb_up", "ok", "shape")],
)
def test_a_slip_is_not_learnt(asked, shown, advice):
    slip = tried(asked, made(shown))
    assert (slip.heard, slip.learnt) == ([shown], False)
    assert any(word in slip.advice for word in advice.split("|"))


def test_a_try_with_no_hand_says_so():
    assert "No hand" in tried("ok", [replace(sighting, hands=()) for sighting in made("ok")]).advice
