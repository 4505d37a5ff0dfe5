"""One hand through time. Every array has one row for each look."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pipelines.core.sighting import Floats, Hand, Sighting
from pipelines.features import shape

Times = NDArray[np.float64]
Flags = NDArray[np.bool_]
_BATCH = 500  # looks measured at once; each takes about 30 kB meanwhile
_FLIP = np.array([-1, 1, 1], np.float32)


@dataclass(frozen=True)
class _Series:
    t: Times
    seen: Flags
    flow: Floats  # pixel motion since the look before, in pixels a second, and the mover's radius; zero for none
    shoulder: Floats  # x and y in pixels; NaN where there is no body

    def __getitem__(self, looks: slice | Flags | NDArray[np.intp]) -> Self:
        return type(self)(*(rows[looks] for rows in vars(self).values()))

    def extended(self, *more: Self) -> Self:
        parts = (vars(part).values() for part in (self, *more))
        return type(self)(*map(np.concatenate, zip(*parts, strict=True)))

    def last(self, seconds: float) -> Self:
        return self[int(np.searchsorted(self.t, self.t[-1] - seconds)) :]


@dataclass(frozen=True)
class FeatureSeries(_Series):
    values: Floats  # as `shape.measure` gives them; zero where unseen


@dataclass(frozen=True)
class LandmarkSeries(_Series):
    points: Floats  # looks x 21 x 3

    @classmethod
    def of(cls, clip: Sequence[Sighting], hands: Sequence[Hand | None]) -> Self:
        """The given hand of each sighting."""
        absent = np.zeros((21, 3), np.float32)
        motions = (sighting.motion for sighting in clip)
        return cls(
            np.array([sighting.t for sighting in clip], np.float64),
            np.array([hand is not None for hand in hands], bool),
            np.array([(m.vx, m.vy, m.radius) if m else (0, 0, 0) for m in motions], np.float32).reshape(-1, 3),
            np.array([(hand and hand.shoulder) or (np.nan, np.nan) for hand in hands], np.float32).reshape(-1, 2),
            np.array([hand.points if hand else absent for hand in hands], np.float32).reshape(-1, 21, 3),
        )

    @classmethod
    def plain(cls, t: Times, seen: Flags, points: NDArray[np.floating]) -> Self:
        """With no pixel motion and no body."""
        flow, shoulder = np.zeros((len(t), 3), np.float32), np.full((len(t), 2), np.nan, np.float32)
        return cls(t, seen, flow, shoulder, points.astype(np.float32))

    def mirrored(self) -> Self:
        return replace(self, points=self.points * _FLIP, flow=self.flow * _FLIP, shoulder=self.shoulder * _FLIP[:2])

    def measured(self) -> FeatureSeries:
        values = np.zeros((len(self.t), shape.WIDTH), np.float32)
        seen = np.flatnonzero(self.seen)
        for start in range(0, len(seen), _BATCH):
            looks = seen[start : start + _BATCH]
            values[looks] = shape.measure(self.points[looks])
        return FeatureSeries(self.t, self.seen, self.flow, self.shoulder, values)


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
