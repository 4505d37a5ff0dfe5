"""What people do round a gesture: wake it, raise the hand, make room, go back, go on to the next, and rest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from pipelines.core import geometry
from pipelines.core.mark import Mark
from pipelines.core.sighting import Floats
from pipelines.core.vocabulary import HEADINGS, NONE, POSES
from pipelines.features.series import LandmarkSeries
from pipelines.synthetic.joints import X, Y, rotation
from pipelines.training import augment
from pipelines.training.marked import MarkedSeries
from pipelines.training.stage import Stage, matched, place_of

RESTING = "(resting)"
Hands = Mapping[str, Floats]  # still hands by pose, with RESTING and NONE: each n x 21 x 3
ASIDE = 0.33  # the share of hands that rest on the sofa's back or arm
_WAYS_INTO_POSES = {"fist": ("close",), "palm": ("open",), "four": ("open",)}


def _at(x: float, y: float) -> Floats:
    return np.array([x, y, 0], np.float32)


class Actor:
    """One person. The place where they gesture is the origin."""

    def __init__(self, hands: Hands, like: Floats, rng: Generator, *, resting: bool) -> None:
        self.hands, self.rng, u = hands, rng, rng.uniform
        self._like = like / geometry.palm_length(like)
        self._shoulder = _at(u(-2, 2), float(np.clip(rng.normal(-0.5, 1.2), -2.4, 2.5)))
        self._lap = max(self._shoulder[1] + u(3.2, 6), 1.8)
        self._lowest = 0.0  # that a gesture has gone
        self._began = self._like  # the hand as the last stroke began
        self._lap_in_view = rng.random() < 0.45
        self._aside = rng.choice([-1, 1]) * u(2, 4) * (rng.random() < ASIDE)
        self._resting = resting
        self.stage = Stage(self._rest() if self._resting else self._still("palm", self._near(0.3)), rng)
        self.stage.wait(u(0.1, 0.6) if self._resting else 0)
        if not self._resting:
            self.show("palm", u(0.4, 1.4), alike=(NONE,))

    def _near(self, spread: float) -> Floats:
        return _at(*self.rng.normal(0, spread, 2))

    def _still(self, name: str, place: Floats) -> Floats:
        hand = self.rng.choice(self.hands[name])
        return matched(augment.turned(hand[None], self.rng)[0], self._like, place)

    def _rest(self) -> Floats:
        self._lap = max(self._lap, self._lowest + 1)
        if self._aside:
            return self._still(self.rng.choice([RESTING, NONE]), _at(self._aside, self.rng.uniform(-0.5, 2)))
        return self._still(RESTING, _at(self.rng.normal(0, 1.3), self._lap))

    def _wait(self, most: float) -> None:
        self.stage.wait(most * self.rng.random() ** 1.5)

    def _come_to(self, hand: Floats, speed: float) -> None:
        """From the lap a hand comes up briskly."""
        self.stage.reach(hand, self.rng.uniform(4, 14) if self._resting else speed)
        self._resting = False

    def lower(self) -> None:
        """The fingers relax at once, or only when the hand is down."""
        stage, rest = self.stage, self._rest()
        if self.rng.random() < 0.4:
            tipped = (stage.now - stage.place) @ rotation(self.rng.normal(0, 20, ()), X, Y).T + place_of(rest)
            rest = rest + self.rng.uniform(0.3, 1) * (tipped - rest)
        stage.reach(rest.astype(np.float32), self.rng.uniform(4, 16))
        stage.wait(self.rng.uniform(0.2, 1))
        self._resting = True

    def vanish(self) -> None:
        self.stage.wait(self.rng.uniform(0.3, 1), seen=False)
        self._resting = False

    def show(self, name: str, seconds: float, alike: tuple[str, ...] = ()) -> None:
        """A pose, or a still hand that is in none."""
        stage, began = self.stage, self.stage.seconds
        if began:
            self._come_to(self._still(name, self._near(0.5) if self._resting else stage.place + self._near(0.3)), 7)
        if name in _WAYS_INTO_POSES and began:
            stage.marks.append(Mark(NONE, began, stage.seconds, stage.seconds, _WAYS_INTO_POSES[name]))
        start = stage.seconds
        stage.wait(seconds)
        if name in POSES:
            stage.marks.append(Mark(name, start, stage.seconds, stage.seconds, alike))

    def shift(self) -> None:
        """Moves the hand unhurriedly, as it is."""
        self._come_to(self.stage.now + self._near(0.8), self.rng.uniform(1, 2.5))
        self._wait(0.7)

    def make(self, clip: MarkedSeries, *, whole: bool = False) -> None:
        """A real clip, with more or less of its own lead-in and tail. `whole` keeps all of both."""
        stage, rng, u = self.stage, self.rng, self.rng.uniform
        if clip.marks and not whole:
            mark, t = clip.marks[0], clip.track.t
            lead, tail = (np.inf if rng.random() < 0.5 else u(0.07, 0.5) for _ in range(2))
            clip = clip.between(min(mark.start, t[-1]) - lead, mark.end + tail)
        t, points = clip.track.t, clip.track.points
        first, last = np.searchsorted(t[:-1], (clip.marks[0].start, clip.marks[0].end)) if clip.marks else (0, -1)
        places = place_of(points)
        offset = self._near(0.4) - (places[first] + places[last]) / 2
        if not self._resting and rng.random() < 0.55 and np.abs(stage.place + places[last] - places[0]).max() < 4:
            offset = stage.place - places[0] + self._near(0.12)  # straight from where the hand is
        points = points + offset
        self._lowest = max(self._lowest, float(places[first : last + 1 or None, 1].max() + offset[1]))
        upward = any(mark.name.endswith("_up") for mark in clip.marks)  # from out of sight, that is raising the hand
        if not upward and (not clip.track.seen[0] or rng.random() < 0.12):
            self.vanish()
            stage.glide(points[0], 0.1, seen=False)
        else:
            self._come_to(points[0], u(2, 6))
            stage.wait(0.12 * upward)
            self._wait(0.5 * (rng.random() < 0.6))
        stage.play(MarkedSeries(replace(clip.track, points=points), clip.marks))
        self._began, self._like = points[first], points[last]
        if not clip.track.seen[-1]:
            self.vanish()
        self._wait(0.7 * (rng.random() < 0.8))

    def go_back(self) -> None:
        """The return stroke: no faster than the stroke, and often with the fingers slack."""
        mark, rng = self.stage.marks[-1], self.rng
        to = self._began + rng.uniform(0, 0.35) * (self.stage.now - self._began)
        if rng.random() < 0.3:
            to = self._still("palm" if rng.random() < 0.5 else NONE, place_of(to))
        self.stage.glide(to, max(mark.end - mark.start, 0.2) * rng.uniform(1.5, 3))
        self._wait(0.5)

    def leave(self) -> MarkedSeries:
        if not self._resting:
            (self.lower, self.lower, self.vanish, self.shift)[self.rng.integers(4)]()
        self.stage.wait(0.2, seen=bool(self.rng.random() < 0.8))
        edge = np.inf if self._lap_in_view else max(self.rng.uniform(0.4, 0.9) * self._lap, self._lowest + 0.3)
        self._shoulder[1] = max(self._shoulder[1], self._lowest - 3.3)
        made = self.stage.finished(self._shoulder, edge)
        if self._aside and not self._lap_in_view:
            made.track.seen[place_of(made.track.points)[:, 0] / self._aside > self.rng.uniform(0.6, 0.95)] = False
        return made


def gesturing(clips: Sequence[MarkedSeries], hands: Hands, rng: Generator, *, alone: bool) -> MarkedSeries:
    """The clips one after another and, unless `alone`, perhaps a pose before or after them."""
    actor, u = Actor(hands, clips[0].track.points[0], rng, resting=alone or rng.random() < 0.45), rng.uniform
    if not alone and rng.random() < 0.1:
        actor.show(str(rng.choice([*POSES, NONE])), u(0.5, 1.2))
    for clip, following in zip(clips, [*clips[1:], None], strict=True):
        actor.make(clip)
        name = clip.marks[0].name if clip.marks else NONE
        again = following is not None and following.marks[:1] != () and following.marks[0].name == name
        if (name in HEADINGS or name in ("push", "pull", "open", "close")) and (again or rng.random() < 0.35):
            actor.go_back()
        if following and rng.random() < 0.15:
            actor.lower()
    if not alone and rng.random() < 0.2:
        actor.show(str(rng.choice(["thumb_up", "thumb_down", "ok", "call", "rock", "three"])), u(0.5, 1))
    return actor.leave()


def posing(hands: Hands, rng: Generator) -> MarkedSeries:
    """No motion: the hand is raised, shows poses or nothing, shifts and is lowered, which all look like strokes."""
    actor = Actor(hands, rng.choice(hands["palm"]), rng, resting=rng.random() < 0.45)
    for _ in range(rng.integers(1, 4)):
        if rng.random() < 0.5:
            actor.lower()
        name = str(rng.choice([*POSES, "palm", "palm", "palm", "palm", "thumb_up", NONE, NONE, NONE]))
        actor.show(name, rng.uniform(0.35, 1.6))
        if rng.random() < 0.25:
            actor.shift()
    return actor.leave()


def still(name: str, hands: Hands, rng: Generator) -> MarkedSeries:
    """A real hand that holds a pose for a second."""
    points = np.repeat(augment.turned(rng.choice(hands[name])[None], rng), 2, 0)
    return MarkedSeries(LandmarkSeries.plain(np.arange(2.0), np.ones(2, bool), points), (Mark(name, 0, 1, 1),))


def showing(name: str, hands: Hands, rng: Generator) -> MarkedSeries:
    """One pose, from rest to rest."""
    actor = Actor(hands, rng.choice(hands[name]), rng, resting=True)
    actor.show(name, rng.uniform(0.3, 1.6))
    return actor.leave()
