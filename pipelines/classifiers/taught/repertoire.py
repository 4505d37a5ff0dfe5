"""All the lessons together: which of them a stroke or a shape is, and what has been marked as a mistake."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from pipelines.classifiers.model import Probabilities
from pipelines.classifiers.taught.demonstration import Demonstration
from pipelines.classifiers.taught.gesture import (
    LEAST_STEPS,
    POSE_RADIUS,
    SAME_SECOND_HAND,
    TaughtGesture,
    TaughtStroke,
    blend,
    confidence,
)
from pipelines.classifiers.taught.steps import SHAPE, poses_apart, shape_of
from pipelines.classifiers.taught.warping import UNLIKE, PackedTemplates, Template, apart
from pipelines.core.sighting import Floats

SHORTLIST = 12  # templates that are warped in full
OTHER_HAND = 0.13  # of its square is added to the distance from an example that was not shown that way
MOVEMENT_SHARE = 0.3  # of the distance in movement alone, added in choosing between gestures
LEAST_EFFORT = 0.3  # of an example's movement; a hand of the right shape that does less is not making the stroke
OPENING = 0.9  # distance from the shape that a stroke begins with
MISTAKE_RADII = {"motion": 0.7, "pose": 0.4}  # distances between rows; narrow, so that the real gesture still works


@dataclass(frozen=True, slots=True)
class Match:
    name: str
    lesson: TaughtGesture
    distance: float
    share: float  # of the radius
    stroke: TaughtStroke | None = None

    def confidence(self, rivals: Probabilities) -> float:
        """Given what the base model sees."""
        return confidence(self.share / self.lesson.allowance(rivals))


def _second_hand_gap(lesson: TaughtGesture, wanted: Floats | None, seen: Floats | None) -> tuple[float, float]:
    """What a second hand adds to the distance, and its share of its own radius."""
    if not lesson.two_handed:
        return (0.0 if seen is None else SAME_SECOND_HAND), 0.0
    gap = UNLIKE if wanted is None or seen is None else float(np.linalg.norm(wanted - seen))
    return gap, gap / SAME_SECOND_HAND


class Repertoire:
    def __init__(self, lessons: Sequence[TaughtGesture]) -> None:
        self.lessons = {lesson.name: lesson for lesson in lessons}
        self.two_handed = any(lesson.two_handed for lesson in lessons)
        self.strokes = [stroke for lesson in lessons for stroke in lesson.strokes]
        self.live = [stroke for stroke in self.strokes if stroke.live]
        self._shelf = PackedTemplates([stroke.template for stroke in self.strokes]) if self.strokes else None
        self.live_shelf = PackedTemplates([stroke.template for stroke in self.live]) if self.live else None
        openings = [one.template.rows[0, SHAPE] for one in self.strokes if one.live or one.lesson.kind == "motion"]
        self._openings = np.array(openings)
        self._postures = [posture for lesson in lessons for posture in lesson.postures]
        self._shapes = np.array([posture.shape for posture in self._postures])
        self._paired = np.array([posture.lesson.two_handed for posture in self._postures])

    def posed(self, shape: Floats, second_hand: Floats | None = None, within: float = UNLIKE) -> list[Match]:
        """Each pose that a hand is `within` some distance of, nearest first."""
        if not self._postures:
            return []
        gaps = poses_apart(self._shapes, shape)
        found: dict[str, Match] = {}
        for index in np.flatnonzero((gaps < within) & (~self._paired | (second_hand is not None))):
            posture, gap = self._postures[index], float(gaps[index])
            lesson = posture.lesson
            extra, share = _second_hand_gap(lesson, posture.second_hand, second_hand)
            if lesson.name not in found or gap + extra < found[lesson.name].distance:
                found[lesson.name] = Match(lesson.name, lesson, gap + extra, max(gap / lesson.pose_radius, share))
        return sorted(found.values(), key=lambda match: match.distance)

    def nearest_pose(self, values: Floats, second_hand: Floats | None = None) -> Match | None:
        """For one look, if it is within the radius of any."""
        return next(
            (match for match in self.posed(shape_of(values), second_hand, POSE_RADIUS[-1]) if match.share < 1), None
        )

    def may_begin(self, values: Floats) -> bool:
        """Whether the hand is shaped as it is at the start of a taught motion."""
        return bool(len(self._openings) and poses_apart(self._openings, shape_of(values)).min() < OPENING)

    def among(self, made: Template, strokes: Sequence[TaughtStroke]) -> list[Match]:
        """Each gesture of these strokes, nearest first."""
        gaps, movement = apart(made, [stroke.template for stroke in strokes]).T
        gaps += OTHER_HAND * gaps**2 * [not stroke.shown for stroke in strokes]
        movement += [made.effort < LEAST_EFFORT * stroke.template.effort for stroke in strokes]
        extra, shares = np.array(
            [_second_hand_gap(one.lesson, one.template.second_hand, made.second_hand) for one in strokes]
        ).T
        ranks = gaps + MOVEMENT_SHARE * movement + extra
        found: dict[str, list[int]] = {}
        for index in np.argsort(ranks):
            found.setdefault(strokes[index].name, []).append(int(index))
        matches = []
        for name, order in found.items():
            lesson = strokes[order[0]].lesson
            share = max(blend(gaps[order]) / lesson.stroke_radius, movement[order].min() / lesson.movement_radius)
            matches.append(
                Match(name, lesson, blend(ranks[order]), float(max(share, shares[order[0]])), strokes[order[0]])
            )
        return sorted(matches, key=lambda match: match.distance)

    def shortlisted(self, strokes: Iterable[TaughtStroke], second_hand: Floats | None) -> list[TaughtStroke]:
        """The first few that a second hand, or the lack of one, does not rule out."""
        possible = (
            one for one in strokes if _second_hand_gap(one.lesson, one.template.second_hand, second_hand)[1] < 1
        )
        return list(islice(possible, SHORTLIST))

    def matches(self, clip: Demonstration) -> list[Match]:
        """The gestures that a whole clip or a photo may be, nearest first."""
        found = self.posed(clip.shape_in(clip.pose), clip.second_hand(clip.pose)) if clip.pose else []
        if self._shelf and len(clip.stroke.weights) >= LEAST_STEPS:
            likeliest = (self.strokes[index] for index in self._shelf.likeliest(clip.stroke.steps))
            if strokes := self.shortlisted(likeliest, clip.stroke.second_hand):
                found += self.among(clip.stroke, strokes)
        return sorted(found, key=lambda match: match.distance)

    def mistaken(self, name: str, clip: Demonstration) -> bool:
        """Whether a clip ends more like one of this gesture's mistakes than like the user's examples of it."""
        if not (lesson := self.lessons.get(name)) or not lesson.mistakes:
            return False
        gap = float(apart(clip.ending(lesson.kind == "pose"), lesson.mistakes)[:, 0].min())
        if gap >= MISTAKE_RADII[lesson.kind]:
            return False
        return not any(match.name == name and match.distance < gap for match in self.matches(clip))
