"""Weighs KATH's patterns with several small networks, each on its own share of the views.

A linear model cannot ask for a pause, then a stroke, then a stop, all at once; a hidden layer can. One network also
leans on details that only drawn hands have, but each leans on different ones, so their average holds up on real hands.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pipelines.classifiers.kath.linear import batches, errors, frequencies, softmax
from pipelines.core.sighting import Floats
from pipelines.features.series import Flags

_PATTERN_RATE, _LAYER_RATE = 0.04, 0.004
_DECAY = 0.02


@dataclass(frozen=True)
class Schedule:
    members: int = 4
    sums: int = 24  # weighted sums of the patterns that each member takes
    hidden: int = 192
    epochs: float = 3.0
    dropout: float = 0.5
    batch: int = 256


@dataclass(frozen=True, eq=False)
class Committee:
    inner: Floats  # members x sums x hidden
    inner_bias: Floats  # members x 1 x hidden
    outer: Floats  # members x hidden x labels
    outer_bias: Floats  # members x 1 x labels

    def probabilities(self, sums: Floats) -> Floats:
        hidden = np.maximum(sums[:, None] @ self.inner + self.inner_bias, 0)
        return np.asarray(softmax(hidden @ self.outer + self.outer_bias).mean((0, 1)))


class _Adam:
    """Adam with weight decay, for one array, in place."""

    def __init__(self, values: Floats, rate: float) -> None:
        self.values, self._rate = values, rate
        self._mean, self._square, self._steps = np.zeros_like(values), np.zeros_like(values), 0

    def step(self, gradient: Floats, pace: float) -> None:
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.001 * (gradient * gradient - self._square)
        unbiased = (1 - 0.999**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        self.values *= 1 - pace * self._rate * _DECAY
        self.values -= pace * self._rate * unbiased * self._mean / (np.sqrt(self._square) + 1e-9)


def _member(packed: NDArray[np.uint8], allowed: Flags, schedule: Schedule, rng: Generator) -> list[Floats]:
    mean = frequencies(packed, rng)
    scale, keep = float((mean * (1 - mean)).sum() + 1) ** -0.5, 1 - schedule.dropout

    def layer(inputs: int, outputs: int, spread: float, rate: float) -> _Adam:
        return _Adam(spread * rng.standard_normal((inputs, outputs), np.float32), rate)

    weights = layer(len(mean), schedule.sums, 0.3, _PATTERN_RATE)
    inner = layer(schedule.sums, schedule.hidden, (3 * schedule.sums) ** -0.5, _LAYER_RATE)
    outer = layer(schedule.hidden, allowed.shape[1], (3 * schedule.hidden) ** -0.5, _LAYER_RATE)
    inner_bias, outer_bias = (layer(1, one.values.shape[1], 0.1, _LAYER_RATE) for one in (inner, outer))
    for batch, bits, pace in batches(packed, schedule.epochs, schedule.batch, keep, rng):
        inputs = np.unpackbits(bits, axis=1).astype(np.float32)
        sums = (inputs @ weights.values / keep - mean @ weights.values) * scale
        hidden = np.maximum(sums @ inner.values + inner_bias.values, 0)
        error = errors(hidden @ outer.values + outer_bias.values, allowed[batch])
        hidden_error = error @ outer.values.T * (hidden > 0)
        sums_error = hidden_error @ inner.values.T * scale
        weights.step(inputs.T @ (sums_error / keep) - mean[:, None] * sums_error.sum(0), pace)
        inner.step(sums.T @ hidden_error, pace)
        inner_bias.step(hidden_error.sum(0, keepdims=True), pace)
        outer.step(hidden.T @ error, pace)
        outer_bias.step(error.sum(0, keepdims=True), pace)
    scaled = weights.values * scale
    return [scaled, -mean @ scaled, inner.values, inner_bias.values, outer.values, outer_bias.values]


def fit(
    packed: NDArray[np.uint8], allowed: Flags, schedule: Schedule, rng: Generator
) -> tuple[Floats, Floats, Committee]:
    """As `linear.fit`, from examples x members x bytes. The weights and biases give each member's sums."""
    members = [_member(packed[:, member], allowed, schedule, rng) for member in range(schedule.members)]
    weights, bias, *layers = map(np.array, zip(*members, strict=True))
    return weights, bias, Committee(*layers)
