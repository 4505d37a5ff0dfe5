"""`handcue train`."""

import logging
import time
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli import learning
from pipelines.files.models import DEFAULT, save_model
from pipelines.training.methods import check_trainable
from pipelines.training.options import Training

log = logging.getLogger(__name__)


def command(
    datasets: Annotated[list[Path], typer.Argument(metavar="DATASET...", help="Folders of labelled examples.")],
    out: Annotated[Path, typer.Option(metavar="PATH", help="The model file to write.")],
    method: Annotated[str, typer.Option(metavar="NAME", help=learning.METHOD_HELP)] = DEFAULT,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the loss and accuracy curves.")] = None,
    among: learning.Among = None,
    per_label: learning.PerLabel = None,
    epochs: learning.Epochs = None,
    literal: learning.Literal = False,
    depth: learning.Depth = learning.STANDARD.depth,
    width: learning.Width = learning.STANDARD.width,
    seed: learning.Seed = learning.STANDARD.seed,
) -> None:
    """Train a model that answers with the data set's own labels."""
    training = Training(epochs, literal, seed, depth, width)
    method = learning.known_method(method, training)
    examples = learning.read_examples(datasets, among, per_label)
    check_trainable(method, examples)
    learning.check_output(out)
    if plot:
        learning.check_plot(plot)
    began = time.monotonic()
    model, history = learning.train_with_progress(method, learning.track(examples, method), training)
    save_model(model, out)
    print(f"Wrote {out}: {method}, from {len(examples)} examples in {time.monotonic() - began:.0f} s")
    print(f"Labels: {', '.join(model.labels)}")
    if plot and history:
        from pipelines.training.scoring.plots import plot_curves

        plot_curves(history, method, plot)
    elif plot:
        log.warning("%s learns in one pass, so there are no curves to draw", method)
