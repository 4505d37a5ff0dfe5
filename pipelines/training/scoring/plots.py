"""Pictures of results. They need matplotlib, from the extra `train`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from pipelines.training.options import Epoch
from pipelines.training.scoring.answers import Confusion

MOST_LABELLED = 60  # classes; beyond this their names and counts could not be read


def plot_confusion(confusion: Confusion, title: str, path: Path) -> None:
    labels, counts = confusion.labels, confusion.counts
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    side = 3.5 + 0.3 * min(len(labels), MOST_LABELLED)
    with rc_context({"text.parse_math": False}):  # a label may hold a dollar sign
        figure = Figure((side, side), layout="constrained")
        axes = figure.subplots()
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        axes.set(xlabel="Answer", ylabel="Label")
        axes.set_title(title, wrap=True)
        if len(labels) <= MOST_LABELLED:
            axes.set_xticks(range(len(labels)), labels, rotation=90 if max(map(len, labels)) > 4 else 0)
            axes.set_yticks(range(len(labels)), labels)
            for row, column in np.argwhere(counts):
                colour = "white" if shares[row, column] > 0.5 else "black"
                axes.text(column, row, counts[row, column], color=colour, size=8, ha="center", va="center")
        figure.savefig(path, dpi=120)


def plot_curves(epochs: Sequence[Epoch], title: str, path: Path) -> None:
    figure = Figure((9, 3.5), layout="constrained")
    figure.suptitle(title)
    for axes, measure in zip(figure.subplots(1, 2), ("loss", "accuracy"), strict=True):
        axes.plot([epoch.number for epoch in epochs], [getattr(epoch, measure) for epoch in epochs])
        axes.set(xlabel="Epoch", ylabel=f"Training {measure}")
        axes.grid(alpha=0.3)
    figure.savefig(path, dpi=120)
