"""An endless supply of marked streams: real movement first, and the drawn hand for what has none."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from pipelines.core.vocabulary import HEADINGS, NONE, OPPOSITE, POSES, WAYS
from pipelines.features.series import LandmarkSeries
from pipelines.synthetic import streams
from pipelines.training import arms, augment, restyle, scenes
from pipelines.training.corpus import OTHER_TRACKERS, Corpus, Take
from pipelines.training.likeness import Likeness
from pipelines.training.marked import MarkedSeries
from pipelines.training.scenes import RESTING
from pipelines.training.stage import place_of

T = TypeVar("T")
RESTYLED = 0.25  # the share of swipes and slides that are made from a stroke in another direction or shape
DRAWN_SHARES = (0.33, 0.17)  # of a gesture that has real examples: by a few people, and for swipes by many
AS_CUT = 0.22  # the share of real clips that are given no past
_DRAWN_RESTS = 400


def _grouped(takes: Iterable[Take], key: Callable[[Take], str]) -> dict[str, list[Take]]:
    groups = defaultdict(list)
    for take in takes:
        groups[key(take)].append(take)
    return dict(groups)


class Sources:
    def __init__(self, corpus: Corpus, rng: Generator) -> None:
        self.rng, self._arms = rng, corpus.arms
        read = _grouped((*corpus.clips, *corpus.streams, *corpus.photos), lambda take: take.source)
        self._likeness = Likeness(
            ([take.series.track for take in takes] for source, takes in read.items() if source not in OTHER_TRACKERS),
            rng,
        )
        self._clips = {
            label: _grouped(takes, lambda take: take.source)
            for label, takes in _grouped(corpus.clips, lambda take: take.label).items()
        }
        self._marked = _grouped((take for take in corpus.streams if take.label != NONE), lambda take: take.label)
        ordinary = (take for take in corpus.streams if take.label == NONE)
        self._ordinary = _grouped(ordinary, lambda take: f"{take.source}/{take.person.rpartition('/')[0]}")
        self.hands = corpus.hands([*POSES, NONE, RESTING])
        for name in (NONE, RESTING):
            drawn = streams.loose_hands(_DRAWN_RESTS, rng, lying=name == RESTING)
            self.hands[name] = np.concatenate([self.hands[name], drawn], dtype=np.float32)

    def pick(self, items: Sequence[T]) -> T:
        return items[int(self.rng.integers(len(items)))]

    def _from_any(self, groups: dict[str, list[Take]]) -> Take:
        """A large set counts for more than a small one, but by far less than its size."""
        weights = np.array([len(takes) for takes in groups.values()]) ** 0.4
        return self.pick(list(groups.values())[self.rng.choice(len(weights), p=weights / weights.sum())])

    def has(self, name: str) -> bool:
        return name in self._clips

    def _varied(self, clip: MarkedSeries, source: str) -> MarkedSeries:
        """As another person might have made it, and as the landmark model would have read it."""
        clip = clip.paced(float(np.exp(self.rng.normal(0.1 if source == "webcam25" else -0.05, 0.22))))
        track = replace(clip.track, points=augment.turned(clip.track.points, self.rng))
        if source in OTHER_TRACKERS:
            track = self._likeness.match_real(track, self.rng)
        return replace(clip, track=track)

    def clip(self, name: str) -> MarkedSeries:
        """A real clip of a gesture that has any."""
        rng = self.rng
        if name not in HEADINGS or (self.has(name) and rng.random() > RESTYLED):
            take = self._from_any(self._clips[name])
            return self._varied(take.series, take.source)
        take = self._from_any(self._clips[self.pick([other for other in HEADINGS if self.has(other)])])
        (kind, way), clip = name.split("_"), take.series
        if not take.label.startswith(kind):
            clip = restyle.reshaped(clip, kind, rng)
        return self._varied(restyle.aimed(clip, way, rng), take.source if take.label.startswith(kind) else "leap")

    def _following(self, clip: MarkedSeries) -> MarkedSeries:
        """What the same hand might do next: the same again, its opposite, or a stroke some other way."""
        name, again = clip.marks[0].name, self._varied(clip, "")
        if name not in HEADINGS or self.rng.random() < 0.55:
            return again
        way = OPPOSITE[name].partition("_")[2] if self.rng.random() < 0.4 else self.pick(list(WAYS))
        return restyle.aimed(again, way, self.rng)

    def real(self, name: str, *, alone: bool = False) -> MarkedSeries:
        """A real clip among real hands. Sometimes it is as it was cut, with no past."""
        clips = [self.clip(name)]
        if self.rng.random() < (0.4 if alone else AS_CUT):
            return replace(clips[0], track=replace(clips[0].track, shoulder=clips[0].track.shoulder * np.nan), cut=True)
        if not alone and name in (*HEADINGS, "push") and self.rng.random() < 0.3:
            clips.append(self._following(clips[0]))
        return scenes.gesturing(clips, self.hands, self.rng, alone=alone)

    def posing(self) -> MarkedSeries:
        return scenes.posing(self.hands, self.rng)

    def arm(self) -> MarkedSeries:
        """A real arm's path from rest to rest."""
        arm = self.pick(self._arms)
        if arm.mark.name == NONE:
            donor = scenes.still(self.pick([*POSES, "palm", "palm", "palm"]), self.hands, self.rng)
        else:
            name = arm.mark.name
            if not self.has(name):
                return self.arm()
            donor = self.clip(name.replace("swipe", "slide") if self.rng.random() < 0.2 else name)
            if donor.marks[0].name.split("_")[1] != name.split("_")[1]:  # a flick that could not be turned that way
                return self.arm()
        made = arms.carried(arm, donor, self.rng.choice(self.hands[RESTING]), self.rng)
        return made.paced(float(np.exp(self.rng.normal(-0.1, 0.2))))

    def unbroken(self, *, marked: bool) -> MarkedSeries:
        """A piece of a real recording: round a gesture, or of hands that give no command."""
        groups = self._marked if marked and self._marked else self._ordinary
        take = self._from_any(groups)
        return replace(self._varied(take.series, take.source), cut=self.rng.random() < 0.3)

    def drawn(self, name: str | None, *, alone: bool = False) -> MarkedSeries:
        return self._as_read(streams.stream(name, self.rng, alone=alone))

    def woken(self, name: str) -> MarkedSeries:
        """No data set has the commonest use of all: a stroke straight from the waking palm."""
        return self._as_read(streams.woken_sweep(name, self.rng))

    def _as_read(self, stream: streams.Stream) -> MarkedSeries:
        track = LandmarkSeries.plain(stream.t, stream.seen, stream.points)
        if stream.seen.any():  # a shoulder at any height from which the arm could reach its gestures
            during = [(stream.t >= mark.start) & (stream.t <= mark.end) for mark in stream.marks] or [stream.seen]
            x, y = place_of(track.points[np.any(during, 0)])[:, :2].T
            track.shoulder[:] = x.mean() + self.rng.uniform(-2, 2), y.max() - self.rng.uniform(-1.5, 3.2)
        marks = tuple(replace(mark, alike=(NONE,)) if mark.name == "palm" else mark for mark in stream.marks)
        return MarkedSeries(self._likeness.match_real(track, self.rng), marks)

    def _is_real(self, name: str) -> bool:
        return (self.has(name) or name in HEADINGS) and self.rng.random() > DRAWN_SHARES[name.startswith("swipe")]

    def motion(self, name: str) -> MarkedSeries:
        return self.real(name) if self._is_real(name) else self.drawn(name)

    def shown(self, name: str) -> MarkedSeries:
        """One gesture or none, from rest to rest."""
        if name in POSES and self.rng.random() < 0.6:
            return scenes.showing(name, self.hands, self.rng)
        if self._is_real(name):
            return self.real(name, alone=True)
        return self.drawn(None if name == NONE else name, alone=True)
