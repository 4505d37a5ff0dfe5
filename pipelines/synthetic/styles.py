"""The many ways in which people make each gesture with the right hand."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from pipelines.synthetic import performer
from pipelines.synthetic.joints import CURLS, KNUCKLES, PITCH, PLACE, ROLL, SIZE, TWIST, YAW, Array, X, Y, Z
from pipelines.synthetic.movement import Stroke, ease, glide, hold, posture, steps, wander
from pipelines.synthetic.shapes import shaped

_CLEAR = {"circle": 0.78, "roll": 0.55, "wave": 0.6}  # the share of a textbook stroke after which it can be told


def _upright(rng: Generator) -> Array:
    return posture(roll=rng.normal(4, 11), pitch=rng.normal(8, 13), twist=rng.normal(8, 18))


def _any_way(rng: Generator) -> Array:
    """Mostly upright; else pointing toward the camera, edge on, or crosswise."""
    if rng.random() < 0.55:
        return _upright(rng)
    u = rng.uniform
    return posture(roll=u(-10, 35), yaw=u(-15, 45), pitch=u(0, 75), twist=u(-10, 90))


def _gathered(rng: Generator) -> str:
    return "bunch" if rng.random() < 0.7 else "relaxed"


def _reach(start: Array, end: Array, seconds: float, rng: Generator, *, springy: bool = False) -> Stroke:
    end = end + posture(*rng.normal((0, 0, -0.1, 0, 0, 0, 0), (0.15, 0.15, 0.4, 6, 6, 6, 6)))
    return Stroke(glide(start, end, seconds, rng), springy=springy)


def _flicked(half: Array, shape: str, rng: Generator) -> Stroke:
    """The arm stays. The fingers begin bent, and straighten as the wrist turns, as if brushing off a crumb."""
    u = rng.uniform
    centre = posture(roll=u(-10, 25), yaw=u(-10, 25), pitch=u(15, 65), twist=u(-10, 90))
    end = shaped(shape if shape == "flat" or rng.random() < 0.6 else "pointer", rng, centre + half)
    start = end - 2 * half
    start[KNUCKLES] = np.maximum(start[KNUCKLES], u(30, 80))
    start[CURLS] = np.maximum(start[CURLS], u(10, 80))
    return Stroke(glide(start, end, u(0.15, 0.45), rng), springy=True)


def _sideways(way: int, shape: str, rng: Generator) -> Stroke:
    """`way` is 1 toward the picture's right."""
    u = rng.uniform
    style = rng.choice(4, p=(0.3, 0.3, 0.15, 0.25) if shape == "flat" else (0.25, 0.3, 0.2, 0.25))
    if style == 0:  # the arm carries the raised hand across
        centre = _upright(rng) + posture(twist=u(0, 70) * (rng.random() < 0.4))
        half = posture(x=u(0.65, 2.4), roll=u(0, 28), twist=u(-10, 25))
        seconds = u(0.25, 0.8)
    elif style == 1:  # edge on, as if turning a page
        centre = posture(yaw=u(-5, 40), pitch=u(35, 90), twist=u(50, 100) if shape == "flat" else u(0, 95))
        half = posture(x=u(0.05, 0.7) if rng.random() < 0.45 else u(0.7, 2.6), yaw=u(32, 70), roll=u(0, 12))
        seconds = u(0.18, 0.65)
    elif style == 2:  # the wrist tips it over like a wiper
        centre = posture(roll=u(-5, 25), pitch=u(0, 40), twist=u(0, 70))
        half = posture(x=u(0.1, 0.9), roll=u(25, 50), twist=u(0, 35))
        seconds = u(0.15, 0.45)
    elif shape != "flat" or rng.random() < 0.3:
        return _flicked(posture(x=way * u(0, 0.4), roll=way * u(8, 35), yaw=way * u(15, 45)), shape, rng)
    else:  # thrown open
        start = shaped(_gathered(rng), rng, _any_way(rng) + posture(x=-way * u(0, 0.6)))
        twist = u(20, 170) if way > 0 else u(-30, 70)
        end = posture(way * u(0.1, 1.6), u(-0.2, 0.5), u(-0.8, 0), way * u(42, 100), 0, u(0, 40), twist)
        return _reach(start, shaped("flat", rng, end), u(0.15, 0.5), rng, springy=True)
    half[Y], half[Z] = half[X] * rng.normal(0, 0.13), half[X] * rng.normal(0, 0.2)
    start = shaped(shape, rng, centre - way * half)
    end = start + 2 * way * half
    if style:
        (end if way > 0 else start)[KNUCKLES][: 4 if shape == "flat" else 2] += u(0, 45)
    return _reach(start, end, seconds, rng, springy=seconds < 0.35 and style > 0)


