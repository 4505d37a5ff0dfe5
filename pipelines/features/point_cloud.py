"""Ten rhombuses round the palm centre, laid over a silhouette that is drawn from the landmarks."""

import numpy as np

from pipelines.core.sighting import Floats

NAMES = ("crossings", "crossing_angle", "crossing_width", "outer_area")
_BONES = np.array([(0, 2), (2, 4), (0, 5), (0, 9), (0, 17), (5, 17), (5, 8), (9, 12), (13, 16), (17, 20)])
_RADII = np.array([0.16, 0.1, 0.2, 0.25, 0.2, 0.12, 0.07, 0.07, 0.07, 0.07], np.float32)[:, None]  # palm lengths
_FINE, _COARSE = 48, 8  # points on the sixth rhombus, and on each of the ten


def _rhombus(count: int, shift: float = 0.0) -> Floats:
    angle = (np.arange(count) + shift) * 2 * np.pi / count
    ray = np.stack([np.sin(angle), np.cos(angle)])  # starts at the wrist, so that no finger is cut in two
    return np.asarray(np.sqrt(2) * ray / np.abs(ray).sum(0), np.float32)


_CLOUD = np.hstack([0.6 * _rhombus(_FINE), *((n + 1) / 10 * _rhombus(_COARSE, 0.38 * n) for n in range(10))])
_AREA = np.repeat(np.arange(1, 11, dtype=np.float32), _COARSE)  # that a point stands for
_OUTER = _AREA * (_AREA > 5)


def features(upright: Floats) -> Floats:
    """From n x 21 x 2 landmarks in palm lengths, centred on the palm, with the fingers up."""
    reach = np.sqrt((upright**2).sum(-1).max(-1))[:, None, None] + np.float32(1e-3)
    points = upright / reach
    start = points[:, _BONES[:, 0]]
    bone = points[:, _BONES[:, 1]] - start
    x, y = _CLOUD[0] - start[..., :1], _CLOUD[1] - start[..., 1:]
    along = (x * bone[..., :1] + y * bone[..., 1:]) / ((bone**2).sum(-1, keepdims=True) + np.float32(1e-6))
    along = np.minimum(np.maximum(along, 0), 1)
    inside = ((x - along * bone[..., :1]) ** 2 + (y - along * bone[..., 1:]) ** 2 < (_RADII / reach) ** 2).any(1)
    sixth, cloud = inside[:, 4 : _FINE - 3], inside[:, _FINE:]
    crossings = (sixth[:, 1:] > sixth[:, :-1]).sum(1)
    span = (sixth.shape[1] - sixth[:, ::-1].argmax(1) - sixth.argmax(1)) * (crossings > 0)
    each = 2 * np.pi / _FINE / np.maximum(crossings, 1)
    outer = cloud @ _OUTER / (cloud @ _AREA + 1)
    return np.stack([crossings, span * each, sixth.sum(1) * each, outer], 1, dtype=np.float32)
