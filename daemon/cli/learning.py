"""What `train` and `evaluate` share: their options, reading the data, and progress on stderr."""

import logging
import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.progress import Progress

from daemon.cli.classify import parse_among
from daemon.errors import UserError
from devices.errors import nearest
from pipelines.core.vocabulary import NONE
from pipelines.files.clips import TrackedClip, track_examples
from pipelines.files.datasets import Example, read_dataset
from pipelines.files.models import DEFAULT, METHODS, TrainedModel, require_extra
from pipelines.training.methods import train
from pipelines.training.options import Epoch, Training

T = TypeVar("T")
log = logging.getLogger(__name__)

PLOT_SUFFIXES = (".png", ".jpg", ".jpeg", ".svg", ".pdf")
LOGGED_STEPS = 10  # lines of progress in a log that is not a terminal

METHOD_HELP = f"One of {', '.join(METHODS)}."
Among = Annotated[str | None, typer.Option(metavar="A,B,...", help="Use only the examples with these labels.")]
PerLabel = Annotated[int | None, typer.Option(min=1, help="Use at most this many of each label, evenly spread.")]
Epochs = Annotated[int | None, typer.Option(min=1, max=100_000, help="Passes over the data, for a network or ANFIS.")]
Literal = Annotated[bool, typer.Option("--literal", help="Use the paper's settings as printed, in place of handcue's.")]
Depth = Annotated[float, typer.Option(min=0, max=1, help="yolo: the share of Darknet-53's residual blocks.")]
Width = Annotated[float, typer.Option(min=0.05, max=1, help="yolo: the share of Darknet-53's feature maps.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32, help="Of the random choices in training.")]
STANDARD = Training()


def known_method(name: str, training: Training) -> str:
    method = name.strip().lower().replace("_", "-")
    if method not in METHODS:
        raise UserError(f"There is no method {name!r} among {', '.join(METHODS)}{nearest(name, METHODS)}")
    if method != "yolo" and (training.depth, training.width) != (STANDARD.depth, STANDARD.width):
        raise UserError(f"--depth and --width are settings of yolo, not of {method}")
    if method in (DEFAULT, "convexity") and training.epochs:
        raise UserError(f"{method} learns in one pass, so it takes no --epochs")
    if method == DEFAULT and training.literal:
        raise UserError(f"--literal is for the picture methods, not for {method}")
    return method


def check_output(path: Path) -> None:
    """Before the work, which may take minutes."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the name of the file to write")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise UserError(f"Cannot write {path}: the folder is read-only")


def check_plot(path: Path) -> None:
    require_extra("matplotlib", "--plot")
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise UserError(f"The name of the plot {path} must end in one of {', '.join(PLOT_SUFFIXES)}")
    check_output(path)


def read_examples(folders: Sequence[Path], among: str | None, per_label: int | None) -> list[Example]:
    examples = [example for folder in folders for example in read_dataset(folder)]
    if among is not None:
        labels = parse_among(among, {example.label for example in examples})
        examples = [example for example in examples if example.label in labels]
    return _thinned(examples, per_label) if per_label else examples


def _thinned(examples: Sequence[Example], most: int) -> list[Example]:
    totals, seen = Counter(example.label for example in examples), Counter[str]()
    kept = []
    for example in examples:
        seen[example.label] += 1
        if seen[example.label] * most % totals[example.label] < most:
            kept.append(example)
    return kept


@contextmanager
def _progress() -> Iterator[Progress]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal) as progress:
        yield progress


def with_progress(items: Collection[T], doing: str) -> Iterator[T]:
    with _progress() as progress:
        yield from progress.track(items, description=doing)


def track(examples: Sequence[Example], method: str) -> list[TrackedClip]:
    log.info("Finding the hand in %d examples", len(examples))
    with _progress() as progress:
        tracked = track_examples(examples, pictures=method != DEFAULT)
        clips = list(progress.track(tracked, len(examples), description="Tracking"))
    if lost := [clip.example.path for clip in clips if not clip.has_hand and clip.example.label != NONE]:
        log.warning("The tracker found no hand in %d of them, such as %s", len(lost), lost[0])
    return clips


def train_with_progress(
    method: str, clips: Sequence[TrackedClip], training: Training
) -> tuple[TrainedModel, list[Epoch]]:
    epochs = []
    with _progress() as progress:
        task = progress.add_task(f"Training {method}", total=None)

        def report(epoch: Epoch) -> None:
            epochs.append(epoch)
            state = f"Epoch {epoch.number} of {epoch.of}: loss {epoch.loss:.3f}, accuracy {epoch.accuracy:.1%}"
            progress.update(task, completed=epoch.number, total=epoch.of, description=state)
            if progress.disable and epoch.number * LOGGED_STEPS % epoch.of < LOGGED_STEPS:
                log.info(state)

        return train(method, clips, replace(training, report=report)), epochs
