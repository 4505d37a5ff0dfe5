"""Finds taught poses in a stream."""

import math
from collections import Counter, deque
from collections.abc import Collection

from pipelines.classifiers.kath.model import KathModel
from pipelines.classifiers.taught.gesture import TaughtGesture, confidence
from pipelines.classifiers.taught.repertoire import Repertoire
from pipelines.classifiers.taught.steps import REACH
from pipelines.core.events import Event, Gesture
from pipelines.core.sighting import Floats
from pipelines.core.vocabulary import POSES
from pipelines.spotting.poses import STARTERS, PoseSpotter

STRAIGHT = 1.3  # palm lengths from the wrist to the tip of a finger that is out
FINGERS_OUT = {"fist": 0, "one": 1, "two": 2, "three": 3, "four": 4, "palm": 4}
SHADOW = 1.5  # seconds after a taught pose in which its built-in look-alike is the hand coming out of it
VOTES = 8  # looks


class TaughtPoses:
    """A taught pose that looks like the waking one, or like one that strokes begin from, must keep to that one's rules.

    So it goes through the recogniser's own spotter under that name, its stand-in, and is renamed when it fires. Any
    other has a spotter here, which does not take the change of shape on the way into it for a motion that it ended.
    """

    def __init__(self, base: KathModel, repertoire: Repertoire, woken_by: str | None) -> None:
        self._base, self._repertoire, self._woken_by = base, repertoire, woken_by
        self._spotter = PoseSpotter()
        self._posed: tuple[TaughtGesture, float] | None = None  # at this look
        self._shadowed: tuple[str | None, float] = None, -math.inf  # and until when
        self._meant: dict[str, deque[str]] = {}  # for each stand-in, what its last looks were

    @property
    def holding(self) -> bool:
        return self._spotter.hold is not None

    def read(self, values: Floats, second_hand: Floats | None) -> tuple[str | None, float] | None:
        """What the recogniser's spotter is to be told of this look, or None if it is no taught pose."""
        if not (match := self._repertoire.nearest_pose(values, second_hand)) and not self._meant:
            return None
        probabilities = self._base.pose_probabilities(values)
        if not match or (sure := match.confidence(probabilities)) < confidence(1.0):
            if (name := max(probabilities, key=probabilities.__getitem__)) in self._meant:
                self._meant[name].append(name)
            return None
        if stand_in := self._stand_in(match.lesson):
            self._meant.setdefault(stand_in, deque(maxlen=VOTES)).append(match.name)
            return stand_in, sure
        self._posed = match.lesson, sure
        return None, 0.0

    def _stand_in(self, lesson: TaughtGesture) -> str | None:
        if lesson.name == self._woken_by or lesson.name in POSES:
            return lesson.name
        if lesson.two_handed:
            return None
        # The base model has to call an odd shape something, so its word is not enough.
        like, straight = lesson.likest, int((lesson.postures[0].shape[REACH][1:] > STRAIGHT).sum())
        return like if like == self._woken_by or (like in STARTERS and straight == FINGERS_OUT.get(like)) else None

    def step(self, t: float, values: Floats | None, threshold: float) -> list[Event]:
        posed, self._posed = self._posed, None
        if not posed:
            return self._spotter.step(t, values, None, 0.0, threshold)
        lesson, sure = posed
        if self.holding:
            self._shadowed = lesson.likest, t + SHADOW
        return self._spotter.step(t, values, lesson.name, sure, threshold)

    def finish(self, t: float, threshold: float) -> list[Event]:
        return self._spotter.finish(t, threshold)

    def moved(self, t: float, motion: str, mapped: Collection[str]) -> None:
        """A pose that the hand is in at the end of a motion was not meant. One that it goes into next is."""
        if self.holding:
            self._spotter.moved(t, motion, mapped)

    def shadows(self, gesture: Gesture) -> bool:
        return gesture.name == self._shadowed[0] and gesture.t < self._shadowed[1]

    def meant_by(self, name: str) -> str:
        return Counter(votes).most_common(1)[0][0] if (votes := self._meant.get(name)) else name
