"""handcue's own two layouts: a folder with index.csv, or one with a subfolder for each label."""

from pathlib import Path

from pipelines.core.errors import InputError
from pipelines.files.datasets.example import Example, is_photo, read_lines, read_rows, visible

INDEX = "index.csv"
HEADER_WITHIN = 20  # lines; a spreadsheet may have a title above its header
_NOTES = frozenset({"", ".csv", ".json", ".md", ".txt", ".xml"})  # suffixes of files that sit beside the examples


def read_index(folder: Path) -> list[Example]:
    index = folder / INDEX
    if not index.is_file():
        return []
    lines = read_lines(index)
    start, delimiter, header = _find_header(index, lines)
    examples: dict[Path, Example] = {}
    for line, cells in read_rows(index, lines, delimiter):
        if line <= start or cells[0].startswith("#") or [cell.lower() for cell in cells] == header:
            continue
        row = dict(zip(header, cells, strict=False))
        for column in ("path", "label"):
            if not row.get(column):
                raise InputError(f"{index}, line {line}: the {column} is empty")
        if any(cells[len(header) :]):
            raise InputError(f"{index}, line {line}: more cells than the header. Quote any that holds {delimiter!r}")
        path = folder / row["path"].replace("\\", "/")
        if not path.exists():
            raise InputError(f"{index}, line {line}: {path} does not exist")
        example = Example(path, row["label"], row.get("person", ""))
        if examples.setdefault(path, example) != example:
            raise InputError(f"{index}, line {line}: {row['path']} is listed already, with another label or person")
    if not examples:
        raise InputError(f"{index} lists no examples")
    return list(examples.values())


def _find_header(index: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    for delimiter in ",;\t|":
        for line, cells in read_rows(index, lines[:HEADER_WITHIN], delimiter):
            header = [cell.lower() for cell in cells]
            if "path" in header and "label" in header:
                for column in ("path", "label", "person"):
                    if header.count(column) > 1:
                        raise InputError(f"{index}, line {line}: there are two columns named {column}")
                return line, delimiter, header
    raise InputError(f"{index} needs a header line with the columns path,label,person")


def read_label_folders(folder: Path) -> list[Example]:
    """Within a label's folder each file is an example, and so is each folder of frames."""
    return [
        Example(entry, label.name)
        for label in visible(folder)
        if label.is_dir()
        for entry in visible(label)
        if (any(map(is_photo, entry.iterdir())) if entry.is_dir() else entry.suffix.lower() not in _NOTES)
    ]
