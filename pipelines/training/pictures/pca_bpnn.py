"""Finding the principal components, and training the network on them."""

from collections.abc import Sequence

import cv2
import numpy as np

from pipelines.classifiers.pictures.pca_bpnn import network, shaded_pixels
from pipelines.classifiers.pictures.window import as_printed
from pipelines.core.arrays import Arrays
from pipelines.core.sighting import Floats
from pipelines.training.options import Training
from pipelines.training.pictures.augment import silhouettes
from pipelines.training.pictures.fitting import NetworkSchedule, fit_network, squared_error
from pipelines.training.pictures.photos import TrainingPhoto

COMPONENTS = 80
COPIES = 24  # varied copies of each photo
MOST_COPIES = 40_000
EPOCHS = 600  # were the copies one epoch's worth of photos
RATE = 1e-2
PRINTED_EPOCHS = 146
PRINTED_RATE = 0.01


def fit(examples: Sequence[TrainingPhoto], classes: Sequence[str], training: Training) -> Arrays:
    if training.literal:
        copies, schedule = 1, NetworkSchedule(PRINTED_EPOCHS, PRINTED_RATE, momentum=0.9)
        rows = np.stack([as_printed(example.photo.picture()).ravel() for example in examples])
    else:
        copies, schedule = int(np.clip(MOST_COPIES // len(examples), 1, COPIES)), NetworkSchedule(EPOCHS, RATE)
        rng = np.random.default_rng(training.seed)
        rows = np.stack([shaded_pixels(copy) for example in examples for copy in silhouettes(example, copies, rng)])
    mean, axes = principal_axes(rows[:: len(rows) // 4000 + 1], COMPONENTS)
    weights = ((rows - mean) @ axes).reshape(len(examples), copies, -1)
    targets = np.eye(len(classes), dtype=np.float32)[[example.target for example in examples]]
    pick = np.random.default_rng(training.seed)
    return {"mean": mean, "axes": axes} | fit_network(
        lambda net, x: network(net, x, len(classes)),
        lambda places: (weights[places, pick.integers(copies, size=len(places))], targets[places]),
        len(examples),
        squared_error,
        schedule,
        training,
    )


def principal_axes(rows: Floats, count: int) -> tuple[Floats, Floats]:
    """The mean, and as columns the directions of most variance."""
    mean, axes = cv2.PCACompute(rows, np.empty(0), maxComponents=count)
    return np.asarray(mean[0], np.float32), np.ascontiguousarray(axes.T, np.float32)
