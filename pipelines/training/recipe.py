"""How the shipped model is made: from the real data sets whose terms allow it, and the drawn hand for the rest.

python -m pipelines.training.recipe DATA_FOLDER
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from pipelines.classifiers.kath.classifier import Classifier
from pipelines.classifiers.kath.model import SHIPPED, KathModel
from pipelines.core.vocabulary import GESTURES, MOTIONS, NONE, POSES
from pipelines.files.inputs import track_clip
from pipelines.files.models import save_model
from pipelines.synthetic import streams
from pipelines.tracking.networks import Networks
from pipelines.training import augment, rereading
from pipelines.training.committee import CommitteeSchedule
from pipelines.training.corpus import Corpus, load_corpus
from pipelines.training.fitting import fit_classifier
from pipelines.training.kath import CLIP_LAYOUT, POSE_LAYOUT, STREAM_LAYOUT
from pipelines.training.linear import LinearSchedule
from pipelines.training.marked import MarkedSeries
from pipelines.training.samples import Sample, clip_sample, pose_sample, stream_samples
from pipelines.training.sources import Sources

POSE_ROUNDS, CLIP_ROUNDS, STREAM_ROUNDS = 1200, 1000, 520  # each round has examples of every gesture
CLIP_SCHEDULE, STREAM_SCHEDULE = CommitteeSchedule(epochs=6), CommitteeSchedule()
# The motions that homes map most, which get most of the examples.
_COMMON = (*(f"swipe_{way}" for way in ("left", "right", "up", "down") * 2), "wave", "push", "circle_cw", "circle_ccw")


def _poses(corpus: Corpus, rng: Generator) -> Iterator[Sample]:
    sources, networks = Sources(corpus, rng), Networks()
    photos = [take for take in corpus.photos if take.label in (*POSES, NONE)]
    held = [take for take in (*corpus.clips, *corpus.streams) if take.label in POSES]
    painted = [(name, rereading.painted(name, networks, rng)) for name in (*POSES, None, None) * (POSE_ROUNDS // 12)]
    for _ in range(POSE_ROUNDS):
        for name in (*POSES, None, None, None):
            yield pose_sample(name or NONE, streams.still_hands(name, 1, rng)[0].astype(np.float32), rng)
        for name, points in (sources.pick(painted) for _ in range(4)):
            yield pose_sample(name or NONE, points, rng)
        for photo in (sources.pick(photos) for _ in range(14)):
            points = rng.choice(photo.series.track.points)
            if photo.label in ("palm", "four") and rng.random() < 0.5:
                points = augment.leaning(points, rng.uniform(-45, 45))
            yield pose_sample(photo.label, points, rng)
        for take in (sources.pick(held) for _ in range(2 if held else 0)):
            mark, track = next(mark for mark in take.series.marks if mark.name == take.label), take.series.track
            if len(shown := track.points[track.seen & (track.t > mark.start + 0.1) & (track.t <= mark.end)]):
                yield pose_sample(take.label, rng.choice(shown), rng)
        for piece in (sources.unbroken(marked=False) for _ in range(3)):
            if not piece.marks and piece.track.seen.any():
                yield pose_sample(NONE, rng.choice(piece.track.points[piece.track.seen]), rng)


def _clips(corpus: Corpus, rng: Generator) -> Iterator[Sample]:
    """Without ordinary footage: it is the stream classifier that says whether a clip has any gesture."""
    sources = Sources(corpus, rng)
    for _ in range(CLIP_ROUNDS):
        for name in (*GESTURES, *_COMMON[:4], NONE, NONE):
            take = sources.shown(name)
            labels: tuple[str, ...] = (name,)
            track = take.track
            for mark in (mark for mark in take.marks if mark.name in GESTURES):
                before, after = rng.uniform(0.05, 1.6, 2)
                track = track[(track.t > mark.start - before) & (track.t < mark.end + after)]
                labels = (mark.name, *(other for other in mark.alike if other != NONE))
            if track.seen.sum() > 3:
                yield clip_sample(labels, augment.misread(track, rng) if rng.random() < 0.3 else track, rng)


def _streams(corpus: Corpus, rng: Generator) -> Iterator[Sample]:
    sources = Sources(corpus, rng)

    def samples(take: MarkedSeries, others: int) -> Iterator[Sample]:
        if rng.random() < 0.3:
            take = replace(take, track=augment.misread(take.track, rng))
        return stream_samples(take.mirrored() if rng.random() < 0.5 else take, rng, 3, others)

    for _ in range(STREAM_ROUNDS):
        for name in (*MOTIONS, *_COMMON):
            yield from samples(sources.motion(name), 5)
        for name in (*streams.SWEEPS, "swipe_up", "push"):
            yield from samples(sources.woken(name), 5)
        for _ in range(3):
            yield from samples(sources.arm(), 5)
        yield from samples(sources.unbroken(marked=True), 4)
        # Raising and lowering the hand are far commoner than any gesture, and look like some.
        for _ in range(7):
            yield from samples(sources.posing(), 8)
        for pose in (None, "palm", "palm", sources.pick(list(POSES))):
            yield from samples(sources.drawn(pose), 7)
        for name in (NONE, sources.pick(["ok", "thumb_up", "one", "two", "three"])):
            yield from samples(sources.real(name), 5) if sources.has(name) else ()
        for _ in range(8):
            yield from samples(sources.unbroken(marked=False), 7)


def fit_poses(corpus: Corpus, rng: Generator) -> Classifier:
    return fit_classifier(_poses(corpus, rng), POSE_LAYOUT, LinearSchedule(), rng)


def fit_clips(corpus: Corpus, rng: Generator) -> Classifier:
    return fit_classifier(_clips(corpus, rng), CLIP_LAYOUT, CLIP_SCHEDULE, rng)


def fit_streams(corpus: Corpus, rng: Generator) -> Classifier:
    return fit_classifier(_streams(corpus, rng), STREAM_LAYOUT, STREAM_SCHEDULE, rng)


def train_shipped(corpus: Corpus, seed: int = 0) -> KathModel:
    return KathModel(*(fit(corpus, np.random.default_rng(seed)) for fit in (fit_poses, fit_clips, fit_streams)))


if __name__ == "__main__":
    save_model(train_shipped(load_corpus(Path(sys.argv[1]), track_clip)), SHIPPED)
