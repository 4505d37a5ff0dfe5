"""MediaPipe's networks on LiteRT: for hands and for bodies, an SSD that finds them and a regressor of landmarks."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from pipelines.core.errors import InputError
from pipelines.core.sighting import Floats, Picture
from pipelines.tracking.crops import Crop, lean
from pipelines.tracking.denoise import View

ModelSize = Literal["full", "lite"]
Readers = Literal["auto", "full", "lite"]  # of landmarks; auto has both, for the caller to choose between

BUILT_IN = Path(__file__).with_name("models")
DETECTOR_SIDE = 192  # px
LANDMARK_SIDE = 224  # px
PERSON_SIDE, POSE_SIDE = 224, 256  # px
# Picture pixels for each of a network's that it needs. The detector's hands are small; the other's fill its input.
DETECTOR_SCALE = 1.4
LANDMARK_SCALE = 0.65
SAME_BOX = 0.3  # intersection over union
CROP_PER_PALM = 2.6  # the landmark crop's side over the palm box's
DEPTH_SCALE = 0.4  # the network's z is this much of its x scale
CROP_PER_BODY = 2.5  # the pose crop's side over the radius of the circle that holds the body

# Of the pose network's 39 points, those that make a Body's. A hand's knuckles are the mean of two.
_BODY_POINTS = np.array([(0, 11, 12, 13, 14, 15, 16, 17, 18, 31, 32), (0, 11, 12, 13, 14, 15, 16, 19, 20, 29, 30)])


@dataclass(frozen=True, slots=True)
class Palm:
    crop: Crop  # that holds the whole hand
    score: float


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    points: Floats  # 21 x 3, px
    presence: float  # the network's belief that there is a hand at all


@dataclass(frozen=True, slots=True)
class Figure:
    """Something that may be a person."""

    crop: Crop  # that holds the whole body
    head: tuple[float, float]
    score: float


@dataclass(frozen=True, slots=True, eq=False)
class PoseReading:
    points: Floats  # as a Body's
    presence: float
    crop: Crop  # for the next reading


class Network:
    def __init__(self, path: Path, side: int, threads: int, signed: bool = False) -> None:
        """A `signed` network takes black as -1, and the others as 0."""
        self._signed = signed
        try:
            self._interpreter = Interpreter(str(path), num_threads=threads)
            self._interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise InputError(f"cannot load the model {path}: {error}") from None
        inlet = self._interpreter.get_input_details()[0]
        if tuple(inlet["shape"]) != (1, side, side, 3):
            raise InputError(f"{path} is not the model that its name says: its input is not {side} px square")
        self._input = self._interpreter.tensor(inlet["index"])
        self._outputs = [outlet["index"] for outlet in self._interpreter.get_output_details()[:2]]

    def run(self, picture: Picture) -> list[Floats]:
        np.multiply(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), np.float32(1 / 255), out=self._input()[0])
        if self._signed:
            np.subtract(2 * self._input(), 1, out=self._input())
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


class Networks:
    """Not for use by two threads at once."""

    def __init__(
        self, folder: str | None = None, detector: ModelSize = "full", landmarks: Readers = "full", threads: int = 1
    ) -> None:
        self._folder, self._detector_size = Path(folder or BUILT_IN), detector
        self._load(landmarks, threads)

    def refit(self, landmarks: Readers, threads: int) -> None:
        # The old ones go first, or both sets would be in memory at once.
        for name in ("_detector", "_readers", "_person_detector", "_pose"):
            vars(self).pop(name, None)
        self._load(landmarks, threads)

    def _load(self, landmarks: Readers, threads: int) -> None:
        self._threads = threads
        self._detector = Network(self._folder / f"palm_detection_{self._detector_size}.tflite", DETECTOR_SIDE, threads)
        sizes = ("full", "lite") if landmarks == "auto" else (landmarks,)
        paths = (self._folder / f"hand_landmark_{size}.tflite" for size in sizes)
        self._readers = [Network(path, LANDMARK_SIDE, threads) for path in paths]

    @property
    def has_two_readers(self) -> bool:
        return len(self._readers) > 1

    @cached_property
    def _person_detector(self) -> Network:
        return Network(BUILT_IN / "pose_detection.tflite", PERSON_SIDE, self._threads, signed=True)

    @cached_property
    def _pose(self) -> Network:
        return Network(BUILT_IN / "pose_landmark_full.tflite", POSE_SIDE, self._threads)

    def palms(self, view: View, region: Crop, min_score: float) -> list[Palm]:
        """The palms in a region, best first."""
        outputs = self._detector.run(view.cut(region, DETECTOR_SIDE, cv2.BORDER_CONSTANT, DETECTOR_SCALE))
        found = _decoded(outputs, DETECTOR_SIDE, _anchors((24, 2), (12, 6)), min_score)
        return [Palm(_hand_crop(palm, region), score) for palm, score in found]

    def figures(self, view: View, region: Crop, min_score: float) -> list[Figure]:
        """The people in a region, best first."""
        outputs = self._person_detector.run(view.cut(region, PERSON_SIDE, cv2.BORDER_CONSTANT, DETECTOR_SCALE))
        found = _decoded(outputs, PERSON_SIDE, _anchors((28, 2), (14, 2), (7, 6)), min_score)
        placed = ((region.to_picture(figure[:4]), score) for figure, score in found)  # the head, its size, hips, top
        return [Figure(_body_crop(at[2], at[3]), (float(at[0, 0]), float(at[0, 1])), score) for at, score in placed]

    def pose(self, view: View, crop: Crop) -> PoseReading:
        flat, presence = self._pose.run(view.cut(crop, POSE_SIDE, cv2.BORDER_CONSTANT, DETECTOR_SCALE))
        rows = flat.reshape(39, 5)  # x, y, z, visibility, presence
        points = np.column_stack([crop.to_picture(rows[:, :2] / np.float32(POSE_SIDE)), _sigmoid(rows[:, 3])])
        return PoseReading(points[_BODY_POINTS].mean(axis=0), float(presence[0]), _body_crop(*points[33:35, :2]))

    def read(self, view: View, crop: Crop, quick: bool = False) -> Reading:
        """The `quick` model takes half the time. It reads a sharp hand as well, and loses a blurred one sooner."""
        cut = view.cut(crop, LANDMARK_SIDE, cv2.BORDER_REPLICATE, LANDMARK_SCALE)
        flat, presence = self._readers[-1 if quick else 0].run(cut)
        points = flat.reshape(21, 3) / np.float32(LANDMARK_SIDE)
        points[:, :2] = crop.to_picture(points[:, :2])
        points[:, 2] *= crop.side / DEPTH_SCALE
        return Reading(points, float(presence[0]))


@cache
def both_detectors(folder: str | None) -> tuple[Networks, Networks]:
    """For work that spares no effort. The full detector is better on good pictures, the lite one on poor."""
    return Networks(folder), Networks(folder, "lite", "auto")


@cache
def _anchors(*grids: tuple[int, int]) -> Floats:
    """Each grid is its cells to a side, and its anchors to a cell."""

    def grid(cells: int, each: int) -> Floats:
        y, x = (np.indices((cells, cells), np.float32) + 0.5) / cells
        return np.repeat(np.column_stack([x.ravel(), y.ravel()]), each, axis=0)

    return np.concatenate([grid(*each) for each in grids])


def _sigmoid(logits: Floats) -> Floats:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def _decoded(outputs: list[Floats], side: int, anchors: Floats, min_score: float) -> list[tuple[Floats, float]]:
    """An SSD's detections: centre, size, then key points, in fractions of its input."""
    boxes, logits = outputs
    likely = np.flatnonzero(logits[:, 0] >= math.log(min_score / (1 - min_score)))
    found = boxes[likely].reshape(-1, boxes.shape[1] // 2, 2) / np.float32(side)
    found[:, 0] += anchors[likely]
    found[:, 2:] += anchors[likely, None]
    return merge_overlaps(found, _sigmoid(logits[likely, 0]))


def merge_overlaps(found: Floats, scores: Floats) -> list[tuple[Floats, float]]:
    """Weighted non-maximum suppression. Each row of `found` starts with a box's centre and size."""
    merged = []
    low, high = found[:, 0] - found[:, 1] / 2, found[:, 0] + found[:, 1] / 2
    areas = found[:, 1].prod(axis=1)
    left = np.argsort(-scores, kind="stable")
    while left.size:
        best = left[0]
        shared = (np.minimum(high[left], high[best]) - np.maximum(low[left], low[best])).clip(min=0).prod(axis=1)
        same = (shared > SAME_BOX * (areas[left] + areas[best] - shared)) | (left == best)
        merged.append((np.average(found[left[same]], axis=0, weights=scores[left[same]]), float(scores[best])))
        left = left[~same]
    return merged


def _body_crop(hips: Floats, top: Floats) -> Crop:
    return Crop(float(hips[0]), float(hips[1]), max(CROP_PER_BODY * math.dist(hips, top), 1.0), lean(hips, top))


def _hand_crop(palm: Floats, region: Crop) -> Crop:
    centre, _, wrist, _, knuckle = region.to_picture(palm[:5])
    width, height = (palm[1] * region.side).tolist()
    angle = lean(wrist, knuckle)
    x, y = float(centre[0]) + height / 2 * math.sin(angle), float(centre[1]) - height / 2 * math.cos(angle)
    return Crop(x, y, CROP_PER_PALM * max(width, height, 1.0), angle)
