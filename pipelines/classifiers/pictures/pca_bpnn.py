"""Principal components of the hand's picture, into a sigmoid network trained by backpropagation on squared error.

From "Implementation and Performance Analysis of Different Hand Gesture Recognition Methods" (2019).
"""

import cv2
import numpy as np

from pipelines.classifiers.pictures.layers import Layers, NumpyLayers, T
from pipelines.classifiers.pictures.model import PictureModel
from pipelines.classifiers.pictures.silhouette import Silhouette
from pipelines.classifiers.pictures.window import as_printed
from pipelines.core.sighting import Floats, Hand, Picture

SIZE = 24  # pixels


def network(net: Layers[T], x: T, classes: int) -> T:
    return net.dense(net.dense(net.dense(x, 75, then="sigmoid"), 50, then="sigmoid"), classes, then="sigmoid")


def shaded_pixels(silhouette: Silhouette) -> Floats:
    """The shaded hand on black. Components of the whole picture would describe the room."""
    shaded = silhouette.mask / np.float32(255) * (1 + silhouette.shading / 4)
    return np.asarray(cv2.resize(shaded, (SIZE, SIZE), interpolation=cv2.INTER_AREA), np.float32).ravel()


class PcaBpnn(PictureModel):
    method = "pca-bpnn"

    def scores(self, picture: Picture, hand: Hand) -> Floats:
        row = as_printed(picture).ravel() if self.literal else shaded_pixels(Silhouette.of(picture, hand))
        weights = (row - self._arrays["mean"]) @ self._arrays["axes"]
        return network(NumpyLayers(self._arrays), weights, len(self.classes))
