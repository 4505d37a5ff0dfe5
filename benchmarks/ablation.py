"""What each of the paper's stages adds, and what other trees would: KATH trained with one thing changed.

    python -m benchmarks.ablation --data DIR --cache DIR

Motions are `nvgesture`, in three folds by person. Poses are the noisy `hagrid` photos, in two folds, trained on the
clean ones. The cache is that of benchmarks.recognition.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.held_out import HeldOut
from benchmarks.living_room import data_parser
from pipelines.classifiers.kath import fuzzy, trees
from pipelines.classifiers.kath.graph import Graph, Layout
from pipelines.core.sighting import Floats
from pipelines.core.vocabulary import POSES
from pipelines.features import channels, shape
from pipelines.features.raised import raised_track
from pipelines.training.fitting import fit_weights
from pipelines.training.kath import POSE_LAYOUT, SMALL_SET_LAYOUT

STAGES = {  # the words in their channels' names
    "Bezier curves": ("bezier",),
    "frame differencing": ("step_", "key_"),
    "orientation histograms": ("heading_", "bones_"),
    "point cloud": ("cloud_",),
}


BUCKETS = 243  # that a third level's 2,187 kinds of tree are hashed into


class ThreeLevels(Graph):
    @cached_property
    def _kinds(self) -> int:
        return BUCKETS

    def patterns(self, table: Floats) -> np.ndarray:
        labels = fuzzy.terms(table[:, self.channels], self.bounds).ravel().astype(np.uint32)
        table = np.pad(self._trees.T, ((0, 1), (0, 0)))  # with a row for the dummy, which no arc leads to
        leaves = np.hstack([trees.leaves(table, level) for level in (1, 2, 3)])
        kinds = labels[leaves] @ fuzzy.TERMS ** np.arange(leaves.shape[1], dtype=np.uint32)
        return np.bincount(self._offsets + (kinds * np.uint32(2654435761) >> 16) % BUCKETS, minlength=self.size) > 0


def _arc(graph: Graph, arc: int, channel: int, lags: np.ndarray | int) -> Graph:
    """With one arc of each node led to its own channel or the next, which is the next finger, bone or axis."""
    partners, later = graph.partners.copy(), graph.lags.copy()
    partners[..., arc], later[..., arc] = (np.arange(len(graph.channels)) + channel) % len(graph.channels), lags
    return replace(graph, partners=partners, lags=later)


GRAPHS: dict[str, Callable[[Graph], Graph]] = {
    "crisp terms, with as many patterns": lambda g: replace(g, bounds=g.bounds.mean(1, keepdims=True) + 0 * g.bounds),
    "no arcs": lambda g: _arc(_arc(g, 0, 0, 0), 1, 0, 0),
    "one arc along the hand": lambda g: _arc(g, 0, 1, 0),
    "one arc through time": lambda g: _arc(g, 1, 0, 1 + np.abs(g.lags[..., 1])),
    "both": lambda g: _arc(_arc(g, 0, 1, 0), 1, 0, 1 + np.abs(g.lags[..., 1])),
    "a third level": lambda g: ThreeLevels(g.channels, g.bounds, g.partners, g.lags, g.parts),
}


def accuracy(
    train: Floats, test: Floats, labels: Sequence[str], folds: np.ndarray, layout: Layout, changed: Callable = replace
) -> float:
    """The mean of two draws of the graph."""
    right = 0
    for rng in map(np.random.default_rng, range(2)):
        for fold in set(folds):
            graph = changed(Graph.draw(train[folds != fold], layout, rng))
            fitted = fit_weights(graph, ((train[i], (labels[i],)) for i in np.flatnonzero(folds != fold)), None, rng)
            new = np.flatnonzero(folds == fold)
            right += sum(fitted.labels[fitted.probabilities(test[i]).argmax()] == labels[i] for i in new)
    return right / len(labels) / 2


def ablate(title: str, names: Sequence[str], train: Floats, test: Floats, *rest: object, layout: Layout) -> None:
    print(f"{title}, everything: {accuracy(train, test, *rest, layout):.1%}", flush=True)
    for stage, words in STAGES.items():
        part = np.array([any(word in name for word in words) for name in names])
        if part.any():  # a constant channel is dropped
            print(f"{title}, without {stage}: {accuracy(train * ~part, test, *rest, layout):.1%}", flush=True)
    for name, changed in GRAPHS.items():
        print(f"{title}, {name}: {accuracy(train, test, *rest, layout, changed):.1%}", flush=True)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--cache", type=Path, required=True)
    arguments = parser.parse_args()
    sets = HeldOut(arguments.data, arguments.cache)

    clips = sets.examples("nvgesture")
    tables = np.array([channels.whole(raised_track(sets.tracked(clip.path)).measured()) for clip in clips])
    folds = np.unique([clip.person for clip in clips], return_inverse=True)[1] % 3
    ablate("motions", channels.NAMES, tables, tables, [clip.label for clip in clips], folds, layout=SMALL_SET_LAYOUT)

    photos = [photo for photo in sets.examples("hagrid") if photo.label in POSES]
    clean, noisy = (
        np.array(
            [channels.pose(raised_track(sets.tracked(photo.path, spoiled)).measured().values[0]) for photo in photos]
        )
        for spoiled in ("", "noisy")
    )
    labels = [photo.label for photo in photos]
    ablate("poses", shape.NAMES, clean, noisy, labels, np.arange(len(photos)) % 2, layout=POSE_LAYOUT)


if __name__ == "__main__":
    main()
