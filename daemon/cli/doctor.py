"""`handcue doctor`."""

import json
import logging
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from daemon.cli.options import ConfigFile, Json
from daemon.config import Config, load_config
from daemon.doctor.finding import Finding
from daemon.doctor.home import check_home
from daemon.doctor.installation import check_installation, running_daemon
from daemon.doctor.sight import check_camera, check_speed
from daemon.doctor.sound import check_sound
from pipelines.core.errors import InputError

COLOURS = {"ok": "green", "warning": "yellow", "problem": "bold red"}

Wait = Annotated[
    float, typer.Option(min=0, max=600, help="Seconds to wait for the waking pose from your seat. 0 skips that check.")
]


def command(config: ConfigFile, as_json: Json = False, wait: Wait = 12.0) -> None:
    """Test camera, light, seat, speed, broker and Home Assistant, and say what to change. Exits 1 on a problem.

    It operates no appliance, and can be used while the daemon runs.
    """
    logging.getLogger("daemon.cameras").setLevel(logging.ERROR)  # its findings say the same
    console, sound = Console(soft_wrap=True), True
    for finding in _examine(load_config(config), config.parent, wait):
        sound &= finding.verdict != "problem"
        if as_json:
            print(json.dumps(asdict(finding)), flush=True)
            continue
        verdict = (f"{finding.verdict:9}", COLOURS[finding.verdict])
        console.print(Text.assemble(verdict, (f"{finding.part:16}", "bold"), finding.detail))
        if finding.advice:
            console.print(Text(f"{'':25}{finding.advice}"))
    raise typer.Exit(0 if sound else 1)


def _examine(config: Config, folder: Path, wait: float) -> Iterator[Finding]:
    running = running_daemon(config, folder)
    yield from check_installation(config, folder, running)
    if wait and config.enabled and sys.stderr.isatty():
        print(f"Sit where you usually do, and hold up “{config.wake.gesture}” within {wait:g} s.", file=sys.stderr)
    try:
        yield from check_camera(config, folder, running, wait)
        yield check_speed(config, folder)
    except InputError as error:
        yield Finding("Models", "problem", str(error))
    yield check_sound(config)
    yield from check_home(config, folder)
