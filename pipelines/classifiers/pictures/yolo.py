"""YOLOv3 as a detector of hand poses.

From the second method of the hand gesture and sign language study in Sigma J Eng Nat Sci 42(1), 99-115 (2024).
The network is trained on small windows and, being convolutional, runs on a picture of any size.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from pipelines.classifiers.model import Photo
from pipelines.classifiers.pictures.anchors import decode, in_pixels, overlap, priors, suppress
from pipelines.classifiers.pictures.darknet import BOX, OBJECT_PRIOR, STRIDES, yolov3
from pipelines.classifiers.pictures.layers import NumpyLayers, sigmoid
from pipelines.classifiers.pictures.model import PictureModel
from pipelines.classifiers.pictures.window import Window, edge_colour, evenly_lit, resized
from pipelines.core.box import Box
from pipelines.core.sighting import Floats, Hand, Picture
from pipelines.core.vocabulary import NONE
from pipelines.tracking.crops import palm_length

INPUT_PX = 96
HAND_PX = 68  # the length of box that the network knows best
WINDOW_PER_BOX = 1.1  # the side of a hand's window, in lengths of its box
FLESH = 0.15  # palm lengths from the outermost landmarks to the edge of the hand
SCALE_STEP = 1.5  # between the sizes at which a whole picture is searched
LARGEST_PX = 1280  # a picture is never searched at a larger size than this
RANKED_FROM = 0.01  # the least score of a box worth ranking
SURE = 0.5  # the least score of a box that is reported
SURE_UNTRACKED = 0.8  # and of one that names a photo in which the tracker found no hand
NMS_OVERLAP = 0.3
MOST_BOXES = 20
ON_THE_HAND = 0.4  # the least overlap of a box with the tracked hand's


def labelled_boxes(photo: Photo, width: int, height: int) -> Sequence[Box]:
    """The data set's boxes or, where it has none, a model-labelled one from the hand tracker."""
    if photo.boxes:
        return photo.boxes
    if photo.hand is None:
        return []
    points, flesh = photo.hand.points[:, :2], FLESH * palm_length(photo.hand.points)
    corners = np.array([points.min(axis=0) - flesh, points.max(axis=0) + flesh])
    low, high = (corners / (width, height)).clip(0, 1)
    return [Box(photo.label, *((low + high) / 2).tolist(), *(high - low).clip(1e-3).tolist())]


class Yolo(PictureModel):
    method = "yolo"

    @classmethod
    def locate(cls, photo: Photo) -> Window | None:
        if not photo.boxes:
            return super().locate(photo)
        height, width = photo.picture().shape[:2]
        x, y, *sides = max(in_pixels(photo.boxes, width, height).tolist(), key=lambda box: box[2] * box[3])
        return Window(x, y, max(*sides, 2) * WINDOW_PER_BOX)

    def detect(self, picture: Picture, sure: float = SURE) -> list[Box]:
        """Every hand that shows a trained pose, best first. The hand tracker has no part in this."""
        height, width = picture.shape[:2]
        smallest, largest = self._arrays["hand_shares"] * max(width, height)
        steps = max(1, round(np.log(largest / smallest) / np.log(SCALE_STEP)))
        found = []
        for length in np.geomspace(smallest, largest, 2 * steps + 1)[1::2]:
            scale = min(HAND_PX / length, LARGEST_PX / max(width, height))
            size = max(1, round(width * scale)), max(1, round(height * scale))
            boxes, objectness, classes = self._predict(resized(picture, *size))
            found.append(np.c_[boxes / (size * 2), objectness[:, None] * classes])
        rows = np.concatenate(found)
        rows = rows[rows[:, 4:].max(axis=1) >= sure]
        kept = rows[suppress(rows[:, :4], rows[:, 4:].max(axis=1), NMS_OVERLAP, MOST_BOXES)]
        named = [Box(self.classes[row[4:].argmax()], *[*row[:4].tolist(), float(row[4:].max())]) for row in kept]
        return [box for box in named if box.label != NONE]

    def boxes(self, photo: Photo, *, all_ranked: bool = False) -> list[Box]:
        return self.detect(photo.picture(), RANKED_FROM if all_ranked else SURE)

    def photo_scores(self, photo: Photo) -> Floats | None:
        if photo.hand or not (boxes := self.detect(photo.picture(), SURE_UNTRACKED)):
            return super().photo_scores(photo)
        return np.array([boxes[0].score * (label == boxes[0].label) for label in self.classes], np.float32)

    def scores(self, picture: Picture, hand: Hand) -> Floats:
        """The vote of the boxes found on the hand, in a window round it."""
        window = Window.around(hand.points).widened(INPUT_PX / (HAND_PX * WINDOW_PER_BOX))
        boxes, objectness, classes = self._predict(window.cut(picture, INPUT_PX))
        middle = np.array([INPUT_PX / 2, INPUT_PX / 2, HAND_PX * 0.8, HAND_PX * 0.8], np.float32)
        weights = objectness * (overlap(boxes, middle) > ON_THE_HAND)
        any_hand = 1 - np.prod(1 - weights.astype(float))
        return np.asarray(any_hand * (weights @ classes) / (weights.sum() + 1e-12), np.float32)

    def _predict(self, picture: Picture) -> tuple[Floats, Floats, Floats]:
        """For each anchor of each cell: its box, its objectness and its classes' independent probabilities."""
        extra = [max(INPUT_PX - side, -side % STRIDES[0]) for side in picture.shape[:2]]
        top, left = extra[0] // 2, extra[1] // 2
        padded = cv2.copyMakeBorder(
            picture, top, extra[0] - top, left, extra[1] - left, cv2.BORDER_CONSTANT, value=edge_colour(picture)
        )
        depth, width = self._arrays["scale"].tolist()
        x = evenly_lit(np.asarray(padded, np.uint8))
        outputs = yolov3(NumpyLayers(self._arrays), x, len(self.classes), depth, width)
        boxes = decode(outputs, priors(self._arrays["anchors"], x.shape[1], x.shape[0]))
        boxes[:, :2] -= (left, top)
        return boxes, sigmoid(outputs[:, BOX - 1] + OBJECT_PRIOR), sigmoid(outputs[:, BOX:])
