"""A table of channels as a labelled graph, and the graph as KATH's set of subtree patterns.

Each view has a node for every channel at every step, labelled by the channel's fuzzy term there. Arcs lead to other
channels at the same step or a nearby one. A pattern is a subtree's labels, tagged with the part of the table's
time in which it occurs, but not with the exact step: a slower or later stroke gives the same set.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pipelines.classifiers.kath import fuzzy, trees
from pipelines.classifiers.kath.trees import Indices
from pipelines.core.sighting import Floats
from pipelines.features.series import Flags

LEVELS = 2
MAX_LAG = 6  # steps that an arc may span
_LEAST_SPREAD = 1e-6


@dataclass(frozen=True)
class Layout:
    views: int
    width: int  # arcs from each node: KATH's K
    cuts: tuple[float, ...] = ()  # where the parts of time meet, as shares of the table


@dataclass(frozen=True, eq=False)
class Graph:
    channels: Indices  # the table's columns that are used
    bounds: Floats  # 2 x views x channels
    partners: Indices  # views x channels x width: the channel that each arc leads to
    lags: Indices  # the same: how many steps later
    parts: NDArray[np.uint8]  # views x steps x channels: the part of time that each node is in

    @classmethod
    def draw(cls, tables: Floats, layout: Layout, rng: Generator) -> "Graph":
        """For tables like these, given as examples x steps x channels."""
        steps = tables.shape[1]
        values = tables.reshape(-1, tables.shape[2])
        channels = np.flatnonzero(values.std(0) > _LEAST_SPREAD)
        if not len(channels):
            channels = np.arange(values.shape[1])
        size = (layout.views, len(channels), layout.width)
        lags = rng.integers(-MAX_LAG, MAX_LAG + 1, size)
        lags[..., ::2] = 0
        edges = np.array([0, *layout.cuts, 1])
        play = 0.35 * np.minimum(np.diff(edges)[1:], np.diff(edges)[:-1])
        cuts = edges[1:-1] + play * rng.uniform(-1, 1, (layout.views, 1, len(channels), len(play)))
        parts = ((np.arange(steps)[:, None, None] + 0.5) / steps > cuts).sum(-1, dtype=np.uint8)
        bounds = fuzzy.boundaries(values[:, channels], layout.views, rng)
        return cls(channels, bounds, rng.integers(len(channels), size=size), lags, parts)

    @cached_property
    def _trees(self) -> Indices:
        """For each place in a tree, and each root, the node that is there. Only labels change from table to table."""
        _, steps, channels = self.parts.shape
        view, step, channel = np.asarray(np.indices(self.parts.shape))[..., None]
        later = np.clip(step + self.lags[:, None], 0, steps - 1)
        target = (view * steps + later) * channels + self.partners[:, None]
        source = np.broadcast_to(np.arange(self.parts.size).reshape(view.shape), target.shape)
        table = trees.traversal_table(channel.ravel(), source.ravel(), target.ravel(), target.shape[-1])
        return np.hstack([trees.leaves(table, level) for level in range(2, LEVELS + 1)]).T.copy()

    @cached_property
    def _kinds(self) -> int:
        return int(fuzzy.TERMS ** (1 + len(self._trees)))

    @cached_property
    def _offsets(self) -> Indices:
        views, _, channels = self.parts.shape
        roots = np.arange(views * channels).reshape(views, 1, channels)
        return np.asarray((roots * (int(self.parts.max()) + 1) + self.parts).ravel() * self._kinds)

    @cached_property
    def size(self) -> int:
        """How many patterns there could be."""
        return int(self._offsets.max()) + self._kinds

    def patterns(self, table: Floats) -> Flags:
        """Which patterns the table has. The hash of a subtree's labels is perfect: they are its digits."""
        labels = fuzzy.terms(table[:, self.channels], self.bounds).ravel()
        hashed = labels
        for place in labels.take(self._trees):
            hashed = hashed * fuzzy.TERMS + place
        present = np.zeros(self.size, bool)
        present[self._offsets + hashed] = True
        return present
