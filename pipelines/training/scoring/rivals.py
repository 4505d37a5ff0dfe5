"""The classifiers that KATH is compared with, given its channels and the same varied copies of each example."""

from collections.abc import Sequence

import numpy as np

from pipelines.features import channels
from pipelines.features.raised import raised_track
from pipelines.files.clips import TrackedClip
from pipelines.files.datasets import Example
from pipelines.training.scoring.answers import Confusion
from pipelines.training.scoring.folds import Division


def score_rivals(clips: Sequence[TrackedClip], division: Division) -> dict[str, Confusion]:
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.tree import DecisionTreeClassifier

    from pipelines.training.kath import varied_clips, varied_poses

    network = MLPClassifier((128,), alpha=0.1, max_iter=1000, tol=1e-3, random_state=0)  # until its loss stops falling
    rivals = {
        "decision tree": DecisionTreeClassifier(random_state=0),
        "neural network": make_pipeline(StandardScaler(), network),
    }
    tracks = {clip.example: track for clip in clips if (track := raised_track(clip.sightings)).seen.any()}
    photos, rng = all(len(track.t) == 1 for track in tracks.values()), np.random.default_rng(0)
    answers: dict[str, dict[Example, str]] = {name: {} for name in rivals}
    for fold in division.rounds:
        seen = [(example.label, track) for example, track in tracks.items() if division.folds.get(example) != fold]
        new = {example: track.measured() for example, track in tracks.items() if division.folds.get(example) == fold}
        poses = [(label, track.points[0]) for label, track in seen]
        samples = list(varied_poses(poses, rng) if photos else varied_clips(seen, rng))
        asked = [(channels.pose(one.values[0]) if photos else channels.whole(one)).ravel() for one in new.values()]
        for name, rival in rivals.items() if new else ():
            rival.fit(np.array([table.ravel() for table, _ in samples]), [right[0] for _, right in samples])
            answers[name] |= dict(zip(new, rival.predict(np.array(asked)).tolist(), strict=True))
    scored = [clip.example for clip in clips if clip.example in division.folds]
    return {name: Confusion.of((one.label, said.get(one)) for one in scored) for name, said in answers.items()}
