"""The jointed right hand: a posture vector in, 21 landmarks out.

Lengths are palm lengths (wrist to middle knuckle) and angles are degrees. x runs to the picture's right, y down and
z away from the camera. With every angle at 0 the fingers point up and the palm faces the camera.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# A posture is one vector, so that a movement is an interpolation.
X, Y, Z = 0, 1, 2  # of the wrist
ROLL = 3  # in the picture's plane; positive leans the fingers to the picture's right
YAW = 4  # about the vertical; positive swings fingers that point at the camera to the picture's right
PITCH = 5  # positive tips the fingers toward the camera
TWIST = 6  # about the hand's own axis; at 90 the palm faces the picture's right, at 180 its owner
KNUCKLES = slice(7, 11)  # flexion, index to little finger
CURLS = slice(11, 15)  # flexion of the middle joints; the last joints follow them
SPREAD = 15
THUMB = slice(16, 25)  # its three free landmarks, in the hand's own frame
PLACE, TURN, SHAPE = slice(0, 3), slice(3, 7), slice(7, 25)
SIZE = 25

HAND_LENGTH = 1.95  # wrist to middle fingertip
THUMB_BASE = np.array([0.27, -0.14, -0.08])
_BASES = np.array([[0.25, -0.99, 0.0], [0.0, -1.0, 0.0], [-0.21, -0.92, -0.02], [-0.4, -0.78, -0.05]])
_BONES = np.array([[0.4, 0.25, 0.22], [0.44, 0.28, 0.23], [0.41, 0.26, 0.22], [0.32, 0.21, 0.19]])
_FAN = np.array([1.0, 0.0, -0.8, -2.0])  # each finger's share of the spread


def rotation(degrees: Array, a: int, b: int) -> Array:
    """Matrices that turn axis `a` toward axis `b`."""
    angle = np.radians(degrees)
    matrix = np.broadcast_to(np.eye(3), (*angle.shape, 3, 3)).copy()
    matrix[..., a, a] = matrix[..., b, b] = np.cos(angle)
    matrix[..., b, a] = np.sin(angle)
    matrix[..., a, b] = -np.sin(angle)
    return matrix


def flat_hand(postures: Array) -> Array:
    """n x 21 x 3 landmarks in the hand's own frame."""
    curl = postures[:, CURLS]
    flexion = np.radians(np.stack([postures[:, KNUCKLES], curl, 0.6 * curl], -1).cumsum(-1))
    fan = np.radians(postures[:, SPREAD, None] * _FAN)[..., None]
    along = np.cos(flexion)
    bones = np.stack([np.sin(fan) * along, -np.cos(fan) * along, -np.sin(flexion)], -1) * _BONES[..., None]
    points = np.zeros((len(postures), 21, 3))
    points[:, 1] = THUMB_BASE
    points[:, 2:5] = postures[:, THUMB].reshape(-1, 3, 3)
    chains = np.concatenate([np.zeros_like(bones[:, :, :1]), bones.cumsum(2)], 2) + _BASES[:, None]
    points[:, 5:] = chains.reshape(-1, 16, 3)
    return points


def landmarks(postures: Array, build: Array | float = 1.0) -> Array:
    """n x 21 x 3 landmarks in the room. `build` stretches the hand along its own axes."""
    turn = (
        rotation(postures[:, ROLL], X, Y)
        @ rotation(postures[:, YAW], X, Z)
        @ rotation(postures[:, PITCH], Y, Z)
        @ rotation(postures[:, TWIST], X, Z)
    )
    return (flat_hand(postures) * build) @ turn.transpose(0, 2, 1) + postures[:, None, PLACE]


def project(points: Array, distance: float) -> Array:
    """As a camera `distance` away sees them, in palm lengths at that distance; z is relative to the wrist."""
    depth = np.maximum(distance + points[..., 2:], 0.3 * distance)
    seen = points * distance / depth
    seen[..., 2] = (points[..., 2] - points[:, :1, 2]) * distance / depth[:, :1, 0]
    return seen