def _vertical(way: int, shape: str, rng: Generator) -> Stroke:
    """`way` is 1 downward."""
    u = rng.uniform
    style = rng.choice(4, p=(0.3, 0.35, 0.15, 0.2) if shape == "flat" else (0.25, 0.2, 0.3, 0.25))
    palm_up = u(130, 190) if way < 0 and rng.random() < (0.6 if shape == "flat" else 0.2) else u(-15, 30)
    if style == 0:  # the arm carries the raised hand
        centre = _upright(rng)
        half = posture(y=u(0.7, 2.1), pitch=u(-8, 18))
        seconds = u(0.25, 0.75)
    elif style == 1:  # the forearm swings about the elbow, the hand level or crosswise
        centre = posture(yaw=u(0, 80), pitch=u(50, 95), twist=palm_up)
        half = posture(y=u(0.7, 2.3), pitch=u(10, 55))
        seconds = u(0.25, 0.7)
    elif style == 2:  # a flick of wrist and fingers
        centre = posture(yaw=u(-10, 35), pitch=u(25, 70), twist=palm_up)
        half = posture(y=u(0.1, 0.7), z=-u(0, 0.4), pitch=u(22, 55))
        seconds = u(0.15, 0.45)
    elif way < 0 and (shape != "flat" or rng.random() < 0.3):
        return _flicked(posture(y=-u(0, 0.4), pitch=-u(12, 40)), shape, rng)
    elif shape != "flat":  # the flick up, backward
        flick = _flicked(posture(y=-u(0.1, 0.5), pitch=-u(20, 45)), shape, rng)
        return replace(flick, postures=flick.postures[::-1])
    else:  # thrown open
        start = shaped(_gathered(rng), rng, posture(y=-way * u(0, 0.7), pitch=u(10, 70), twist=u(-10, 50)))
        pitch = u(100, 155) if way > 0 else u(-20, 20)
        end = posture(0, way * u(0.7, 1.8), u(-0.8, 0), rng.normal(0, 10), u(0, 25), pitch, u(-10, 40))
        return _reach(start, shaped("flat", rng, end), u(0.15, 0.5), rng, springy=True)
    half[[X, Z]] += half[Y] * rng.normal((0, -0.12), (0.15, 0.25))
    start = shaped(shape, rng, centre - way * half)
    end = start + 2 * way * half
    if style and palm_up < 90:
        low, fingers = end if way > 0 else start, 4 if shape == "flat" else 2
        low[KNUCKLES][:fingers] += u(0, 55)
        low[CURLS][:fingers] += u(0, 20 if shape == "flat" else 70)
    return _reach(start, end, seconds, rng, springy=seconds < 0.35 and style > 0)


def _upward(shape: str, rng: Generator) -> Stroke:
    stroke = _vertical(-1, shape, rng)
    return replace(stroke, postures=_staying(stroke.postures))


def _staying(postures: Array) -> Array:
    """Until the hand has stayed up for a moment, it may only be getting ready to swipe down."""
    return np.concatenate([postures, hold(postures[-1], 0.13)])


def _push(rng: Generator) -> Stroke:
    u = rng.uniform
    end = shaped("palm", rng, _upright(rng) + posture(rng.normal(0, 0.25), u(-0.4, 0.3), -u(1, 2.5), pitch=-8))
    start = end + posture(rng.normal(0, 0.3), u(-0.3, 0.5), u(2, 4.2), pitch=u(-5, 30))
    start = shaped(str(rng.choice(["palm", "palm", "flat", "flat", "relaxed"])), rng, start)
    return _reach(start, end, u(0.22, 0.7), rng)


def _pull(rng: Generator) -> Stroke:
    u = rng.uniform
    style = rng.choice(3, p=(0.4, 0.25, 0.35))
    if style == 0:  # the back of the hand to the camera
        near, far = posture(roll=u(-15, 40), pitch=u(0, 55), twist=u(150, 195)), posture(pitch=-u(0, 40))
    elif style == 1:  # the palm to the camera
        near, far = _upright(rng), posture(pitch=u(-15, 15))
    else:  # gathering, from the side or from below
        near = posture(yaw=u(10, 70), pitch=u(55, 95), twist=u(60, 180))
        far = posture(x=u(0, 0.6), yaw=u(0, 40), pitch=-u(0, 45))
    start = shaped("flat", rng, near + posture(z=-u(1, 2.5)))
    end = start + far + posture(rng.normal(0, 0.4), rng.normal(0.2, 0.6), u(2, 4.5))
    if rng.random() < 0.35:
        end = shaped(str(rng.choice(["relaxed", "fist"])), rng, end)
    return _reach(start, end, u(0.28, 0.8), rng)


