"""`handcue record`."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from daemon.cameras.camera import Camera
from daemon.cli.options import ConfigFile
from daemon.config import load_config
from daemon.errors import UserError
from daemon.runtime.recognition import build_loop
from pipelines.core.sighting import Sighting
from pipelines.files.recording import is_recording, write_recording
from pipelines.loop import Loop


def command(
    config: ConfigFile,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The recording to write: .jsonl or .jsonl.gz.")],
    seconds: Annotated[float, typer.Option(min=0.1, help="How long to record. Ctrl-C ends it sooner.")] = 10.0,
) -> None:
    """Save the hands that the camera sees, as landmarks with no pictures. Switch off a daemon that holds the camera."""
    if not is_recording(out):
        raise UserError(f"{out}: a recording's name ends in .jsonl or .jsonl.gz")
    settings = load_config(config)
    loop = build_loop(settings, config.parent, timer=time.perf_counter)
    loop.follow_all = True
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    camera = Camera(settings.camera, config.parent)
    camera.set_awake(True)
    camera.start()
    with_hands: list[bool] = []
    try:
        write_recording(out, _sightings(camera, loop, seconds, stopping, with_hands))
    finally:
        camera.stop()
    print(f"{out}: {len(with_hands)} frames, {sum(with_hands)} of them with a hand")


def _sightings(
    camera: Camera, loop: Loop, seconds: float, stopping: threading.Event, with_hands: list[bool]
) -> Iterator[Sighting]:
    start = None
    while not stopping.is_set():
        if (item := camera.next(0.2)) is None:
            if camera.status.state == "failed":
                raise UserError(f"camera: {camera.status.problem}")
            continue
        if start is None:
            start = item.t
            print(f"Recording for {seconds:g} s. Ctrl-C ends it sooner.", file=sys.stderr)
        if item.t - start > seconds:
            return
        if sighting := loop.step(item).sighting:
            with_hands.append(bool(sighting.hands))
            yield replace(sighting, t=sighting.t - start)
