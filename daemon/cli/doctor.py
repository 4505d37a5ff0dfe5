"""`handcue doctor`."""

import json
import logging
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import typer
from rich.console import Console
from rich.text import Text

from daemon.cli.options import ConfigFile, Json
from daemon.config import Config, load_config
from daemon.doctor.finding import Finding
from daemon.doctor.home import check_home
from daemon.doctor.installation import check_installation, running_daemon
from daemon.doctor.sight import check_camera, check_speed
from pipelines.core.errors import InputError

COLOURS = {"ok": "green", "warning": "yellow", "problem": "bold red"}


def command(config: ConfigFile, as_json: Json = False) -> None:
    """Test camera, light, speed, broker and Home Assistant, and say what to change. Exits 1 if there is a problem.

    It operates no appliance, and can be used while the daemon runs.
    """
    logging.getLogger("daemon.cameras").setLevel(logging.ERROR)  # its findings say the same
    console, sound = Console(soft_wrap=True), True
    for finding in _examine(load_config(config), config.parent):
        sound &= finding.verdict != "problem"
        if as_json:
            print(json.dumps(asdict(finding)), flush=True)
            continue
        verdict = (f"{finding.verdict:9}", COLOURS[finding.verdict])
        console.print(Text.assemble(verdict, (f"{finding.part:16}", "bold"), finding.detail))
        if finding.advice:
            console.print(Text(f"{'':25}{finding.advice}"))
    raise typer.Exit(0 if sound else 1)


def _examine(config: Config, folder: Path) -> Iterator[Finding]:
    running = running_daemon(config, folder)
    yield from check_installation(config, folder, running)
    try:
        yield from check_camera(config, folder, running)
        yield check_speed(config, folder)
    except InputError as error:
        yield Finding("Models", "problem", str(error))
    yield from check_home(config, folder)
