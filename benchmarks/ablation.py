"""What each of the paper's stages adds: KATH trained with that stage's channels taken away.

    python -m benchmarks.ablation --data DIR --cache DIR

Motions are `nvgesture`, in three folds by person. Poses are the noisy `hagrid` photos, in two folds, trained on the
clean ones. The cache is that of benchmarks.recognition.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.living_room import data_parser
from benchmarks.recognition import Bench
from pipelines.classifiers.kath.classifier import Classifier
from pipelines.classifiers.kath.graph import Layout
from pipelines.core.sighting import Floats
from pipelines.core.vocabulary import POSES
from pipelines.features import channels, shape
from pipelines.features.raised import raised_track
from pipelines.training.kath import POSE_LAYOUT, SMALL_SET_LAYOUT

STAGES = {  # the words in their channels' names
    "Bezier curves": ("bezier",),
    "frame differencing": ("step_", "key_"),
    "orientation histograms": ("heading_", "bones_"),
    "point cloud": ("cloud_",),
}


def accuracy(train: Floats, test: Floats, labels: Sequence[str], folds: np.ndarray, layout: Layout) -> float:
    """The mean of three draws of the graph."""
    right = 0
    for seed in range(3):
        for fold in set(folds):
            samples = ((train[i], (labels[i],)) for i in np.flatnonzero(folds != fold))
            fitted = Classifier.fit(samples, layout, None, np.random.default_rng(seed))
            right += sum(
                fitted.labels[fitted.probabilities(test[i]).argmax()] == labels[i]
                for i in np.flatnonzero(folds == fold)
            )
    return right / len(labels) / 3


def ablate(title: str, names: Sequence[str], train: Floats, test: Floats, *rest: object, layout: Layout) -> None:
    print(f"{title}, everything: {accuracy(train, test, *rest, layout):.1%}", flush=True)
    for stage, words in STAGES.items():
        part = np.array([any(word in name for word in words) for name in names])
        if part.any():  # a constant channel is dropped
            without, alone = (accuracy(train * kept, test, *rest, layout) for kept in (~part, part))
            print(f"{title}, {stage}: {without:.1%} without, {alone:.1%} alone", flush=True)
    print(f"{title}, crisp terms (one view): {accuracy(train, test, *rest, replace(layout, views=1)):.1%}", flush=True)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--cache", type=Path, required=True)
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.cache)

    clips = bench.examples("nvgesture")
    tables = np.array([channels.whole(track.measured()) for _, track in bench.labelled(clips)])
    folds = np.unique([clip.person for clip in clips], return_inverse=True)[1] % 3
    ablate("motions", channels.NAMES, tables, tables, [clip.label for clip in clips], folds, layout=SMALL_SET_LAYOUT)

    photos = [photo for photo in bench.examples("hagrid") if photo.label in POSES]
    clean, noisy = (
        np.array([channels.pose(raised_track(bench.tracked(photo, spoiled)).measured().values[0]) for photo in photos])
        for spoiled in ("", "noisy")
    )
    labels = [photo.label for photo in photos]
    ablate("poses", shape.NAMES, clean, noisy, labels, np.arange(len(photos)) % 2, layout=POSE_LAYOUT)


if __name__ == "__main__":
    main()
