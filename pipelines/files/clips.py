"""Examples with their hands tracked: what any method is trained on and asked about."""

import math
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

import cv2

from pipelines.classifiers.model import Answer, Model, Photo
from pipelines.core.errors import InputError
from pipelines.core.frame import UPRIGHT, Frame, Mount
from pipelines.core.sighting import Picture, Sighting
from pipelines.features.raised import raised_hands
from pipelines.files.datasets import Example, read_boxes
from pipelines.files.datasets.example import is_photo
from pipelines.files.inputs import footage_seconds, open_input, track_clip
from pipelines.files.models import DEFAULT
from pipelines.files.photos import read_photo
from pipelines.files.recording import is_recording
from pipelines.tracking.clip import clip_sized
from pipelines.tracking.settings import TrackingSettings

FRAMES_JUDGED = 5  # of a video, by a method that judges pictures
MAX_SECONDS, MAX_FRAMES = 7200.0, 250_000  # of one clip, all of which is held in memory


@dataclass(frozen=True, slots=True)
class TrackedClip:
    example: Example
    sightings: Sequence[Sighting]
    photos: Sequence[Photo] = ()  # only if pictures were asked for

    @property
    def has_hand(self) -> bool:
        return any(sighting.hands for sighting in self.sightings)


def track_examples(
    examples: Iterable[Example], *, pictures: bool, mount: Mount = UPRIGHT, settings: TrackingSettings | None = None
) -> Iterator[TrackedClip]:
    """A continuous video is decoded once for all its parts."""
    for (path, _), group in groupby(examples, key=lambda one: (one.path, one.span is None and id(one))):
        parts = sorted(group, key=lambda part: part.span or ())
        if pictures and is_recording(path):
            raise InputError(f"{path} is a recording, which holds no pictures. Only {DEFAULT} can judge it")
        again = _split(parts, mount)
        for example, items in _split(parts, mount):
            _check_length(0.0 if example.span else footage_seconds(path, example.fps), path)
            sightings = track_clip(_within_limits(items, path), settings=settings)
            yield TrackedClip(example, sightings, _photos(example, sightings, again, mount) if pictures else ())


def _check_length(seconds: float, path: Path, frames: int = 0) -> None:
    if seconds > MAX_SECONDS or frames > MAX_FRAMES:
        limit = f"{MAX_SECONDS / 3600:g} hours or {MAX_FRAMES:,} frames"
        raise InputError(f"{path} is over the limit of {limit} for one clip; `handcue replay` takes longer ones")


def _within_limits(items: Iterator[Frame | Sighting], path: Path) -> Iterator[Frame | Sighting]:
    start = math.inf
    for count, item in enumerate(items, 1):
        start = min(start, item.t)
        _check_length(item.t - start, path, count)
        yield item


def _split(parts: Sequence[Example], mount: Mount) -> Iterator[tuple[Example, Iterator[Frame | Sighting]]]:
    items = open_input(parts[0].path, parts[0].fps, mount)
    spans = [part.span for part in parts if part.span]
    if not spans:
        yield parts[0], items
        return

    def part_of(item: Frame | Sighting) -> int | None:
        t = item.t + 1e-3  # clear of the rounding of a frame's time
        place = bisect_right(spans, t, key=lambda span: span[0]) - 1
        return place if place >= 0 and t < spans[place][1] else None

    yield from ((parts[place], within) for place, within in groupby(items, part_of) if place is not None)


def _photos(
    example: Example,
    sightings: Sequence[Sighting],
    again: Iterator[tuple[Example, Iterator[Frame | Sighting]]],
    mount: Mount,
) -> list[Photo]:
    hands = {seen.t: hand for seen, hand in zip(sightings, raised_hands(sightings), strict=True) if hand}
    if is_photo(example.path):
        return [
            Photo(
                lambda: mount.undo(read_photo(example.path)),
                hands.get(sightings[0].t),
                example.label,
                read_boxes(example),
            )
        ]
    times = list(hands)  # a pose is held in the middle of its clip
    middle = times[len(times) // 4 : len(times) - len(times) // 4]
    chosen = set(middle[:: len(middle) // FRAMES_JUDGED + 1])
    return [
        Photo(partial(_unpacked, _packed(frame, sightings[0])), hands[frame.t], example.label)
        for frame in next(again)[1]
        if frame.t in chosen and isinstance(frame, Frame)
    ]


def _packed(frame: Frame, seen: Sighting) -> bytes:
    """At the size at which it was tracked."""
    as_tracked = frame if frame.size == (seen.width, seen.height) else clip_sized(frame)
    return cv2.imencode(".jpg", as_tracked.picture())[1].tobytes()


def _unpacked(jpeg: bytes) -> Picture:
    return Frame.of_jpeg(0, jpeg).picture()


def judge(model: Model, clip: TrackedClip, among: Collection[str] | None = None) -> Answer:
    return model.judge(clip.sightings, among, clip.photos)
