"""Training the convolutional networks, on varied copies of the hand's window."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pipelines.classifiers.pictures.cnn import Cnn
from pipelines.classifiers.pictures.window import as_printed, evenly_lit
from pipelines.core.arrays import Arrays
from pipelines.core.sighting import Floats
from pipelines.training.options import Training
from pipelines.training.pictures.augment import Augmenter, Surroundings
from pipelines.training.pictures.fitting import NetworkSchedule, cross_entropy, fit_network
from pipelines.training.pictures.photos import TrainingPhoto

PRINTED_EPOCHS = 25
PRINTED_RATE = 0.01
LABEL_SMOOTHING = 0.05
FILL = (0.82, 1.15)  # the hand's window as a share of a training picture's side: the tracker's window varies as much
SHIFT = 0.07  # of the side


def fit(kind: type[Cnn], examples: Sequence[TrainingPhoto], classes: Sequence[str], training: Training) -> Arrays:
    targets = np.eye(len(classes), dtype=np.float32)[[example.target for example in examples]]
    if training.literal:
        schedule = NetworkSchedule(PRINTED_EPOCHS, PRINTED_RATE, momentum=0.9)
        loss = partial(cross_entropy, smoothing=0)
        pictures = [as_printed(example.photo.picture()) for example in examples]

        def show(place: int) -> Floats:
            return pictures[place]

    else:
        schedule = NetworkSchedule(kind.epochs, kind.rate)
        loss = partial(cross_entropy, smoothing=LABEL_SMOOTHING)
        rng = np.random.default_rng(training.seed)
        augmenter = Augmenter(rng)
        scenes = [
            Surroundings.of(example, example.photo.picture(), kind.size * 5 // 4, context=2) for example in examples
        ]

        def show(place: int) -> Floats:
            return evenly_lit(augmenter.restage(scenes[place], kind.size, rng.uniform(*FILL), SHIFT)[0])

    def batches(places: NDArray[np.int_]) -> tuple[Floats, Floats]:
        return np.stack([show(place) for place in places]), targets[places]

    return fit_network(
        lambda net, x: kind.network(net, x, len(classes)), batches, len(examples), loss, schedule, training
    )
