"""ANFIS sorts the hand's outline into one of three groups, and the nearest neighbours in that group name it.

From Mufarroha and Utaminingrum, "Hand Gesture Recognition using Adaptive Network Based Fuzzy Inference System and
K-Nearest Neighbor" (2017).
"""

import cv2
import numpy as np

from pipelines.classifiers.pictures.anfis import Anfis, Doubles
from pipelines.classifiers.pictures.model import PictureModel
from pipelines.classifiers.pictures.silhouette import Silhouette
from pipelines.core.sighting import Floats, Hand, Picture

ZONES = 10  # along each side
DIRECTIONS = 8  # of the edges counted in a zone
NEIGHBOURS = 5


def outline_features(silhouette: Silhouette) -> Doubles:
    """Slimness (as a logarithm), roundness and rectangularity."""
    mask = (silhouette.mask > 127).astype(np.uint8)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    _, _, width, length = np.maximum(cv2.boundingRect(mask), 1)
    area, perimeter = max(mask.sum(), 1), max(sum(cv2.arcLength(contour, True) for contour in contours), 1)
    return np.array([np.log(length / width), 4 * np.pi * area / perimeter**2, area / (length * width)])


def zone_features(silhouette: Silhouette, literal: bool) -> Floats:
    """How full each zone is and, as fists that differ only in the thumb have one outline, which way its edges run."""
    mask = silhouette.mask / np.float32(255)
    if literal:
        x, y, width, height = cv2.boundingRect(silhouette.mask)
        return _by_zone(mask[y : y + max(height, 1), x : x + max(width, 1)]).ravel()
    shaded = mask * (silhouette.shading + 3)
    strength, angle = cv2.cartToPolar(cv2.Sobel(shaded, cv2.CV_32F, 1, 0), cv2.Sobel(shaded, cv2.CV_32F, 0, 1))
    turn = (angle * (DIRECTIONS / np.pi))[..., None] - np.arange(DIRECTIONS, dtype=np.float32)
    nearness = np.maximum(1 - np.abs(turn - DIRECTIONS * np.round(turn / DIRECTIONS)), 0)
    edges = _by_zone(cv2.GaussianBlur(nearness * strength[..., None], (7, 7), 2))
    edges /= np.linalg.norm(edges, axis=2, keepdims=True) + 0.5
    return np.dstack([_by_zone(mask), edges]).ravel()


def _by_zone(planes: np.ndarray) -> Floats:
    return np.asarray(cv2.resize(planes, (ZONES, ZONES), interpolation=cv2.INTER_AREA), np.float32)


class AnfisKnn(PictureModel):
    method = "anfis-knn"

    def scores(self, picture: Picture, hand: Hand) -> Floats:
        arrays = self._arrays
        silhouette = Silhouette.of(picture, hand)
        anfis = Anfis(arrays["centres"], arrays["widths"], arrays["consequents"])
        members = arrays["members"][:, anfis(outline_features(silhouette)[None]).argmax()]
        if not silhouette.mask.any() or not members.any():
            return np.zeros(len(self.classes), np.float32)
        place = zone_features(silhouette, self.literal) @ arrays["axes"]
        distances = np.linalg.norm(arrays["neighbours"][members] - place, axis=1)
        nearest = distances.argsort()[:NEIGHBOURS]
        votes = np.bincount(arrays["targets"][members][nearest], 1 / (distances[nearest] + 1e-6), len(self.classes))
        return np.asarray(votes / votes.sum(), np.float32)
