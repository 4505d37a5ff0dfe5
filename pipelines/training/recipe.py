"""How the shipped model is made: from the jointed hand, and from the real data sets whose terms allow it.

python -m pipelines.training.recipe DATA_FOLDER
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from pipelines.classifiers.kath import committee
from pipelines.classifiers.kath.classifier import Classifier, Sample
from pipelines.classifiers.kath.graph import Layout
from pipelines.classifiers.kath.linear import Schedule
from pipelines.classifiers.kath.model import SHIPPED, KathModel
from pipelines.core.arrays import save_arrays
from pipelines.core.sighting import Sighting
from pipelines.core.vocabulary import GESTURES, MOTIONS, NONE, POSES
from pipelines.features import shape
from pipelines.features.raised import raised_track
from pipelines.features.series import LandmarkSeries
from pipelines.files.datasets import Example, read_dataset
from pipelines.files.datasets.example import is_photo
from pipelines.files.inputs import track_clip
from pipelines.files.photos import read_photo
from pipelines.synthetic import streams
from pipelines.tracking.networks import Networks
from pipelines.training import augment, rereading
from pipelines.training import kath as training
from pipelines.training.kath import MarkedSeries
from pipelines.training.likeness import Likeness

SETS = ("webcam25", "zooms", "ipn-clips", "hagrid", "everyday", "rooms")
POSE_ROUNDS, CLIP_ROUNDS, STREAM_ROUNDS = 1200, 900, 500  # each round has examples of every gesture
FAR_READINGS = 5  # of each photo
COMMITTEE_LAYOUT = Layout(views=8, width=2, cuts=(0.35, 0.58, 0.72, 0.82, 0.91))
Labelled = Sequence[tuple[str, LandmarkSeries]]
Sets = Mapping[str, Labelled]
_RING = shape.NAMES.index("ring_reach")


def load_tracks(examples: Iterable[Example], sightings_of: Callable[[Example], Sequence[Sighting]]) -> Labelled:
    """A photo gives several tracks of one look: as it is, and as if from across a room."""
    networks, rng, labelled = Networks(), np.random.default_rng(0), []
    for example in examples:
        tracks = [track := raised_track(sightings_of(example))]
        if is_photo(example.path) and track.seen.any():
            photo = read_photo(example.path)
            far = (rereading.from_afar(photo, track.points[0], networks, rng) for _ in range(FAR_READINGS))
            tracks = tracks * FAR_READINGS + [replace(track, points=points[None]) for points in far]
        labelled += [(example.label, one) for one in tracks]
    return labelled


def _pick(items: Sequence[object], rng: Generator) -> int:
    return int(rng.integers(len(items)))


def _zoom_label(label: str, track: LandmarkSeries) -> str:
    """`zooms` mixes finger zooms with full-hand ones, which are `open` and `close` here."""
    ring = track.measured().values[:, _RING]
    full_hand = np.ptp(ring) > 0.3 and ring.max() > 1.45
    return {"zoom_in": "open", "zoom_out": "close"}[label] if full_hand else label


def _gestures(sets: Sets) -> Labelled:
    """The real clips of built-in gestures."""
    clips = [(_zoom_label(label, track), track) for label, track in sets.get("zooms", ())]
    clips += [*sets.get("webcam25", ()), *list(sets.get("ipn-clips", ())) * 6]  # few clips, but many people
    return [(label, track) for label, track in clips if label in (*GESTURES, NONE) and track.seen.sum() > 4]


def _ordinary(sets: Sets) -> list[LandmarkSeries]:
    """Real hands that give no command, in pieces of a few seconds."""
    tracks = [track for name in ("everyday", "rooms") for _, track in sets.get(name, ())]
    pieces = [track[(track.t >= at) & (track.t < at + 4)] for track in tracks for at in np.arange(0, track.t[-1], 2.5)]
    return [piece for piece in pieces if piece.seen.sum() > 10]


def _likeness(sets: Sets, rng: Generator) -> Likeness:
    return Likeness(([track for _, track in labelled] for labelled in sets.values()), rng)


def _drawn(name: str, likeness: Likeness, rng: Generator, *, alone: bool = False) -> MarkedSeries:
    stream = streams.stream(None if name == NONE else name, rng, alone=alone)
    if stream.marks and not name.endswith("_up") and rng.random() < 0.25:  # the hand is found only as it arrives
        found = stream.marks[-1].start - rng.uniform(0, 0.3)
        earlier = stream.marks[-2].end + rng.uniform(0.1, 0.5) if len(stream.marks) > 1 else -np.inf
        stream.seen[:] &= (stream.t > found) | (stream.t < earlier)
    return _take(stream, likeness, rng)


def _take(stream: streams.Stream, likeness: Likeness, rng: Generator) -> MarkedSeries:
    flow = np.zeros((len(stream.t), 3), np.float32)
    return MarkedSeries(
        likeness.match_real(LandmarkSeries(stream.t, stream.seen, stream.points.astype(np.float32), flow), rng),
        stream.marks,
    )


def _poses(sets: Sets, rounds: int, rng: Generator) -> Iterator[Sample]:
    photos = [(label, track.points) for label, track in sets.get("hagrid", ()) if track.seen.any()]
    clips = [(label, track.points[track.seen]) for label, track in _gestures(sets) if label in POSES]
    ordinary = _ordinary(sets)
    networks = Networks()
    painted = [
        (name, rereading.painted(name, networks, rng)[None])
        for _ in range(rounds // 12)
        for name in (*POSES, None, None)
    ]
    for _ in range(rounds):
        for name in (*POSES, None, None, None):
            yield from training.pose_samples(name or NONE, streams.still_hands(name, 1, rng).astype(np.float32), rng)
        for _ in range(4):
            name, points = painted[_pick(painted, rng)]
            yield from training.pose_samples(name or NONE, points, rng)
        for _ in range(14 if photos else 0):
            label, points = photos[_pick(photos, rng)]
            if label in ("palm", "four") and rng.random() < 0.5:
                points = augment.leaning(points, rng.uniform(-45, 45))
            yield from training.pose_samples(label if label in POSES else NONE, points, rng)
        if clips:
            label, points = clips[_pick(clips, rng)]
            yield from training.pose_samples(label, points[None, int(len(points) * rng.uniform(0.45, 0.7))], rng)
        for _ in range(3 if ordinary else 0):
            piece = ordinary[_pick(ordinary, rng)]
            yield from training.pose_samples(NONE, rng.choice(piece.points[piece.seen], 1), rng)


def _clips(sets: Sets, rounds: int, rng: Generator) -> Iterator[Sample]:
    """Without ordinary footage: it is the stream classifier that says whether a clip has any gesture."""
    real, likeness = _gestures(sets), _likeness(sets, rng)
    for _ in range(rounds):
        for name in (*GESTURES, NONE, NONE):
            take = _drawn(name, likeness, rng, alone=True)
            track = take.track
            for mark in take.marks:
                before, after = rng.uniform(0, 1.4, 2)
                track = track[(track.t > mark.start - before) & (track.t < mark.end + after)]
            if track.seen.sum() > 3:
                yield training.clip_sample(name, track, rng)
        for _ in range(min(len(real) // 100, 10)):
            label, track = real[_pick(real, rng)]
            yield training.clip_sample(label, training.trimmed(track, rng), rng)


def _streams(sets: Sets, real: Sequence[MarkedSeries], rounds: int, rng: Generator) -> Iterator[Sample]:
    ordinary, likeness = _ordinary(sets), _likeness(sets, rng)

    def samples(take: MarkedSeries, due: int, others: int) -> Iterator[Sample]:
        motions = MarkedSeries(take.track, tuple(mark for mark in take.marks if mark.name in MOTIONS))
        return training.stream_samples(motions.mirrored() if rng.random() < 0.5 else motions, rng, due, others)

    def context() -> LandmarkSeries | None:
        """The waking palm, cut off while it is held, or nothing."""
        if rng.random() < 0.5:
            return None
        take = _drawn("palm", likeness, rng, alone=True)
        return take.track[take.track.t < take.marks[0].end]

    for _ in range(rounds):
        for name in MOTIONS:
            yield from samples(_drawn(name, likeness, rng), 3, 3)
        for name in (*streams.SWEEPS, "swipe_up"):  # which has every raising of the hand against it
            yield from samples(_take(streams.woken_sweep(name, rng), likeness, rng), 3, 5)
        # Raising and lowering the hand are far commoner than any gesture, and look like some.
        for name in (NONE, NONE, "palm", "palm", "palm", "two", "two", "one", *rng.choice(list(POSES), 3)):
            take = _drawn(str(name), likeness, rng)
            yield from samples(training.time_warp(take, context(), rng) if rng.random() < 0.4 else take, 0, 8)
        for _ in range(min(len(real) // 100, 14)):
            yield from samples(training.time_warp(real[_pick(real, rng)], context(), rng), 3, 4)
        for _ in range(5 if ordinary else 0):
            yield from samples(training.time_warp(MarkedSeries(ordinary[_pick(ordinary, rng)]), None, rng), 0, 6)


def fit_poses(sets: Sets, rng: Generator) -> Classifier:
    return Classifier.fit(_poses(sets, POSE_ROUNDS, rng), training.POSE_LAYOUT, Schedule(), rng)


def fit_clips(sets: Sets, rng: Generator) -> Classifier:
    return Classifier.fit(_clips(sets, CLIP_ROUNDS, rng), training.CLIP_LAYOUT, Schedule(), rng)


def fit_streams(sets: Sets, rng: Generator) -> Classifier:
    """Real clips do not say where their strokes end, so a spotter trained on the jointed hand finds that first."""
    finder = Classifier.fit(_streams({}, [], STREAM_ROUNDS // 10, rng), training.STREAM_LAYOUT, Schedule(), rng)
    real = [
        training.find_stroke(label if label in MOTIONS else NONE, track, finder) for label, track in _gestures(sets)
    ]
    samples = _streams(sets, real, STREAM_ROUNDS, rng)
    return Classifier.fit(samples, COMMITTEE_LAYOUT, committee.Schedule(), rng)


def train_shipped(sets: Sets, seed: int = 0) -> KathModel:
    """Any of the sets may be missing, which is how the benchmarks keep one back."""
    return KathModel(*(fit(sets, np.random.default_rng(seed)) for fit in (fit_poses, fit_clips, fit_streams)))


if __name__ == "__main__":
    model = train_shipped(
        {name: load_tracks(read_dataset(Path(sys.argv[1], name)), lambda one: track_clip(one.path)) for name in SETS}
    )
    save_arrays(SHIPPED, model.method, model.arrays())
