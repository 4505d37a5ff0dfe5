"""How a hand moved between two looks, from pixels alone, even when it is a smear.

A blurred hand is half transparent, and general optical flow locks onto the sharp room behind it. So this matches one
block, weighted toward pixels that changed and that differ from the room, and prefers to land on such pixels too.
"""

import math
from typing import cast

import cv2
import numpy as np

from pipelines.core.sighting import Floats, Motion, Picture
from pipelines.tracking.scene import CHANGED, Mask, Scene, distance

UNIT = 7  # block pixels to a palm length
BLOCK = 7  # block pixels from its centre to its edge
REACH = 18  # block pixels that it may move: 2.6 palm lengths a look
STILL = 0.02  # weighted share of the block that changes when the hand keeps still
ROOM_WEIGHT = 0.2  # of a changed pixel that looks like the room, against one that does not
MISMATCH_POWER = 0.7
LANDING_COST = 0.5  # of landing where nothing changed, as a share of the mismatch of not moving
SWERVE_COST = 0.1  # the same for each palm length away from where its momentum leads
MOMENTUM = 0.7
SOFTNESS = 0.04  # shifts within about this cost of the best are averaged with it
SHORTFALL = 1.15  # the match finds about 85% of a blurred hand's true shift
MIN_THUMBNAIL_PALM = 6.0  # px; a smaller hand is matched on a sharper picture
MIN_MOVER = 0.002  # share of the picture that must change
MOVER_PALM = (0.04, 0.28)  # its palm length is guessed within these shares of the picture's height

_SHIFTS = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].astype(np.float32) / UNIT  # palm lengths
_BELL = np.exp(-2 * (_SHIFTS**2).sum(axis=0))[REACH - BLOCK : BLOCK - REACH, REACH - BLOCK : BLOCK - REACH]


def carry(scene: Scene, x: float, y: float, length: float, last: Motion | None) -> Motion | None:
    """Where the hand that was at x, y in the look before, with a palm of `length` px, went. None if nowhere."""
    if not scene.moved or not scene.changed_area(x, y, length, scene.frame.t):
        return None
    shrink = scene.shrink
    sources: tuple[Floats | Picture, ...] = (scene.before, scene.now)
    if length / shrink < MIN_THUMBNAIL_PALM:
        shrink = max(1, shrink // 4)
        sources = (scene.frame_before.shrunk(shrink), scene.frame.shrunk(shrink))
    before, now = (_patch(source, shrink, x, y, length, cv2.BORDER_REPLICATE) for source in sources)
    change, was, is_now = (
        _patch(weights, scene.shrink, x, y, length, cv2.BORDER_CONSTANT)
        for weights in (scene.change, scene.foreground_before, scene.foreground)
    )
    block = (slice(REACH, -REACH),) * 2
    weights = change[block] * _BELL
    if weights.sum() < STILL * _BELL.sum():
        return None
    weights *= ROOM_WEIGHT + (1 - ROOM_WEIGHT) * was[block]
    weights /= weights.sum()

    weighted = weights[..., None] * before[block]
    squares = _correlate(np.einsum("ijk,ijk->ij", now, now), weights) - 2 * _correlate(now, weighted)
    mismatch = (squares + (weighted * before[block]).sum()).clip(min=0)
    landing = _correlate(change * (ROOM_WEIGHT + (1 - ROOM_WEIGHT) * is_now), weights)
    dy, dx = _SHIFTS
    coast = MOMENTUM * scene.interval / length
    swerve = np.hypot(dx - last.vx * coast, dy - last.vy * coast) if last else np.hypot(dx, dy)
    cost = (mismatch / (mismatch[REACH, REACH] + 1e-3)) ** MISMATCH_POWER
    cost = cost + SWERVE_COST * swerve - LANDING_COST * landing / (landing.max() + 1e-6)
    belief = np.exp((cost.min() - cost) / SOFTNESS)
    shift_x, shift_y = (float((belief * axis).sum() / belief.sum()) * length * SHORTFALL for axis in (dx, dy))
    return Motion(x + shift_x, y + shift_y, shift_x / scene.interval, shift_y / scene.interval, length)


def main_mover(scene: Scene, watched: Mask, last: Motion | None) -> Motion | None:
    """The motion of whatever moves most, taken at its top: that is where a raised arm ends in a hand."""
    change = scene.change * watched
    if change.sum() < MIN_MOVER * change.size:
        return None
    height = change.shape[0]
    mass = (
        change
        * (ROOM_WEIGHT + (1 - ROOM_WEIGHT) * scene.foreground_before)
        * np.sqrt(distance(scene.now, scene.before))
    )
    joined = cv2.dilate((change > CHANGED).view(np.uint8), np.ones((5, 5), np.uint8))
    _, labels = cv2.connectedComponents(joined)
    masses = np.bincount(labels.ravel(), mass.ravel())
    if last:
        masses[np.unique(labels[scene.box(last.x, last.y, last.radius / 2)])] *= 2  # keep to the same thing
    masses[0] = 0
    if not masses.any():
        return None
    rows, columns = np.nonzero((labels == masses.argmax()) & (change > 0))
    length = min(max(0.4 * math.sqrt(rows.size), MOVER_PALM[0] * height), MOVER_PALM[1] * height)
    weights = mass[rows, columns] * np.exp((rows.min() - rows) / (2 * length))
    x, y = ((float(np.average(axis, weights=weights)) + 0.5) * scene.shrink for axis in (columns, rows))
    return carry(scene, x, y, length * scene.shrink, last)


def _correlate(patch: Floats, block: Floats) -> Floats:
    return cast(Floats, cv2.matchTemplate(patch, block, cv2.TM_CCORR))


def _patch(source: Floats | Picture, shrink: int, x: float, y: float, length: float, border: int) -> Floats:
    """What surrounds a point of the picture, at UNIT px to a palm, from a source `shrink` times smaller."""
    radius, step = BLOCK + REACH, length / UNIT / shrink
    samples = 2 if step > 2.5 else 1  # across each block pixel
    corner = np.array([x, y]) / shrink - 0.5 - step * (radius + 0.5 - 0.5 / samples)
    matrix = np.column_stack([np.eye(2) * step / samples, corner])
    side = 2 * radius + 1
    patch = cv2.warpAffine(source, matrix, (side * samples,) * 2, None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, border)
    return cv2.resize(patch, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
