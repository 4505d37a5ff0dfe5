"""A taught gesture as the user sees it, with what is wrong with each example."""

from dataclasses import dataclass

from daemon.gestures.index import Kind, StoredClip, StoredGesture
from daemon.gestures.learning import lesson_of
from daemon.gestures.library import Library
from pipelines.classifiers.taught.repertoire import Repertoire
from pipelines.classifiers.taught.review import Flaw, review

ENOUGH = 3  # examples
_UNREADABLE = Flaw("unreadable", "Its file is missing or damaged. Delete it and record another.")


@dataclass(frozen=True)
class ReviewedExample:
    id: str
    seconds: float
    warnings: list[Flaw]


@dataclass(frozen=True)
class GestureReport:
    id: str
    name: str
    built_in: bool
    kind: Kind
    mapped: bool
    advice: str | None
    examples: list[ReviewedExample]
    mistakes: list[StoredClip]


def report(library: Library, entry: StoredGesture, repertoire: Repertoire, mapped: bool) -> GestureReport:
    lesson = repertoire.lessons.get(entry.name) or lesson_of(library.folder, entry)
    flaws = dict(zip(lesson.sources, review(lesson, repertoire), strict=True))
    examples = [ReviewedExample(clip.id, clip.seconds, flaws.get(clip.id, [_UNREADABLE])) for clip in entry.examples]
    built_in, lacking = entry.name in library.labels, ENOUGH - len(lesson.shots)
    advice = None
    if lacking > 0 and not built_in:
        advice = f"Add {lacking} more example{'s' * (lacking > 1)}, made as you will make it in use."
    return GestureReport(entry.id, entry.name, built_in, lesson.kind, mapped, advice, examples, list(entry.mistakes))
