"""Gradient descent for every network, in PyTorch."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from pipelines.core.arrays import Arrays
from pipelines.core.sighting import Floats
from pipelines.training.options import Epoch, Training
from pipelines.training.pictures.torch_layers import TorchLayers

BATCH = 32  # pictures
SMALLEST_EPOCH = 256  # pictures; a smaller set is repeated, or it would get too few steps to learn from
LARGEST_EPOCH = 1100  # pictures; beyond this a method's own schedule takes fewer epochs, so that its time is bounded
WEIGHT_DECAY = 0.05

Batches = Callable[[NDArray[np.int_]], tuple[Floats, Floats]]  # the inputs and targets of the examples at these places
Loss = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]  # of outputs and targets: the loss, and the share right


@dataclass(frozen=True, slots=True)
class NetworkSchedule:
    """AdamW whose rate rises and then falls away or, given a momentum, plain descent at a constant rate."""

    epochs: int
    rate: float
    momentum: float | None = None


def cross_entropy(logits: Tensor, targets: Tensor, smoothing: float) -> tuple[Tensor, Tensor]:
    return functional.cross_entropy(logits, targets, label_smoothing=smoothing), _share_right(logits, targets)


def squared_error(outputs: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    return (outputs - targets).square().sum(dim=1).mean(), _share_right(outputs, targets)


def _share_right(outputs: Tensor, targets: Tensor) -> Tensor:
    return (outputs.argmax(dim=1) == targets.argmax(dim=1)).float().mean()


def fit_network(
    network: Callable[[TorchLayers, Tensor], Tensor],
    batches: Batches,
    examples: int,
    loss_of: Loss,
    schedule: NetworkSchedule,
    training: Training,
) -> Arrays:
    torch.manual_seed(training.seed)
    rng = np.random.default_rng(training.seed)
    epochs = training.epochs or ceil(schedule.epochs * min(1, LARGEST_EPOCH / examples))
    steps = ceil(max(examples, SMALLEST_EPOCH) / BATCH)
    layers = TorchLayers(network)
    layers(torch.from_numpy(batches(np.arange(2) % examples)[0]))
    optimiser: torch.optim.Optimizer
    if schedule.momentum is None:
        optimiser = torch.optim.AdamW(layers.parameters(), schedule.rate, weight_decay=WEIGHT_DECAY, fused=True)
    else:
        optimiser = torch.optim.SGD(layers.parameters(), schedule.rate, schedule.momentum, fused=True)
    half_precision = _has_bfloat16()
    for epoch in range(epochs):
        totals = np.zeros(2)
        for step, places in enumerate(np.resize(rng.permutation(examples), (steps, BATCH))):
            if schedule.momentum is None:
                done = (epoch * steps + step + 0.5) / (epochs * steps)
                optimiser.param_groups[0]["lr"] = schedule.rate * float(np.interp(done, (0, 0.1, 1), (0, 1, 0)))
            inputs, targets = map(torch.from_numpy, batches(places))
            with torch.autocast("cpu", torch.bfloat16, enabled=half_precision):
                outputs = layers(inputs)
            loss, right = loss_of(outputs.float(), targets)
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            totals += (loss.item(), right.item())
        training.report(Epoch(epoch + 1, epochs, *(totals / steps).tolist()))
    return layers.weights()


def _has_bfloat16() -> bool:
    """It trains about half as fast again where the processor has it, and far slower where it is emulated."""
    return hasattr(torch.cpu, "get_capabilities") and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
