"""IPN Hand and Jester as their authors distribute them, with labels renamed to handcue's gestures.

Both sets, like handcue, name left and right as the person gesturing sees them, so no side is swapped.
"""

from pathlib import Path

from pipelines.core.errors import InputError
from pipelines.core.vocabulary import NONE
from pipelines.files.datasets.example import Example, read_lines, read_rows

IPN_FPS = 30.0
IPN_LISTS = {"Annot_TrainList.txt": "train", "Annot_TestList.txt": "test"}
IPN_LABELS = {
    "D0X": NONE,
    "B0A": "one",
    "B0B": "two",
    "G01": "click",
    "G02": "click_two",
    "G03": "swipe_up",
    "G04": "swipe_down",
    "G05": "swipe_left",
    "G06": "swipe_right",
    "G07": "open_twice",
    "G08": "double_click",
    "G09": "double_click_two",
    "G10": "zoom_in",
    "G11": "zoom_out",
}

JESTER_FPS = 12.0
JESTER_LISTS = {"jester-v1-train.csv": "train", "jester-v1-validation.csv": "test"}  # its test list has no labels
JESTER_FRAMES = "20bn-jester-v1"
JESTER_LABELS = {
    "Swiping Left": "swipe_left",
    "Swiping Right": "swipe_right",
    "Swiping Up": "swipe_up",
    "Swiping Down": "swipe_down",
    "Sliding Two Fingers Left": "slide_left",
    "Sliding Two Fingers Right": "slide_right",
    "Sliding Two Fingers Up": "slide_up",
    "Sliding Two Fingers Down": "slide_down",
    "Pushing Hand Away": "push",
    "Pulling Hand In": "pull",
    "Zooming In With Full Hand": "open",
    "Zooming Out With Full Hand": "close",
    "Zooming In With Two Fingers": "zoom_in",
    "Zooming Out With Two Fingers": "zoom_out",
    "Rolling Hand Forward": "roll_forward",
    "Rolling Hand Backward": "roll_backward",
    "Shaking Hand": "wave",
    "Stop Sign": "palm",
    "Thumb Up": "thumb_up",
    "Thumb Down": "thumb_down",
    "No gesture": NONE,
    "Doing other things": NONE,
    # Not built in. Turning twists the wrist, so it is not circle_cw.
    "Pushing Two Fingers Away": "push_two",
    "Pulling Two Fingers In": "pull_two",
    "Turning Hand Clockwise": "turn_cw",
    "Turning Hand Counterclockwise": "turn_ccw",
    "Drumming Fingers": "drum",
}


def read_ipn(folder: Path) -> list[Example]:
    """Each annotated part of each video that is present: the set comes in five archives, and some will do."""
    lists = _find_lists(folder, IPN_LISTS)
    if not lists:
        return []
    frames = {path.name: path for pattern in ("frames*/*", "frames*/frames/*") for path in folder.glob(pattern)}
    films = {
        path.stem: path
        for pattern in ("*", "videos*/*", "videos*/videos/*")
        for path in folder.glob(pattern)
        if path.suffix.lower() in {".avi", ".mp4"}
    }
    videos = frames | films
    examples = []
    for path, split in lists:
        for line, cells in read_rows(path, read_lines(path), ","):
            try:
                name, code, _, first, last, *_ = cells
                label, span = IPN_LABELS[code], ((int(first) - 1) / IPN_FPS, int(last) / IPN_FPS)  # frames count from 1
            except (KeyError, ValueError):
                raise InputError(f"{path}, line {line}: expected video,label,id,t_start,t_end,frames") from None
            if name in videos:
                person = "_".join(name.split("_")[:2])  # 1CM1_4_R__229 is video 229, of subject 1CM1_4
                examples.append(Example(videos[name], label, person, IPN_FPS, span, split))
    if not examples:
        raise InputError(f"{folder} has IPN Hand's annotations but none of its videos, in videos/ or frames/")
    return examples


def read_jester(folder: Path) -> list[Example]:
    """Each listed clip that is present. Jester does not say who performs a clip."""
    lists = _find_lists(folder, JESTER_LISTS)
    if not lists:
        return []
    root = folder / JESTER_FRAMES if (folder / JESTER_FRAMES).is_dir() else folder
    present = {path.name for path in root.iterdir()}
    examples = []
    for path, split in lists:
        for line, cells in read_rows(path, read_lines(path), ";"):
            if len(cells) < 2 or cells[1] not in JESTER_LABELS:
                raise InputError(f"{path}, line {line}: expected a clip's number, a semicolon and a Jester label")
            if cells[0] in present:
                examples.append(Example(root / cells[0], JESTER_LABELS[cells[1]], fps=JESTER_FPS, split=split))
    if not examples:
        raise InputError(f"{folder} has Jester's lists but none of its clips, in {JESTER_FRAMES}/")
    return examples


def _find_lists(folder: Path, splits: dict[str, str]) -> list[tuple[Path, str]]:
    """Lists sit in the set's folder or one below it, such as annotations/."""
    found = ((next(folder.glob(name), None) or next(folder.glob(f"*/{name}"), None), s) for name, s in splits.items())
    return [(path, split) for path, split in found if path]
