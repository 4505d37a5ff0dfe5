"""From labelled tracks to the three classifiers: of a pose, of a whole clip, and of a stream's last moments."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from pipelines.classifiers.kath.classifier import Classifier, Sample
from pipelines.classifiers.kath.graph import Layout
from pipelines.classifiers.kath.linear import Schedule
from pipelines.core import geometry
from pipelines.core.sighting import Floats
from pipelines.core.vocabulary import DOUBLED, GESTURES, MIRRORED, NONE
from pipelines.features import channels, shape
from pipelines.features.series import LandmarkSeries
from pipelines.synthetic.streams import Mark
from pipelines.training import augment

POSE_LAYOUT = Layout(views=48, width=2)
CLIP_LAYOUT = Layout(views=7, width=2, cuts=(0.22, 0.42, 0.6, 0.78))
STREAM_LAYOUT = Layout(views=7, width=2, cuts=(0.3, 0.52, 0.72, 0.88))
SMALL_SET_LAYOUT = Layout(views=12, width=2, cuts=(0.5,))  # finer parts of time need more examples
EXACT_LIMIT = 5000  # samples
DUE = 0.35  # seconds after a stroke's end during which it is the only right answer
LINGER = 0.7  # and during which it is still not a wrong one
_SINGLE = {double: single for single, double in DOUBLED.items()}


@dataclass(frozen=True, slots=True)
class MarkedSeries:
    """A track with the motions in it marked."""

    track: LandmarkSeries
    marks: tuple[Mark, ...] = ()

    def mirrored(self) -> "MarkedSeries":
        marks = tuple(replace(mark, name=MIRRORED.get(mark.name, mark.name)) for mark in self.marks)
        return MarkedSeries(self.track.mirrored(), marks)


def pose_samples(label: str, points: Floats, rng: Generator) -> Iterator[Sample]:
    """One variation of each of the n x 21 x 3 hands."""
    hands = np.concatenate([augment.turned(hand[None], rng) for hand in points])
    hands += rng.normal(0, 0.015, hands.shape) * geometry.palm_length(hands)[:, None, None]
    hands[..., 0] *= rng.choice([-1, 1], (len(hands), 1))
    for values in shape.measure(hands):
        yield channels.pose(values), (label,)


def clip_sample(label: str, track: LandmarkSeries, rng: Generator) -> Sample:
    """One variation of a clip."""
    if rng.random() < 0.5:
        label, track = MIRRORED.get(label, label), track.mirrored()
    return channels.whole(
        augment.miscalibrated(
            augment.filmed(track, rng, smeared=0.5 * label.startswith("swipe") + 0.05).measured(), rng
        )
    ), (label,)


def trimmed(track: LandmarkSeries, rng: Generator) -> LandmarkSeries:
    """A variation of a real clip, cut a little shorter."""
    count = len(track.t)
    first, last = (0.2 * count * rng.random(2) ** 2).astype(int)
    return augment.varied(track[first : count - last], rng)


def _right(marks: Sequence[Mark], t: float) -> tuple[str, ...]:
    for mark in reversed(marks):
        if mark.clear <= t <= mark.end + DUE:
            return (mark.name,)
        if mark.name in _SINGLE and mark.start < t < mark.clear:
            single = (_SINGLE[mark.name], NONE)
            return single if t < mark.start + 0.75 * (mark.clear - mark.start) else (mark.name, *single)
        if max(mark.clear - 0.15, (mark.start + mark.clear) / 2) <= t <= mark.end + LINGER:
            return (mark.name, NONE)
    return (NONE,)


def stream_samples(
    take: MarkedSeries, rng: Generator, due: int, others: int, since: float = -np.inf
) -> Iterator[Sample]:
    """`due` moments at which a gesture is the answer, and `others`, mostly just after the hand has moved."""
    trail = augment.miscalibrated(augment.filmed(take.track, rng).measured(), rng, rng.uniform(0.2, 1.3))
    if not trail.seen.any():
        return
    rights = [_right(take.marks, t) for t in trail.t]
    wanted = np.array([NONE not in right for right in rights])
    moved = channels.activity(trail).cumsum()
    lately = moved - np.interp(trail.t - 0.5, trail.t, moved)
    last_seen = np.maximum.accumulate(np.where(trail.seen, trail.t, -np.inf))
    live = (trail.t - last_seen < channels.SMEAR) & (trail.t >= since)
    edge = np.array([len(right) > 1 for right in rights])  # where one gesture is most easily taken for another
    odds_of_others = ~wanted * live * (0.2 + np.minimum(lately, 3))
    for odds, count in ((wanted & live, due), (edge & live, 1), (odds_of_others, others)):
        if count := min(count, int(np.count_nonzero(odds))):
            for look in rng.choice(len(odds), count, replace=False, p=odds / odds.sum(dtype=float)):
                yield channels.recent(trail[: look + 1]), rights[look]


def find_stroke(label: str, track: LandmarkSeries, spotter: Classifier | None = None) -> MarkedSeries:
    """Marks the stroke in a clip: where `spotter` is surest of it, else at the end of the strongest middle move."""
    if label == NONE:
        return MarkedSeries(track)
    track = augment.left(track, 0.3)
    trail = track.measured()
    t = trail.t
    if spotter and label in spotter.labels:
        column = spotter.labels.index(label)
        evidence = np.array([spotter.probabilities(channels.recent(trail[: i + 1]))[column] for i in range(len(t))])
    else:
        moved = channels.activity(trail).cumsum()
        before, after = (np.abs(np.interp(t + lag, t, moved) - moved) for lag in (-0.5, 0.2))
        evidence = np.maximum(before - after, 0)
    evidence = evidence * np.sin(np.pi * np.linspace(0.05, 0.9, len(t)))  # clips begin and end with other movement
    evidence = np.exp(-(((t[:, None] - t) / 0.08) ** 2)) @ evidence
    first = last = int(evidence.argmax())
    good = evidence > 0.6 * evidence[first]
    while first and good[first - 1]:
        first -= 1
    while last + 1 < len(t) and good[last + 1]:
        last += 1
    return MarkedSeries(track, (Mark(label, t[first] - 0.6, t[first], max(t[first] - 0.1, t[last] - DUE)),))


def time_warp(take: MarkedSeries, before: LandmarkSeries | None, rng: Generator) -> MarkedSeries:
    """A variation of a real take, faster or slower, after another track."""
    pace = np.exp(rng.normal(0.15, 0.22))
    track = augment.varied(replace(take.track, t=take.track.t * pace), rng)
    marks = tuple(mark.paced(pace) for mark in take.marks)
    return MarkedSeries(track if before is None else augment.joined(before, track, rng), marks)


def _mirrors(labels: Iterable[str]) -> bool:
    """Whether it is known what each of these motions becomes in a mirror."""
    labels = set(labels)
    return all(label in (NONE, *GESTURES) and MIRRORED.get(label, label) in labels for label in labels)


def _rounds(count: int, wanted: int, rng: Generator) -> Iterator[int]:
    """Goes through `count` examples in mixed order: twice, or as often as gives about `wanted` samples."""
    for _ in range(int(np.clip(wanted // count, 2, 40))):
        yield from rng.permutation(count)


def fit_poses(examples: Sequence[tuple[str, Floats]], rng: Generator) -> Classifier:
    picks = (examples[i] for i in _rounds(len(examples), 16_000, rng))
    samples = (sample for label, points in picks for sample in pose_samples(label, points[None], rng))
    return Classifier.fit(samples, POSE_LAYOUT, Schedule(), rng)


def own_clip_samples(examples: Sequence[tuple[str, LandmarkSeries]], rng: Generator) -> Iterator[Sample]:
    """Each clip as it is, and then cut shorter and turned a little, as often as an exact fit has room for."""
    mirror = _mirrors(label for label, _ in examples)
    for copy in range(int(np.clip(EXACT_LIMIT // len(examples), 2, 12))):
        for i in rng.permutation(len(examples)):
            label, track = examples[i]
            if copy:
                first, last = (0.25 * len(track.t) * rng.random(2)).astype(int)
                track = augment.varied(track[first : len(track.t) - last], rng, 6)
            if copy % 4 == 3:
                track = augment.filmed(track, rng)
            if mirror and copy % 2:
                label, track = MIRRORED.get(label, label), track.mirrored()
            yield channels.whole(track.measured()), (label,)


def fit_clips(examples: Sequence[tuple[str, LandmarkSeries]], rng: Generator) -> Classifier:
    if 2 * len(examples) <= EXACT_LIMIT:
        return Classifier.fit(own_clip_samples(examples, rng), SMALL_SET_LAYOUT, None, rng)
    return Classifier.fit(own_clip_samples(examples, rng), CLIP_LAYOUT, Schedule(), rng)


def fit_streams(examples: Sequence[tuple[str, LandmarkSeries]], rng: Generator) -> Classifier:
    mirror = _mirrors(label for label, _ in examples)
    takes = [find_stroke(label, track) for label, track in examples]

    def samples() -> Iterator[Sample]:
        for i in _rounds(len(takes), 4000, rng):
            take = time_warp(takes[i], takes[rng.integers(len(takes))].track if rng.random() < 0.5 else None, rng)
            yield from stream_samples(take.mirrored() if mirror and rng.random() < 0.5 else take, rng, 2, 4, since=0)

    return Classifier.fit(samples(), STREAM_LAYOUT, Schedule(), rng)
