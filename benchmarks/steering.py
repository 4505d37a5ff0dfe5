"""Drags and the pad, with real hands' shapes moved along real arm paths, at a 27 px palm.

python -m benchmarks.steering --data DATA [--pixels] [--half tuning|held-out] [PART...]

The parts are drags, pad, swipes and idle. The first two are spliced: each shape is a photo from `hagrid`, and
each path is one stroke from `arm-paths`, at its own speed or up to three times slower, scaled to a chosen length.
With --pixels the hand is cut from its photo, pasted into a real room with motion blur, and goes through a noisy MJPEG
webcam and the tracker; without, the photo's landmarks are moved and jittered. The other parts are real recordings.
Thresholds were chosen on the `tuning` half of the photos and paths, and on `webcam25`.
"""

import csv
import gzip
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from benchmarks.living_room import FPS, SIZE, Webcam, data_parser, events_of
from pipelines.core import geometry
from pipelines.core.events import Drag, Event, Gesture, Wake
from pipelines.core.frame import Frame
from pipelines.core.sighting import Floats, Hand, Picture, Sighting
from pipelines.core.vocabulary import PAD, STEERING
from pipelines.features.raised import raised_hands
from pipelines.files.datasets import read_dataset
from pipelines.files.inputs import open_input, track_clip
from pipelines.files.photos import read_photo
from pipelines.loop import Loop
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings

PALM_PX = 27.0
JITTER = 0.7  # pixels, for each landmark at each look
HOME = complex(640, 330)
WAYS = {"right": -1 + 0j, "left": 1 + 0j, "up": -1j, "down": 1j}  # in the picture
SHUTTER = 1 / 60  # seconds


@dataclass(frozen=True)
class Shape:
    points: Floats  # at PALM_PX, about the palm's centre
    patch: Picture
    mask: Floats


