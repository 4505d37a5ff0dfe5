"""One person's try at a built-in gesture: whether it would have been obeyed, and whether to learn from it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pipelines.classifiers.kath.model import KathModel
from pipelines.classifiers.model import Model
from pipelines.classifiers.taught.gesture import TaughtGesture
from pipelines.classifiers.taught.hands import HandPair
from pipelines.core.events import Gesture
from pipelines.core.sighting import Sighting
from pipelines.core.vocabulary import OPPOSITE, POSES
from pipelines.features.strokes import find_gesture, goes_its_way
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings

LEAST_LIKENESS = 0.15  # the shipped model's probability for a pose, under which the hand is in some other
SURELY_OPPOSITE = 0.9


@dataclass(frozen=True)
class Try:
    gesture: str
    heard: list[str]  # the mapped gestures that it would have given, before learning from it
    obeyed: bool
    learnt: bool
    advice: str | None  # why it is no good example


def judge_try(name: str, clip: Sequence[Sighting], model: Model, settings: RecogniserSettings) -> Try:
    """A pose that is obeyed has nothing to teach."""
    mapped = settings.mapped | {name}
    heard = _heard(clip, Recogniser(replace(settings, wake=False, mapped=mapped), model), mapped)
    advice = None if heard == [name] else _objection(name, clip)
    return Try(name, heard, heard == [name], not advice and not (name in POSES and heard == [name]), advice)


def _heard(clip: Sequence[Sighting], recogniser: Recogniser, mapped: Collection[str]) -> list[str]:
    events = [*(event for sighting in clip for event in recogniser.step(sighting)), *recogniser.finish()]
    return [event.name for event in events if isinstance(event, Gesture) and event.name in mapped]


def _objection(name: str, clip: Sequence[Sighting]) -> str | None:
    """Learning a slip would make it a command."""
    shot = HandPair.of(clip)
    if not shot.track.seen.any():
        return "No hand was seen. Raise it higher, or add light."
    lesson = TaughtGesture(name, (shot,))
    example = lesson.examples[0]
    if name in POSES:
        like = lesson.readings[0].get(name, 0.0) > LEAST_LIKENESS
        return None if like else "The hand was in another shape. Hold this one still, toward the camera."
    if not example.stroke.effort or not goes_its_way(find_gesture(name, example.trail), example.trail):
        return "The hand was not seen to make that movement. Make it larger."
    said, sure = KathModel.shipped().judge(clip, [name, OPPOSITE.get(name, name)])
    return "That went the other way." if said != name and sure > SURELY_OPPOSITE else None
