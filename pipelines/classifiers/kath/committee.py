"""Weighs KATH's patterns with several small networks, each on its own share of the views.

A linear model cannot ask for a pause, then a stroke, then a stop, all at once; a hidden layer can. One network also
leans on details that only drawn hands have, but each leans on different ones, so their average holds up on real hands.
"""

from dataclasses import dataclass

import numpy as np

from pipelines.core.sighting import Floats


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Committee:
    inner: Floats  # members x sums x hidden
    inner_bias: Floats  # members x 1 x hidden
    outer: Floats  # members x hidden x labels
    outer_bias: Floats  # members x 1 x labels

    def probabilities(self, sums: Floats) -> Floats:
        hidden = np.maximum(sums[:, None] @ self.inner + self.inner_bias, 0)
        return np.asarray(softmax(hidden @ self.outer + self.outer_bias).mean((0, 1)))
