"""CPU time of `handcue replay` and `handcue classify`, beside stock MediaPipe Hands on the same files.

python -m benchmarks.cpu_on_files --data FOLDER --mediapipe PYTHON

Each is one process for all the files of a row, and its start is counted.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.living_room import ask_stock, data_parser

ROWS = (  # the command, the files, and one in how many of them is taken
    ("replay", "rooms/home-*.mp4", 1),
    ("replay", "ipn-clips/*.mp4", 2),
    ("replay --no-wake", "ipn-clips/*.mp4", 2),
    ("replay", "sofa/*.mp4", 1),
    ("classify", "ipn-clips/*.mp4", 2),
    ("classify", "flick-clips/*/*.mp4", 4),
    ("classify", "hagrid/*/*.jpg", 9),
)


def child_seconds(run: Callable[[], object]) -> float:
    before = os.times()
    run()
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--mediapipe", type=Path, required=True, help="A Python that has mediapipe 0.10.21.")
    arguments = parser.parse_args()
    stock: dict[str, float] = {}
    print("| Command | Files | Stock, s | handcue, s | Share of stock |")
    for command, pattern, every in ROWS:
        files = sorted(arguments.data.glob(pattern))[::every]
        if pattern not in stock:
            kind = "photos" if pattern.endswith(".jpg") else "clips"
            stock[pattern] = child_seconds(partial(ask_stock, arguments.mediapipe, kind, *files))
        handcue = [sys.executable, "-m", "daemon", *command.split(), *files]
        ours, theirs = child_seconds(partial(subprocess.run, handcue, capture_output=True, check=True)), stock[pattern]
        print(
            f"| {command} | {len(files)} of {pattern} | {theirs:.1f} | {ours:.1f} | {ours / theirs:.2f} |", flush=True
        )


if __name__ == "__main__":
    main()
