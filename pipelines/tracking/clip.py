"""Tracking a whole clip: forward as the live loop does, then backward into each gap, to catch a hand arriving."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, groupby, islice

import numpy as np

from pipelines.core.frame import BadFrameError, Frame
from pipelines.core.sighting import Attention, Hand, Sighting
from pipelines.tracking.crops import crop_round, palm_length
from pipelines.tracking.finder import PRESENCE, HandFinder
from pipelines.tracking.lookout import Plan
from pipelines.tracking.networks import Networks, both_detectors
from pipelines.tracking.photo import find_in_photo
from pipelines.tracking.scene import smoothed
from pipelines.tracking.settings import TrackingSettings
from pipelines.tracking.tracker import Tracker

MIN_INTERVAL = 1 / 26  # s; a faster video is thinned out, so that 30 fps gives the live loop's 15 looks a second
MAX_HELD_PIXELS = 100_000_000  # a longer clip is tracked in parts: 11 s of 640x480 at 30 fps
MAX_FRAME_PIXELS = 1920 * 1200  # a larger video is halved; a hand on the sofa is still 75 px long
ROOM_FRAMES = 15  # whose median is taken for the room

_FORWARD = Plan(Attention(awake=True), thorough=True)


def track_frames(frames: Iterable[Frame], settings: TrackingSettings) -> list[Sighting]:
    full, lite = both_detectors(settings.models)
    tracker = Tracker(lite, settings)
    sightings: list[Sighting] = []
    for part in _parts(frames):
        if len(part) == 1 and not sightings:
            hands = tuple(Hand(points, number) for number, points in enumerate(find_in_photo(part[0], settings)))
            sightings.append(Sighting(part[0].t, *part[0].size, hands))
            continue
        tracker.restart(np.median([smoothed(frame) for frame in part[:: len(part) // ROOM_FRAMES + 1]], axis=0))
        found = [tracker.look(frame, _FORWARD) for frame in part]
        for number in reversed(range(len(part) - 1)):
            found[number] = _completed(found[number], found[number + 1], part[number], full, settings)
        sightings += found
        part.clear()  # before the next is read
    return sightings


def _completed(
    sighting: Sighting, later: Sighting, frame: Frame, networks: Networks, settings: TrackingSettings
) -> Sighting:
    """With the hands of the next sighting that this one lacks, if they can be found near where they were going."""
    hands = list(sighting.hands)
    finder = HandFinder(networks, frame, settings, hands=[hand.points for hand in hands], bodies=lambda: later.bodies)
    for hand in later.hands:
        crop, length, seconds = crop_round(hand.points), palm_length(hand.points), later.t - sighting.t
        if (motion := later.motion) and crop.distance(motion.x, motion.y) < crop.side / 2:
            crop = crop.moved(-motion.vx * seconds, -motion.vy * seconds)
        if any(other.id == hand.id for other in hands) or finder.has_hand_in(crop):
            continue
        if finder.follow(crop, length, PRESENCE, resting=False) or finder.recover(crop, length):
            hands.append(replace(hand, points=finder.hands[-1]))
    return replace(sighting, hands=tuple(hands))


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
