"""Orientation histograms."""

import numpy as np

from pipelines.core.sighting import Floats

BINS = ("right", "down", "left", "up")  # in the picture
_AXES = np.array([[1, 0, -1, 0], [0, 1, 0, -1]], np.float32)


def votes(vectors: Floats) -> Floats:
    """Each vector shares its length in the picture between the two nearest bins. Their sum is a histogram."""
    return np.asarray(np.maximum(vectors[..., :2] @ _AXES, np.float32(0)))
