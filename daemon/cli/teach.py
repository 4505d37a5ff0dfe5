"""`handcue teach`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import ConfigFile, Fps, Inputs, Json
from daemon.config import load_config
from daemon.errors import UserError
from daemon.gestures.clips import NoHandError, Packed, check_span, pack
from daemon.gestures.index import Kind
from daemon.gestures.known import known_gestures
from daemon.gestures.learning import read_repertoire
from daemon.gestures.library import Library
from daemon.gestures.report import report
from daemon.runtime.recognition import tracking_settings
from pipelines.files.inputs import footage_seconds, track_clip


def command(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A new name, or a gesture to add examples to.")],
    inputs: Inputs,
    config: ConfigFile,
    kind: Annotated[Kind | None, typer.Option(help="Left out, it is told from the examples.")] = None,
    fps: Fps = None,
    as_json: Json = False,
) -> None:
    """Add a gesture of your own from two to five clips, each showing it once. A running daemon picks it up."""
    settings, folder = load_config(config, check_names=False), config.parent  # it may map this gesture already
    known = known_gestures(settings.recognition.model, folder)
    library = Library(folder, [label for label in known if known[label].kind != "taught"], settings.wake.gesture)
    name = library.spelled(name)
    for source in inputs:  # before any is tracked, which takes a while
        check_span(footage_seconds(Path(source), fps), source)
    examples: dict[str, Packed] = {}
    for source in inputs:
        try:
            clip = track_clip(source, fps, settings.camera.mount, tracking_settings(settings, folder))
            examples[source] = pack(clip, source)
        except NoHandError as error:
            print(f"warning: {error}", file=sys.stderr)
    if not examples:
        raise UserError(f"'{name}' was not taught: no example shows a hand")
    entry = library.add(name, list(examples.values()), kind=kind)
    mapped = any(mapping.gesture == name for mapping in settings.mappings)
    taught = report(library, entry, read_repertoire(folder), mapped)
    sources = {packed.clip.id: source for source, packed in examples.items()}
    for example in taught.examples:
        for flaw in example.warnings if example.id in sources else ():
            print(f"warning: {sources[example.id]}: {flaw.text}", file=sys.stderr)
    if as_json:
        print(json.dumps(asdict(taught), default=dict))
    else:
        count = len(taught.examples)
        print(f"{name}: a {taught.kind} with {count} example{'s' * (count != 1)}. {taught.advice or ''}".rstrip())
