"""Finger shapes of the jointed hand, each drawn with a person's own looseness."""

import numpy as np
from numpy.random import Generator

from pipelines.synthetic import joints
from pipelines.synthetic.joints import CURLS, KNUCKLES, SPREAD, THUMB, Array

# One letter a finger, index first: the ranges of its knuckle's and its middle joint's flexion.
_FINGERS = {
    "S": ((-8, 14), (0, 12)),  # straight
    "L": ((5, 30), (5, 28)),  # loose
    "R": ((15, 45), (25, 60)),  # relaxed
    "P": ((30, 65), (20, 60)),  # meeting the thumb
    "O": ((30, 55), (50, 75)),  # making a ring
    "C": ((20, 80), (72, 108)),  # curled
    "F": ((45, 92), (85, 110)),  # clenched
    "H": ((0, 30), (60, 100)),  # hooked
}
_THUMBS = {
    "out": ((0.55, -0.38, -0.12), (0.76, -0.57, -0.15), (0.95, -0.68, -0.17)),
    "up": ((0.54, -0.45, -0.12), (0.78, -0.68, -0.16), (1.0, -0.8, -0.16)),
    "side": ((0.44, -0.48, -0.12), (0.48, -0.79, -0.15), (0.47, -1.03, -0.17)),
    "front": ((0.45, -0.4, -0.28), (0.55, -0.58, -0.52), (0.62, -0.7, -0.74)),
    "tucked": ((0.36, -0.47, -0.2), (0.12, -0.66, -0.28), (-0.12, -0.68, -0.28)),
    "over": ((0.42, -0.47, -0.22), (0.27, -0.72, -0.4), (0.03, -0.8, -0.46)),
}
# Each way to make a shape: fingers, the thumbs that go with them ("tip" touches the index finger's), and the spread.
_SHAPES = {
    "palm": (("SSSS", "out out side", (0, 14)),),
    "spread": (("SSSS", "out", (7, 17)),),
    "flat": (("SSSS", "out side", (0, 12)), ("SSSS", "out", (7, 17)), ("LLLL", "out side front", (0, 9))),
    "relaxed": (
        ("RRRR", "side front", (0, 8)),
        ("LRRC", "side front", (0, 8)),
        ("RCCC", "side over", (0, 5)),
        ("OOOO", "side front", (0, 4)),
    ),
    "fist": (("FFFF", "over", (0, 2)), ("CCCC", "over", (0, 2))),
    "bunch": (("PPPP", "tip", (-3, 1)), ("OOOO", "tip", (-3, 1)), ("FFFF", "over", (0, 2)), ("CCCC", "over", (0, 2))),
    "one": (("SCCC", "over over tucked side", (0, 8)),),
    "two": (("SSCC", "over tucked", (-2, 22)),),
    "pointer": (("SCCC", "over tucked side", (0, 8)), ("LCCC", "over side front", (0, 8))),
    "pair": (
        ("SSCC", "over tucked side", (-2, 10)),
        ("SSCC", "over tucked", (5, 22)),
        ("LLCC", "over tucked front", (-2, 10)),
    ),
    "three": (("SSSC", "tucked over", (3, 16)), ("SSSC", "tucked", (3, 16)), ("SSCC", "up", (8, 20))),
    "four": (("SSSS", "tucked", (3, 14)),),
    "thumb": (("FFFF", "up", (0, 2)), ("CCCC", "up", (0, 2))),
    "ok": (("OSSS", "tip", (6, 16)), ("OLSS", "tip", (6, 16))),
    "call": (("CCCS", "up", (6, 18)),),
    "rock": (("SCCS", "over tucked", (3, 12)),),
    "pinch": (("PCCC", "tip", (0, 4)), ("OCCC", "tip", (0, 4))),
    "pinch_two": (("PPCC", "tip", (-2, 2)), ("OOCC", "tip", (-2, 2))),
    "apart": (("SCCC", "out front up", (0, 10)), ("LCCC", "out front", (0, 10))),
    "apart_two": (("SSCC", "out front up", (-2, 8)), ("LLCC", "out front", (-2, 8))),
    "odd": (
        ("HHHH", "out front", (0, 12)),
        ("CSCC", "over", (0, 5)),
        ("CCCS", "over", (0, 10)),
        ("SSCS", "over", (3, 12)),
        ("HCCC", "over side", (0, 5)),
        ("PPPP", "front tip", (-3, 3)),
        ("OOOO", "front tip", (-3, 3)),
        ("SCCC", "up", (0, 8)),
    ),
}


def shaped(name: str, rng: Generator, posture: Array | None = None) -> Array:
    """`posture` (by default upright at the origin) with its fingers in the named shape."""
    ways = _SHAPES[name]
    fingers, thumbs, spread = ways[rng.integers(len(ways))]
    result = np.zeros(joints.SIZE) if posture is None else posture.copy()
    ranges = np.array([_FINGERS[letter] for letter in fingers])
    share = 0.75 * rng.random(2) + 0.25 * rng.random((4, 2))  # the fingers of one hand bend alike
    result[KNUCKLES], result[CURLS] = (ranges[..., 0] + share * (ranges[..., 1] - ranges[..., 0])).T
    result[SPREAD] = rng.uniform(*spread)
    thumb = str(rng.choice(thumbs.split()))
    if thumb == "tip":
        tip = joints.flat_hand(result[None])[0, 8] + rng.normal((0.02, 0.1, 0), 0.06)
        along = np.array([[0.38], [0.72], [1.0]])
        points = (
            joints.THUMB_BASE
            + along * (tip - joints.THUMB_BASE)
            + along * (1 - along) * [rng.uniform(0.3, 0.8), 0.15, 0]
        )
    else:
        points = np.array(_THUMBS[thumb]) + np.array([[0.3], [0.65], [1.0]]) * rng.normal(0, 0.055, 3)
    result[THUMB] = points.ravel() * (1 if thumb == "tip" else rng.uniform(0.98, 1.2))
    return result
