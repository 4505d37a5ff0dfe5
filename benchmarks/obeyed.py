"""Live, as a home judges it: a gesture is obeyed if it gives its own command once, and no other command.

    python -m benchmarks.obeyed --data DIR --cache DIR [--only SECTION ...] [--folds A B C shipped]

Each fold's model is the shipped recipe without the people that it is scored on: see held_out.py.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks import splicing
from benchmarks.held_out import WHOLE, HeldOut, lacks
from benchmarks.living_room import data_parser, events_of
from pipelines.classifiers.model import Model
from pipelines.classifiers.taught.gesture import TaughtGesture
from pipelines.classifiers.taught.hands import HandPair
from pipelines.classifiers.taught.model import TaughtModel
from pipelines.classifiers.taught.repertoire import Repertoire
from pipelines.classifiers.taught.trimming import trimmed
from pipelines.core.events import Event, Gesture, Wake
from pipelines.core.sighting import Sighting
from pipelines.core.vocabulary import GESTURES, MOTIONS, WAYS
from pipelines.features.raised import raised_track
from pipelines.files.datasets import Example
from pipelines.files.inputs import open_input
from pipelines.files.recording import is_recording
from pipelines.loop import Loop
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.training.corpus import read_marks
from pipelines.training.scoring.streams import Performed, answers

SWIPES = tuple(f"swipe_{way}" for way in WAYS)
HOME = frozenset({*SWIPES, "wave", "push", "circle_cw", "circle_ccw", "thumb_up", "thumb_down", "ok"})
RECORDED, FILMED = ("shrec17", "webcam25", "nvgesture"), ("flick-clips", "ipn-clips")
LOOKS = 15  # a second, as the tracker gives them


@dataclass
class Tally:
    outcomes: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)  # each gesture, and its commands
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        if not (count := len(self.outcomes)):
            return ", ".join(self.notes)
        faults = Counter(f"{name}>{'+'.join(said)}" for name, said in self.outcomes if said != (name,))
        wrong = sum(bool(said) and said != (name,) for name, said in self.outcomes)
        shares = f"{1 - faults.total() / count:.0%} of {count} obeyed, {wrong / count:.0%} wrong"
        return ", ".join([shares, *self.notes]) + "\n      " + " ".join(f"{k}:{n}" for k, n in faults.most_common(12))


class Home:
    def __init__(self, sets: HeldOut, fold: str, model: Model, sensitivity: float = 0.5) -> None:
        self.sets, self.fold, self.model, self.sensitivity = sets, fold, model, sensitivity

    def events(self, items: Sequence[Sighting], mapped: Collection[str], *, wake: bool) -> list[Event]:
        recogniser = Recogniser(self._settings(mapped, wake), self.model)
        slots = np.floor(np.array([item.t for item in items]) * LOOKS + 0.01)
        looks = (item for item, new in zip(items, np.diff(slots, prepend=-np.inf), strict=True) if new)
        return [*(event for look in looks for event in recogniser.step(look)), *recogniser.finish()]

    def _settings(self, mapped: Collection[str], wake: bool) -> RecogniserSettings:
        return RecogniserSettings(wake=wake, mapped=frozenset(mapped), sensitivity=self.sensitivity)

    def commands(self, items: Sequence[Sighting], mapped: Collection[str] = HOME, *, wake: bool) -> list[Gesture]:
        return _commands(self.events(items, mapped, wake=wake), mapped)

    def _examples(self, name: str, labels: Collection[str] = HOME) -> list[Example]:
        return [one for one in self.sets.unseen(name, self.fold) if one.label in labels]

    def _alone(self, examples: Iterable[Example]) -> Iterator[tuple[str, tuple[str, ...]]]:
        for one in examples:
            yield one.label, _names(self.commands(self.sets.tracked(one.path), wake=False))

    def clips(self) -> Iterator[tuple[str, Tally]]:
        """Each recording from its first frame, held awake."""
        for name in RECORDED:
            yield name, Tally(list(self._alone(self._examples(name))))

    def filmed(self) -> Iterator[tuple[str, Tally]]:
        """From pixels, through the daemon's loop, with the set's own gestures mapped."""
        for name in FILMED if self.fold == "A" else ():
            examples, tally = self._examples(name, GESTURES), Tally()
            mapped = {one.label for one in examples}
            for one in examples:
                loop = Loop(Recogniser(self._settings(mapped, wake=False), self.model))
                tally.outcomes.append((one.label, _names(_commands(events_of(loop, open_input(one.path)), mapped))))
            yield name, tally

    def _spliced(self, streams: Iterable[splicing.Spliced]) -> Tally:
        tally, delays = Tally(), []
        for sightings, strokes, ends in streams:
            said = answers(strokes, self.commands(sightings, wake=True))
            for stroke, end, gestures in zip(strokes, ends, said, strict=True):
                tally.outcomes.append((stroke.name, _names(gestures)))
                delays += [1000 * (gestures[0].t - end)] if end and _names(gestures) == (stroke.name,) else []
        if delays:
            tally.notes.append("delay {:.0f} ms, 95th percentile {:.0f} ms".format(*np.percentile(delays, (50, 95))))
        return tally

    def _tracks(self, examples: Iterable[Example]) -> splicing.Clips:
        return [(one.label, raised_track(self.sets.tracked(one.path))) for one in examples]

    def woken(self) -> Iterator[tuple[str, Tally]]:
        """Spliced: a real waking palm and three gestures, some with a return stroke and a repeat."""
        for name in RECORDED:
            clips = self._tracks(self._examples(name))
            yield name, self._spliced(splicing.splice(clips, self.sets.hands("palm", self.fold)))

    def unbroken(self) -> Iterator[tuple[str, Tally]]:
        tally, strays, minutes = Tally(), 0, 0.0
        for name, marks in read_marks(self.sets.data / "shrec21").items():
            if self.fold in WHOLE and lacks(self.fold, "shrec21", name):
                sightings = self.sets.tracked(self.sets.data / "shrec21" / name)
                strokes = [Performed(mark.name, mark.start, mark.end) for mark in marks]
                commands = self.commands(sightings, wake=False)
                said = answers(strokes, commands)
                tally.outcomes += [(a.name, _names(b)) for a, b in zip(strokes, said, strict=True) if a.name in HOME]
                strays, minutes = strays + len(commands) - sum(map(len, said)), minutes + sightings[-1].t / 60
        if minutes:
            tally.notes.append(f"{strays / minutes:.1f} commands a minute between gestures")
        yield "shrec21", tally

    def sequences(self) -> Iterator[tuple[str, Tally]]:
        """Spliced from one person's clips: three swipes under a second apart, and a pose just after a swipe."""
        palms, rng = self.sets.hands("palm", self.fold), np.random.default_rng(0)
        poses = [(name, hand) for name in sorted(HOME - MOTIONS.keys()) for hand in self.sets.hands(name, self.fold)]
        for name in RECORDED:
            runs, after = Tally(), Tally()
            for examples in _by_person(self._examples(name, SWIPES)):
                clips = self._tracks(examples)
                for _ in range(len(clips) // 3):
                    made = [clips[i] for i in rng.integers(len(clips), size=3)]
                    said = _names(self.commands(splicing.run_of(made, palms, rng), wake=True))
                    runs.outcomes.append((",".join(label for label, _ in made), (",".join(said),) * bool(said)))
                    pose, hand = poses[rng.integers(len(poses))]
                    said = _names(self.commands(splicing.run_of(made[:1], palms, rng, then=hand), wake=True))
                    after.outcomes.append((pose, tuple(one for one in said if one not in MOTIONS)))
            yield from ((f"{name}, runs of three", runs), (f"{name}, a pose after a swipe", after))

    def enrolled(self) -> Iterator[tuple[str, Tally]]:
        """Each person gives their first two clips of each gesture, and is scored on the rest."""
        before, after, woken = Tally(), Tally(), []
        for examples in _by_person(self._examples("nvgesture")):
            shown = defaultdict(list)
            for one in examples:
                shown[one.label].append(one)
            pairs = {name: [trimmed(self.sets.tracked(one.path)) for one in own[:2]] for name, own in shown.items()}
            lessons = [TaughtGesture(name, tuple(map(HandPair.of, filter(None, two)))) for name, two in pairs.items()]
            home = Home(self.sets, self.fold, TaughtModel(self.model, Repertoire(lessons)), self.sensitivity)
            rest = [one for own in shown.values() for one in own[2:]]
            before.outcomes += self._alone(rest)
            after.outcomes += home._alone(rest)
            woken += home._spliced(splicing.splice(self._tracks(rest), self.sets.hands("palm", self.fold))).outcomes
        yield from (("before", before), ("after", after), ("after, spliced", Tally(woken)))

    def ordinary(self) -> Iterator[tuple[str, Tally]]:
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for one in (
            one for name in ("everyday", "rooms") if self.fold in "AB" for one in self.sets.unseen(name, self.fold)
        ):
            sightings = self.sets.tracked(one.path)
            asleep = self.events(sightings, HOME, wake=True)
            kind = "hand washing" if "wash" in one.path.parent.name else "signing, talk and the rest"
            awake = _names(self.commands(sightings, wake=False))
            found[kind if is_recording(one.path) else "rooms"].update(
                {
                    "minutes": sightings[-1].t / 60,
                    "wakes": sum(isinstance(event, Wake) for event in asleep),
                    "commands": len(_commands(asleep, HOME)),
                    "motions held awake": sum(name in MOTIONS for name in awake),
                    "poses held awake": sum(name not in MOTIONS for name in awake),
                }
            )
        for kind, counts in sorted(found.items()):
            yield kind, Tally(notes=[f"{name} {count:.3g}" for name, count in counts.items()])


def _commands(events: Iterable[Event], mapped: Collection[str]) -> list[Gesture]:
    return [event for event in events if isinstance(event, Gesture) and event.name in mapped]


def _names(gestures: Iterable[Gesture]) -> tuple[str, ...]:
    return tuple(gesture.name for gesture in gestures)


def _by_person(examples: Iterable[Example]) -> Iterable[list[Example]]:
    people = defaultdict(list)
    for one in examples:
        people[one.person].append(one)
    return people.values()


def report(home: Home, sections: Iterable[str]) -> None:
    for section in sections:
        for title, tally in getattr(home, section)():
            if tally.outcomes or tally.notes:
                print(f"{home.fold} {section}, {title}: {tally}", flush=True)


def main() -> None:
    sections = ["clips", "filmed", "woken", "unbroken", "sequences", "enrolled", "ordinary"]
    parser = data_parser(__doc__)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    parser.add_argument("--folds", nargs="+", choices=[*WHOLE, "shipped"], default=[*WHOLE, "shipped"])
    arguments = parser.parse_args()
    sets = HeldOut(arguments.data, arguments.cache)
    for fold in arguments.folds:
        report(Home(sets, fold, sets.model(fold)), arguments.only)


if __name__ == "__main__":
    main()
