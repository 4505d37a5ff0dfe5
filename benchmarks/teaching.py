"""How well taught gestures are recognised, and what they cost the built-in ones.

    python -m benchmarks.teaching --data DIR [--only few_shot|crowding|everyday|speed|daemon ...] [--every N]

"Live" plays each test recording through the recogniser, after a real waking palm. Times are of one core.
"""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.living_room import data_parser
from pipelines.classifiers.kath.model import KathModel
from pipelines.classifiers.taught.gesture import TaughtGesture
from pipelines.classifiers.taught.hands import HandPair
from pipelines.classifiers.taught.model import TaughtModel
from pipelines.classifiers.taught.repertoire import Repertoire
from pipelines.classifiers.taught.review import review
from pipelines.classifiers.taught.trimming import trimmed
from pipelines.core import geometry
from pipelines.core.events import Event, Gesture
from pipelines.core.sighting import Floats, Hand, Sighting
from pipelines.core.vocabulary import GESTURES, MOTIONS
from pipelines.features.raised import raised_track
from pipelines.files.datasets import read_dataset
from pipelines.files.recording import read_recording
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.training.scoring.streams import Performed, StreamScore, score_stream
from tests.rigs.daemon import Daemon
from tests.rigs.mosquitto import Mosquitto

WITHHELD = ("beckon", "raise_palm", "lower_palm")
Clip = list[Sighting]
Labelled = list[tuple[str, Path]]
Classes = dict[str, list[Path]]


@cache
def clip_of(path: Path) -> Clip:
    return list(read_recording(path))


@cache
def people(folder: Path) -> dict[str, Classes]:
    found: dict[str, Classes] = defaultdict(lambda: defaultdict(list))
    for example in read_dataset(folder):
        found[example.person][example.label].append(example.path)
    return found


def everyone(folder: Path) -> Labelled:
    return [(example.label, example.path) for example in read_dataset(folder)]


def taught(classes: Classes) -> TaughtModel:
    kept = {name: [clip for path in paths if (clip := trimmed(clip_of(path)))] for name, paths in classes.items()}
    lessons = [TaughtGesture(name, tuple(map(HandPair.of, clips))) for name, clips in kept.items() if clips]
    return TaughtModel(KathModel.shipped(), Repertoire(lessons))


def folds(classes: Classes, shots: int, count: int) -> Iterator[tuple[Classes, Labelled]]:
    """Each class is taught from `shots` recordings in a row, starting at each in turn, and tested on the rest."""
    for start in range(count):
        turned = {name: [*paths[start % len(paths) :], *paths[: start % len(paths)]] for name, paths in classes.items()}
        tests = [(name, path) for name, paths in turned.items() if start < len(paths) for path in paths[shots:]]
        if tests:
            yield {name: paths[:shots] for name, paths in turned.items()}, tests


def events_of(model: KathModel, clip: Clip, wake: bool = True) -> list[Event]:
    recogniser = Recogniser(RecogniserSettings(wake=wake), model)
    return [event for sighting in clip for event in recogniser.step(sighting)] + recogniser.finish()


@cache
def palms(data: Path) -> list[Floats]:
    tracks = [raised_track(clip_of(path)) for label, path in everyone(data / "home-signs") if label == "my_num5"]
    hands = [track.points[track.seen] for track in tracks]
    return [points[np.argsort(points[:, 0, 1] - points[:, 12, 1])[-4]] for points in hands]


def streams(tests: Labelled, data: Path) -> Iterator[tuple[Clip, list[Performed]]]:
    """Each recording as it is, after a waking palm that is held where its hand will be and then drops out of sight."""
    for number, (name, path) in enumerate(tests):
        clip, track = clip_of(path), raised_track(clip_of(path))
        hands, palm = track.points[track.seen], palms(data)[number % len(palms(data))]
        if len(hands):
            scale = np.median(geometry.palm_length(hands)) / geometry.palm_length(palm)
            shown = Hand((palm - geometry.centre(palm)) * scale + np.median(geometry.centre(hands), 0), -1)
            waking = [replace(clip[0], t=n / 15 - 2, hands=(shown,) * (n < 15)) for n in range(30)]
            after = [replace(clip[0], t=clip[-1].t + n / 15, hands=()) for n in range(1, 15)]
            yield [*waking, *clip, *after], [Performed(name, clip[0].t, clip[-1].t)]


