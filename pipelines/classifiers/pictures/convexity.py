"""Counts the gaps between fingers as defects of the skin's convex hull; the area ratio parts labels with equal counts.

From the first method of the hand gesture and sign language study in Sigma J Eng Nat Sci 42(1), 99-115 (2024).
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from pipelines.classifiers.pictures.layers import softmax
from pipelines.classifiers.pictures.model import PictureModel
from pipelines.classifiers.pictures.skin import Mask, cut_out, hsv, tidied
from pipelines.classifiers.pictures.window import Window, resized
from pipelines.core.arrays import Arrays
from pipelines.core.sighting import Floats, Hand, Picture

CUT_PX = 160
CUT_MARGIN = 1.15  # windows
MOST_DEFECTS = 4

PRINTED_PX = 300
PRINTED_SKIN = ((0, 48, 80), (27, 255, 255))  # HSV
PRINTED_LIMITS = (80.0, 40.0)  # degrees, pixels
PRINTED_AREA = 2000  # square pixels
PRINTED_RATIO = 10.0  # percent


@dataclass(frozen=True, slots=True)
class Outline:
    angles: Floats  # degrees, at the deepest point of each defect
    depths: Floats  # pixels
    area: float  # square pixels
    ratio: float  # the part of the hull that the hand leaves uncovered, in percent of the hand
    radius: float  # pixels; of the largest circle inside the hand

    @classmethod
    def of(cls, mask: Mask) -> "Outline | None":
        contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        contour = max(contours, key=cv2.contourArea, default=None)
        if contour is None or (area := cv2.contourArea(contour)) == 0:
            return None
        hull = np.sort(cv2.convexHull(contour, returnPoints=False), axis=0)  # unsorted, a touching outline is refused
        found = cv2.convexityDefects(contour, hull)
        defects = np.array([] if found is None else found, int).reshape(-1, 4)
        start, end, deepest = (contour[defects[:, column], 0].astype(np.float32) for column in range(3))
        a, b, c = (np.linalg.norm(side, axis=1) for side in (start - end, start - deepest, end - deepest))
        angles = np.degrees(np.arccos(np.clip((b**2 + c**2 - a**2) / np.maximum(2 * b * c, 1), -1, 1)))
        filled = cv2.drawContours(np.zeros_like(mask), [contour], 0, 255, cv2.FILLED)
        radius = float(cv2.distanceTransform(np.pad(filled, 1), cv2.DIST_L2, 3).max())
        ratio = 100 * (cv2.contourArea(cv2.convexHull(contour)) - area) / area
        return cls(angles, (defects[:, 3] / 256).astype(np.float32), area, ratio, radius)

    def gaps(self, angle: float, depth_px: float) -> NDArray[np.bool_]:
        """Which defects are gaps between fingers."""
        return (self.angles <= angle) & (self.depths > depth_px)

    def measured(self, angle: float, depth: float) -> tuple[int, Floats]:
        """The count of gaps, and the logarithms of the area ratio, the widest gap and the shallowest.

        The gap beside a thumb is the wide one, so five fingers of which two touch are not taken for four.
        """
        gaps = self.gaps(angle, depth * self.radius)
        widest, shallowest = self.angles[gaps].max(initial=0), self.depths[gaps].min(initial=self.depths.max(initial=0))
        measures = np.log([1 + self.ratio, 20 + widest, 0.1 + shallowest / self.radius], dtype=np.float32)
        return min(int(gaps.sum()), MOST_DEFECTS), measures


def hand_outline(picture: Picture, window: Window, hand: Hand | None) -> Outline | None:
    return Outline.of(cut_out(picture, window.widened(CUT_MARGIN), hand, CUT_PX, spaces=(hsv,))[1])


def measured_under(limits: Floats, outline: Outline) -> tuple[NDArray[np.int_], Floats]:
    """The count and the measures under each pair of limits."""
    counts, measures = zip(*(outline.measured(*pair) for pair in limits), strict=True)
    return np.array(counts), np.array(measures)


def log_odds(rules: Arrays, counts: NDArray[np.int_], measures: Floats) -> Floats:
    """Of each label, under each pair of limits. Counts and measures may be those of many hands."""
    pairs = np.arange(counts.shape[-1])
    shares, means, spreads = (rules[name][pairs, counts] for name in ("shares", "means", "spreads"))
    misfit = np.log(spreads) + 0.5 * ((measures[..., None, :] - means) / spreads) ** 2
    return np.asarray(np.log(shares) - misfit.sum(axis=-1), np.float32)


class Convexity(PictureModel):
    method = "convexity"

    def scores(self, picture: Picture, hand: Hand) -> Floats:
        if self.literal:
            return _scores_as_printed(picture)
        outline = hand_outline(picture, Window.around(hand.points), hand)
        if outline is None:
            return np.zeros(len(self.classes), np.float32)
        return softmax(log_odds(self._arrays, *measured_under(self._arrays["limits"], outline)).mean(axis=0))


def _scores_as_printed(picture: Picture) -> Floats:
    colours = cv2.cvtColor(resized(picture, PRINTED_PX, PRINTED_PX), cv2.COLOR_BGR2HSV)
    outline = Outline.of(tidied(np.asarray(cv2.inRange(colours, *map(np.array, PRINTED_SKIN)), np.uint8), size=5))
    scores = np.zeros(MOST_DEFECTS + 2, np.float32)
    if outline and outline.area >= PRINTED_AREA:
        defects = min(int(outline.gaps(*PRINTED_LIMITS).sum()), MOST_DEFECTS)
        scores[defects + 1 if defects or outline.ratio > PRINTED_RATIO else 0] = 1
    return scores
