"""The real data sets, read and marked for the recipe."""

import csv
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from pipelines.core import geometry
from pipelines.core.mark import Mark
from pipelines.core.sighting import Floats, Sighting
from pipelines.core.vocabulary import GESTURES, HEADINGS, NONE, POSES
from pipelines.features import shape
from pipelines.features.raised import raised_hands, raised_track
from pipelines.features.series import LandmarkSeries
from pipelines.features.strokes import find_gesture, goes_its_way
from pipelines.files.datasets import read_dataset
from pipelines.files.photos import read_photo
from pipelines.tracking.networks import Networks
from pipelines.training import rereading
from pipelines.training.arms import ArmPath, read_arm_paths
from pipelines.training.marked import MarkedSeries, normalised
from pipelines.training.scenes import RESTING

CLIP_SETS = ("shrec17", "leap", "webcam25", "flick-clips", "ipn-clips", "zooms")
ORDINARY_SETS = ("everyday", "rooms")
OTHER_TRACKERS = ("shrec17", "shrec21", "leap")  # whose landmarks are not MediaPipe's
FAR_READINGS = 4  # of each photo
PIECE = 4.0  # seconds
Tracked = Callable[[Path], Sequence[Sighting]]

_RING, _MIDDLE = shape.NAMES.index("ring_reach"), shape.NAMES.index("middle_reach")
# Classes that handcue does not ship. Some are no gesture; others are too like one to be taught as none.
_NO_GESTURE = ("turn_cw", "turn_ccw", NONE)
_NEARLY = {
    "wag_finger": ("wave",),
    "draw_v": ("swipe_up", "swipe_down"),
    "draw_x": ("swipe_up", "swipe_down"),
    "menu": ("open", "close", "open_twice"),
}


@dataclass(frozen=True, slots=True)
class Take:
    """Something that a real person did. Benchmarks leave people and sets out by `source` and `person`."""

    source: str
    person: str
    label: str
    series: MarkedSeries


@dataclass(frozen=True)
class Corpus:
    clips: list[Take] = field(default_factory=list)  # of one gesture each, or of a movement that is none
    streams: list[Take] = field(default_factory=list)  # pieces of unbroken recordings
    photos: list[Take] = field(default_factory=list)  # each look is a reading of the same hand
    arms: list[ArmPath] = field(default_factory=list)

    def without(self, left_out: Callable[[Take], bool]) -> "Corpus":
        clips, streams, photos = ([one for one in takes if not left_out(one)] for takes in self._takes())
        return Corpus(clips, streams, photos, self.arms)

    def _takes(self) -> tuple[list[Take], ...]:
        return self.clips, self.streams, self.photos

    def hands(self, labels: Collection[str]) -> dict[str, Floats]:
        found = defaultdict(list)
        for photo in self.photos:
            found[photo.label].append(photo.series.track.points)
        return {label: np.concatenate(found[label]) for label in labels if found[label]}


def load_corpus(data: Path, tracked: Tracked) -> Corpus:
    corpus = Corpus(arms=list(read_arm_paths(data / "arm-paths")))
    for source in CLIP_SETS:
        for example in read_dataset(data / source):
            track = raised_track(tracked(example.path))
            if track.seen.sum() > 4 and (clip := _marked(source, example.label, track)):
                label = clip.marks[0].name if clip.marks else NONE
                corpus.clips.append(Take(source, example.person or example.path.stem, label, clip))
    for source in ORDINARY_SETS:
        for example in read_dataset(data / source):
            track, person = raised_track(tracked(example.path)), example.path.relative_to(data / source).as_posix()
            corpus.streams.extend(_pieces(source, person, track, ()))
    for name, marks in read_marks(data / "shrec21").items():
        track = raised_track(tracked(data / "shrec21" / name))
        corpus.streams.extend(_pieces("shrec21", name, track, [_refined(mark, track) for mark in marks]))
    corpus.photos.extend(_photos(data / "hagrid", tracked, np.random.default_rng(0)))
    return corpus


