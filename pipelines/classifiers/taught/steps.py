"""A trail as evenly spaced steps, each a row of shape and movement. Alike moments have rows that are near."""

from dataclasses import dataclass

import numpy as np

from pipelines.core.sighting import Floats
from pipelines.features import channels, shape
from pipelines.features.series import FeatureSeries, Flags, Times, resample, seconds_from

RATE = 15  # steps a second
LAG = 0.2  # seconds over which movement is measured, which averages out the landmarks' jitter
BRISK = 3.2  # palm lengths a second; faster movement differs mostly by its direction
SIGHTED = 0.07  # seconds from a look at the hand within which a step counts as seen

_REACHES = tuple(f"{finger}_reach" for finger in ("thumb", "index", "middle", "ring", "little"))
_GAPS = ("thumb_to_index", "thumb_to_middle", "thumb_to_ring_base", "index_to_middle", "index_to_little")
_TURNS = {"palm": 0.8, "knuckles": 0.7, "facing": 0.8, "index": 0.85, "thumb": 0.4}
_SHAPE = (
    dict.fromkeys(_REACHES, 1.0)
    | dict.fromkeys(_GAPS, 1.2)
    | {f"{part}_{axis}": weight for part, weight in _TURNS.items() for axis in "xyz"}
)
_MOVING = (
    {"x": 1.25, "y": 1.25, "tip_x": 2.0, "tip_y": 2.0, "size": 2.7}
    | dict.fromkeys(_REACHES, 0.5)
    | dict.fromkeys(("knuckles_x", "knuckles_y", "palm_x", "palm_y"), 0.3)
)
_MOVEMENT_WEIGHT = 1.5  # against shape
_COLUMNS = {name: column for column, name in enumerate(shape.NAMES)} | {
    "x": shape.X,
    "y": shape.Y,
    "size": shape.LOG_SIZE,
}
_SHAPE_COLUMNS, _MOVING_COLUMNS = (np.array([_COLUMNS[name] for name in names]) for names in (_SHAPE, _MOVING))
_SHAPE_WEIGHTS, _MOVING_WEIGHTS = (np.array(list(names.values()), np.float32) for names in (_SHAPE, _MOVING))

SHAPE, MOVEMENT = slice(0, len(_SHAPE)), slice(len(_SHAPE), None)  # of a row
FINGERS = slice(0, len(_REACHES) + len(_GAPS))  # the shape however the hand is turned, and whichever it is
REACH = slice(0, len(_REACHES))
_AS_POSE = np.where(np.arange(len(_SHAPE)) < FINGERS.stop, 1, 0.45).astype(np.float32)
PALM, TIPS = slice(0, 2), slice(2, 4)  # of a place


@dataclass(frozen=True, slots=True)
class Steps:
    t: Times
    seen: Flags
    rows: Floats
    places: Floats  # where the palm and the fingers are, in palm lengths, weighted

    def __len__(self) -> int:
        return len(self.t)

    def __getitem__(self, steps: slice) -> "Steps":
        return Steps(self.t[steps], self.seen[steps], self.rows[steps], self.places[steps])

    @property
    def briskness(self) -> Floats:
        """From 0 for a still hand, through a half at `BRISK`, toward 1."""
        return np.asarray(np.linalg.norm(self.rows[:, MOVEMENT], axis=1) / _MOVEMENT_WEIGHT)


def shape_of(values: Floats) -> Floats:
    """The shape part of a row, for one look or for many."""
    return np.asarray(values[..., _SHAPE_COLUMNS] * _SHAPE_WEIGHTS)


def poses_apart(shapes: Floats, shape: Floats) -> Floats:
    """How a held hand is turned counts for less than in a motion: it depends on how the person is sitting."""
    return np.asarray(np.sqrt(np.square(shapes - shape) @ _AS_POSE))


def steps_at(times: Times, trail: FeatureSeries) -> Steps:
    """The trail must hold a look at the hand."""
    values, palm = channels.filled(trail)
    both = resample(np.concatenate([times, times - LAG]), trail.t, values)
    places = both[:, _MOVING_COLUMNS] * _MOVING_WEIGHTS
    places[:, PALM] /= palm
    count = len(times)
    moved = places[:count] - places[count:]
    movement = moved * (_MOVEMENT_WEIGHT / (np.sqrt((moved * moved).sum(1, keepdims=True)) + BRISK * LAG))
    seen = seconds_from(times, trail.t[trail.seen]) <= SIGHTED
    return Steps(times, seen, np.hstack([shape_of(both[:count]), movement]), places[:count])


def steps_of(trail: FeatureSeries) -> Steps:
    """From the first look at the hand to the last."""
    first, last = np.flatnonzero(trail.seen)[[0, -1]]
    trail = trail[first : last + 1]
    return steps_at(trail.t[0] + np.arange(int((trail.t[-1] - trail.t[0]) * RATE + 1e-3) + 1) / RATE, trail)
