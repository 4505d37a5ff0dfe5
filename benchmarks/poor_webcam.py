"""Making good footage look like a poor webcam's in the evening."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import cast

import cv2
import numpy as np

from pipelines.core.frame import Frame
from pipelines.core.sighting import Picture


def add_noise(picture: Picture, sigma: float, random: np.random.Generator, gain: float = 1.0) -> Picture:
    """Sensor noise, independent for each pixel and colour, after dimming by `gain`."""
    noisy = picture * np.float32(gain) + random.standard_normal(picture.shape, np.float32) * np.float32(sigma)
    return cast(Picture, np.rint(noisy).clip(0, 255).astype(np.uint8))


def poor_webcam(
    frames: Iterable[Frame],
    *,
    fps: float = 12.0,
    averaged: int = 3,
    height: int = 120,
    gain: float = 0.45,
    sigma: float = 6.0,
    jpeg_quality: int | None = None,
    seed: int = 0,
) -> Iterator[Frame]:
    """Few frames, each the average of several (motion blur), small, dark and noisy."""
    random = np.random.default_rng(seed)
    exposure: deque[Frame] = deque(maxlen=averaged)
    due = -np.inf
    for frame in frames:
        exposure.append(frame)
        if len(exposure) < averaged or frame.t < due - 1e-3:
            continue
        due = max(due, frame.t - 0.5 / fps) + 1 / fps
        size = (2 * round(frame.size[0] * height / frame.size[1] / 2), height)
        small = [cv2.resize(each.picture(), size, interpolation=cv2.INTER_AREA) for each in exposure]
        picture = add_noise(np.mean(small, axis=0, dtype=np.float32), sigma, random, gain)
        t = (exposure[0].t + frame.t) / 2
        if jpeg_quality is None:
            yield Frame.of_picture(t, picture)
        else:
            yield Frame.of_jpeg(t, cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, jpeg_quality])[1].tobytes())
