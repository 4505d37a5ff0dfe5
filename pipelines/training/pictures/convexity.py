"""Learning the rules that turn gaps between fingers into labels, and choosing what counts as a gap."""

import logging
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from pipelines.classifiers.pictures.convexity import MOST_DEFECTS, hand_outline, log_odds, measured_under
from pipelines.core.arrays import Arrays
from pipelines.core.errors import InputError
from pipelines.core.sighting import Floats
from pipelines.training.options import Training
from pipelines.training.pictures.photos import TrainingPhoto

Ints = NDArray[np.int_]

# What training chooses among. A pair of limits is the widest gap that counts, in degrees, and the shallowest, in radii
# of the palm. Some finger is near any one pair, so rules are learned for several pairs and their verdicts are averaged.
LIMITS = np.array(list(product((60, 80, 100, 120, 140), (0.2, 0.4, 0.6, 0.8, 1.0))))
LEAST_SPREADS = (0.025, 0.05, 0.1, 0.2, 0.4)  # the least standard deviation assumed of a measure's logarithm
FOLDS = 5

log = logging.getLogger(__name__)


def fit(examples: Sequence[TrainingPhoto], classes: Sequence[str], training: Training) -> Arrays:
    if training.literal:
        if list(classes) != list("012345"):
            raise InputError("With the paper's settings convexity knows only the labels 0, 1, 2, 3, 4 and 5")
        return {}
    seen = [(hand_outline(one.photo.picture(), one.window, one.photo.hand), one.target) for one in examples]
    measured = [(*measured_under(LIMITS, outline), target) for outline, target in seen if outline]
    if not measured:
        raise InputError("No hand stands out from its background in any picture")
    counts, measures, targets = map(np.array, zip(*measured, strict=True))
    pairs, spread = choose_settings(counts, measures, targets, len(classes))
    named = "; ".join(f"{angle:g}, {depth:g}" for angle, depth in LIMITS[pairs])
    log.info("convexity chose a least spread of %g, and these limits in degrees and palm radii: %s", spread, named)
    rules = _rules(counts[:, pairs], measures[:, pairs], targets, len(classes))
    return _loosened(rules, spread) | {"limits": LIMITS[pairs]}


def choose_settings(counts: Ints, measures: Floats, targets: Ints, classes: int) -> tuple[Ints, float]:
    """The pairs of limits and the least spread that do best in cross-validation on these hands.

    The pairs are ranked, and as many of the best are kept as gives the least error. That is the Brier score, which a
    few wrong labels cannot sway.
    """
    folds = np.empty_like(targets)
    for own in (targets == target for target in range(classes)):
        # A label's neighbouring hands share a fold, as they may be frames of one clip.
        folds[own] = np.linspace(0, FOLDS, own.sum(), endpoint=False)
    tested = [folds == fold for fold in np.unique(folds)]
    if len(tested) < 2:  # one hand of each label says nothing of how they vary
        return np.arange(counts.shape[1]), LEAST_SPREADS[-1]
    learned = [_rules(counts[~new], measures[~new], targets[~new], classes) for new in tested]
    wanted = np.eye(classes, dtype=np.float32)[targets, None]

    def errors(odds: Floats) -> Floats:
        return np.asarray(np.square(softmax(odds, axis=-1) - wanted).sum(axis=(0, 2)))

    def best_with(spread: float) -> tuple[float, Ints, float]:
        odds = np.empty((*counts.shape, classes), np.float32)
        for new, rules in zip(tested, learned, strict=True):
            odds[new] = log_odds(_loosened(rules, spread), counts[new], measures[new])
        ranked = errors(odds).argsort(kind="stable")
        averaged = errors(odds[:, ranked].cumsum(axis=1) / np.arange(1, len(ranked) + 1, dtype=np.float32)[:, None])
        return float(averaged.min()), np.sort(ranked[: averaged.argmin() + 1]), spread

    return min(map(best_with, LEAST_SPREADS), key=lambda choice: choice[0])[1:]


def _rules(counts: Ints, measures: Floats, targets: Ints, classes: int) -> Arrays:
    """The paper's table of rules, learned for any labels, under each pair of limits.

    For each count and label: how often they go together, and the measures' means and spreads when they do.
    """
    shares = np.zeros((counts.shape[1], MOST_DEFECTS + 1, classes))
    means, spreads = np.zeros((2, *shares.shape, measures.shape[-1]))
    for cell in np.ndindex(shares.shape):
        pair, count, target = cell
        own = targets == target
        both = own & (counts[:, pair] == count)
        seen = measures[both if both.sum() > 2 else own if own.any() else slice(None), pair]
        shares[cell] = (both.sum() + 0.1) / (own.sum() + 1)
        means[cell], spreads[cell] = seen.mean(axis=0), seen.std(axis=0)
    return {"shares": shares, "means": means, "spreads": spreads}


def _loosened(rules: Arrays, least_spread: float) -> Arrays:
    return rules | {"spreads": np.hypot(rules["spreads"], least_spread)}
