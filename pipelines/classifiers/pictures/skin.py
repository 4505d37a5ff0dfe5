"""Which pixels are the hand.

No fixed range of colours fits dark and light skin under every lamp. So the range is learned afresh from each picture:
skin is what lies along the tracked bones, background is what lies well away from them.
"""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from pipelines.classifiers.pictures.window import Window
from pipelines.core.sighting import Floats, Hand, Picture

Mask = Picture  # one plane: 255 on the hand, 0 elsewhere
Space = Callable[[Picture], Floats]

BINS = 16  # along each axis of a colour histogram
BIN_REACH = 6.0  # standard deviations of the skin's colour that the histogram covers on each side
COLOUR_NOISE = 3.0  # levels out of 255; the least spread assumed of skin
LEAST_ODDS = 0.75  # the log of how much likelier skin than background a pixel must be
SURE_SKIN = 0.04  # palm lengths from a bone
SURE_BACKGROUND = 0.25  # palm lengths from every bone
OUTERMOST = 0.45  # palm lengths from a bone beyond which nothing is the hand
WRIST_KEPT = 0.1  # palm lengths of forearm
_FINGERS = ((0, 1, 2, 3, 4), (0, 5, 6, 7, 8), (0, 9, 10, 11, 12), (0, 13, 14, 15, 16), (0, 17, 18, 19, 20))
_PALM = (0, 1, 2, 5, 9, 13, 17)
_SMOOTH = np.exp(-0.5 * (np.subtract.outer(np.arange(BINS), np.arange(BINS)) / 0.8) ** 2).astype(np.float32)
_HUES = np.arange(256) * (np.pi / 90)  # OpenCV halves degrees
_HUE_AXES = np.stack([np.cos(_HUES), np.sin(_HUES)], axis=1).astype(np.float32)


def hsv(picture: Picture) -> Floats:
    """The HSV cylinder on straight axes, because skin's hue wraps round at red and grey has no hue."""
    hue, saturation, value = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2HSV))
    return np.dstack([_HUE_AXES[hue.astype(np.intp)] * saturation[..., None], value]).astype(np.float32)


def ycbcr(picture: Picture) -> Floats:
    return cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb).astype(np.float32)


def cut_out(
    picture: Picture, window: Window, hand: Hand | None, size: int, spaces: Sequence[Space] = (hsv, ycbcr)
) -> tuple[Picture, Mask]:
    """A window's cut, and the hand in it without the forearm. If the hand was not tracked, any pixel may be it."""
    cut = window.cut(picture, size)
    return cut, _mask(cut, window.place(hand.points, size), spaces) if hand else np.full((size, size), 255, np.uint8)


def _mask(cut: Picture, points: Floats, spaces: Sequence[Space]) -> Mask:
    palm = max(
        float(np.linalg.norm(points[9] - points[0])), len(cut) / 4
    )  # a hand pointing at the camera has a foreshortened palm
    bones = np.full(cut.shape[:2], 255, np.uint8)
    whole = np.round(points).astype(np.int32)
    cv2.polylines(bones, [whole[list(finger)] for finger in _FINGERS], False, 0)
    cv2.fillConvexPoly(bones, cv2.convexHull(whole[list(_PALM)]), 0)
    away = cv2.distanceTransform(bones, cv2.DIST_L2, 3) / palm
    up = points[9] - points[0]
    rows, columns = np.ogrid[: cut.shape[0], : cut.shape[1]]
    along = ((columns - points[0, 0]) * up[0] + (rows - points[0, 1]) * up[1]) / (max(np.hypot(*up), 1.0) * palm)
    above_wrist = (along > -WRIST_KEPT) | (away < WRIST_KEPT)
    skin, background = (away <= SURE_SKIN) & (along > 0), (away > SURE_BACKGROUND) & (along > SURE_BACKGROUND)
    if not skin.any():
        return np.zeros_like(bones)
    odds = np.mean([_skin_odds(space(cut), skin, background) for space in spaces], axis=0)
    found = (odds > LEAST_ODDS) & (away < OUTERMOST) & above_wrist
    return largest_patch(tidied(found.astype(np.uint8) * 255))


def _skin_odds(colours: Floats, skin: np.ndarray, background: np.ndarray) -> Floats:
    """For each pixel, the log of how much commoner its colour is on the skin than in the background."""
    samples = colours[skin]
    scaled = (colours - samples.mean(axis=0)) / (np.hypot(samples.std(axis=0), COLOUR_NOISE) * BIN_REACH)
    places = np.clip((scaled + 1) * (BINS / 2), 0, BINS - 1).astype(np.int32)
    cells = (places[..., 0] * BINS + places[..., 1]) * BINS + places[..., 2]

    def density(where: np.ndarray, floor: float) -> Floats:
        counts = np.bincount(cells[where], minlength=BINS**3).reshape(BINS, BINS, BINS).astype(np.float32)
        for _ in range(3):
            counts = (counts @ _SMOOTH).transpose(2, 0, 1)
        return np.asarray(counts.ravel() / max(counts.sum(), 1) + floor / BINS**3, np.float32)

    # The higher floor makes a colour seen on neither side background.
    return np.asarray(np.log(density(skin, 0.1) / density(background, 0.5))[cells], np.float32)


def tidied(mask: Mask, size: int = 3) -> Mask:
    """Dilation and erosion fill specks, and a Gaussian blur smooths the edge."""
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size)))
    return np.asarray(
        cv2.threshold(cv2.GaussianBlur(closed, (size, size), 0), 127, 255, cv2.THRESH_BINARY)[1], np.uint8
    )


def largest_patch(mask: Mask) -> Mask:
    count, patches, stats, _ = cv2.connectedComponentsWithStats(mask)
    if count < 2:
        return mask
    return np.asarray(patches == 1 + stats[1:, cv2.CC_STAT_AREA].argmax(), np.uint8) * 255
