"""The gestures that mappings may name: the built-in ones, a trained model's labels, and the taught ones."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from daemon.gestures.index import index_path, read_index
from daemon.system.files import Stamp, stamp
from pipelines.core.vocabulary import DRAGS, MOTIONS, PAD, POSES
from pipelines.files.models import model_labels


@dataclass(frozen=True)
class GestureInfo:
    name: str
    kind: Literal["motion", "pose", "drag", "pad", "trained", "taught"]
    description: str
    held: bool  # a pose
    wakes: bool  # it can be the waking pose
    seen: bool  # false if the model in use cannot recognise it from a camera


def known_gestures(model: Path | None, folder: Path) -> dict[str, GestureInfo]:
    """`model` is the config's `recognition.model`, and `folder` the config's."""
    heads = _labels(folder / model, stamp(folder / model)) if model else {}
    # A trained model replaces the built-in poses, the built-in motions, or both. Pictures are not read while asleep.
    seen = {*heads.get("poses", heads.get("classes", POSES)), *heads.get("streams", MOTIONS)}
    known = {name: GestureInfo(name, "motion", how, False, False, name in seen) for name, how in MOTIONS.items()}
    known |= {name: GestureInfo(name, "pose", how, True, True, name in seen) for name, how in POSES.items()}
    known |= {name: GestureInfo(name, "drag", how, False, False, "fist" in seen) for name, how in DRAGS.items()}
    known |= {name: GestureInfo(name, "pad", how, False, False, "one" in seen) for name, how in PAD.items()}
    for label in sorted(set().union(*heads.values()) - known.keys()):
        wakes = label in heads.get("poses", ())
        known[label] = GestureInfo(label, "trained", "A label of your trained model", True, wakes, label in seen)
    for entry in read_index(folder).gestures:
        if entry.examples and entry.name not in known:
            held = entry.kind == "pose"
            known[entry.name] = GestureInfo(entry.name, "taught", f"A {entry.kind} of your own", held, held, True)
    return known


def gesture_files(model: Path | None, folder: Path) -> list[Stamp | None]:
    """Differs once a file behind the gestures has changed, so that the daemon loads them again. Asked often."""
    return [stamp(index_path(folder)), stamp(folder / model) if model else None]


@lru_cache(maxsize=1)
def _labels(path: Path, _: Stamp | None) -> dict[str, set[str]]:
    return model_labels(path)
