"""Undoing a coloured lamp or a night-mode camera. The detectors learnt from daylight, and go by skin's colour."""

from collections.abc import Callable
from typing import cast

import cv2
import numpy as np

from pipelines.core.sighting import Picture

# Shares of the strongest colour that the weakest has, in the picture's highlights.
CAST = 0.55  # under it the light is coloured
ONE_COLOUR = 0.13  # under it the weaker colours hold little but noise
GREY = 0.02  # a pixel's colours differ by less than this share of the highlights, on average, in a grey picture

_LEVELS = np.arange(256)[:, None]
_SHADE = np.array([0.5, 0.65, 1.0])  # BGR, of skin out of the light; highlights stay white
_SEPIA = (_LEVELS * (_SHADE + (1 - _SHADE) * np.minimum(_LEVELS / 210, 1))).astype(np.uint8)[None]

Filter = Callable[[Picture], Picture]


def correction(thumbnail: Picture) -> tuple[Filter, Filter]:
    """What to do to the picture before it is denoised, and to each crop after it is brightened."""
    sample = thumbnail[1::4, 1::4].reshape(-1, 3)
    highlights = np.sort(sample, axis=0)[len(sample) * 19 // 20].astype(np.float32) + 1
    share = highlights / highlights.max()
    if share.min() < ONE_COLOUR or np.ptp(sample, axis=1).mean() < GREY * highlights.max():
        return _mixed(np.tile(share / (share @ share), (3, 1))), lambda cut: cast(Picture, cv2.LUT(cut, _SEPIA))
    return _mixed(np.diag(1 / share)) if share.min() < CAST else _unchanged, _unchanged


def _mixed(matrix: np.ndarray) -> Filter:
    return lambda cut: cast(Picture, cv2.transform(cut, matrix))


def _unchanged(cut: Picture) -> Picture:
    return cut
