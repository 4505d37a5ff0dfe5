"""`handcue evaluate`."""

import logging
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli import learning
from daemon.cli.options import Json
from daemon.cli.report import print_report, summarise
from daemon.errors import UserError
from pipelines.classifiers.kath.model import KathModel
from pipelines.core.vocabulary import NONE
from pipelines.files.clips import TrackedClip
from pipelines.files.datasets import Example
from pipelines.files.datasets.example import is_photo
from pipelines.files.models import DEFAULT, TrainedModel, load_model
from pipelines.spotting.recogniser import RecogniserSettings
from pipelines.training.methods import check_trainable
from pipelines.training.options import Training
from pipelines.training.scoring.answers import Confusion
from pipelines.training.scoring.evaluation import Evaluation
from pipelines.training.scoring.folds import divide
from pipelines.training.scoring.rivals import score_rivals

SHIPPED = "shipped"
log = logging.getLogger(__name__)


def command(
    dataset: Annotated[Path, typer.Argument(metavar="DATASET", help="A folder of labelled examples.")],
    model: Annotated[str | None, typer.Option(metavar="PATH", help=f"Score this model, or '{SHIPPED}'.")] = None,
    method: Annotated[str | None, typer.Option(metavar="NAME", help=f"Cross-validate. {learning.METHOD_HELP}")] = None,
    stream: Annotated[bool, typer.Option("--stream", help="Play each whole file through the daemon's loop.")] = False,
    wake: Annotated[bool | None, typer.Option(help="Whether a stream needs the waking palm.")] = None,
    folds: Annotated[int | None, typer.Option(min=2, help="Train this many times, not once for each person.")] = None,
    official_split: Annotated[bool, typer.Option("--official-split", help="Use the set's own test part.")] = False,
    compare: Annotated[bool, typer.Option(help="kath: also try a decision tree and a neural network.")] = True,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the confusion matrix.")] = None,
    among: learning.Among = None,
    per_label: learning.PerLabel = None,
    epochs: learning.Epochs = None,
    literal: learning.Literal = False,
    depth: learning.Depth = learning.STANDARD.depth,
    width: learning.Width = learning.STANDARD.width,
    seed: learning.Seed = learning.STANDARD.seed,
    as_json: Json = False,
) -> None:
    """Score a model, or cross-validate a method (kath, unless one is named) leaving one person out.

    Footage labelled only `none` is played as a stream, to count false events.
    """
    training = Training(epochs, literal, seed, depth, width)
    if model and (method or folds or training != learning.STANDARD):
        raise UserError("--model scores a finished model, so it goes with neither --method nor its training options")
    examples = learning.read_examples([dataset], among, per_label)
    only_none = all(example.label == NONE for example in examples)
    stream = stream or (only_none and not any(is_photo(example.path) for example in examples))
    if stream and plot:
        raise UserError("A stream has no confusion matrix to --plot")
    if stream and (among or per_label) and any(example.span for example in examples):
        raise UserError("A continuous video is played whole, so --stream goes with neither --among nor --per-label")
    if plot:
        learning.check_plot(plot)
    labels = frozenset(example.label for example in examples)
    settings = RecogniserSettings(wake=only_none if wake is None else wake, mapped=labels) if stream else None
    tally, rivals = Evaluation(), {}
    if model or (not method and (stream or only_none)):
        scored = KathModel.shipped() if model in (None, SHIPPED) else load_model(Path(str(model)))
        method, how = scored.method, f"the model {model or SHIPPED}"
        if official_split:
            examples = list(divide(examples, official=True).folds)
        examples = _answerable(examples, scored, keep_all=stream)
        clips = [TrackedClip(example, ()) for example in examples] if stream else learning.track(examples, method)
        _score(tally, scored, clips, {example.label for example in examples}, settings)
    else:
        method = learning.known_method(method or DEFAULT, training)
        check_trainable(method, examples)
        division = divide(examples, folds, official_split)
        how = division.description
        if division.caveat:
            log.warning(division.caveat)
        clips, training = learning.track(examples, method), replace(training, live=stream)
        for number, fold in enumerate(division.rounds, 1):
            log.info("Fold %d of %d", number, len(division.rounds))
            seen = [clip for clip in clips if division.folds.get(clip.example) != fold]
            new = [clip for clip in clips if division.folds.get(clip.example) == fold]
            _score(tally, learning.train_with_progress(method, seen, training)[0], new, labels, settings)
        if compare and method == DEFAULT and not stream:
            if find_spec("sklearn"):
                rivals = score_rivals(clips, division)
            else:
                log.info("With the extra 'train', a decision tree and a neural network would be compared too")
    print_report(summarise(dataset, method, how, tally, rivals, settings), as_json)
    if plot:
        from pipelines.training.scoring.plots import plot_confusion

        confusion = Confusion.of(tally.answers)
        plot_confusion(confusion, f"{method} on {dataset.resolve().name}: {confusion.accuracy:.1%}", plot)


def _answerable(examples: list[Example], model: TrainedModel, keep_all: bool) -> list[Example]:
    known = {*model.labels, NONE}
    unknown = ", ".join(sorted({example.label for example in examples} - known))
    kept = [example for example in examples if example.label in known]
    if not kept:
        raise UserError(f"The model knows none of the labels {unknown}. It answers {', '.join(model.labels)}")
    if unknown:
        log.warning("%s, as the model does not know them: %s", "Bound to fail" if keep_all else "Left out", unknown)
    return examples if keep_all else kept


def _score(
    tally: Evaluation,
    model: TrainedModel,
    clips: Sequence[TrackedClip],
    labels: Collection[str],
    stream: RecogniserSettings | None,
) -> None:
    if stream is None:
        for clip in learning.with_progress(clips, "Scoring"):
            tally.add_clip(model, clip, labels)
        return
    files = defaultdict[Path, list[Example]](list)
    for clip in clips:
        files[clip.example.path].append(clip.example)
    for parts in learning.with_progress(files.values(), "Playing"):
        tally.add_stream(model, parts, stream)
