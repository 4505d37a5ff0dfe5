from pathlib import Path

import pytest

from pipelines.core.box import Box
from pipelines.core.errors import InputError
from pipelines.core.events import Gesture, Wake
from pipelines.files.datasets import Example
from pipelines.training.scoring.answers import Confusion
from pipelines.training.scoring.boxes import score_boxes
from pipelines.training.scoring.folds import divide
from pipelines.training.scoring.streams import Performed, StreamScore, levenshtein, score_stream


def test_precision_recall_and_f1_count_no_answer_as_a_miss():
    confusion = Confusion.of([("a", "a"), ("a", "a"), ("a", "b"), ("a", None), ("b", "b")])
    a, b = confusion.classes
    assert (confusion.accuracy, confusion.labels) == (0.6, ("a", "b", "none"))
    assert (a.precision, a.recall, a.f1) == pytest.approx((1, 0.5, 2 / 3))
    assert (b.precision, b.recall) == (0.5, 1)


def test_levenshtein_counts_insertions_deletions_and_changes():
    assert [levenshtein(a, b) for a, b in (("kitten", "sitting"), ("", "ab"), ("ab", ""), ("ab", "ab"))] == [3, 2, 2, 0]


def test_a_stream_counts_right_opposite_missed_and_stray_events():
    strokes = [Performed("swipe_left", 1, 2), Performed("swipe_left", 5, 6), Performed("push", 9, 10)]
    said = [(2.1, "swipe_left"), (6.3, "swipe_left"), (6.8, "swipe_right"), (20, "fist")]
    score = score_stream(strokes, [Wake(0), *(Gesture(t, name, 1) for t, name in said)], 1800)
    assert (score.exact, score.opposite, score.missed, score.wakes) == (1, 1, 1, 1)
    assert (score.false_per_hour, score.levenshtein_accuracy, score.delay(50)) == pytest.approx((4, 1 / 3, 0.2))
    assert sum([score, score], StreamScore()).false_events == 4


def test_a_late_event_answers_its_own_stroke_though_the_next_has_begun():
    strokes = [Performed("push", 1, 2), Performed("push", 2.1, 3)]
    assert score_stream(strokes, [Gesture(2.2, "push", 1), Gesture(3.2, "push", 1)], 5).exact == 2


def test_average_precision_punishes_a_confident_false_box_and_a_second_box_on_one_hand():
    hand, elsewhere = (0.5, 0.5, 0.2, 0.2), (0.1, 0.1, 0.2, 0.2)
    score = score_boxes(
        [
            ([Box("a", *hand)], [Box("a", *elsewhere, 0.9), Box("a", 0.5, 0.5, 0.2, 0.16, 0.8), Box("a", *hand, 0.7)]),
            ([Box("b", *hand)], [Box("a", *hand, 0.1)]),
        ]
    )
    assert (score.mean_average_precision, score.mean_overlap) == pytest.approx((0.25, 0.8))


def examples(people, split=("",)):
    return [Example(Path(str(n)), "ab"[n % 2], people[n % len(people)], split=split[n % len(split)]) for n in range(30)]


@pytest.mark.parametrize(("folds", "rounds"), [(None, 5), (2, 2)])
def test_no_person_is_on_both_sides_of_a_fold(folds, rounds):
    division = divide(examples("vwxyz"), folds)
    assert len(division.rounds) == rounds
    assert len({(example.person, fold) for example, fold in division.folds.items()}) == 5


def test_a_set_without_people_falls_back_to_balanced_folds_and_says_that_they_flatter():
    division = divide(examples([""]))
    assert "flatters" in division.caveat
    assert len({(example.label, fold) for example, fold in division.folds.items()}) == 10


def test_a_set_without_people_uses_its_own_split():
    division = divide(examples([""], ("train", "train", "test")))
    assert [example.split for example in division.folds] == ["test"] * 10
    with pytest.raises(InputError, match="no official split"):
        divide(examples("xy"), official=True)
