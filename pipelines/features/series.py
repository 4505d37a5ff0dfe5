"""One hand through time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from pipelines.core.sighting import Floats, Hand, Sighting
from pipelines.features import shape

Times = NDArray[np.float64]
Flags = NDArray[np.bool_]

_BATCH = 500  # looks measured at once; each takes about 30 kB meanwhile


@dataclass(frozen=True, slots=True)
class FeatureSeries:
    """A track after measuring. Every array has one row for each look."""

    t: Times
    seen: Flags
    values: Floats  # as `shape.measure` gives them; zero where unseen
    flow: Floats  # pixel motion since the look before, in pixels a second, and the mover's radius; zero for none

    def __getitem__(self, looks: slice) -> "FeatureSeries":
        return FeatureSeries(self.t[looks], self.seen[looks], self.values[looks], self.flow[looks])

    def extended(self, more: "FeatureSeries") -> "FeatureSeries":
        return FeatureSeries(
            np.concatenate([self.t, more.t]),
            np.concatenate([self.seen, more.seen]),
            np.concatenate([self.values, more.values]),
            np.concatenate([self.flow, more.flow]),
        )


@dataclass(frozen=True, slots=True)
class LandmarkSeries:
    t: Times
    seen: Flags
    points: Floats  # looks x 21 x 3
    flow: Floats

    @classmethod
    def of(cls, clip: Sequence[Sighting], hands: Sequence[Hand | None]) -> "LandmarkSeries":
        """The given hand of each sighting."""
        absent = np.zeros((21, 3), np.float32)
        motions = (sighting.motion for sighting in clip)
        return cls(
            np.array([sighting.t for sighting in clip], np.float64),
            np.array([hand is not None for hand in hands], bool),
            np.array([hand.points if hand else absent for hand in hands], np.float32).reshape(-1, 21, 3),
            np.array([(m.vx, m.vy, m.radius) if m else (0, 0, 0) for m in motions], np.float32).reshape(-1, 3),
        )

    def __getitem__(self, looks: slice | Flags | NDArray[np.intp]) -> "LandmarkSeries":
        return LandmarkSeries(self.t[looks], self.seen[looks], self.points[looks], self.flow[looks])

    def mirrored(self) -> "LandmarkSeries":
        flip = np.array([-1, 1, 1], np.float32)
        return replace(self, points=self.points * flip, flow=self.flow * flip)

    def measured(self) -> FeatureSeries:
        values = np.zeros((len(self.t), shape.WIDTH), np.float32)
        seen = np.flatnonzero(self.seen)
        for start in range(0, len(seen), _BATCH):
            looks = seen[start : start + _BATCH]
            values[looks] = shape.measure(self.points[looks])
        return FeatureSeries(self.t, self.seen, values, self.flow)


def seconds_from(times: Times, t: Times) -> Times:
    """From each of `times` to the nearest of `t`, which is in order."""
    after = np.searchsorted(t, times).clip(max=len(t) - 1)
    before = (after - 1).clip(min=0)
    return np.asarray(np.minimum(np.abs(times - t[before]), np.abs(times - t[after])))


def resample(times: Times, t: Times, rows: Floats) -> Floats:
    """Linear interpolation of whole rows, holding the first and the last."""
    at = np.interp(times, t, np.arange(len(t)))
    before = at.astype(np.intp)
    share = (at - before).astype(np.float32).reshape(-1, *[1] * (rows.ndim - 1))
    first = rows[before]
    return np.asarray(first + share * (rows[np.minimum(before + 1, len(t) - 1)] - first))
