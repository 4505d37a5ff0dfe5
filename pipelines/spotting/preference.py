"""A home makes the gestures that it has mapped, and hardly any others."""

from collections.abc import Collection

from pipelines.classifiers.model import Probabilities
from pipelines.core.vocabulary import family

UNMAPPED = 0.3  # how likely an unmapped motion is to be made, against a mapped one
UNMAPPED_LOOK_ALIKE = 0.02  # and one that is a mapped motion with other fingers: people are careless of their fingers


def preferred(motions: Probabilities, mapped: Collection[str]) -> Probabilities:
    """Look-alikes pool their probability, which the likeliest gets. Mapped motions gain what unmapped ones lose."""
    pooled: Probabilities = {}
    for name in motions:
        kin = [other for other in family(name) if other in motions]
        if name == max(kin, key=lambda other: motions[other] * (1 if other in mapped else UNMAPPED_LOOK_ALIKE)):
            pooled[name] = sum(motions[other] for other in kin)
    lost = (1 - UNMAPPED) * min(sum(p for name, p in pooled.items() if name not in mapped), 1)
    return {name: p / (1 - lost) if name in mapped else p for name, p in pooled.items()}