def live(model: KathModel, tests: Labelled, data: Path) -> StreamScore:
    scores = (score_stream(strokes, events_of(model, clip), clip[-1].t) for clip, strokes in streams(tests, data))
    return sum(scores, StreamScore())


def share(flags: Iterable[bool]) -> str:
    flags = list(flags)
    return f"{np.mean(flags):.1%} ({sum(flags)} of {len(flags)})"


def few_shot(data: Path, every: int) -> None:
    def withheld(classes: Classes, most: int) -> Classes:
        return {name: classes[name][:most] for name in WITHHELD if classes[name]}

    trials = {
        "home-signs, 17 signs from 2": [
            fold for one in people(data / "home-signs").values() for fold in folds(one, 2, 3)
        ],
        "nvgesture, 3 withheld classes from 3": [
            fold for one in people(data / "nvgesture").values() for fold in folds(withheld(one, 6), 3, 6)
        ],
        "webcam25, the same classes from 3": [
            fold for one in people(data / "webcam25").values() for fold in folds(withheld(one, 15), 3, 4)
        ],
    }
    for title, trial in trials.items():
        answers, forced, score, flaws = [], [], StreamScore(), []
        for number, (classes, tests) in enumerate(trial):
            model = taught(classes)
            answers += [(name, model.judge(clip_of(path))[0]) for name, path in tests]
            forced += [model.judge(clip_of(path), list(classes))[0] == name for name, path in tests]
            flaws += [one for lesson in model.repertoire.lessons.values() for one in review(lesson, model.repertoire)]
            if number % every == 0:
                score += live(model, tests, data)
        print(f"{title}\n  whole clips {share(name == answer for name, answer in answers)}")
        print(f"  with the choice forced among them {share(forced)}")
        print(f"  wrong: {Counter(answer for name, answer in answers if name != answer).most_common()}")
        print(
            f"  live: {score.strokes} made, {len(score.delays)} recognised, {score.exact} with no other event, ", end=""
        )
        print(f"{score.missed} with no event at all")
        codes = Counter(flaw.code for one in flaws for flaw in one)
        print(f"  warnings on {len(flaws)} examples: {codes.most_common()}")


def twenty_classes(data: Path) -> Classes:
    [signs] = people(data / "home-signs").values()
    driver = people(data / "nvgesture")["nv01"]
    return {name: paths[:3] for name, paths in (signs | {name: driver[name] for name in WITHHELD}).items()}


@cache
def twenty(data: Path) -> TaughtModel:
    return taught(twenty_classes(data))


def _before_and_after(title: str, trials: Sequence[tuple[TaughtModel, str, Path]]) -> None:
    answers = [(name, *(one.judge(clip_of(path))[0] for one in (model.base, model))) for model, name, path in trials]
    for kind, rows in (("all", answers), ("motions", [row for row in answers if row[0] in MOTIONS])):
        print(
            f"{title}, {kind}: {share(row[0] == row[1] for row in rows)} -> {share(row[0] == row[2] for row in rows)}"
        )
    taken = Counter((name, after) for name, before, after in answers if name == before != after)
    print(f"  taken: {taken.most_common(8)}")


def crowding(data: Path, every: int) -> None:
    model = twenty(data)
    for name in ("nvgesture", "webcam25"):
        tests = [(label, path) for label, path in everyone(data / name) if label in GESTURES][::every]
        _before_and_after(f"Built-in accuracy on {name} with 20 taught", [(model, *test) for test in tests])
        before, after = (
            live(one, [test for test in tests if test[0] in MOTIONS][::5], data) for one in (model.base, model)
        )
        print(f"  motions live, right event and no other: {before.exact} -> {after.exact} of {before.strokes}")
    own = []
    for classes in people(data / "nvgesture").values():
        mine = taught({name: classes[name][:3] for name in WITHHELD})
        own += [(mine, name, path) for name in GESTURES for path in classes.get(name, [])][::every]
    _before_and_after("On nvgesture, each person with their own 3 taught", own)


