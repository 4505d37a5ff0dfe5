"""The `handcue` command. Each subcommand is the function `command` in the module of its name."""

import logging
import os
import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from daemon.errors import UserError
from daemon.system.stderr import filter_native_errors
from pipelines.core.errors import InputError

# The summaries stand here so that a start imports one command, and `--help` none.
COMMANDS = {
    "run": "Run the daemon.",
    "demo": "Try it out, with an embedded broker and simulated appliances.",
    "check": "Validate a config file.",
    "doctor": "Test camera, light, speed, broker and Home Assistant, and say what to change.",
    "link": "Print the link that logs in to the web page.",
    "blueprint": "Print the Home Assistant blueprint.",
    "teach": "Add a gesture of your own from example clips.",
    "record": "Save a recording of hand landmarks from the camera.",
    "replay": "Run the daemon's loop over files and print what it recognises.",
    "classify": "Name the gesture in each whole clip or photo.",
    "train": "Train a model on a data set.",
    "evaluate": "Score a model, or cross-validate a method.",
    "bench": "Measure this machine: time for each stage, frame rate and memory.",
}
WATCH_A_CAMERA = ("run", "demo", "doctor", "record")

# Read when the libraries are imported.
LIBRARY_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",  # one frame's arrays are too small to share among cores, and idle threads spin
    "OPENCV_FOR_THREADS_NUM": "1",
    "OPENCV_LOG_LEVEL": "SILENT",  # these logs can quote a camera's password
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
    "OPENCV_IO_MAX_IMAGE_PIXELS": "64000000",  # a small PNG can unpack to gigabytes
}


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"handcue {version('handcue')}")
        raise typer.Exit


def _handcue(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Hand gestures in front of a camera operate Home Assistant's appliances."""


def _app(chosen: str | None) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_handcue)
    for name, summary in COMMANDS.items():
        command = import_module(f"daemon.cli.{name}").command if name == chosen else lambda: None
        app.command(name, short_help=summary)(command)
    return app


def main() -> None:
    for name, value in LIBRARY_SETTINGS.items():
        os.environ.setdefault(name, value)
    chosen = next((word for word in sys.argv[1:] if not word.startswith("-")), None)
    if chosen in WATCH_A_CAMERA:
        filter_native_errors()
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    try:
        _app(chosen)(prog_name="handcue")
    except (UserError, InputError) as error:
        sys.exit(f"handcue: {error}")
    except OSError as error:
        sys.exit(f"handcue: {error.filename}: {error.strerror}" if error.filename else f"handcue: {error}")
