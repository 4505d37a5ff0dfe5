"""Dynamic time warping: how well a template fits somewhere in a run of steps, made at half to twice its pace.

Every step of a template is counted once, by its weight, so a fit is the mean distance over the template. Steps at
either end may go unmatched, at the greatest cost that a step can have.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipelines.classifiers.taught.steps import MOVEMENT, Steps
from pipelines.core.sighting import Floats

UNLIKE = 2.5  # the distance between two rows beyond which they are simply unlike


@dataclass(frozen=True, slots=True, eq=False)
class Template:
    steps: Steps  # all that was seen
    core: slice  # the part that is the gesture
    weights: Floats  # of the core's steps; they add up to 1
    effort: float  # the core's movement, as seconds at the briskest
    second_hand: Floats | None = None  # the fingers of a second hand

    @property
    def rows(self) -> Floats:
        return self.steps.rows[self.core]


def distances(rows: Floats, others: Floats) -> Floats:
    squares = (rows * rows).sum(1)[:, None] + (others * others).sum(1) - 2 * rows @ others.T
    return np.asarray(np.sqrt(squares.clip(0, UNLIKE**2)))


def fits(pairs: Sequence[tuple[Floats, Floats]]) -> Floats:
    """Each pair is a template's weights, and the distances from its steps to those of a run."""
    length, width = (max(table.shape[axis] for _, table in pairs) for axis in (0, 1))
    gains = np.zeros((length, width + 2, len(pairs)), np.float32)  # what matching a step saves over skipping it
    for pair, (weights, table) in enumerate(pairs):
        gains[: len(table), 2 : 2 + table.shape[1], pair] = (UNLIKE - table) * weights[:, None]
    saved = np.zeros((length + 2, width + 2, len(pairs)), np.float32)
    for step in range(length):
        hurried = saved[step, 1:-1] + gains[step - 1, 2:] if step else 0
        best = np.maximum(np.maximum(saved[step + 1, 1:-1], saved[step + 1, :-2]), hurried)
        np.add(best, gains[step, 2:], out=saved[step + 2, 2:])
    return np.asarray(UNLIKE - saved.max((0, 1)))


def _each_way(one: Template, others: Sequence[Template], table: Floats) -> list[tuple[Floats, Floats]]:
    tables = np.split(table, np.cumsum([len(other.steps) for other in others])[:-1])
    there = [(other.weights, table[other.core]) for other, table in zip(others, tables, strict=True)]
    return there + [(one.weights, table.T[one.core]) for table in tables]


def apart(one: Template, others: Sequence[Template]) -> Floats:
    """others x 2: how far each is from `one` in all, and in movement alone.

    Both are fitted each way, so that neither a part of a gesture nor a movement that contains it is near. The second
    is a root mean square, which a hand of the right shape cannot make up for if it leaves part of the way out.
    """
    rows, own = np.vstack([other.steps.rows for other in others]), one.steps.rows
    squares = np.minimum(distances(rows[:, MOVEMENT], own[:, MOVEMENT]) ** 2, UNLIKE)
    whole, movement = fits(_each_way(one, others, distances(rows, own)) + _each_way(one, others, squares)).reshape(
        2, 2, -1
    )
    return np.stack([whole.mean(0), np.sqrt(np.abs(movement).max(0))], 1)


class PackedTemplates:
    """Many templates end to end, so that one product compares a step with all of them."""

    def __init__(self, templates: Sequence[Template]) -> None:
        self.templates = templates
        gap = np.zeros((2, templates[0].rows.shape[1]), np.float32)  # no path may pass from one to the next
        rows = np.vstack([part for template in templates for part in (gap, template.rows)])
        self.weights = np.concatenate([np.r_[0, 0, template.weights] for template in templates], dtype=np.float32)
        self.done = np.concatenate([np.r_[0, 0, t.weights.cumsum()] for t in templates], dtype=np.float32)
        self.starts = np.cumsum([0, *(len(template.weights) + 2 for template in templates)])[:-1]
        self.gaps = np.flatnonzero(self.weights == 0)
        self._columns = np.ascontiguousarray(-2 * rows.T)
        self._squares = (rows * rows).sum(1)

    def gains(self, rows: Floats) -> Floats:
        """rows x the shelf's steps: what matching them saves over skipping."""
        squares = rows @ self._columns + self._squares + (rows * rows).sum(1, keepdims=True)
        return np.asarray((UNLIKE - np.sqrt(squares.clip(0, UNLIKE**2))) * self.weights)

    def likeliest(self, steps: Steps) -> list[int]:
        """The templates, by how well they would fit if the order of steps did not matter."""
        saved = np.add.reduceat(self.gains(steps.rows[::2]).max(0), self.starts)
        return [int(index) for index in np.argsort(-saved)]


class OnlineDtw:
    """The same warping for a stream, one step at a time."""

    def __init__(self, shelf: PackedTemplates) -> None:
        self.shelf = shelf
        count = len(shelf.weights)
        # For each step of each template: the best path that ends there now, and a step ago, and when each began.
        self._saved, self._before = np.zeros((2, count), np.float32)
        self._began, self._began_before = np.full((2, count), np.inf)

    def step(self, t: float, row: Floats) -> None:
        gains = self.shelf.gains(row[None])[0]
        best, began = np.zeros_like(gains), np.full(len(gains), t)
        for skip, saved, since in (
            (1, self._saved[:-1], self._began[:-1]),
            (1, self._before[:-1], self._began_before[:-1]),
            (2, self._saved[:-2] + gains[1:-1], self._began[:-2]),
        ):
            np.copyto(began[skip:], since, where=saved > best[skip:])
            np.maximum(best[skip:], saved, out=best[skip:])
        best += gains
        np.minimum(began, t, out=began)
        best[self.shelf.gaps], began[self.shelf.gaps] = 0, np.inf
        self._before, self._began_before, self._saved, self._began = self._saved, self._began, best, began

    def fits(self) -> Floats:
        """Of each template, if the movement ends here."""
        return np.asarray(UNLIKE - np.maximum.reduceat(self._saved, self.shelf.starts))

    def began(self, template: int) -> float:
        """When the best path through a template began."""
        start = self.shelf.starts[template]
        return float(
            self._began[start + self._saved[start : start + 2 + len(self.shelf.templates[template].weights)].argmax()]
        )

    def so_far(self) -> Floats:
        """For each step of each template, the fit up to there."""
        return np.asarray(UNLIKE - self._saved / np.maximum(self.shelf.done, 1e-6))
