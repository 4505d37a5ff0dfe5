"""The KATH classifier: a table of channels in, a chance for each label out."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pipelines.classifiers.kath import committee, linear
from pipelines.classifiers.kath.committee import Committee
from pipelines.classifiers.kath.graph import Graph, Layout
from pipelines.core.arrays import Arrays
from pipelines.core.sighting import Floats

Sample = tuple[Floats, tuple[str, ...]]  # a table, and the labels that would be right for it
Schedule = linear.Schedule | committee.Schedule
_SURVEY = 3000  # samples that the fuzzy terms are drawn from
_WEIGHT_LEVELS = 40  # each side of zero; finer weights change no answer and compress worse


@dataclass(frozen=True, eq=False)
class Classifier:
    labels: tuple[str, ...]
    graph: Graph
    weights: NDArray[np.int8]  # patterns x sums. With no committee, the sums are the labels' scores
    unit: float  # of the weights
    bias: Floats  # members x sums
    committee: Committee | None = None

    @classmethod
    def fit(cls, samples: Iterable[Sample], layout: Layout, schedule: Schedule | None, rng: Generator) -> "Classifier":
        """The samples come in mixed order, and only their patterns are kept. With no schedule, the fit is exact."""
        samples = iter(samples)
        survey = list(islice(samples, _SURVEY))
        graph = Graph.draw(np.array([table for table, _ in survey]), layout, rng)
        members = schedule.members if isinstance(schedule, committee.Schedule) else 1
        packed, answers = bytearray(), []
        for table, right in chain(survey, samples):
            packed += np.packbits(graph.patterns(table).reshape(members, -1), axis=1).tobytes()
            answers.append(right)
        labels = tuple(sorted(set(chain.from_iterable(answers))))
        allowed = np.array([[label in right for label in labels] for right in answers])
        sets = np.frombuffer(packed, np.uint8).reshape(len(answers), members, -1)
        layers = None
        if isinstance(schedule, committee.Schedule):
            weights, bias, layers = committee.fit(sets, allowed, schedule, rng)
        elif schedule:
            weights, bias = linear.fit(sets[:, 0], allowed, schedule, rng)
        else:
            weights, bias = linear.solve(sets[:, 0], allowed)
        weights = weights[..., : graph.size // members, :].reshape(graph.size, -1)  # without the packing's padding
        unit = float(np.abs(weights).max()) / _WEIGHT_LEVELS or 1.0
        # Rounding at random keeps the sum of thousands of small weights unbiased.
        rounded = np.floor(weights / unit + rng.random(weights.shape, np.float32)).astype(np.int8)
        return cls(labels, graph, rounded, unit, bias.reshape(members, -1), layers)

    def probabilities(self, table: Floats) -> Floats:
        present = np.flatnonzero(self.graph.patterns(table))
        rows = self.weights.take(present, axis=0).astype(np.float32)
        edges = present.searchsorted(np.arange(len(self.bias) + 1) * (self.graph.size // len(self.bias)))
        totals = np.array([np.ones(end - start, np.float32) @ rows[start:end] for start, end in pairwise(edges)])
        sums = totals * self.unit + self.bias
        return self.committee.probabilities(sums) if self.committee else linear.softmax(sums[0])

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
