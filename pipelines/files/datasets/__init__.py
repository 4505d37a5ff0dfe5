"""Labelled examples on disk, in any of the layouts that people have them in."""

import unicodedata
from pathlib import Path

from pipelines.core.errors import InputError
from pipelines.files.datasets.boxes import read_boxed_photos, read_boxes
from pipelines.files.datasets.example import Example
from pipelines.files.datasets.index import INDEX, read_index, read_label_folders
from pipelines.files.datasets.official import read_ipn, read_jester

__all__ = ["Example", "read_boxes", "read_dataset"]

MAX_LABELS = 1000
MAX_LABEL_LENGTH = 64  # characters
_LAYOUTS = (read_index, read_ipn, read_jester, read_boxed_photos, read_label_folders)  # the first that fits is used


def read_dataset(folder: Path) -> list[Example]:
    if folder.name == INDEX and folder.is_file():
        folder = folder.parent
    try:
        if not folder.is_dir():
            raise InputError(f"The data set {folder} {'is not a folder' if folder.exists() else 'does not exist'}")
        examples = next(filter(None, (read(folder) for read in _LAYOUTS)), None)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}") from error
    if examples is None:
        raise InputError(f"{folder} is not a data set: it needs {INDEX}, or a subfolder of examples for each label")
    _check_labels(folder, examples)
    return examples


def _check_labels(folder: Path, examples: list[Example]) -> None:
    labels = sorted({example.label for example in examples})
    if len(labels) > MAX_LABELS:
        raise InputError(f"{folder} has {len(labels)} labels; the limit is {MAX_LABELS}")
    for label in labels:
        if len(label) > MAX_LABEL_LENGTH or any(unicodedata.category(letter) == "Cc" for letter in label):
            raise InputError(
                f"{folder}: the label {label[:80]!r} is not one line of {MAX_LABEL_LENGTH} letters at most"
            )
    for kind, names in (("labels", labels), ("people", sorted({example.person for example in examples}))):
        spellings: dict[str, str] = {}
        for name in names:
            if (other := spellings.setdefault(name.casefold(), name)) != name:
                raise InputError(f"{folder}: the {kind} {other!r} and {name!r} differ only in case. Rename one")
