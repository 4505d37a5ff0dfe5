"""Memory grows with a clip's length, and not with its square."""

import tracemalloc
from dataclasses import replace

from daemon.gestures.clips import pack
from pipelines.classifiers.kath.model import KathModel
from pipelines.core.sighting import Sighting
from pipelines.files.recording import write_recording
from tests.rigs.daemon import handcue
from tests.rigs.signs import joined, sign

MOST_BYTES = 50e6  # a table of every look against every other would take several times this


def traced(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_an_example_is_cut_from_five_minutes_in_little_memory():
    clip = joined(*[sign("zigzag")] * 75)
    packed, peak = traced(lambda: pack(clip, "a long clip"))
    assert 5 < packed.clip.seconds <= 10
    assert peak < MOST_BYTES


def test_thousands_of_frames_are_classified_in_little_memory():
    clip, model = sign("thumb_up", fps=800), KathModel.shipped()
    (gesture, _), peak = traced(lambda: model.judge(clip))
    assert gesture == "thumb_up"
    assert peak < MOST_BYTES


def test_a_clip_of_days_is_refused_by_name(tmp_path):
    clip = sign("zigzag")
    write_recording(path := tmp_path / "days.jsonl", [*clip, replace(clip[30], t=1e6), Sighting(2e6, 640, 480)])
    refused = handcue("classify", path)
    assert refused.returncode == 1
    assert "days.jsonl is over the limit of 2 hours" in refused.stderr
