"""A stretch of a trail as a table of channels by time steps: what the classifier is shown."""

import numpy as np

from pipelines.core.sighting import Floats
from pipelines.features import bezier, orientation, shape
from pipelines.features.series import FeatureSeries, Times, resample, seconds_from

RECENT = -np.cumsum(np.r_[0, np.linspace(0.055, 0.125, 23)])[::-1]  # seconds before now; finer toward the present
CLIP_STEPS = 32
PALMS_PER_RADIUS = 1.0  # the size of a mover in which no hand was ever found
SMEAR = 0.7  # seconds from a sighting for which pixel motion is taken to be that hand's

_STATES = (
    "thumb_reach",
    "index_reach",
    "middle_reach",
    "ring_reach",
    "openness",
    "two_over_rest",
    "index_over_middle",
    "thumb_to_index",
    "thumb_to_ring_base",
    "index_bezier_chord",
    "index_bezier_lean",
    "palm_x",
    "palm_y",
    "palm_z",
    "knuckles_x",
    "knuckles_y",
    "index_x",
    "index_y",
    "index_z",
    "thumb_y",
    "facing_z",
    "palm_area",
    "bones_up",
    "cloud_crossings",
    "cloud_outer_area",
)
_CHANGING = ("openness", "index_reach", "ring_reach", "thumb_to_index", "palm_x", "palm_y", "knuckles_x", "index_z")
_PLACES = ("x", "y", "tip_x", "tip_y", "finger_x", "finger_y", "size")
_MOVING = (*_PLACES, *_CHANGING)
_STATE_COLUMNS = [shape.NAMES.index(name) for name in _STATES]
_CHANGING_COLUMNS = [shape.NAMES.index(name) for name in _CHANGING]
_PLACE = slice(shape.X, shape.Y + 1)
_ONWARD = [_MOVING.index(name) for name in ("tip_x", "tip_y", "size", "openness")]
_DEPTH = np.array([1, 1, 5, 1.5], np.float32)  # palm lengths that one unit of each counts for
_SHAKING = [_MOVING.index(name) for name in ("tip_x", "tip_y", "knuckles_x")]
_COUNTED = [_MOVING.index(name) for name in ("tip_x", "finger_y", "openness")]
_PLANES = np.array(
    [
        [_MOVING.index(name) for name in plane]
        for plane in (("x", "y"), ("tip_x", "tip_y"), ("tip_y", "size"), ("tip_y", "index_z"))
    ]
).T
_RUNS = ("tip_x", "tip_y", "size")
_RUNNING = [_MOVING.index(name) for name in _RUNS]
_ARC = 7  # steps in each Bezier fit of a path

NAMES = (
    *_STATES,
    *(f"step_{name}" for name in _MOVING),
    *(f"key_{name}" for name in _MOVING),
    *(f"path_bezier_{name}" for name in _MOVING),
    *(f"path_bezier_turn_{_MOVING[a]}_{_MOVING[b]}" for a, b in _PLANES.T),
    *(f"key_travel_{_MOVING[i]}" for i in _COUNTED),
    *(f"path_bezier_winding_{_MOVING[a]}_{_MOVING[b]}" for a, b in _PLANES.T[1:]),
    *(f"heading_{way}" for way in orientation.BINS),
    "heading_x",
    "heading_y",
    "heading_z",
    "heading_openness",
    *(f"step_shake_{_MOVING[i]}" for i in _SHAKING),
    "step_speed",
    "step_tip_speed",
    "seen",
    # Stored models name their channels by position, so new ones go at the end.
    *(f"key_relative_{name}" for name in _PLACES[:4]),
    *(f"step_relative_{name}" for name in (*_PLACES[2:4], "speed")),
    *(f"key_run_{name}" for name in _RUNS),
    *(f"step_before_{way}" for way in orientation.BINS),
    "heading_sideways",
    "key_sideways",
    "key_distance",
    "below_shoulder",
    "beside_shoulder",
    "has_shoulder",
    "watched",
)


def filled(trail: FeatureSeries) -> tuple[Floats, float]:
    """The values at every look, the path carried through gaps by pixel motion; and the palm length in pixels."""
    seen = trail.seen
    if seen.all():
        return trail.values, float(np.exp(trail.values[:, shape.LOG_SIZE].mean()))
    travel = trail.flow[:, :2] * np.diff(trail.t, prepend=trail.t[0])[:, None].astype(np.float32)
    if not seen.any():
        values = trail.values.copy()
        values[:, _PLACE] = travel.cumsum(0)
        return values, max(float(trail.flow[:, 2].max()) / PALMS_PER_RADIUS, 1.0)
    known, when = trail.values[seen], trail.t[seen]
    travel[seconds_from(trail.t, when) > SMEAR] = 0
    drift = travel.cumsum(0)
    known[:, _PLACE] -= drift[seen]
    values = resample(trail.t, when, known)
    values[:, _PLACE] += drift
    return values, float(np.exp(known[:, shape.LOG_SIZE].mean()))


def _moving(values: Floats, palm: float) -> Floats:
    place, finger = values[:, _PLACE] / np.float32(palm), values[:, shape.TIP]
    return np.hstack([place, place + finger, finger, values[:, shape.LOG_SIZE :], values[:, _CHANGING_COLUMNS]])


