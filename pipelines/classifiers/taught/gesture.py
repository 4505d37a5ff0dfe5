"""One gesture, learned from its examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle
from typing import Literal

import numpy as np

from pipelines.classifiers.kath.model import KathModel
from pipelines.classifiers.model import Probabilities
from pipelines.classifiers.taught.demonstration import Demonstration, second_hand_in
from pipelines.classifiers.taught.hands import HandPair
from pipelines.classifiers.taught.steps import FINGERS, PALM, SHAPE, TIPS, poses_apart, shape_of
from pipelines.classifiers.taught.warping import Template, apart, distances
from pipelines.core import geometry
from pipelines.core.sighting import Floats
from pipelines.core.vocabulary import GESTURES, MIRRORED, MOTIONS, POSES, family
from pipelines.features.series import LandmarkSeries

Kind = Literal["motion", "pose"]

# How far from its examples a gesture reaches, as a distance between rows: (margin, times their own spread, at most).
STROKE_RADIUS, MOVEMENT_RADIUS, POSE_RADIUS = (0.45, 1.12, 2.14), (0.22, 1.55, 1.5), (0.4, 1.0, 0.85)
LEAST_SPREAD, LONE_SPREAD = 0.25, 0.45  # the second is taken for a single example
OUTLYING = 1.5  # times the least gap; an odd example widens the radius no further
SAME_SECOND_HAND = 1.0  # distance between the fingers of two second hands
# A gesture gives up radius to a sure built-in: a share beyond FIRM to any, a share of all to one unlike it.
DEFERENCE, FIRM, RIVALRY = 0.32, 0.78, 0.24
TAKEN_FOR = 0.35  # the base model's mean chance for a gesture that it takes the examples for
FAINTLY = 0.01  # and its highest, for one that they have anything of
SIDED = 0.85  # palm lengths sideways, or square palm lengths gone round, beyond which a mirror changes a motion
LEAST_STEPS = 4  # of a stroke


@dataclass(frozen=True, slots=True)
class TaughtStroke:
    name: str
    lesson: "TaughtGesture"
    template: Template
    course: Floats  # from where it begins to where it ends
    shown: bool  # as the user made it, rather than as the other hand would
    live: bool  # to be looked for in a stream


@dataclass(frozen=True, slots=True)
class Posture:
    lesson: "TaughtGesture"
    shape: Floats
    second_hand: Floats | None  # the fingers of a second hand


def blend(nearest_first: Floats) -> float:
    """The distance to a set of examples: mostly to the nearest, so that a second style of a gesture counts in full."""
    first, second = nearest_first[0], nearest_first[:2][-1]
    return float(first + 0.25 * min(second - first, 0.4))


def confidence(ratio: float) -> float:
    """For a distance as a share of the radius. At the radius it is just what the default sensitivity asks."""
    return 1 - 0.37 * ratio**2 if ratio <= 1 else 0.63 / ratio**4


def _other_hand(track: LandmarkSeries, example: Demonstration) -> LandmarkSeries | None:
    """The other hand's way to make a stroke. Left stays left, so a sideways flick of the wrist has none."""
    if abs(example.course[TIPS][0]) / 2 > SIDED:
        return None
    path = example.stroke.steps.places[example.stroke.core, PALM]
    x, y = (path - path.mean(0)).T
    if max(abs(example.course[0]), abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2) < SIDED:
        return track.mirrored()
    points = track.points.copy()
    points[..., 0] = 2 * geometry.centre(points)[:, None, 0] - points[..., 0]
    return replace(track, points=points)


def _radius(gaps: Sequence[float], margin: float, times: float, most: float) -> float:
    spread = float(np.minimum(gaps, OUTLYING * min(gaps)).mean()) if gaps else LONE_SPREAD
    return min(margin + times * max(spread, LEAST_SPREAD), most)


