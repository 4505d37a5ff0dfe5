"""What the tracker saw in one frame. Coordinates are pixels of the upright, unmirrored picture."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Picture = NDArray[np.uint8]  # height x width x 3, in OpenCV's BGR order

VISIBLE = 0.5  # probability from which a point of a body is in sight


@dataclass(frozen=True, slots=True, eq=False)
class Hand:
    points: Floats  # 21 x 3 in MediaPipe's order; z on x's scale, 0 at the wrist, negative toward the camera
    id: int = 0  # stays the same while one hand is followed, through short gaps too
    shoulder: tuple[float, float] | None = None  # that its arm hangs from, if a body is in view
    owner: int | None = None  # the id of that body


@dataclass(frozen=True, eq=False)
class Body:
    """One person, as last read. Each point is x, y and how likely it is to be in sight; pairs are left, then right."""

    points: Floats  # 11 x 3: the nose, then the shoulders, elbows, wrists, knuckles and feet
    id: int = 0  # stays the same while the person is in view

    @property
    def nose(self) -> Floats:
        return self.points[:1].reshape(3)

    @property
    def shoulders(self) -> Floats:
        return self.points[1:3]

    @property
    def elbows(self) -> Floats:
        return self.points[3:5]

    @property
    def wrists(self) -> Floats:
        return self.points[5:7]

    @property
    def knuckles(self) -> Floats:
        return self.points[7:9]

    @property
    def feet(self) -> Floats:
        return self.points[9:]

    @cached_property
    def neck(self) -> tuple[float, float]:
        x, y, _ = self.shoulders.mean(axis=0).tolist()
        return x, y

    @cached_property
    def span(self) -> float:
        """The width of the shoulders, about a third of a metre. Seen from the side, the neck's length tells it."""
        left, right = self.shoulders[:, :2].tolist()
        return max(math.dist(left, right), 1.4 * math.dist(self.nose[:2].tolist(), self.neck), 1.0)

    def lines(self) -> Floats:
        """To draw: the shoulders and each bone of the arms that is in sight, as n x 2 ends x 2."""
        bones = self.points[[(1, 2), (1, 3), (3, 5), (2, 4), (4, 6)], :]
        return np.asarray(bones[bones[..., 2].min(axis=1) > VISIBLE, :, :2])


@dataclass(frozen=True, slots=True)
class Motion:
    """Movement since the previous sighting, blurred or not: of the commanding hand, an arm, or the main mover."""

    x: float  # the centre of what moves
    y: float
    vx: float  # pixels a second
    vy: float
    radius: float  # of what moves

    @property
    def speed(self) -> float:
        return math.hypot(self.vx, self.vy)


@dataclass(frozen=True, slots=True)
class Sighting:
    """One frame that was looked at. `hands` holds only hands whose landmarks were found in it."""

    t: float  # seconds, on the source's clock
    width: int
    height: int
    hands: tuple[Hand, ...] = ()
    motion: Motion | None = None  # None when nothing moves, or when there are no pixels to tell
    bodies: tuple[Body, ...] = ()


@dataclass(frozen=True, slots=True)
class Attention:
    """What the recogniser asks of the tracker's next look."""

    awake: bool = False
    hand: int | None = None  # awake: the commanding hand, if any yet; asleep: a hand that is about to wake it
    both: bool = False  # a second hand, raised beside the commanding one, can be part of a gesture
    person: int | None = None  # the id of the body whose turn it is, if it is in view
