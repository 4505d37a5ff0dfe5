"""Where in a cut clip its gesture is. Clips say what they show and not when, so these marks are model-labelled."""

import numpy as np

from pipelines.core.mark import Mark
from pipelines.core.sighting import Floats
from pipelines.core.vocabulary import HEADINGS, POSES
from pipelines.features import channels, shape
from pipelines.features.series import FeatureSeries, Times, resample

_RATE = 30  # steps a second
_STROKE = 0.45  # seconds within which a one-way stroke makes most of its way
_TOLD = {"wave": 1.0}  # seconds after which going on says nothing new
_WINDING = {"circle_cw": -1, "circle_ccw": 1}  # the sign of their turning in the picture
_MOST_OF_A_TURN = 5.5  # radians
_LEAST_WAY = 0.5  # palm lengths
_CALM = 1.5  # palm lengths a second
_OPENNESS, _PINCH = shape.NAMES.index("openness"), shape.NAMES.index("thumb_to_index")
_GROWING = {"push": shape.LOG_SIZE, "open": _OPENNESS, "zoom_in": _PINCH}
_SHRINKING = {"pull": shape.LOG_SIZE, "close": _OPENNESS, "zoom_out": _PINCH}


def find_gesture(name: str, trail: FeatureSeries) -> Mark:
    """The trail must hold a look at the hand."""
    mark = _found(name, trail)
    start, clear, end = np.minimum((mark.start, mark.clear, mark.end), trail.t[-1]).tolist()
    return Mark(name, start, clear, end)


def goes_its_way(mark: Mark, trail: FeatureSeries) -> bool:
    """False for a swipe or slide in which the hand was not seen to move that way."""
    values, palm = channels.filled(trail)
    first, last = _tips(resample(np.array([mark.start, mark.end]), trail.t, values), palm)
    return mark.name not in HEADINGS or float((last - first) @ HEADINGS[mark.name]) > _LEAST_WAY


def _tips(values: Floats, palm: float) -> Floats:
    return values[:, shape.X : shape.Y + 1] / palm + values[:, shape.TIP]


def _found(name: str, trail: FeatureSeries) -> Mark:
    values, palm = channels.filled(trail)
    t = np.arange(trail.t[trail.seen][0], trail.t[trail.seen][-1] + 3.5 / _RATE, 1 / _RATE)
    values = np.median([resample(t + lag / _RATE, trail.t, values) for lag in (-1, 0, 1)], axis=0)
    tips = _tips(values, palm)
    if name in HEADINGS:
        return _one_way(name, t, tips @ np.array(HEADINGS[name], np.float32))
    if name in _GROWING or name in _SHRINKING:
        return _one_way(name, t, values[:, _GROWING[name]] if name in _GROWING else -values[:, _SHRINKING[name]])
    if name in _WINDING:
        return _round(name, t, tips)
    speed = np.linalg.norm(np.gradient(np.hstack([tips, values[:, [_OPENNESS]]]), axis=0), axis=1) * _RATE
    if name in POSES:
        return _stillest(name, t, speed)
    way = np.cumsum(np.maximum(speed - 0.25 * np.quantile(speed, 0.9), 1e-4))
    start, most, end = np.interp(np.array([0.04, 0.8, 0.95]) * way[-1], way, t).tolist()
    return Mark(name, start, min(most, start + _TOLD.get(name, np.inf)), end)


def _one_way(name: str, t: Times, along: Floats) -> Mark:
    """The run in the gesture's own direction that gets furthest in a short time, from 5% of its way to 92%."""
    ahead = np.interp(t + _STROKE, t, along) - along
    step = np.diff(along)
    begins = min(int(ahead.argmax()), len(step) - 1)
    first = last = begins + int(step[begins : begins + round(_STROKE * _RATE)].argmax())
    going = np.convolve(step, np.ones(3) / 3, "same") > 0.08 * step[first]
    while first and going[first - 1]:
        first -= 1
    while last + 1 < len(step) and going[last + 1]:
        last += 1
    run = np.maximum.accumulate(along[first : last + 2])
    start, end = np.interp(run[0] + np.array([0.05, 0.92]) * np.ptp(run), run, t[first : last + 2]).tolist()
    return Mark(name, start, end, end)


def _round(name: str, t: Times, tips: Floats) -> Mark:
    """By how far the path has turned the circle's own way, which coming and going hardly add to."""
    steps = np.diff(tips @ (1, 1j), prepend=np.nan)
    steps = np.convolve(np.nan_to_num(steps), np.ones(5) / 5, "full")[2:-2]
    bends = np.append(steps[1:] * steps[:-1].conj(), 0)
    turned = _WINDING[name] * np.angle(bends) * np.abs(bends) / (np.abs(bends) + (_CALM / _RATE / 2) ** 2)
    way = np.cumsum(turned.clip(1e-4, 0.6))
    start, clear, end = np.interp((0.04 * way[-1], min(0.85 * way[-1], _MOST_OF_A_TURN), 0.95 * way[-1]), way, t)
    return Mark(name, float(start), float(clear), float(end))


def _stillest(name: str, t: Times, speed: Floats) -> Mark:
    calm = speed <= max(_CALM, float(np.median(speed)))
    runs = np.flatnonzero(np.diff(calm, prepend=False, append=False)).reshape(-1, 2)
    first, stop = runs[np.diff(runs).argmax()]
    return Mark(name, t[first], t[stop - 1], t[stop - 1])
