"""The recipe's parts, on the few real recordings that the tests have."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pipelines.classifiers.kath.model import KathModel
from pipelines.core import geometry
from pipelines.core.mark import Mark, right_answers
from pipelines.core.vocabulary import GESTURES, HEADINGS, MEANT, NONE, POSES
from pipelines.features.raised import raised_track
from pipelines.features.series import LandmarkSeries
from pipelines.features.strokes import find_gesture, goes_its_way
from pipelines.files.recording import read_recording
from pipelines.synthetic import streams
from pipelines.synthetic.performer import perform
from pipelines.training import recipe, restyle
from pipelines.training.arms import ArmPath
from pipelines.training.committee import CommitteeSchedule
from pipelines.training.corpus import Corpus, Take
from pipelines.training.marked import MarkedSeries
from pipelines.training.scenes import RESTING

PEOPLE = Path(__file__).parents[2] / "fixtures" / "people"


def real(name):
    return MarkedSeries.of(name.split("-")[1], raised_track(list(read_recording(PEOPLE / f"{name}.jsonl.gz"))))


def small_corpus():
    rng = np.random.default_rng(0)

    def photo(label):
        hands = streams.still_hands(label if label in POSES else None, 2, rng)
        return Take("photos", "", label, MarkedSeries(LandmarkSeries.plain(np.arange(2.0), np.ones(2, bool), hands)))

    names = [path.name.partition(".")[0] for path in sorted(PEOPLE.glob("*-1.jsonl.gz"))]
    takes = [Take("clips", name, name.split("-")[1], real(name)) for name in names]
    t = np.linspace(0, 3, 40)
    raised = ArmPath(t, np.stack([0 * t, 5 - 5 * np.sin(t)], 1).astype(np.float32), Mark(NONE, 1, 2, 2))
    ordinary = [take for take in takes if take.label == NONE]
    return Corpus(takes, ordinary, [photo(label) for label in (*POSES, NONE, RESTING)], [raised])


def test_a_short_recipe_gives_a_model_of_every_gesture(monkeypatch):
    pytest.importorskip("torch")
    for name, rounds in (("POSE_ROUNDS", 12), ("CLIP_ROUNDS", 8), ("STREAM_ROUNDS", 3)):
        monkeypatch.setattr(recipe, name, rounds)
    for name in ("POSE_LAYOUT", "CLIP_LAYOUT", "STREAM_LAYOUT"):
        monkeypatch.setattr(recipe, name, replace(getattr(recipe, name), views=1))
    for name in ("CLIP_SCHEDULE", "STREAM_SCHEDULE"):
        monkeypatch.setattr(recipe, name, CommitteeSchedule(members=1, sums=12, hidden=32, batch=24))
    model = KathModel.from_arrays(recipe.train_shipped(small_corpus()).arrays())
    assert set(model.labels) == set(GESTURES)
    for swipe in ("swipe_left", "swipe_right"):
        assert model.judge(perform([swipe], wake=False, seed=1), ["swipe_left", "swipe_right"])[0] == swipe


def test_a_stroke_is_marked_where_the_hand_goes_its_way():
    t = np.arange(0, 3, 1 / 30)
    hand = streams.still_hands("palm", 1, np.random.default_rng(0))
    path = np.interp(t, (0.5, 0.9, 1.3, 1.6, 2.0, 2.8), (0, -1, -1, 2, 2, 0))  # making room, the stroke, the return
    trail = LandmarkSeries.plain(t, np.ones(len(t), bool), hand + path[:, None, None] * [1, 0, 0]).measured()
    mark = find_gesture("swipe_left", trail)
    assert (mark.start, mark.end) == pytest.approx((1.3, 1.6), abs=0.05)
    assert goes_its_way(mark, trail)
    assert not goes_its_way(find_gesture("swipe_up", trail), trail)


@pytest.mark.parametrize("way", ["right", "up"])
def test_a_real_stroke_can_be_turned_another_way(way):
    turned = restyle.aimed(real("ipn-swipe_left-1"), way, np.random.default_rng(0))
    [mark], track = turned.marks, turned.track
    first, last = geometry.centre(track.points[track.t.searchsorted((mark.start, mark.end))])[:, :2]
    assert mark.name == f"swipe_{way}"
    assert (last - first) @ HEADINGS[mark.name] > 0.7 * np.linalg.norm(last - first)


def test_either_answer_is_right_only_where_nobody_could_tell():
    marks = [Mark("push", 1, 1.5, 1.5), Mark("ok", 3, 4, 4)]
    answers = [right_answers(marks, t) for t in (1.1, 1.5, 1.7, 2.0, 2.4, 3.5)]
    assert answers == [(NONE,), (NONE, "push"), ("push",), (NONE, "push"), (NONE,), (MEANT,)]
