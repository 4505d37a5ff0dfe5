"""Finds taught motions in a stream."""

import math
from collections import deque
from dataclasses import dataclass, fields, replace

import numpy as np

from pipelines.classifiers.taught.demonstration import LONGEST_STROKE, STILL, second_hand_in, stir, template_of
from pipelines.classifiers.taught.gesture import TaughtGesture, TaughtStroke
from pipelines.classifiers.taught.repertoire import Match, Repertoire
from pipelines.classifiers.taught.steps import LAG, RATE, Steps, steps_at
from pipelines.classifiers.taught.warping import OnlineDtw, PackedTemplates
from pipelines.features.series import FeatureSeries

BREAK = 0.9  # seconds out of sight after which a movement is a new one
SETTLE = 0.2  # seconds without a better fit after which a stroke is over
PATIENCE = 1.5  # seconds that it waits at most for a longer gesture which begins like it
NARROWING, WIDEST = 0.9, 1.5  # of a gesture's radius, and at most: a stream offers many chances of a false fit
UNDER_WAY = (0.15, 0.85)  # the shares of a template between which a good fit so far promises the rest
PROMISING = 0.85  # a fit so far that is good enough whatever the radius
CLOSE = 0.2  # distance; a fit within this of the best is its rival


@dataclass(frozen=True, slots=True)
class Made:
    """A stroke that fits a taught gesture."""

    match: Match
    began: float


@dataclass(frozen=True, slots=True)
class _Fit:
    stroke: TaughtStroke
    distance: float
    began: float
    ended: float

    @property
    def name(self) -> str:
        return self.stroke.name


def _radius(lesson: TaughtGesture) -> float:
    return min(NARROWING * lesson.stroke_radius, WIDEST)


class StrokeSpotter:
    def __init__(self, repertoire: Repertoire, shelf: PackedTemplates) -> None:
        self._repertoire, self._shelf = repertoire, shelf
        self._radii = np.array([_radius(stroke.lesson) for stroke in repertoire.live])
        owners = np.searchsorted(shelf.starts, np.arange(len(shelf.done)), "right") - 1
        under_way = (shelf.done > UNDER_WAY[0]) & (shelf.done < UNDER_WAY[1])
        self._promising = np.where(under_way, np.maximum(self._radii[owners] * (0.6 + 0.4 * shelf.done), PROMISING), -1)
        self._names = np.array([stroke.name for stroke in repertoire.live])[owners]
        self._steps: deque[Steps] = deque(maxlen=round(2 * LONGEST_STROKE * RATE))
        self._next = self._seen = self._t = -math.inf
        self._second: FeatureSeries | None = None  # a hand beside this one
        self.forget()

    def forget(self) -> None:
        """What has been seen so far can be part of no other stroke."""
        self._follower = OnlineDtw(self._shelf)
        self._fitted: dict[int, _Fit] = {}  # the best fit so far of each template that has been within its radius
        self._settled: dict[int, _Fit] = {}  # those that were judged; only a better fit is judged again

    def under_way(self, besides: str = "") -> bool:
        """A taught motion may be being made, or may just have been."""
        return any(fit.name != besides for fit in self._fitted.values()) or self._promises(besides, np.inf)

    def _promises(self, besides: str, fit: float) -> bool:
        if self._t - self._seen > BREAK / 2:
            return False
        promising = self._follower.so_far() < np.minimum(self._promising, fit)
        return bool((self._names[promising] != besides).any())

    @property
    def stirring(self) -> bool:
        return self._t - self._seen < LAG and bool(self._steps[-1].briskness[-1] >= STILL)

    def step(self, trail: FeatureSeries, second: FeatureSeries | None) -> Made | None:
        self._t = t = float(trail.t[-1])
        self._second = second
        if trail.seen[-1]:
            self._follow(t, trail)
        if not self._fitted:
            return None
        best = min(self._fitted.values(), key=lambda fit: fit.distance)
        improving = any(
            t - fit.ended <= SETTLE and fit.distance < best.distance + CLOSE for fit in self._fitted.values()
        )
        if t - best.ended < PATIENCE and (improving or self._promises(best.name, best.distance + CLOSE)):
            return None
        return self.finish()

    def finish(self) -> Made | None:
        """Settles the strokes that have fitted, comparing each way as for a whole clip.

        Where one gesture is part of another, the longer is the answer.
        """
        self._settled |= self._fitted
        fitted, self._fitted = sorted(self._fitted.values(), key=lambda fit: fit.distance), {}
        if not fitted:
            return None
        close = (fit for fit in fitted if fit.distance < fitted[0].distance + CLOSE)
        longest, strokes = max(close, key=lambda fit: fit.ended - fit.began), [fit.stroke for fit in fitted]
        if longest.name != fitted[0].name and (made := self._judged(longest, strokes)) and made.match.share < 1:
            return made
        return self._judged(fitted[0], strokes)

    def _judged(self, fit: _Fit, strokes: list[TaughtStroke]) -> Made | None:
        second_hand = second_hand_in(self._second, fit.began, fit.ended)
        if not (strokes := self._repertoire.shortlisted(strokes, second_hand)):
            return None
        parts = [part for part in self._steps if part.t[-1] >= fit.began - LAG] or [self._steps[-1]]
        steps = Steps(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Steps)))
        core = slice(0, max(int(np.searchsorted(steps.t, fit.ended + SETTLE, "right")), 1))
        match = self._repertoire.among(
            replace(template_of(steps, core, stir(steps)), second_hand=second_hand), strokes
        )[0]
        return Made(replace(match, share=match.share * match.lesson.stroke_radius / _radius(match.lesson)), fit.began)

    def _follow(self, t: float, trail: FeatureSeries) -> None:
        if t - self._seen > BREAK:
            self._follower, self._next, trail = OnlineDtw(self._shelf), t, trail[-1:]
        self._seen = t
        if t < self._next - 1e-3:
            return
        times = self._next + np.arange(int((t - self._next) * RATE + 0.02) + 1) / RATE
        self._next = times[-1] + 1 / RATE
        steps = steps_at(times, trail[max(int(np.searchsorted(trail.t, times[0] - LAG - BREAK / 2)) - 1, 0) :])
        self._steps.append(steps)
        for when, row in zip(times.tolist(), steps.rows, strict=True):
            self._follower.step(when, row)
            fits = self._follower.fits()
            for index in np.flatnonzero(fits < 1.1 * self._radii).tolist():
                fit, best = float(fits[index]), self._fitted.get(index)
                if best and fit >= best.distance:
                    continue
                began, settled = self._follower.began(index), self._settled.get(index)
                if not settled or began >= settled.ended or fit < settled.distance - CLOSE / 4:
                    self._fitted[index] = _Fit(self._repertoire.live[index], fit, began, when)
