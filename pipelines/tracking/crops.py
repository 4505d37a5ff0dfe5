"""Squares of the picture that the networks look at, and the measures of a hand that place them."""

import math
from dataclasses import dataclass

import numpy as np

from pipelines.core import geometry
from pipelines.core.sighting import Floats

_KNUCKLES = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]  # fingertips move too fast to frame the next look
PALM_LENGTHS_PER_CROP = 2.8  # the side of the landmark network's crop, for an open hand
TILE_OVERLAP = 0.35  # of a tile's side


@dataclass(frozen=True, slots=True)
class Crop:
    x: float  # the centre, px
    y: float
    side: float
    angle: float = 0.0  # radians clockwise from the picture's up to the crop's

    def axes(self) -> Floats:
        """Rows: the crop's right and down, as unit vectors of the picture."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return np.array([[cos, sin], [-sin, cos]], np.float32)

    def to_picture(self, points: Floats) -> Floats:
        """From x and y that run from 0 to 1 across the crop."""
        return (points - 0.5) * self.side @ self.axes() + np.array([self.x, self.y], np.float32)

    def moved(self, dx: float, dy: float) -> "Crop":
        return Crop(self.x + dx, self.y + dy, self.side, self.angle)

    def widened(self, times: float) -> "Crop":
        return Crop(self.x, self.y, self.side * times, self.angle)

    def distance(self, x: float, y: float) -> float:
        return math.hypot(self.x - x, self.y - y)


def whole(width: int, height: int) -> Crop:
    return Crop(width / 2, height / 2, max(width, height))


def tile(x: float, y: float, side: float, width: int, height: int) -> Crop:
    """An upright square near a point, slid into the picture so that none of it is wasted."""
    if side >= max(width, height):
        return whole(width, height)

    def slide(centre: float, extent: int) -> float:
        return extent / 2 if side >= extent else min(max(centre, side / 2), extent - side / 2)

    return Crop(slide(x, width), slide(y, height), side)


def tiles(width: int, height: int, side: float) -> list[Crop]:
    """Overlapping squares that cover the picture, row by row."""

    def centres(extent: int) -> list[float]:
        steps = math.ceil((extent - side) / (side * (1 - TILE_OVERLAP)))
        return [side / 2 + (extent - side) * step / steps for step in range(steps + 1)] if steps > 0 else [extent / 2]

    return [Crop(x, y, side) for y in centres(height) for x in centres(width)]


def lean(start: Floats, end: Floats) -> float:
    """Radians clockwise from the picture's up to the line from start to end."""
    return math.atan2(end[0] - start[0], start[1] - end[1])


def crop_round(points: Floats) -> Crop:
    """Where to look next for the hand that has these landmarks, as MediaPipe places it."""
    angle = lean(points[0], ((points[5] + points[13]) / 2 + points[9]) / 2)
    axes = Crop(0, 0, 1, angle).axes()
    upright = points[_KNUCKLES, :2] @ axes.T
    low, high = upright.min(axis=0), upright.max(axis=0)
    centre = (low + high) / 2
    centre[1] -= 0.1 * (high[1] - low[1])
    x, y = (centre @ axes).tolist()
    return Crop(x, y, 2 * float((high - low).max()), angle)


def palm_centre(points: Floats) -> tuple[float, float]:
    x, y, _ = geometry.centre(points).tolist()
    return x, y


def palm_length(points: Floats) -> float:
    return max(float(geometry.palm_length(points)), 1.0)
