"""The layers that the networks are written in, and their running in numpy.

A network is a function of `Layers`. Training calls it with PyTorch's layers, which hand over their weights in the order
of the calls, with batch normalisation folded in. Running a model therefore needs no PyTorch and no second definition.
"""

from collections.abc import Callable
from itertools import count
from typing import Literal, Protocol, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pipelines.core.arrays import Arrays
from pipelines.core.sighting import Floats

T = TypeVar("T")
Activation = Literal["linear", "relu", "leaky", "sigmoid"]
LEAK = 0.1  # Darknet's slope below zero


class Layers(Protocol[T]):
    def conv(
        self, x: T, maps: int, size: int, *, stride: int = 1, pad: bool = True, norm: bool = True, then: Activation
    ) -> T: ...
    def dense(self, x: T, units: int, *, then: Activation) -> T: ...
    def pool(self, x: T) -> T:
        """The maximum of each 2x2 block."""

    def dropout(self, x: T, share: float) -> T: ...
    def add(self, x: T, shortcut: T) -> T: ...
    def join(self, coarse: T, fine: T) -> T:
        """`coarse` at twice its size, then `fine`, as one stack of maps."""

    def rows(self, maps: list[T], width: int) -> T:
        """Every cell of each stack in turn, cut into rows of `width` numbers."""


def sigmoid(x: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * x), np.float32)


def softmax(x: Floats) -> Floats:
    powers = np.exp(x - x.max())
    return np.asarray(powers / powers.sum(), np.float32)


_ACTIVATIONS: dict[Activation, Callable[[Floats], Floats]] = {
    "linear": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "leaky": lambda x: np.maximum(x, LEAK * x),
    "sigmoid": sigmoid,
}


class NumpyLayers:
    """One pass over one picture, height x width x maps."""

    def __init__(self, weights: Arrays) -> None:
        self._weights = weights
        self._numbers = count()

    def conv(
        self, x: Floats, maps: int, size: int, *, stride: int = 1, pad: bool = True, norm: bool = True, then: Activation
    ) -> Floats:
        if pad and size > 1:
            x = np.pad(x, ((size // 2,) * 2, (size // 2,) * 2, (0, 0)))
        patches = sliding_window_view(x, (size, size), (0, 1))[::stride, ::stride].transpose(0, 1, 3, 4, 2)
        height, width = patches.shape[:2]
        return self._weigh(patches.reshape(height * width, -1), then).reshape(height, width, maps)

    def dense(self, x: Floats, units: int, *, then: Activation) -> Floats:
        return self._weigh(x.ravel(), then).reshape(units)

    def pool(self, x: Floats) -> Floats:
        x = np.maximum(x[:-1:2], x[1::2])
        return np.maximum(x[:, :-1:2], x[:, 1::2])

    def dropout(self, x: Floats, share: float) -> Floats:
        return x

    def add(self, x: Floats, shortcut: Floats) -> Floats:
        return x + shortcut

    def join(self, coarse: Floats, fine: Floats) -> Floats:
        return np.concatenate([coarse.repeat(2, axis=0).repeat(2, axis=1), fine], axis=2)

    def rows(self, maps: list[Floats], width: int) -> Floats:
        return np.concatenate([stack.reshape(-1, width) for stack in maps])

    def _weigh(self, x: Floats, then: Activation) -> Floats:
        number = next(self._numbers)
        return _ACTIVATIONS[then](x @ self._weights[f"weight{number}"] + self._weights[f"bias{number}"])
