"""Export and import: a zip of the index and its recordings."""

import io
import itertools
import zipfile
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from daemon.errors import UserError
from daemon.gestures.clips import Packed, pack, unpack
from daemon.gestures.index import (
    INDEX,
    MAX_INDEX_BYTES,
    MAX_NAME,
    MAX_SECONDS,
    Index,
    StoredClip,
    StoredGesture,
    parse_index,
)
from daemon.gestures.library import Addition, Library
from daemon.spelling import folded
from pipelines.core.errors import InputError

MAX_FILE_BYTES = MAX_INDEX_BYTES  # a stored example takes under 60,000
MAX_FRAMES = 30 * MAX_SECONDS  # in one archive
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)  # what reading a bad zip raises

OnClash = Literal["refuse", "merge", "keep_both"]
ImportOutcome = Literal["added", "merged", "unchanged"]


class NameClashError(UserError):
    """An export has a different gesture under a name that is in use."""


@dataclass(frozen=True)
class Imported:
    entry: StoredGesture
    outcome: ImportOutcome
    exported_as: str


def exported(library: Library, entries: Sequence[StoredGesture], folder: str = "") -> bytes:
    """Recordings that have gone missing are left out."""

    def present(clips: Sequence[StoredClip]) -> tuple[StoredClip, ...]:
        return tuple(clip for clip in clips if (library.folder / clip.file).exists())

    kept = [
        one.model_copy(update={"examples": present(one.examples), "mistakes": present(one.mistakes)}) for one in entries
    ]
    index, data = Index(gestures=tuple(kept)), io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(folder + INDEX, index.as_bytes(), zipfile.ZIP_DEFLATED)
        for file in sorted(index.files):
            archive.writestr(folder + file, (library.folder / file).read_bytes())
    return data.getvalue()


def import_into(library: Library, data: bytes, on_clash: OnClash = "refuse") -> list[Imported]:
    """A zip of the gestures folder serves too."""
    gestures = _read(data, library.labels)
    before = {entry.name: entry for entry in library.entries}
    taken = {*library.labels, *before, *(one.name for one, _ in gestures)}
    additions, clashes = [], []
    for one, addition in gestures:
        name = library.spelled(one.name)
        if name not in library.labels and (same := _already_here(one, addition, before.values())):
            name = same.name
        elif name not in library.labels and name in before and on_clash != "merge":
            clashes.append(f"'{name}'")
            taken.add(name := _numbered(name, taken))
        additions.append(addition._replace(name=name, kind=None if name in before else addition.kind))
    if clashes and on_clash == "refuse":
        raise NameClashError(
            f"you already have a different gesture named {', '.join(clashes)}; "
            "rename yours first, or add ?clash=keep_both or ?clash=merge"
        )
    return [
        Imported(entry, _outcome(before.get(entry.name), entry), one.name)
        for entry, (one, _) in zip(library.add_all(additions), gestures, strict=True)
    ]


def _already_here(one: StoredGesture, addition: Addition, entries: Iterable[StoredGesture]) -> StoredGesture | None:
    """A gesture is known by its id or by any of its examples, since its name may have changed."""
    examples = {clip.id for clip in one.examples} | {packed.clip.id for packed in addition.examples}
    same = [entry for entry in entries if entry.id == one.id or examples & {clip.id for clip in entry.examples}]
    return max(same, key=lambda entry: (entry.id == one.id, entry.name == one.name), default=None)


def _numbered(name: str, taken: Iterable[str]) -> str:
    used = set(map(folded, taken))
    names = (f"{name[: MAX_NAME - 4].rstrip()} {number}" for number in itertools.count(2))
    return next(name for name in names if folded(name) not in used)


def _outcome(old: StoredGesture | None, new: StoredGesture) -> ImportOutcome:
    return "added" if old is None else "unchanged" if old.clips == new.clips else "merged"


def _read(data: bytes, labels: Collection[str]) -> list[tuple[StoredGesture, Addition]]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            reader = ArchiveReader(archive)
            index = parse_index(reader.read(INDEX), INDEX)
            index.check_limits()
            usable = [one for one in index.gestures if one.examples or (one.mistakes and one.name in labels)]
            gestures = [(one, reader.addition(one)) for one in usable]
    except DAMAGE:
        raise InputError("this is not an export of handcue's gestures, or it is damaged") from None
    if not gestures:
        raise InputError("the export holds no gestures")
    return gestures


class ArchiveReader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {info.filename.rpartition("/")[2]: info for info in archive.infolist()}
        self._frames = 0

    def read(self, file: str) -> bytes:
        if not (info := self._members.get(file)):
            raise InputError(f"the export lacks {file}")
        if info.file_size > MAX_FILE_BYTES or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                f"{file} is over the limit of {MAX_FILE_BYTES:,} bytes, or is not compressed in the usual way"
            )
        with self._archive.open(info) as member:
            return member.read(MAX_FILE_BYTES)

    def addition(self, one: StoredGesture) -> Addition:
        kind = one.kind if one.kind_chosen else None
        return Addition(one.name, self._clips(one.examples), self._clips(one.mistakes), kind)

    def _clips(self, clips: Sequence[StoredClip]) -> list[Packed]:
        packed = []
        for clip in clips:
            sightings = unpack(self.read(clip.file), clip.file)
            self._frames += len(sightings)
            if self._frames > MAX_FRAMES:
                raise InputError(f"the export is over the limit of {MAX_FRAMES:,.0f} frames")
            packed.append(pack(sightings, clip.file))
        return packed
