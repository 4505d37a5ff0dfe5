"""Putting a model to the test: on clips one at a time, or on whole files through the daemon's own loop."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from pipelines.classifiers.model import Model
from pipelines.classifiers.pictures.yolo import labelled_boxes
from pipelines.core.box import Box
from pipelines.core.events import Event
from pipelines.core.vocabulary import NONE
from pipelines.files.clips import TrackedClip, judge
from pipelines.files.datasets import Example
from pipelines.files.inputs import open_input
from pipelines.loop import Loop
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.training.scoring.streams import Performed, StreamScore, score_stream


@dataclass(slots=True)
class Evaluation:
    """Results so far, over any number of folds."""

    answers: list[tuple[str, str | None]] = field(default_factory=list)  # each label, and its answer
    unforced: list[tuple[str, str | None]] = field(default_factory=list)  # where the model was free to give none
    boxes: list[tuple[Sequence[Box], Sequence[Box]]] = field(default_factory=list)  # true, and detected
    stream: StreamScore = field(default_factory=StreamScore)

    def add_clip(self, model: Model, clip: TrackedClip, labels: Collection[str]) -> None:
        """As in the papers, the model must choose among the set's `labels`, unless `none` is one of them."""
        among = [label for label in model.labels if label in labels]
        answer = unforced = judge(model, clip)[0]
        if NONE not in labels and among and answer not in among:
            answer = judge(model, clip, among)[0]
        self.answers.append((clip.example.label, answer))
        self.unforced.append((clip.example.label, unforced))
        self.boxes += _boxes(model, clip)

    def add_stream(self, model: Model, parts: Sequence[Example], settings: RecogniserSettings) -> None:
        """`parts` are the examples in one file."""
        loop = Loop(Recogniser(settings, model))
        events, times = list[Event](), []
        for item in open_input(parts[0].path, parts[0].fps):
            events += loop.step(item).events
            times.append(item.t)
        events += loop.finish().events
        whole = (times[0], times[-1])
        strokes = [Performed(part.label, *(part.span or whole)) for part in parts if part.label != NONE]
        score = score_stream(sorted(strokes, key=lambda stroke: stroke.start), events, whole[1] - whole[0])
        self.stream += score if parts[0].span else replace(score, delays=())  # a cut clip's end is not its stroke's


def _boxes(model: Model, clip: TrackedClip) -> Iterator[tuple[Sequence[Box], Sequence[Box]]]:
    for photo in clip.photos:
        if (detected := model.boxes(photo, all_ranked=True)) is not None:
            truths = [] if photo.label == NONE else labelled_boxes(photo, *photo.picture().shape[1::-1])
            if truths or photo.label == NONE:  # else nobody knows where the hand is
                yield truths, detected
