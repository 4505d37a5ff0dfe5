"""Real people, so that a model that only knows drawn hands cannot pass."""

from pathlib import Path

import pytest

from pipelines.core.events import Gesture, Wake
from pipelines.files.recording import read_recording
from pipelines.loop import Loop
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings

PEOPLE = Path(__file__).parents[2] / "fixtures" / "people"
CLIPS = sorted(PEOPLE.glob("*-*.jsonl.gz"))


def heard(sightings, **settings):
    loop = Loop(Recogniser(RecogniserSettings(**settings)))
    events = [event for outcome in (*map(loop.step, sightings), loop.finish()) for event in outcome.events]
    return [getattr(event, "name", "wake") for event in events if isinstance(event, Wake | Gesture)]


def label(path):
    return path.name.split("-")[1]


def test_a_woman_on_a_sofa_wakes_it_and_swipes_three_times():
    assert heard(read_recording(PEOPLE / "sofa.jsonl.gz")) == ["wake", "swipe_left", "swipe_left", "swipe_right"]


@pytest.mark.parametrize("path", CLIPS, ids=lambda path: path.name.partition(".")[0])
def test_flicks_and_throws_are_obeyed_and_other_movement_is_not(path):
    mapped = frozenset(label(other) for other in CLIPS if other.name[:3] == path.name[:3])
    commands = [name for name in heard(read_recording(path), wake=False, mapped=mapped) if name in mapped]
    assert commands == ([] if label(path) == "none" else [label(path)])