def read_marks(folder: Path) -> dict[str, list[Mark]]:
    """For each recording in the folder's `marks.csv`."""
    marks = defaultdict(list)
    with (folder / "marks.csv").open() as file:
        for row in csv.DictReader(file):
            marks[row["path"]].append(Mark(row["label"], float(row["start"]), float(row["end"]), float(row["end"])))
    return marks


def _marked(source: str, label: str, track: LandmarkSeries) -> MarkedSeries | None:
    values = track.measured().values[track.seen]
    if source == "zooms" and np.ptp(values[:, _RING]) > 0.3 and values[:, _RING].max() > 1.45:
        label = {"zoom_in": "open", "zoom_out": "close"}[label]  # it mixes finger zooms with full-hand ones
    if label == "tap_hand":  # some people tap down, and some toward the camera
        places = geometry.centre(track.points[track.seen]) / np.exp(values[:, shape.LOG_SIZE].mean())
        label = "push" if np.ptp(values[:, shape.LOG_SIZE]) > 0.25 and np.ptp(places[:, 1]) < 1 else label
    if label not in (*GESTURES, *_NO_GESTURE) or (source == "leap" and label in POSES):
        return None
    clip = MarkedSeries.of(label if label in GESTURES else NONE, track)
    if clip.marks and not goes_its_way(clip.marks[0], clip.track.measured()):
        return None
    if label.startswith("slide") and np.quantile(values[:, _MIDDLE], 0.8) < 1.35:  # made with one finger
        return replace(clip, marks=(replace(clip.marks[0], alike=(label.replace("slide", "swipe"),)),))
    return clip


def _refined(mark: Mark, track: LandmarkSeries) -> Mark:
    """The set's marks are generous at both ends."""
    if mark.name not in GESTURES:
        name = "one" if mark.name.endswith("_thumb") else NONE  # poses that handcue does not ship may be meant, or not
        return replace(mark, name=name, clear=mark.start, alike=_NEARLY.get(mark.name, (NONE,)))
    if mark.name in (*HEADINGS, "open", "close", "zoom_out"):
        near = track[(track.t > mark.start - 0.2) & (track.t < mark.end + 0.2)]
        return find_gesture(mark.name, near.measured()) if near.seen.any() else mark
    return replace(mark, clear=mark.start + 0.85 * (mark.end - mark.start))


def _pieces(source: str, person: str, track: LandmarkSeries, marks: Sequence[Mark]) -> Iterator[Take]:
    if track.seen.any():
        whole = MarkedSeries(normalised(track), tuple(marks))
        starts = [(NONE, at) for at in np.arange(track.t[0], track.t[-1], PIECE - 1.5)]
        for label, at in starts + [(mark.name, min(mark.clear, mark.start + 1) - PIECE + 1.3) for mark in marks]:
            if (piece := whole.between(at, at + PIECE)).track.seen.sum() > 20:
                yield Take(source, person, label, piece)


def _photos(folder: Path, tracked: Tracked, rng: Generator) -> Iterator[Take]:
    """Each photo's hand as it is and as if from across a room, and its other hand as one that rests."""
    networks = Networks()

    def take(label: str, readings: Sequence[Floats]) -> Take:
        track = LandmarkSeries.plain(
            np.arange(len(readings), dtype=float), np.ones(len(readings), bool), np.array(readings)
        )
        return Take(folder.name, example.path.relative_to(folder).as_posix(), label, MarkedSeries(track))

    for example in read_dataset(folder):
        sightings = tracked(example.path)
        if hand := raised_hands(sightings)[0]:
            photo = read_photo(example.path)
            far = [rereading.from_afar(photo, hand.points, networks, rng) for _ in range(FAR_READINGS)]
            yield take(example.label if example.label in POSES else NONE, [hand.points] * FAR_READINGS + far)
            yield from (take(RESTING, [other.points]) for other in sightings[0].hands if other is not hand)
