"""`handcue classify`."""

import json
import sys
from collections.abc import Collection, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from daemon.cli.options import Fps, Inputs, Json, OptionalConfigFile
from daemon.errors import UserError
from devices.errors import nearest
from pipelines.classifiers.kath.model import KathModel
from pipelines.classifiers.pictures.model import PictureModel
from pipelines.classifiers.pictures.yolo import Yolo
from pipelines.core.errors import InputError
from pipelines.core.frame import UPRIGHT
from pipelines.core.vocabulary import NONE, POSES
from pipelines.files.clips import TrackedClip, judge, track_examples
from pipelines.files.datasets import Example
from pipelines.files.models import Model, load_model
from pipelines.files.recording import is_recording


def command(
    inputs: Inputs,
    config: OptionalConfigFile = None,
    model: Annotated[Path | None, typer.Option(metavar="PATH", help="A model from `handcue train`.")] = None,
    among: Annotated[str | None, typer.Option(metavar="A,B,...", help="Force a choice from these gestures.")] = None,
    fps: Fps = None,
    as_json: Json = False,
) -> None:
    """Give one answer for each whole clip or photo. With --config, your taught gestures and trained model count too."""
    mount, tracking = UPRIGHT, None
    models: list[Model]
    if config:
        from daemon.config import load_config
        from daemon.runtime.recognition import load_models, tracking_settings

        settings = load_config(config)
        if model:
            recognition = settings.recognition.model_copy(update={"model": model.absolute()})
            settings = settings.model_copy(update={"recognition": recognition})
        loaded = load_models(settings, config.parent)
        models = [loaded.kath, *([loaded.poses] if isinstance(loaded.poses, PictureModel) else [])]
        mount, tracking = settings.camera.mount, tracking_settings(settings, config.parent)
    else:
        models = [load_model(model) if model else KathModel.shipped()]
    known = {label for one in models for label in one.labels}
    choices = None if among is None else parse_among(among, known | {NONE})
    unreadable = False
    for source in inputs:
        usable = models[:1] if is_recording(Path(source)) else models
        try:
            example, pictures = Example(Path(source), NONE, fps=fps), isinstance(usable[-1], PictureModel)
            clip = next(track_examples([example], pictures=pictures, mount=mount, settings=tracking))
            print(_line(source, _answer(usable, clip, choices), as_json), flush=True)
        except InputError as error:  # the other inputs are still worth their answers
            print(f"handcue: {error}", file=sys.stderr)
            unreadable = True
    if unreadable:
        raise typer.Exit(1)


def parse_among(text: str, known: Collection[str]) -> list[str]:
    folded = {label.casefold(): label for label in known}
    names = [name.strip() for name in text.split(",") if name.strip()]
    for name in names:
        if name not in known and name.casefold() not in folded:
            raise UserError(f"--among: there is no label {name!r}{nearest(name, known)}")
    if not names:
        raise UserError("--among needs a list of labels, such as swipe_left,swipe_right")
    return [name if name in known else folded[name.casefold()] for name in names]


def _answer(models: Sequence[Model], clip: TrackedClip, among: Collection[str] | None) -> dict[str, Any]:
    """As in the daemon, a picture method after KATH takes over the held poses and leaves it the rest."""
    if among and NONE in among:
        free = _answer(models, clip, None)
        return free if free["gesture"] in among else free | {"gesture": None, "confidence": 0.0}
    able = [one for one in models if among is None or set(among) & set(one.labels)]
    gesture, confidence, boxes = None, 0.0, {}
    if len(able) > 1 and (first := judge(able[0], clip))[0] not in (None, *POSES) and (not among or first[0] in among):
        gesture, confidence = first
    elif able:
        last = able[-1]
        gesture, confidence = judge(last, clip, among and [label for label in last.labels if label in among])
        if isinstance(last, Yolo) and len(clip.sightings) == 1 and clip.photos:
            boxes = {"boxes": [asdict(box) for box in last.detect(clip.photos[0].picture())]}
    return {"gesture": gesture, "confidence": round(float(confidence), 3)} | boxes


def _line(source: str, answer: dict[str, Any], as_json: bool) -> str:
    if as_json:
        return json.dumps({"source": source} | answer)
    return f"{source}  " + (f"{answer['gesture']} ({answer['confidence']:.0%})" if answer["gesture"] else NONE)
