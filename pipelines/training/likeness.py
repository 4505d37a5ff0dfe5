"""Makes a drawn hand look like the landmark model's readings of real ones.

Otherwise a classifier can tell drawn from real, and takes a real hand for one of the things that real hands
did in its training, rather than for a gesture that has only drawn examples.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pipelines.core.sighting import Floats
from pipelines.features.series import LandmarkSeries

_EACH_SOURCE = 6000  # readings
_SEARCHED = 2000  # of them for one track, so that no two tracks look alike
_SHARE = 0.75  # of tracks; the rest stay as drawn
_UNLIKE = 0.3  # the distance between outlines of unit size from which a reading is no help

Outlines = NDArray[np.complex64]


def _outlines(points: Floats) -> tuple[Outlines, Outlines, Floats]:
    """The landmarks as complex numbers, centred and of unit size; with their centres and sizes."""
    flat = (points[..., 0] + 1j * points[..., 1]).astype(np.complex64)
    centre = flat.mean(1, keepdims=True)
    size = np.linalg.norm(flat - centre, axis=1, keepdims=True)
    return (flat - centre) / size, centre, size


class Likeness:
    def __init__(self, sources: Iterable[Sequence[LandmarkSeries]], rng: Generator) -> None:
        each = [np.concatenate([track.points[track.seen] for track in source]) for source in sources if source]
        hands = np.concatenate(
            [np.empty((0, 21, 3), np.float32), *(rng.permutation(one)[:_EACH_SOURCE] for one in each)]
        )
        hands = rng.permutation(np.concatenate([hands, hands * np.array([-1, 1, 1], np.float32)]))
        self._outlines, _, size = _outlines(hands)
        self._depths = hands[..., 2] / size

    def match_real(self, track: LandmarkSeries, rng: Generator) -> LandmarkSeries:
        """Each look moves toward the reading that is most like it, turned and scaled to fit."""
        if not len(self._outlines) or rng.random() > _SHARE:
            return track
        first = int(rng.integers(max(len(self._outlines) - _SEARCHED, 1)))
        real, depths = self._outlines[first : first + _SEARCHED], self._depths[first : first + _SEARCHED]
        drawn, centre, size = _outlines(track.points)
        fits = drawn @ real.conj().T  # its angle is the turn that fits best, and its length how well
        best = (fits.real**2 + fits.imag**2).argmax(1)
        fit = np.take_along_axis(fits, best[:, None], 1)
        placed = real[best] * fit / abs(fit) * size + centre
        change = np.stack([placed.real, placed.imag, depths[best] * size], -1) - track.points
        change *= np.exp(-(((1 - abs(fit) ** 2) / _UNLIKE**2) ** 2))[..., None]
        steadiness = rng.uniform(0, 0.75)
        for look in range(1, len(change)):
            change[look] += steadiness * (change[look - 1] - change[look])
        return replace(track, points=track.points + change)