def _stroke(moving: Floats, step: Floats, chord: Floats, from_key: Floats) -> list[Floats]:
    """Movement against the rest of the table: a wind-up, a stroke and a return differ mostly in proportion."""
    way, pace = np.hypot(*from_key[:, 2:4].T)[:, None], np.hypot(*step[:, 2:4].T)[:, None]
    running = moving[:, _RUNNING]
    run = 2 * running - np.minimum.accumulate(running) - np.maximum.accumulate(running)
    fastest = np.maximum.accumulate(orientation.votes(step[:, 2:4]))
    sideways = [np.abs(part[:, 2:3]) - np.abs(part[:, 3:4]) for part in (chord, from_key)]
    scale, top = way.max() + np.float32(0.5), pace.max() + np.float32(0.1)
    return [from_key[:, :4] / scale, step[:, 2:4] / top, pace / top, run, fastest, *sideways, way]


def _against_shoulder(trail: FeatureSeries, values: Floats, palm: float) -> Floats:
    """Where the hand is against the body, which tells raising and lowering it from a swipe."""
    known = trail.shoulder[np.isfinite(trail.shoulder[:, 0])]
    places = np.zeros((len(values), 3), np.float32)
    if len(known):
        beside, below = ((values[:, _PLACE] - known.mean(0)) / palm).T
        places[:, 0], places[:, 1], places[:, 2] = below, beside, 1
    return places


def _table(trail: FeatureSeries, values: Floats, palm: float, times: Times, key: int | None) -> Floats:
    """`key` is the step that is the key frame, which every step is compared with; None for the middle posture."""
    values, seen = resample(times, trail.t, values), np.interp(times, trail.t, trail.seen, left=0)[:, None]
    watched = times[:, None] >= trail.t[0]  # a hand that is there when a file begins has not just been raised
    moving = _moving(values, palm)
    count = len(moving)
    arcs = moving[np.maximum(np.arange(count)[:, None] + np.arange(1 - _ARC, 1), 0)]
    step = moving - arcs[:, -2]
    chord, bow = bezier.chord_and_bow(arcs)
    turn = chord[:, _PLANES[0]] * bow[:, _PLANES[1]] - chord[:, _PLANES[1]] * bow[:, _PLANES[0]]
    # What is still to come after each step tells one tap from two, and an arc from a circle.
    ahead = np.hstack([np.abs(step[:, _COUNTED]), turn[:, 1:]])[::-1].cumsum(0)[::-1]
    histogram = orientation.votes(np.diff(arcs[..., 2:4], axis=1)).sum(1)
    onward = chord[:, _ONWARD] * _DEPTH
    heading = onward / (np.abs(onward).sum(1, keepdims=True) + np.float32(0.7))
    shake = np.abs(np.diff(arcs[..., _SHAKING], axis=1)).sum(1) - np.abs(chord[:, _SHAKING])
    speed = np.hypot(step[:, 0:4:2], step[:, 1:4:2])
    from_key = moving - (np.median(moving, 0) if key is None else moving[key])
    movement = [step, from_key, chord, turn, ahead, histogram, heading, shake, speed, seen]
    stroke = _stroke(moving, step, chord, from_key)
    parts = [values[:, _STATE_COLUMNS], *movement, *stroke, _against_shoulder(trail, values, palm), watched]
    return np.hstack(parts, dtype=np.float32)


def recent(trail: FeatureSeries) -> Floats:
    """The two seconds up to the trail's last look."""
    times = trail.t[-1] + RECENT
    trail = trail[max(int(np.searchsorted(trail.t, times[0])) - 1, 0) :]
    return _table(trail, *filled(trail), times, -1)


def activity(trail: FeatureSeries) -> Floats:
    """How far hand and fingers moved since the look before, in palm lengths."""
    step = np.diff(_moving(*filled(trail)), axis=0, prepend=np.nan).astype(np.float32)
    return np.asarray(np.nan_to_num(np.sqrt((step[:, 2:] ** 2).sum(1))))


def whole(trail: FeatureSeries) -> Floats:
    """A whole clip, with more of the steps spent where the hand is in view and moving."""
    values, palm = filled(trail)
    seconds = np.diff(trail.t, prepend=trail.t[0])
    moved = np.minimum(activity(trail), 8 * seconds)  # a jump of the landmarks is not a long movement
    clock = np.cumsum(seconds * np.where(trail.seen, 1, 0.15) + 0.15 * moved + 1e-6)
    return _table(trail, values, palm, np.interp(np.linspace(clock[0], clock[-1], CLIP_STEPS), clock, trail.t), None)


def pose(values: Floats) -> Floats:
    """One look's shape and turn, as a table of one step."""
    return values[None, : len(shape.NAMES)]


def extent(trail: FeatureSeries) -> float:
    """The widest range that any part of the hand covered, in palm lengths."""
    ranges = np.ptp(_moving(*filled(trail)), axis=0)
    ranges[_PLACES.index("size")] *= 4  # from across a room, a push changes the hand's size by only a tenth
    return float(ranges.max())
