"""Drawn people, lifelike enough for the pose networks, with the drawn hand at the end of each arm."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from pipelines.core.sighting import Hand, Sighting
from pipelines.synthetic.painter import paint
from tests.rigs.room import palm, room

SKIN, HAIR, SHIRT, TROUSERS = (130, 160, 215), (30, 40, 60), (160, 190, 110), (70, 40, 30)
LAP = (0.35, 1.45)  # where a hand rests


@dataclass(frozen=True)
class Sitter:
    """The neck is in pixels, and each hand in shoulder spans from it: outward, then down. The left one comes first."""

    x: float
    y: float = 130.0
    span: float = 90.0
    hands: tuple = (LAP, LAP)

    def at(self, across, down):
        return round(self.x + across * self.span), round(self.y + down * self.span)

    def draw(self, picture):
        def limb(colour, width, *points):
            line = np.array([self.at(*point) for point in points])
            cv2.polylines(picture, [line], False, colour, max(1, round(width * self.span)), cv2.LINE_AA)

        def oval(colour, across, down, wide, tall):
            axes = round(wide * self.span), round(tall * self.span)
            cv2.ellipse(picture, self.at(across, down), axes, 0, 0, 360, colour, -1, cv2.LINE_AA)

        for way in (1, -1):
            limb(TROUSERS, 0.42, (0.22 * way, 1.5), (0.4 * way, 1.9), (0.35 * way, 3.0))
        limb(SKIN, 0.24, (0, -0.4), (0, 0))
        trunk = [self.at(*point) for point in ((-0.5, -0.05), (0, -0.12), (0.5, -0.05), (0.42, 1.45), (-0.42, 1.45))]
        cv2.fillConvexPoly(picture, np.array(trunk), SHIRT, cv2.LINE_AA)
        oval(SKIN, 0, -0.1, 0.14, 0.12)
        oval(HAIR, 0, -0.66, 0.28, 0.32)
        oval(SKIN, 0, -0.54, 0.23, 0.3)
        for way in (1, -1):
            oval((235, 235, 235), 0.1 * way, -0.6, 0.05, 0.025)
            oval(HAIR, 0.1 * way, -0.6, 0.025, 0.025)
            limb(HAIR, 0.02, (0.05 * way, -0.67), (0.16 * way, -0.67))
        oval((100, 125, 180), 0, -0.49, 0.04, 0.025)
        oval((90, 90, 170), 0, -0.38, 0.08, 0.025)
        drawn = []
        for way, (out, down) in zip((1, -1), self.hands, strict=True):
            raised = down < 1
            wrist, elbow = (out * way, down + 0.3 * raised), ((0.65 + 0.1 * raised) * way, 0.8)
            limb((130, 160, 85), 0.27, (0.47 * way, 0.07), elbow)
            limb(SKIN, 0.19, elbow, wrist)
            if raised:
                drawn.append(Hand(palm(*self.at(out * way, down), 0.62 * self.span)))
        return paint(Sighting(0, *picture.shape[1::-1], tuple(drawn)), picture)


@lru_cache(maxsize=8)
def seated(*sitters):
    picture = room().copy()
    for sitter in sitters:
        picture = sitter.draw(picture)
    return picture
