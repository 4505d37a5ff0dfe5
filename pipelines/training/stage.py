"""Puts real clips and real still hands together into one unbroken stream, in palm lengths."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from pipelines.core import geometry
from pipelines.core.mark import Mark
from pipelines.core.sighting import Floats
from pipelines.features.series import Flags, LandmarkSeries
from pipelines.synthetic.movement import RATE, ease, wander
from pipelines.training.marked import FPS, MarkedSeries

_FLAT = np.array([1, 1, 0], np.float32)
_FLIP = np.array([-1, 1, 1], np.float32)


def place_of(points: Floats) -> Floats:
    return np.asarray(geometry.centre(points) * _FLAT)


def matched(hand: Floats, like: Floats, place: Floats) -> Floats:
    """A hand or its mirror image, whichever is more like `like`, at that one's size and at `place`."""
    hand = (hand - place_of(hand)) * (geometry.palm_length(like) / geometry.palm_length(hand))
    aim = like - place_of(like)
    return np.asarray(min((hand, hand * _FLIP), key=lambda one: float(np.square(one - aim).sum())) + place)


class Stage:
    def __init__(self, first: Floats, rng: Generator) -> None:
        self.rng = rng
        self.marks: list[Mark] = []
        self._points = [first[None]]
        self._seen = [np.ones(1, bool)]

    @property
    def now(self) -> Floats:
        return np.asarray(self._points[-1][-1])

    @property
    def place(self) -> Floats:
        return place_of(self.now)

    @property
    def seconds(self) -> float:
        return (sum(map(len, self._seen)) - 1) / FPS

    def _add(self, points: Floats, seen: Flags | bool = True) -> None:
        if len(points):
            self._points.append(points)
            self._seen.append(np.broadcast_to(seen, len(points)))

    def wait(self, seconds: float, *, seen: bool = True) -> None:
        self._add(np.repeat(self.now[None], round(seconds * FPS), 0), seen)

    def glide(self, to: Floats, seconds: float, *, seen: bool = True) -> None:
        """The arm and the fingers each lead or trail a little, and the path bows."""
        count = max(round(seconds * FPS), 1)
        u = np.arange(1, count + 1)[:, None, None] / count
        arm, fingers = (ease(u**lead) for lead in np.exp(self.rng.normal(0, (0.15, 0.4))))
        start, end = self.place, place_of(to)
        hands = (self.now - start) * (1 - fingers) + (to - end) * fingers
        sizes = geometry.palm_length(self.now) * (1 - arm) + geometry.palm_length(to) * arm
        bow = 4 * arm * (1 - arm) * self.rng.normal(0, 0.08, 3) * _FLAT * np.linalg.norm(end - start)
        hands *= np.minimum(sizes / geometry.palm_length(hands)[:, None, None], 1.5)
        self._add((hands + start + arm * (end - start) + bow).astype(np.float32), seen)

    def reach(self, to: Floats, speed: float, *, seen: bool = True) -> None:
        """Glides there at about `speed` palm lengths a second, as its furthest landmark goes."""
        self.glide(to, 0.15 + float(geometry.length((to - self.now)[:, :2]).max()) / speed, seen=seen)

    def play(self, clip: MarkedSeries) -> None:
        """From wherever its first look is."""
        later = self.seconds + 1 / FPS - clip.track.t[0]
        self.marks += [mark.paced(1, later) for mark in clip.marks]
        self._add(clip.track.points, clip.track.seen)

    def finished(self, shoulder: Floats, edge: float = np.inf) -> MarkedSeries:
        """With a living hand's sway. Below `edge`, the hand is out of the picture."""
        points, u = np.concatenate(self._points), self.rng.uniform
        count = len(points)
        points[..., :2] += wander(count, 2, 0.6 * FPS / RATE, self.rng)[:, None] * u(0, 0.08)
        points += wander(count, 63, 0.3 * FPS / RATE, self.rng).reshape(-1, 21, 3) * u(0.003, 0.025)
        points += self.rng.standard_normal(points.shape, np.float32) * u(0, 0.02)
        seen = np.concatenate(self._seen) & (place_of(points)[:, 1] < edge)
        track = LandmarkSeries.plain(np.arange(count) / FPS, seen, points)
        return MarkedSeries(replace(track, shoulder=np.tile(shoulder[:2], (count, 1))), tuple(self.marks))
