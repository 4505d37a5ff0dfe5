"""Variations on a track: another person, another viewpoint, a poorer camera."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from pipelines.core import geometry
from pipelines.core.sighting import Floats
from pipelines.features import shape
from pipelines.features.channels import PALMS_PER_RADIUS
from pipelines.features.series import FeatureSeries, LandmarkSeries, resample
from pipelines.synthetic.joints import X, Y, Z, rotation

_WITH_BODY = 0.6  # the share of series that keep their shoulder
_SWAYS_SIZE = [shape.NAMES.index(name) for name in ("openness", "palm_z", "palm_area")]
_RANGES = np.array([3.0 if name == "cloud_crossings" else 0.4 if "bow" in name else 1.0 for name in shape.NAMES])


def leaning(points: Floats, degrees: float) -> Floats:
    return np.asarray(points @ rotation(np.array(degrees), X, Y).T, np.float32)


def turned(points: Floats, rng: Generator, degrees: float = 10.0) -> Floats:
    """The same movement, larger or smaller, from a slightly different place."""
    angles = rng.normal(0, degrees, 3)
    lean = rotation(angles[0], X, Y)
    turn = lean @ rotation(angles[1], X, Z) @ rotation(angles[2], Y, Z)
    stretch = np.exp(rng.normal(0, (0.06, 0.06, 0.2)))
    middle = geometry.centre(points)[:, None]
    size = geometry.palm_length(points)[:, None, None]
    depth = (size / size.mean()) ** rng.uniform(-0.6, 0.2)  # from further off, the hand's size changes less
    hands = (points - middle) @ turn.T * stretch * depth
    return np.asarray(hands + middle @ lean.T * np.exp(rng.normal(0, 0.18)), np.float32)


def varied(track: LandmarkSeries, rng: Generator, degrees: float = 10.0) -> LandmarkSeries:
    """As another person might have done it. Its pixel motion and shoulder are dropped, since they no longer fit."""
    points = track.points.copy()
    if track.seen.any():
        points[track.seen] = turned(points[track.seen], rng, degrees)
    return LandmarkSeries.plain(track.t, track.seen, points)


def filmed(track: LandmarkSeries, rng: Generator, poor: float = 0.4, smeared: float = 0.0) -> LandmarkSeries:
    """As another camera would have seen it. With the chance `poor`, it is slow and loses a fast hand in the smear.

    With the chance `smeared`, such a camera hardly finds the hand at all.
    Pixel motion is made up for half of all tracks whatever their label, so that having it predicts nothing.
    """
    if track.seen.sum() < 3:
        return track
    blurs, flows = rng.random() < poor, rng.random() < 0.5
    fps = rng.uniform(6, 16) if blurs else rng.uniform(12, 30)
    slot = np.floor(track.t * fps + rng.random() + rng.normal(0, 0.12, len(track.t)))
    kept = track[np.diff(np.maximum.accumulate(slot), prepend=-np.inf) > 0]
    if kept.seen.sum() < 3:
        return track
    points = resample(kept.t, track.t[track.seen], track.points[track.seen])
    palm = float(np.median(geometry.palm_length(points)))
    seconds = np.diff(kept.t, prepend=-np.inf)[:, None]
    place = points[:, [0, 5, 8, 9, 12, 17], :2].mean(1)
    velocity = np.diff(place, axis=0, prepend=place[:1]) / seconds
    speed = np.hypot(*velocity.T) / palm  # palm lengths a second

    seen = kept.seen.copy()
    if blurs:
        lost = speed * np.exp(rng.normal(0, 0.3, len(speed))) > 10 * (0.12 if flows else 0.25) ** rng.random()
        lost[1:] |= lost[:-1] & (rng.random(len(lost) - 1) < 0.5)  # it is not found again at once
        seen &= ~lost
    if rng.random() < 0.25:
        seen &= np.abs(kept.t - rng.uniform(kept.t[0], kept.t[-1])) > rng.uniform(0.03, 0.15)
    if seen.sum() < 2:
        seen = kept.seen

    flow = np.zeros((len(seen), 3), np.float32)
    if flows:
        error = rng.normal(0, 1, velocity.shape) * palm * (0.3 + 0.2 * speed[:, None])
        flow[:, :2] = velocity * rng.uniform(0.4, 1.1) + error
        flow[:, 2] = palm * PALMS_PER_RADIUS * np.exp(rng.normal(0, 0.25))
        flow[speed < 0.5] = 0
        if blurs and rng.random() < smeared:  # the hand is found in a frame or two, or never
            seen = seen & (rng.random(len(seen)) < rng.uniform(-0.15, 0.2))
            flow[:, :2] *= np.exp(rng.normal(0, 0.3))
    body = rng.random() < _WITH_BODY
    return replace(kept, seen=seen, flow=flow, shoulder=np.where(body & seen[:, None], kept.shoulder, np.nan))


def misread(track: LandmarkSeries, rng: Generator) -> LandmarkSeries:
    """With the landmark model's worst: here and there a hand that it cannot make out shrinks, turns and strays."""
    points = track.points.copy()
    for _ in range(rng.poisson(0.12 * np.ptp(track.t))):
        wrong = track.seen & (np.abs(track.t - rng.choice(track.t)) < rng.uniform(0.02, 0.12))
        middle, size = geometry.centre(points[wrong])[:, None], geometry.palm_length(points[wrong])[:, None, None]
        hands = (points[wrong] - middle) @ rotation(rng.normal(0, 35, ()), X, Y).T * rng.uniform(0.55, 1.1)
        points[wrong] = middle + hands + size * (rng.normal(0, 0.1, hands.shape) + rng.normal(0, 0.3, 3))
    return replace(track, points=points)


def miscalibrated(trail: FeatureSeries, rng: Generator, strength: float = 1.0) -> FeatureSeries:
    """With each measure off by its own gain and offset, and the hand's size swayed by its shape and turn.

    Without this, the classifier tells drawn hands from real ones, and one person from another, by fine detail.
    """
    if not trail.seen.any():
        return trail
    values, count = trail.values[trail.seen], len(shape.NAMES)
    values[:, shape.LOG_SIZE] += values[:, _SWAYS_SIZE] @ rng.normal(0, 0.12 * strength, len(_SWAYS_SIZE))
    middle = values[:, :count].mean(0)
    gain, offset = np.exp(rng.normal(0, 0.28 * strength, count)), rng.normal(0, 0.13 * strength, count)
    values[:, :count] = middle + (values[:, :count] - middle) * gain + offset * _RANGES
    result = trail.values.copy()
    result[trail.seen] = values
    return replace(trail, values=result)
