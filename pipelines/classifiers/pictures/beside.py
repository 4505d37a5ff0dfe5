"""A picture method takes over the held poses, and leaves the rest to the model that reads landmarks."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from pipelines.classifiers.model import Answer, Evidence, Look, Model, Moment, Photo, Probabilities, StreamReader
from pipelines.core.box import Box
from pipelines.core.sighting import Hand, Picture, Sighting
from pipelines.core.vocabulary import POSES
from pipelines.features.series import FeatureSeries

ReadPose = Callable[[Picture, Hand], Answer]


class _PictureReader(StreamReader):
    def __init__(self, read_pose: ReadPose, rest: StreamReader) -> None:
        self._read_pose, self._rest = read_pose, rest

    def finish(self) -> Sequence[Moment]:
        return self._rest.finish()

    def counts_as(self, pose: str) -> str:
        return self._rest.counts_as(pose)

    def undoes(self, motion: str, before: str) -> bool:
        return self._rest.undoes(motion, before)

    def mistaken(self, gesture: str, trail: FeatureSeries) -> bool:
        return self._rest.mistaken(gesture, trail)

    def read(self, look: Look) -> Evidence:
        evidence = self._rest.read(look)
        if evidence.own or not (look.picture and look.hand):
            return evidence
        name, sure = self._read_pose(look.picture(), look.hand)
        return replace(evidence, poses={name: sure} if name else {}, meant=1.0)


@dataclass(frozen=True, eq=False)
class PosesFromPictures(Model):
    pictures: Model
    read_pose: ReadPose
    rest: Model

    reads_pictures = True

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({*self.pictures.labels, *self.rest.labels}))

    @property
    def two_handed(self) -> bool:
        return self.rest.two_handed

    def judge(
        self, clip: Sequence[Sighting], among: Collection[str] | None = None, photos: Sequence[Photo] = ()
    ) -> Answer:
        choices = among and [label for label in self.pictures.labels if label in among]
        if not photos or choices == []:
            known = among and [label for label in self.rest.labels if label in among]
            return (None, 0.0) if known == [] else self.rest.judge(clip, known)
        name, sure = self.rest.judge(clip)
        if name not in (None, *POSES) and (not among or name in among):
            return name, sure
        return self.pictures.judge(clip, choices, photos)

    def reader(self, woken_by: str | None) -> StreamReader:
        return _PictureReader(self.read_pose, self.rest.reader(woken_by))

    def shape_probabilities(self, pose: str, hand: Hand) -> Probabilities:
        return self.rest.shape_probabilities(pose, hand)

    def boxes(self, photo: Photo, *, all_ranked: bool = False) -> list[Box] | None:
        return self.pictures.boxes(photo, all_ranked=all_ranked)