def everyday(data: Path, every: int) -> None:
    model, clips = twenty(data), [clip_of(path) for _, path in everyone(data / "everyday")[::every]]
    print(f"everyday, {sum(clip[-1].t - clip[0].t for clip in clips) / 60:.0f} minutes")
    for wake in (True, False):
        names = [event.name for clip in clips for event in events_of(model, clip, wake) if isinstance(event, Gesture)]
        own = Counter(name for name in names if name not in GESTURES)
        print(f"  {'with' if wake else 'without'} waking: {len(names)} gestures, of which taught {own.most_common()}")


def speed(data: Path, every: int) -> None:
    model, tests = twenty(data), everyone(data / "nvgesture")[:: 25 * every]
    began = time.process_time()
    lessons = [TaughtGesture(one.name, one.shots) for one in model.repertoire.lessons.values()]
    again = TaughtModel(model.base, Repertoire(lessons))
    for lesson in again.repertoire.lessons.values():
        review(lesson, again.repertoire)
    print(f"Learning and reviewing 20 gestures: {(time.process_time() - began) * 1000:.0f} ms")
    running, clips = [clip[:30] + clip[30::2] for clip, _ in streams(tests, data)], [clip_of(path) for _, path in tests]
    for title, work, count in (
        ("A look at 15 fps, awake", lambda one: [events_of(one, clip) for clip in running], sum(map(len, running))),
        ("A whole clip", lambda one: [one.judge(clip) for clip in clips], len(clips)),
    ):
        seconds = defaultdict(list)
        for one in (model.base, model) * 3:
            began = time.process_time()
            work(one)
            seconds[one].append(time.process_time() - began)
        before, after = (min(times) * 1000 / count for times in seconds.values())
        print(f"{title}: {before:.2f} ms -> {after:.2f} ms with 20 taught ({after / before:.2f} times)")


def daemon(data: Path, _: int) -> None:
    """On a real video as its camera."""

    def status(title: str) -> None:
        one.stop()
        began = time.perf_counter()
        one.start().wait_healthy()
        seconds, process = time.perf_counter() - began, Path(f"/proc/{one.process.pid}")
        cpu = sum(map(int, (process / "stat").read_text().split()[13:15])) / 100
        time.sleep(8)
        print(f"{title}: healthy after {seconds:.2f} s ({cpu:.2f} s of CPU), {memory()}")

    def memory() -> str:
        found = re.findall(r"Vm(?:HWM|RSS):\s+(\d+)", Path(f"/proc/{one.process.pid}/status").read_text())
        return "{1:.0f} MB, at most {0:.0f} MB".format(*(int(size) / 1024 for size in found))

    camera = {"source": str(everyone(data / "ipn-clips")[0][1].absolute())}
    with (
        TemporaryDirectory() as folder,
        Mosquitto(Path(folder) / "broker") as broker,
        Daemon(Path(folder) / "daemon", broker.port, camera=camera) as one,
    ):
        status("The daemon with none taught")
        waits = [
            one.api.post("/api/taught/upload", params={"name": name}, content=path.read_bytes())
            .raise_for_status()
            .elapsed
            for name, paths in twenty_classes(data).items()
            for path in paths
        ]
        print(f"Upload to in use, the slowest of {len(waits)}: {max(waits).total_seconds():.2f} s; then {memory()}")
        status("With 20 taught")


def main() -> None:
    parts = {part.__name__: part for part in (few_shot, crowding, everyday, speed, daemon)}
    parser = data_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--every", type=int, default=1, help="use every Nth recording, for a quick look")
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.data, arguments.every)


if __name__ == "__main__":
    main()
