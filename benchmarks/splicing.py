"""Streams spliced from real recordings: a real waking palm, then gestures, with return strokes and idling."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from pipelines.core import geometry
from pipelines.core.sighting import Floats, Hand, Sighting
from pipelines.features import shape
from pipelines.features.series import LandmarkSeries, resample
from pipelines.synthetic.movement import ease
from pipelines.training.scoring.streams import Performed

FPS = 30
PALM_PX = 70.0
HOME = np.array([320, 240, 0], np.float32)
GESTURES_PER_WAKE = 3
Clips = Sequence[tuple[str, LandmarkSeries]]
Spliced = tuple[list[Sighting], list[Performed], list[float | None]]


class _Splicer:
    def __init__(self, palms: Sequence[Floats], rng: Generator) -> None:
        self.rng = rng
        self.frames: list[Floats | None] = [_placed(palms[rng.integers(len(palms))][None])[0]]
        self.strokes: list[Performed] = []
        self.ends: list[float | None] = []
        self.idle(rng.uniform(0.8, 1.3))

    def spliced(self) -> Spliced:
        hands = [() if points is None else (Hand(points.astype(np.float32)),) for points in self.frames + [None] * FPS]
        return [Sighting(i / FPS, 640, 480, seen) for i, seen in enumerate(hands)], self.strokes, self.ends

    def glide(self, points: Floats, frames: int) -> None:
        start = next(frame for frame in reversed(self.frames) if frame is not None)
        self.frames += [start + share * (points - start) for share in ease(np.linspace(0, 1, frames))]

    @property
    def now(self) -> float:
        return len(self.frames) / FPS

    def idle(self, seconds: float) -> None:
        still = self.frames[-1]
        for _ in range(round(seconds * FPS)):
            self.frames.append(None if still is None else still + self.rng.normal(0, 0.012 * PALM_PX, (21, 3)))

    def reach(self, points: Floats) -> None:
        """Glides there, or leaves the picture and comes back there."""
        if self.frames[-1] is None or self.rng.random() < 0.5:
            self.frames += [None] * int(self.rng.integers(12, 30))
        else:
            self.glide(points, 22)

    def play(self, frames: Sequence[Floats | None], name: str, last: int | None) -> None:
        self.strokes.append(Performed(name, self.now, self.now + len(frames) / FPS))
        self.ends.append(None if last is None else self.now + last / FPS)
        self.frames += frames

    def gesture(self, name: str, track: LandmarkSeries) -> None:
        seen = np.flatnonzero(track.seen)
        track = track[seen[0] : seen[-1] + 1]
        points = _placed(track.points, track.seen)
        frames = [hand if visible else None for hand, visible in zip(points, track.seen, strict=True)]
        first, last = _stroke(name, track) or (0, None)
        self.reach(points[0])
        if last and last - first > 2 and name.endswith(("left", "right")) and self.rng.random() < 0.4:
            # The hand goes back the way it came, a little more slowly, and makes the stroke again.
            self.play(frames[: last + 1], name, last)
            self.idle(self.rng.uniform(0.15, 0.5))
            back = np.linspace(last, first, round(max((last - first) * 1.3, 12)))
            self.frames += list(resample(back, np.flatnonzero(track.seen).astype(float), points[track.seen]))
            self.idle(self.rng.uniform(0.15, 0.5))
            frames, last = frames[first:], last - first
        self.play(frames, name, last)
        self.frames += [None] * int(self.rng.integers(10, 30))


def _stroke(name: str, track: LandmarkSeries) -> tuple[int, int] | None:
    """The first and last frame of a one-way stroke: 5% and 95% of its longest run in its own direction."""
    values = track.measured().values
    tip = track.points[:, [8, 9, 12]].mean(1)
    size, openness = values[:, shape.LOG_SIZE], values[:, shape.NAMES.index("openness")]
    ways = {"left": tip[:, 0], "right": -tip[:, 0], "up": -tip[:, 1], "down": tip[:, 1]}
    ways |= {"push": size, "pull": -size, "open": openness, "close": -openness}
    if name.startswith("thumb") or (way := ways.get(name.split("_")[-1])) is None:
        return None
    along = np.where(track.seen, way, np.nan)
    gain = np.nan_to_num(along - np.fmin.accumulate(along))
    last = int(np.argmax(gain >= 0.95 * gain.max()))
    return int(np.flatnonzero(track.seen[: last + 1] & (gain[: last + 1] <= 0.05 * gain.max()))[-1]), last


def _placed(points: Floats, seen: np.ndarray | slice = slice(None)) -> Floats:
    middle = np.median(geometry.centre(points[seen]), 0) * [1, 1, 0]
    return (points - middle) * PALM_PX / np.median(geometry.palm_length(points[seen])) + HOME


def splice(clips: Clips, palms: Sequence[Floats], seed: int = 0) -> Iterator[Spliced]:
    """Uses each 30 fps clip once. Each gesture spans its whole clip; beside it is when a one-way stroke ended."""
    rng = np.random.default_rng(seed)
    order = [i for i in rng.permutation(len(clips)) if clips[i][1].seen.any()]
    for at in range(0, len(order), GESTURES_PER_WAKE):
        splicer = _Splicer(palms, rng)
        for i in order[at : at + GESTURES_PER_WAKE]:
            splicer.gesture(*clips[i])
        yield splicer.spliced()


def run_of(clips: Clips, palms: Sequence[Floats], rng: Generator, then: Floats | None = None) -> list[Sighting]:
    """Whole clips 0.9 s apart, with the hand in view as it goes from one to the next. `then` is a pose that follows."""
    splicer = _Splicer(palms, rng)
    for name, track in clips:
        if len(seen := np.flatnonzero(track.seen)) > 2:
            track = track[seen[0] : (seen[-1] if then is None else _stroke(name, track)[1]) + 1]
            points = _placed(track.points, track.seen)
            splicer.glide(points[0], 27)
            splicer.frames += [hand if visible else None for hand, visible in zip(points, track.seen, strict=True)]
    splicer.idle(0.15)
    if then is not None:
        splicer.glide(_placed(then[None])[0] + (geometry.centre(splicer.frames[-1]) - HOME) * [0.5, 0.5, 0], 12)
        splicer.idle(1.0)
    return splicer.spliced()[0]
