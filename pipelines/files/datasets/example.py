"""What a data set is made of, and the reading that every layout shares."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pipelines.core.errors import InputError

MAX_LIST_BYTES = 64 << 20  # Jester's training list, 118,562 clips, is 3 MB
PHOTO_SUFFIXES = frozenset(
    {".avif", ".bmp", ".heic", ".heif", ".hif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
)


@dataclass(frozen=True, slots=True)
class Example:
    path: Path  # a video, a photo, a folder of frames or a recording
    label: str
    person: str = ""  # empty when the set does not say
    fps: float | None = None  # where the set's layout fixes it
    span: tuple[float, float] | None = None  # seconds; the part of a continuous video that shows this label
    split: str = ""  # "train" or "test", where the set has an official split


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES


def visible(folder: Path) -> list[Path]:
    """A folder's entries in order, without the hidden ones and the litter that file managers and zip tools add."""
    litter = {"thumbs.db", "desktop.ini", "__macosx", "@eadir"}
    return sorted(p for p in folder.iterdir() if not p.name.startswith(".") and p.name.lower() not in litter)


def read_lines(path: Path) -> list[str]:
    if path.stat().st_size > MAX_LIST_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_LIST_BYTES >> 20} MB for a list")
    try:
        return path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8)") from None


def read_rows(path: Path, lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds anything, trimmed, with its line number."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from None
