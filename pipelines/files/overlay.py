"""Drawing what was seen and recognised onto the picture."""

from collections import deque
from collections.abc import Iterable

import cv2
import numpy as np

from pipelines.core.events import Event, Gesture, PassedOver, Sleep, Wake
from pipelines.core.frame import Frame
from pipelines.core.sighting import Attention, Picture, Sighting

# The palm's outline, then each finger from its root.
STROKES = ((0, 5, 9, 13, 17, 0), (0, 1, 2, 3, 4), (5, 6, 7, 8), (9, 10, 11, 12), (13, 14, 15, 16), (17, 18, 19, 20))
CAPTION_TIME = 1.5  # s that an event stays written
SKELETON_TIME = 0.35  # s that a skeleton stays drawn on frames that were not looked at
ARROW_TIME = 0.1  # s of pixel motion that the arrow stands for
MAX_BLANK_SIDE = 1920  # px; a recording may state any size

_GREEN, _WHITE, _AMBER, _GREY = (90, 220, 90), (245, 245, 245), (40, 190, 255), (170, 170, 170)


def draw_sighting(picture: Picture, sighting: Sighting, attention: Attention) -> None:
    """Draw skeletons and pixel motion in place, on a picture of any size."""
    scale = picture.shape[1] / sighting.width
    weight = max(1, round(max(picture.shape[:2]) / 400))
    for body in sighting.bodies:
        colour = _GREEN if body.id == attention.person else _GREY
        cv2.polylines(picture, list(np.rint(body.lines() * scale).astype(np.int32)), False, colour, weight, cv2.LINE_AA)
    for hand in sighting.hands:
        points = np.rint(hand.points[:, :2] * scale).astype(np.int32)
        lines = [points[list(stroke)] for stroke in STROKES]
        cv2.polylines(picture, lines, False, _GREEN if hand.id == attention.hand else _WHITE, weight, cv2.LINE_AA)
    if motion := sighting.motion:
        start = np.array([motion.x, motion.y])
        ends = np.array([start, start + np.array([motion.vx, motion.vy]) * ARROW_TIME]) * scale
        tail, head = np.rint(ends.clip(-1e5, 1e5)).astype(int).tolist()
        cv2.arrowedLine(picture, tail, head, _AMBER, weight, cv2.LINE_AA)


class Overlay:
    """Call `draw` for every item of a stream, in order."""

    def __init__(self) -> None:
        self._sighting: Sighting | None = None
        self._captions: deque[tuple[float, str, tuple[int, int, int]]] = deque(maxlen=4)

    def draw(
        self, item: Frame | Sighting, sighting: Sighting | None, events: Iterable[Event], attention: Attention
    ) -> Picture:
        """A new picture: the frame, or black for a recording, with the skeleton, the state and recent events."""
        picture = item.picture().copy() if isinstance(item, Frame) else _blank(item)
        self._sighting = sighting or self._sighting
        if self._sighting and item.t - self._sighting.t <= SKELETON_TIME:
            draw_sighting(picture, self._sighting, attention)
        self._captions.extend((item.t, *caption) for event in events if (caption := _caption(event)))
        state = (f"{item.t:.1f} s  awake", _GREEN) if attention.awake else (f"{item.t:.1f} s  asleep", _GREY)
        recent = [(text, colour) for t, text, colour in self._captions if item.t - t <= CAPTION_TIME]
        size = max(0.35, min(picture.shape[:2]) / 650)
        for row, (text, colour) in enumerate([state, *recent], start=1):
            place = (round(12 * size), round(36 * size * row))
            for ink, weight in (((0, 0, 0), round(2 * size) + 2), (colour, round(2 * size))):
                cv2.putText(picture, text, place, cv2.FONT_HERSHEY_SIMPLEX, size, ink, weight, cv2.LINE_AA)
        return picture


def _blank(sighting: Sighting) -> Picture:
    scale = min(1.0, MAX_BLANK_SIDE / max(sighting.width, sighting.height))
    return np.zeros((max(1, round(sighting.height * scale)), max(1, round(sighting.width * scale)), 3), np.uint8)


def _caption(event: Event) -> tuple[str, tuple[int, int, int]] | None:
    match event:
        case Gesture(name=name, confidence=confidence):
            return f"{name} {confidence:.0%}", _GREEN
        case PassedOver(reason=reason, name=name):
            return f"{name or 'passed over'}: {reason.replace('_', ' ')}", _GREY
        case Wake():
            return "wake", _AMBER
        case Sleep():
            return "sleep", _AMBER
    return None
