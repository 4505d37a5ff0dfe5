"""Scores for continuous footage: the gesture events that came out against the strokes that were performed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from pipelines.core.events import Event, Gesture, Wake
from pipelines.core.vocabulary import OPPOSITE

LATE_S = 1.0  # an event this long after a stroke's end still answers it


@dataclass(frozen=True, slots=True)
class Performed:
    """A gesture that was performed, in seconds on the footage's clock."""

    name: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class StreamScore:
    """Counts, so that scores add up over footage: `sum(scores, StreamScore())`."""

    seconds: float = 0.0
    strokes: int = 0
    exact: int = 0  # strokes answered by the right event and no other
    opposite: int = 0  # strokes with their opposite among the answers
    missed: int = 0  # strokes with no answer at all
    false_events: int = 0  # every event but the first right answer to each stroke
    edits: int = 0  # Levenshtein distance from the events' names to the strokes'
    wakes: int = 0
    delays: tuple[float, ...] = ()  # seconds from a stroke's end to its right event; negative if it came sooner

    def __add__(self, other: "StreamScore") -> "StreamScore":
        return StreamScore(*(getattr(self, name) + getattr(other, name) for name in self.__dataclass_fields__))

    @property
    def levenshtein_accuracy(self) -> float | None:
        """IPN Hand's measure. None if nothing was performed."""
        return 1 - self.edits / self.strokes if self.strokes else None

    @property
    def false_per_hour(self) -> float | None:
        return self.false_events * 3600 / self.seconds if self.seconds else None

    def delay(self, percentile: float) -> float | None:
        return float(np.percentile(self.delays, percentile)) if self.delays else None


def score_stream(strokes: Sequence[Performed], events: Iterable[Event], seconds: float) -> StreamScore:
    """Strokes are in order of time. With none, every gesture event is a false one."""
    events = list(events)
    gestures = [event for event in events if isinstance(event, Gesture)]
    pairs = list(zip(strokes, answers(strokes, gestures), strict=True))
    firsts = [(stroke, next((g for g in said if g.name == stroke.name), None)) for stroke, said in pairs]
    delays = tuple(gesture.t - stroke.end for stroke, gesture in firsts if gesture)
    return StreamScore(
        seconds=seconds,
        strokes=len(strokes),
        exact=sum([gesture.name for gesture in said] == [stroke.name] for stroke, said in pairs),
        opposite=sum(any(gesture.name == OPPOSITE.get(stroke.name) for gesture in said) for stroke, said in pairs),
        missed=sum(not said for _, said in pairs),
        false_events=len(gestures) - len(delays),
        edits=levenshtein([stroke.name for stroke in strokes], [gesture.name for gesture in gestures]),
        wakes=sum(isinstance(event, Wake) for event in events),
        delays=delays,
    )


def answers(strokes: Sequence[Performed], gestures: Iterable[Gesture]) -> list[list[Gesture]]:
    """The events that answer each stroke. Where strokes follow closely, one that still lacks this name gets it."""
    said: list[list[Gesture]] = [[] for _ in strokes]
    for gesture in gestures:
        near = [i for i, stroke in enumerate(strokes) if stroke.start <= gesture.t <= stroke.end + LATE_S]
        wanting = [i for i in near if strokes[i].name == gesture.name and all(g.name != gesture.name for g in said[i])]
        if near:
            said[wanting[0] if wanting else near[-1]].append(gesture)
    return said


def levenshtein(a: Sequence[str], b: Sequence[str]) -> int:
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y)))
    return row[-1]
