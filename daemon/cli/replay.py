"""`handcue replay`."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.film import Film
from daemon.cli.options import Fps, Inputs, Json, OptionalConfigFile
from daemon.config import load_config
from daemon.errors import UserError
from daemon.runtime.recognition import build_loop, load_models
from pipelines.core.errors import InputError
from pipelines.core.events import Drag, Event, Gesture, Sleep, Wake
from pipelines.core.frame import Frame
from pipelines.core.sighting import Sighting
from pipelines.files.inputs import open_input
from pipelines.loop import Loop

_REPORTED = {Wake: "wake", Gesture: "gesture", Drag: "drag", Sleep: "sleep"}


def command(
    inputs: Inputs,
    config: OptionalConfigFile = None,
    no_wake: Annotated[bool, typer.Option("--no-wake", help="Obey gestures without the waking pose.")] = False,
    fps: Fps = None,
    as_json: Json = False,
    render: Annotated[
        Path | None,
        typer.Option(metavar="OUT", help="Write a video (.mp4 or .avi) with skeleton, state and events drawn in."),
    ] = None,
) -> None:
    """Run the daemon's own loop over files, on their clock and from a fresh state for each. Nothing is published."""
    settings, folder = load_config(config), config.parent if config else Path()
    if no_wake:
        settings = settings.model_copy(update={"wake": settings.wake.model_copy(update={"enabled": False})})
    if render and any(render.resolve() == Path(source).resolve() for source in inputs):
        raise UserError(f"--render would overwrite the input {render}")
    models, unreadable = load_models(settings, folder, taught=config is not None), False
    with ExitStack() as stack:
        film = stack.enter_context(closing(Film(render))) if render else None
        for source in inputs:
            try:
                items = open_input(source, fps, settings.camera.mount)
                for event in _events(build_loop(settings, folder, models), items, film):
                    if type(event) in _REPORTED:
                        print(_line(source, event, as_json), flush=True)
            except InputError as error:  # the other inputs are still worth their answers
                print(f"handcue: {error}", file=sys.stderr)
                unreadable = True
    if unreadable:
        raise typer.Exit(1)


def _events(loop: Loop, items: Iterator[Frame | Sighting], film: Film | None) -> Iterator[Event]:
    for item in items:
        outcome = loop.step(item)
        if film:
            film.add(item, outcome, loop.recogniser.attention)
        yield from outcome.events
    outcome = loop.finish()
    if film:
        film.cut(outcome, loop.recogniser.attention)
    yield from outcome.events


def _line(source: str, event: Event, as_json: bool) -> str:
    kind, t = _REPORTED[type(event)], round(float(event.t), 3)
    if isinstance(event, Drag):
        drag = {"gesture": event.name, "phase": event.phase, "distance": round(event.distance, 3)}
        text = f"{source}  {t:7.2f} s  {event.name} {event.phase} {event.distance:+.2f}"
        return json.dumps({"source": source, "t": t, "event": kind} | drag) if as_json else text
    name, confidence = (event.name, round(float(event.confidence), 3)) if isinstance(event, Gesture) else (None, None)
    if as_json:
        return json.dumps({"source": source, "t": t, "event": kind, "gesture": name, "confidence": confidence})
    return f"{source}  {t:7.2f} s  " + (f"{name} ({confidence:.0%})" if name else kind)
