"""The gestures that mappings may name: the built-in ones, a trained model's labels, and the taught ones."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from daemon.gestures.index import index_path, read_index
from daemon.system.files import Stamp, stamp
from pipelines.core.vocabulary import MOTIONS, POSES
from pipelines.files.models import model_labels


@dataclass(frozen=True)
class GestureInfo:
    name: str
    kind: Literal["motion", "pose", "trained", "taught"]
    description: str
    held: bool  # a pose, which can also be the wake gesture


def known_gestures(model: Path | None, folder: Path) -> dict[str, GestureInfo]:
    """`model` is the config's `recognition.model`, and `folder` the config's."""
    known = {name: GestureInfo(name, "motion", how, False) for name, how in MOTIONS.items()}
    known |= {name: GestureInfo(name, "pose", how, True) for name, how in POSES.items()}
    if model:
        labels = (label for label in _labels(folder / model, stamp(folder / model)) if label not in known)
        known |= {label: GestureInfo(label, "trained", "A label of your trained model", True) for label in labels}
    for entry in read_index(folder).gestures:
        if entry.examples and entry.name not in known:
            known[entry.name] = GestureInfo(entry.name, "taught", f"A {entry.kind} of your own", entry.kind == "pose")
    return known


def gesture_files(model: Path | None, folder: Path) -> list[Stamp | None]:
    """Differs once a file behind the gestures has changed, so that the daemon loads them again. Asked often."""
    return [stamp(index_path(folder)), stamp(folder / model) if model else None]


@lru_cache(maxsize=1)
def _labels(path: Path, _: Stamp | None) -> list[str]:
    return model_labels(path)