def _change(shapes: tuple[str, ...], rng: Generator) -> Stroke:
    """The fingers go through `shapes` while the arm stays."""
    u = rng.uniform
    place = _any_way(rng)
    if shapes[0].startswith(("pinch", "apart")) and rng.random() < 0.5:
        shapes = tuple(f"{shape}_two" for shape in shapes)
    tip, reach = u(0, 30), rng.normal(0.15, 0.25)
    keys = {
        shape: shaped(
            shape, rng, place + (posture(pitch=tip) if shape.startswith(("bunch", "pinch")) else posture(z=-reach))
        )
        for shape in shapes
    }
    if len(shapes) == 2:
        return _reach(keys[shapes[0]], keys[shapes[1]], 0.06 * 10 ** rng.random(), rng)
    return _through([keys[shape] for shape in shapes], u(0.13, 0.3), rng)


def _through(keys: list[Array], seconds: float, rng: Generator) -> Stroke:
    legs = [glide(a, b, seconds * rng.uniform(0.85, 1.2), rng) for a, b in pairwise(keys)]
    return Stroke(np.concatenate(legs))


def _tap(fingers: int, times: int, rng: Generator) -> Stroke:
    u = rng.uniform
    up = shaped("pointer" if fingers == 1 else "pair", rng, _upright(rng) + posture(pitch=u(0, 25), yaw=u(0, 20)))
    poke = rng.random() < (0.45 if times == 1 else 0.2)  # with the arm, as at a button; else with finger and wrist
    down = up + (
        posture(rng.normal(0, 0.3), u(-0.7, 0.25), -u(1, 3.4), pitch=u(20 if fingers == 1 else 0, 55))
        if poke
        else posture(y=u(0, 0.2), z=-u(0, 0.5), pitch=u(0, 45))
    )
    down[KNUCKLES][:fingers] += 40 * rng.random() ** 2 if poke else u(18, 70)
    down[CURLS][:fingers] += u(0, 15) if poke else u(0, 60)
    if times == 2:
        return _through([up, down, up + u(0, 0.3) * (down - up), down, up], u(0.1, 0.22), rng)
    seconds = u(0.2, 0.45) if poke else u(0.11, 0.3)
    press = np.concatenate([glide(up, down, seconds, rng), hold(down, u(0, 0.45 if poke else 0.12))])
    if poke and rng.random() < 0.6:  # it stays on the button until the hand is taken away
        return Stroke(np.concatenate([glide(up, down, seconds, rng), hold(down, 0.1)]))
    lift = glide(down, up + u(0, 0.3) * (down - up), seconds * u(0.9, 1.4), rng)
    return Stroke(np.concatenate([press, lift]), 1 - 0.4 * len(lift) / (len(press) + len(lift)))


def _turning(turns: float, period: float, rng: Generator) -> Array:
    """The angle of a circling movement that speeds up and slows down."""
    u = steps(turns * period + 0.1)
    soft = rng.uniform(0.3, 0.9) / turns**2
    return 2 * np.pi * turns * ((1 - min(soft, 1)) * u + min(soft, 1) * ease(u))


def _circle(way: int, rng: Generator) -> Stroke:
    """`way` is 1 for clockwise in the picture."""
    u = rng.uniform
    turns = u(0.95, 1.3) if rng.random() < 0.6 else u(1.5, 3)
    phase = rng.choice([-np.pi / 2, np.pi / 2, u(0, 2 * np.pi)]) + rng.normal(0, 0.4)
    angle = phase + way * _turning(turns, u(0.45, 1.4), rng)
    wrist = u(20, 55) if rng.random() < 0.5 else u(0, 20)
    radius = u(0.1, 0.7) if wrist > 20 else u(0.6, 2)
    shape = str(rng.choice(["pointer", "pair", "pair", "flat"]))
    base = shaped(shape, rng, _upright(rng) + posture(pitch=u(20, 65) if wrist > 20 else u(0, 45), yaw=u(0, 35)))
    path = np.tile(base, (len(angle), 1))
    across, down = np.cos(angle) * u(0.75, 1.25), np.sin(angle + rng.normal(0, 0.2))
    path[:, X] += radius * across
    path[:, Y] += radius * down
    path[:, YAW] += 0.7 * wrist * across
    path[:, ROLL] += 0.5 * wrist * across
    path[:, PITCH] += wrist * down
    path[:, KNUCKLES][:, :2] += u(0, 0.6) * wrist * (1 + down[:, None])  # the fingers join in
    return Stroke(path, 0.9 / turns)


