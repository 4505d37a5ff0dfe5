"""Training a model of any method on tracked examples."""

from collections.abc import Iterable, Sequence
from functools import partial
from importlib import import_module

import numpy as np

from pipelines.classifiers.kath.model import KathModel
from pipelines.classifiers.model import Photo
from pipelines.classifiers.pictures.cnn import Cnn
from pipelines.classifiers.pictures.model import PictureModel
from pipelines.core.errors import InputError
from pipelines.core.vocabulary import NONE
from pipelines.files.clips import TrackedClip
from pipelines.files.datasets import Example
from pipelines.files.models import TrainedModel, model_class, require_extra
from pipelines.training.options import Training

# What a method needs of the extra `train`: to be trained, never to run.
EXTRAS = dict.fromkeys(("pca-bpnn", "pcnn", "acnn", "lcnn"), ("torch",)) | {"yolo": ("torch", "sklearn")}


def check_trainable(method: str, examples: Iterable[Example]) -> None:
    """What can be told before the examples are tracked, which takes a while."""
    for module in EXTRAS.get(method, ()):
        require_extra(module, f"Training {method}")
    labels = sorted({example.label for example in examples})
    if len(labels) < 2:
        raise InputError(f"The data has only one class, {labels[0]!r}. Training needs at least two to tell apart")


def train(method: str, clips: Sequence[TrackedClip], training: Training) -> TrainedModel:
    kind = model_class(method)
    if not issubclass(kind, KathModel):
        _check_hands(clips, (clip for clip in clips if clip.photos))
        return train_on_photos(kind, [photo for clip in clips for photo in clip.photos], training)
    _check_hands(clips, (clip for clip in clips if clip.has_hand))
    from pipelines.training.kath import train_kath  # late, as is each method's: they load scipy or PyTorch

    return train_kath(((clip.example.label, clip.sightings) for clip in clips), training)


def train_on_photos(kind: type[PictureModel], photos: Sequence[Photo], training: Training) -> PictureModel:
    from pipelines.training.pictures.photos import prepare

    usable, classes, arrays = prepare(kind, photos)
    module = import_module(
        f"pipelines.training.pictures.{kind.__module__.rpartition('.')[2]}"
    )  # named as the model's is
    fit = partial(module.fit, kind) if issubclass(kind, Cnn) else module.fit
    return kind(fit(usable, classes, training) | arrays | {"literal": np.array(training.literal)})


def _check_hands(clips: Iterable[TrackedClip], usable: Iterable[TrackedClip]) -> None:
    if lost := {clip.example.label for clip in clips} - {clip.example.label for clip in usable} - {NONE}:
        raise InputError(f"No hand was found in any example labelled {', '.join(sorted(lost))}")
