"""The KATH classifier: a table of channels in, a probability for each label out."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipelines.classifiers.kath.committee import Committee, softmax
from pipelines.classifiers.kath.graph import Graph
from pipelines.core.arrays import Arrays
from pipelines.core.sighting import Floats


@dataclass(frozen=True, eq=False)
class Classifier:
    labels: tuple[str, ...]
    graph: Graph
    weights: NDArray[np.int8]  # patterns x sums. With no committee, the sums are the labels' scores
    unit: float  # of the weights
    bias: Floats  # members x sums
    committee: Committee | None = None

    def probabilities(self, table: Floats) -> Floats:
        return self.decide(self.sums(table))

    def sums(self, table: Floats) -> Floats:
        """members x sums: all that is kept of the table's patterns."""
        present = np.flatnonzero(self.graph.patterns(table))
        rows = self.weights.take(present, axis=0).astype(np.float32)
        edges = present.searchsorted(np.arange(len(self.bias) + 1) * (self.graph.size // len(self.bias)))
        totals = np.array([np.ones(end - start, np.float32) @ rows[start:end] for start, end in pairwise(edges)])
        return np.asarray(totals * self.unit + self.bias)

    def decide(self, sums: Floats) -> Floats:
        return self.committee.probabilities(sums) if self.committee else softmax(sums[0])

    def arrays(self) -> Arrays:
        graph = {field.name: getattr(self.graph, field.name) for field in fields(Graph)}
        own = {"labels": np.array(self.labels), "weights": self.weights, "unit": np.array(self.unit), "bias": self.bias}
        return graph | own | (asdict(self.committee) if self.committee else {})

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Classifier":
        graph = Graph(*(arrays[field.name] for field in fields(Graph)))
        labels = tuple(map(str, arrays["labels"]))
        layers = Committee(*(arrays[field.name] for field in fields(Committee))) if "inner" in arrays else None
        if arrays["weights"].shape != (graph.size, layers.inner.shape[1] if layers else len(labels)):
            raise ValueError("the weights do not fit the graph")
        return cls(labels, graph, arrays["weights"], float(arrays["unit"]), arrays["bias"], layers)
