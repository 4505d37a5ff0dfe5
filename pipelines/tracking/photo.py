"""Finding the hands in a photo: of a room, a person, or a hand that fills the picture."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from pipelines.core.frame import Frame
from pipelines.core.sighting import Floats
from pipelines.tracking.crops import Crop, palm_centre, tiles, whole
from pipelines.tracking.denoise import lift_shadows, measure_noise
from pipelines.tracking.finder import GUESSED_PRESENCE, MIN_PALM_SCORE, PRESENCE, UPRIGHT, HandFinder
from pipelines.tracking.networks import both_detectors
from pipelines.tracking.settings import TrackingSettings

CLOSE_UP_SIDE = 320  # px; a smaller photo is most likely of nothing but a hand
ZOOMS = (0.55, 0.3)  # tile sides, as shares of the photo's longer side
DOUBT_PER_ZOOM = 0.1  # many looks give an ear many chances to pass for a hand
DOUBT_ONCE_FOUND = 0.3
NOISY = 8.0  # grey levels


def find_in_photo(frame: Frame, settings: TrackingSettings) -> list[Floats]:
    if max(frame.size) <= CLOSE_UP_SIDE:
        return _close_up(frame, settings, PRESENCE) or _in_room(frame, settings)
    return _in_room(frame, settings) or _close_up(frame, settings, GUESSED_PRESENCE)


def _in_room(frame: Frame, settings: TrackingSettings) -> list[Floats]:
    full, lite = both_detectors(settings.models)
    finder = HandFinder(full, frame, settings)
    _zoom_in(finder)
    if settings.denoise and (not finder.hands or measure_noise(frame.picture()) >= NOISY):
        _zoom_in(
            HandFinder(lite, Frame.of_picture(frame.t, lift_shadows(frame.picture())), settings, hands=finder.hands)
        )
    return finder.hands


def _zoom_in(finder: HandFinder) -> None:
    """The raised hand is the one judged. So once one is found only a higher one matters, and none if it is held up."""
    finder.discover(whole(*finder.frame.size), doubt=DOUBT_ONCE_FOUND if finder.hands else 0)
    if any(_is_held_up(finder, points) for points in finder.hands):
        return
    for level, zoom in enumerate(ZOOMS):
        doubt = DOUBT_ONCE_FOUND if finder.hands else DOUBT_PER_ZOOM * level
        for region in tiles(*finder.frame.size, zoom * max(finder.frame.size)):
            if all(region.y - region.side / 4 < palm_centre(points)[1] for points in finder.hands):
                finder.discover(region, doubt=doubt)
        if finder.hands:
            return


def _is_held_up(finder: HandFinder, points: Floats) -> bool:
    crop = finder.crop_of(points)
    return abs(crop.angle) < UPRIGHT / 2 and finder.is_sure_of(crop)


def _close_up(frame: Frame, settings: TrackingSettings, needed: float) -> list[Floats]:
    """The networks expect room round a hand. Plain colour supplies it; repeating the edge would draw false fingers."""
    scale = min(1.0, CLOSE_UP_SIDE / max(frame.size))
    width, height = (max(1, round(extent * scale)) for extent in frame.size)
    picture = cv2.resize(frame.picture(), (width, height), interpolation=cv2.INTER_AREA)
    side = max(width, height)
    edge = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    padded = np.full((height + 2 * side, width + 2 * side, 3), np.median(edge, axis=0), np.uint8)
    padded[side:-side, side:-side] = picture
    finder = HandFinder(both_detectors(settings.models)[0], Frame.of_picture(frame.t, padded), settings)
    x, y = side + width / 2, side + height / 2

    def crops() -> Iterator[Crop]:
        for sides, angles in ((2, [0.0]), (3, [-1.2, 1.2, math.pi])):
            palms = finder.networks.palms(finder.view, Crop(x, y, sides * side), MIN_PALM_SCORE)
            yield from (palm.crop for palm in palms[:1])
            yield from (Crop(x, y, 1.5 * side, angle) for angle in angles)

    finder.choose(crops(), needed)
    return [(points - np.array([side, side, 0], np.float32)) / np.float32(scale) for points in finder.hands]
