"""Poses for training, with the real landmark model's own distortions: painted ones, and photos as if from a sofa."""

import cv2
import numpy as np
from numpy.random import Generator

from pipelines.core import geometry
from pipelines.core.frame import Frame
from pipelines.core.sighting import Floats, Hand, Picture, Sighting
from pipelines.synthetic import streams
from pipelines.synthetic.painter import paint
from pipelines.tracking.crops import crop_round
from pipelines.tracking.denoise import View
from pipelines.tracking.finder import PRESENCE
from pipelines.tracking.networks import Networks, Reading

FAR_PALM = (13, 26)  # px; in 720p, from five metres to two and a half


def _read(picture: Picture, points: Floats, networks: Networks) -> Reading:
    """The second crop is placed by the first reading, as in tracking."""
    view = View(Frame.of_picture(0, picture))
    return networks.read(view, crop_round(networks.read(view, crop_round(points)).points))


def painted(name: str | None, networks: Networks, rng: Generator) -> Floats:
    points = streams.still_hands(name, 1, rng, exact=True)[0].astype(np.float32)
    points = (points - geometry.centre(points)) * 60 + np.array([130, 140, 0], np.float32)
    return _read(paint(Sighting(0, 260, 260, (Hand(points),))), points, networks).points


def from_afar(photo: Picture, points: Floats, networks: Networks, rng: Generator) -> Floats:
    """The photo's hand, read small, soft, dim and noisy. If that loses it, as it was."""
    scale = min(rng.uniform(*FAR_PALM) / float(geometry.palm_length(points)), 1)
    small = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    dim = cv2.GaussianBlur(small, (0, 0), rng.uniform(0.3, 0.9)) * rng.uniform(0.35, 0.9)
    noisy = rng.normal(dim, rng.uniform(2, 8)).clip(0, 255).astype(np.uint8)
    reading = _read(noisy, points * np.float32(scale), networks)
    return reading.points if reading.presence >= PRESENCE else points
