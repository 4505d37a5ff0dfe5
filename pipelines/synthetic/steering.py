"""The drawn hand dragging, and on the pad."""

import numpy as np
from numpy.random import Generator

from pipelines.synthetic.joints import CURLS, KNUCKLES, Array
from pipelines.synthetic.movement import glide, hold, posture

_DRAGS = {"drag_vertical": posture(y=-1.6), "drag_horizontal": posture(x=-1.6), "drag_down": posture(y=1.6)}
_STEPS = {
    "pad_up": posture(y=-1.5),
    "pad_down": posture(y=1.3),
    "pad_left": posture(x=1.5),
    "pad_right": posture(x=-1.5),
}


def steered(name: str, shapes: dict[str, Array], rng: Generator) -> Array:
    """`shapes` has a posture for each of `spread`, `fist`, `one` and `two`. Drags go up or right, bar `drag_down`."""
    if (way := _DRAGS.get(name)) is not None:
        palm, fist = shapes["spread"] - way / 2, shapes["fist"] - way / 2
        moves = [(palm, 0.2), (fist, 0.25), (fist, 0.35), (fist + way, 1.0), (fist + way, 0.3), (palm + way, 0.25)]
    else:
        finger = shapes["one"] - _STEPS.get(name, posture()) / 2
        bent = finger.copy()
        bent[KNUCKLES][0], bent[CURLS][0] = 75, 100
        away = {"pad_ok": bent, "pad_back": shapes["two"]}.get(name, finger + _STEPS.get(name, posture()))
        moves = [(finger, 0.2), (away, 0.3 if name in _STEPS else 0.15), (away, 0.25), (finger, 0.3)]
    parts = [hold(*moves[0])]
    for target, seconds in moves[1:]:
        parts.append(glide(parts[-1][-1], target, seconds, rng))
    return np.concatenate(parts)
