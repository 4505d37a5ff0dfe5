"""A labelled box round a hand."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Box:
    """A labelled rectangle. Its centre and size are fractions of the picture's width and height, as in YOLO's files."""

    label: str
    x: float
    y: float
    width: float
    height: float
    score: float = 1.0  # a detector's confidence
