"""What `handcue train` can be told, and what it reports as it goes."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Epoch:
    number: int  # from 1
    of: int
    loss: float
    accuracy: float  # on the training pictures as they were shown, so with augmentation


@dataclass(frozen=True, slots=True)
class Training:
    epochs: int | None = None  # None for the method's own schedule
    literal: bool = False  # the paper's settings as printed, in place of ours
    seed: int = 0
    depth: float = 0.125  # yolo: the share of Darknet-53's residual blocks
    width: float = 0.25  # yolo: the share of its feature maps
    live: bool = True  # kath: also learn to spot motions in a stream, which judging cut clips does not need
    report: Callable[[Epoch], None] = lambda _: None
