"""Puts gestures and what came of them on the event stream, with the reason in plain words where nothing did."""

import time
from dataclasses import asdict

from daemon.runtime.stream import EventStream
from devices.effects import ConfirmationAsked, Effect, Result, Selected, Unused
from pipelines.core.events import Gesture

REASONS = {
    "asleep": "It was asleep. Hold up the waking pose first.",
    "unsure": "It was not sure enough. Make the gesture larger and clearer, or raise the sensitivity.",
    "return_stroke": "It looked like the hand coming back from the gesture before.",
    "mistake": "It looked like something that you marked as a mistake.",
    "too_dark": "It is too dark to see a hand well.",
    "too_far": "The hand is too small in the picture. Come closer, or move the camera.",
    "switched_off": "Gesture control is switched off.",
}
QUIET = 2.0  # seconds in which the same gesture, passed over for the same reason, is listed once


class Journal:
    def __init__(self, stream: EventStream) -> None:
        self._stream = stream
        self._last_passed_over: tuple[str, str | None, float] = ("", None, 0.0)

    def gesture(self, gesture: Gesture, simulated: bool, practice: bool) -> None:
        confidence = round(float(gesture.confidence), 3)
        self._stream.add(
            "gesture", gesture.clip, gesture=gesture.name, confidence=confidence, simulated=simulated, practice=practice
        )

    def passed_over(self, reason: str, gesture: str | None, confidence: float) -> None:
        now = time.monotonic()
        if (reason, gesture) != self._last_passed_over[:2] or now - self._last_passed_over[2] > QUIET:
            self._last_passed_over = reason, gesture, now
            detail = REASONS.get(reason, reason)
            self._stream.add(
                "passed_over", gesture=gesture, confidence=round(float(confidence), 3), reason=reason, detail=detail
            )

    def effect(self, effect: Effect) -> None:
        match effect:
            case Unused():
                self._stream.add("passed_over", **asdict(effect))
            case Selected():
                self._stream.add("selected", **asdict(effect))
            case ConfirmationAsked():
                self._stream.add("confirmation", **asdict(effect))
            case Result():
                fields = asdict(effect)
                self._stream.add("command", command_id=fields.pop("id"), **fields)
