"""From gestures to the mappings that should fire: selection, repeats and confirmation."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from devices.commands import SELECT
from devices.conditions import Situation
from devices.effects import ConfirmationAsked, Handled, Selected, Unused
from devices.models import Mapping
from devices.rules import Devices
from devices.selection import Selection

FIRST_REPEAT = 0.6  # seconds; a pose held no longer than this is one press
REPEAT_INTERVAL = 0.25  # seconds
MOST_PER_HOLD = 10  # commands, the first included
HOLD_GAP = 1.0  # seconds without news of a hold, after which the hand counts as lost
CONFIRM_WINDOW = 5.0  # seconds
DECLINE = "thumb_down"  # withdraws a command that waits to be confirmed, even if it is not mapped

Step = Mapping | Selected | Unused | Handled | ConfirmationAsked


@dataclass(slots=True)
class _Repetition:
    mappings: list[Mapping]
    seen: float
    due: float
    count: int = 1


@dataclass(frozen=True, slots=True)
class _Question:
    mappings: list[Mapping]
    answer: str  # the confirming gesture
    deadline: float


class Interpreter:
    """Times are seconds on a steady clock. A Mapping among the steps returned is one to fire."""

    def __init__(self, needs_confirming: Callable[[Mapping], bool]) -> None:
        self.selection = Selection()
        self._needs_confirming = needs_confirming
        self._index: dict[str, dict[str | None, list[Mapping]]] = {}  # by gesture, then by the selection it needs
        self._hold: _Repetition | None = None
        self._question: _Question | None = None

    def configure(self, devices: Devices, mappings: Sequence[Mapping]) -> list[Step]:
        self._index = {}
        for mapping in mappings:
            scopes = self._index.setdefault(mapping.gesture, defaultdict(list))
            scopes[mapping.device if mapping.when_selected else None].append(mapping)
        self._hold = None
        return [*self._withdraw("the mappings changed"), *self.selection.configure(devices, mappings)]

    def gesture(self, name: str, t: float, situation: Situation) -> list[Step]:
        steps = [*self.tick(t), *self.selection.follow(situation)]
        self._hold = None
        if self._question and name == self._question.answer:
            confirmed, self._question = self._question.mappings, None
            still = _applying(confirmed, situation)
            return [*steps, *still] if still else [*steps, _inapplicable(confirmed, situation)]
        named = self._named(name)
        if self._question and name == DECLINE and not self.selection.chosen:
            named = [it for it in named if not it.when_selected]  # it answers, and must not switch off the television
        if named or name == DECLINE:  # a hand passes through other shapes on its way to the confirming one
            steps += self._withdraw(f"{name} came instead")
        if not (mappings := _applying(named, situation)):
            unused = locked_out(name) if situation.locked else self._unused(name)
            return [*steps, _inapplicable(named, situation) if named else unused]
        if mappings[0].is_drag:
            return [*steps, *mappings]
        guarded = [mapping for mapping in mappings if self._needs_confirming(mapping)]
        prompt = [mapping for mapping in mappings if not self._needs_confirming(mapping)]
        for mapping in prompt:
            steps += self.selection.choose(mapping.device) if mapping.command == SELECT else [mapping]
        if repeating := [mapping for mapping in prompt if mapping.repeat]:
            self._hold = _Repetition(repeating, seen=t, due=t + FIRST_REPEAT)
        return steps + self._ask(guarded, t)

    def held(self, name: str, t: float) -> list[Step]:
        hold = self._hold
        if hold is None or hold.mappings[0].gesture != name or t - hold.seen > HOLD_GAP:
            return []
        hold.seen = t
        if t < hold.due or hold.count > MOST_PER_HOLD:
            return []
        hold.due, hold.count = t + REPEAT_INTERVAL, hold.count + 1
        if hold.count > MOST_PER_HOLD:
            return [Unused(name, "limit", f"one hold sends {MOST_PER_HOLD} commands at most; let go, and go on")]
        return [*hold.mappings]

    def repeated(self, name: str, situation: Situation) -> list[Mapping]:
        """For a gesture that comes again by itself, as the pad's do."""
        mappings = _applying(self._named(name), situation)
        return [it for it in mappings if it.command != SELECT and not self._needs_confirming(it)]

    def reset(self, why: str) -> list[Step]:
        return [*self.interrupt(why), *self.selection.reset()]

    def interrupt(self, why: str) -> list[Step]:
        """Ends a hold and a question, and keeps the selection."""
        self._hold = None
        return self._withdraw(why)

    def tick(self, t: float) -> list[Step]:
        return self._withdraw("time ran out") if self._question and t >= self._question.deadline else []

    def _named(self, name: str) -> list[Mapping]:
        scopes = self._index.get(name, {})
        return scopes.get(self.selection.device) or scopes.get(None) or []

    def _ask(self, mappings: list[Mapping], t: float) -> list[Step]:
        if not mappings:
            return []
        answer = next((it.confirm_with for it in mappings if it.confirm_with), mappings[0].confirming_gesture)
        self._question = _Question(mappings, answer, t + CONFIRM_WINDOW)
        commands = ", ".join(f"{mapping.device} {mapping.command}" for mapping in mappings)
        return [ConfirmationAsked(mappings[0].gesture, answer, CONFIRM_WINDOW, f"{answer} confirms {commands}")]

    def _withdraw(self, why: str) -> list[Step]:
        if self._question is None:
            return []
        asked, self._question = self._question, None
        return [Unused(asked.mappings[0].gesture, "not_confirmed", f"it needed {asked.answer} to confirm, but {why}")]

    def _unused(self, name: str) -> Unused:
        devices = [device for device in self._index.get(name, {}) if device]
        if not devices:
            return Unused(name, "not_mapped", f"{name} is not mapped to anything")
        selected, selectors = self.selection.device, self.selection.gestures
        if selected:
            return Unused(name, "not_mapped", f"{name} does nothing while {selected} is selected")
        ways = [f"{selectors[device]} for {device}" for device in devices if device in selectors]
        advice = f"show {' or '.join(ways[:6])}" if ways else f"no gesture selects {devices[0]}"
        return Unused(name, "not_selected", f"{name} needs a selected appliance: {advice}")


def _applying(mappings: list[Mapping], situation: Situation) -> list[Mapping]:
    return [it for it in _permitted(mappings, situation) if not situation.why_not(it.when)]


def _permitted(mappings: list[Mapping], situation: Situation) -> list[Mapping]:
    return [mapping for mapping in mappings if mapping.while_locked or not situation.locked]


def _inapplicable(mappings: list[Mapping], situation: Situation) -> Unused:
    if not (permitted := _permitted(mappings, situation)):
        return locked_out(mappings[0].gesture)
    return Unused(permitted[0].gesture, "condition", situation.why_not(permitted[0].when) or "")


def locked_out(gesture: str) -> Unused:
    return Unused(gesture, "locked", "the child lock is on")
