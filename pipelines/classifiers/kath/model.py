"""The KATH model: what recognises poses, whole clips and motions in a stream."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pipelines.classifiers.kath.classifier import Classifier
from pipelines.classifiers.kath.stream import KathReader
from pipelines.classifiers.model import Answer, Model, Photo, Probabilities, StreamReader
from pipelines.core.arrays import Arrays, load_arrays
from pipelines.core.errors import InputError
from pipelines.core.sighting import Floats, Hand, Sighting
from pipelines.core.vocabulary import MEANT, NONE, POSES
from pipelines.features import channels, shape
from pipelines.features.raised import raised_track
from pipelines.features.series import FeatureSeries

SHIPPED = Path(__file__).with_name("shipped.npz")
FEATURES = 2  # the version of the channels. Each has only added to the one before, so older models still fit
_HEADS = ("poses", "clips", "streams")
_LEAST_PROBABILITY = 0.12  # under this, a clip is no gesture
_LOOKS = 15  # a second, when a clip is searched for its gesture
_LEAST_LOOKS = 4  # with a hand in them; with fewer, only the whole clip's pixel motion says anything
# How the evidence of single moments is weighed against the verdict on the whole clip.
_CLIP_DOUBT, _DOUBT = 0.1, 0.01  # neither has a veto
_POSE_SHARE = 0.5  # most motions show some pose too
_NONE_SCORE = 0.08  # what a gesture has to beat


def _peaks(moments: Sequence[Probabilities], run: int) -> Probabilities:
    """For each label, its best average over `run` moments in a row."""
    if not moments:
        return {}
    table = np.array([list(probabilities.values()) for probabilities in moments])
    runs = np.lib.stride_tricks.sliding_window_view(table, min(run, len(table)), axis=0)
    return dict(zip(moments[0], runs.mean(-1).max(0).tolist(), strict=True))


def _named(classifier: Classifier | None, table: Floats) -> Probabilities:
    return dict(zip(classifier.labels, classifier.probabilities(table).tolist(), strict=True)) if classifier else {}


@dataclass(frozen=True, eq=False)
class KathModel(Model):
    """A model trained on photos has only `poses`; one trained on clips has the other two."""

    method: ClassVar[str] = "kath"
    poses: Classifier | None = None
    clips: Classifier | None = None
    streams: Classifier | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        heads = (self.poses, self.clips, self.streams)
        return tuple(sorted({label for head in heads if head for label in head.labels} - {NONE, MEANT}))

    @staticmethod
    @cache
    def shipped() -> "KathModel":
        return KathModel.from_arrays(load_arrays(SHIPPED)[1])

    def reader(self, woken_by: str | None) -> StreamReader:
        return KathReader(self.motion_probabilities, self.pose_probabilities)

    def adapted(self, adapt: Callable[["KathModel"], Model]) -> Model:
        """As the daemon uses it, with what the user has taught."""
        return adapt(self)

    def shape_probabilities(self, pose: str, hand: Hand) -> Probabilities:
        """A user's own model may not know a built-in pose."""
        return (self.shipped() if pose in POSES else self).pose_probabilities(shape.measure(hand.points[None])[0])

    def pose_probabilities(self, values: Floats) -> Probabilities:
        """For one row of `shape.measure`."""
        return _named(self.poses or self.shipped().poses, channels.pose(values))

    def motion_probabilities(self, trail: FeatureSeries) -> Probabilities:
        """That each motion has just been completed, at the trail's last look."""
        return _named(self.stream_head, channels.recent(trail))

    @property
    def stream_head(self) -> Classifier:
        return self.streams or self.shipped().stream_head

    def clip_probabilities(self, trail: FeatureSeries) -> Probabilities:
        """That a whole clip or photo shows each gesture."""
        if not self.clips or (self.poses and trail.seen.any() and len(trail.t) == 1):
            return self._held(trail)
        probabilities = _named(self.clips, channels.whole(trail))
        if self.poses and self.streams and trail.seen.sum() >= _LEAST_LOOKS:
            evidence = self._evidence(trail)
            nothing = _NONE_SCORE * (0.3 + probabilities.get(NONE, 0.0)) * (0.3 + 0.7 * evidence[NONE])
            probabilities = {
                name: (p + _CLIP_DOUBT) * (evidence.get(name, 0) + _DOUBT) for name, p in probabilities.items()
            }
            probabilities[NONE] = nothing
            probabilities = {name: score**2 for name, score in probabilities.items()}  # or the doubts add up to a rival
        total = sum(probabilities.values())
        return {label: probability / total for label, probability in probabilities.items()}

    def _evidence(self, trail: FeatureSeries) -> Probabilities:
        """The most that each gesture shows at any moment of a clip, whatever comes before and after it."""
        looks = np.flatnonzero(np.diff(np.floor(trail.t * _LOOKS), prepend=-np.inf))
        motions = _peaks([_named(self.streams, channels.recent(trail[: look + 1])) for look in looks], 3)
        poses = _peaks(
            [_named(self.poses, channels.pose(values)) for values in trail.values[looks[trail.seen[looks]]]], 6
        )
        calm = 1 - max(probability for label, probability in motions.items() if label not in (NONE, MEANT))
        return (
            motions
            | {label: _POSE_SHARE * calm * probability**2 for label, probability in poses.items()}
            | {NONE: calm}
        )

    def _held(self, trail: FeatureSeries) -> Probabilities:
        each = [_named(self.poses, channels.pose(values)) for values in trail.values[trail.seen]]
        return (
            {label: sum(probabilities[label] for probabilities in each) / len(each) for label in each[0]}
            if each
            else {}
        )

    def judge(
        self, clip: Sequence[Sighting], among: Collection[str] | None = None, photos: Sequence[Photo] = ()
    ) -> Answer:
        return answer(raised_track(clip).measured(), self.clip_probabilities, among)

    def arrays(self) -> Arrays:
        heads = {name: head for name in _HEADS if (head := getattr(self, name))}
        arrays = {f"{name}.{key}": array for name, head in heads.items() for key, array in head.arrays().items()}
        return arrays | {"features": np.array(FEATURES)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "KathModel":
        if (version := int(arrays["features"])) > FEATURES:
            raise InputError(f"The model uses version {version} of the features; this handcue has version {FEATURES}")
        parts = [
            {key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(f"{name}.")}
            for name in _HEADS
        ]
        return cls(*(Classifier.from_arrays(part) if part else None for part in parts))


def answer(
    trail: FeatureSeries, judged: Callable[[FeatureSeries], Probabilities], among: Collection[str] | None
) -> Answer:
    if not (trail.seen.any() or (among and trail.flow.any())):
        return None, 0.0
    probabilities = judged(trail)
    if among and probabilities:
        probabilities = {label: probabilities.get(label, 0.0) + 1e-12 for label in among}
    best = max(probabilities, key=probabilities.__getitem__, default=NONE)
    confidence = probabilities[best] / sum(probabilities.values()) if probabilities else 0.0
    return (best if best != NONE and (among or confidence >= _LEAST_PROBABILITY) else None), confidence
