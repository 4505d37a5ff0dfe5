"""Fits the committee of small networks that weighs KATH's patterns in the shipped model. It needs PyTorch."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import sparse

from pipelines.classifiers.kath.committee import Committee
from pipelines.core.sighting import Floats
from pipelines.features.series import Flags
from pipelines.training.linear import batches, errors, frequencies

_PATTERN_RATE, _LAYER_RATE = 0.04, 0.004
_DECAY = 0.02


@dataclass(frozen=True)
class CommitteeSchedule:
    members: int = 4
    sums: int = 24  # weighted sums of the patterns that each member takes
    hidden: int = 192
    epochs: float = 3.0
    dropout: float = 0.5
    batch: int = 384


def _sparse(bits: NDArray[np.uint8]) -> sparse.csr_array:
    """A twentieth of the patterns are present, so products with them are many times cheaper this way."""
    present = np.unpackbits(bits, axis=1).view(bool)
    count, width = present.shape
    at = np.flatnonzero(present).astype(np.int32)
    rows = at.searchsorted(np.arange(count + 1, dtype=np.int32) * width).astype(np.int32)
    columns = at - np.repeat(np.arange(count, dtype=np.int32) * width, np.diff(rows))
    return sparse.csr_array((np.ones(len(at), np.float32), columns, rows), present.shape)


def _member(packed: NDArray[np.uint8], allowed: Flags, schedule: CommitteeSchedule, rng: Generator) -> list[Floats]:
    import torch

    torch.manual_seed(int(rng.integers(1 << 31)))
    mean = frequencies(packed, rng)
    scale, keep = float((mean * (1 - mean)).sum() + 1) ** -0.5, 1 - schedule.dropout
    weights = 0.3 * torch.randn(len(mean), schedule.sums)
    inner, outer = torch.nn.Linear(schedule.sums, schedule.hidden), torch.nn.Linear(schedule.hidden, allowed.shape[1])
    rates = _PATTERN_RATE, _LAYER_RATE
    groups: list[dict[str, Any]] = [{"params": [weights]}, {"params": [*inner.parameters(), *outer.parameters()]}]
    optimiser = torch.optim.AdamW(groups, weight_decay=_DECAY, eps=1e-9, fused=True)
    for batch, bits, pace in batches(packed, schedule.epochs, schedule.batch, keep, rng):
        inputs = _sparse(bits)
        sums = torch.from_numpy((inputs @ weights.numpy() / keep - mean @ weights.numpy()) * scale).requires_grad_()
        scores = outer(inner(sums).relu())
        optimiser.zero_grad()
        scores.backward(torch.from_numpy(errors(scores.detach().numpy(), allowed[batch])))
        error = torch.as_tensor(sums.grad) * scale
        weights.grad = torch.from_numpy(inputs.T @ (error / keep).numpy()).addr_(torch.from_numpy(-mean), error.sum(0))
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * pace
        optimiser.step()
    scaled = weights.numpy() * scale
    layers = (part.detach().numpy() for layer in (inner, outer) for part in (layer.weight.T, layer.bias[None]))
    return [scaled, -mean @ scaled, *layers]


def fit(
    packed: NDArray[np.uint8], allowed: Flags, schedule: CommitteeSchedule, rng: Generator
) -> tuple[Floats, Floats, Committee]:
    """As `linear.fit`, from examples x members x bytes. The weights and biases give each member's sums."""
    members = [_member(packed[:, member], allowed, schedule, rng) for member in range(schedule.members)]
    weights, bias, *layers = map(np.array, zip(*members, strict=True))
    return weights, bias, Committee(*layers)
