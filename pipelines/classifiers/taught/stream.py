"""Taught gestures on a live hand. A built-in motion is kept back while it may be part of a taught gesture."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipelines.classifiers.model import Evidence, Look, Moment, StreamReader
from pipelines.classifiers.taught.demonstration import LONGEST_STROKE, Demonstration, second_hand_in
from pipelines.classifiers.taught.gesture import TaughtStroke, confidence
from pipelines.classifiers.taught.hands import beside
from pipelines.classifiers.taught.repertoire import Repertoire
from pipelines.classifiers.taught.steps import LAG, REACH
from pipelines.classifiers.taught.strokes import Made, StrokeSpotter
from pipelines.core.vocabulary import POSES
from pipelines.features.series import FeatureSeries, LandmarkSeries

LIKELY = 0.26  # the probability from which a built-in motion is worth keeping back; too little to be obeyed
RIVAL = 0.65  # and from which a taught motion must fit more closely to win
LONGEST_WAIT = 3.0  # seconds; after that it is too late to obey
OPENING_WAIT = 0.7  # seconds that a pose or a change of shape waits for a taught gesture that it may lead into
PRELUDE = 0.8  # seconds before a taught motion in which a gesture was only the way into it
FOLLOW_THROUGH = 1.2  # seconds after one for which the hand may go on moving as part of it
SHADOW = 1.5  # seconds after a taught pose in which its built-in look-alike is the hand coming out of it
RESHAPING = frozenset({"open", "close", "zoom_in", "zoom_out"})  # also ways into another shape
REVERSED = -0.6  # the cosine between the courses of a stroke and its return
LEAST_COURSE = 1.0  # palm lengths; a stroke that ends nearer than this to its start needs no return
STRAIGHT = 1.3  # palm lengths from the wrist to the tip of a finger that is out
FINGERS_OUT = {"fist": 0, "one": 1, "two": 2, "three": 3, "four": 4, "palm": 4}


def _likely(moment: Moment) -> set[str]:
    return {name for name, probability in moment.motions.items() if probability > LIKELY}


class TaughtReader(StreamReader):
    def __init__(self, base: StreamReader, repertoire: Repertoire, woken_by: str | None) -> None:
        self._base, self._repertoire, self._woken_by = base, repertoire, woken_by
        self._strokes = StrokeSpotter(repertoire, repertoire.live_shelf) if repertoire.live_shelf else None
        self._second: FeatureSeries | None = None  # a hand beside this one
        self._kept: deque[Moment] = deque()
        self._opening = False  # the hand has the shape that a taught motion begins with
        self._made: dict[str, TaughtStroke | None] = {}  # each taught motion, as it was last made
        self._t = self._stirred = self._posed = self._following = -math.inf
        self._pose: str | None = None  # the last taught pose, since `_pose_since` and until `_posed`
        self._pose_since, self._threshold = -math.inf, 1.0

    def read(self, look: Look) -> Evidence:
        self._t, strokes = look.sighting.t, self._strokes
        self._threshold = look.threshold
        self._see_second(look)
        evidence = self._posing(look, self._base.read(look))
        if look.hand:
            self._opening = self._repertoire.may_begin(look.trail.values[-1])
        made = strokes.step(look.trail, self._second) if strokes else None
        if strokes and strokes.stirring:
            self._stirred = self._t
        elif self._t - self._stirred > LAG:
            self._following = -math.inf
        if self._t > self._following:
            self._kept += evidence.moments
        moments = self._settle(made) or self._release()
        contested = strokes and strokes.under_way(besides=self._pose or "" if evidence.own else "")
        patience = OPENING_WAIT * self._opening
        return replace(evidence, moments=moments, pending=bool(self._kept or contested), patience=patience)

    def finish(self) -> Sequence[Moment]:
        return self._settle(self._strokes.finish() if self._strokes else None) or self._kept

    def counts_as(self, pose: str) -> str:
        """A taught pose that looks like the waking one, or like one that strokes begin from, keeps to its rules."""
        lesson = self._repertoire.lessons.get(pose)
        if not lesson or not lesson.postures or lesson.two_handed or pose == self._woken_by or pose in POSES:
            return pose
        # The base model has to call an odd shape something, so its word is not enough.
        like, straight = lesson.likest, int((lesson.postures[0].shape[REACH][1:] > STRAIGHT).sum())
        return like if like and (like == self._woken_by or straight == FINGERS_OUT.get(like)) else pose

    def undoes(self, motion: str, before: str) -> bool:
        back, there = self._made.get(motion), self._made.get(before)
        if back and there:
            lengths = np.linalg.norm(there.course), np.linalg.norm(back.course)
            opposed = there.course @ back.course < REVERSED * lengths[0] * lengths[1]
            return bool(motion != before and min(lengths) > LEAST_COURSE and opposed)
        return self._base.undoes((back and back.lesson.likest) or motion, (there and there.lesson.likest) or before)

    def mistaken(self, gesture: str, trail: FeatureSeries) -> bool:
        return bool(trail.seen.any()) and self._repertoire.mistaken(gesture, Demonstration(trail))

    def _see_second(self, look: Look) -> None:
        second = beside(look.hand, look.sighting) if self._repertoire.two_handed else None
        if second or self._second:
            now = LandmarkSeries.of([look.sighting], [second]).measured()
            trail = (self._second.extended(now) if self._second else now).last(LONGEST_STROKE)
            self._second = trail if trail.seen.any() else None

    def _posing(self, look: Look, evidence: Evidence) -> Evidence:
        t, second = self._t, second_hand_in(self._second, self._t - 2 * LAG, self._t)
        match = self._repertoire.nearest_pose(look.trail.values[-1], second) if look.hand else None
        if match and (sure := match.confidence(evidence.poses)) >= confidence(1.0):
            self._pose_since = self._pose_since if match.name == self._pose and t - self._posed < LAG else t
            self._pose, self._posed = match.name, t
            return replace(
                evidence, poses={match.name: sure}, meant=evidence.meant if match.name in POSES else 1.0, own=True
            )
        if (pose := self._held_within(SHADOW)) and self.counts_as(pose) == pose:
            return replace(evidence, poses=evidence.poses | {self._repertoire.lessons[pose].likest or pose: 0.0})
        return evidence

    def _held_within(self, seconds: float) -> str | None:
        """The user's own pose that the hand has lately been holding."""
        held = self._posed - self._pose_since >= LAG and self._t - self._posed < seconds
        return self._pose if held and self._pose not in POSES else None

    def _release(self) -> list[Moment]:
        released = []
        while self._kept:
            moment = self._kept[0]
            if self._held_within(LAG) and self._pose_since - moment.t < OPENING_WAIT:
                moment = replace(moment, motions=moment.motions | dict.fromkeys(RESHAPING, 0.0))
            if self._t - moment.t > LONGEST_WAIT:
                moment = replace(moment, motions={name: min(p, LIKELY) for name, p in moment.motions.items()})
            elif self._contested(moment):
                break
            released.append(moment)
            self._kept.popleft()
        return released

    def _contested(self, moment: Moment) -> bool:
        strokes, likely, age = self._strokes, _likely(moment), self._t - moment.t
        leads_in = self._opening or self._t - self._posed < LAG
        return bool(likely and strokes and strokes.under_way()) or bool(
            likely & RESHAPING and leads_in and age < OPENING_WAIT
        )

    def _settle(self, made: Made | None) -> list[Moment]:
        if not made or not self._strokes:
            return []
        earlier = [moment for moment in self._kept if moment.t < made.began - PRELUDE]
        later = (moment.motions for moment in self._kept if moment.t >= made.began - PRELUDE)
        rivals = {name: 1.0 for motions in later for name in motions if motions[name] > RIVAL}
        if (sure := made.match.confidence(rivals)) < self._threshold:
            return []
        self._strokes.forget()
        self._kept.clear()
        self._made[made.match.name], self._following = made.match.stroke, self._t + FOLLOW_THROUGH
        return [*earlier, Moment(self._t, {made.match.name: sure**2}, self._t - made.began - LAG), Moment(self._t, {})]
