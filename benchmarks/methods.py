"""The seven picture methods beside the default recogniser and their papers' figures.

    python -m benchmarks.methods --data DIR [--keep DIR] [--only METHOD ...] [--retrain | --rescore]

Each model and result is kept, so a second run only prints. Times are of one core.
"""

import argparse
import json
import logging
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

from benchmarks.picture_conditions import Condition, conditions
from pipelines.classifiers.model import Photo
from pipelines.classifiers.pictures.model import PictureModel
from pipelines.core.frame import Frame
from pipelines.features.raised import raised_hands
from pipelines.files.clips import TrackedClip, judge, track_examples
from pipelines.files.datasets import Example, read_dataset
from pipelines.files.inputs import track_clip
from pipelines.files.models import DEFAULT, TrainedModel, load_model, save_model
from pipelines.files.photos import read_photo
from pipelines.training.methods import train
from pipelines.training.options import Training
from pipelines.training.scoring.boxes import score_boxes
from pipelines.training.scoring.evaluation import Evaluation

Result = dict[str, Any]

SETS = {
    "signs": "SIGNS: 1,080 pictures to train on and the 120 official test pictures. The paper split the 1,080 into "
    "800 and 280. The same few hands are on both sides, in the paper too.",
    "digits": "Sign Language Digits, 0 to 5: every fifth of 900 pictures is tested. It names no people, and a few "
    "labels are wrong. The paper used its own webcam frames for convexity, and for yolo 3,000 other pictures and a "
    "pretrained Darknet-53.",
    "hagrid": "HaGRID: 184 of 920 photos of whole rooms are tested, in 12 classes, all from the half on which no "
    "setting of yolo was chosen. The paper has nothing like it. Boxes here and in digits are model-labelled, "
    "from the hand tracker.",
    "asl-letters": "Massey letters, A to Z: 1,685 pictures, leaving out each of 4 people in turn. The paper had 130 "
    "webcam pictures, and does not say that it tested on new people.",
}
ROOM_DIGITS = {"one": "1", "peace": "2", "three2": "3", "four": "4", "palm": "5"}  # by HaGRID's own names
ROOM_STRANGERS = ("call", "dislike", "like", "ok", "rock")  # poses that a model of digits was never shown
CONDITION_PICTURES = 340  # at most
UNTUNED = slice(0, None, 2)  # of HaGRID; the picture methods' settings were chosen on the other half


@dataclass(frozen=True)
class Trial:
    method: str
    data: str
    paper: float | None = None
    literal: bool = False

    @property
    def name(self) -> str:
        return f"{self.method}-{self.data}{'-literal' if self.literal else ''}"


PAPERS = (
    Trial("pca-bpnn", "signs", 0.7786),
    Trial("pcnn", "signs", 0.9107),
    Trial("acnn", "signs", 0.9107),
    Trial("lcnn", "signs", 0.9643),
    Trial("convexity", "digits", 0.9557),
    Trial("convexity", "signs"),
    Trial("yolo", "digits", 0.9892),
    Trial("yolo", "hagrid"),
    Trial("anfis-knn", "asl-letters", 0.8077),
)
DEFAULTS = {data: Trial(DEFAULT, data) for data in SETS}
# Darknet-53 at full size is for a GPU.
LITERALS = {trial: replace(trial, literal=True) for trial in PAPERS if trial.method != "yolo"}


class Bench:
    def __init__(self, data: Path, keep: Path) -> None:
        self.data, self.keep = data, keep
        self.clips = cache(self._clips)
        self.altered = cache(self._altered)
        self.conditions = conditions(data / "rooms")

    def _clips(self, folder: str) -> list[TrackedClip]:
        return list(track_examples(read_dataset(self.data / folder), pictures=True))

    def folds(self, data: str) -> Iterator[tuple[list[TrackedClip], list[TrackedClip]]]:
        """What is trained on, and what is tested."""
        if data == "signs":
            yield self.clips("signs-train"), self.clips("signs-test")
            return
        clips = self.clips(data)
        places = range(len(clips))
        fifth = {n for n in places[UNTUNED] if n % 5 in (0, 1)} if data == "hagrid" else places[::5]
        for person in sorted({clip.example.person for clip in clips}):
            new = [clip.example.person == person if person else n in fifth for n, clip in enumerate(clips)]
            yield (
                [c for c, n in zip(clips, new, strict=True) if not n],
                [c for c, n in zip(clips, new, strict=True) if n],
            )

    def _altered(self, path: Path, condition: Condition) -> TrackedClip:
        picture = condition(read_photo(path), np.random.default_rng(list(path.read_bytes()[-32:])))
        sightings = track_clip([Frame.of_picture(0, picture)])
        return TrackedClip(Example(path, ""), sightings, [Photo(lambda: picture, raised_hands(sightings)[0])])

    def model(self, trial: Trial, fold: int, seen: Sequence[TrackedClip], retrain: bool) -> tuple[TrainedModel, float]:
        path = self.keep / f"{trial.name}-{fold}.npz"
        if retrain or not path.exists():
            began = time.process_time()
            model = train(trial.method, seen, Training(literal=trial.literal))
            path.with_suffix(".seconds").write_text(str(time.process_time() - began))
            save_model(model, path)
        return load_model(path), float(path.with_suffix(".seconds").read_text())

    def run(self, trial: Trial, retrain: bool) -> Result:
        tally, training, judging, right = Evaluation(), [], [], {name: list[bool]() for name in self.conditions}
        folds = list(self.folds(trial.data))
        every = sum(len(new) for _, new in folds) // CONDITION_PICTURES + 1
        for fold, (seen, new) in enumerate(folds):
            model, seconds = self.model(trial, fold, seen, retrain)
            training.append(seconds)
            for number, clip in enumerate(new):
                tally.add_clip(model, clip, model.labels)
                began = time.process_time()
                judge(model, clip, model.labels)
                judging.append(time.process_time() - began)
                if trial.data != "hagrid" and number % every == 0:
                    for name, condition in self.conditions.items():
                        answer, _ = judge(model, self.altered(clip.example.path, condition), model.labels)
                        right[name].append(answer == clip.example.label)
        boxes = score_boxes(tally.boxes)
        return {
            "tested": len(tally.answers),
            "accuracy": np.mean([label == answer for label, answer in tally.answers]),
            "unforced": np.mean([label == answer for label, answer in tally.unforced]),
            "training": np.mean(training),
            "judging": np.median(judging),
            "conditions": {name: np.mean(marks) for name, marks in right.items() if marks},
            "boxes": boxes and (boxes.mean_average_precision, boxes.mean_overlap),
            "room": self.in_a_room(model)
            if trial.data in ("signs", "digits") and isinstance(model, PictureModel)
            else None,
        }

    def in_a_room(self, model: PictureModel) -> Counter[str]:
        """A model of studio digits as the daemon uses it, on every other HaGRID photo in which a hand was tracked."""
        counts = Counter[str]()
        for clip in self.clips("hagrid")[UNTUNED]:
            pose, photo = clip.example.path.parent.name, clip.photos[0]
            if photo.hand and (pose in ROOM_DIGITS or pose in ROOM_STRANGERS):
                answer, _ = model.read(photo.picture(), photo.hand)
                if pose in ROOM_STRANGERS:
                    counts.update(strangers=1, accepted=int(answer is not None))
                else:
                    counts.update(
                        ["digits", "none" if answer is None else "right" if answer == ROOM_DIGITS[pose] else "wrong"]
                    )
        return counts


