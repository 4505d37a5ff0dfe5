"""ANFIS sorts the hand's outline into one of three groups, and the nearest neighbours in that group name it.

From Mufarroha and Utaminingrum, "Hand Gesture Recognition using Adaptive Network Based Fuzzy Inference System and
K-Nearest Neighbor" (2017).
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from pipelines.classifiers.pictures.anfis import Anfis, Doubles
from pipelines.classifiers.pictures.model import Epoch, PictureModel, Training, TrainingPhoto
from pipelines.classifiers.pictures.silhouette import Silhouette
from pipelines.core.arrays import Arrays
from pipelines.core.sighting import Floats, Hand, Picture

LETTER_GROUPS = ("aemnost", "bcdfiklruvwxy", "ghjpqz")  # fingers gripped, upward, sideways
ZONES = 10  # along each side
DIRECTIONS = 8  # of the edges counted in a zone
EPOCHS = 10
NEIGHBOURS = 5
COPIES = 8  # varied copies of each photo
MOST_COPIES = 16_000
AXES = 48  # of the space in which neighbours are found
SHRINK = 1.0  # of the within-label scatter toward a sphere, in units of its mean variance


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


def _groups(classes: Sequence[str], outlines: Doubles, targets: NDArray[np.int_]) -> NDArray[np.int_]:
    """The paper's groups for letters. Other labels are split in three along the way their outlines differ most."""
    letters = {letter: group for group, members in enumerate(LETTER_GROUPS) for letter in members}
    if all(label.lower() in letters for label in classes):
        return np.array([letters[label.lower()] for label in classes])
    means = np.array([outlines[targets == target].mean(axis=0) for target in range(len(classes))])
    means = (means - means.mean(axis=0)) / (outlines.std(axis=0) + 1e-6)
    ranks = (means @ np.linalg.svd(means)[2][0]).argsort().argsort()
    return np.asarray(ranks * len(LETTER_GROUPS) // len(classes))


def _telling_axes(zones: Floats, targets: NDArray[np.int_]) -> Floats:
    """Axes on which what varies within a label, such as tilt and whose hand it is, counts for little."""
    means = np.array([zones[targets == target].mean(axis=0) for target in range(targets.max() + 1)])
    within = np.cov((zones - means[targets]).T)
    variances, directions = np.linalg.eigh(within)
    whitening = directions / np.sqrt(variances + SHRINK * variances.mean() + 1e-6)
    return np.asarray(whitening @ np.linalg.eigh(whitening.T @ np.cov(zones.T) @ whitening)[1][:, -AXES:], np.float32)


class AnfisKnn(PictureModel):
    method = "anfis-knn"

    @classmethod
    def fit(cls, lessons: Sequence[TrainingPhoto], classes: Sequence[str], training: Training) -> Arrays:
        rng = np.random.default_rng(training.seed)
        copies = 1 if training.literal else int(np.clip(MOST_COPIES // len(lessons), 2, COPIES))
        features = [
            (outline_features(copy), zone_features(copy, training.literal))
            for lesson in lessons
            for copy in Silhouette.copies(lesson, copies, rng)
        ]
        outlines, zones = (np.array(column) for column in zip(*features, strict=True))
        targets = np.repeat([lesson.target for lesson in lessons], copies)
        groups = _groups(classes, outlines, targets)[targets]
        wanted = np.eye(len(LETTER_GROUPS))[groups]
        anfis, epochs = Anfis.start(outlines, wanted), training.epochs or EPOCHS
        for epoch in range(epochs):
            anfis = anfis.improved(outlines, wanted)
            output = anfis(outlines)
            right = float((output.argmax(axis=1) == groups).mean())
            training.report(Epoch(epoch + 1, epochs, float(((output - wanted) ** 2).mean()), right))
        members = wanted > 0
        if training.literal:
            axes = np.eye(zones.shape[1], dtype=np.float32)
        else:
            # A label joins every group that ANFIS puts any of its hands in, so that a wrong group is not the end.
            axes = _telling_axes(zones, targets)
            joined = np.zeros((len(classes), len(LETTER_GROUPS)), bool)
            joined[targets, anfis(outlines).argmax(axis=1)] = True
            members |= joined[targets]
        return {
            "centres": anfis.centres,
            "widths": anfis.widths,
            "consequents": anfis.consequents,
            "axes": axes,
            "neighbours": zones @ axes,
            "targets": targets,
            "members": members,
        }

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
