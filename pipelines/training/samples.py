"""What the three classifiers learn from: tables of a pose, of a whole clip, and of a stream's last moments."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from pipelines.core import geometry
from pipelines.core.mark import right_answers
from pipelines.core.sighting import Floats
from pipelines.core.vocabulary import MEANT, MIRRORED, NONE
from pipelines.features import channels, shape
from pipelines.features.series import LandmarkSeries
from pipelines.training import augment
from pipelines.training.marked import MarkedSeries

Sample = tuple[Floats, tuple[str, ...]]  # a table, and the labels that would be right for it


def pose_sample(label: str, points: Floats, rng: Generator) -> Sample:
    """One variation of a hand."""
    hand = augment.turned(points[None], rng)
    hand += rng.normal(0, 0.015, hand.shape) * geometry.palm_length(hand)
    hand[..., 0] *= rng.choice([-1, 1])
    return channels.pose(shape.measure(hand)[0]), (label,)


def clip_sample(labels: tuple[str, ...], track: LandmarkSeries, rng: Generator) -> Sample:
    """One variation of a clip."""
    if rng.random() < 0.5:
        labels, track = tuple(MIRRORED.get(label, label) for label in labels), track.mirrored()
    filmed = augment.filmed(track, rng, smeared=0.5 * labels[0].startswith("swipe") + 0.05)
    return channels.whole(augment.miscalibrated(filmed.measured(), rng, rng.uniform(0.2, 1))), labels


def stream_samples(take: MarkedSeries, rng: Generator, due: int, others: int) -> Iterator[Sample]:
    """`due` moments of each motion at which it is the answer, and `others`, mostly just after the hand has moved."""
    trail = augment.miscalibrated(augment.filmed(take.track, rng).measured(), rng, rng.uniform(0.1, 1))
    if not trail.seen.any():
        return
    if not take.cut and rng.random() < 0.9:
        absent = LandmarkSeries.plain(trail.t[0] - np.array([3, 0.07]), np.zeros(2, bool), np.zeros((2, 21, 3)))
        trail = absent.measured().extended(trail)
    rights = [right_answers(take.marks, t) for t in trail.t]
    meant = np.array([right == (MEANT,) for right in rights])
    wanted = np.array([NONE not in right for right in rights]) & ~meant
    edge = (
        np.array([len(right) > 1 for right in rights]) & ~wanted
    )  # where one gesture is most easily taken for another
    moved = channels.activity(trail).cumsum()
    lately = moved - np.interp(trail.t - 0.5, trail.t, moved)
    last_seen = np.maximum.accumulate(np.where(trail.seen, trail.t, -np.inf))
    live = trail.t - last_seen < channels.SMEAR
    motions = len(np.flatnonzero(np.diff(wanted.astype(int), prepend=0) > 0))
    odds_of_others = ~(wanted | meant | edge) * live * (0.3 + np.minimum(lately, 3))
    for odds, count in ((wanted & live, due * motions), (edge & live, 1), (meant & live, 1), (odds_of_others, others)):
        if count := min(count, int(np.count_nonzero(odds))):
            for look in rng.choice(len(odds), count, replace=False, p=odds / odds.sum(dtype=float)):
                yield channels.recent(trail[: look + 1]), rights[look]
