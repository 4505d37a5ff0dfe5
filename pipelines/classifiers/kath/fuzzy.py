"""Fuzzy optimisation: values become the terms low, middle and high, and channels that carry nothing are dropped.

For a finger's reach the terms mean bent, curved and straight; for a gap, closed, semi-open and open; for a speed,
still, slow and fast. A graph's labels have to be crisp, so each view draws its own two boundaries. The share of
views that give a value some term is its membership of that term, which rises and falls smoothly.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pipelines.core.sighting import Floats

TERMS = 3
_SPANS = ((0.03, 0.55), (0.45, 0.97))  # the quantiles between which the lower and the upper boundary fall


def boundaries(samples: Floats, views: int, rng: Generator) -> Floats:
    """2 x views x channels, from values x channels.

    They follow a blend of the data's quantiles and its range. By quantiles alone, most would divide the jitter
    of a still hand.
    """
    grid = np.linspace(0, 1, 101)
    quantiles = np.quantile(samples, grid, axis=0)
    even = quantiles[1] + grid[:, None] * (quantiles[-2] - quantiles[1])
    scale = 0.6 * quantiles + 0.4 * even
    channels = samples.shape[1]
    drawn = []
    for low, high in _SPANS:
        strata = rng.permuted(np.tile(np.arange(views)[:, None], channels), axis=0)
        at = low + (high - low) * (strata + rng.random((views, channels))) / views
        drawn.append(scale[np.rint(100 * at).astype(int), np.arange(channels)])
    return np.sort(drawn, axis=0).astype(np.float32)


def terms(table: Floats, bounds: Floats) -> NDArray[np.uint8]:
    """views x steps x channels: 0 for low, 1 for middle, 2 for high."""
    low, high = table > bounds[:, :, None]
    return np.asarray(low.view(np.uint8) + high.view(np.uint8))
