"""One look at the commanding hand, as drags and the pad need it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from pipelines.core import geometry
from pipelines.core.sighting import Hand

SPEED_TIME = 0.06  # seconds, at least, over which a speed is measured
DEEPEST = 3.6  # palm lengths; a hand that goes further down in one go has been lowered
TIPPED = 0.6  # by which `upright` falls when a forearm is laid down


@dataclass(frozen=True, slots=True)
class Glance:
    """Places are in pixels: real to the person's right, imaginary upward."""

    t: float
    palm: complex
    knuckles: complex  # which a turn of the wrist moves too, and a bending finger does not
    size: float  # wrist to middle knuckle, in pixels
    reach: float  # from the wrist to the fingertips, in palm lengths: under 1 in a fist, near 2 when open
    index: float  # how far the index finger stands out from its knuckle in the picture, in palm lengths
    upright: float  # 1 with the knuckles straight above the wrist
    resting: bool
    poses: Mapping[str, float]

    @classmethod
    def of(cls, t: float, hand: Hand, poses: Mapping[str, float]) -> "Glance":
        points = hand.points
        size = float(geometry.length(points[9] - points[0]))
        x, y, _ = geometry.centre(points).tolist()
        knuckle_x, knuckle_y, _ = points[[5, 9, 13]].mean(0).tolist()
        steady_size = float(geometry.palm_length(points))
        return cls(
            t=t,
            palm=complex(-x, -y),
            knuckles=complex(-knuckle_x, -knuckle_y),
            size=size,
            reach=float(geometry.length(points[[8, 12, 16, 20]] - points[0]).mean()) / steady_size,
            index=float(geometry.length(points[8, :2] - points[5, :2])) / steady_size,
            upright=float(points[0, 1] - points[9, 1]) / size,
            resting=geometry.is_resting(hand),
            poses=poses,
        )

    def shows(self, pose: str) -> float:
        return self.poses.get(pose, 0.0)

    def is_lowered_from(self, earlier: "Glance", size: float) -> bool:
        depth = (earlier.palm - self.palm).imag / size
        return self.resting or depth > DEEPEST or earlier.upright - self.upright > TIPPED


def size_of(glances: Sequence[Glance]) -> float:
    return median(glance.size for glance in glances)


def since(glances: Sequence[Glance], t: float) -> list[Glance]:
    """From the last one at or before that time; none if they do not go back so far."""
    start = next((at for at in reversed(range(len(glances))) if glances[at].t <= t + 1e-3), None)
    return [] if start is None else list(glances[start:])


def is_calm(glances: Sequence[Glance], seconds: float, within: float) -> bool:
    """Whether the hand has stayed that near, in palm lengths, to where it now is."""
    latest = since(glances, glances[-1].t - seconds)
    return bool(latest) and max(abs(it.palm - latest[-1].palm) for it in latest) < within * size_of(latest)


def velocity(glances: Sequence[Glance], size: float) -> complex:
    """In palm lengths a second."""
    latest = since(glances, glances[-1].t - SPEED_TIME)
    return (latest[-1].palm - latest[0].palm) / (latest[-1].t - latest[0].t) / size if latest else 0j
