"""Build hook: copy MediaPipe's hand models out of Google's wheel, so that the installed daemon downloads nothing."""

import hashlib
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE = "mediapipe==0.10.21"
# The wheel is only unpacked, so one platform's serves every machine, a Pi too.
ANY_MACHINE = ["--only-binary=:all:", "--platform=manylinux_2_28_x86_64", "--python-version=3.11"]
SHA256 = {
    "palm_detection_full.tflite": "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    "palm_detection_lite.tflite": "e9a4aaddf90dda56a87235303cf00e4c2d3fb28725f68fd88772997dac905c18",
    "hand_landmark_full.tflite": "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
    "hand_landmark_lite.tflite": "048edd3645c9bf7397d19a9f6e3a42957d6e414c9bea6598030a2e9b624156e6",
}


def _is_right(model: Path) -> bool:
    return model.is_file() and hashlib.sha256(model.read_bytes()).hexdigest() == SHA256[model.name]


def _fetch(models: list[Path]) -> None:
    # Constraints are for what gets installed, and may rule this old release out.
    environment = {name: value for name, value in os.environ.items() if name != "PIP_CONSTRAINT"}
    with TemporaryDirectory() as folder:
        download = [sys.executable, "-m", "pip", "download", "--no-deps", *ANY_MACHINE, "--dest", folder, SOURCE]
        subprocess.run(download, check=True, env=environment)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            for model in models:
                model.write_bytes(wheel.read(f"mediapipe/modules/{model.stem.rpartition('_')[0]}/{model.name}"))
                if not _is_right(model):
                    model.unlink()
                    raise RuntimeError(f"{model.name} in {SOURCE} does not have the expected SHA-256")


class ModelsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        folder = Path(self.root, "pipelines", "tracking", "models")
        if missing := [folder / name for name in SHA256 if not _is_right(folder / name)]:
            _fetch(missing)
