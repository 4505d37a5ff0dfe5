"""The drawn hand making gestures, most of them not built in, each time a little differently."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from pipelines.core.sighting import Hand, Sighting
from pipelines.core.vocabulary import GESTURES
from pipelines.synthetic import joints
from pipelines.synthetic.movement import RATE, glide, hold, posture
from pipelines.synthetic.performer import DISTANCE, OUT_OF_SIGHT, WAKE_HOLD, stroke
from pipelines.synthetic.shapes import shaped

SIZE = (640, 480)


def _fingers(rng, *straight):
    """A fist with these fingers out; 0 is the index finger."""
    hand, palm = shaped("fist", rng), shaped("spread", rng)
    for part in (joints.KNUCKLES, joints.CURLS):
        hand[part][list(straight)] = palm[part][list(straight)]
    return hand


def _keys(name, rng):
    fist, horns, one, palm = shaped("fist", rng), shaped("rock", rng), shaped("one", rng), shaped("spread", rng)
    return {
        "zigzag": [one + posture(x, y) for x, y in ((-1, -0.7), (1, -0.7), (-1, 0.7), (1, 0.7))],
        "hook": [horns + posture(x, y) for x, y in ((-0.8, -0.8), (-0.8, 0.7), (0.9, 0.7))],
        "snap": [fist + posture(twist=turn) for turn in (0, 130, 0, 130)],
        "grab": [palm + posture(-1.4), palm + posture(1.4), palm + posture(1.4), fist + posture(1.4)],  # after a swipe
        "horns_left": [horns + posture(-1.2), horns + posture(1.2)],
        "horns_right": [horns + posture(1.2), horns + posture(-1.2)],
        "pinky": [_fingers(rng, 3)],
        "pair": [_fingers(rng, 2, 3)],
    }[name]


def _stroke(name, rng):
    if name in GESTURES:
        return stroke(name, rng)
    size, pace, lean = np.exp(rng.normal(0, 0.1)), np.exp(rng.normal(0, 0.1)), posture(0, 0, 0, *rng.normal(0, 4, 4))
    keys = [key + lean + posture(*key[:3] * (size - 1)) for key in _keys(name, rng)]
    if len(keys) == 1:
        return hold(keys[0], 1.3)
    return np.concatenate([glide(start, end, 0.4 * pace, rng) for start, end in pairwise(keys)])


def sign(*names, seed=0, wake=False, left_hand=False, fps=30.0, leave=True):
    """The hand comes up, shows the waking palm, makes these in turn, and leaves. Either hand takes the same path."""
    rng = np.random.default_rng(seed)
    strokes = [_stroke(name, rng) for name in names]
    below = posture(y=OUT_OF_SIGHT, pitch=30)
    first = shaped("spread", rng, posture(*strokes[0][0][:3])) if wake else strokes[0][0]
    parts = [hold(first + below, 0.1)]
    if wake:
        parts += [glide(first + below, first, 0.7, rng), hold(first, WAKE_HOLD)]
    for made in strokes:
        parts += [glide(parts[-1][-1], made[0], 0.7, rng), hold(made[0], 0.25), made, hold(made[-1], 0.4)]
    if leave:
        parts += [glide(parts[-1][-1], parts[-1][-1] + below, 0.8, rng), hold(parts[-1][-1] + below, 1.0)]
    postures = np.concatenate(parts) + posture(y=0.9)
    times = np.arange(0, (len(postures) - 1) / RATE, 1 / fps)
    hands = joints.project(joints.landmarks(postures[np.rint(times * RATE).astype(int)]), DISTANCE)
    in_sight = hands[:, 9, 1] < OUT_OF_SIGHT - 1.4
    hands += rng.normal(0, 0.008, hands.shape)
    if left_hand:
        hands[..., 0] = 2 * hands[:, 9:10, 0] - hands[..., 0]
    hands = (hands * 190 / joints.HAND_LENGTH + [SIZE[0] / 2, SIZE[1] / 2, 0]).astype(np.float32)
    return [
        Sighting(float(t), *SIZE, (Hand(points),) if seen else ())
        for t, points, seen in zip(times, hands, in_sight, strict=True)
    ]


def joined(*clips):
    """One after another, on one clock."""
    stream = []
    for clip in clips:
        start = stream[-1].t + 1 / 30 if stream else 0.0
        stream += [replace(sighting, t=start + sighting.t - clip[0].t) for sighting in clip]
    return stream
