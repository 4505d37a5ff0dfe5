"""A real stroke made another way: in another direction, or with other fingers out."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pipelines.core import geometry
from pipelines.core.sighting import Floats
from pipelines.core.vocabulary import WAYS
from pipelines.synthetic.joints import X, Y, rotation
from pipelines.training.marked import MarkedSeries

_CURLED = np.array(
    [(0.2, 0.3), (-0.05, 0.35), (-0.25, 0.2)], np.float32
)  # from the knuckle: up the hand, out of the palm
_KNUCKLES = (9, 13, 17)  # of the middle, ring and little fingers
_LEAST_TRAVEL = 1.2  # palm lengths; with less the stroke is all in the wrist, and only turns with the whole hand


def _with(clip: MarkedSeries, points: NDArray[np.floating], name: str, alike: tuple[str, ...]) -> MarkedSeries:
    marks = (replace(clip.marks[0], name=name, alike=alike),)
    return MarkedSeries(replace(clip.track, points=points.astype(np.float32)), marks)


def aimed(clip: MarkedSeries, way: str, rng: Generator) -> MarkedSeries:
    """A swipe or slide turned toward `way`: its path alone, or the hand with it where an arm could do that."""
    mark, points = clip.marks[0], clip.track.points
    kind, _, old = mark.name.partition("_")
    degrees = np.angle(complex(*WAYS[way]) / complex(*WAYS[old]), deg=True)
    turn = rotation(np.array(degrees), X, Y).T
    middle = geometry.centre(points)[:, None]
    first, last = np.searchsorted(clip.track.t[:-1], (mark.start, mark.end))
    travels = np.linalg.norm((middle[last] - middle[first])[0, :2]) > _LEAST_TRAVEL
    hangs = ((points[first:, 9] - points[first:, 0]) @ turn)[:, 1].mean() > 0.35
    if hangs and not travels:
        return clip
    hands = points - middle if hangs or (travels and rng.random() < 0.6) else (points - middle) @ turn
    return _with(clip, hands + middle @ turn, f"{kind}_{way}", tuple(name.replace(old, way) for name in mark.alike))


def fingered(points: Floats, out: int, rng: Generator) -> Floats:
    """With 1, 2 or 4 fingers doing what the index finger does, and the others curled."""
    points = points.copy()
    up, across = points[:, 9] - points[:, 0], points[:, 5] - points[:, 17]
    size = geometry.palm_length(points)[:, None]
    normal = np.cross(up, across)
    normal *= size / geometry.length(normal)[:, None]
    normal *= np.sign(((points[:, [2, 4, 8, 12, 16, 20]].mean(1) - geometry.centre(points)) * normal).sum())
    index = points[:, 6:9] - points[:, 5:6]
    curled = (_CURLED + rng.normal(0, 0.05, _CURLED.shape)) @ np.stack([up, normal], 1)
    for number, (knuckle, length) in enumerate(zip(_KNUCKLES, (1.07, 1.0, 0.8), strict=True), start=2):
        points[:, knuckle + 1 : knuckle + 4] = points[:, knuckle, None] + length * (index if number <= out else curled)
    thumb = points[:, 5:6] + np.array([[0.5], [0.3]], np.float32) * (across[:, None] * (out == 4) + index[:, :1])
    tucked = points[:, [9, 13]] + 0.35 * normal[:, None] - 0.15 * up[:, None]
    points[:, 3:5] += rng.uniform(0.3, 1) * ((thumb if out == 4 else tucked) - points[:, 3:5])
    return points


def reshaped(clip: MarkedSeries, kind: str, rng: Generator) -> MarkedSeries:
    """A swipe as a slide, or a slide as a swipe with the whole hand or with one finger."""
    way = clip.marks[0].name.partition("_")[2]
    out = 2 if kind == "slide" else 4 if rng.random() < 0.8 else 1
    return _with(clip, fingered(clip.track.points, out, rng), f"{kind}_{way}", ())
