"""How a data set is divided, so that every example scored is new to the model that answers it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.datasets import Example

RANDOM_FOLDS = 5


@dataclass(frozen=True, slots=True)
class Division:
    description: str
    folds: dict[Example, int]  # the round in which each is tested. In the others, and if not here, it is trained on
    caveat: str = ""

    @property
    def rounds(self) -> list[int]:
        return sorted(set(self.folds.values()))


def divide(examples: Sequence[Example], folds: int | None = None, official: bool = False) -> Division:
    """By person if the set names people, else by its own split if it has one, else at random."""
    people = sorted({example.person for example in examples} - {""})
    has_split = {"train", "test"} <= {example.split for example in examples}
    if official and not has_split:
        raise InputError("This data set has no official split. IPN Hand, Jester and YOLO sets with train/ and val/ do")
    if official or (has_split and len(people) < 2 and not folds):
        return Division("the data set's own split", {example: 0 for example in examples if example.split == "test"})
    if len(people) >= 2:
        count = min(folds or len(people), len(people))
        how = "leaving one person out" if count == len(people) else f"{count} folds of whole people"
        by_person = {example: people.index(example.person) % count for example in examples if example.person}
        unnamed = sum(not example.person for example in examples)
        caveat = f"{unnamed} examples name no person: they are trained on and never scored." if unnamed else ""
        return Division(f"{how} ({len(people)} people)", by_person, caveat)
    label, fewest = Counter(example.label for example in examples).most_common()[-1]
    if fewest < 2:
        raise InputError(f"The label {label!r} has one example, and cross-validation needs at least two of each")
    count = min(folds or RANDOM_FOLDS, len(examples))
    shuffled = [examples[place] for place in np.random.default_rng(0).permutation(len(examples))]
    dealt = {example: place % count for place, example in enumerate(sorted(shuffled, key=lambda one: one.label))}
    return Division(
        f"{count} random folds",
        dealt,
        f"The data set names {'only one person' if people else 'no people'}, so nobody can be left out. Random folds "
        "put the same person on both sides, which flatters: new people will score lower.",
    )
