"""Streams for training: gestures in varied styles, among approaches, return strokes, idling and drops."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from pipelines.core.mark import Mark
from pipelines.core.vocabulary import GESTURES, POSES
from pipelines.synthetic import joints
from pipelines.synthetic.joints import PLACE, SHAPE, TURN, Array, X, Y
from pipelines.synthetic.movement import RATE, glide, hold, posture, wander
from pipelines.synthetic.observer import FPS, observe
from pipelines.synthetic.shapes import shaped
from pipelines.synthetic.styles import STYLES, textbook

_IDLE_SHAPES = ("relaxed", "relaxed", "relaxed", "flat", "odd", "fist", "pointer", "pair")
_SNAPPED = frozenset(POSES) - {"palm", "four", "fist"}  # snapping into one of those three is `open` or `close`
SWEEPS = {  # for each palm length travelled
    "swipe_left": posture(x=1, roll=4),
    "swipe_right": posture(x=-1, roll=-4),
    "swipe_up": posture(y=-1),
    "swipe_down": posture(y=1),
}
PUSH = posture(z=-1, pitch=-2)


@dataclass(frozen=True, slots=True)
class Stream:
    t: Array
    points: Array  # frames x 21 x 3, in palm lengths, with a landmark model's kinds of error
    seen: np.typing.NDArray[np.bool_]
    marks: tuple[Mark, ...]


class _Actor:
    """Acts out a stream, one movement after another."""

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.lap = rng.uniform(1.5, 5.5)  # palm lengths below the raised hand
        self.lowest = 0.0  # that any gesture goes
        self.careful = rng.random() < 0.2  # follows the gesture guide, in good light
        self.aside = not self.careful and rng.random() < 0.18  # it rests level with the gesture, as on a sofa's back
        self.propped = not self.aside and rng.random() < 0.25  # it stays up between gestures, the elbow on something
        self.raised = self.propped
        self.parts = [hold(self.resting(), rng.uniform(0.05, 1.0 if self.propped else 0.5))]
        self.marks: list[Mark] = []

    @property
    def now(self) -> Array:
        return np.asarray(self.parts[-1][-1])

    @property
    def seconds(self) -> float:
        return sum(map(len, self.parts)) / RATE

    def resting(self) -> Array:
        u = self.rng.uniform
        if self.propped:
            x, y, z = self.rng.normal(0, 0.35, 3)
            place = posture(x, y, z, u(-10, 30), u(0, 50), u(15, 80), u(-10, 60))
            return shaped(str(self.rng.choice(("relaxed", "relaxed", "relaxed", "pointer", "pair"))), self.rng, place)
        place = posture(u(-1.5, 1.5), self.lap, u(-1, 3.5), u(-10, 40), u(-10, 80), u(30, 130), u(-10, 100))
        if self.aside:
            place[X], place[Y] = u(-3, 3), u(-0.5, 1.8)
        return shaped(str(self.rng.choice(("relaxed", "relaxed", "fist" if self.aside else "flat"))), self.rng, place)

    def go(self, to: Array, haste: float = 1.0) -> None:
        change = np.abs(to - self.now)
        effort = np.linalg.norm(change[PLACE]) + change[TURN].max() / 60 + change[SHAPE].max() / 90
        self.parts.append(glide(self.now, to, (0.2 + 0.09 * effort) * self.rng.uniform(0.8, 1.7) / haste, self.rng))

    def wait(self, least: float, most: float) -> None:
        self.parts.append(hold(self.now, least + (most - least) * self.rng.random() ** 2))

    def flow_into(self, movement: Array) -> None:
        """Begins the next movement before the last one is over."""
        last = self.parts[-1]
        shared = round(self.rng.uniform(0.05, 0.3) * min(len(last), len(movement)))
        if shared:
            movement = movement.copy()
            movement[:shared] += last[-shared:] - last[-1]
            self.parts[-1] = last[:-shared]
        self.parts.append(movement)

    def drop(self, longest: float = 1.5) -> None:
        """The fingers relax at once, or only when the hand is down."""
        rest = self.resting()
        if self.rng.random() < 0.35:
            rest[SHAPE] += self.rng.uniform(0.3, 0.9) * (self.now - rest)[SHAPE]
        self.go(rest, self.rng.uniform(1, 1.6) * (0.6 if self.propped or self.aside else 1))
        self.wait(0.1, longest)
        self.raised = self.propped

    def idle(self) -> None:
        u = self.rng.uniform
        x, y, z = self.rng.normal(0, 0.6, 3)
        place = posture(x, y, z, u(-15, 30), u(-10, 50), u(0, 70), u(-10, 90))
        self.go(shaped(str(self.rng.choice(_IDLE_SHAPES)), self.rng, place), 0.7)
        self.wait(0.05, 1.0)
        self.raised = True

    def fidget(self) -> None:
        """Talking with the hand, or pointing about."""
        self.idle()
        count = round(self.rng.uniform(0.8, 2) * RATE)
        scale = posture(0.45, 0.45, 0.4, 10, 14, 14, 20) * self.rng.uniform(0.3, 1.5)
        scale[7:15] = self.rng.uniform(0, 9)
        noise = wander(count, joints.SIZE, self.rng.uniform(0.35, 0.9), self.rng)
        self.parts.append(self.now + (noise - noise[0]) * scale)

    def gesture(self, name: str, times: int = 1) -> None:
        rng = self.rng
        stroke = textbook(name, rng) if self.careful else STYLES[name](rng)
        postures = stroke.postures.copy()
        if self.raised and rng.random() < 0.45:  # from where the hand is, with no wind-up
            postures[:, PLACE] += (self.now - postures[0])[PLACE] * rng.uniform(0.6, 1)
        else:
            postures[:, PLACE] += rng.normal(0, 0.4, 3)
        self.lowest = max(self.lowest, postures[:, Y].max())
        self.lap = max(self.lap, self.lowest + 0.7)
        for _ in range(times):
            if self.raised:
                self.go(postures[0], rng.uniform(0.8, 1.8) if name in _SNAPPED else 0.75)
            else:
                self.rise(postures[0])
            if not self.careful and rng.random() < 0.35:
                self.flow_into(postures)
            else:
                self.wait(0.15 * self.careful, 0.6)
                self.parts.append(postures)
            end, length = self.seconds, len(postures) / RATE
            self.marks.append(Mark(name, end - length, end - length * (1 - stroke.clear), end))
            springs_back = stroke.springy and rng.random() < 0.3
            self.wait(0.15 * self.careful, 0.2 if springs_back else 0.9)
            self.raised = True
        if springs_back or (name not in POSES and rng.random() < 0.35):  # the return stroke
            back = postures[0] + rng.uniform(0, 0.4) * (self.now - postures[0])
            self.go(shaped("relaxed", rng, back) if rng.random() < 0.4 else back, 1.4 if springs_back else 0.8)
            self.wait(0.0, 0.6)

    def sweep(self, name: str) -> None:
        """Straight from the held palm, perhaps after a slower move that only makes room, and perhaps twice."""
        rng, u = self.rng, self.rng.uniform
        way = SWEEPS.get(name, PUSH) + posture(*rng.normal(0, (0.12, 0.12, 0.12, 2, 1, 2, 3)))
        if rng.random() < 0.4:
            room = u(0.4, 2.2)
            self.parts.append(glide(self.now, self.now - room * way, max(room / u(1.5, 3.2), 0.35), rng))
            self.wait(0.0, 0.5)
        reach = u(1.6, 4)
        for _ in range(1 + (rng.random() < 0.3)):
            start, began = self.now, self.seconds
            self.parts.append(glide(start, start + reach * way, max(reach / u(4.2, 11), 0.2), rng))
            if name == "swipe_up":
                self.wait(0.13, 0.13)
            self.marks.append(Mark(name, began, self.seconds, self.seconds))
            self.lap = max(self.lap, self.now[Y] + 1.5)
            self.lowest = max(self.lowest, self.now[Y])
            self.wait(0.1, 0.9)
            self.parts.append(glide(self.now, start, reach / u(2.5, 5.5), rng))
            self.wait(0.1, 0.6)

    def rise(self, to: Array) -> None:
        """Up from the lap, the fingers ready early or only on arrival."""
        start = self.now.copy()
        self.go(to, self.rng.uniform(0.9, 1.9))
        early = np.linspace(0, 1, len(self.parts[-1]))[:, None] ** self.rng.uniform(0.3, 1.5)
        self.parts[-1][:, SHAPE] = (start + early * (to - start))[:, SHAPE]


def stream(name: str | None, rng: Generator, *, alone: bool = False) -> Stream:
    """A stream round one gesture, or round none. Unless `alone`, it may be repeated or follow another."""
    actor = _Actor(rng)
    before = rng.random()
    if before < 0.55 and not alone:
        actor.gesture("palm" if before < 0.25 else str(rng.choice(list(GESTURES))))
        if rng.random() < 0.5:
            actor.drop(0.5)
    elif before > 0.8:
        actor.idle()
    if name is None:
        for _ in range(rng.integers(1, 4)):
            (actor.idle, actor.fidget, actor.fidget, actor.drop)[rng.integers(4)]()
    else:
        repeats = not alone and name.startswith(("swipe", "slide", "push", "zoom")) and rng.random() < 0.3
        actor.gesture(name, 1 + repeats)
    if rng.random() < 0.25:
        actor.idle()
    return _finished(actor, rng)


def woken_sweep(name: str, rng: Generator) -> Stream:
    """The palm that woke it is swept to one side, or pushed."""
    actor = _Actor(rng)
    actor.gesture("palm")
    actor.sweep(name)
    return _finished(actor, rng)


def _finished(actor: _Actor, rng: Generator) -> Stream:
    actor.drop()
    pace = np.exp(rng.normal(-0.05, 0.22))
    postures = np.concatenate(actor.parts)
    postures = postures[np.arange(0, len(postures), RATE / FPS / pace).astype(int)]
    points, seen = observe(postures, rng, faults=not actor.careful, blur=rng.random() ** 2 if actor.careful else 1)
    if not (actor.aside or actor.propped) and rng.random() < 0.8:  # the lap is out of sight
        edge = rng.uniform(0.45, 0.9) * actor.lap
        seen &= postures[:, Y] < (max(edge, actor.lowest + 0.4) if rng.random() < 0.8 else edge)
    marks = tuple(mark.paced(pace) for mark in actor.marks)
    return Stream(np.arange(len(points)) / FPS, points, seen, marks)


def loose_hands(count: int, rng: Generator, *, lying: bool) -> Array:
    """count x 21 x 3 landmarks of slack hands, held up or lying in a lap."""
    u = rng.uniform
    places = (
        posture(0, 0, 0, u(-10, 50), u(-10, 80), u(50, 140), u(-10, 100))
        if lying
        else posture(0, 0, 0, u(-15, 30), u(-10, 50), u(0, 70), u(-10, 90))
        for _ in range(count)
    )
    stills = (shaped(str(rng.choice(("relaxed", "relaxed", "flat" if lying else "odd"))), rng, one) for one in places)
    return np.concatenate([observe(still[None], rng, faults=False)[0] for still in stills])


def still_hands(name: str | None, count: int, rng: Generator, *, exact: bool = False) -> Array:
    """count x 21 x 3 landmarks of a pose, or of hands that are in none."""
    u = rng.uniform
    hands = []
    for _ in range(count):
        if name:
            still = STYLES[name](rng).postures[0]
            if name == "fist" and rng.random() < 0.3:
                still[joints.TWIST] = u(0, 180)
            if name == "palm":
                still[joints.ROLL] = u(-45, 45)  # someone lying down
        elif rng.random() < 0.6:
            place = posture(roll=rng.normal(10, 35), yaw=u(-20, 70), pitch=u(-10, 120), twist=u(-20, 180))
            still = shaped(str(rng.choice(("relaxed", "odd", "odd", "pinch", "pinch_two"))), rng, place)
        else:  # the fingers of a pose, but hanging or lying
            place = posture(roll=u(75, 285), yaw=u(-30, 30), pitch=u(-20, 60), twist=u(-20, 200))
            still = shaped(str(rng.choice(("flat", "flat", "pointer", "pair", "fist", "four"))), rng, place)
        hands.append((joints.landmarks(still[None]) if exact else observe(still[None], rng, faults=False)[0])[0])
    return np.array(hands)
