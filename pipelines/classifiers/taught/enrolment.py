"""The household's own examples of built-in motions correct the stream classifier, and only near themselves.

It is kernel ridge regression on what the classifier gets wrong at each moment of the examples. So it learns that
somebody's wind-up is no gesture as well as that their stroke is one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from pipelines.classifiers.kath.classifier import Classifier
from pipelines.classifiers.model import Probabilities
from pipelines.classifiers.taught.gesture import TaughtGesture
from pipelines.core.mark import right_answers
from pipelines.core.sighting import Floats
from pipelines.features import channels
from pipelines.features.series import FeatureSeries, LandmarkSeries
from pipelines.features.strokes import find_gesture

PACES = (0.8, 1.25)  # times as long as the example took
EVERY = 0.13  # seconds between the moments that are learnt
AROUND = 1.2  # seconds before and after the stroke
WIDTH = 0.25  # of the kernel, against the usual distance between two moments
RIDGE = 0.1  # of a kernel that is 1 for equal moments
MOST_MOMENTS = 2500  # beyond this they are thinned: the fit costs their cube

_learnt: WeakKeyDictionary[TaughtGesture, tuple[Classifier, Floats, Floats]] = WeakKeyDictionary()


def _moments(name: str, track: LandmarkSeries) -> Iterator[tuple[Floats, tuple[str, ...]]]:
    """Faster and slower, and mirrored for the other hand."""
    found = find_gesture(name, track.measured())
    last = track[np.flatnonzero(track.seen)[-1:].repeat(6)]
    track = track.extended(replace(last, t=track.t[-1] + np.arange(1, 7) / 15, seen=np.full(6, track.seen[-1])))
    for pace in PACES:
        paced, mark = replace(track, t=track.t * pace), found.paced(pace)
        for series, marked in ((paced, mark), (paced.mirrored(), mark.mirrored())):
            trail = series.measured()
            times = np.arange(max(mark.start - AROUND, trail.t[trail.seen][0]), mark.end + AROUND, EVERY)
            for look in np.unique(trail.t.searchsorted(times[times <= trail.t[-1]])):
                yield channels.recent(trail[: look + 1]), right_answers([marked], float(trail.t[look]))


def _errors(classifier: Classifier, lesson: TaughtGesture) -> tuple[Floats, Floats]:
    """For each moment: the classifier's sums, and what its probabilities lack. Kept while the lesson is in use."""
    if _learnt.get(lesson, (None,))[0] is not classifier:
        moments = [moment for shot in lesson.shots for moment in _moments(lesson.name, shot.track)]
        sums = np.array([classifier.sums(table) for table, _ in moments])
        said = np.array([classifier.decide(row) for row in sums])
        wanted = (said + 1e-6) * [[label in right for label in classifier.labels] for _, right in moments]
        _learnt[lesson] = classifier, sums, wanted / wanted.sum(1, keepdims=True) - said
    return _learnt[lesson][1:]


class Enrolment:
    def __init__(self, classifier: Classifier, lessons: Sequence[TaughtGesture]) -> None:
        self._classifier = classifier
        sums, errors = map(np.concatenate, zip(*(_errors(classifier, lesson) for lesson in lessons), strict=True))
        sums, errors = (rows[:: len(rows) // MOST_MOMENTS + 1] for rows in (sums, errors))
        self._known = sums.reshape(len(sums), -1)
        self._scale = 1 / (WIDTH * 2 * self._known.var(0).sum())
        kernel = self._kernel(self._known) + RIDGE * np.eye(len(sums))
        self._dual = np.linalg.solve(kernel, errors).astype(np.float32)

    def _kernel(self, rows: Floats) -> Floats:
        squares = np.square(rows).sum(1)[:, None] + np.square(self._known).sum(1) - 2 * rows @ self._known.T
        return np.asarray(np.exp(-self._scale * squares))

    def motion_probabilities(self, trail: FeatureSeries) -> Probabilities:
        sums = self._classifier.sums(channels.recent(trail))
        corrected = (self._classifier.decide(sums) + self._kernel(sums.reshape(1, -1))[0] @ self._dual).clip(0)
        return dict(zip(self._classifier.labels, (corrected / corrected.sum()).tolist(), strict=True))
