"""The gestures that mappings may name: the built-in ones, a trained model's labels, and the taught ones."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from daemon.gestures.index import index_path, read_index
from daemon.system.files import Stamp, stamp
from pipelines.core.vocabulary import MOTIONS, NONE, POSES

if TYPE_CHECKING:
    from pipelines.classifiers.kath.model import KathModel
    from pipelines.spotting.recogniser import PoseReader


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
    if trained := trained_model(model, folder):
        labels = (label for label in trained.labels if label != NONE and label not in known)
        known |= {label: GestureInfo(label, "trained", "A label of your trained model", True) for label in labels}
    for entry in read_index(folder).gestures:
        if entry.examples and entry.name not in known:
            known[entry.name] = GestureInfo(entry.name, "taught", f"A {entry.kind} of your own", entry.kind == "pose")
    return known


def gesture_files(model: Path | None, folder: Path) -> list[Stamp | None]:
    """Differs once a file behind the gestures has changed, so that the daemon loads them again. Asked often."""
    return [stamp(index_path(folder)), stamp(folder / model) if model else None]


def trained_model(model: Path | None, folder: Path) -> "KathModel | PoseReader | None":
    return _loaded(folder / model, stamp(folder / model)) if model else None


@lru_cache(maxsize=1)
def _loaded(path: Path, _: Stamp | None) -> "KathModel | PoseReader":
    from pipelines.files.models import load_model

    return load_model(path)
