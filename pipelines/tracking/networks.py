"""MediaPipe's two networks on LiteRT: an SSD that finds palms, and a regressor of a hand's 21 landmarks."""

import math
from dataclasses import dataclass
from functools import cache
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

BUILT_IN = Path(__file__).with_name("models")
DETECTOR_SIDE = 192  # px
LANDMARK_SIDE = 224  # px
# Picture pixels for each of a network's that it needs. The detector's hands are small; the other's fill its input.
DETECTOR_SCALE = 1.4
LANDMARK_SCALE = 0.65
SAME_PALM = 0.3  # intersection over union
CROP_PER_PALM = 2.6  # the landmark crop's side over the palm box's
DEPTH_SCALE = 0.4  # the network's z is this much of its x scale


@dataclass(frozen=True, slots=True)
class Palm:
    crop: Crop  # that holds the whole hand
    score: float


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    points: Floats  # 21 x 3, px
    presence: float  # the network's belief that there is a hand at all


class Network:
    def __init__(self, path: Path, side: int, threads: int) -> None:
        try:
            self._interpreter = Interpreter(str(path), num_threads=threads)
            self._interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise InputError(f"cannot load the hand model {path}: {error}") from None
        inlet = self._interpreter.get_input_details()[0]
        if tuple(inlet["shape"]) != (1, side, side, 3):
            raise InputError(f"{path} is not the model that its name says: its input is not {side} px square")
        self._input = self._interpreter.tensor(inlet["index"])
        self._outputs = [outlet["index"] for outlet in self._interpreter.get_output_details()[:2]]

    def run(self, picture: Picture) -> list[Floats]:
        np.multiply(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), np.float32(1 / 255), out=self._input()[0])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


class Networks:
    """Not for use by two threads at once."""

    def __init__(
        self, folder: str | None = None, detector: ModelSize = "full", landmarks: ModelSize = "full", threads: int = 1
    ) -> None:
        self._folder, self._detector_size = Path(folder or BUILT_IN), detector
        self._load(landmarks, threads)

    def refit(self, landmarks: ModelSize, threads: int) -> None:
        del self._detector, self._landmarks  # first, or both pairs would be in memory at once
        self._load(landmarks, threads)

    def _load(self, landmarks: ModelSize, threads: int) -> None:
        self._detector = Network(self._folder / f"palm_detection_{self._detector_size}.tflite", DETECTOR_SIDE, threads)
        self._landmarks = Network(self._folder / f"hand_landmark_{landmarks}.tflite", LANDMARK_SIDE, threads)

    def palms(self, view: View, region: Crop, min_score: float) -> list[Palm]:
        """The palms in a region, best first."""
        boxes, logits = self._detector.run(view.cut(region, DETECTOR_SIDE, cv2.BORDER_CONSTANT, DETECTOR_SCALE))
        likely = np.flatnonzero(logits[:, 0] >= math.log(min_score / (1 - min_score)))
        scores = 1 / (1 + np.exp(-logits[likely, 0]))
        found = boxes[likely].reshape(-1, 9, 2) / np.float32(DETECTOR_SIDE)  # centre, size, then 7 key points
        found[:, [0, *range(2, 9)]] += _anchors()[likely, None]
        return [Palm(_hand_crop(palm, region), score) for palm, score in merge_overlaps(found, scores)]

    def read(self, view: View, crop: Crop) -> Reading:
        flat, presence = self._landmarks.run(view.cut(crop, LANDMARK_SIDE, cv2.BORDER_REPLICATE, LANDMARK_SCALE))
        points = flat.reshape(21, 3) / np.float32(LANDMARK_SIDE)
        points[:, :2] = crop.to_picture(points[:, :2])
        points[:, 2] *= crop.side / DEPTH_SCALE
        return Reading(points, float(presence[0]))


@cache
def both_detectors(folder: str | None) -> tuple[Networks, Networks]:
    """For work that spares no effort. The full detector is better on good pictures, the lite one on poor."""
    return Networks(folder), Networks(folder, detector="lite")


@cache
def _anchors() -> Floats:
    def grid(cells: int, each: int) -> Floats:
        y, x = (np.indices((cells, cells), np.float32) + 0.5) / cells
        return np.repeat(np.column_stack([x.ravel(), y.ravel()]), each, axis=0)

    return np.concatenate([grid(24, 2), grid(12, 6)])


def merge_overlaps(found: Floats, scores: Floats) -> list[tuple[Floats, float]]:
    """Weighted non-maximum suppression. Each row of `found` starts with a box's centre and size."""
    merged = []
    low, high = found[:, 0] - found[:, 1] / 2, found[:, 0] + found[:, 1] / 2
    areas = found[:, 1].prod(axis=1)
    left = np.argsort(-scores, kind="stable")
    while left.size:
        best = left[0]
        shared = (np.minimum(high[left], high[best]) - np.maximum(low[left], low[best])).clip(min=0).prod(axis=1)
        same = (shared > SAME_PALM * (areas[left] + areas[best] - shared)) | (left == best)
        merged.append((np.average(found[left[same]], axis=0, weights=scores[left[same]]), float(scores[best])))
        left = left[~same]
    return merged


def _hand_crop(palm: Floats, region: Crop) -> Crop:
    centre, _, wrist, _, knuckle = region.to_picture(palm[:5])
    width, height = (palm[1] * region.side).tolist()
    angle = lean(wrist, knuckle)
    x, y = float(centre[0]) + height / 2 * math.sin(angle), float(centre[1]) - height / 2 * math.cos(angle)
    return Crop(x, y, CROP_PER_PALM * max(width, height, 1.0), angle)
