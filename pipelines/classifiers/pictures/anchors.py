"""The geometry of YOLO's boxes. A box here is a row of centre x, centre y, width and height, in pixels."""

from collections.abc import Sequence

import cv2
import numpy as np

from pipelines.classifiers.pictures.darknet import STRIDES
from pipelines.classifiers.pictures.layers import sigmoid
from pipelines.core.box import Box
from pipelines.core.sighting import Floats


def in_pixels(boxes: Sequence[Box], width: int, height: int) -> Floats:
    rows = np.array([(box.x, box.y, box.width, box.height) for box in boxes]).reshape(-1, 4)
    return np.asarray(rows * (width, height, width, height), np.float32)


def overlap(a: Floats, b: Floats) -> Floats:
    """Intersection over union; the two broadcast against each other."""
    low = np.maximum(a[..., :2] - a[..., 2:4] / 2, b[..., :2] - b[..., 2:4] / 2)
    high = np.minimum(a[..., :2] + a[..., 2:4] / 2, b[..., :2] + b[..., 2:4] / 2)
    shared = np.maximum(high - low, 0).prod(axis=-1)
    return np.asarray(shared / (a[..., 2:4].prod(axis=-1) + b[..., 2:4].prod(axis=-1) - shared + 1e-9), np.float32)


def priors(anchors: Floats, width: int, height: int) -> Floats:
    """For each row of the network's output: its anchor as a box in the middle of its cell, then the cell's side."""
    rows = []
    for stride, own in zip(STRIDES, anchors.reshape(len(STRIDES), -1, 2), strict=True):
        y, x, anchor = np.mgrid[: height // stride, : width // stride, : len(own)].reshape(3, -1)
        rows.append(np.c_[(x + 0.5) * stride, (y + 0.5) * stride, own[anchor], np.full(len(x), stride)])
    return np.concatenate(rows).astype(np.float32)


def decode(outputs: Floats, cells: Floats) -> Floats:
    centres = cells[:, :2] + (sigmoid(outputs[:, :2]) - 0.5) * cells[:, 4:]
    return np.hstack([centres, cells[:, 2:4] * np.exp(outputs[:, 2:4].clip(-3, 3))], dtype=np.float32)


def suppress(boxes: Floats, scores: Floats, most_overlap: float, most_kept: int) -> list[int]:
    """Non-maximum suppression: the places of the best boxes, leaving out each that overlaps a better one."""
    from_corners = np.c_[boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, 2:]]
    return list(cv2.dnn.NMSBoxes(from_corners.tolist(), scores.tolist(), 0, most_overlap))[:most_kept]
