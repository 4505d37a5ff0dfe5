"""What a camera and a landmark model make of the jointed hand, errors included."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pipelines.synthetic import joints
from pipelines.synthetic.joints import CURLS, KNUCKLES, Array, X, Y, Z
from pipelines.synthetic.movement import RATE, posture, wander

FPS = 30
_LOOSENESS = np.r_[0.6, np.tile([0.5, 0.8, 1.1, 1.5], 5)][:, None]  # fingertips are the least certain


def observe(
    postures: Array, rng: Generator, *, faults: bool = True, blur: float = 1.0
) -> tuple[Array, NDArray[np.bool_]]:
    """For postures at FPS: their landmarks in palm lengths, and whether the hand was found in each frame.

    `blur` scales the sway and the small errors. Without `faults` there are no large ones, and no lost frames.
    """
    u = rng.uniform
    count = len(postures)

    def noise(columns: int, seconds: float) -> Array:
        return wander(count, columns, seconds * FPS / RATE, rng)

    sway = posture(0.05, 0.05, 0.05, 2, 2, 2, 3) * u(0.2, 1.6)
    sway[KNUCKLES] = sway[CURLS] = u(0.5, 3)
    postures = postures + noise(joints.SIZE, 0.5) * sway * blur
    lean = rng.normal(0, 7) if rng.random() < 0.9 else u(-35, 35)
    view = joints.rotation(np.array(lean), X, Y) @ joints.rotation(rng.normal(0, 17, ()), X, Z)
    view = view @ joints.rotation(rng.normal(0, 12, ()), Y, Z)

    # The model guesses when the hand points at the camera, is edge on or spins, and at times misreads fingers outright.
    true = joints.landmarks(postures) @ view.T
    facing = np.abs(np.cross(true[:, 9] - true[:, 0], true[:, 5] - true[:, 17])[:, Z]) / 0.65
    spin = np.abs(np.diff(postures[:, joints.TURN], axis=0, prepend=postures[:1, joints.TURN])).max(1) * FPS
    doubt = np.clip(1 - facing / 0.7, 0, 1) + np.minimum(spin / 1500, 0.5)
    shaky = u(0, 1) ** 2 * faults
    misread = faults & (noise(1, 0.1)[:, 0] + 2.4 * doubt > 3.6 - 1.7 * shaky)
    guess = noise(8, 0.12)[misread]
    postures[misread, KNUCKLES] += (45 + 15 * guess[:, :4] - postures[misread, KNUCKLES]) * 0.6
    postures[misread, CURLS] += (50 + 25 * guess[:, 4:] - postures[misread, CURLS]) * 0.6
    postures[misread, joints.TURN] += 20 * guess[:, 2:6]

    distance = 4.2 * 7 ** (rng.random() ** 1.6)  # from a laptop's camera to across the room
    points = joints.landmarks(postures, np.exp(rng.normal(0, 0.06, 3))) + np.array([u(-2, 1), u(0, 1.5), 0])
    points = joints.project(points @ view.T, distance)
    points[..., Z] *= u(0.5, 1.15)
    error = noise(63, 0.35).reshape(-1, 21, 3) * u(0.008, 0.035) + rng.normal(0, u(0.003, 0.02), points.shape)
    points += blur * error * (1 + 2 * doubt[:, None, None]) * _LOOSENESS + rng.normal(0, 0.02, (21, 3))
    middle = points.mean(1, keepdims=True)
    swell = noise(1, 0.2)[:, 0] * u(0.005, 0.03) * (1 + 2 * doubt) + doubt * rng.normal(-0.05, 0.08)
    swell -= misread * doubt * u(0, 0.45)  # a hand that it cannot make out shrinks
    points = middle + (points - middle) * np.exp(blur * swell)[:, None, None]
    if not faults:
        return points, np.ones(count, bool)

    jumps = rng.random(count) < u(0, 0.015)
    points[jumps] += rng.normal(0, 0.12, points[jumps].shape) + rng.normal(0, 0.5, (jumps.sum(), 1, 3))
    seen = noise(1, 0.18)[:, 0] + 2.4 * doubt < 4 - 2.2 * shaky
    seen &= (np.abs(middle[:, 0, X] + 0.5) < 0.62 * distance) & (middle[:, 0, Y] > -0.45 * distance)  # in the picture
    return points, seen
