"""Landmarks that jump have not moved: a real hand speeds up and slows down."""

from dataclasses import replace

import numpy as np

from pipelines.features import shape
from pipelines.features.series import FeatureSeries

JUMP = 1.2  # palm lengths from one look to the next
SUDDEN = 0.1  # seconds; looks further apart than this can hide a whole flick between them
ALONE = 0.12  # the most that the steps on either side are of a jump


def mended(trail: FeatureSeries) -> FeatureSeries:
    """If the step before the last was a jump, the trail as if the hand had always been where it jumped to."""
    if len(trail.t) < 4 or not trail.seen[-4:].all() or trail.t[-2] - trail.t[-3] > SUDDEN:
        return trail
    steps = np.diff(trail.values[-4:, shape.X : shape.Y + 1], axis=0)
    before, jump, after = np.hypot(*steps.T) / np.exp(trail.values[-1, shape.LOG_SIZE])
    if jump < JUMP or max(before, after) > ALONE * jump:
        return trail
    values = trail.values.copy()
    values[:-2, shape.X : shape.Y + 1] += steps[1] * trail.seen[:-2, None]
    return replace(trail, values=values)
