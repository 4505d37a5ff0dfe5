"""From the stored recordings to a model. Only a gesture that has changed is learned again."""

import logging
from collections.abc import Sequence
from pathlib import Path
from weakref import WeakValueDictionary

from daemon.gestures.clips import unpack
from daemon.gestures.index import StoredClip, StoredGesture, index_path, read_index
from pipelines.classifiers.taught.gesture import TaughtGesture
from pipelines.classifiers.taught.hands import HandPair
from pipelines.classifiers.taught.repertoire import Repertoire
from pipelines.core.errors import InputError

log = logging.getLogger(__name__)

_in_use: WeakValueDictionary[tuple[Path, StoredGesture], TaughtGesture] = WeakValueDictionary()


def read_shot(folder: Path, clip: StoredClip) -> HandPair | None:
    """None for a file that cannot be used: it must not take the other gestures with it."""
    path = folder / clip.file
    try:
        shot = HandPair.of(unpack(path.read_bytes(), str(path)))
    except (InputError, OSError) as error:
        log.warning("An example is left out: %s", error)
        return None
    return shot if shot.track.seen.any() else None


def lesson_of(folder: Path, entry: StoredGesture) -> TaughtGesture:
    def shots(clips: Sequence[StoredClip]) -> dict[str, HandPair]:
        return {clip.id: shot for clip in clips if (shot := read_shot(folder, clip))}

    if not (lesson := _in_use.get((folder, entry))):
        examples = shots(entry.examples)
        mistakes = tuple(shots(entry.mistakes).values())
        lesson = TaughtGesture(entry.name, tuple(examples.values()), mistakes, entry.kind, tuple(examples))
        if len(examples) + len(mistakes) == len(entry.clips):
            _in_use[folder, entry] = lesson
    return lesson


def read_repertoire(config_folder: Path) -> Repertoire:
    folder = index_path(config_folder).parent
    return Repertoire([lesson_of(folder, entry) for entry in read_index(config_folder).gestures])
