"""How well `classify` names whole clips and photos of people that the model was not trained on.

    python -m benchmarks.recognition --data DIR --cache DIR [--only SECTION ...]

The models and the cache are those of benchmarks.obeyed, which scores the live loop.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from time import process_time

import numpy as np

from benchmarks.held_out import HeldOut
from benchmarks.living_room import data_parser
from pipelines.classifiers.kath.model import KathModel
from pipelines.core.vocabulary import GESTURES, NONE, POSES, WAYS
from pipelines.features import channels, shape
from pipelines.features.raised import raised_track

# The 13 classes that the paper takes from Jester.
JESTER = (*(f"swipe_{way}" for way in WAYS), "thumb_up", "thumb_down", "open", "close", "palm", "pull", "wave")
JESTER += ("roll_forward", "roll_backward")
CLIPS = (("shrec17", "B"), ("webcam25", "B"), ("nvgesture", "shipped"), ("ipn-clips", "A"), ("flick-clips", "A"))
Pairs = Iterator[tuple[str, str | None]]


def report(title: str, pairs: Pairs) -> None:
    results = defaultdict(list)
    for label, answer in pairs:
        results[label].append((answer or NONE) == label)
    right, count = sum(map(sum, results.values())), sum(map(len, results.values()))
    each = ", ".join(f"{label} {np.mean(hits):.0%}" for label, hits in sorted(results.items()))
    print(f"{title}: {right} of {count}, {right / count:.1%}\n    {each}", flush=True)


def judged(
    sets: HeldOut, name: str, fold: str, labels: Collection[str], spoiled: str = "", *, forced: bool = False
) -> Pairs:
    for one in (one for one in sets.unseen(name, fold) if one.label in labels):
        yield one.label, sets.model(fold).judge(sets.tracked(one.path, spoiled), labels if forced else None)[0]


def clips(sets: HeldOut) -> None:
    for name, fold in CLIPS:
        report(f"{name} ({fold})", judged(sets, name, fold, GESTURES))
        if fold == "A":
            report(f"{name}, poor webcam ({fold})", judged(sets, name, fold, GESTURES, "poor"))
        else:
            report(f"{name}, among Jester's 13 ({fold})", judged(sets, name, fold, JESTER, forced=True))


def poses(sets: HeldOut) -> None:
    for spoiled in ("", "noisy"):
        pairs = [pair for fold in "AB" for pair in judged(sets, "hagrid", fold, (*POSES, "other"), spoiled)]
        report(f"hagrid {spoiled}", (pair for pair in pairs if pair[0] in POSES))
        report(f"hagrid {spoiled} look-alikes rejected", ((NONE, said) for label, said in pairs if label not in POSES))


def speed(sets: HeldOut) -> None:
    """One decision: a look measured, then its pose and the motion that it ends classified."""
    model, track = KathModel.shipped(), raised_track(sets.tracked(sets.examples("webcam25")[0].path))
    track = track[track.seen]
    trail = replace(track, t=track.t * 2).measured()
    began = process_time()
    for _ in range(1000):
        model.pose_probabilities(shape.measure(track.points[-1:])[0])
        model.motion_probabilities(trail)
    print(f"one decision, {len(channels.NAMES)} channels: {process_time() - began:.2f} ms")


def main() -> None:
    sections = {section.__name__: section for section in (clips, poses, speed)}
    parser = data_parser(__doc__)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=sections, default=list(sections))
    arguments = parser.parse_args()
    sets = HeldOut(arguments.data, arguments.cache)
    for name in arguments.only:
        sections[name](sets)


if __name__ == "__main__":
    main()
