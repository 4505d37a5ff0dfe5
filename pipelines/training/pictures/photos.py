"""What every picture method is trained on, and what every one of their models keeps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from pipelines.classifiers.model import Photo
from pipelines.classifiers.pictures.known_hands import palm_lengths
from pipelines.classifiers.pictures.model import PictureModel
from pipelines.classifiers.pictures.window import Window
from pipelines.core.arrays import Arrays
from pipelines.core.errors import InputError
from pipelines.core.sighting import Floats
from pipelines.core.vocabulary import NONE

MIRROR_MATCH = 0.15  # palm lengths, root mean square; two hands this alike show the same pose
MOST_KEPT = 4000  # hands


@dataclass(frozen=True, slots=True)
class TrainingPhoto:
    """A training photo that shows a hand."""

    photo: Photo
    window: Window
    target: int  # the label's place among the classes
    mirror: bool  # whether its mirror image, which is the other hand, has the same label


def prepare(kind: type[PictureModel], photos: Sequence[Photo]) -> tuple[list[TrainingPhoto], list[str], Arrays]:
    """Those that show a hand, their classes, and the arrays by which a model knows these hands."""
    found = [(photo, window) for photo in photos if (window := kind.locate(photo))]
    classes = sorted({photo.label for photo, _ in found})
    if lost := sorted({photo.label for photo in photos} - {*classes, NONE}):
        raise InputError(f"No hand was found in any picture labelled {', '.join(lost)}")
    hands = [(photo.hand.points, classes.index(photo.label)) for photo, _ in found if photo.hand]
    kept = hands[:: len(hands) // MOST_KEPT + 1]
    points = np.array([points for points, _ in kept], np.float32).reshape(-1, 21, 3)
    targets = np.array([target for _, target in kept], int)
    sided = {classes[target] for target in _sided(points, targets)} if kept else set()
    usable = [TrainingPhoto(photo, at, classes.index(photo.label), photo.label not in sided) for photo, at in found]
    return usable, classes, {"classes": np.array(classes), "hands": points, "hand_targets": targets}


def _sided(points: Floats, targets: NDArray[np.int_]) -> set[int]:
    """Classes that turn into another in a mirror, such as pointing left and pointing right."""
    outlines = (points - points.mean(axis=1, keepdims=True))[..., :2] / palm_lengths(points)[..., None]
    plain, mirrored = (rows.reshape(len(rows), -1) for rows in (outlines, outlines * (-1, 1)))
    gaps = cdist(mirrored, plain) / np.sqrt(outlines.shape[1])
    changes = (targets[gaps.argmin(axis=1)] != targets) & (gaps.min(axis=1) < MIRROR_MATCH)
    return {target for target in set(targets.tolist()) if changes[targets == target].mean() > 0.5}
