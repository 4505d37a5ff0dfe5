"""What is wrong with an example, in words for the person who made it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pipelines.classifiers.kath.model import KathModel
from pipelines.classifiers.taught.demonstration import LONGEST_STROKE, Demonstration
from pipelines.classifiers.taught.gesture import LEAST_STEPS, TaughtGesture
from pipelines.classifiers.taught.repertoire import Match, Repertoire
from pipelines.classifiers.taught.steps import RATE, REACH
from pipelines.core.vocabulary import MOTIONS, NONE, POSES
from pipelines.features import shape

SMALLEST_PALM = 16.0  # px
LEAST_SEEN = 0.7  # of the stroke's steps
LONGEST_GAP = 0.6  # seconds
LEAST_EFFORT = 0.12  # seconds at the briskest
SURE = 0.6  # the base model's chance for a built-in that an example clashes with
ODD_STROKE, ODD_POSE = 1.5, 0.9  # distances from every other example that no repeat of a gesture reaches
CLEARANCE = 0.35  # distance by which an example should be nearer to its own gesture than to another
SLACK = (1.05, 1.6)  # palm lengths from the wrist; a fingertip between these is neither curled nor straight
HANGING = 0.5  # the downward part of the palm's direction


@dataclass(frozen=True, slots=True)
class Flaw:
    code: str
    text: str


def review(lesson: TaughtGesture, others: Repertoire) -> list[list[Flaw]]:
    """For each example. `others` are the taught gestures that it must differ from, and may include it."""
    return [
        [*_poor(lesson, at), *_ordinary(lesson, at), *_clashes(lesson, at, others)]
        for at in range(len(lesson.examples))
    ]


def _poor(lesson: TaughtGesture, at: int) -> Iterator[Flaw]:
    example = lesson.examples[at]
    stroke, trail = example.stroke, example.trail
    if np.exp(trail.values[trail.seen, shape.LOG_SIZE].mean()) < SMALLEST_PALM:
        yield Flaw("too_far", "The hand is very small in the picture. Come closer.")
    if lesson.kind == "pose":
        if not example.pose and not example.holds:
            yield Flaw("unsteady", "The hand is never still. Hold the pose for a second.")
    elif len(example.steps) < LEAST_STEPS + 1:
        yield Flaw("too_short", "The hand is in sight for only a moment. Keep it in the picture throughout.")
    elif not stroke.effort:
        yield Flaw("still", "The hand does not move. Make the motion larger, or teach it as a pose.")
    elif stroke.steps.seen[stroke.core].mean() < LEAST_SEEN or np.diff(trail.t[trail.seen]).max() > LONGEST_GAP:
        yield Flaw("lost", "The hand is lost for much of the movement. Move more slowly, or add light.")
    elif example.movement and example.movement.stop - example.movement.start > LONGEST_STROKE * RATE:
        yield Flaw("too_long", f"The movement goes on for over {LONGEST_STROKE:g} s. Only its liveliest part is used.")
    if _odd(lesson, example):
        yield Flaw("unlike_others", "It is unlike the other examples of this gesture.")


def _odd(lesson: TaughtGesture, example: Demonstration) -> bool:
    if lesson.kind == "pose":
        return lesson.pose_gaps.get(example, 0.0) > ODD_POSE
    if (gaps := lesson.stroke_gaps.get(example.stroke)) is None:
        return False
    return bool(gaps[0] > min(ODD_STROKE, lesson.stroke_radius) or gaps[1] > min(1.0, lesson.movement_radius))


def _ordinary(lesson: TaughtGesture, at: int) -> Iterator[Flaw]:
    example = lesson.examples[at]
    part = lesson.held[at] if lesson.held else example.movement
    if not lesson.held and example.stroke.effort and not part:
        cause = "The hand only comes into the picture and leaves it"
    elif not lesson.held and 0 < example.stroke.effort < LEAST_EFFORT:
        cause = "The movement is as slight as fidgeting"
    elif part and _at_ease(example, part) and lesson.readings[at].get(NONE, 0.0) > SURE / 2:
        cause = "The hand is loose, as it is in talking or resting"
    else:
        return
    yield Flaw("ordinary", f"It is too like ordinary movement, and may fire by accident. {cause}.")


def _at_ease(example: Demonstration, part: slice) -> bool:
    reaches = example.steps.rows[part, REACH][:, 1:]
    slack = ((reaches > SLACK[0]) & (reaches < SLACK[1])).mean() > 0.5
    look = example.trail.values[example.look_in(part)]
    return bool(slack or look[shape.NAMES.index("palm_y")] > HANGING)


def _confusable(lesson: TaughtGesture, example: Demonstration, rival: Match) -> bool:
    """Within the other gesture's reach, and not much nearer to its own."""
    own = lesson.stroke_gaps.get(example.stroke, [np.inf])[0] if rival.stroke else lesson.pose_gaps.get(example, np.inf)
    return bool(rival.share < 1 and rival.distance < own + CLEARANCE)


def _only_strikes(example: Demonstration, pose: str) -> bool:
    """Whether a motion is no more than showing a built-in pose, as against making a path in that pose."""
    if pose not in POSES or example.pose or not example.movement:
        return pose in POSES
    start = example.look_in(slice(example.movement.start, example.movement.start + 1))
    return KathModel.shipped().pose_probabilities(example.trail.values[start])[pose] < SURE


def _clashes(lesson: TaughtGesture, at: int, others: Repertoire) -> Iterator[Flaw]:
    probabilities = lesson.readings[at]
    like = max(probabilities, key=probabilities.__getitem__, default=NONE)
    replaces = like in POSES if lesson.held else like in MOTIONS or _only_strikes(lesson.examples[at], like)
    if like != lesson.name and replaces and probabilities[like] > SURE:
        yield Flaw("like_built_in", f"It is too like the built-in '{like}'. Yours wins, so '{like}' may stop working.")
    rivals = (match for match in others.matches(lesson.examples[at]) if match.lesson is not lesson)
    if (rival := next(rivals, None)) and rival.name != lesson.name and _confusable(lesson, lesson.examples[at], rival):
        yield Flaw("like_taught", f"It is too like your gesture '{rival.name}'. The two may be confused.")
