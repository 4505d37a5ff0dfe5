"""The geometry of YOLO's boxes. A box here is a row of centre x, centre y, width and height, in pixels."""

from collections.abc import Sequence

import numpy as np

from pipelines.classifiers.pictures.darknet import ANCHORS_PER_CELL, STRIDES
from pipelines.classifiers.pictures.layers import sigmoid
from pipelines.core.box import Box
from pipelines.core.sighting import Floats

ANCHORS = ANCHORS_PER_CELL * len(STRIDES)


def in_pixels(boxes: Sequence[Box], width: int, height: int) -> Floats:
    rows = np.array([(box.x, box.y, box.width, box.height) for box in boxes]).reshape(-1, 4)
    return np.asarray(rows * (width, height, width, height), np.float32)


def overlap(a: Floats, b: Floats) -> Floats:
    """Intersection over union; the two broadcast against each other."""
    low = np.maximum(a[..., :2] - a[..., 2:4] / 2, b[..., :2] - b[..., 2:4] / 2)
    high = np.minimum(a[..., :2] + a[..., 2:4] / 2, b[..., :2] + b[..., 2:4] / 2)
    shared = np.maximum(high - low, 0).prod(axis=-1)
    return np.asarray(shared / (a[..., 2:4].prod(axis=-1) + b[..., 2:4].prod(axis=-1) - shared + 1e-9), np.float32)


def likeness(a: Floats, b: Floats) -> Floats:
    """The overlap of two widths and heights on one centre."""
    return overlap(*(np.concatenate([np.zeros_like(sides), sides], axis=-1) for sides in (a, b)))


def cluster_anchors(sides: Floats) -> Floats:
    """k-means on boxes' widths and heights with overlap as the measure. Largest first, as the heads are."""
    anchors = sides[sides.prod(axis=1).argsort()[np.linspace(0, len(sides) - 1, ANCHORS + 2).astype(int)[1:-1]]]
    for _ in range(30):
        nearest = likeness(sides[:, None], anchors).argmax(axis=1)
        for number in set(nearest):
            anchors[number] = sides[nearest == number].mean(axis=0)
    return np.asarray(anchors[(-anchors.prod(axis=1)).argsort()], np.float32)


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
    left, kept = np.argsort(-scores, kind="stable"), list[int]()
    while len(left) and len(kept) < most_kept:
        kept.append(int(left[0]))
        left = left[1:][overlap(boxes[left[1:]], boxes[left[0]]) <= most_overlap]
    return kept
