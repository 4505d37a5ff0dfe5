"""An adaptive network-based fuzzy inference system (Jang, 1993): first-order Takagi-Sugeno rules, hybrid learning."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]

TERMS = 3  # Gaussian membership functions for each input
RIDGE = 1e-3  # keeps the consequents of rules that hardly fire from growing wild
STEP = 0.05  # the length of each epoch's move of the premises, in standard deviations of the inputs


@dataclass(frozen=True, slots=True)
class Anfis:
    centres: Doubles  # inputs x terms
    widths: Doubles  # inputs x terms
    consequents: Doubles  # rules x (inputs + 1) x outputs

    @classmethod
    def start(cls, x: Doubles, wanted: Doubles) -> "Anfis":
        """Terms spread evenly over each input's range."""
        centres = np.percentile(x, np.linspace(10, 90, TERMS), axis=0).T
        widths = np.repeat(x.std(axis=0)[:, None] + 1e-6, TERMS, axis=1) * 0.7
        return cls._solved(centres, widths, x, wanted)

    def __call__(self, x: Doubles) -> Doubles:
        shares = _firing_shares(self.centres, self.widths, x)
        return np.asarray((shares[..., None] * self._rule_outputs(x)).sum(axis=1))  # layers 4 and 5

    def improved(self, x: Doubles, wanted: Doubles) -> "Anfis":
        """One epoch: gradient descent on the premises, then least squares on the consequents."""
        output = self(x)
        pull = ((self._rule_outputs(x) - output[:, None]) * (output - wanted)[:, None]).sum(axis=2)
        by_rule = pull * _firing_shares(self.centres, self.widths, x)  # the error's slope by each rule's log strength
        by_term = np.einsum("nr,rit->nit", by_rule, _rules(x.shape[1]))
        z = (x[..., None] - self.centres) / self.widths
        slopes = np.stack([(by_term * z).sum(axis=0), (by_term * z * z).sum(axis=0)])
        move = -STEP * slopes / (np.linalg.norm(slopes) + 1e-12)
        return self._solved(self.centres + move[0] * self.widths, self.widths * np.exp(move[1]), x, wanted)

    def _rule_outputs(self, x: Doubles) -> Doubles:
        return np.asarray(np.einsum("ni,rio->nro", np.c_[x, np.ones(len(x))], self.consequents))

    @classmethod
    def _solved(cls, centres: Doubles, widths: Doubles, x: Doubles, wanted: Doubles) -> "Anfis":
        shares = _firing_shares(centres, widths, x)
        design = (shares[..., None] * np.c_[x, np.ones(len(x))][:, None]).reshape(len(x), -1)
        solution = np.linalg.solve(design.T @ design + RIDGE * np.eye(design.shape[1]), design.T @ wanted)
        return cls(centres, widths, solution.reshape(shares.shape[1], x.shape[1] + 1, -1))


def _rules(inputs: int) -> Doubles:
    """Rules x inputs x terms: 1 where a rule uses a term. There is a rule for every combination."""
    return np.eye(TERMS)[list(product(range(TERMS), repeat=inputs))]


def _firing_shares(centres: Doubles, widths: Doubles, x: Doubles) -> Doubles:
    """Layers 1 to 3, in logarithms so that an input far from every term still fires the nearest rule."""
    memberships = -0.5 * ((x[..., None] - centres) / widths) ** 2
    strengths = np.einsum("nit,rit->nr", memberships, _rules(x.shape[1]))
    shares = np.exp(strengths - strengths.max(axis=1, keepdims=True))
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))
