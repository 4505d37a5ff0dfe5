"""`Layers` in PyTorch, for training. Each layer is made on the first pass, when the shape of its input is known."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from pipelines.classifiers.pictures.layers import LEAK, Activation
from pipelines.core.arrays import Arrays

_ACTIVATIONS: dict[Activation, Callable[[Tensor], Tensor]] = {
    "linear": lambda x: x,
    "relu": functional.relu,
    "leaky": lambda x: functional.leaky_relu(x, LEAK),
    "sigmoid": torch.sigmoid,
}


class TorchLayers(nn.Module):
    """Takes a batch laid out as numpy has it, with the maps last."""

    def __init__(self, network: Callable[["TorchLayers", Tensor], Tensor]) -> None:
        super().__init__()
        self._network = network
        self._made = nn.ModuleList()
        self._used = 0

    def forward(self, batch: Tensor) -> Tensor:
        self._used = 0
        return self._network(self, batch.movedim(-1, 1))

    def conv(
        self, x: Tensor, maps: int, size: int, *, stride: int = 1, pad: bool = True, norm: bool = True, then: Activation
    ) -> Tensor:
        def make() -> nn.Module:
            conv = nn.Conv2d(x.shape[1], maps, size, stride, size // 2 if pad else 0, bias=not norm)
            layer: nn.Module = nn.Sequential(conv, nn.BatchNorm2d(maps)) if norm else conv
            conv.weight.data = conv.weight.data.contiguous(memory_format=torch.channels_last)
            return layer

        return _ACTIVATIONS[then](self._next(make)(x))

    def dense(self, x: Tensor, units: int, *, then: Activation) -> Tensor:
        flat = x.movedim(1, -1).flatten(1)
        return _ACTIVATIONS[then](self._next(lambda: nn.Linear(flat.shape[1], units))(flat))

    def pool(self, x: Tensor) -> Tensor:
        return functional.max_pool2d(x, 2)

    def dropout(self, x: Tensor, share: float) -> Tensor:
        return functional.dropout(x, share, self.training)

    def add(self, x: Tensor, shortcut: Tensor) -> Tensor:
        return x + shortcut

    def join(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return torch.cat([functional.interpolate(coarse, scale_factor=2), fine], dim=1)

    def rows(self, maps: list[Tensor], width: int) -> Tensor:
        return torch.cat([stack.movedim(1, -1).reshape(len(stack), -1, width) for stack in maps], dim=1)

    def weights(self) -> Arrays:
        """What `NumpyLayers` runs on. Ends training."""
        self.eval()
        arrays = {}
        for number, made in enumerate(self._made):
            layer = fuse_conv_bn_eval(*made) if isinstance(made, nn.Sequential) else made
            state = layer.state_dict()
            arrays[f"weight{number}"] = state["weight"].movedim(1, -1).flatten(1).T.contiguous().numpy()
            arrays[f"bias{number}"] = state["bias"].numpy()
        return arrays

    def _next(self, make: Callable[[], nn.Module]) -> nn.Module:
        if self._used == len(self._made):
            self._made.append(make())
        self._used += 1
        return self._made[self._used - 1]
