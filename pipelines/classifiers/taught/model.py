"""A base model with the user's own gestures."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields, replace

from pipelines.classifiers.kath.model import KathModel, Probabilities
from pipelines.classifiers.taught.demonstration import Demonstration
from pipelines.classifiers.taught.gesture import TaughtGesture, confidence
from pipelines.classifiers.taught.hands import HandPair
from pipelines.classifiers.taught.repertoire import Match, Repertoire
from pipelines.core.sighting import Floats, Sighting
from pipelines.core.vocabulary import NONE
from pipelines.features.series import FeatureSeries
from pipelines.spotting.referee import Referee
from pipelines.spotting.taught_referee import TaughtReferee

_WITHIN = confidence(1.0)


def _favouring(match: Match, probabilities: Probabilities) -> Probabilities:
    if (sure := match.confidence(probabilities)) < _WITHIN:
        return probabilities
    rest = {name: probability * (1 - sure) for name, probability in probabilities.items()}
    return rest | {match.name: rest.get(match.name, 0.0) + sure}


@dataclass(frozen=True, eq=False, kw_only=True)
class TaughtModel(KathModel):
    base: KathModel
    repertoire: Repertoire
    _second: FeatureSeries | None = None  # while a clip is judged, the hand beside its gesturing one
    _waking: dict[str, KathModel] = field(default_factory=dict)

    @classmethod
    def of(cls, base: KathModel, lessons: Sequence[TaughtGesture]) -> "TaughtModel":
        heads = {head.name: getattr(base, head.name) for head in fields(KathModel)}
        return cls(**heads, base=base, repertoire=Repertoire(lessons))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({*self.base.labels, *(name for name, one in self.repertoire.lessons.items() if one.shots)}))

    def referee(self, woken_by: str | None) -> Referee:
        return TaughtReferee(self.base, self.repertoire, woken_by)

    def for_waking(self, gesture: str) -> KathModel:
        """Own examples of the wake pose count. No other taught pose may stand in its way."""
        if gesture not in self._waking:
            base, lesson = self.base.for_waking(gesture), self.repertoire.lessons.get(gesture)
            self._waking[gesture] = TaughtModel.of(base, [lesson]) if lesson else base
        return self._waking[gesture]

    def pose_probabilities(self, values: Floats) -> Probabilities:
        probabilities = self.base.pose_probabilities(values)
        match = self.repertoire.nearest_pose(values)
        return _favouring(match, probabilities) if match else probabilities

    def judge(self, clip: Sequence[Sighting], among: Collection[str] | None = None) -> tuple[str | None, float]:
        paired = self.repertoire.two_handed and any(len(sighting.hands) > 1 for sighting in clip)
        second = HandPair.of(clip).second if paired else None
        return KathModel.judge(replace(self, _second=second.measured()) if second else self, clip, among)

    def clip_probabilities(self, trail: FeatureSeries) -> Probabilities:
        probabilities = self.base.clip_probabilities(trail) or {NONE: 1.0}
        if not trail.seen.any():
            return probabilities
        clip = Demonstration(trail, self._second)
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
