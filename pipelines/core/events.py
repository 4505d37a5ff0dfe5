"""What the recogniser reports. `t` is seconds on the source's clock."""

from dataclasses import dataclass, field
from typing import Literal

from pipelines.core.sighting import Sighting

Reason = Literal["asleep", "unsure", "return_stroke", "same_movement", "mistake", "too_dark", "too_far"]
DragPhase = Literal["start", "move", "end", "cancel"]


@dataclass(frozen=True, slots=True)
class Wake:
    t: float


@dataclass(frozen=True, slots=True)
class Sleep:
    t: float


@dataclass(frozen=True, slots=True)
class Gesture:
    t: float
    name: str
    confidence: float
    clip: tuple[Sighting, ...] = field(default=(), repr=False, compare=False)  # what it was recognised from
    repeat: bool = False  # a step of the pad that comes from staying off centre


@dataclass(frozen=True, slots=True)
class Drag:
    """`end` is letting go. After `cancel` the hand was lost, and what was to happen on letting go should not."""

    t: float
    name: str
    phase: DragPhase
    distance: float  # palm lengths from where the hand closed, positive upward and to the person's right


@dataclass(frozen=True, slots=True)
class Held:
    """The last gesture goes on: its pose is still held, or the hand still circles. Sent on each look until it ends."""

    t: float
    name: str


@dataclass(frozen=True, slots=True)
class PassedOver:
    """Something was seen and is not a command."""

    t: float
    reason: Reason
    name: str | None = None  # the nearest gesture, if there is one
    confidence: float = 0.0
    clip: tuple[Sighting, ...] = field(default=(), repr=False, compare=False)  # what it was judged from


Event = Wake | Sleep | Gesture | Drag | Held | PassedOver
