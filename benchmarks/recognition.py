"""How well the shipped recipe recognises people that it was not trained on.

    python -m benchmarks.recognition --data DIR --cache DIR [--only SECTION ...]

The recipe is cooked twice. Model A lacks `webcam25` and the first half of each source in `hagrid`, `everyday` and
`rooms`. Model B lacks `ipn-clips`, the second halves, and every other clip of `webcam25`. `nvgesture` is in no model.
The cache keeps the tracked footage and the two models: empty it after changing the tracker or the recipe.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from time import process_time

import numpy as np

from benchmarks.living_room import data_parser, events_of
from benchmarks.poor_webcam import add_noise, poor_webcam
from benchmarks.splicing import splice
from pipelines.classifiers.kath.model import KathModel
from pipelines.core.arrays import load_arrays, save_arrays
from pipelines.core.events import Event, Gesture, Wake
from pipelines.core.frame import Frame
from pipelines.core.sighting import Sighting
from pipelines.core.vocabulary import GESTURES, MOTIONS, NONE, POSES
from pipelines.features import channels, shape
from pipelines.features.raised import raised_track
from pipelines.files.datasets import Example, read_dataset
from pipelines.files.inputs import open_input, track_clip
from pipelines.files.photos import read_photo
from pipelines.files.recording import is_recording, read_recording, write_recording
from pipelines.loop import Loop
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.training import recipe
from pipelines.training.scoring.streams import StreamScore, answers, score_stream

HALVED = ("hagrid", "everyday", "rooms")


def replayed(items: Iterable[Frame | Sighting], model: KathModel, *, wake: bool = True) -> list[Event]:
    return list(events_of(Loop(Recogniser(RecogniserSettings(wake=wake), model)), items))


def report(title: str, pairs: Iterable[tuple[str, str | None]]) -> None:
    results = defaultdict(list)
    for label, answer in pairs:
        results[label].append((answer or NONE) == label)
    right, count = sum(map(sum, results.values())), sum(map(len, results.values()))
    each = ", ".join(f"{label} {np.mean(hits):.0%}" for label, hits in sorted(results.items()))
    print(f"{title}: {right} of {count}, {right / count:.1%}\n    {each}", flush=True)


class Bench:
    def __init__(self, data: Path, kept: Path) -> None:
        self.data, self.kept = data, kept
        self.examples = cache(lambda name: read_dataset(data / name))
        self.model = cache(self._model)

    def tracked(self, example: Example, spoiled: str = "") -> list[Sighting]:
        if is_recording(example.path):
            return list(read_recording(example.path))
        path = self.kept / f"{spoiled or 'clean'}/{example.path.relative_to(self.data)}.jsonl"
        if not path.exists():
            frames = open_input(example.path)
            if spoiled == "poor":
                frames = poor_webcam(frames)
            elif spoiled == "noisy":
                frames = [Frame.of_picture(0, add_noise(read_photo(example.path), 20, np.random.default_rng(0)))]
            path.parent.mkdir(parents=True, exist_ok=True)
            write_recording(path, track_clip(frames))
        return list(read_recording(path))

    def held_out(self, name: str, fold: str) -> list[Example]:
        examples = self.examples(name)
        if name not in HALVED:
            return {"A webcam25": examples, "B webcam25": examples[::2], "B ipn-clips": examples}.get(
                f"{fold} {name}", []
            )
        sources = defaultdict(list)
        for example in examples:
            sources[example.path.parent].append(example)
        halves = [(one[: len(one) // 2], one[len(one) // 2 :]) for one in sources.values()]
        return [example for half in halves for example in half[fold == "B"]]

    def unseen(self, *names: str) -> Iterator[tuple[KathModel, Example]]:
        """Each example of the halved sets, with the model that lacks it."""
        return ((self.model(fold), one) for name in names for fold in "AB" for one in self.held_out(name, fold))

    def labelled(self, examples: Iterable[Example]) -> recipe.Labelled:
        return [(example.label, raised_track(self.tracked(example))) for example in examples]

    def _model(self, fold: str) -> KathModel:
        path = self.kept / f"{fold}.npz"
        if not path.exists():
            out = {one.path for name in recipe.SETS for one in self.held_out(name, fold)}
            kept = {name: [one for one in self.examples(name) if one.path not in out] for name in recipe.SETS}
            sets = {name: recipe.load_tracks(examples, self.tracked) for name, examples in kept.items()}
            save_arrays(path, KathModel.method, recipe.train_shipped(sets).arrays())
        return KathModel.from_arrays(load_arrays(path)[1])

    def _built_in(self) -> Iterator[tuple[str, KathModel, list[Example]]]:
        for title, model, examples in (
            ("webcam25, new people (A)", lambda: self.model("A"), self.examples("webcam25")),
            ("webcam25, new clips of known people (B)", lambda: self.model("B"), self.held_out("webcam25", "B")),
            ("nvgesture (shipped)", KathModel.shipped, self.examples("nvgesture")),
        ):
            yield title, model(), [example for example in examples if example.label in GESTURES]

    def clips(self) -> None:
        for title, model, examples in self._built_in():
            report(title, ((one.label, model.judge(self.tracked(one))[0]) for one in examples))
        examples = self.examples("ipn-clips")
        for spoiled in ("", "poor"):
            pairs = ((one.label, self.model("B").judge(self.tracked(one, spoiled))[0]) for one in examples)
            report(f"ipn-clips {spoiled} (B)", pairs)

    def poses(self) -> None:
        for spoiled in ("", "noisy"):
            pairs = [(one.label, model.judge(self.tracked(one, spoiled))[0]) for model, one in self.unseen("hagrid")]
            report(f"hagrid {spoiled}", (pair for pair in pairs if pair[0] in POSES))
            report(
                f"hagrid {spoiled} look-alikes rejected", ((NONE, said) for label, said in pairs if label not in POSES)
            )

    def streams(self) -> None:
        """At 15 looks a second, the tracker's rate."""
        photos = self.labelled(one for one in self.examples("hagrid") if one.label == "palm")
        palms = [track.points[0] for _, track in photos if track.seen.any()]
        for title, model, examples in self._built_in():
            total, delays, faults = StreamScore(), [], Counter()
            for sightings, strokes, ends in splice(self.labelled(examples), palms):
                events = replayed(sightings[::2], model)
                total += score_stream(strokes, events, sightings[-1].t)
                said = answers(strokes, [event for event in events if isinstance(event, Gesture)])
                for stroke, end, gestures in zip(strokes, ends, said, strict=True):
                    if [gesture.name for gesture in gestures] != [stroke.name]:
                        faults[f"{stroke.name}>{'+'.join(gesture.name for gesture in gestures)}"] += 1
                    elif end:
                        delays.append(1000 * (gestures[0].t - end))
            shares = {name: getattr(total, name) / total.strokes for name in ("exact", "opposite", "missed")}
            print(
                f"streams of {title}: {total.strokes} gestures,",
                *(f"{name} {share:.1%}," for name, share in shares.items()),
                f"Levenshtein {total.levenshtein_accuracy:.1%},",
                "delay median {:.0f} ms, 95th percentile {:.0f} ms".format(*np.percentile(delays, (50, 95))),
                f"\n    {faults.most_common(10)}",
                flush=True,
            )

    def ordinary(self) -> None:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for model, example in self.unseen("everyday", "rooms"):
            asleep = replayed(open_input(example.path), model)
            awake = replayed(open_input(example.path), model, wake=False)
            found = Counter(
                minutes=max(item.t for item in open_input(example.path)) / 60,
                wakes=sum(isinstance(event, Wake) for event in asleep),
                gestures=sum(isinstance(event, Gesture) for event in asleep),
                motions_held_awake=sum(isinstance(event, Gesture) and event.name in MOTIONS for event in awake),
                poses_held_awake=sum(isinstance(event, Gesture) and event.name in POSES for event in awake),
            )
            for source in (example.path.parent.name, "all"):
                counts[source].update(found)
        for source, found in sorted(counts.items()):
            print(f"{source}:", *(f"{name} {count:.3g}" for name, count in found.items()), sep="  ", flush=True)

    def speed(self) -> None:
        """One decision: a look measured, then its pose and the motion that it ends classified."""
        model = KathModel.shipped()
        _, track = self.labelled(self.examples("webcam25")[:1])[0]
        track = track[track.seen]
        trail = replace(track, t=track.t * 2).measured()
        began = process_time()
        for _ in range(1000):
            model.pose_probabilities(shape.measure(track.points[-1:])[0])
            model.motion_probabilities(trail)
        print(f"one decision, {len(channels.NAMES)} channels: {process_time() - began:.2f} ms")


def main() -> None:
    sections: dict[str, Callable[[Bench], object]] = {
        "A": lambda bench: bench.model("A"),
        "B": lambda bench: bench.model("B"),
        **{name: getattr(Bench, name) for name in ("clips", "poses", "streams", "ordinary", "speed")},
    }
    parser = data_parser(__doc__)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=sections, default=list(sections))
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.cache)
    for name in arguments.only:
        sections[name](bench)


if __name__ == "__main__":
    main()
