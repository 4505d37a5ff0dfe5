"""Tracking a whole clip: forward, then backward from wherever a hand was found, so as to catch it arriving."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby, islice

import numpy as np

from pipelines.core.frame import BadFrameError, Frame
from pipelines.core.sighting import Floats, Hand, Sighting
from pipelines.tracking.networks import both_detectors
from pipelines.tracking.photo import find_in_photo
from pipelines.tracking.scene import smoothed
from pipelines.tracking.settings import TrackingSettings
from pipelines.tracking.tracker import Plan, Tracker

MIN_INTERVAL = 1 / 40  # s; a faster video is thinned out
MAX_HELD_PIXELS = 100_000_000  # a longer clip is tracked in parts: 11 s of 640x480 at 30 fps
MAX_FRAME_PIXELS = 1920 * 1200  # a larger video is halved; a hand on the sofa is still 75 px long
ROOM_FRAMES = 15  # whose median is taken for the room

_FORWARD = Plan(awake=True, search_rate=40, thorough=True)
_BACKWARD = Plan(awake=True, search_rate=25, thorough=True)
_NAMING = Plan(awake=True, allowance=0, thorough=True)


def track_frames(frames: Iterable[Frame], settings: TrackingSettings) -> list[Sighting]:
    full, lite = both_detectors(settings.models)
    naming = Tracker(full, settings)
    sightings: list[Sighting] = []
    for part in _parts(frames):
        if len(part) == 1 and not sightings:
            hands = tuple(Hand(points, number) for number, points in enumerate(find_in_photo(part[0], settings)))
            sightings.append(Sighting(part[0].t, *part[0].size, hands))
            continue
        room = np.median([smoothed(frame) for frame in part[:: len(part) // ROOM_FRAMES + 1]], axis=0)
        forward, backward = Tracker(lite, settings), Tracker(full, settings)
        for tracker in (forward, backward, naming):
            tracker.restart(room)
        found = [_points(forward.look(frame, _FORWARD)) for frame in part]
        for number, frame in reversed(list(enumerate(part))):
            found[number] = _points(backward.look(frame.at(-frame.t), _BACKWARD, found[number]))
        sightings += [naming.look(frame, _NAMING, hands) for frame, hands in zip(part, found, strict=True)]
        part.clear()  # before the next is read
    return sightings


def _points(sighting: Sighting) -> list[Floats]:
    return [hand.points for hand in sighting.hands]


def clip_sized(frame: Frame) -> Frame:
    by = 1
    while math.prod(frame.size) > MAX_FRAME_PIXELS * by**2:
        by *= 2
    return Frame.of_picture(frame.t, frame.shrunk(by)) if by > 1 else frame


def _parts(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    """Runs of frames of one size that fit in memory."""
    usable = _usable(frames)
    if len(start := list(islice(usable, 2))) == 1:  # a photo keeps all its detail
        yield start
        return
    for (width, height), run in groupby(chain(start, usable), key=lambda frame: frame.size):
        length = max(2, MAX_HELD_PIXELS // (width * height))
        for _, part in groupby(enumerate(run), key=lambda numbered: numbered[0] // length):
            yield [clip_sized(frame) for _, frame in part]


def _usable(frames: Iterable[Frame]) -> Iterator[Frame]:
    before = -np.inf
    for frame in frames:
        if frame.t - before >= MIN_INTERVAL:
            with suppress(BadFrameError):
                frame.picture()
                before = frame.t
                yield frame
