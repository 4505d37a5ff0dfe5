"""What the tracker saw in one frame. Coordinates are pixels of the upright, unmirrored picture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Picture = NDArray[np.uint8]  # height x width x 3, in OpenCV's BGR order


@dataclass(frozen=True, slots=True, eq=False)
class Hand:
    points: Floats  # 21 x 3 in MediaPipe's order; z on x's scale, 0 at the wrist, negative toward the camera
    id: int = 0  # stays the same while one hand is followed, through short gaps too
    shoulder: tuple[float, float] | None = None  # that its arm hangs from, if a body is in view


@dataclass(frozen=True, slots=True)
class Motion:
    """Pixel motion since the previous sighting: of the followed hand if there is one, else of the main mover."""

    x: float  # the centre of what moves
    y: float
    vx: float  # pixels a second
    vy: float
    radius: float  # of what moves


@dataclass(frozen=True, slots=True)
class Sighting:
    """One frame that was looked at. `hands` holds only hands whose landmarks were found in it."""

    t: float  # seconds, on the source's clock
    width: int
    height: int
    hands: tuple[Hand, ...] = ()
    motion: Motion | None = None  # None when nothing moves, or when there are no pixels to tell


@dataclass(frozen=True, slots=True)
class Attention:
    """What the recogniser asks of the tracker's next look."""

    awake: bool = False
    hand: int | None = None  # awake: the commanding hand, if any yet; asleep: a hand that is about to wake it
    both: bool = False  # a second hand, raised beside the commanding one, can be part of a gesture
