"""Scores for a detector's boxes, as PASCAL VOC defines them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from pipelines.classifiers.pictures.anchors import in_pixels, overlap
from pipelines.core.box import Box

SAME_BOX = 0.5  # intersection over union


@dataclass(frozen=True, slots=True)
class BoxScore:
    mean_average_precision: float
    mean_overlap: float  # intersection over union, of the boxes that were found


def score_boxes(pictures: Iterable[tuple[Sequence[Box], Sequence[Box]]]) -> BoxScore | None:
    """Each picture gives its true boxes and the detected ones. None if there is no true box."""
    wanted, overlaps = Counter[str](), []
    ranked = defaultdict[str, list[tuple[float, bool]]](list)
    for truths, detected in pictures:
        wanted.update(box.label for box in truths)
        left = list(truths)
        for box in sorted(detected, key=lambda box: -box.score):
            shares = overlap(in_pixels(left, 1, 1), in_pixels([box], 1, 1)) * [true.label == box.label for true in left]
            hit = bool(shares.max(initial=0) >= SAME_BOX)
            ranked[box.label].append((box.score, hit))
            if hit:
                overlaps.append(float(shares.max()))
                del left[int(shares.argmax())]
    if not wanted:
        return None
    precisions = [_average_precision(ranked[label], count) for label, count in wanted.items()]
    return BoxScore(float(np.mean(precisions)), float(np.mean(overlaps or [0])))


def _average_precision(ranked: list[tuple[float, bool]], wanted: int) -> float:
    hits = np.array([hit for _, hit in sorted(ranked, key=lambda found: -found[0])], bool)
    precision = hits.cumsum() / np.arange(1, len(hits) + 1)
    return float(np.maximum.accumulate(precision[::-1])[::-1][hits].sum() / wanted)
