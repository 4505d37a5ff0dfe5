"""KATH on a user's own data set. It needs nothing beyond the base install."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from pipelines.classifiers.kath.classifier import Classifier
from pipelines.classifiers.kath.graph import Layout
from pipelines.classifiers.kath.model import KathModel
from pipelines.core.errors import InputError
from pipelines.core.sighting import Floats, Sighting
from pipelines.core.vocabulary import GESTURES, MIRRORED, NONE
from pipelines.features import channels
from pipelines.features.raised import raised_track
from pipelines.features.series import LandmarkSeries
from pipelines.training import augment
from pipelines.training.fitting import fit_classifier
from pipelines.training.linear import LinearSchedule
from pipelines.training.marked import MarkedSeries
from pipelines.training.options import Training
from pipelines.training.samples import Sample, pose_sample, stream_samples
from pipelines.training.stage import Stage, matched

POSE_LAYOUT = Layout(views=48, width=2)
CLIP_LAYOUT = Layout(views=4, width=2, cuts=(0.22, 0.42, 0.6, 0.78))
STREAM_LAYOUT = Layout(views=8, width=2, cuts=(0.35, 0.58, 0.72, 0.82, 0.91))
SMALL_SET_LAYOUT = Layout(views=12, width=2, cuts=(0.5,))  # finer parts of time need more examples
EXACT_LIMIT = 5000  # samples
Clips = Sequence[tuple[str, LandmarkSeries]]


def _mirrors(clips: Clips) -> bool:
    """Whether it is known what each of these motions becomes in a mirror."""
    labels = {label for label, _ in clips}
    return all(label in (NONE, *GESTURES) and MIRRORED.get(label, label) in labels for label in labels)


def _rounds(count: int, wanted: int, rng: Generator) -> Iterator[int]:
    """Goes through `count` examples in mixed order: twice, or as often as gives about `wanted` samples."""
    for _ in range(int(np.clip(wanted // count, 2, 40))):
        yield from rng.permutation(count)


def varied_poses(photos: Sequence[tuple[str, Floats]], rng: Generator) -> Iterator[Sample]:
    return (pose_sample(*photos[i], rng) for i in _rounds(len(photos), 16_000, rng))


def varied_clips(clips: Clips, rng: Generator) -> Iterator[Sample]:
    """Each clip as it is, and then cut shorter and turned a little, as often as an exact fit has room for."""
    mirror = _mirrors(clips)
    for copy in range(int(np.clip(EXACT_LIMIT // len(clips), 2, 12))):
        for i in rng.permutation(len(clips)):
            label, track = clips[i]
            if copy:
                first, last = (0.25 * len(track.t) * rng.random(2)).astype(int)
                track = augment.varied(track[first : len(track.t) - last], rng, 6)
            if copy % 4 == 3:
                track = augment.filmed(track, rng)
            if mirror and copy % 2:
                label, track = MIRRORED.get(label, label), track.mirrored()
            yield channels.whole(track.measured()), (label,)


def _fit_clips(clips: Clips, rng: Generator) -> Classifier:
    if 2 * len(clips) <= EXACT_LIMIT:
        return fit_classifier(varied_clips(clips, rng), SMALL_SET_LAYOUT, None, rng)
    return fit_classifier(varied_clips(clips, rng), CLIP_LAYOUT, LinearSchedule(), rng)


def _staged(take: MarkedSeries, before: MarkedSeries, rng: Generator) -> MarkedSeries:
    """At another pace, with the hand coming from where another clip left it, and staying a moment after."""
    take = take.paced(float(np.exp(rng.normal(0.1, 0.22))))
    points = augment.turned(take.track.points, rng)
    start = points[0].mean(0) + np.array([*rng.normal(0, 1, 2), 0], np.float32)
    stage = Stage(matched(before.track.points[-1], points[0], start), rng)
    stage.wait(rng.uniform(0, 0.6), seen=(seen := rng.random() < 0.5))
    stage.reach(points[0], rng.uniform(2, 6), seen=seen)
    stage.play(replace(take, track=replace(take.track, points=points)))
    stage.wait(0.5, seen=bool(take.track.seen[-1]) and rng.random() < 0.7)
    return stage.finished(np.full(2, np.nan, np.float32))


def _fit_streams(clips: Clips, rng: Generator) -> Classifier:
    mirror, takes = _mirrors(clips), [MarkedSeries.of(*clip) for clip in clips]

    def samples() -> Iterator[Sample]:
        for i in _rounds(len(takes), 4000, rng):
            take = _staged(takes[i], takes[rng.integers(len(takes))], rng)
            yield from stream_samples(take.mirrored() if mirror and rng.random() < 0.5 else take, rng, 2, 4)

    return fit_classifier(samples(), replace(STREAM_LAYOUT, views=5), LinearSchedule(), rng)


def train_kath(examples: Iterable[tuple[str, Sequence[Sighting]]], training: Training) -> KathModel:
    """A photo is a clip of one sighting."""
    tracks = [(label, track) for label, clip in examples if (track := raised_track(clip)).seen.any()]
    if len({label for label, _ in tracks}) < 2:
        raise InputError("Training needs examples of two labels or more in which a hand can be found")
    rng = np.random.default_rng(training.seed)
    photos = [(label, track.points[0]) for label, track in tracks if len(track.t) == 1]
    clips = [(label, track) for label, track in tracks if len(track.t) > 1]
    return KathModel(
        fit_classifier(varied_poses(photos, rng), POSE_LAYOUT, LinearSchedule(), rng) if photos else None,
        _fit_clips(clips, rng) if clips else None,
        _fit_streams(clips, rng) if clips and training.live else None,
    )
