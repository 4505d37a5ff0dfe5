"""The hand cut out of its background and cropped to its own outline."""

from dataclasses import dataclass

import cv2
import numpy as np

from pipelines.classifiers.pictures.skin import Mask, cut_out
from pipelines.classifiers.pictures.window import Window
from pipelines.core.sighting import Floats, Hand, Picture

CUT_PX = 96
SIZE = 60  # pixels
CUT_MARGIN = 1.15  # windows; a curled hand's outline reaches well beyond its landmarks


@dataclass(frozen=True, slots=True)
class Silhouette:
    mask: Mask  # SIZE square, with the hand's longer side filling it
    shading: Floats  # brightness, in standard deviations from the hand's mean

    @classmethod
    def of(cls, picture: Picture, hand: Hand) -> "Silhouette":
        return cls.cropped(*mask_and_grey(picture, Window.around(hand.points), hand), np.eye(2))

    @classmethod
    def cropped(cls, mask: Mask, grey: Picture, warp: np.ndarray) -> "Silhouette":
        outline = cv2.findNonZero(mask)
        if outline is None:
            return cls(np.zeros((SIZE, SIZE), np.uint8), np.zeros((SIZE, SIZE), np.float32))
        window = Window.around(cv2.convexHull(outline)[:, 0] @ warp.T, margin=1.06)
        matrix = np.c_[warp, (window.side / 2 - window.x, window.side / 2 - window.y)] * (SIZE / window.side)
        mean, spread = cv2.meanStdDev(grey, mask=mask)
        shading = cv2.warpAffine(grey, matrix, (SIZE, SIZE), borderMode=cv2.BORDER_REPLICATE).astype(np.float32)
        cropped = np.asarray(cv2.warpAffine(mask, matrix, (SIZE, SIZE)), np.uint8)
        return cls(cropped, (shading - float(mean.item())) / (float(spread.item()) + 1))


def mask_and_grey(picture: Picture, window: Window, hand: Hand | None) -> tuple[Mask, Picture]:
    cut, mask = cut_out(picture, window.widened(CUT_MARGIN), hand, CUT_PX)
    return mask, np.asarray(cv2.cvtColor(cut, cv2.COLOR_BGR2GRAY), np.uint8)
