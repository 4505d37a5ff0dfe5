"""YOLO-format box files: one .txt for each photo, with a line `class x y width height` for each hand."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from pipelines.core.box import Box
from pipelines.core.errors import InputError
from pipelines.core.vocabulary import NONE
from pipelines.files.datasets.example import Example, is_photo, read_lines

NAME_FILES = ("classes.txt", "obj.names", "classes.names", "data.yaml")
NAMES_WITHIN = 3  # folders above a box file
_SPLITS = {"train": "train", "val": "test", "valid": "test", "test": "test"}


def read_boxed_photos(folder: Path) -> list[Example]:
    """A set that has only photos and box files. A photo's label is that of its largest box."""
    named = any((place / name).is_file() for place in (folder, folder / "labels") for name in NAME_FILES)
    if not (named or (folder / "labels").is_dir() or any(map(_box_file, filter(is_photo, folder.iterdir())))):
        return []
    examples = []
    for photo in sorted(filter(is_photo, folder.rglob("[!.]*"))):
        if path := _box_file(photo):
            boxes = _parse(path)
            label = max(boxes, key=lambda box: box.width * box.height).label if boxes else NONE
            split = next((_SPLITS[part] for part in photo.relative_to(folder).parts if part in _SPLITS), "")
            examples.append(Example(photo, label, split=split))
    return examples


def read_boxes(example: Example) -> list[Box] | None:
    """None if the photo has no box file. If no box bears the photo's label, as when all say "hand", all take it."""
    if (path := _box_file(example.path)) is None:
        return None
    boxes = _parse(path)
    named = any(box.label == example.label for box in boxes)
    return boxes if named else [replace(box, label=example.label) for box in boxes]


def _parse(path: Path) -> list[Box]:
    """Without a file of class names, a class is named by its number."""
    names = _class_names(path.parent)
    boxes = []
    for line, text in enumerate(read_lines(path), 1):
        if not text.strip() or text.lstrip().startswith("#"):
            continue
        try:
            number, x, y, width, height = map(float, text.split())
        except ValueError:
            raise InputError(f"{path}, line {line}: expected five numbers, class x y width height") from None
        if not (0 <= x <= 1 and 0 <= y <= 1 and 0 < width <= 1 and 0 < height <= 1):
            raise InputError(f"{path}, line {line}: x, y, width and height are fractions of the picture, from 0 to 1")
        if names and number not in range(len(names)):
            raise InputError(f"{path}, line {line}: class {number:g} is not one of the {len(names)} named, from 0")
        boxes.append(Box(names[int(number)] if names else f"{number:g}", x, y, width, height))
    return boxes


def _box_file(photo: Path) -> Path | None:
    """Beside the photo, as Darknet has it, or in labels/ where the photo is in images/."""
    beside = photo.with_suffix(".txt")
    apart = [p.with_name("labels") / beside.relative_to(p) for p in photo.parents if p.name == "images"]
    return next((path for path in (beside, *apart) if path.is_file()), None)


@lru_cache(maxsize=64)
def _class_names(folder: Path) -> tuple[str, ...]:
    places = (folder, *folder.parents)[:NAMES_WITHIN]
    path = next((place / name for place in places for name in NAME_FILES if (place / name).is_file()), None)
    if path is None:
        return ()
    if path.suffix != ".yaml":
        return tuple(line.strip() for line in read_lines(path) if line.strip())
    import yaml

    try:
        names = yaml.load("".join(read_lines(path)), yaml.BaseLoader)["names"]
    except (KeyError, RecursionError, TypeError, yaml.YAMLError):
        names = None
    if isinstance(names, dict):
        names = [names.get(str(number)) for number in range(len(names))]
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise InputError(f"{path} needs `names:`, a list of the classes")
    return tuple(names)
