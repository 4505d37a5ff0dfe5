"""Fits the linear model that weighs KATH's patterns. They stay packed as bits, which no library's solver takes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pipelines.classifiers.kath.committee import softmax
from pipelines.core.sighting import Floats
from pipelines.features.series import Flags

_BLOCK = 256  # bytes of patterns unpacked at a time, to stay in the cache
_LEAST_STEPS = 150
_SMOOTHING = 0.005
_RIDGE = 0.01  # of a kernel that is 1 for equal pattern sets
_SHARPNESS = 12.0  # turns ridge's scores, which run from 0 to 1, into log odds


@dataclass(frozen=True)
class LinearSchedule:
    epochs: float = 4.0
    rate: float = 0.6  # the change of a score that one step may make, shared among the patterns
    dropout: float = 0.3
    batch: int = 128


def frequencies(packed: NDArray[np.uint8], rng: Generator) -> Floats:
    """The share of examples that have each pattern."""
    return np.asarray(np.unpackbits(packed[rng.permutation(len(packed))[:2000]], axis=1).mean(0, dtype=np.float32))


def batches(
    packed: NDArray[np.uint8], epochs: float, size: int, keep: float, rng: Generator
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.uint8], float]]:
    """For each step: its examples, their patterns with a share kept, and how much of the full rate it gets."""
    count, width = packed.shape
    steps = max(round(epochs * count / size), _LEAST_STEPS)
    order = np.concatenate([rng.permutation(count) for _ in range(steps * size // count + 1)])
    masks = (rng.random((509, width)) < keep).astype(np.uint8) * np.uint8(255)
    for step, batch in enumerate(order[: steps * size].reshape(steps, size)):
        yield (
            batch,
            packed[batch] & masks[rng.integers(len(masks), size=size)],
            min(1, (step + 1) / 20) * (1 - step / steps),
        )


def errors(scores: Floats, allowed: Flags) -> Floats:
    """The gradient of the mean loss. `allowed` marks the right labels of each example.

    It may mark several, as in the middle of a stroke, where both the gesture and none will do.
    """
    probabilities = softmax(scores)
    wanted = (probabilities + np.float32(1e-9)) * allowed
    wanted = (1 - _SMOOTHING) * wanted / wanted.sum(1, keepdims=True) + _SMOOTHING / allowed.shape[1]
    return np.asarray((probabilities - wanted) / len(scores), np.float32)


def fit(packed: NDArray[np.uint8], allowed: Flags, schedule: LinearSchedule, rng: Generator) -> tuple[Floats, Floats]:
    """Softmax regression on bit-packed pattern sets. Returns weights (patterns x labels) and biases."""
    mean, keep = frequencies(packed, rng), 1 - schedule.dropout
    blocks = [(slice(at, at + _BLOCK), slice(8 * at, 8 * (at + _BLOCK))) for at in range(0, packed.shape[1], _BLOCK)]
    weights = np.zeros((len(mean), allowed.shape[1]), np.float32)
    bias = np.log(allowed.mean(0, dtype=np.float32) + np.float32(1e-4))
    rate = schedule.rate * 1000 / float((mean * (1 - mean)).sum() + 1)
    for batch, bits, pace in batches(packed, schedule.epochs, schedule.batch, keep, rng):
        inputs = [np.unpackbits(bits[:, columns], axis=1).astype(np.float32) for columns, _ in blocks]
        scores = sum(x @ weights[rows] for x, (_, rows) in zip(inputs, blocks, strict=True)) / keep
        error = errors(scores + bias - mean @ weights, allowed[batch]) * pace
        total = error.sum(0)
        bias -= total
        for x, (_, rows) in zip(inputs, blocks, strict=True):
            weights[rows] -= x.T @ (error * (rate / keep)) - mean[rows, None] * (total * rate)
    return weights, bias - mean @ weights


def solve(packed: NDArray[np.uint8], allowed: Flags) -> tuple[Floats, Floats]:
    """As `fit`, by ridge regression on KATH's kernel, the overlap of pattern sets.

    It is exact, and the more accurate for a few thousand examples. Its cost grows with their square.
    """

    def blocks() -> Iterator[Floats]:
        for at in range(0, packed.shape[1], _BLOCK):
            yield np.unpackbits(packed[:, at : at + _BLOCK], axis=1).astype(np.float32)

    kernel = np.zeros((len(packed), len(packed)), np.float32)
    for block in blocks():
        kernel += block @ block.T
    norms = np.sqrt(kernel.diagonal())[:, None].astype(np.float64)
    dual = np.linalg.solve(kernel / norms / norms.T + _RIDGE * np.eye(len(packed)), allowed.astype(np.float64))
    dual = (dual / norms * _SHARPNESS / norms.mean()).astype(np.float32)
    return np.concatenate([block.T @ dual for block in blocks()]), np.zeros(allowed.shape[1], np.float32)
