"""Three convolutional networks: primary, adjusted and larger.

From "Implementation and Performance Analysis of Different Hand Gesture Recognition Methods" (2019).
"""

from abc import abstractmethod
from typing import ClassVar

from pipelines.classifiers.pictures.layers import Layers, NumpyLayers, T, softmax
from pipelines.classifiers.pictures.model import PictureModel
from pipelines.classifiers.pictures.window import Window, as_printed, evenly_lit
from pipelines.core.sighting import Floats, Hand, Picture


class Cnn(PictureModel):
    size: ClassVar[int]  # pixels; the window is cut so close that the hand is about as large as in the paper's 64
    epochs: ClassVar[int]
    rate: ClassVar[float]

    @staticmethod
    @abstractmethod
    def network(net: Layers[T], x: T, classes: int) -> T: ...

    def scores(self, picture: Picture, hand: Hand) -> Floats:
        x = as_printed(picture) if self.literal else evenly_lit(Window.around(hand.points).cut(picture, self.size))
        return softmax(self.network(NumpyLayers(self._arrays), x, len(self.classes)))


class Pcnn(Cnn):
    method = "pcnn"
    size, epochs, rate = 32, 100, 2e-3

    @staticmethod
    def network(net: Layers[T], x: T, classes: int) -> T:
        x = net.dropout(net.conv(x, 32, 3, pad=False, norm=False, then="relu"), 0.2)
        x = net.pool(net.conv(x, 32, 3, pad=False, norm=False, then="relu"))
        return net.dense(net.dropout(net.dense(x, 512, then="relu"), 0.2), classes, then="linear")


class Acnn(Cnn):
    method = "acnn"
    size, epochs, rate = 32, 80, 2e-3

    @staticmethod
    def network(net: Layers[T], x: T, classes: int) -> T:
        x = net.dropout(net.pool(net.conv(x, 32, 3, pad=False, then="relu")), 0.2)
        x = net.pool(net.conv(x, 64, 2, pad=False, then="relu"))
        return net.dense(net.dropout(net.dense(x, 512, then="relu"), 0.27), classes, then="linear")


class Lcnn(Cnn):
    method = "lcnn"
    size, epochs, rate = 48, 100, 3e-3

    @staticmethod
    def network(net: Layers[T], x: T, classes: int) -> T:
        for maps in (32, 64, 64, 96):
            x = net.pool(net.conv(x, maps, 3, then="relu"))
        return net.dense(net.dense(x, 128, then="relu"), classes, then="linear")