def table(title: str, heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(heading)} |\n|{'---|' * len(heading)}")
    for row in rows:
        print(f"| {' | '.join(row)} |")


def share(value: float | None) -> str:
    return "" if value is None else f"{value:.2%}"


def report(results: dict[Trial, Result]) -> None:
    def accuracy(trial: Trial | None) -> str:
        return share(results[trial]["accuracy"]) if trial in results else ""

    shown = [(trial, results[trial]) for trial in (*PAPERS, *DEFAULTS.values()) if trial in results]
    table(
        "Accuracy on pictures not trained on, choosing among the set's labels. Times leave out the hand tracker.",
        (
            "Method",
            "Data",
            "Tested",
            "Accuracy",
            "Paper",
            "Paper's settings",
            "Free to reject",
            "Training",
            "One picture",
        ),
        [
            (
                *(f"`{t.method}`", t.data, str(r["tested"]), accuracy(t), share(t.paper), accuracy(LITERALS.get(t))),
                *(share(r["unforced"]), f"{r['training']:.0f} s", f"{1000 * r['judging']:.1f} ms"),
            )
            for t, r in sorted(shown, key=lambda pair: list(SETS).index(pair[0].data))
        ],
    )
    print("", *(f"- {note}" for note in SETS.values()), sep="\n")
    table(
        "The four conditions. Plain is real; the other three are simulated from the same test pictures.",
        ("Method", "Data", "Plain", "Cluttered", "Low light", "Bright light"),
        [
            (f"`{t.method}`", t.data, accuracy(t), *map(share, r["conditions"].values()))
            for t, r in shown
            if r["conditions"]
        ],
    )
    table(
        "The detector alone, on whole pictures.",
        ("Method", "Data", "mAP at IoU 0.5", "Mean IoU"),
        [(f"`{t.method}`", t.data, *map(share, r["boxes"])) for t, r in shown if r["boxes"]],
    )
    rooms = [(trial, Counter[str](result["room"])) for trial, result in shown if result["room"]]
    table(
        "The same models of studio digits as the daemon uses them, on real photos of other people in rooms (HaGRID).",
        ("Method", "Trained on", "Digits shown", "Right", "Wrong", "No answer", "Other poses taken for a digit"),
        [
            (
                f"`{t.method}`",
                t.data,
                *(str(c[key]) for key in ("digits", "right", "wrong", "none")),
                f"{c['accepted']} of {c['strangers']}",
            )
            for t, c in rooms
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help=f"holds {', '.join(SETS)} and rooms")
    parser.add_argument("--keep", type=Path, default=Path("build/methods"), help="the folder for models and results")
    parser.add_argument("--only", nargs="+", default=[""], help="run only the trials whose names start like this")
    parser.add_argument("--retrain", action="store_true", help="train and score again")
    parser.add_argument("--rescore", action="store_true", help="score the kept models again")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    bench, results = Bench(options.data, options.keep), {}
    options.keep.mkdir(parents=True, exist_ok=True)
    for trial in (*DEFAULTS.values(), *PAPERS, *LITERALS.values()):
        path = options.keep / f"{trial.name}.json"
        if trial.name.startswith(tuple(options.only)) and (options.retrain or options.rescore or not path.exists()):
            print("Running", trial.name, file=sys.stderr)
            path.write_text(json.dumps(bench.run(trial, options.retrain)))
        if path.exists():
            results[trial] = json.loads(path.read_text())
    report(results)


if __name__ == "__main__":
    main()
