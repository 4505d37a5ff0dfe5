"""Paints landmarks as a shaded hand that the real hand models can track."""

import cv2
import numpy as np

from pipelines.core.sighting import Floats, Picture, Sighting

WALL = (96, 84, 74)  # BGR
SKIN = np.array([140, 168, 222], np.float32)
LIGHT = np.array([-0.3, -0.4, 0.87], np.float32)  # right, down, toward the camera
_FOREARM = 21  # one more point, continuing the palm's axis
# From, to, and the radius at each end in palm lengths.
_CAPSULES = (
    (0, _FOREARM, 0.27, 0.33),
    (0, 1, 0.24, 0.2),
    (1, 2, 0.2, 0.14),
    (2, 3, 0.13, 0.115),
    (3, 4, 0.115, 0.095),
    (1, 5, 0.17, 0.12),
    *((0, base, 0.24, 0.135) for base in (5, 9, 13, 17)),
    *((base, base + 4, 0.12, 0.12) for base in (5, 9, 13)),
    *(
        (base + joint, base + joint + 1, girth * (0.128 - 0.012 * joint), girth * (0.116 - 0.012 * joint))
        for base, girth in ((5, 1.0), (9, 1.0), (13, 0.95), (17, 0.85))
        for joint in range(3)
    ),
)


def paint(sighting: Sighting, background: Picture | None = None) -> Picture:
    if background is None:
        picture = np.tile(np.array([WALL] * sighting.width, np.uint8), (sighting.height, 1, 1))
    else:
        picture = background.copy()
    for hand in sighting.hands:
        _paint_hand(hand.points, picture)
    return picture


def _paint_hand(points: Floats, picture: Picture) -> None:
    palm = float(np.linalg.norm(points[[5, 9, 13]] - points[0], axis=1).mean())
    elbow = points[0] + 1.3 * (points[0] - points[9]) + np.array([0, 1.3 * palm, 0.6 * palm], np.float32)
    points = np.vstack([points, elbow])
    depth = np.full(picture.shape[:2], np.inf, np.float32)
    for start, end, first, last in _CAPSULES:
        a, b = points[start], points[end]
        margin = max(first, last) * palm + 1
        left, top = np.maximum(np.minimum(a, b)[:2] - margin, 0).astype(int)
        right, bottom = np.minimum(np.maximum(a, b)[:2] + margin, picture.shape[1::-1]).astype(int)
        if left >= right or top >= bottom:
            continue
        x = np.arange(left, right, dtype=np.float32) - a[0]
        y = np.arange(top, bottom, dtype=np.float32)[:, None] - a[1]
        bone = b - a
        along = np.clip((x * bone[0] + y * bone[1]) / (bone[0] ** 2 + bone[1] ** 2 + 1e-6), 0, 1)
        radius = palm * (first + along * (last - first)) + 1e-6
        across, down = (x - along * bone[0]) / radius, (y - along * bone[1]) / radius
        bulge = np.sqrt(np.maximum(1 - across**2 - down**2, 0))
        z = a[2] + along * bone[2] - bulge * min(0.13 * palm, radius.max())  # a palm is flat, not round
        window = np.s_[top:bottom, left:right]
        front = (bulge > 0) & (z < depth[window])
        shade = 0.42 + 0.58 * np.maximum(across * LIGHT[0] + down * LIGHT[1] + bulge * LIGHT[2], 0)
        depth[window][front] = z[front]
        picture[window][front] = shade[front, None] * SKIN
    _shadow(picture, depth, palm)


def _shadow(picture: Picture, depth: Floats, palm: float) -> None:
    """Darkens what lies behind its surroundings. Without that, curled fingers do not stand out from the palm."""
    left, top, width, height = cv2.boundingRect(np.isfinite(depth).view(np.uint8))
    if not width:
        return
    window = np.s_[top : top + height, left : left + width]
    hand = np.isfinite(depth[window])
    z, blur = np.where(hand, depth[window], np.float32(0)), (2 * int(0.12 * palm) + 1,) * 2
    around = cv2.blur(z, blur)[hand] / cv2.blur(hand.astype(np.float32), blur)[hand]
    light = np.clip(1 - 5 * (z[hand] - around) / palm, 0.45, 1)
    picture[window][hand] = picture[window][hand] * light[:, None]
