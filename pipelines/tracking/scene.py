"""Frame differencing on thumbnails: what changed since the last look, and what is not part of the room."""

from collections.abc import Iterable
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from pipelines.core.frame import Frame
from pipelines.core.sighting import Floats
from pipelines.tracking.denoise import quantile

Mask = NDArray[np.bool_]

# A difference counts from 0 at the first of these to 1 at their sum. Each is (times the noise, grey levels).
FAINTEST = (3.0, 1.5)
RANGE = (2.6, 5.0)
CHANGED = 0.3  # on that scale
SETTLING_TIME = 3.0  # s of stillness after which a thing is part of the room
CLIPPED = (4, 250)  # grey levels outside which a sensor shows no noise
CUT = 0.3  # share of the picture that changes at once...
CUT_SUDDENNESS = 15.0  # ...and is this many times what changed at the look before
NOISE_RISE = 1.3  # times, from one look to the next
MAX_FLICKER = 1.5  # times that the light may change between looks and be made up for
MAX_OFFSET = 40.0  # grey levels, likewise
FAINTEST_BAND = 0.01  # of the light
STRIPED = 0.3  # share of the rows that each change as a whole
MIN_CONTRAST = 8.0  # grey levels between the picture's halves, for a gain to be told from an offset

_MEAN = np.full((1, 3), 1 / 3, np.float32)


def smoothed(frame: Frame) -> Floats:
    return cast(Floats, cv2.GaussianBlur(frame.thumbnail().astype(np.float32), (5, 5), 1))


def distance(one: Floats, other: Floats) -> Floats:
    """For each pixel, the root mean square difference of its colours."""
    difference = one - other
    return cast(Floats, cv2.sqrt(cv2.transform(difference * difference, _MEAN)))


def _relighting(before: Floats, now: Floats) -> tuple[float, float]:
    """The gain and offset by which a flickering lamp, or the camera's exposure control, changed the whole picture."""
    step = now - before
    bright = before > quantile(before)
    if not bright.any():
        return 1.0, min(max(quantile(step), -MAX_OFFSET), MAX_OFFSET)
    (low, low_step), (high, high_step) = ((quantile(before[half]), quantile(step[half])) for half in (~bright, bright))
    slope = (high_step - low_step) / (high - low) if high - low > MIN_CONTRAST else 0.0
    gain = min(max(1 + slope, 1 / MAX_FLICKER), MAX_FLICKER)
    return gain, min(max(low_step - (gain - 1) * low, -MAX_OFFSET), MAX_OFFSET)


def _bands(before: Floats, now: Floats) -> Floats | None:
    """The gain of each row, if a flickering lamp and a rolling shutter have striped the picture."""
    ratios = np.sort((now[:, ::4, 1] + CLIPPED[0]) / (before[:, ::4, 1] + CLIPPED[0]))
    low, usual, high = (ratios[:, ratios.shape[1] * quarter // 4] for quarter in (1, 2, 3))
    if np.mean(np.abs(usual - quantile(usual)) > high - low + FAINTEST_BAND) < STRIPED:
        return None
    return cast(Floats, usual.clip(1 / MAX_FLICKER, MAX_FLICKER)[:, None, None])


class Scene:
    """One camera's view at one size. Maps are the thumbnail's size; places passed in are in the picture's pixels."""

    def __init__(self, frame: Frame, room: Floats | None = None) -> None:
        """`room` is the view with nobody in it, if that is known; otherwise it is learnt as things hold still."""
        self.frame = self.frame_before = frame
        self.shrink = frame.shrink
        self.started = frame.t
        self.now = self.before = smoothed(frame)
        self._learns_room = room is None
        self.room = self.now.copy() if room is None else room.copy()
        self.noise = 0.0  # grey levels: the usual difference between two looks at the same thing
        self.change: Floats = np.zeros(self.now.shape[:2], np.float32)  # 0 to 1
        self.foreground = self.foreground_before = self.strength(distance(self.now, self.room))  # 0 to 1
        self.changed_at = np.full(self.change.shape, frame.t, float)  # the time of the look at which each last did
        self.moved = 0.0  # share of the picture
        self.is_cut = False  # this look is of something else: the lights went on, or the camera was knocked

    @property
    def interval(self) -> float:
        return self.frame.t - self.frame_before.t

    def advance(self, frame: Frame, hands: Iterable[tuple[float, float, float]] = ()) -> None:
        """`hands` gives the x, y and radius of things that never become part of the room."""
        now = smoothed(frame)
        self.frame_before, self.frame = self.frame, frame
        sample, sample_before = now[1::4, 1::4, 1].ravel(), self.now[1::4, 1::4, 1].ravel()
        exposed = (sample > CLIPPED[0]) & (sample < CLIPPED[1])
        exposed |= not exposed.any()
        bands = _bands(self.now, now)
        gain, offset = _relighting(sample_before[exposed], sample[exposed]) if bands is None else (bands, 0.0)
        self.before, self.now = self.now * gain + offset, now
        self.room *= gain
        self.room += offset
        ceiling = np.minimum(CLIPPED[1], CLIPPED[1] * gain + offset, dtype=np.float32)  # blown out in one or the other
        apart = distance(np.minimum(now, ceiling), np.minimum(self.before, ceiling))
        usual = quantile(apart[1::4, 1::4].ravel()[exposed])
        # Somebody who fills the picture would pass for noise, but noise does not come so suddenly.
        self.noise = usual if self.frame_before.t == self.started else min(usual, NOISE_RISE * (self.noise + 0.1))
        self.change = self.strength(apart)
        self.foreground_before, self.foreground = self.foreground, self.strength(distance(now, self.room))
        changed = self.change > CHANGED
        moved_before, self.moved = self.moved, int(np.count_nonzero(changed)) / changed.size
        self.is_cut = self.moved > max(CUT, CUT_SUDDENNESS * moved_before)
        self.changed_at[changed] = frame.t
        if self._learns_room:
            settled = (self.changed_at < frame.t - SETTLING_TIME).view(np.uint8)
            for hand in hands:
                settled[self.box(*hand)] = 0
            cv2.copyTo(now, settled, self.room)

    def brightness(self) -> tuple[float, float]:
        """The mean from 0 to 1, and the grey level that a tenth of the picture reaches in some colour."""
        sample = self.now[1::6, 1::6]
        return float(sample.mean()) / 255, quantile(sample.max(axis=2).ravel(), 0.9)

    def strength(self, apart: Floats) -> Floats:
        """How surely each difference is more than noise, from 0 to 1."""
        faintest, span = FAINTEST[0] * self.noise + FAINTEST[1], RANGE[0] * self.noise + RANGE[1]
        return cast(Floats, ((apart - faintest) / span).clip(0, 1))

    def foreground_at(self, points: Floats) -> float:
        """How much a hand's landmarks differ from the room, from 0 to 1."""
        height, width = self.change.shape
        columns, rows = (points[:, :2] / self.shrink).astype(int).clip(0, (width - 1, height - 1)).T
        return float(self.foreground[rows, columns].mean())

    def box(self, x: float, y: float, radius: float) -> tuple[slice, slice]:
        """A square as an index into the maps. Outside the picture it is empty."""

        def span(centre: float) -> slice:
            return slice(max(0, int((centre - radius) / self.shrink)), max(0, int((centre + radius) / self.shrink) + 1))

        return span(y), span(x)

    def changed_area(self, x: float, y: float, radius: float, since: float) -> float:
        """How much of a square changed at the look at that time, or later, in square pixels of the picture."""
        return int(np.count_nonzero(self.changed_at[self.box(x, y, radius)] >= since)) * self.shrink**2
