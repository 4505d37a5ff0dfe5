"""Cutting a network's input out of a picture, denoised, brightened and recoloured as far as the picture needs."""

import math
from functools import cached_property
from typing import cast

import cv2
import numpy as np

from pipelines.core.frame import Frame, halve
from pipelines.core.sighting import Floats, Picture
from pipelines.tracking.colour import Filter, correction
from pipelines.tracking.crops import Crop

_CURVATURE = np.outer([1, -2, 1], [1, -2, 1]).astype(np.float32)  # blind to slopes and most edges (Immerkaer, 1996)
_PATCH = 64  # px; the side of each of the four patches that noise is measured on

# Scales are picture pixels for each of the network's; noise is a standard deviation in grey levels.
MAGNIFIED_SCALE = 0.5  # below it a finger is hardly wider than a median's window, which would rub it out
AVERAGING_SCALE = 1.7  # above it plain sampling skips pixels that could have averaged the noise away
MEDIAN_3_NOISE = 4.0
MEDIAN_5_NOISE = 25.0
EDGE_PER_NOISE = 6.0  # smoothing keeps steps of this many times the noise...
MIN_EDGE = 18.0  # ...or of this many grey levels: compression turns noise into blotches that do not measure as noise
HIGHLIGHT = 190.0  # grey level that the brightest parts of a dim crop are raised to
MAX_GAIN = 3.5
SHADOW_GAMMA = 0.6


def quantile(values: Floats | Picture, share: float = 0.5) -> float:
    """Of a flat array, several times faster than numpy's."""
    rank = int(values.size * share)
    return float(np.partition(values, rank)[rank])


def measure_noise(picture: Picture) -> float:
    """The standard deviation of the picture's noise, in grey levels."""
    height, width = picture.shape[:2]
    half = min(_PATCH, height // 2, width // 2) // 2
    if not half:
        return 0.0
    rows = [slice(y - half, y + half) for y in (height // 4, 3 * height // 4)]
    columns = [slice(x - half, x + half) for x in (width // 4, 3 * width // 4)]
    green = np.concatenate([picture[row, column, 1] for column in columns for row in rows])
    response = cv2.filter2D(green, cv2.CV_16S, _CURVATURE)
    return cv2.norm(response, cv2.NORM_L1) / green.size * math.sqrt(math.pi / 2) / 6


def lift_shadows(picture: Picture) -> Picture:
    """Smoothed hard and with its dark tones raised: a second chance for a noisy hand, or one against a window."""
    smooth = cv2.bilateralFilter(picture, 7, max(EDGE_PER_NOISE * measure_noise(picture), MIN_EDGE), 2)
    return cast(Picture, cv2.LUT(smooth, (255 * np.linspace(0, 1, 256) ** SHADOW_GAMMA).astype(np.uint8)))


class View:
    """A frame, ready to be cut. Without `denoise` it is cut untouched, as MediaPipe does."""

    def __init__(self, frame: Frame, denoise: bool = True) -> None:
        self._frame = frame
        self._denoise = denoise
        self._pictures: dict[int, tuple[Picture, float]] = {}  # each with its noise, by how far it is shrunk

    @property
    def least_shrink(self) -> int | None:
        """Of the largest picture that has been needed so far."""
        return min(self._pictures, default=None)

    def cut(self, crop: Crop, size: int, border: int, least_scale: float) -> Picture:
        """The crop, `size` px square, from the smallest picture that gives it `least_scale`.

        `border` is OpenCV's way of filling in what lies outside the picture.
        """
        if not self._denoise:
            return _warp(self._frame.picture(), crop, size, border)
        shrink = min(1 << max(0, int(crop.side / size / least_scale).bit_length() - 1), self._frame.shrink)
        balance, tone = self._correction
        if shrink not in self._pictures:
            picture = self._frame.shrunk(shrink)
            self._pictures[shrink] = picture, measure_noise(picture)
        (picture, noise), offset = self._pictures[shrink], 0.5 / shrink - 0.5
        crop = Crop(crop.x / shrink + offset, crop.y / shrink + offset, crop.side / shrink, crop.angle)
        patch, crop = _surroundings(picture, crop)
        patch, scale = balance(patch), crop.side / size
        if scale < (MAGNIFIED_SCALE if self._frame.shrink > 1 else 1):  # in a tiny picture every finger is that thin
            patch = cast(Picture, cv2.bilateralFilter(patch, 5, max(EDGE_PER_NOISE * noise, MIN_EDGE), 1.5))
        elif noise >= MEDIAN_3_NOISE:
            patch = cast(Picture, cv2.medianBlur(patch, 5 if noise >= MEDIAN_5_NOISE and scale > 1 else 3))
        cut = (
            halve(_warp(patch, crop, 2 * size, border)) if scale > AVERAGING_SCALE else _warp(patch, crop, size, border)
        )
        return tone(_brighten(cut))

    @cached_property
    def _correction(self) -> tuple[Filter, Filter]:
        return correction(self._frame.thumbnail())


def _surroundings(picture: Picture, crop: Crop) -> tuple[Picture, Crop]:
    """The part of the picture that a crop needs (never empty), and the crop's place in it."""
    height, width = picture.shape[:2]
    reach = crop.side / 2 * (abs(math.cos(crop.angle)) + abs(math.sin(crop.angle))) + 3
    left, top = max(min(int(crop.x - reach), width - 2), 0), max(min(int(crop.y - reach), height - 2), 0)
    right, bottom = max(int(crop.x + reach), left + 2), max(int(crop.y + reach), top + 2)
    return picture[top:bottom, left:right], crop.moved(-left, -top)


def _warp(picture: Picture, crop: Crop, size: int, border: int) -> Picture:
    axes = crop.axes().astype(float) * crop.side / size
    corner = np.array([crop.x, crop.y]) - axes.sum(axis=0) * size / 2
    mode = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cast(Picture, cv2.warpAffine(picture, np.column_stack([*axes, corner]), (size, size), None, mode, border))


def _brighten(cut: Picture) -> Picture:
    gain = min(HIGHLIGHT / max(quantile(cut[::8, ::8].ravel(), 0.99), 1), MAX_GAIN)
    return cast(Picture, cv2.convertScaleAbs(cut, alpha=gain)) if gain > 1 else cut
