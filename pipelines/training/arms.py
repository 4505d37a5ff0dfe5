"""Real arms' paths, which have no fingers, with real hands carried along them."""

import csv
import gzip
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.random import Generator

from pipelines.core import geometry
from pipelines.core.mark import Mark
from pipelines.core.sighting import Floats
from pipelines.core.vocabulary import HEADINGS, NONE
from pipelines.features.series import LandmarkSeries, Times, resample
from pipelines.training.marked import FPS, MarkedSeries
from pipelines.training.stage import matched, place_of

ASPECT = 16 / 9  # of the pictures that the paths were read from
SHOULDERS = 3.7  # palm lengths from one to the other
AROUND = 1.1  # seconds kept on each side of a gesture
# The set's vertical swipes are the arm going up from hanging and down again, which here is no gesture.
_LABELS = {"swipe_left", "swipe_right", "circle_cw", "circle_ccw", "point", "flip_table"}


@dataclass(frozen=True, slots=True)
class ArmPath:
    """From rest to rest, in palm lengths from the shoulder. A mark named NONE is an arm that is only raised."""

    t: Times
    places: Floats
    mark: Mark


def read_arm_paths(folder: Path) -> Iterator[ArmPath]:
    for path in sorted(folder.glob("*.csv.gz")):
        with gzip.open(path, "rt") as file:
            rows = list(csv.reader(file))[1:]
        table = np.array([row[:-1] for row in rows], np.float32)
        t, joints = table[:, 0].astype(float), table[:, 1:].reshape(-1, 2, 3, 2) * np.array((ASPECT, 1), np.float32)
        for label, group in groupby(range(len(rows)), [row[-1] for row in rows].__getitem__):
            during = list(group)
            if label in _LABELS and len(during) > 5:
                near = (t > t[during[0]] - AROUND) & (t < t[during[-1]] + AROUND)
                palm = np.median(np.linalg.norm(joints[near, 0, 0] - joints[near, 1, 0], axis=1)) / SHOULDERS
                arms = (joints[:, :, 1:].mean(2) - joints[:, :, 0]) / palm
                arm = arms[:, arms[during, :, 1].mean(0).argmin()]
                yield ArmPath(t[near], arm[near], _mark(label, t[during], arm[during]))


def _mark(label: str, t: Times, places: Floats) -> Mark:
    if label in HEADINGS:
        along = np.maximum.accumulate(places @ HEADINGS[label])
        start, end = np.interp(along[0] + np.array([0.05, 0.92]) * np.ptp(along), along, t).tolist()
        return Mark(label, start, end, end)
    return Mark(label if label.startswith("circle") else NONE, t[0], t[0] + 0.9 * np.ptp(t), t[-1])


def carried(arm: ArmPath, donor: MarkedSeries, resting: Floats, rng: Generator) -> MarkedSeries:
    """The donor's hand goes through its own gesture while the arm makes this one, and is at rest while it hangs."""
    t, mark, own = np.arange(arm.t[0], arm.t[-1], 1 / FPS), arm.mark, donor.marks[0]
    places = np.pad(resample(t, arm.t, arm.places), ((0, 0), (0, 1))) * np.exp(rng.normal(-0.15, 0.2))
    hands = resample(np.interp(t, (mark.start, mark.end), (own.start, own.end)), donor.track.t, donor.track.points)
    hands = (hands - place_of(hands)[:, None]) / geometry.palm_length(hands)[:, None, None]
    outside = np.maximum(mark.start - t, t - mark.end) / rng.uniform(0.3, 0.9)
    slack = np.clip(outside, 0, 1) * np.clip(places[:, 1] / rng.uniform(2, 4.5), 0, 1)
    hands += slack[:, None, None] * (matched(resting, hands[0], np.zeros(3, np.float32)) - hands)
    hands /= geometry.palm_length(hands)[:, None, None]
    during = (t >= mark.start) & (t <= mark.end)
    edge = max(
        rng.uniform(2, 7), float(np.quantile(places[during, 1], 0.7, method="higher")) + 0.5 if during.any() else 0
    )
    track = LandmarkSeries.plain(t, places[:, 1] < edge, hands + places[:, None])
    marks = (replace(mark, name=own.name, alike=(NONE,) * (mark.name == NONE)),)
    return MarkedSeries(replace(track, shoulder=np.zeros_like(track.shoulder)), marks)