def _roll(way: int, rng: Generator) -> Stroke:
    """`way` is 1 when the top of the roll moves toward the camera."""
    u = rng.uniform
    turns = u(1.4, 3.5)
    angle = u(0, 2 * np.pi) + way * _turning(turns, u(0.42, 0.95), rng)
    base = posture(roll=u(55, 100), pitch=u(0, 40), twist=u(90, 190))
    path = np.tile(shaped(str(rng.choice(["flat", "flat", "relaxed"])), rng, base), (len(angle), 1))
    radius, wrist = u(0.35, 1.3), u(5, 38)
    down, near = -np.cos(angle), np.sin(angle)
    path[:, Y] += radius * down
    path[:, Z] -= radius * u(0.7, 1.4) * near
    path[:, X] += rng.normal(0, 0.15) * near
    path[:, ROLL] += wrist * down
    path[:, PITCH] += wrist * near
    path[:, TWIST] += u(0, 40) * np.sin(angle + u(0, 2 * np.pi))
    path[:, KNUCKLES] += u(0, 22) * (1 - near[:, None])
    return Stroke(path, 1.3 / turns)


def _wave(rng: Generator) -> Stroke:
    u = rng.uniform
    swings = int(rng.integers(4, 10))
    swing = (
        posture(x=u(0.15, 0.9), roll=u(5, 25)),
        posture(x=u(0, 0.25), roll=u(14, 35), twist=u(-15, 15)),
        posture(x=u(0, 0.2), roll=u(-10, 15), twist=u(20, 85)),
    )[rng.choice(3, p=(0.4, 0.27, 0.33))] * rng.choice([-1, -0.6, 0.6, 1])
    centre = shaped(str(rng.choice(["palm", "flat"])), rng, _upright(rng) + posture(pitch=u(0, 20), twist=u(0, 35)))
    keys = [centre, *(centre + (-1) ** i * u(0.7, 1.2) * swing for i in range(swings))]
    return Stroke(_through(keys, 0.07 * 4.3 ** rng.random(), rng).postures, 3.5 / swings)


def _pose(name: str, rng: Generator) -> Stroke:
    u = rng.uniform
    place = _upright(rng)
    if name == "thumb_up":
        place = posture(roll=rng.normal(0, 12), yaw=u(-75, 90), pitch=u(55, 95), twist=u(75, 105))
    elif name == "thumb_down":
        place = posture(roll=rng.normal(0, 14), yaw=u(5, 95), pitch=u(70, 105), twist=-u(70, 105))
    elif name == "call":
        place = posture(roll=u(-30, 60), pitch=u(0, 50), twist=u(0, 180))
    elif name == "ok":
        place[TWIST] += u(0, 45)
    held = hold(shaped("thumb" if name.startswith("thumb") else name, rng, place), u(0.6, 1.5))
    if name in ("one", "two") and rng.random() < 0.3:  # pointing about, as with a cursor
        held = hold(held[0], u(1.5, 3))
        held += wander(len(held), SIZE, u(0.7, 1.2), rng) * posture(0.5, 0.4, 0.2, 10, 15, 15, 8) * u(0.5, 2)
    return Stroke(held)


STYLES: dict[str, Callable[[Generator], Stroke]] = {
    "swipe_left": partial(_sideways, 1, "flat"),
    "swipe_right": partial(_sideways, -1, "flat"),
    "swipe_up": partial(_upward, "flat"),
    "swipe_down": partial(_vertical, 1, "flat"),
    "slide_left": partial(_sideways, 1, "pair"),
    "slide_right": partial(_sideways, -1, "pair"),
    "slide_up": partial(_upward, "pair"),
    "slide_down": partial(_vertical, 1, "pair"),
    "push": _push,
    "pull": _pull,
    "open": partial(_change, ("bunch", "spread")),
    "close": partial(_change, ("spread", "bunch")),
    "open_twice": partial(_change, ("bunch", "spread", "bunch", "spread")),
    "zoom_in": partial(_change, ("pinch", "apart")),
    "zoom_out": partial(_change, ("apart", "pinch")),
    "click": partial(_tap, 1, 1),
    "click_two": partial(_tap, 2, 1),
    "double_click": partial(_tap, 1, 2),
    "double_click_two": partial(_tap, 2, 2),
    "circle_cw": partial(_circle, -1),
    "circle_ccw": partial(_circle, 1),
    "roll_forward": partial(_roll, 1),
    "roll_backward": partial(_roll, -1),
    "wave": _wave,
    **{
        name: partial(_pose, name)
        for name in ("fist", "one", "two", "three", "four", "palm", "thumb_up", "thumb_down", "ok", "call", "rock")
    },
}


def textbook(name: str, rng: Generator) -> Stroke:
    """As the gesture guide shows it, a little larger or smaller."""
    postures = performer.stroke(name, rng)
    postures[:, PLACE] *= rng.uniform(0.7, 1.3)
    if name in ("swipe_up", "slide_up"):
        postures = _staying(postures)
    return Stroke(postures, _CLEAR.get(name.partition("_")[0], 1.0))
