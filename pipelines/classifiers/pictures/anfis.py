"""An adaptive network-based fuzzy inference system (Jang, 1993): first-order Takagi-Sugeno rules."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]

TERMS = 3  # Gaussian membership functions for each input


@dataclass(frozen=True, slots=True)
class Anfis:
    centres: Doubles  # inputs x terms
    widths: Doubles  # inputs x terms
    consequents: Doubles  # rules x (inputs + 1) x outputs

    def __call__(self, x: Doubles) -> Doubles:
        design = weighted_inputs(self.centres, self.widths, x)
        return np.asarray(design @ self.consequents.reshape(design.shape[1], -1))  # layers 4 and 5


def weighted_inputs(centres: Doubles, widths: Doubles, x: Doubles) -> Doubles:
    """For each row of `x`: its inputs and a 1, times each rule's share of the firing. The output is linear in these.

    Layers 1 to 3 are in logarithms, so that an input far from every term still fires the nearest rule.
    """
    memberships = -0.5 * ((x[..., None] - centres) / widths) ** 2
    rules = np.eye(TERMS)[list(product(range(TERMS), repeat=x.shape[1]))]  # one for every combination of terms
    strengths = np.tensordot(memberships, rules, ((1, 2), (1, 2)))
    shares = np.exp(strengths - strengths.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    return np.asarray(shares[..., None] * np.c_[x, np.ones(len(x))][:, None]).reshape(len(x), -1)
