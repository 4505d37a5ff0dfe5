"""From samples to a KATH classifier."""

from collections.abc import Iterable
from itertools import chain, islice

import numpy as np
from numpy.random import Generator

from pipelines.classifiers.kath.classifier import Classifier
from pipelines.classifiers.kath.graph import Graph, Layout
from pipelines.training import committee, linear
from pipelines.training.committee import CommitteeSchedule
from pipelines.training.linear import LinearSchedule
from pipelines.training.samples import Sample

_SURVEY = 3000  # samples that the fuzzy terms are drawn from
_WEIGHT_LEVELS = 40  # each side of zero; finer weights change no answer and compress worse
Schedule = LinearSchedule | CommitteeSchedule | None  # with none, the fit is exact


def fit_classifier(samples: Iterable[Sample], layout: Layout, schedule: Schedule, rng: Generator) -> Classifier:
    """The samples come in mixed order."""
    samples = iter(samples)
    survey = list(islice(samples, _SURVEY))
    graph = Graph.draw(np.array([table for table, _ in survey]), layout, rng)
    return fit_weights(graph, chain(survey, samples), schedule, rng)


def fit_weights(graph: Graph, samples: Iterable[Sample], schedule: Schedule, rng: Generator) -> Classifier:
    """Of each sample only its patterns are kept."""
    members = schedule.members if isinstance(schedule, CommitteeSchedule) else 1
    packed, answers = bytearray(), []
    for table, right in samples:
        packed += np.packbits(graph.patterns(table).reshape(members, -1), axis=1).tobytes()
        answers.append(right)
    labels = tuple(sorted(set(chain.from_iterable(answers))))
    allowed = np.array([[label in right for label in labels] for right in answers])
    sets = np.frombuffer(packed, np.uint8).reshape(len(answers), members, -1)
    layers = None
    if isinstance(schedule, CommitteeSchedule):
        weights, bias, layers = committee.fit(sets, allowed, schedule, rng)
    elif schedule:
        weights, bias = linear.fit(sets[:, 0], allowed, schedule, rng)
    else:
        weights, bias = linear.solve(sets[:, 0], allowed)
    weights = weights[..., : graph.size // members, :].reshape(graph.size, -1)  # without the packing's padding
    unit = float(np.abs(weights).max()) / _WEIGHT_LEVELS or 1.0
    # Rounding at random keeps the sum of thousands of small weights unbiased.
    rounded = np.floor(weights / unit + rng.random(weights.shape, np.float32)).astype(np.int8)
    return Classifier(labels, graph, rounded, unit, bias.reshape(members, -1), layers)
