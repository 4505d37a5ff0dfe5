from dataclasses import replace

import numpy as np
import pytest

from pipelines.classifiers.kath import fuzzy, trees
from pipelines.classifiers.kath.classifier import Classifier
from pipelines.classifiers.kath.graph import Graph, Layout
from pipelines.classifiers.kath.model import KathModel
from pipelines.core.errors import InputError
from pipelines.core.sighting import Hand
from pipelines.core.vocabulary import GESTURES
from pipelines.features import bezier, orientation, shape
from pipelines.features.raised import raised_track
from pipelines.synthetic.performer import perform
from pipelines.training.committee import CommitteeSchedule
from pipelines.training.fitting import fit_classifier
from pipelines.training.kath import train_kath
from pipelines.training.likeness import Likeness
from pipelines.training.options import Training


def held(pose, seed=0):
    return perform([pose], wake=False, seed=seed)[40]


def measures(pose):
    return dict(zip(shape.NAMES, shape.measure(held(pose).hands[0].points[None])[0], strict=False))


def test_recursive_indexing_gives_the_leaves_of_a_worked_example():
    labels = np.array([1, 2, 1, 3])
    table = trees.traversal_table(labels, np.array([0, 1, 1, 2, 1, 3]), np.array([1, 0, 2, 1, 3, 1]), width=2)
    assert table.tolist() == [[1, 4], [0, 2], [1, 4], [1, 4], [4, 4]]
    with_dummy = np.append(labels, 0)
    assert with_dummy[trees.leaves(table, 2)].tolist() == [[2, 0], [1, 1], [2, 0], [2, 0]]
    assert with_dummy[trees.leaves(table, 3)].tolist() == [[1, 1, 0, 0], [2, 0, 2, 0], [1, 1, 0, 0], [1, 1, 0, 0]]


def test_a_later_stroke_has_the_same_patterns_and_a_reversed_one_does_not():
    def stroke(at, way):
        bump = np.exp(-(((np.arange(40) - at) / 2.0) ** 2))
        return np.stack([way * bump, np.roll(bump, 2), -np.roll(bump, 4)], 1).astype(np.float32)

    graph = Graph.draw(np.array([stroke(18, 1), stroke(18, -1)]), Layout(8, 2), np.random.default_rng(0))
    first = graph.patterns(stroke(16, 1))
    assert (first == graph.patterns(stroke(20, 1))).all()
    assert (first != graph.patterns(stroke(16, -1))).any()


def test_a_channel_that_never_varies_is_dropped():
    tables = np.random.default_rng(0).random((20, 4, 3), np.float32)
    tables[..., 1] = 7
    assert Graph.draw(tables, Layout(2, 2), np.random.default_rng(0)).channels.tolist() == [0, 2]


def test_membership_of_high_rises_smoothly_with_the_value():
    values = np.linspace(0, 1, 50, dtype=np.float32)[:, None]
    high = (fuzzy.terms(values, fuzzy.boundaries(values, 32, np.random.default_rng(0))) == 2).mean(0)[:, 0]
    assert (high[0], high[-1]) == (0, 1)
    assert 0 <= np.diff(high).min() <= np.diff(high).max() < 0.2


def test_a_bezier_fit_recovers_its_control_points():
    u = np.linspace(0, 1, 7)[:, None]
    curve = (1 - u) ** 2 * [1, 1] + 2 * u * (1 - u) * [3, 5] + u**2 * [5, 1]
    assert np.allclose(bezier.chord_and_bow(curve.astype(np.float32)), [[4, 0], [0, 4]], atol=1e-4)


def test_a_vector_votes_for_its_two_nearest_directions():
    assert orientation.votes(np.array([3, -4], np.float32)).tolist() == [3, 0, 0, 4]


def test_the_point_cloud_counts_stretched_fingers():
    assert [measures(pose)["cloud_crossings"] for pose in ("one", "rock")] == [1, 2]
    assert measures("palm")["cloud_crossings"] >= 4


def test_shape_does_not_depend_on_place_or_size():
    points = held("ok").hands[0].points
    near, far = shape.measure(np.array([points, points * 0.25 + np.float32([300, 20, 0])]))[:, : len(shape.NAMES)]
    assert np.allclose(near, far, atol=0.01)


@pytest.mark.parametrize("gesture", GESTURES)
def test_the_shipped_model_names_each_drawn_clip(gesture):
    assert KathModel.shipped().judge(perform([gesture], wake=False, fps=15))[0] == gesture


def test_a_forced_choice_is_from_the_list_unless_there_is_no_hand():
    model, clip = KathModel.shipped(), perform(["swipe_left"], wake=False)
    assert model.judge(clip, among=["fist", "ok"])[0] in ("fist", "ok")
    assert model.judge(clip[:2], among=["fist", "ok"]) == (None, 0.0)


def test_a_model_learns_its_own_labels_and_survives_storage():
    examples = [(label, [held(pose, seed)]) for label, pose in (("a", "two"), ("b", "rock")) for seed in range(3)]
    model = KathModel.from_arrays(train_kath(examples, Training()).arrays())
    assert [model.judge([held(pose, 9)])[0] for pose in ("two", "rock")] == ["a", "b"]


def test_a_committee_learns_what_no_single_pattern_shows_and_survives_storage():
    """Whether the first and the last step agree, which lie further apart than any arc."""
    pytest.importorskip("torch")
    rng = np.random.default_rng(0)

    def sample():
        ends = rng.choice([-1, 1], 2)
        table = rng.normal(0, 0.1, (30, 3))
        table[:5] += ends[0]
        table[-5:] += ends[1]
        return table.astype(np.float32), ("same" if ends[0] == ends[1] else "opposite",)

    fitted = fit_classifier([sample() for _ in range(500)], Layout(4, 2, (0.5,)), CommitteeSchedule(members=2), rng)
    stored = Classifier.from_arrays(fitted.arrays())
    assert all(
        stored.probabilities(table)[stored.labels.index(right)] > 0.9
        for table, (right,) in (sample() for _ in range(20))
    )


def test_a_drawn_hand_takes_on_the_build_of_a_real_one_and_keeps_its_path():
    drawn = raised_track(perform(["swipe_left"], wake=False))
    drawn = drawn[drawn.seen]
    longer = drawn.points.copy()
    longer[:, 20] += 0.8 * (longer[:, 20] - longer[:, 19])
    rng = np.random.default_rng(0)
    match_real = Likeness([[replace(drawn, points=longer * 0.3)]], rng).match_real(drawn, np.random.default_rng(2))
    little = shape.NAMES.index("little_reach")
    before, after, real = (shape.measure(points) for points in (drawn.points, match_real.points, longer))
    assert np.median(after[:, little]) == pytest.approx(np.median(real[:, little]), abs=0.03)
    assert np.median(after[:, little]) > np.median(before[:, little]) + 0.1
    assert np.allclose(after[:, shape.X], before[:, shape.X], atol=5)


def test_a_clip_is_judged_by_the_hand_that_moves_not_one_that_rests_beside_it():
    resting = Hand(held("fist").hands[0].points + np.float32([-220, -40, 0]), 1)
    clip = [replace(look, hands=(*look.hands, resting)) for look in perform(["swipe_left"], wake=False, fps=15)]
    assert KathModel.shipped().judge(clip)[0] == "swipe_left"


def test_a_model_for_other_features_is_refused():
    with pytest.raises(InputError, match="version 99"):
        KathModel.from_arrays({"features": np.array(99)})
