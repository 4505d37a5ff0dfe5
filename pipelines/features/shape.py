"""What one frame's landmarks say of a hand: its shape, its turn, and where it is."""

import numpy as np

from pipelines.core.geometry import centre, length, palm_length
from pipelines.core.sighting import Floats
from pipelines.features import bezier, orientation, point_cloud

_FINGERS = ("thumb", "index", "middle", "ring", "little")
_GAPS = {
    **{f"{finger}_reach": (0, 4 + 4 * i) for i, finger in enumerate(_FINGERS)},
    "thumb_to_index": (4, 8),
    "thumb_to_middle": (4, 12),
    "thumb_to_ring_base": (4, 13),
    "thumb_to_index_joint": (4, 6),
    "index_to_middle": (8, 12),
    "middle_to_ring": (12, 16),
    "ring_to_little": (16, 20),
    "index_to_little": (8, 20),
}
_DIRECTIONS = {"palm": (0, 9), "knuckles": (17, 5), "index": (5, 8), "thumb": (2, 4)}
_FROM, _TO = np.array([*_GAPS.values(), *_DIRECTIONS.values()]).T
_BLENDS = {  # of the five reaches
    "openness": (0, 0.25, 0.25, 0.25, 0.25),
    "two_over_rest": (0, 0.5, 0.5, -0.5, -0.5),
    "index_over_middle": (0, 1, -1, 0, 0),
    "ring_over_little": (0, 0, 0, 1, -1),
}
_BLEND = np.array(list(_BLENDS.values()), np.float32).T

NAMES = (
    *_GAPS,
    *_BLENDS,
    *(f"{finger}_bezier_{part}" for part in ("chord", "bow", "lean") for finger in _FINGERS),
    *(f"{name}_{axis}" for name in _DIRECTIONS for axis in "xyz"),
    "facing_x",
    "facing_y",
    "facing_z",
    "palm_area",
    "thumb_outward",
    "crossed",
    *(f"bones_{way}" for way in orientation.BINS),
    *(f"cloud_{name}" for name in point_cloud.NAMES),
    "tip_x",
    "tip_y",
    "tip_z",
)
TIP = slice(NAMES.index("tip_x"), NAMES.index("tip_z"))
X, Y, LOG_SIZE = range(len(NAMES), len(NAMES) + 3)  # further columns: the palm's centre in pixels, and its length
WIDTH = len(NAMES) + 3


def measure(points: Floats) -> Floats:
    """n x 21 x 3 landmarks to n x WIDTH. Lengths are in palm lengths, and directions are unit vectors."""
    count = len(points)
    size, middle = palm_length(points), centre(points)
    hand = (points - middle[:, None]) / size[:, None, None]
    vectors = hand[:, _TO] - hand[:, _FROM]
    lengths = length(vectors)
    gaps = lengths[:, : len(_GAPS)]
    directions = vectors[:, len(_GAPS) :] / lengths[:, len(_GAPS) :, None]
    up, across = directions[:, 0], directions[:, 1]

    chord, bow = bezier.chord_and_bow(hand[:, 1:].reshape(count, 5, 4, 3))
    span = length(chord)
    lean = (chord * up[:, None]).sum(-1) / span

    # Fingers and thumb lie on the palm's side of the hand, which tells front from back for either hand.
    normal = up[:, [1, 2, 0]] * across[:, [2, 0, 1]] - up[:, [2, 0, 1]] * across[:, [1, 2, 0]]
    side = np.tanh(3 * (normal * hand[:, [2, 4, 8, 12, 16, 20]].mean(1)).sum(-1, keepdims=True))
    sideways = (hand[:, [4, 8, 12]] * across[:, None]).sum(-1)

    axis = up[:, :2] / length(up[:, :2])[:, None]
    upright = hand[..., :2] @ np.stack([axis[:, ::-1] * np.array([-1, 1], np.float32), -axis], -1)
    return np.concatenate(
        [
            gaps,
            gaps[:, :5] @ _BLEND,
            span,
            length(bow),
            lean,
            directions.reshape(count, -1),
            normal * side,
            np.abs(normal[:, 2:]),
            sideways[:, :1],
            sideways[:, 2:] - sideways[:, 1:2],
            orientation.votes(chord).mean(1),
            point_cloud.features(upright),
            (hand[:, 8] + hand[:, 12]) / 2,
            middle[:, :2],
            np.log(size)[:, None],
        ],
        1,
    )
