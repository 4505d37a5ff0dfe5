"""Undoing a coloured lamp or a night-mode camera. The detectors learnt from daylight, and go by skin's colour."""

from collections.abc import Callable
from functools import partial
from typing import cast

import cv2
import numpy as np

from pipelines.core.sighting import Floats, Picture

# Shares of the strongest colour that the weakest has, in the picture's highlights.
CAST = 0.55  # under it the light is coloured
ONE_COLOUR = 0.13  # under it the weaker colours hold little but noise
GREY = 0.02  # a pixel's colours differ by less than this share of the highlights, on average, in a grey picture

_LEVELS = np.arange(256)[:, None]
_SHADE = np.array([0.5, 0.65, 1.0])  # BGR, of skin out of the light; highlights stay white
_SEPIA = (_LEVELS * (_SHADE + (1 - _SHADE) * np.minimum(_LEVELS / 210, 1))).astype(np.uint8)[None]

Filter = Callable[[Picture], Picture]


def correction(thumbnail: Picture) -> tuple[Filter, Filter]:
    """What to do to a crop before it is denoised, and after it is brightened."""
    sample = thumbnail[1::4, 1::4].reshape(-1, 3)
    highlights = np.sort(sample, axis=0)[len(sample) * 19 // 20].astype(np.float32) + 1
    share = highlights / highlights.max()
    grey = np.tile(share / (share @ share), (3, 1))  # each colour counts by its strength, which keeps the noise down
    if share.min() < ONE_COLOUR or np.ptp(sample, axis=1).mean() < GREY * highlights.max():
        return lambda cut: cast(Picture, cv2.transform(cut, grey)), lambda cut: cast(Picture, cv2.LUT(cut, _SEPIA))
    return partial(_balanced, grey, np.diag(1 / share) - grey) if share.min() < CAST else _unchanged, _unchanged


def _balanced(grey: Floats, tint: Floats, cut: Picture) -> Picture:
    """Raising a weak colour raises its noise, so the detail is taken in grey, and only a blur of the tint is added."""
    tinted = cv2.transform(cv2.blur(cut, (5, 5)).astype(np.int16), tint)
    return cast(Picture, cv2.add(cv2.transform(cut, grey), tinted, dtype=cv2.CV_8U))


def _unchanged(cut: Picture) -> Picture:
    return cut
