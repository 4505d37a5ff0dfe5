"""Training the detector: windows with and without hands, each anchor's target, and YOLOv3's loss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from torch import Tensor
from torch.nn import functional

from pipelines.classifiers.pictures.anchors import in_pixels, overlap, priors
from pipelines.classifiers.pictures.darknet import ANCHORS_PER_CELL, BOX, OBJECT_PRIOR, STRIDES, yolov3
from pipelines.classifiers.pictures.window import Window, evenly_lit
from pipelines.classifiers.pictures.yolo import INPUT_PX, labelled_boxes
from pipelines.core.arrays import Arrays
from pipelines.core.errors import InputError
from pipelines.core.sighting import Floats, Picture
from pipelines.training.options import Training
from pipelines.training.pictures.augment import Augmenter, Surroundings
from pipelines.training.pictures.fitting import NetworkSchedule, fit_network
from pipelines.training.pictures.photos import TrainingPhoto

SCHEDULE = NetworkSchedule(epochs=300, rate=4e-3)
PRINTED_SCHEDULE = NetworkSchedule(epochs=240, rate=1e-3, momentum=0.9)
WINDOW_PX = 88
CONTEXT = 3  # windows
FILL = (0.55, 1.05)  # the hand's window as a share of a training picture's side
SHIFT = 0.17  # of the side: just over half the coarsest cell, so that a hand's centre falls everywhere in one
EMPTY = 0.2  # the share of training pictures that hold no hand
MOST_BACKGROUNDS = 4000
NEAR = 0.5  # an anchor that overlaps a box this much is not told that there is no object
ALIKE = 0.75  # an anchor this like a box in shape is responsible for it, as the best one is
OBJECTNESS_WEIGHT = 0.15  # it is summed over a picture's anchors, and the other terms are means
_ROUND = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_CIRCLE = np.stack([np.cos(_ROUND), np.sin(_ROUND)], axis=1) / 2


@dataclass(frozen=True, slots=True)
class _BoxedScene:
    scene: Surroundings
    ovals: Floats  # boxes x points x 2: a hand fills the oval in its box, and an oval can be turned
    targets: list[int]


def fit(examples: Sequence[TrainingPhoto], classes: Sequence[str], training: Training) -> Arrays:
    rng = np.random.default_rng(training.seed)
    augmenter = Augmenter(rng)
    scenes, backgrounds, shares = [], list[Picture](), list[float]()
    for example in examples:
        picture = example.photo.picture()
        height, width = picture.shape[:2]
        labelled = labelled_boxes(example.photo, width, height)
        if strays := {box.label for box in labelled} - set(classes):
            raise InputError(f"No picture has {min(strays)} as its label or largest box, but a box file names it")
        boxes = in_pixels(labelled, width, height)
        scenes.append(_boxed_scene(example, picture, boxes, [classes.index(box.label) for box in labelled]))
        backgrounds += _backgrounds(picture, boxes, example.window.side, MOST_BACKGROUNDS // len(examples) + 1, rng)
        shares += (boxes[:, 2:].max(axis=1) / max(width, height)).tolist()

    def staged(boxed: _BoxedScene) -> tuple[Picture, Floats]:
        picture, matrix = augmenter.restage(boxed.scene, INPUT_PX, rng.uniform(*FILL), SHIFT)
        ovals = boxed.ovals @ matrix[:, :2].T + matrix[:, 2]
        return picture, np.c_[ovals.mean(axis=1), np.ptp(ovals, axis=1)].astype(np.float32)

    def empty() -> Picture:
        real = rng.random() < len(backgrounds) / (len(backgrounds) + len(examples))
        picture = backgrounds[rng.integers(len(backgrounds))] if real else augmenter.clutter(INPUT_PX)
        return augmenter.relight(np.ascontiguousarray(picture[:, :: rng.choice((-1, 1))]))

    anchors = cluster_anchors(
        np.concatenate([staged(scenes[i])[1][:, 2:] for i in rng.integers(len(scenes), size=500)])
    )
    cells = priors(anchors, INPUT_PX, INPUT_PX)

    def batches(places: NDArray[np.int_]) -> tuple[Floats, Floats]:
        pictures, wanted = [], np.zeros((len(places), len(cells), BOX + len(classes)), np.float32)
        for place, rows in zip(places, wanted, strict=True):
            picture, boxes = (empty(), ()) if rng.random() < EMPTY else staged(scenes[place])
            for box, target in zip(boxes, scenes[place].targets, strict=False):
                _assign(rows, cells, box, target)
            pictures.append(evenly_lit(picture))
        return np.stack(pictures), wanted

    depth, width = (1.0, 1.0) if training.literal else (training.depth, training.width)
    weights = fit_network(
        lambda net, x: yolov3(net, x, len(classes), depth, width),
        batches,
        len(scenes),
        _loss,
        PRINTED_SCHEDULE if training.literal else SCHEDULE,
        training,
    )
    return weights | {
        "anchors": anchors,
        "scale": np.array([depth, width]),
        "hand_shares": np.percentile(shares, (2, 98)),
    }


def cluster_anchors(sides: Floats) -> Floats:
    """k-means on widths and heights, in logarithms since overlap goes by ratios. Largest first, as the heads are."""
    anchors = np.exp(KMeans(ANCHORS_PER_CELL * len(STRIDES), random_state=0).fit(np.log(sides)).cluster_centers_)
    return np.asarray(anchors[(-anchors.prod(axis=1)).argsort()], np.float32)


def _boxed_scene(example: TrainingPhoto, picture: Picture, boxes: Floats, targets: list[int]) -> _BoxedScene:
    window, hand = example.window, example.photo.hand
    on_hand = hand is not None and np.abs(hand.points[:, :2] - (window.x, window.y)).max() < window.side * 0.6
    scene = Surroundings.of(
        replace(example, photo=replace(example.photo, hand=hand if on_hand else None)), picture, WINDOW_PX, CONTEXT
    )
    points = boxes[:, None, :2] + boxes[:, None, 2:] * _CIRCLE
    ovals = window.widened(CONTEXT).place(points.reshape(-1, 2), len(scene.picture)).reshape(points.shape)
    if len(boxes) > 1:  # a new background must not cover the other hands
        for oval in ovals.astype(np.int32):
            cv2.rectangle(scene.hand, oval.min(axis=0), oval.max(axis=0), 255, cv2.FILLED)
    return _BoxedScene(scene, ovals, targets)


def _backgrounds(
    picture: Picture, boxes: Floats, side: float, tries: int, rng: np.random.Generator
) -> Iterator[Picture]:
    """Windows of the room clear of every box. They lean to the middle, where faces and resting hands are."""
    for _ in range(min(tries, 8)):
        x, y = rng.beta(2, 2, 2) * picture.shape[1::-1]
        window = Window(x, y, side * rng.uniform(0.7, 2.5))
        if (np.abs(boxes[:, :2] - (x, y)) > (window.side + boxes[:, 2:] / 2) / 2).any(axis=1).all():
            yield window.cut(picture, INPUT_PX)


def _assign(rows: Floats, cells: Floats, box: Floats, target: int) -> None:
    """Writes one box into the anchors' targets. Objectness is 1 where responsible and -1 where not scored.

    Every anchor near the box learns its class and size, which teaches far sooner than the responsible ones alone.
    """
    offsets = (box[:2] - cells[:, :2]) / cells[:, 4:] + 0.5
    holds_centre = ((offsets >= 0) & (offsets < 1)).all(axis=1)
    alike = overlap(cells[:, :4] * (0, 0, 1, 1), box * (0, 0, 1, 1))  # on one centre
    responsible = holds_centre & (alike >= min(ALIKE, alike.max()))
    near = responsible | ((overlap(cells, box) > NEAR) & (rows[:, BOX - 1] < 1))
    rows[near] = 0
    rows[near, :2] = offsets[near].clip(0, 1)
    rows[near, 2:4] = np.log(box[2:] / cells[near, 2:4])
    rows[near, BOX - 1] = np.where(responsible[near], 1, -1)
    rows[near, BOX + target] = 1


def _loss(outputs: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    logistic = functional.binary_cross_entropy_with_logits
    state = wanted[..., BOX - 1]
    logits = outputs[..., BOX - 1] + OBJECT_PRIOR
    objectness = logistic(logits, state.clamp(min=0), (state >= 0).float(), reduction="sum") / len(outputs)
    got, want = outputs[state != 0], wanted[state != 0]
    count = max(len(got), 1)
    place = (got[:, :2].sigmoid() - want[:, :2]).abs().sum() + 2 * (got[:, 2:4] - want[:, 2:4]).abs().sum()
    classes = logistic(got[:, BOX:], want[:, BOX:], reduction="sum")
    right = (got[:, BOX:].argmax(dim=1) == want[:, BOX:].argmax(dim=1)).sum()
    return OBJECTNESS_WEIGHT * objectness + (place + 2 * classes) / count, right / count
