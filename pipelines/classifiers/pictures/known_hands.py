"""What the training hands' landmarks looked like. They never choose a label; they only veto a guess.

A classifier that was shown six poses will name any seventh as one of them, and confidently.
"""

import numpy as np
from numpy.typing import NDArray

from pipelines.core.geometry import palm_length
from pipelines.core.sighting import Floats, Hand

LIKE_ANY = 0.5  # palm lengths; a hand further than this from every training hand shows a pose never trained
LIKE_LABEL = 0.3  # palm lengths; the daemon's hand must be this near a training hand of the label answered
RIVAL_LEAD = 0.08  # palm lengths by which a training hand of another label may be nearer
_TIPS = (4, 8, 12, 16, 20)
_SPANS = np.array([(tip, 0) for tip in _TIPS] + [(4, 8), (4, 12), (4, 17), (8, 5), (12, 9), (16, 13), (20, 17)])


def _shapes(points: Floats) -> Floats:
    """The same for either hand, at any size and tilt."""
    spans = np.linalg.norm(points[..., _SPANS[:, 0], :] - points[..., _SPANS[:, 1], :], axis=-1)
    return np.asarray(spans / palm_lengths(points), np.float32)


def palm_lengths(points: Floats) -> Floats:
    return np.maximum(palm_length(points), 1)[..., None]


class KnownHands:
    def __init__(self, points: Floats, targets: NDArray[np.int_]) -> None:
        """`points` is hands x 21 x 3, and `targets` gives each hand's class."""
        self.targets = targets
        self._shapes = _shapes(points)

    def like_any(self, hand: Hand) -> bool:
        return not len(self.targets) or bool(self._distances(hand).min() <= LIKE_ANY)

    def like(self, hand: Hand, target: int) -> bool:
        distances = self._distances(hand)
        own = distances[self.targets == target]
        return not len(own) or bool(own.min() <= min(LIKE_LABEL, distances.min() + RIVAL_LEAD))

    def _distances(self, hand: Hand) -> Floats:
        """The largest difference, since one finger out of place makes another pose."""
        return np.asarray(np.abs(self._shapes - _shapes(hand.points)).max(axis=1), np.float32)
