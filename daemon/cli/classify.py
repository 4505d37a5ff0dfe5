"""`handcue classify`."""

import json
import sys
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from daemon.cli.options import Fps, Inputs, Json, OptionalConfigFile
from daemon.errors import UserError
from devices.errors import nearest
from pipelines.classifiers.kath.model import KathModel
from pipelines.classifiers.model import Model
from pipelines.core.errors import InputError
from pipelines.core.frame import UPRIGHT
from pipelines.core.vocabulary import NONE
from pipelines.files.clips import TrackedClip, judge, track_examples
from pipelines.files.datasets import Example
from pipelines.files.models import load_model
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
    judging: Model
    if config:
        from daemon.config import load_config
        from daemon.runtime.recognition import load_models, tracking_settings

        settings = load_config(config)
        if model:
            recognition = settings.recognition.model_copy(update={"model": model.absolute()})
            settings = settings.model_copy(update={"recognition": recognition})
        judging = load_models(settings, config.parent).model
        mount, tracking = settings.camera.mount, tracking_settings(settings, config.parent)
    else:
        judging = load_model(model) if model else KathModel.shipped()
    choices = None if among is None else parse_among(among, {*judging.labels, NONE})
    unreadable = False
    for source in inputs:
        pictures = judging.reads_pictures and not (judging.reads_landmarks and is_recording(Path(source)))
        try:
            example = Example(Path(source), NONE, fps=fps)
            clip = next(track_examples([example], pictures=pictures, mount=mount, settings=tracking))
            print(_line(source, _answer(judging, clip, choices), as_json), flush=True)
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


def _answer(model: Model, clip: TrackedClip, among: Collection[str] | None) -> dict[str, Any]:
    gesture, confidence = judge(model, clip, None if among and NONE in among else among)
    if among and NONE in among and gesture not in among:
        gesture, confidence = None, 0.0
    answer = {"gesture": gesture, "confidence": round(float(confidence), 3)}
    boxes = model.boxes(clip.photos[0]) if len(clip.sightings) == 1 and clip.photos else None
    return answer if boxes is None else answer | {"boxes": [asdict(box) for box in boxes]}


def _line(source: str, answer: dict[str, Any], as_json: bool) -> str:
    if as_json:
        return json.dumps({"source": source} | answer)
    return f"{source}  " + (f"{answer['gesture']} ({answer['confidence']:.0%})" if answer["gesture"] else NONE)
