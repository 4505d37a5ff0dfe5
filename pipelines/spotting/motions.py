"""One deliberate movement gives one event, however long the classifier goes on seeing it."""

import math
from collections.abc import Callable, Collection

from pipelines.classifiers.kath.model import Probabilities
from pipelines.core.events import Event, Gesture, Held, PassedOver
from pipelines.core.vocabulary import DOUBLED, NONE, OPPOSITE

SMOOTHING = 0.13  # seconds over which the classifier's chances are averaged
RELEASE = 0.2  # the chance under which a gesture is over, and can come again
DOUBT = 0.35  # a peak over this that is not enough is reported as unsure
QUIET = 0.55  # seconds after a gesture in which no other can have been completed
RETURN = 1.5  # seconds after a gesture in which its opposite is the return stroke
BRISK = 7.0  # palm lengths a second; a swipe that never reaches this may only be making room for another
ROOM_WAIT = 0.9  # seconds that it waits for that other
DOUBLE_WAIT = 0.65  # seconds that a single waits for its second
DROP_LIKE = ("swipe_down", "slide_down")  # these count only if the hand is in sight after them
RISE_LIKE = ("swipe_up", "slide_up")  # and these only if it has been in sight for ARRIVAL seconds
ARRIVAL = 0.75
CIRCLING = ("circle_cw", "circle_ccw", "roll_forward", "roll_backward")
_NOTHING = Gesture(-math.inf, NONE, 0.0)


class MotionSpotter:
    def __init__(self) -> None:
        self.belief: Probabilities = {}
        self._t = -math.inf
        self._last = _NOTHING
        self._ongoing = False  # the classifier still sees the last gesture
        self._ended = -math.inf  # when it stopped seeing it
        self._muted: set[str] = set()  # passed over, and still seen by the classifier
        self._waiting: Gesture | None = None
        self._doubt: PassedOver | None = None

    @property
    def current(self) -> str | None:
        """The gesture that the classifier still sees."""
        return self._last.name if self._ongoing else None

    @property
    def stirring(self) -> bool:
        return max(self.belief.values(), default=0.0) > RELEASE

    @property
    def busy(self) -> bool:
        """A motion is under way, may be, or has only just ended."""
        return bool(self._ongoing or self._waiting or self._doubt)

    def step(
        self,
        t: float,
        probabilities: Probabilities,
        threshold: float,
        mapped: Collection[str],
        speed: Callable[[], float],
    ) -> list[Event]:
        """`chances` may be empty when the hand is still or gone. `speed` gives the top speed of the latest stroke."""
        # However slow the camera, no single look is believed outright.
        share = min(1 - math.exp((self._t - t) / SMOOTHING), 0.65)
        self.belief = {
            name: (1 - share) * self.belief.get(name, 0.0) + share * probabilities.get(name, 0.0)
            for name in {**self.belief, **probabilities}
            if name != NONE
        }
        self._t = t
        events: list[Event] = []
        if self._ongoing:
            self._ongoing, self._ended = self.belief.get(self._last.name, 0.0) > RELEASE, t
            if self._last.name in CIRCLING and self.belief.get(self._last.name, 0.0) > threshold:
                events.append(Held(t, self._last.name))
        name = max(self.belief, key=self.belief.__getitem__, default=NONE)
        probability = self.belief.get(name, 0.0)
        self._muted = {muted for muted in self._muted if self.belief.get(muted, 0.0) > RELEASE}
        fresh = name != self.current and name not in self._muted
        if fresh and probability >= threshold:
            self._doubt = None
            events += self._completed(
                Gesture(t, name, probability), mapped, name.startswith("swipe") and speed() < BRISK
            )
        elif fresh and probability > DOUBT and t - self._ended > QUIET:
            if not self._doubt or probability > self._doubt.confidence:
                self._doubt = PassedOver(t, "unsure", name, probability)
        elif self._doubt and probability < RELEASE:
            events.append(self._doubt)
            self._doubt = None
        if self._waiting and t - self._waiting.t > (DOUBLE_WAIT if self._waiting.name in DOUBLED else ROOM_WAIT):
            events += self._release(t)
        return events

    def finish(self) -> list[Event]:
        return self._release(self._t)

    def _release(self, t: float) -> list[Event]:
        waiting, self._waiting = self._waiting, None
        return [Gesture(t, waiting.name, waiting.confidence)] if waiting else []

    def _completed(self, gesture: Gesture, mapped: Collection[str], gentle: bool) -> list[Event]:
        if self._waiting and self._waiting.name not in DOUBLED and not gentle:
            self._waiting, self._last = None, _NOTHING
        t, name, last = gesture.t, gesture.name, self._last
        since = t - (self._ended if last.name in (*CIRCLING, "wave") else last.t)
        doubled = name == DOUBLED.get(last.name) and since < RETURN
        if since < QUIET and not doubled:
            self._ongoing |= name == last.name
            return []
        wound_up = name == "open" and name in mapped and last.name not in mapped  # an open hand has to close first
        if name == OPPOSITE.get(last.name) and since < RETURN and not wound_up:
            self._muted.add(name)
            return [PassedOver(t, "return_stroke", name, gesture.confidence)]
        self._last, self._ongoing, self._ended = gesture, True, t
        if doubled:  # if the single has gone out already, it was this movement's one event
            waiting, self._waiting = self._waiting, None
            return [gesture] if waiting else []
        events = self._release(t)
        if gentle or DOUBLED.get(name) in mapped:
            self._waiting = gesture
            return events
        return [*events, gesture]
