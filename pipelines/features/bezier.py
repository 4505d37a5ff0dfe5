"""Quadratic Bezier curves: B(u) = (1-u)^2 P0 + 2u(1-u) P1 + u^2 P2."""

from functools import cache

import numpy as np

from pipelines.core.sighting import Floats


@cache
def _solver(count: int) -> Floats:
    u = np.linspace(0, 1, count)
    control = np.linalg.pinv(np.stack([(1 - u) ** 2, 2 * u * (1 - u), u**2], 1))
    return np.stack([control[2] - control[0], control[1] - (control[0] + control[2]) / 2]).astype(np.float32)


def chord_and_bow(points: Floats) -> tuple[Floats, Floats]:
    """Fits a curve by least squares to the points along the last axis but one.

    The chord is P2 - P0, and the bow is how far P1 stands off the chord's middle.
    """
    fitted = _solver(points.shape[-2]) @ points
    return fitted[..., 0, :], fitted[..., 1, :]
