"""Takes each of the recogniser's events to the journal and, unless it is practice, to the mappings."""

import math
import time

from daemon.config import ConfigStore
from daemon.mqtt.session import BrokerSession
from daemon.runtime.journal import Ignored, Journal, Recognised, Slept, Woke
from daemon.runtime.practice import Practice
from pipelines.core.events import Drag, Event, Gesture, Held, PassedOver, Sleep, Wake
from pipelines.core.sighting import Sighting
from pipelines.core.vocabulary import DRAGS

REASONS = {
    "asleep": "It was asleep. Hold up the waking pose first.",
    "unsure": "It was not sure enough. Make the gesture larger and clearer, or raise the sensitivity.",
    "return_stroke": "It looked like the hand coming back from the gesture before.",
    "same_movement": "It was part of the gesture just before.",
    "mistake": "It looked like something that you marked as a mistake.",
    "too_dark": "It is too dark to see a hand well.",
    "too_far": "The hand is too small in the picture. Come closer, or move the camera.",
    "switched_off": "Gesture control is switched off.",
}
AFTERMATH = ("return_stroke", "same_movement")  # of a gesture that has had its answer
QUIET = 2.0  # seconds in which the same gesture, passed over for the same reason, is listed once


class EventRouter:
    def __init__(self, store: ConfigStore, journal: Journal, broker: BrokerSession) -> None:
        self._store, self._journal, self._broker = store, journal, broker
        self._last_passed_over: tuple[str, str | None, float] = ("", None, 0.0)
        self.practice = Practice()
        self.drag: Drag | None = None  # the newest event of the one under way
        self._woken = False
        self._simulation_ends: float | None = None

    def route(self, event: Event) -> None:
        match event:
            case Drag():
                self._drag(event, simulated=False)
            case Gesture(repeat=True):
                if self._store.config.enabled and not self.practice.on:
                    self._broker.repeated(event.name, event.confidence, time.monotonic() - event.t)
            case Gesture():
                self._gesture(event, simulated=False)
            case Held() if self._store.config.enabled and not self.practice.on:
                self._broker.held(event.name, time.monotonic() - event.t)
            case PassedOver():
                self._pass_over(event.reason, event.name, event.confidence, event.clip)
                if self._deserves_an_answer(event):
                    self._broker.missed(event.name, event.reason)
            case Wake():
                self._woken = True
                self._journal.add(Woke(self._store.config.wake.gesture))
                self._broker.wake()
            case Sleep():
                self.drag, self._woken = None, False
                self._journal.add(Slept())
                self._broker.sleep()

    def simulate(self, gesture: str, distance: float = 1.0) -> None:
        """`distance` is a drag's."""
        self._simulation_ends = time.monotonic() + self._store.config.wake.stay_awake
        if gesture in DRAGS:
            self._drag(Drag(time.monotonic(), gesture, "start", distance), simulated=True)
            self._drag(Drag(time.monotonic(), gesture, "end", distance), simulated=True)
        else:
            self._gesture(Gesture(time.monotonic(), gesture, 1.0), simulated=True)

    def tick(self, awake: bool) -> None:
        if self._simulation_ends and time.monotonic() > self._simulation_ends:
            self._simulation_ends = None
            if not awake:  # else a simulated selection would outlast any sleep
                self._broker.sleep()

    def _deserves_an_answer(self, miss: PassedOver) -> bool:
        """Without waking, nothing shows that a movement was meant, except that it was nearly a gesture in use."""
        config = self._store.config
        meant = self._woken if config.wake.enabled else miss.name in config.gestures_in_use
        return meant and miss.reason not in ("asleep", *AFTERMATH) and not self.practice.on

    def _gesture(self, gesture: Gesture, simulated: bool) -> None:
        practice, confidence = self.practice.on, round(float(gesture.confidence), 3)
        self._journal.add(Recognised(gesture.name, confidence, simulated, practice), gesture.clip)
        if not self._store.config.enabled:
            self._pass_over("switched_off", gesture.name, confidence)
        elif not practice:
            self._broker.gesture(gesture.name, confidence, time.monotonic() - gesture.t)

    def _drag(self, drag: Drag, simulated: bool) -> None:
        practice, enabled = self.practice.on, self._store.config.enabled
        self.drag = drag if drag.phase in ("start", "move") else None
        if drag.phase == "start":
            self._journal.add(Recognised(drag.name, 1.0, simulated, practice))
            if not enabled:
                self._pass_over("switched_off", drag.name, 1.0)
        if enabled and not practice:
            self._broker.drag(drag.name, drag.phase, drag.distance, time.monotonic() - drag.t)
        elif drag.phase != "start":  # in case it was begun before
            self._broker.drag(drag.name, "cancel", 0.0, math.inf)

    def _pass_over(self, reason: str, gesture: str | None, confidence: float, clip: tuple[Sighting, ...] = ()) -> None:
        now = time.monotonic()
        if (reason, gesture) != self._last_passed_over[:2] or now - self._last_passed_over[2] > QUIET:
            self._last_passed_over = reason, gesture, now
            self._journal.add(Ignored(gesture, round(float(confidence), 3), reason, REASONS.get(reason, reason)), clip)
