"""Where a hand is and how large, from its 21 landmarks. Each function takes one hand or an array of many."""

import numpy as np

from pipelines.core.sighting import Floats, Hand

LAP = 2.8  # palm lengths under the shoulder, about where the elbow hangs

_FROM, _TO = np.array([(0, 5), (0, 9), (0, 13), (0, 17), (5, 17)]).T
_PALM_WEIGHTS = np.array([0.2, 0.2, 0.2, 0.2, 0.35], np.float32)  # so that the sum is about one palm length
_CENTRE = np.isin(np.arange(21), (0, 5, 9, 13, 17)).astype(np.float32) / 5
_TINY = np.float32(1e-4)


def length(vectors: Floats) -> Floats:
    """Never quite zero, so that it can be divided by."""
    return np.asarray(np.sqrt((vectors * vectors).sum(-1)) + _TINY)


def palm_length(points: Floats) -> Floats:
    """In pixels, much the same however the hand is turned."""
    return np.asarray(length(points[..., _TO, :] - points[..., _FROM, :]) @ _PALM_WEIGHTS)


def centre(points: Floats) -> Floats:
    """Of the palm."""
    return np.asarray(_CENTRE @ points)


def is_resting(hand: Hand) -> bool:
    """Whether it is down by the lap, and not held upright there. With no body in view, nothing says that it is."""
    if hand.shoulder is None:
        return False
    size = float(palm_length(hand.points))
    upright = float(hand.points[0, 1] - hand.points[9, 1]) / size  # 1 with the fingers up, -1 with them down
    depth = (float(centre(hand.points)[1]) - hand.shoulder[1]) / size
    return upright < 0.5 and depth > LAP + 1.5 * min(upright, 0)
