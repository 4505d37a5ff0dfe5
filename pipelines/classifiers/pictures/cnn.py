"""Three convolutional networks: primary, adjusted and larger.

From "Implementation and Performance Analysis of Different Hand Gesture Recognition Methods" (2019).
"""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from pipelines.classifiers.pictures.augment import Augmenter, Surroundings
from pipelines.classifiers.pictures.layers import Layers, NumpyLayers, T, softmax
from pipelines.classifiers.pictures.model import PictureModel, Training, TrainingPhoto
from pipelines.classifiers.pictures.window import Window, as_printed, evenly_lit
from pipelines.core.arrays import Arrays
from pipelines.core.sighting import Floats, Hand, Picture

PRINTED_EPOCHS = 25
PRINTED_RATE = 0.01
FILL = (0.82, 1.15)  # the hand's window as a share of a training picture's side: the tracker's window varies as much
SHIFT = 0.07  # of the side


class Cnn(PictureModel):
    needs_torch = True
    size: ClassVar[int]  # pixels; the window is cut so close that the hand is about as large as in the paper's 64
    epochs: ClassVar[int]
    rate: ClassVar[float]

    @staticmethod
    @abstractmethod
    def network(net: Layers[T], x: T, classes: int) -> T: ...

    @classmethod
    def fit(cls, lessons: Sequence[TrainingPhoto], classes: Sequence[str], training: Training) -> Arrays:
        from pipelines.classifiers.pictures.fitting import NetworkSchedule, cross_entropy, fit_network

        targets = np.eye(len(classes), dtype=np.float32)[[lesson.target for lesson in lessons]]
        if training.literal:
            schedule = NetworkSchedule(PRINTED_EPOCHS, PRINTED_RATE, momentum=0.9)
            pictures = [as_printed(lesson.photo.picture()) for lesson in lessons]

            def show(place: int) -> Floats:
                return pictures[place]

        else:
            schedule = NetworkSchedule(cls.epochs, cls.rate)
            rng = np.random.default_rng(training.seed)
            augmenter = Augmenter(rng)
            scenes = [
                Surroundings.of(lesson, lesson.photo.picture(), cls.size * 5 // 4, context=2) for lesson in lessons
            ]

            def show(place: int) -> Floats:
                return evenly_lit(augmenter.restage(scenes[place], cls.size, rng.uniform(*FILL), SHIFT)[0])

        def batches(places: NDArray[np.int_]) -> tuple[Floats, Floats]:
            return np.stack([show(place) for place in places]), targets[places]

        return fit_network(
            lambda net, x: cls.network(net, x, len(classes)), batches, len(lessons), cross_entropy, schedule, training
        )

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
