"""A pose fires once, and only if it was meant: not passed through, ended in, or held to begin a stroke."""

import math
from collections.abc import Collection

from pipelines.core.events import Event, Gesture, Held
from pipelines.core.sighting import Floats
from pipelines.core.vocabulary import POSES
from pipelines.features import shape
from pipelines.spotting.hold import Hold, advance

HOLD = 0.35  # seconds that any pose is held
# Strokes begin from these. Each fires when held this long, or when the hand is lowered from it with no stroke.
STARTERS = {"palm": 1.4, "four": 1.0, "fist": 0.9, "one": 0.9, "two": 0.9, "three": 0.8}
LOWERING = 0.8  # seconds after such a pose in which the hand goes down or out of sight
LOWERED = 0.4  # palm lengths
VANISHED = 1.0  # palm lengths from the pose within which a hand that goes out of sight was not swiping
SETTLING = 0.6  # seconds after a motion in which a pose is the one that it ended in
CHANGE = 0.4  # seconds that the hand is out of a spent pose before that can fire again
ABSENCE = 0.5  # or out of sight
_SHAPED = frozenset(POSES) - {"palm"}
LEADS_INTO = {  # motions that are also the way into a pose
    "open": {"palm"},
    **dict.fromkeys(("close", "zoom_in", "zoom_out", "push", "swipe_up", "slide_up"), _SHAPED),
}


class PoseSpotter:
    def __init__(self, woken_by: str | None = None, t: float = -math.inf) -> None:
        self.hold: Hold | None = None
        self._spent = {woken_by: t} if woken_by else {}  # poses that cannot fire, and when each was last shown
        self._waking = woken_by  # stays spent while the hand is away: showing it again is waking again
        self._firing: str | None = None
        self._released: Hold | None = None
        self._settling = -math.inf
        self._welcome: set[str] = set()
        self._seen = t
        self._values: Floats | None = None

    def moved(self, t: float, motion: str, mapped: Collection[str]) -> None:
        """A motion was recognised. If it does nothing, and the pose that it leads into does, that pose was meant."""
        self.hold = self._released = self._firing = self._waking = None
        self._settling = t + SETTLING
        self._welcome = set() if motion in mapped else {pose for pose in LEADS_INTO.get(motion, ()) if pose in mapped}
        if "palm" not in self._welcome:
            self._spent["palm"] = self._settling  # where an open hand waits between swipes

    def step(
        self,
        t: float,
        values: Floats | None,
        name: str | None,
        probability: float,
        threshold: float,
        *,
        stirring: bool = False,
    ) -> list[Event]:
        """`values` is None for an unseen hand, and `name` for one in no pose. A `stirring` motion holds a pose back."""
        self._spend(t, values, name)
        before, hold = self.hold, advance(self.hold, t, values, name, probability)
        self.hold = hold
        if before and before is not hold:
            self._firing = None
            if self._ripe(before, HOLD, threshold):
                self._released = before
        if hold and hold.name == self._firing:
            return [Held(t, hold.name)] if hold.last == t else []
        if hold and not stirring and self._ripe(hold, STARTERS.get(hold.name, HOLD), threshold):
            self._firing = hold.name
            return self._fire(t, hold)
        if self._released and t - self._released.last > LOWERING * (1 + 0.5 * stirring):
            return self._lowered(t)
        return []

    def finish(self, t: float, threshold: float) -> list[Event]:
        if self.hold and self._ripe(self.hold, HOLD, threshold):
            return self._fire(t, self.hold)
        return self._lowered(t)

    def _spend(self, t: float, values: Floats | None, name: str | None) -> None:
        if values is None:
            if t - self._seen > ABSENCE:
                self._spent = {self._waking: t} if self._waking in self._spent and self._waking else {}
            return
        away, self._seen, self._values = t - self._seen, t, values
        if name and (name in self._spent or (t < self._settling and name not in self._welcome)):
            self._spent[name] = max(t, self._spent.get(name, t))
        elif away < ABSENCE:
            patience = CHANGE if name else 2 * CHANGE
            self._spent = {pose: shown for pose, shown in self._spent.items() if t - shown < patience}

    def _ripe(self, hold: Hold, seconds: float, threshold: float) -> bool:
        return hold.seconds >= seconds and hold.confidence >= threshold and hold.name not in self._spent

    def _lowered(self, t: float) -> list[Event]:
        released, self._released = self._released, None
        if not released or self._values is None:
            return []
        across, down = (self._values - released.anchor)[[shape.X, shape.Y]] / math.exp(released.anchor[shape.LOG_SIZE])
        gone = t - self._seen > ABSENCE / 2 and math.hypot(across, down) < VANISHED
        return self._fire(t, released) if gone or down > max(LOWERED, abs(across) / 2) else []

    def _fire(self, t: float, hold: Hold) -> list[Event]:
        self._spent[hold.name] = t
        self._released = self._waking = None
        return [Gesture(t, hold.name, hold.confidence)]
