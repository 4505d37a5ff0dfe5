"""A series with its gestures marked."""

from dataclasses import dataclass, replace

import numpy as np

from pipelines.core import geometry
from pipelines.core.mark import LINGER, Mark
from pipelines.core.vocabulary import NONE
from pipelines.features.series import LandmarkSeries, resample
from pipelines.features.strokes import find_gesture

FPS = 30


@dataclass(frozen=True, slots=True)
class MarkedSeries:
    track: LandmarkSeries
    marks: tuple[Mark, ...] = ()
    cut: bool = False  # nothing is known of the time before it; else there was no hand in sight

    @classmethod
    def of(cls, label: str, track: LandmarkSeries) -> "MarkedSeries":
        """A cut clip of one gesture, or of none."""
        track = normalised(track)
        return cls(track, () if label == NONE else (find_gesture(label, track.measured()),))

    def mirrored(self) -> "MarkedSeries":
        return replace(self, track=self.track.mirrored(), marks=tuple(mark.mirrored() for mark in self.marks))

    def paced(self, times: float) -> "MarkedSeries":
        t = np.arange(0, np.ptp(self.track.t) * times + 1e-6, 1 / FPS)
        marks = tuple(mark.paced(times, -self.track.t[0] * times) for mark in self.marks)
        return MarkedSeries(_at(self.track, self.track.t[0] + t / times, t), marks)

    def between(self, start: float, end: float) -> "MarkedSeries":
        marks = tuple(mark for mark in self.marks if mark.end + LINGER > start and mark.start <= end)
        return MarkedSeries(self.track[(self.track.t >= start) & (self.track.t <= end)], marks)


def _at(track: LandmarkSeries, times: np.ndarray, t: np.ndarray) -> LandmarkSeries:
    """The looks at `times`, on the clock `t`. Unseen looks get points too, so that they can be moved with the rest."""
    seen = track.seen if track.seen.any() else ~track.seen
    points = resample(times, track.t[seen], track.points[seen])
    plain = LandmarkSeries.plain(t, np.interp(times, track.t, track.seen) > 0.5, points)
    return replace(plain, shoulder=resample(times, track.t, track.shoulder))


def normalised(track: LandmarkSeries) -> LandmarkSeries:
    """At FPS on its own clock, in palm lengths. It must hold a look at the hand."""
    t = np.arange(track.t[0], track.t[-1] + 1e-6, 1 / FPS)
    size = np.median(geometry.palm_length(track.points[track.seen]))
    return _at(replace(track, points=track.points / size, shoulder=track.shoulder / size), t, t)