@dataclass(frozen=True, eq=False)
class TaughtGesture:
    """`name` may be a built-in gesture's. Every shot has a hand in it. `asked` overrides what the examples suggest."""

    name: str
    shots: tuple[HandPair, ...]
    mistaken: tuple[HandPair, ...] = ()  # what led to events of this name that were not meant
    asked: Kind | None = None
    sources: tuple[str, ...] = ()  # what the caller calls each shot

    @cached_property
    def examples(self) -> list[Demonstration]:
        return [Demonstration.of(shot) for shot in self.shots]

    @cached_property
    def kind(self) -> Kind:
        if self.name in POSES or self.name in MOTIONS:
            return "pose" if self.name in POSES else "motion"
        posed = sum(example.pose is not None for example in self.examples)
        return self.asked or ("pose" if posed and 2 * posed >= len(self.examples) else "motion")

    @cached_property
    def held(self) -> list[slice]:
        """Where each example of a pose shows it. In an unclear one, that is the hold most like the clear ones."""
        clear = [example.shape_in(example.pose) for example in self.examples if example.pose]

        def hold_of(example: Demonstration) -> slice:
            stillest = len(example.steps) - 1 - int(np.argmin((example.stirs + ~example.steps.seen)[::-1]))
            holds = example.holds or [slice(stillest, stillest + 1)]
            if self.name in POSES:
                read = KathModel.shipped().pose_probabilities
                return max(holds, key=lambda hold: read(example.trail.values[example.look_in(hold)])[self.name])
            if clear:
                return min(holds, key=lambda hold: distances(example.shape_in(hold)[None], np.array(clear)).min())
            return max(holds, key=lambda hold: hold.stop - hold.start)

        return [example.pose or hold_of(example) for example in self.examples] if self.kind == "pose" else []

    @cached_property
    def two_handed(self) -> bool:
        """Whether every example has a second hand that does the same. One example cannot show that."""
        parts = self.held or [example.movement or slice(0, len(example.steps)) for example in self.examples]
        seconds = [example.second_hand(part) for example, part in zip(self.examples, parts, strict=True)]
        if len(seconds) < 2 or self.name in GESTURES or any(fingers is None for fingers in seconds):
            return False
        firsts = [example.shape_in(part)[FINGERS] for example, part in zip(self.examples, parts, strict=True)]
        # Which of the two counts as the gesturing hand may differ from one example to the next.
        return bool(distances(np.array(seconds), np.array([seconds[0], firsts[0]])).min(1).max() < SAME_SECOND_HAND)

    def _roles(self) -> Iterator[tuple[HandPair, Demonstration]]:
        """The examples; and for two hands each again with the hands changed over, as either may be in command."""
        yield from zip(self.shots, self.examples, strict=True)
        for shot in self.shots if self.two_handed else ():
            swapped = HandPair(shot.second or shot.track, shot.track)
            yield swapped, Demonstration.of(swapped)

    @cached_property
    def postures(self) -> list[Posture]:
        """Of a pose: each example's, followed by its mirror image."""
        postures = []
        for (shot, example), hold, original in zip(self._roles(), cycle(self.held), cycle(self.examples)):
            span = original.steps.t[[hold.start, hold.stop - 1]]
            look = example.look_at(span.mean())
            shown = example.shape_in(hold) if example is original else shape_of(example.trail.values[look])
            mirrored = shape_of(shot.track[look : look + 1].mirrored().measured().values[0])
            second_hand = second_hand_in(example.second, *span) if self.two_handed else None
            postures += [Posture(self, shown, second_hand), Posture(self, mirrored, second_hand)]
        return postures

    @cached_property
    def strokes(self) -> list[TaughtStroke]:
        strokes = []
        for shot, example in self._roles():
            if len(example.stroke.weights) < LEAST_STEPS:
                continue
            # A pose that the hand opens into and closes from is over before a held one would fire.
            live = example.stroke.effort > 0 if self.kind == "motion" else bool(example.pose and example.movement)
            live &= not self.is_a_style
            strokes.append(TaughtStroke(self.name, self, example.stroke, example.course, True, live))
            other = shot.track.mirrored() if self.name in MIRRORED or self.held else _other_hand(shot.track, example)
            if other is not None:
                twin = Demonstration(other.measured(), example.second)
                strokes.append(
                    TaughtStroke(MIRRORED.get(self.name, self.name), self, twin.stroke, twin.course, False, live)
                )
        return strokes

    @cached_property
    def stroke_gaps(self) -> dict[Template, Floats]:
        """From each example to the nearest of the others: in all, and in movement alone."""
        gaps = {}
        shown = {example.stroke for example in self.examples}
        for at, stroke in enumerate(self.strokes):
            others = [
                other.template
                for index, other in enumerate(self.strokes)
                if other.name == self.name and index != at and (other.shown or index != at + 1)
            ]
            if stroke.template in shown and others:
                gaps[stroke.template] = apart(stroke.template, others).min(0)
        return gaps

    @cached_property
    def pose_gaps(self) -> dict[Demonstration, float]:
        if (count := len(self.held)) < 2:
            return {}
        shapes = np.array([posture.shape for posture in self.postures])
        table = np.array([poses_apart(shapes, shown) for shown in shapes[: 2 * count : 2]])
        table[np.arange(count)[:, None] == np.arange(len(shapes)) // 2 % count] = np.inf
        return dict(zip(self.examples, table.min(1).tolist(), strict=True))

    @cached_property
    def stroke_radius(self) -> float:
        return _radius([gap[0] for gap in self.stroke_gaps.values()], *STROKE_RADIUS)

    @cached_property
    def movement_radius(self) -> float:
        return _radius([gap[1] for gap in self.stroke_gaps.values()], *MOVEMENT_RADIUS)

    @cached_property
    def pose_radius(self) -> float:
        """It stops short of any shape that the hand opened into the pose from."""
        rests = [
            float(poses_apart(example.shape_in(example.pose), example.steps.rows[example.movement.start, SHAPE]))
            for example in self.examples
            if example.pose and example.movement
        ]
        return min(
            [_radius(list(self.pose_gaps.values()), *POSE_RADIUS), *(max(rest / 2, POSE_RADIUS[0]) for rest in rests)]
        )

    @cached_property
    def readings(self) -> list[Probabilities]:
        """What the shipped model makes of each example."""
        if not self.held:
            return self._clip_readings
        looks = (one.trail.values[one.look_in(hold)] for one, hold in zip(self.examples, self.held, strict=True))
        return [KathModel.shipped().pose_probabilities(look) for look in looks]

    @cached_property
    def _clip_readings(self) -> list[Probabilities]:
        return [KathModel.shipped().clip_probabilities(example.trail) for example in self.examples]

    @cached_property
    def _familiar(self) -> Probabilities:
        readings = self.readings + self._clip_readings
        return {
            name: max((probabilities.get(name, 0.0) for probabilities in readings), default=0.0) for name in GESTURES
        }

    @cached_property
    def is_a_style(self) -> bool:
        """A way of making a built-in motion, which the classifier learns, rather than another movement by its name."""
        return self.name in MOTIONS and max(self._familiar[name] for name in family(self.name)) > FAINTLY

    @cached_property
    def likest(self) -> str | None:
        """The built-in gesture that the base model takes the examples for, if any."""
        totals = {name: sum(probabilities.get(name, 0.0) for probabilities in self.readings) for name in GESTURES}
        name = max(totals, key=totals.__getitem__)
        return name if totals[name] > TAKEN_FOR * len(self.readings) else None

    def allowance(self, rivals: Probabilities) -> float:
        """The share of its radius that it keeps, when the base model sees these."""
        others = {name: probability for name, probability in rivals.items() if name in GESTURES and name != self.name}
        foreign = sum(max(probability - self._familiar[name], 0.0) for name, probability in others.items())
        surest = max((probability for name, probability in others.items() if name in MOTIONS), default=0.0)
        loose = max(1 - FIRM / self.stroke_radius, 0.0) if surest else 0.0
        # Steep, since the base model is often fairly sure of a movement that it does not know, and seldom quite sure.
        return (1 - RIVALRY * min(foreign, 1.0) ** 3) * (1 - DEFERENCE * loose * surest**4)

    @cached_property
    def mistakes(self) -> list[Template]:
        return [Demonstration.of(shot).ending(self.kind == "pose") for shot in self.mistaken]
