"""Scores for cut clips and photos: one answer for each, against its label."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipelines.core.vocabulary import NONE


@dataclass(frozen=True, slots=True)
class ClassScore:
    label: str
    examples: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, slots=True, eq=False)
class Confusion:
    labels: tuple[str, ...]
    counts: NDArray[np.int_]  # a row for each true label, a column for each answer

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str | None]]) -> "Confusion":
        """Each pair is a label and the answer given. No answer counts as `none`."""
        named = [(label, answer or NONE) for label, answer in pairs]
        labels = sorted({name for pair in named for name in pair}, key=lambda name: (name == NONE, name))
        counts = np.zeros((len(labels), len(labels)), int)
        for label, answer in named:
            counts[labels.index(label), labels.index(answer)] += 1
        return cls(tuple(labels), counts)

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def right(self) -> int:
        return int(self.counts.trace())

    @property
    def accuracy(self) -> float:
        return self.right / max(self.total, 1)

    @property
    def classes(self) -> list[ClassScore]:
        """Each label that has examples."""
        columns = (self.counts.diagonal().tolist(), self.counts.sum(axis=1).tolist(), self.counts.sum(axis=0).tolist())
        return [
            ClassScore(label, examples, right / max(answered, 1), right / examples, 2 * right / (examples + answered))
            for label, right, examples, answered in zip(self.labels, *columns, strict=True)
            if examples
        ]

    def mean(self, measure: str) -> float:
        """Of `precision`, `recall` or `f1`, with every class counting alike."""
        return float(np.mean([getattr(score, measure) for score in self.classes]))
