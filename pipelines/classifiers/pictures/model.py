"""The one interface of the picture methods: judge a photo, read the daemon's hand, save and load."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import ClassVar, Self

import numpy as np

from pipelines.classifiers.kath.model import KathModel
from pipelines.classifiers.model import Answer, Model, Photo, Probabilities, StreamReader
from pipelines.classifiers.pictures.beside import PosesFromPictures
from pipelines.classifiers.pictures.known_hands import KnownHands
from pipelines.classifiers.pictures.window import Window
from pipelines.core.arrays import Arrays
from pipelines.core.sighting import Floats, Hand, Picture, Sighting
from pipelines.core.vocabulary import NONE

LEAST_SCORE = 0.5  # of an answer to the daemon


class PictureModel(Model):
    """A method's whole state is its arrays. A subclass supplies `scores`."""

    method: ClassVar[str]
    reads_pictures, reads_landmarks = True, False

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self.classes = tuple(str(label) for label in arrays["classes"])
        self.literal = bool(arrays["literal"])
        self._known = KnownHands(arrays["hands"], arrays["hand_targets"])

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label for label in self.classes if label != NONE)

    def adapted(self, adapt: Callable[[KathModel], Model]) -> Model:
        """As the daemon uses it: beside the shipped model, with what the user has taught."""
        return PosesFromPictures(self, self.read, adapt(KathModel.shipped()))

    def reader(self, woken_by: str | None) -> StreamReader:
        return self.adapted(lambda shipped: shipped).reader(woken_by)

    def shape_probabilities(self, pose: str, hand: Hand) -> Probabilities:
        """Pictures are not read while asleep."""
        return KathModel.shipped().shape_probabilities(pose, hand)

    @abstractmethod
    def scores(self, picture: Picture, hand: Hand) -> Floats:
        """From 0 to 1 for each class; all 0 if the method cannot make out a hand."""

    @classmethod
    def locate(cls, photo: Photo) -> Window | None:
        """Where a training photo's hand is."""
        return Window.around(photo.hand.points) if photo.hand else None

    def judge(
        self, clip: Sequence[Sighting], among: Collection[str] | None = None, photos: Sequence[Photo] = ()
    ) -> Answer:
        """One answer for a photo, or for several frames of one clip. `among` forces a choice if there is a hand."""
        seen = [row for photo in photos if (row := self.photo_scores(photo)) is not None]
        allowed = [place for place, label in enumerate(self.classes) if among is None or label in among]
        if not seen or not allowed:
            return None, 0.0
        scores = np.mean(seen, axis=0)
        best = max(allowed, key=lambda place: scores[place])
        familiar = any(photo.hand is None or self._known.like_any(photo.hand) for photo in photos)
        if self.classes[best] == NONE or (among is None and not (familiar and scores[best] > 0)):
            return None, 0.0
        return self.classes[best], float(scores[best])

    def photo_scores(self, photo: Photo) -> Floats | None:
        """None if there is no hand."""
        return self.scores(photo.picture(), photo.hand) if photo.hand else None

    def read(self, picture: Picture, hand: Hand) -> Answer:
        """The daemon's question. A wrong command costs more than none, so the tracked shape must fit the answer too.

        That second witness halves the doubt.
        """
        if not self._known.like_any(hand):
            return None, 0.0
        scores = self.scores(picture, hand)
        best = int(scores.argmax())
        if self.classes[best] == NONE or scores[best] < LEAST_SCORE or not self._known.like(hand, best):
            return None, 0.0
        return self.classes[best], (1 + float(scores[best])) / 2

    def arrays(self) -> Arrays:
        return self._arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """Tries the model once, so that arrays that do not fit together fail here and not in the running daemon."""
        model = cls(arrays)
        picture = np.zeros((64, 64, 3), np.uint8)
        picture[16:48, 24:40] = (120, 150, 210)
        hand = Hand(np.linspace((32, 46, 0), (32, 18, 0), 21, dtype=np.float32))
        model._known.like(hand, 0)
        if model.scores(picture, hand).shape != (len(model.classes),):
            raise ValueError("the scores do not match the classes")
        return model
