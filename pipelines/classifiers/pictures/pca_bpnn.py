"""Principal components of the hand's picture, into a sigmoid network trained by backpropagation on squared error.

From "Implementation and Performance Analysis of Different Hand Gesture Recognition Methods" (2019).
"""

from collections.abc import Sequence

import cv2
import numpy as np

from pipelines.classifiers.pictures.layers import Layers, NumpyLayers, T
from pipelines.classifiers.pictures.model import PictureModel, Training, TrainingPhoto
from pipelines.classifiers.pictures.silhouette import Silhouette
from pipelines.classifiers.pictures.window import as_printed
from pipelines.core.arrays import Arrays
from pipelines.core.sighting import Floats, Hand, Picture

SIZE = 24  # pixels
COMPONENTS = 80
COPIES = 24  # varied copies of each photo
MOST_COPIES = 40_000
EPOCHS = 600  # were the copies one epoch's worth of photos
RATE = 1e-2
PRINTED_EPOCHS = 146
PRINTED_RATE = 0.01


def network(net: Layers[T], x: T, classes: int) -> T:
    return net.dense(net.dense(net.dense(x, 75, then="sigmoid"), 50, then="sigmoid"), classes, then="sigmoid")


def principal_axes(rows: Floats, count: int) -> tuple[Floats, Floats]:
    """The mean, and as columns the directions of most variance."""
    mean, axes = cv2.PCACompute(rows, np.empty(0), maxComponents=count)
    return np.asarray(mean[0], np.float32), np.ascontiguousarray(axes.T, np.float32)


def _pixels(silhouette: Silhouette) -> Floats:
    """The shaded hand on black. Components of the whole picture would describe the room."""
    shaded = silhouette.mask / np.float32(255) * (1 + silhouette.shading / 4)
    return np.asarray(cv2.resize(shaded, (SIZE, SIZE), interpolation=cv2.INTER_AREA), np.float32).ravel()


class PcaBpnn(PictureModel):
    method = "pca-bpnn"
    needs_torch = True

    @classmethod
    def fit(cls, lessons: Sequence[TrainingPhoto], classes: Sequence[str], training: Training) -> Arrays:
        from pipelines.classifiers.pictures.fitting import NetworkSchedule, fit_network, squared_error

        if training.literal:
            copies, schedule = 1, NetworkSchedule(PRINTED_EPOCHS, PRINTED_RATE, momentum=0.9)
            rows = np.stack([as_printed(lesson.photo.picture()).ravel() for lesson in lessons])
        else:
            copies, schedule = int(np.clip(MOST_COPIES // len(lessons), 1, COPIES)), NetworkSchedule(EPOCHS, RATE)
            rng = np.random.default_rng(training.seed)
            rows = np.stack([_pixels(copy) for lesson in lessons for copy in Silhouette.copies(lesson, copies, rng)])
        mean, axes = principal_axes(rows[:: len(rows) // 4000 + 1], COMPONENTS)
        weights = ((rows - mean) @ axes).reshape(len(lessons), copies, -1)
        targets = np.eye(len(classes), dtype=np.float32)[[lesson.target for lesson in lessons]]
        pick = np.random.default_rng(training.seed)
        return {"mean": mean, "axes": axes} | fit_network(
            lambda net, x: network(net, x, len(classes)),
            lambda places: (weights[places, pick.integers(copies, size=len(places))], targets[places]),
            len(lessons),
            squared_error,
            schedule,
            training,
        )

    def scores(self, picture: Picture, hand: Hand) -> Floats:
        row = as_printed(picture).ravel() if self.literal else _pixels(Silhouette.of(picture, hand))
        weights = (row - self._arrays["mean"]) @ self._arrays["axes"]
        return network(NumpyLayers(self._arrays), weights, len(self.classes))
