"""Movements of the jointed hand: postures at a fixed rate."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from pipelines.synthetic.joints import PLACE, SHAPE, SIZE, TURN, Array

RATE = 60  # postures a second


@dataclass(frozen=True, slots=True)
class Stroke:
    """The meaningful part of a gesture, without its approach and return."""

    postures: Array
    clear: float = 1.0  # the share of it after which a watcher can tell what it is
    springy: bool = False  # a flick or a throw, from which the hand may spring straight back


def steps(seconds: float) -> Array:
    """From just after 0 to 1."""
    count = max(2, round(seconds * RATE))
    return np.arange(1, count + 1) / count


def ease(u: Array) -> Array:
    """The minimum-jerk profile of human reaching (Flash and Hogan, 1985)."""
    return u**3 * (10 - 15 * u + 6 * u**2)


def posture(
    x: float = 0, y: float = 0, z: float = 0, roll: float = 0, yaw: float = 0, pitch: float = 0, twist: float = 0
) -> Array:
    """A place and turn with no finger shape. Also serves as an offset."""
    return np.concatenate([[x, y, z, roll, yaw, pitch, twist], np.zeros(SIZE - 7)])


def glide(start: Array, end: Array, seconds: float, rng: Generator) -> Array:
    """Arm, wrist and fingers each lead or trail a little, and the path bows."""
    u = steps(seconds)[:, None]
    lead = np.empty(SIZE)
    lead[PLACE], lead[TURN], lead[SHAPE] = np.exp(rng.normal(0, 0.2, 3))
    share = ease(u**lead)
    path = start + share * (end - start)
    bow = rng.normal(0, 0.07, 3) * np.linalg.norm((end - start)[PLACE])
    path[:, PLACE] += 4 * share[:, :1] * (1 - share[:, :1]) * bow
    return path


def hold(still: Array, seconds: float) -> Array:
    return np.tile(still, (len(steps(seconds)), 1))


def wander(count: int, columns: int, seconds: float, rng: Generator) -> Array:
    """Smooth noise of about unit size that changes its mind every `seconds`."""
    at = np.arange(count) / (seconds * RATE) + rng.random()
    knots = rng.normal(size=(int(at[-1]) + 2, columns))
    index = at.astype(int)
    return np.asarray(knots[index] + ease(at - index)[:, None] * (knots[index + 1] - knots[index]))
