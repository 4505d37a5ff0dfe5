"""What the training hands' landmarks looked like. They never choose a label; they only veto a guess.

A classifier that was shown six poses will name any seventh as one of them, and confidently.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipelines.core.geometry import palm_length
from pipelines.core.sighting import Floats, Hand

LIKE_ANY = 0.5  # palm lengths; a hand further than this from every training hand shows a pose never trained
LIKE_LABEL = 0.3  # palm lengths; the daemon's hand must be this near a training hand of the label answered
RIVAL_LEAD = 0.08  # palm lengths by which a training hand of another label may be nearer
MIRROR_MATCH = 0.15  # palm lengths, root mean square; two hands this alike show the same pose
MOST_KEPT = 4000  # hands
_TIPS = (4, 8, 12, 16, 20)
_SPANS = np.array([(tip, 0) for tip in _TIPS] + [(4, 8), (4, 12), (4, 17), (8, 5), (12, 9), (16, 13), (20, 17)])


def _shapes(points: Floats) -> Floats:
    """The same for either hand, at any size and tilt."""
    spans = np.linalg.norm(points[..., _SPANS[:, 0], :] - points[..., _SPANS[:, 1], :], axis=-1)
    return np.asarray(spans / _palms(points), np.float32)


def _palms(points: Floats) -> Floats:
    return np.maximum(palm_length(points), 1)[..., None]


class KnownHands:
    def __init__(self, points: Floats, targets: NDArray[np.int_]) -> None:
        """`points` is hands x 21 x 3, and `targets` gives each hand's class."""
        self.points, self.targets = points, targets
        self._shapes = _shapes(points)

    @classmethod
    def of(cls, hands: Sequence[tuple[int, Hand]]) -> "KnownHands":
        kept = hands[:: len(hands) // MOST_KEPT + 1]
        points = np.array([hand.points for _, hand in kept], np.float32).reshape(-1, 21, 3)
        return cls(points, np.array([target for target, _ in kept], int))

    def like_any(self, hand: Hand) -> bool:
        return not len(self.points) or bool(self._distances(hand).min() <= LIKE_ANY)

    def like(self, hand: Hand, target: int) -> bool:
        distances = self._distances(hand)
        own = distances[self.targets == target]
        return not len(own) or bool(own.min() <= min(LIKE_LABEL, distances.min() + RIVAL_LEAD))

    def sided(self) -> set[int]:
        """Classes that turn into another in a mirror, such as pointing left and pointing right."""
        if not len(self.points):
            return set()
        outlines = (self.points - self.points.mean(axis=1, keepdims=True))[..., :2] / _palms(self.points)[..., None]
        plain, mirrored = (rows.reshape(len(rows), -1) for rows in (outlines, outlines * np.array([-1, 1], np.float32)))
        squares = (plain**2).sum(axis=1)
        gaps = np.sqrt(np.maximum(squares[:, None] + squares - 2 * mirrored @ plain.T, 0) / outlines.shape[1])
        changes = (self.targets[gaps.argmin(axis=1)] != self.targets) & (gaps.min(axis=1) < MIRROR_MATCH)
        return {target for target in set(self.targets.tolist()) if changes[self.targets == target].mean() > 0.5}

    def _distances(self, hand: Hand) -> Floats:
        """The largest difference, since one finger out of place makes another pose."""
        return np.asarray(np.abs(self._shapes - _shapes(hand.points)).max(axis=1), np.float32)