def shapes(data: Path, label: str, half: int, most: int) -> list[Shape]:
    found = []
    for path in [it.path for it in read_dataset(data / "hagrid") if it.label == label][half::2][:most]:
        if hand := raised_hands(track_clip(path))[0]:
            scale, centre = (
                PALM_PX / float(geometry.length(hand.points[9] - hand.points[0])),
                geometry.centre(hand.points),
            )
            points, side = (hand.points - centre * [1, 1, 0]) * scale, round(5 * PALM_PX)
            photo = cv2.resize(read_photo(path), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            patch = cv2.getRectSubPix(photo, (side, side), (centre[:2] * scale).tolist())
            outline = np.vstack([points, 1.8 * points[0] - 0.8 * points[9]])[:, :2] + side / 2
            mask = cv2.fillConvexPoly(np.zeros((side, side), np.float32), cv2.convexHull(outline.astype(np.int32)), 1)
            found.append(Shape(points, patch, cv2.blur(cv2.dilate(mask, np.ones((13, 13))), (5, 5))))
    return found


def arm_paths(data: Path, half: int) -> dict[str, list[np.ndarray]]:
    """By direction, each swipe's longest run that way, from rest to rest: at FPS, from 0, and of length 1."""
    paths: dict[str, list[np.ndarray]] = {way: [] for way in WAYS}
    for file in sorted((data / "arm-paths").glob("*.csv.gz"))[half::2]:
        with gzip.open(file, "rt") as text:
            rows = [row for row in csv.DictReader(text) if all(row.values())]
        t, labels = np.array([float(row["t"]) for row in rows]), np.array([row["label"] for row in rows])
        wrists = [
            np.array([complex(4 / 3 * float(row[f"{side}_wrist_x"]), float(row[f"{side}_wrist_y"])) for row in rows])
            for side in ("left", "right")
        ]
        edges = np.flatnonzero(np.r_[True, labels[1:] != labels[:-1], True])
        for first, last in pairwise(edges):
            if (way := labels[first].removeprefix("swipe_")) in WAYS and last - first > 5:
                at = np.arange(t[first], t[last - 1], 1 / FPS)
                runs = [_run(np.interp(at, t, wrist) / WAYS[way]) for wrist in wrists]
                run = max(runs, key=lambda run: run[-1].real)
                if len(run) > 5 and run[-1].real > 0.15 and np.abs(run.imag).max() < 0.6 * run[-1].real:
                    paths[way].append(run / run[-1].real * WAYS[way])
    return paths


def _run(path: np.ndarray) -> np.ndarray:
    last = int(np.argmax(path.real - np.minimum.accumulate(path.real)))
    first = int(np.argmin(path.real[: last + 1]))
    return path[first : last + 1] - path[first]


class Take:
    """A hand's shape and place in each frame. Places are in palm lengths."""

    def __init__(self, rng: np.random.Generator, palm: Shape) -> None:
        self.rng, self.frames = rng, [(palm, 0j)]
        self.hold(palm, 2.0)

    @property
    def now(self) -> float:
        return len(self.frames) / FPS

    def hold(self, shape: Shape, seconds: float) -> None:
        self.frames += [(shape, self.frames[-1][1])] * round(seconds * FPS)

    def move(self, path: np.ndarray, seconds: float) -> None:
        (shape, start), count = self.frames[-1], round(seconds * FPS)
        self.frames += [
            (shape, start + at) for at in np.interp(np.linspace(0, 1, count), np.linspace(0, 1, len(path)), path)
        ]

    def events(self, webcam: Webcam | None) -> list[Event]:
        sway = [np.convolve(self.rng.normal(0, 0.12, len(self.frames)), np.hanning(21) / 10, "same") for _ in "xy"]
        places = HOME + PALM_PX * (np.array([at for _, at in self.frames]) + sway[0] + 1j * sway[1])
        steps = zip(self.frames, places, np.gradient(places) * FPS * SHUTTER, strict=True)
        items: list[Frame | Sighting] = []
        for number, ((shape, _), at, smear) in enumerate(steps):
            if webcam:
                items.append(webcam.frame(number / FPS, partial(_pasted, webcam.room, shape, at, smear)))
            elif number % 2 == 0:
                points = shape.points + self.rng.normal([at.real, at.imag, 0], JITTER, (21, 3))
                items.append(Sighting(number / FPS, *SIZE, (Hand(points.astype(np.float32)),)))
        return played(iter(items), wake=False)


def _pasted(room: Picture, shape: Shape, at: complex, smear: complex) -> Picture:
    side, picture = len(shape.mask), room.copy()
    left, top = int(at.real) - side // 2, int(at.imag) - side // 2
    layer = np.dstack([shape.patch * shape.mask[..., None], shape.mask])
    shifts = complex(at.real % 1, at.imag % 1) + smear * np.linspace(-0.5, 0.5, 5)
    layer = np.mean(
        [cv2.warpAffine(layer, np.array([[1, 0, s.real], [0, 1, s.imag]]), (side, side)) for s in shifts], 0
    )
    window = picture[top : top + side, left : left + side]
    window[:] = layer[..., :3] + window * (1 - layer[..., 3:])
    return picture


def played(items: Iterator[Frame | Sighting], *, wake: bool) -> list[Event]:
    return list(events_of(Loop(Recogniser(RecogniserSettings(wake=wake, mapped=frozenset(STEERING)))), items))


def drags(hands: dict[str, list[Shape]], paths: dict[str, list[np.ndarray]], count: int, webcam: Webcam | None) -> str:
    verdicts: Counter[str] = Counter()
    for number in range(count):
        rng, way = np.random.default_rng(number), list(WAYS)[number % 4]
        palm, fist = (hands[label][number % len(hands[label])] for label in ("palm", "fist"))
        path, length, take = paths[way][rng.integers(len(paths[way]))], rng.uniform(1.5, 3.2), Take(rng, palm)
        take.hold(fist, rng.uniform(0.2, 0.7))
        take.move(path * length, len(path) / FPS * rng.uniform(1, 3))
        take.hold(fist, rng.uniform(0.2, 0.6))
        take.hold(palm, 0.7)
        ends = [it for it in take.events(webcam) if isinstance(it, Drag) and it.phase in ("end", "cancel")]
        name, sign = (
            "drag_vertical" if way in ("up", "down") else "drag_horizontal",
            1 if way in ("up", "right") else -1,
        )
        if len(ends) != 1:
            verdicts["several" if ends else "none"] += 1
        elif ends[0].name != name or ends[0].phase != "end":
            verdicts["lost" if ends[0].name == name else "wrong axis"] += 1
        else:
            verdicts["right" if abs(ends[0].distance / (sign * length) - 1) <= 0.1 else "over 10% off"] += 1
    return f"{verdicts['right'] / count:.1%} of {count}: {dict(verdicts)}"


def pad(hands: dict[str, list[Shape]], paths: dict[str, list[np.ndarray]], count: int, webcam: Webcam | None) -> str:
    """A step is right if its way out and back gives that one gesture and no other."""
    verdicts, flashes = Counter[str](), Counter[str]()
    for number in range(count // 5):
        rng = np.random.default_rng(number)
        palm, finger = (hands[label][number % len(hands[label])] for label in ("palm", "one"))
        take, steps = Take(rng, palm), []
        take.hold(finger, 0.6)
        for way in rng.choice(list(WAYS), 5):
            began, path = take.now, paths[way][rng.integers(len(paths[way]))] * rng.uniform(1.5, 2.0)
            take.move(path, rng.uniform(0.3, 0.6))
            take.hold(finger, rng.uniform(0, 0.25))
            take.move(path[::-1] - path[-1], rng.uniform(0.3, 0.5))
            take.hold(finger, rng.uniform(0.1, 0.4))
            steps.append((f"pad_{way}", began, take.now))
        for name, label in (("pad_ok", "fist"), ("pad_back", "two")):
            began = take.now
            take.hold(hands[label][number % len(hands[label])], rng.uniform(0.25, 0.5))
            take.hold(finger, 0.5)
            steps.append((name, began, take.now))
        seen = [it for it in take.events(webcam) if isinstance(it, Gesture) and it.name in PAD]
        for name, began, ended in steps:
            said = [it.name for it in seen if began <= it.t < ended]
            verdict = "right" if said == [name] else "missed" if not said else "extra" if name in said else "wrong"
            (flashes if name in ("pad_ok", "pad_back") else verdicts)[verdict] += 1
    share = verdicts["right"] / verdicts.total()
    return f"{share:.1%} of {verdicts.total()}: {dict(verdicts)}; OK and back: {dict(flashes)}"


def _after_a_pause(clip: list[Sighting]) -> Iterator[Sighting]:
    """At 15 looks a second, with the hand waiting half a second where it is first seen, as after waking."""
    clip = clip[next((at for at, it in enumerate(clip) if it.hands), 0) :: 2]
    yield from (replace(clip[0], t=clip[0].t - 0.5 + step / 15) for step in range(7))
    yield from clip


def swipes(data: Path, sets: tuple[str, ...]) -> Iterator[tuple[str, list[list[Event]]]]:
    for name in sets:
        with (data / name / "index.csv").open() as index:
            rows = [
                it for it in csv.DictReader(index) if it["label"].startswith("swipe") and it.get("fingers") != "one"
            ]
        yield name, [played(_after_a_pause(track_clip(data / name / it["path"])), wake=False) for it in rows]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("parts", nargs="*", default=["drags", "pad", "swipes", "idle"])
    parser.add_argument("--pixels", action="store_true")
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--count", type=int, default=200, help="Of drags, and of steps.")
    arguments = parser.parse_args()
    data, half = arguments.data, int(arguments.half == "held-out")
    sets = ("nvgesture", "shrec17") if half else ("webcam25",)
    if spliced := [part for part in (drags, pad) if part.__name__ in arguments.parts]:
        hands = {label: shapes(data, label, half, 30) for label in ("palm", "fist", "one", "two")}
        paths, webcam = arm_paths(data, half), Webcam(data) if arguments.pixels else None
        print("Paths:", {way: len(found) for way, found in paths.items()})
        for part in spliced:
            print(f"{part.__name__}: {part(hands, paths, arguments.count, webcam)}", flush=True)
    for name, clips in swipes(data, sets) if "swipes" in arguments.parts else ():
        dragged = sum(any(isinstance(it, Drag) for it in clip) for clip in clips)
        print(f"swipes in {name} that start a drag: {dragged} of {len(clips)}", flush=True)
    for name in ("everyday", "rooms") if "idle" in arguments.parts else ():
        events = [it for example in read_dataset(data / name) for it in played(open_input(example.path), wake=True)]
        wakes = sum(isinstance(it, Wake) for it in events)
        steered = sum(isinstance(it, Drag | Gesture) and it.name in STEERING for it in events)
        print(f"{name}: {wakes} wakes, {steered} events of drags or the pad", flush=True)


if __name__ == "__main__":
    main()
