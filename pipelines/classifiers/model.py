"""What every model can do, whether KATH, taught gestures or a picture method: looks in, probabilities out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar

from pipelines.core.box import Box
from pipelines.core.sighting import Hand, Picture, Sighting
from pipelines.core.vocabulary import NONE, OPPOSITE, family
from pipelines.features.series import FeatureSeries

Probabilities = dict[str, float]
Answer = tuple[str | None, float]  # a gesture or None, and how sure


@dataclass(frozen=True, slots=True)
class Photo:
    picture: Callable[[], Picture]  # read when needed: a data set's pictures may not fit in memory together
    hand: Hand | None  # None if the tracker found none
    label: str = NONE
    boxes: Sequence[Box] | None = None  # from the data set's box file, if it has one


@dataclass(frozen=True, slots=True)
class Look:
    """One look at the commanding hand."""

    sighting: Sighting
    hand: Hand | None  # None while it is out of sight
    trail: FeatureSeries  # up to and including this look
    moving: bool  # lately; a hand that is not has completed no motion
    threshold: float  # the confidence that a gesture needs
    picture: Callable[[], Picture] | None = None


@dataclass(frozen=True, slots=True)
class Moment:
    t: float
    motions: Probabilities  # that each had just been completed then
    lasted: float = 0.0  # seconds for which the movement is known to have gone on


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a model makes of a look."""

    moments: Sequence[Moment]  # this look's; but none while they are kept back, and then several
    poses: Probabilities  # that the hand has each shape
    meant: float = 1.0  # that the shape is being shown on purpose
    pending: bool = False  # a motion may be under way, or is being kept back
    patience: float = 0.0  # seconds longer that the shape must be held, because a motion begins from it
    own: bool = False  # the shape is one of the user's own


class StreamReader(ABC):
    """Reads one hand for as long as it commands."""

    @abstractmethod
    def read(self, look: Look) -> Evidence: ...

    def finish(self) -> Sequence[Moment]:
        """Whatever has been kept back, when the source ends."""
        return ()

    def counts_as(self, pose: str) -> str:
        """The pose whose hold time it keeps to, and with which it is spent."""
        return pose

    def undoes(self, motion: str, before: str) -> bool:
        """Whether a motion is what the return stroke of another looks like."""
        return OPPOSITE.get(before) in family(motion)

    def mistaken(self, gesture: str, trail: FeatureSeries) -> bool:
        """Whether the user has marked a movement like this as not meant."""
        return False


class Model(ABC):
    reads_pictures: ClassVar[bool] = False
    reads_landmarks: ClassVar[bool] = True  # it can do with them alone, as in a recording

    @property
    def two_handed(self) -> bool:
        """Whether a second hand can be part of a gesture."""
        return False

    @property
    @abstractmethod
    def labels(self) -> tuple[str, ...]: ...

    @abstractmethod
    def judge(
        self, clip: Sequence[Sighting], among: Collection[str] | None = None, photos: Sequence[Photo] = ()
    ) -> Answer:
        """The gesture in a whole clip or a photo. `among` forces a choice whenever there is anything to judge."""

    @abstractmethod
    def reader(self, woken_by: str | None) -> StreamReader: ...

    @abstractmethod
    def shape_probabilities(self, pose: str, hand: Hand) -> Probabilities:
        """From landmarks alone, for whoever looks for `pose`, as waking does."""

    def boxes(self, photo: Photo, *, all_ranked: bool = False) -> list[Box] | None:
        """The hands that it is sure of, or all that are worth ranking. None unless it is a detector."""
        return None
