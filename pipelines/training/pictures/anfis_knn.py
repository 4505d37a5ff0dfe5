"""Hybrid learning of the ANFIS, and the space in which neighbours are found."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh, solve
from scipy.optimize import approx_fprime

from pipelines.classifiers.pictures.anfis import TERMS, Anfis, Doubles, weighted_inputs
from pipelines.classifiers.pictures.anfis_knn import outline_features, zone_features
from pipelines.core.arrays import Arrays
from pipelines.core.sighting import Floats
from pipelines.training.options import Epoch, Training
from pipelines.training.pictures.augment import silhouettes
from pipelines.training.pictures.photos import TrainingPhoto

LETTER_GROUPS = ("aemnost", "bcdfiklruvwxy", "ghjpqz")  # fingers gripped, upward, sideways
EPOCHS = 10
COPIES = 8  # varied copies of each photo
MOST_COPIES = 16_000
AXES = 48  # of the space in which neighbours are found
SHRINK = 1.0  # of the within-label scatter toward a sphere, in units of its mean variance
RIDGE = 1e-3  # keeps the consequents of rules that hardly fire from growing wild
STEP = 0.05  # the length of each epoch's move of the premises, in standard deviations of the inputs


def fit(examples: Sequence[TrainingPhoto], classes: Sequence[str], training: Training) -> Arrays:
    rng = np.random.default_rng(training.seed)
    copies = 1 if training.literal else int(np.clip(MOST_COPIES // len(examples), 2, COPIES))
    features = [
        (outline_features(copy), zone_features(copy, training.literal))
        for example in examples
        for copy in silhouettes(example, copies, rng)
    ]
    outlines, zones = (np.array(column) for column in zip(*features, strict=True))
    targets = np.repeat([example.target for example in examples], copies)
    groups = _groups(classes, outlines, targets)[targets]
    wanted = np.eye(len(LETTER_GROUPS))[groups]
    anfis, epochs = start_anfis(outlines, wanted), training.epochs or EPOCHS
    for epoch in range(epochs):
        anfis = improved(anfis, outlines, wanted)
        output = anfis(outlines)
        right = float((output.argmax(axis=1) == groups).mean())
        training.report(Epoch(epoch + 1, epochs, float(((output - wanted) ** 2).mean()), right))
    members = wanted > 0
    if training.literal:
        axes = np.eye(zones.shape[1], dtype=np.float32)
    else:
        # A label joins every group that ANFIS puts any of its hands in, so that a wrong group is not the end.
        axes = _telling_axes(zones, targets)
        joined = np.zeros((len(classes), len(LETTER_GROUPS)), bool)
        joined[targets, anfis(outlines).argmax(axis=1)] = True
        members |= joined[targets]
    return {
        "centres": anfis.centres,
        "widths": anfis.widths,
        "consequents": anfis.consequents,
        "axes": axes,
        "neighbours": zones @ axes,
        "targets": targets,
        "members": members,
    }


def start_anfis(x: Doubles, wanted: Doubles) -> Anfis:
    """Terms spread evenly over each input's range."""
    centres = np.percentile(x, np.linspace(10, 90, TERMS), axis=0).T
    widths = np.repeat(x.std(axis=0)[:, None] + 1e-6, TERMS, axis=1) * 0.7
    return _solved(centres, widths, x, wanted)


def improved(anfis: Anfis, x: Doubles, wanted: Doubles) -> Anfis:
    """One epoch: gradient descent on the premises, then least squares on the consequents."""

    def moved(by: Doubles) -> tuple[Doubles, Doubles]:
        shift, growth = by.reshape(2, *anfis.centres.shape)
        return anfis.centres + shift * anfis.widths, anfis.widths * np.exp(growth)

    def error(by: Doubles) -> float:
        return float(((Anfis(*moved(by), anfis.consequents)(x) - wanted) ** 2).mean())

    slopes = approx_fprime(np.zeros(2 * anfis.centres.size), error)
    return _solved(*moved(-STEP * slopes / (np.linalg.norm(slopes) + 1e-12)), x, wanted)


def _solved(centres: Doubles, widths: Doubles, x: Doubles, wanted: Doubles) -> Anfis:
    design = weighted_inputs(centres, widths, x)
    solution = solve(design.T @ design + RIDGE * np.eye(design.shape[1]), design.T @ wanted)
    return Anfis(centres, widths, solution.reshape(-1, x.shape[1] + 1, wanted.shape[1]))


def _groups(classes: Sequence[str], outlines: Doubles, targets: NDArray[np.int_]) -> NDArray[np.int_]:
    """The paper's groups for letters. Other labels are split in three along the way their outlines differ most."""
    letters = {letter: group for group, members in enumerate(LETTER_GROUPS) for letter in members}
    if all(label.lower() in letters for label in classes):
        return np.array([letters[label.lower()] for label in classes])
    means = np.array([outlines[targets == target].mean(axis=0) for target in range(len(classes))])
    means = (means - means.mean(axis=0)) / (outlines.std(axis=0) + 1e-6)
    ranks = (means @ np.linalg.svd(means)[2][0]).argsort().argsort()
    return np.asarray(ranks * len(LETTER_GROUPS) // len(classes))


def _telling_axes(zones: Floats, targets: NDArray[np.int_]) -> Floats:
    """Axes on which what varies within a label, such as tilt and whose hand it is, counts for little."""
    means = np.array([zones[targets == target].mean(axis=0) for target in range(targets.max() + 1)])
    within = np.cov((zones - means[targets]).T)
    shrunk = within + (SHRINK * within.diagonal().mean() + 1e-6) * np.eye(len(within))
    return np.asarray(eigh(np.cov(zones.T), shrunk)[1][:, -AXES:], np.float32)
