"""Decides between taught and built-in gestures in a stream, so that one movement is still one event."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from pipelines.classifiers.kath.model import KathModel
from pipelines.classifiers.taught.demonstration import LONGEST_STROKE, Demonstration, second_hand_in
from pipelines.classifiers.taught.gesture import TaughtStroke
from pipelines.classifiers.taught.hands import beside
from pipelines.classifiers.taught.repertoire import Repertoire
from pipelines.classifiers.taught.steps import LAG
from pipelines.classifiers.taught.strokes import Made, StrokeSpotter
from pipelines.core.events import Event, Gesture, Held, PassedOver
from pipelines.core.sighting import Floats, Hand, Sighting
from pipelines.core.vocabulary import MOTIONS, OPPOSITE
from pipelines.features.series import FeatureSeries, LandmarkSeries
from pipelines.spotting.motions import QUIET, RETURN
from pipelines.spotting.referee import Referee
from pipelines.spotting.taught_poses import TaughtPoses

LONGEST_WAIT = 3.0  # seconds that a gesture is held back for a taught motion; after that it is too late to obey
OPENING_WAIT = 0.7  # seconds that a pose or a change of shape waits for a taught gesture that it may lead into
PRELUDE = 0.8  # seconds before a taught motion in which a gesture was only the way into it
FOLLOW_THROUGH = 1.2  # seconds after one for which the hand may go on moving as part of it
RESHAPING = frozenset({"open", "close", "zoom_in", "zoom_out"})  # also ways into another shape
REVERSED = -0.6  # the cosine between the courses of a stroke and its return
LEAST_COURSE = 1.0  # palm lengths; a stroke that ends nearer than this to its start needs no return


class TaughtReferee(Referee):
    def __init__(self, base: KathModel, repertoire: Repertoire, woken_by: str | None) -> None:
        self._repertoire = repertoire
        self._poses = TaughtPoses(base, repertoire, woken_by)
        self._strokes = StrokeSpotter(repertoire, repertoire.live_shelf) if repertoire.live_shelf else None
        self._second: FeatureSeries | None = None  # a hand beside this one
        self._waiting: list[tuple[Gesture, float]] = []  # each with the time until which it waits in any case
        self._last = Gesture(-math.inf, "", 0.0)  # fired, or passed over as a mistake
        self._last_stroke: TaughtStroke | None = None  # if it was a taught motion
        self._repeating: str | None = None  # its spotter's name for it, if it fired
        self._posed = -math.inf  # when a taught pose was last recognised
        self._following = False  # the hand has not rested since it
        self._quiet = self._calm = self._t = -math.inf  # until when nothing fires; when no stroke was last under way

    @property
    def busy(self) -> bool:
        """Movement that only ever promises a stroke cannot keep it awake."""
        return bool(self._waiting or self.current or 0 < self._t - self._calm < LONGEST_STROKE)

    @property
    def current(self) -> str | None:
        return self._last.name if self._t < self._quiet else None

    @property
    def wants_both_hands(self) -> bool:
        return self._repertoire.two_handed

    def see(self, sighting: Sighting, hand: Hand | None) -> None:
        self._t = sighting.t
        second = beside(hand, sighting) if self._repertoire.two_handed else None
        if second or self._second:
            look = LandmarkSeries.of([sighting], [second]).measured()
            trail = self._second.extended(look) if self._second else look
            trail = trail[int(np.searchsorted(trail.t, sighting.t - LONGEST_STROKE)) :]
            self._second = trail if trail.seen.any() else None

    def pose(self, values: Floats) -> tuple[str | None, float] | None:
        return self._poses.read(values, second_hand_in(self._second, self._t - 2 * LAG, self._t))

    def review(
        self, trail: FeatureSeries, events: list[Event], threshold: float, mapped: Collection[str]
    ) -> list[Event]:
        t, strokes = self._t, self._strokes
        own = self._poses.step(t, trail.values[-1] if trail.seen[-1] else None, threshold)
        made = strokes.step(trail, self._second) if strokes else None
        if not (strokes and strokes.under_way()):
            self._calm = t
        self._following &= t - self._last.t < FOLLOW_THROUGH and bool(strokes and strokes.stirring)
        if self._following:
            self._quiet = max(self._quiet, t + QUIET / 2)
        if any(isinstance(event, Gesture) for event in own):
            self._posed = t
        passed = self._sort([*events, *own])
        if t - self._posed < QUIET:  # the way into the pose, seen before it fired or just after
            self._waiting = [entry for entry in self._waiting if entry[0].name not in RESHAPING]
        passed += self._settle(made, trail, threshold, mapped)
        while self._waiting and t - self._waiting[0][0].t > LONGEST_WAIT:
            stale = self._waiting.pop(0)[0]
            passed.append(PassedOver(t, "unsure", stale.name, stale.confidence))
        while self._waiting and not self._contested(*self._waiting[0]):
            passed.append(self._fire(self._waiting.pop(0)[0], trail, mapped))
        return passed

    def finish(
        self, trail: FeatureSeries, events: list[Event], threshold: float, mapped: Collection[str]
    ) -> list[Event]:
        passed = self._sort(events + self._poses.finish(self._t, threshold))
        passed += self._settle(self._strokes.finish() if self._strokes else None, trail, threshold, mapped)
        return passed + [self._fire(gesture, trail, mapped) for gesture, _ in self._waiting]

    def _sort(self, events: list[Event]) -> list[Event]:
        """Gestures go to wait their turn; the rest pass now or never."""
        passed: list[Event] = []
        for event in events:
            if isinstance(event, Gesture):
                leads_in = event.name not in MOTIONS or event.name in RESHAPING
                wait = OPENING_WAIT if leads_in and self._strokes and self._strokes.may_begin() else 0.0
                if not self.current and not self._poses.shadows(event):
                    self._waiting.append((event, event.t + wait))
            elif isinstance(event, Held):
                if event.name == self._repeating and not self._waiting:
                    passed.append(replace(event, name=self._last.name))
            elif not self.busy:
                passed.append(event)
        return passed

    def _contested(self, gesture: Gesture, until: float) -> bool:
        into_pose = gesture.name in RESHAPING and self._poses.holding and self._t - gesture.t < OPENING_WAIT
        return self._t < until or into_pose or bool(self._strokes and self._strokes.under_way(besides=gesture.name))

    def _settle(
        self, made: Made | None, trail: FeatureSeries, threshold: float, mapped: Collection[str]
    ) -> list[Event]:
        if not made or not self._strokes:
            return []
        match, last, waiting = made.match, self._last, [gesture for gesture, _ in self._waiting]
        motions = [gesture for gesture in waiting if gesture.name in MOTIONS]
        earlier = [gesture for gesture in motions if gesture.t < made.began - PRELUDE]
        sure = match.confidence({rival.name: 1.0 for rival in motions if rival not in earlier})
        if sure < threshold:
            return []
        self._strokes.forget()
        self._waiting = []
        events = [self._fire(gesture, trail, mapped) for gesture in earlier]
        if self.current:
            return events
        if last.t > made.began + QUIET / 2 and (last.name == match.name or last.name in mapped):
            self._quiet = self._t + QUIET  # this movement has had its event
            return events
        if made.began - last.t < RETURN / 2 and match.name != last.name and self._returns(match.stroke):
            return [*events, PassedOver(self._t, "return_stroke", match.name, sure)]
        events.append(self._fire(Gesture(self._t, match.name, sure), trail, mapped))
        self._poses.moved(self._t, match.name, mapped)
        self._last_stroke, self._quiet, self._following = match.stroke, self._t + QUIET, True
        return events

    def _returns(self, stroke: TaughtStroke | None) -> bool:
        """Whether this stroke undoes the last gesture."""
        if stroke and self._last_stroke:
            there, back = self._last_stroke.course, stroke.course
            lengths = np.linalg.norm(there), np.linalg.norm(back)
            return bool(min(lengths) > LEAST_COURSE and there @ back < REVERSED * lengths[0] * lengths[1])
        return bool(stroke and OPPOSITE.get(self._last.name) in (stroke.name, stroke.lesson.likest or stroke.name))

    def _fire(self, gesture: Gesture, trail: FeatureSeries, mapped: Collection[str]) -> Event:
        name = self._poses.meant_by(gesture.name)
        if name in MOTIONS:
            self._poses.moved(self._t, name, mapped)
        mistaken = trail.seen.any() and self._repertoire.mistaken(name, Demonstration(trail))
        self._last, self._last_stroke = Gesture(self._t, name, gesture.confidence), None
        self._repeating = None if mistaken else gesture.name
        return PassedOver(self._t, "mistake", name, gesture.confidence) if mistaken else self._last
