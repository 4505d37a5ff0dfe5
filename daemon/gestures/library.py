"""Changes to the taught gestures, by the daemon and the command line alike.

Recordings are written first and never altered, and the index is then replaced in one step. A kill at any moment
leaves the old gestures or the new.
"""

import secrets
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from daemon.errors import UserError
from daemon.gestures.clips import Packed, unpack
from daemon.gestures.index import Index, Kind, StoredClip, StoredGesture, clean_name, index_path, read_index
from daemon.gestures.learning import lesson_of
from daemon.spelling import folded
from daemon.system.files import folder_lock, make_private_folder, write_atomically
from pipelines.classifiers.taught.gesture import TaughtGesture
from pipelines.core.errors import InputError
from pipelines.core.sighting import Sighting
from pipelines.core.vocabulary import GESTURES, STEERING


class Addition(NamedTuple):
    name: str
    examples: Sequence[Packed]
    mistakes: Sequence[Packed]
    kind: Kind | None  # if the user chose one


class NotFoundError(UserError):
    """No gesture or example has that id."""


def _merged(old: Sequence[StoredClip], new: Sequence[Packed]) -> tuple[StoredClip, ...]:
    return tuple({clip.id: clip for clip in (*old, *(packed.clip for packed in new))}.values())


def _check_teachable(name: str) -> None:
    if folded(name) in map(folded, STEERING):
        raise UserError(f"'{name}' is a drag or a step of the pad, which cannot be taught; choose another name")


class Library:
    """`labels` are the gestures that exist untaught. `wake_gesture` has to stay a pose."""

    def __init__(self, config_folder: Path, labels: Collection[str] = GESTURES, wake_gesture: str = "") -> None:
        self.config_folder, self.folder = config_folder, index_path(config_folder).parent
        self.labels = labels
        self._wake_gesture = wake_gesture

    @property
    def entries(self) -> tuple[StoredGesture, ...]:
        return read_index(self.config_folder).gestures

    def entry(self, entry_id: str) -> StoredGesture:
        if entry := next((entry for entry in self.entries if entry.id == entry_id), None):
            return entry
        raise NotFoundError(f"there is no taught gesture with the id '{entry_id[:60]}'")

    def clip(self, entry: StoredGesture, clip_id: str) -> StoredClip:
        if clip := next((clip for clip in entry.clips if clip.id == clip_id), None):
            return clip
        raise NotFoundError(f"'{entry.name}' has no example with the id '{clip_id[:60]}'")

    def read(self, clip: StoredClip) -> list[Sighting]:
        try:
            return unpack((self.folder / clip.file).read_bytes(), clip.file)
        except FileNotFoundError:
            raise InputError(f"{clip.file} is missing") from None

    def spelled(self, typed: str) -> str:
        """The name of the gesture that is meant, whether or not it exists yet."""
        name, names = clean_name(typed), (*self.labels, *(entry.name for entry in self.entries))
        return name if name in names else next((known for known in names if folded(known) == folded(name)), name)

    def add(
        self, name: str, examples: Sequence[Packed] = (), mistakes: Sequence[Packed] = (), kind: Kind | None = None
    ) -> StoredGesture:
        return self.add_all([Addition(name, examples, mistakes, kind)])[0]

    def add_all(self, additions: Sequence[Addition]) -> list[StoredGesture]:
        """All are added, or none."""
        with folder_lock(self.config_folder):
            entries = {folded(entry.name): entry for entry in self.entries}
            for typed, examples, mistakes, kind in additions:
                name = self.spelled(typed)
                if folded(name) not in entries:
                    _check_teachable(name)
                old = entries.get(folded(name)) or StoredGesture(id=secrets.token_hex(8), name=name, kind="motion")
                clips = {"examples": _merged(old.examples, examples), "mistakes": _merged(old.mistakes, mistakes)}
                chosen = {"kind": kind, "kind_chosen": True} if kind else {}
                new = old.model_copy(update=clips | chosen)
                Index(gestures=(new,)).check_limits()  # before the slow part
                entries[folded(name)] = self._with_kind(new, lesson_of(self.folder, old), examples) if examples else new
            Index(gestures=tuple(entries.values())).check_limits()
            packed = [one for _, examples, mistakes, _ in additions for one in (*examples, *mistakes)]
            self._save(list(entries.values()), packed)
            return [entries[folded(self.spelled(addition.name))] for addition in additions]

    def _with_kind(self, entry: StoredGesture, old: TaughtGesture, examples: Sequence[Packed]) -> StoredGesture:
        if entry.name == self._wake_gesture:
            return entry.model_copy(update={"kind": "pose", "kind_chosen": True})
        shots = (*old.shots, *(packed.shot for packed in examples))
        return entry.model_copy(
            update={"kind": TaughtGesture(entry.name, shots, asked=entry.kind if entry.kind_chosen else None).kind}
        )

    def remove(self, entry_id: str, clip_id: str | None, unmap: Callable[[str], None]) -> None:
        """One clip, or with None all of them. `unmap` is called first if the gesture is about to be no more."""
        with folder_lock(self.config_folder):
            entry = self.entry(entry_id)
            gone = entry.clips if clip_id is None else (self.clip(entry, clip_id),)
            examples, mistakes = (
                tuple(c for c in clips if c not in gone) for clips in (entry.examples, entry.mistakes)
            )
            if not examples and entry.name not in self.labels:
                unmap(entry.name)
                mistakes = ()
            left = entry.model_copy(update={"examples": examples, "mistakes": mistakes})
            self._save(
                [left if one.id == entry_id else one for one in self.entries if one.id != entry_id or left.clips]
            )

    def rename(self, entry_id: str, typed: str, remap: Callable[[str, str], None]) -> StoredGesture:
        """While `remap` changes the config, both names exist, so that the config is valid at every moment."""
        with folder_lock(self.config_folder):
            before, entry, name = self.entries, self.entry(entry_id), clean_name(typed)
            if entry.name in self.labels:
                raise UserError(f"'{entry.name}' is built in, and keeps its name")
            if (taken := self.spelled(name)) != entry.name and taken in (*self.labels, *(one.name for one in before)):
                raise UserError(f"there is already a gesture '{taken}'")
            if name == entry.name:
                return entry
            _check_teachable(name)
            renamed = entry.model_copy(update={"name": name})
            self._save([*before, renamed.model_copy(update={"id": secrets.token_hex(8)})])
            try:
                remap(entry.name, name)
            except Exception:
                self._save(before)
                raise
            self._save([renamed if one.id == entry_id else one for one in before])
            return renamed

    @contextmanager
    def undone_on_error(self) -> Iterator[None]:
        """For additions alone: a removed recording is gone."""
        before = self.entries
        try:
            yield
        except Exception:
            with folder_lock(self.config_folder):
                if self.entries != before:
                    self._save(before)
            raise

    def _save(self, entries: Sequence[StoredGesture], packed: Sequence[Packed] = ()) -> None:
        index, before = Index(gestures=tuple(entries)), read_index(self.config_folder).files
        make_private_folder(self.folder)
        try:
            for one in packed:
                write_atomically(self.folder / one.clip.file, one.data)
            write_atomically(index_path(self.config_folder), index.as_bytes())
        finally:
            for file in (before | index.files) - read_index(self.config_folder).files:
                (self.folder / file).unlink(missing_ok=True)
