"""A base model with the user's own gestures."""

import math
from collections.abc import Collection, Sequence
from functools import cache, partial

from pipelines.classifiers.kath.model import KathModel, answer
from pipelines.classifiers.kath.stream import KathReader
from pipelines.classifiers.model import Answer, Model, Photo, Probabilities, StreamReader
from pipelines.classifiers.taught.demonstration import Demonstration
from pipelines.classifiers.taught.enrolment import Enrolment
from pipelines.classifiers.taught.gesture import confidence
from pipelines.classifiers.taught.hands import HandPair
from pipelines.classifiers.taught.repertoire import Match, Repertoire
from pipelines.classifiers.taught.stream import TaughtReader
from pipelines.core.sighting import Hand, Sighting
from pipelines.core.vocabulary import NONE
from pipelines.features import shape
from pipelines.features.series import FeatureSeries

_WITHIN = confidence(1.0)


def _favouring(match: Match, probabilities: Probabilities) -> Probabilities:
    if (sure := match.confidence(probabilities)) < _WITHIN:
        return probabilities
    rest = {name: probability * (1 - sure) for name, probability in probabilities.items()}
    return rest | {match.name: rest.get(match.name, 0.0) + sure}


class TaughtModel(Model):
    def __init__(self, base: KathModel, repertoire: Repertoire) -> None:
        self.base, self.repertoire = base, repertoire
        lessons, head = repertoire.lessons.values(), base.stream_head
        enrolled = [one for one in lessons if one.is_a_style and one.name in head.labels]
        self._motions = (Enrolment(head, enrolled) if enrolled else base).motion_probabilities
        self._alone = cache(lambda name: Repertoire([one for one in lessons if one.name == name]))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({*self.base.labels, *(name for name, one in self.repertoire.lessons.items() if one.shots)}))

    @property
    def two_handed(self) -> bool:
        return self.repertoire.two_handed

    def reader(self, woken_by: str | None) -> StreamReader:
        return TaughtReader(KathReader(self._motions, self.base.pose_probabilities), self.repertoire, woken_by)

    def shape_probabilities(self, pose: str, hand: Hand) -> Probabilities:
        """Own examples of the wake pose count. No other taught pose may stand in its way."""
        probabilities = self.base.shape_probabilities(pose, hand)
        match = self._alone(pose).nearest_pose(shape.measure(hand.points[None])[0])
        return _favouring(match, probabilities) if match else probabilities

    def judge(
        self, clip: Sequence[Sighting], among: Collection[str] | None = None, photos: Sequence[Photo] = ()
    ) -> Answer:
        pair = HandPair.of(clip)
        second = pair.second.measured() if pair.second and self.two_handed else None
        return answer(pair.track.measured(), partial(self._clip_probabilities, second=second), among)

    def _clip_probabilities(self, trail: FeatureSeries, second: FeatureSeries | None) -> Probabilities:
        probabilities = self.base.clip_probabilities(trail) or {NONE: 1.0}
        if not trail.seen.any():
            return probabilities
        clip = Demonstration(trail, second)
        matches = self.repertoire.matches(clip)
        # Too small to win, but they order a forced choice.
        probabilities = {
            match.name: 1e-3 * math.exp(-6 * match.distance) for match in reversed(matches)
        } | probabilities
        if matches:  # a gesture that is further off must not win only because its radius is wider
            nearest = (match for match in matches if match.name == matches[0].name)
            probabilities = _favouring(max(nearest, key=lambda match: match.confidence(probabilities)), probabilities)
        best = max(probabilities, key=probabilities.__getitem__)
        if self.repertoire.mistaken(best, clip):
            return probabilities | {best: 0.0, NONE: probabilities.get(NONE, 0.0) + probabilities[best]}
        return probabilities
