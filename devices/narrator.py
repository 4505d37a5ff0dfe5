"""From the controller's reports to feedback. However many commands a gesture sends, it gets one answer."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from devices.appliances import TYPES
from devices.commands import DRAGS, SELECT
from devices.controller import Controller
from devices.effects import WORKED, ConfirmationAsked, Effect, Handled, Report, Result, Selected, Unused
from devices.feedback import MAX_TEXT, Feedback, FeedbackKind
from devices.interpreter import DECLINE
from devices.levels import Dial

LEVEL_PACE = 0.2  # seconds between the values of a drag
DOUBT_WAIT = 0.8  # seconds that a near miss waits, since a hand on its way to a gesture often passes through one
AFTERMATH = 1.0  # seconds after a gesture in which a near miss is the hand coming to rest
HUES = (210, 320, 180, 60, 250, 345, 90, 160)  # by the device's place in the config; none is that of an outcome

_PRECEDENCE: tuple[FeedbackKind, ...] = ("confirm", "refused", "done", "selected", "locked", "missed")
_FAILURES = {"no_answer": "no answer", "not_sent": "not sent"}
_UNUSED: dict[str, tuple[FeedbackKind, str]] = {
    "not_mapped": ("missed", "{} does nothing here"),
    "not_selected": ("missed", "Select an appliance first"),
    "too_late": ("missed", "Too late, try again"),
    "no_change": ("missed", "No change"),
    "not_confirmed": ("refused", "Cancelled"),
    "condition": ("refused", "{} does not apply now"),
    "limit": ("refused", "At its limit"),
    "no_undo": ("refused", "Nothing that can be undone"),
    "locked": ("locked", "Locked"),
}
_MISSES = {"too_dark": "Too dark to see", "too_far": "Too far to see"}


@dataclass(slots=True)
class _Answer:
    """To one gesture."""

    waiting: list[str]  # the ids of its commands; for a drag, its name once for each level
    parts: list[Feedback] = field(default_factory=list)

    @property
    def whole(self) -> Feedback:
        return min(self.parts, key=lambda part: _PRECEDENCE.index(part.kind))


class Narrator:
    """Give it all of the controller's effects, in order. Each method returns the feedback that is due."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._awake = False
        self._answers: list[_Answer] = []  # oldest first
        self._doubt: tuple[float, Feedback] | None = None  # with when it is due
        self._last_gesture = self._last_level = -math.inf
        self._level: Feedback | None = None

    def wake(self) -> list[Feedback]:
        self._awake, selected = True, self._controller.selected
        return self._finished(
            [Feedback("wake", f"Ready: {_title(selected)}" if selected else "Ready", device=selected)]
        )

    def sleep(self) -> list[Feedback]:
        doubts, was_awake = self._due_doubt(math.inf), self._awake
        self._awake = False
        return self._finished([*doubts, Feedback("sleep", "Asleep")] if was_awake else doubts)

    def missed(self, gesture: str | None, reason: str, t: float) -> None:
        """Something was seen and not recognised. The feedback comes from a later `hear`."""
        if self._doubt is None and t - self._last_gesture > AFTERMATH:
            text = _MISSES.get(reason, "Did not catch that")
            self._doubt = t + DOUBT_WAIT, Feedback("missed", text, gesture, reason=reason)

    def test(self) -> list[Feedback]:
        return self._finished([Feedback("done", "handcue is here", reason="test")])

    def gesture(self, name: str | None, effects: Iterable[Effect], t: float) -> list[Feedback]:
        """The effects of a gesture, of the start of a drag, or with None of the undo button."""
        self._doubt, self._last_gesture, self._level = None, t, None
        due, reports = self._settle(effects)
        answer = _Answer([name] * len(self._controller.readings) if name in DRAGS and name else [])
        for report in reports:
            if isinstance(report, Result) and report.status == "pending":
                answer.waiting += [] if name in DRAGS else [report.id]
            elif part := self._part(report, name):
                answer.parts.append(part)
        if any(part.kind == "confirm" for part in answer.parts):  # the question cannot wait for other commands
            answer.waiting = []
        if name == DECLINE and answer.waiting:
            answer.parts = [part for part in answer.parts if part.reason != "not_confirmed"]
        if answer.waiting:
            self._answers.append(answer)
        else:
            due.append(answer.whole if answer.parts else Feedback(*_UNUSED["too_late"], name, reason="too_late"))
        return self._finished(due)

    def hear(self, effects: Iterable[Effect], t: float) -> list[Feedback]:
        """Any other effects. The repeats of a hold are told as its level, since the gesture has had its answer."""
        due, reports = self._settle(effects)
        for report in reports:
            repeated = isinstance(report, Result) and report.gesture and report.status in WORKED
            stopped = isinstance(report, Unused) and report.reason == "limit"
            if (repeated or stopped) and (part := self._part(report, None)):
                due.append(replace(part, kind="level"))
        return self._finished([*due, *self._dragged(t), *self._due_doubt(t)])

    def _settle(self, effects: Iterable[Effect]) -> tuple[list[Feedback], list[Report]]:
        """The answers that these effects complete, and the reports that belong to none."""
        due, others = [], []
        for report in (effect for effect in effects if isinstance(effect, Report)):
            key = _final_key(report)
            if not (key and (answer := next((it for it in self._answers if key in it.waiting), None))):
                others.append(report)
                continue
            answer.waiting.remove(key)
            answer.parts += filter(None, [self._part(report, None)])
            if not answer.waiting:
                self._answers = [it for it in self._answers if it is not answer]
                due.append(answer.whole)
        return due, others

    def _due_doubt(self, t: float) -> list[Feedback]:
        if self._doubt is None or t < self._doubt[0]:
            return []
        (_, doubt), self._doubt = self._doubt, None
        return [doubt]

    def _dragged(self, t: float) -> list[Feedback]:
        if not (readings := self._controller.readings):
            return []
        self._last_gesture, it = t, readings[0]
        level = Feedback("level", _level_text(it.device, it.text), None, it.device, it.command, percent=it.percent)
        if level == self._level or t - self._last_level < LEVEL_PACE:
            return []
        self._level, self._last_level = level, t
        return [level]

    def _part(self, report: Report, gesture: str | None) -> Feedback | None:
        match report:
            case Selected(device=str(device), automatic=False):
                return Feedback("selected", _title(device), gesture, device, SELECT)
            case ConfirmationAsked():
                return Feedback("confirm", f"{_title(report.confirm_with)} to confirm", report.gesture)
            case Handled():
                return Feedback("done", _title(report.detail), report.gesture)
            case Unused() if report.reason != "not_confirmed" or gesture == DECLINE:
                kind, text = _UNUSED[report.reason]
                return Feedback(kind, text.format(_title(report.gesture)), report.gesture, reason=report.reason)
            case Result():
                return self._result(report)
        return None

    def _result(self, result: Result) -> Feedback:
        title, device = _title(result.device), self._controller.devices.get(result.device)
        done = Feedback("done", title, result.gesture, result.device, result.command)
        if result.status not in WORKED:
            text = f"{title}: {_FAILURES.get(result.status, result.status)}"
            return replace(done, kind="refused", text=text, reason=result.status)
        ours = result.status != "duplicate"  # what another camera has made of the level is not known yet
        dial = self._controller.dial_after(result.device, result.command) if ours else None
        if result.gesture in DRAGS and ours:  # its detail is where the hand left the level
            return replace(done, text=_level_text(result.device, result.detail), percent=_percent(dial))
        if dial and dial.present is not None:
            reading = f"{dial.level.title} {dial.present:g}{dial.level.unit}"
            return replace(done, text=_level_text(result.device, reading), percent=_percent(dial))
        known = device and (device.commands.get(result.command) or TYPES[device.type].commands.get(result.command))
        return replace(done, text=f"{title}: {known.description}") if known else done

    def _finished(self, due: Iterable[Feedback]) -> list[Feedback]:
        return [
            replace(
                it, text=_shortened(it.text), hue=self._hue(it.device or self._controller.selected), awake=self._awake
            )
            for it in due
        ]

    def _hue(self, device: str | None) -> int | None:
        names = list(self._controller.devices)
        return HUES[names.index(device) % len(HUES)] if device in names and device else None


def _final_key(report: Report) -> str | None:
    """What an answer that waits for this report has in `waiting`."""
    if isinstance(report, Result) and report.status != "pending":
        return report.gesture if report.gesture in DRAGS else report.id
    return report.gesture if isinstance(report, Unused) and report.reason == "no_change" else None


def _percent(dial: Dial | None) -> int | None:
    return dial.percent(dial.present) if dial and dial.present is not None else None


def _level_text(device: str, reading: str) -> str:
    """Degrees need no word before them."""
    return f"{_title(device)} {reading.removeprefix('Temperature ').lower()}"


def _title(name: str) -> str:
    """`tv` is TV, and `air_conditioner` is Air conditioner."""
    return name.upper() if len(name) <= 2 else name[0].upper() + name[1:].replace("_", " ")


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_TEXT else f"{text[: MAX_TEXT // 2]}…{text[1 - MAX_TEXT // 2 :]}"
