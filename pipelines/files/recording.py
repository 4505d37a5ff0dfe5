"""Recordings: landmarks, body points and motion, one JSON object a line, and no pictures."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np

from pipelines.core.errors import InputError
from pipelines.core.sighting import Body, Floats, Hand, Motion, Sighting
from pipelines.tracking.identity import Identities

VERSION = 1
MAX_LINE = 1 << 16  # characters; a frame with two hands takes about 1,100
MAX_FRAMES = 5_000_000  # 46 hours at 30 fps
MAX_HANDS = 16  # in one frame
MAX_SIDE = 32_768  # px
MAX_COORDINATE = 10.0  # picture widths; the fingers of a hand at the edge lie a little outside 0 to 1
MAX_SPEED = 1e4  # picture widths a second
MAX_TIME = 1e11  # s; Unix time fits


def is_recording(path: Path) -> bool:
    return path.name.lower().endswith((".jsonl", ".jsonl.gz"))


def read_recording(path: Path | str) -> Iterator[Sighting]:
    """Hands that have no id in the file are given one."""
    path = Path(path)
    try:
        with _open(path, "r", "utf-8-sig") as file:
            yield from parse_recording(iter(lambda: file.readline(MAX_LINE + 1), ""), str(path))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not a recording: it is not UTF-8 text") from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is damaged, cut short or not compressed with gzip: {error}") from None


def write_recording(path: Path | str, sightings: Iterable[Sighting]) -> None:
    """Frames are written as they come, so an interrupted recording keeps what it has. With none, nothing is written."""
    lines = recording_lines(sightings)
    header = next(lines)
    with _open(Path(path), "w", "utf-8") as file:
        file.writelines(chain([header], lines))


def recording_lines(sightings: Iterable[Sighting]) -> Iterator[str]:
    sightings = iter(sightings)
    if (first := next(sightings, None)) is None:
        raise InputError("there are no frames to record")
    yield json.dumps({"handcue_recording": VERSION, "width": first.width, "height": first.height}) + "\n"
    for sighting in chain([first], sightings):
        width, height = sighting.width, sighting.height
        scale = (width, height, width)
        frame: dict[str, Any] = {
            "t": round(sighting.t, 4),
            "hands": [_hand_record(hand, scale) for hand in sighting.hands],
        }
        if sighting.bodies:
            frame["bodies"] = [
                {"id": body.id, "points": (body.points / (width, height, 1)).round(4).tolist()}
                for body in sighting.bodies
            ]
        if motion := sighting.motion:
            scales = _motion_scales(width, height)
            frame["motion"] = {name: round(float(getattr(motion, name)) / by, 5) for name, by in scales.items()}
        yield json.dumps(frame, separators=(",", ":")) + "\n"


def parse_recording(lines: Iterable[str], name: str) -> Iterator[Sighting]:
    """`name` says in messages where the lines came from."""
    size: tuple[int, int] | None = None
    identities = Identities()
    before = -MAX_TIME
    for number, line in enumerate(lines, start=1):
        try:
            if number > MAX_FRAMES:
                raise ValueError(f"over the limit of {MAX_FRAMES:,} frames")
            if len(line) > MAX_LINE:
                raise ValueError(f"over the limit of {MAX_LINE:,} characters in a line")
            if not line.strip():
                continue
            if size is None:
                size = _header(_record(line))
                continue
            sighting = _frame(_record(line), size, identities)
            if sighting.t < before:
                raise ValueError(f"time runs backward, from {before} to {sighting.t}")
        except ValueError as error:
            raise InputError(f"{name}, line {number}: {error}") from None
        before = sighting.t
        yield sighting
    if size is None:
        raise InputError(f"{name} is empty")


def _open(path: Path, mode: str, encoding: str) -> IO[str]:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "wt" if mode == "w" else "rt", encoding=encoding)
    return path.open(mode, encoding=encoding)


def _hand_record(hand: Hand, scale: tuple[int, int, int]) -> dict[str, Any]:
    record: dict[str, Any] = {"id": hand.id, "landmarks": (hand.points / scale).round(5).tolist()}
    if hand.shoulder is not None:
        record["shoulder"] = np.divide(hand.shoulder, scale[:2]).round(4).tolist()
    if hand.owner is not None:
        record["owner"] = hand.owner
    return record


def _motion_scales(width: int, height: int) -> dict[str, int]:
    return {"x": width, "y": height, "vx": width, "vy": height, "radius": width}


def _record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON ({error.msg})") from None
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if not isinstance(record, dict):
        raise ValueError("each line must be a JSON object")
    return record


def _number(record: dict[str, Any], key: str, low: float, high: float) -> float:
    value = record.get(key)
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise ValueError(f"'{key}' must be a number from {low:g} to {high:g}")
    return float(value)


def _header(record: dict[str, Any]) -> tuple[int, int]:
    if "handcue_recording" not in record:
        raise ValueError('a recording starts with {"handcue_recording": 1, "width": ..., "height": ...}')
    if (version := _number(record, "handcue_recording", 1, 1e6)) > VERSION:
        raise ValueError(f"recording format version {version:g} is newer than this handcue's ({VERSION}): upgrade it")
    return round(_number(record, "width", 1, MAX_SIDE)), round(_number(record, "height", 1, MAX_SIDE))


def _frame(record: dict[str, Any], size: tuple[int, int], identities: Identities) -> Sighting:
    t = _number(record, "t", -MAX_TIME, MAX_TIME)
    listed = record.get("hands") or []
    if not isinstance(listed, list) or len(listed) > MAX_HANDS or not all(isinstance(hand, dict) for hand in listed):
        raise ValueError(f"'hands' must be a list of at most {MAX_HANDS} objects")
    points = [_landmarks(hand.get("landmarks"), *size) for hand in listed]
    ids = [hand.get("id") for hand in listed]
    has_ids = all(type(known) is int for known in ids) and len(set(ids)) == len(ids)
    hands = tuple(map(Hand, points, ids)) if has_ids else identities.name(t, points)
    hands = tuple(_owned(hand, each, size) for hand, each in zip(hands, listed, strict=True))
    return Sighting(t, *size, hands, _motion(record.get("motion"), *size), _bodies(record.get("bodies"), *size))


def _optional(listed: Any, shape: tuple[int, ...], scale: tuple[int, ...]) -> Floats | None:
    """In pixels. None for a field that is missing, or that another writer uses in its own way."""
    try:
        points = np.array(listed, float)
    except (TypeError, ValueError, OverflowError):
        return None
    usable = points.shape == shape and np.abs(points).max() <= MAX_COORDINATE
    return np.asarray(points * scale, np.float32) if usable else None


def _owned(hand: Hand, record: dict[str, Any], size: tuple[int, int]) -> Hand:
    if "shoulder" not in record or (shoulder := _optional(record["shoulder"], (2,), size)) is None:
        return hand
    owner = record.get("owner")
    return replace(hand, shoulder=tuple(shoulder.tolist()), owner=owner if type(owner) is int else None)


def _bodies(listed: Any, width: int, height: int) -> tuple[Body, ...]:
    records = (each for each in (listed[:MAX_HANDS] if isinstance(listed, list) else ()) if isinstance(each, dict))
    read = ((_optional(each.get("points"), (11, 3), (width, height, 1)), each.get("id")) for each in records)
    return tuple(Body(points, known) for points, known in read if points is not None and type(known) is int)


def _landmarks(listed: Any, width: int, height: int) -> Floats:
    try:
        points = np.array(listed, float)
    except (TypeError, ValueError, OverflowError):
        points = np.empty(0)
    if points.shape != (21, 3):
        raise ValueError("'landmarks' must be 21 points, each of three numbers")
    if not np.abs(points).max() <= MAX_COORDINATE:
        raise ValueError("'landmarks' must be fractions of the picture's size, from about 0 to 1")
    return np.asarray(points * (width, height, width), np.float32)


def _motion(record: Any, width: int, height: int) -> Motion | None:
    scales = _motion_scales(width, height)
    if not isinstance(record, dict) or not scales.keys() <= record.keys():
        return None  # an optional field, which another writer may use in its own way
    return Motion(**{name: _number(record, name, -MAX_SPEED, MAX_SPEED) * by for name, by in scales.items()})
