"""The classifiers that KATH is compared with, on the channels that KATH itself is given."""

import warnings
from collections.abc import Sequence

import numpy as np

from pipelines.classifiers.kath.model import describe
from pipelines.files.clips import TrackedClip
from pipelines.files.datasets import Example
from pipelines.training.scoring.answers import Confusion
from pipelines.training.scoring.folds import Division


def score_rivals(clips: Sequence[TrackedClip], division: Division) -> dict[str, Confusion]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.tree import DecisionTreeClassifier

    rivals = {
        "decision tree": DecisionTreeClassifier(random_state=0),
        "neural network": make_pipeline(
            StandardScaler(), MLPClassifier((128,), alpha=0.1, max_iter=60, random_state=0)
        ),
    }
    rows = {clip.example: np.nan_to_num(row) for clip in clips if (row := describe(clip.sightings)) is not None}
    scores = {}
    for name, rival in rivals.items():
        answers: dict[Example, str] = {}
        for fold in division.rounds:
            seen = [example for example in rows if division.folds.get(example) != fold]
            if new := [example for example in rows if division.folds.get(example) == fold]:
                with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                    rival.fit([rows[example] for example in seen], [example.label for example in seen])
                answers |= dict(zip(new, rival.predict([rows[example] for example in new]).tolist(), strict=True))
        scored = (clip.example for clip in clips if clip.example in division.folds)
        scores[name] = Confusion.of((example.label, answers.get(example)) for example in scored)
    return scores
