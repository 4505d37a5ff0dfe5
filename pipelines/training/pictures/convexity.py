"""Learning the rules that turn gaps between fingers into labels."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from pipelines.classifiers.pictures.convexity import MOST_DEFECTS, hand_outline
from pipelines.core.arrays import Arrays
from pipelines.core.errors import InputError
from pipelines.core.sighting import Floats
from pipelines.training.options import Training
from pipelines.training.pictures.photos import TrainingPhoto

# The widest gap that counts, in degrees, and the shallowest, in radii of the palm. Some finger is near any one pair of
# limits, so the rules are learned for each pair and their verdicts are averaged.
LIMITS = tuple(product((80.0, 100.0, 120.0), (0.4, 0.6, 0.8)))
LEAST_SPREAD = 0.1  # the least standard deviation assumed of a measure's logarithm


def fit(examples: Sequence[TrainingPhoto], classes: Sequence[str], training: Training) -> Arrays:
    if training.literal:
        if list(classes) != list("012345"):
            raise InputError("With the paper's settings convexity knows only the labels 0, 1, 2, 3, 4 and 5")
        return {}
    seen = [(hand_outline(one.photo.picture(), one.window, one.photo.hand), one.target) for one in examples]
    outlines = [outline for outline, _ in seen if outline]
    if not outlines:
        raise InputError("No hand stands out from its background in any picture")
    targets = np.array([target for outline, target in seen if outline])
    tables = []
    for limits in LIMITS:
        counts, measures = map(np.array, zip(*(outline.measured(*limits) for outline in outlines), strict=True))
        tables.append(_rules(counts, measures, targets, len(classes)))
    return {name: np.array([rules[name] for rules in tables]) for name in tables[0]} | {"limits": np.array(LIMITS)}


def _rules(counts: NDArray[np.int_], measures: Floats, targets: NDArray[np.int_], classes: int) -> Arrays:
    """The paper's table of rules, learned for any labels.

    For each count and label: how often they go together, and the measures' means and spreads when they do.
    """
    shares = np.zeros((MOST_DEFECTS + 1, classes))
    means, spreads = np.zeros((2, *shares.shape, measures.shape[1]))
    for cell in np.ndindex(shares.shape):
        own = targets == cell[1]
        both = own & (counts == cell[0])
        seen = measures[both] if both.sum() > 2 else measures[own] if own.any() else measures
        shares[cell] = (both.sum() + 0.1) / (own.sum() + 1)
        means[cell], spreads[cell] = seen.mean(axis=0), np.hypot(seen.std(axis=0), LEAST_SPREAD)
    return {"shares": shares, "means": means, "spreads": spreads}
