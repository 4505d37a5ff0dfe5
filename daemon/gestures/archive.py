"""Export and import: a zip of the index and its recordings."""

import io
import zipfile
import zlib
from collections.abc import Sequence

from daemon.gestures.clips import Packed, pack, unpack
from daemon.gestures.index import INDEX, MAX_INDEX_BYTES, MAX_SECONDS, Index, StoredClip, StoredGesture, parse_index
from daemon.gestures.library import Library
from pipelines.core.errors import InputError

MAX_FILE_BYTES = MAX_INDEX_BYTES  # a stored example takes under 60,000
MAX_FRAMES = 30 * MAX_SECONDS  # in one archive


def exported(library: Library, entries: Sequence[StoredGesture]) -> bytes:
    """Recordings that have gone missing are left out."""

    def present(clips: Sequence[StoredClip]) -> tuple[StoredClip, ...]:
        return tuple(clip for clip in clips if (library.folder / clip.file).exists())

    kept = [
        one.model_copy(update={"examples": present(one.examples), "mistakes": present(one.mistakes)}) for one in entries
    ]
    index, data = Index(gestures=tuple(kept)), io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(INDEX, index.as_bytes(), zipfile.ZIP_DEFLATED)
        for file in sorted(index.files):
            archive.writestr(file, (library.folder / file).read_bytes())
    return data.getvalue()


def import_into(library: Library, data: bytes) -> list[StoredGesture]:
    """Examples join those of a gesture with the same name. A zip of the gestures folder serves too."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            reader = _Reader(archive)
            index = parse_index(reader.read(INDEX), INDEX)
            additions = [
                (
                    one.name,
                    reader.clips(one.examples),
                    reader.clips(one.mistakes),
                    one.kind if one.kind_chosen else None,
                )
                for one in index.gestures
                if one.examples or (one.mistakes and one.name in library.labels)
            ]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        raise InputError("this is not an export of handcue's gestures, or it is damaged") from None
    if not additions:
        raise InputError("the export holds no gestures")
    return library.add_all(additions)


class _Reader:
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

    def clips(self, clips: Sequence[StoredClip]) -> list[Packed]:
        packed = []
        for clip in clips:
            sightings = unpack(self.read(clip.file), clip.file)
            self._frames += len(sightings)
            if self._frames > MAX_FRAMES:
                raise InputError(f"the export is over the limit of {MAX_FRAMES:,.0f} frames")
            packed.append(pack(sightings, clip.file))
        return packed
