"""Plain, textbook performances of the gestures, for the demo, the gesture guide and tests."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipelines.core.sighting import Hand, Sighting
from pipelines.core.vocabulary import POSES
from pipelines.synthetic import joints
from pipelines.synthetic.joints import CURLS, KNUCKLES, Array
from pipelines.synthetic.movement import RATE, ease, glide, hold, posture, steps
from pipelines.synthetic.shapes import shaped
from pipelines.synthetic.steering import steered

DISTANCE = 9.0  # palm lengths from the camera
WAKE_HOLD = 0.9  # seconds
OUT_OF_SIGHT = 4.0  # palm lengths below the place of the raised hand


class Waking(NamedTuple):
    pose: str = "palm"
    seconds: float = WAKE_HOLD


def _neat(name: str, rng: np.random.Generator, place: Array | None = None) -> Array:
    """With the curled fingers curled tight."""
    hand = shaped(name, rng, place)
    curled = hand[CURLS] > 72
    hand[KNUCKLES][curled], hand[CURLS][curled] = 75, 100
    return hand


def _keys(name: str, rng: np.random.Generator) -> tuple[list[Array], float]:
    """The postures that a gesture of straight moves goes through, and the seconds for each move."""
    kind, _, way = name.partition("_")
    if kind in ("swipe", "slide"):
        half = {
            "left": posture(x=1.4, roll=10),
            "right": posture(x=-1.4, roll=-10),
            "up": posture(y=-1.15),
            "down": posture(y=1.05),
        }[way]
        hand = _neat("spread" if kind == "swipe" else "two", rng)
        return [hand - half, hand + half], 0.3 if way == "up" else 0.4
    if "click" in name:
        fingers = 2 if name.endswith("two") else 1
        up = _neat("two" if fingers == 2 else "one", rng)
        down = up + posture(z=-0.4, pitch=18)
        down[KNUCKLES][:fingers] += 45
        down[CURLS][:fingers] += 25
        return [up, down, up, down, up] if kind == "double" else [up, down, up], 0.18
    palm, fist = _neat("spread", rng), _neat("fist", rng)
    near, far, sway = posture(z=-2.2), posture(z=1.4), posture(x=0.45, roll=16)
    pinch, apart = (_neat(shape, rng, posture(twist=35)) for shape in ("pinch", "apart"))
    return {
        "push": ([palm + far, palm + near], 0.4),
        "pull": ([palm + near + posture(pitch=25, twist=180), palm + far + posture(twist=180)], 0.4),
        "open": ([fist, palm], 0.22),
        "close": ([palm, fist], 0.22),
        "open_twice": ([fist, palm, fist, palm], 0.22),
        "zoom_in": ([pinch, apart], 0.3),
        "zoom_out": ([apart, pinch], 0.3),
        "wave": ([palm, *[palm + sway, palm - sway] * 3, palm], 0.2),
    }[name]


def stroke(name: str, rng: np.random.Generator) -> Array:
    """The gesture alone."""
    if name.startswith(("drag_", "pad_")):
        return steered(name, {shape: _neat(shape, rng) for shape in ("spread", "fist", "one", "two")}, rng)
    if name in POSES:
        place = {
            "thumb_up": posture(y=-0.7, yaw=10, pitch=75, twist=90),
            "thumb_down": posture(x=-0.4, y=-1.1, yaw=65, pitch=85, twist=-90),
        }.get(name)
        shape = "spread" if name == "palm" else name if place is None else "thumb"
        return hold(_neat(shape, rng, place), 1.8 if name == "palm" else 1.3)
    if name.startswith("circle"):
        angle = (2.3 if name == "circle_ccw" else -2.3) * np.pi * (steps(1.2) + ease(steps(1.2)))[:, None] / 2
        return _neat("spread", rng) + np.sin(angle) * posture(x=1.0) - np.cos(angle) * posture(y=0.9)
    if name.startswith("roll"):
        angle = (5 if name == "roll_forward" else -5) * np.pi * steps(1.7)[:, None]
        hand = _neat("spread", rng, posture(x=-0.9, y=-0.8, roll=80, pitch=10, twist=165))
        return hand - np.cos(angle) * posture(y=0.7, roll=14) - np.sin(angle) * posture(z=0.9, pitch=-18)
    keys, seconds = _keys(name, rng)
    return np.concatenate([glide(keys[i], keys[i + 1], seconds, rng) for i in range(len(keys) - 1)])


def _staged(name: str, rng: np.random.Generator) -> Array:
    """The gesture made plain enough to be read from paint, where a finger is seen to bend only from the side."""
    postures = stroke(name, rng)
    larger: Array = postures[0] + 1.4 * (postures - postures[0])
    if "click" in name:
        return larger + posture(twist=40)
    if name == "swipe_down":  # made just after the hand has come up, it passes for lowering it again
        return np.concatenate([hold(larger[0], 0.5), larger])
    return postures + posture(twist=25) if name == "open" else postures


def _routine(gestures: Sequence[str], waking: Waking | None, rng: np.random.Generator) -> Array:
    """The hand comes up afresh for each gesture, and goes down after it."""
    parts = []
    items: Sequence[Waking | str] = [waking, *gestures] if waking else gestures
    for name in items:
        middle = hold(stroke(name.pose, rng)[0], name.seconds) if isinstance(name, Waking) else _staged(name, rng)
        first, last = middle[0], middle[-1]
        below = posture(y=OUT_OF_SIGHT, z=1.0, pitch=70)
        lowered = _neat("relaxed", rng, last + below)
        parts += [
            glide(_neat("relaxed", rng, first + below), first, 0.6, rng),
            hold(first, 0.3),
            middle,
            hold(last, 0.45),
            glide(last, lowered, 0.6, rng),
            hold(lowered, 0.2),
        ]
    return np.concatenate(parts)


def _sight(t: float, now: Array, size: tuple[int, int], hand_px: float) -> Sighting:
    width, height = size
    points = joints.project(joints.landmarks((now + posture(y=0.9))[None]), DISTANCE)[0]
    if points[9, 1] > OUT_OF_SIGHT - 1.4:
        return Sighting(t, width, height)
    points = points * hand_px / joints.HAND_LENGTH + [width / 2, height / 2, 0]
    return Sighting(t, width, height, (Hand(points.astype(np.float32)),))


def perform(
    gestures: Sequence[str],
    *,
    wake: bool = True,
    fps: float = 30.0,
    seed: int = 0,
    size: tuple[int, int] = (640, 480),
    hand_px: float = 190.0,
) -> list[Sighting]:
    """The landmarks of a hand `hand_px` long that shows the waking palm and then makes each gesture."""
    postures = _routine(gestures, Waking() if wake else None, np.random.default_rng(seed))
    times = np.arange(0, (len(postures) - 1) / RATE, 1 / fps)
    return [_sight(float(t), postures[round(t * RATE)], size, hand_px) for t in times]


class Performer:
    """An endless performance: no hand until a gesture is requested."""

    def __init__(self, size: tuple[int, int] = (640, 480)) -> None:
        self._size = size
        self._waiting: deque[tuple[Sequence[str], Waking | None]] = deque(maxlen=8)
        self._postures = np.empty((0, joints.SIZE))
        self._began = 0.0

    @property
    def busy(self) -> bool:
        return bool(self._waiting) or len(self._postures) > 0

    def request(self, gestures: Sequence[str], waking: Waking | None = None) -> None:
        self._waiting.append((gestures, waking))

    def at(self, t: float) -> Sighting:
        if not len(self._postures) and self._waiting:
            gestures, waking = self._waiting.popleft()
            self._postures, self._began = _routine(gestures, waking, np.random.default_rng(0)), t
        index = round((t - self._began) * RATE)
        if not 0 <= index < len(self._postures):
            self._postures = self._postures[:0]
            return Sighting(t, *self._size)
        return _sight(t, self._postures[index], self._size, 0.4 * self._size[1])
