"""From probabilities to events: one for each gesture, of whatever kind, and a reason for whatever is passed over."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from pipelines.classifiers.model import Evidence, Moment, StreamReader
from pipelines.core.events import Event, Gesture, Held, PassedOver, Reason
from pipelines.core.sighting import Floats
from pipelines.core.vocabulary import DOUBLED, HEADINGS, NONE, POSES, STEERING, WAYS, family
from pipelines.features.series import FeatureSeries
from pipelines.spotting.hold import Hold
from pipelines.spotting.preference import preferred

RELEASE = 0.4  # the confidence under which a motion is over, and can come again
DOUBT = 0.5  # a peak over this that is not enough is reported as unsure
CERTAIN, WAIT = 0.83, 0.6  # under this confidence a motion waits these seconds: it may only lead into another gesture
QUIET = 0.45  # seconds after a motion in which no other can have been completed
RETURN = 2.1  # seconds after a motion in which its opposite is the return stroke...
TURN_ROUND, EMPHATIC = 0.85, 0.92  # ...unless it comes this many seconds after, and has this confidence
RAISING = 1.3  # seconds after the hand comes into sight in which a doubtful upward motion is only that
ABSENT = 0.6  # seconds out of sight, after which it comes into sight anew
DOUBLE_WAIT = 0.65  # seconds that a single waits for its second
CIRCLING = ("circle_cw", "circle_ccw", "roll_forward", "roll_backward")
CONTINUOUS = (*CIRCLING, "wave")

SHOWN = 0.45  # the probability under which a look shows no pose
MEANT, LONG = 0.3, 0.85  # a pose is shown on purpose from this probability, or when it has lasted these seconds
HOLD = 0.35  # seconds that any pose is held
# Strokes begin from these. Each fires when held this long, or when the hand is lowered from it with no stroke.
STARTERS = {"palm": 1.4, "four": 1.0, "fist": 0.9, "one": 0.9, "two": 0.9, "three": 0.8}
LOWERING = 0.8  # seconds after such a pose in which the hand goes down or out of sight
LOWERED = 0.4  # palm lengths
VANISHED = 1.0  # palm lengths from the pose within which a hand that goes out of sight was not swiping
CHANGE = 0.4  # seconds in another pose before a spent one can fire again; twice that in none, or out of sight
WAITING_OPEN = 1.1  # seconds after a motion in which an open hand is only waiting for the next
ENDING = 0.15  # seconds after a motion in which the hand is still taking the shape that it ends in
_NO_MOTION = Gesture(-math.inf, NONE, 0.0)


@dataclass(frozen=True, slots=True)
class Criteria:
    threshold: float  # the confidence that a gesture needs
    mapped: Collection[str]

    def hold_time(self, shape: str) -> float:
        """Where only poses and steering are mapped, no stroke begins from counting fingers."""
        strokeless = self.mapped and all(name in POSES or name in STEERING for name in self.mapped)
        return HOLD if strokeless and shape in ("two", "three", "four") else STARTERS.get(shape, HOLD)

    def overrules(self, later: str, earlier: str) -> bool:
        """A gesture that does nothing never stands in the way of one that does."""
        return later in self.mapped and earlier not in self.mapped


def _arrival(trail: FeatureSeries) -> float:
    seen = trail.t[trail.seen]
    return float(seen[np.diff(seen, prepend=trail.t[0] - ABSENT / 2) > ABSENT].max(initial=-math.inf))


def _is_struck(hold: Hold) -> bool:
    """No stroke ends in such a pose, so the movement before it only brought the hand there."""
    return hold.shape not in STARTERS and hold.seconds >= ENDING and hold.meant >= MEANT


class Spotter:
    """For one hand's time in command."""

    def __init__(self, reader: StreamReader, woken_by: str | None, t: float) -> None:
        self.reader = reader
        self.hold: Hold | None = None
        self._woken_by = woken_by
        self._t = self._seen = self._arrived = t
        self._last = _NO_MOTION
        self._running: set[str] = set()  # motions that have been dealt with, and are still seen
        self._stirring: list[str] = []  # and those that may be about to be recognised
        self._unsent: float | None = None  # since when the last motion has been waiting
        self._reviewed = False  # the model has itself waited to see the whole of that motion
        self._doubt: PassedOver | None = None
        self._pending = False
        self._spent = {woken_by: t} if woken_by else {}  # shapes that cannot fire, and when each was last shown
        self._firing: Hold | None = None
        self._released: Hold | None = None  # a starter that fires if the hand is now lowered
        self._values: Floats | None = None  # of the last look that saw the hand

    @property
    def busy(self) -> bool:
        """A motion is under way, may be, or has only just ended."""
        return bool(self._running or self._unsent is not None or self._doubt or self._pending)

    def step(self, trail: FeatureSeries, evidence: Evidence, criteria: Criteria) -> list[Event]:
        self._t, self._pending, self._arrived = float(trail.t[-1]), evidence.pending, _arrival(trail)
        events = [event for moment in evidence.moments for event in self._motions(moment, criteria)]
        events += self._poses(trail.values[-1] if trail.seen[-1] else None, evidence, criteria)
        return self._checked(events, trail)

    def finish(self, trail: FeatureSeries, criteria: Criteria) -> list[Event]:
        """Settles whatever is pending when the source ends."""
        events = [event for moment in self.reader.finish() for event in self._motions(moment, criteria)]
        events += self._send()
        if self.hold and self._ripe(self.hold, HOLD, criteria):
            events.append(self._fire(self.hold))
        return self._checked([*events, *self._lowered()], trail)

    def _checked(self, events: list[Event], trail: FeatureSeries) -> list[Event]:
        for at, event in enumerate(events):
            if isinstance(event, Gesture) and self.reader.mistaken(event.name, trail):
                events[at], self._firing = PassedOver(event.t, "mistake", event.name, event.confidence), None
        return events

    def _motions(self, moment: Moment, criteria: Criteria) -> Iterator[Event]:
        # A motion is judged against all else that a hand does, which is far commoner. Its root is on a pose's scale.
        motions = {name: math.sqrt(min(p, 1.0)) for name, p in preferred(moment.motions, criteria.mapped).items()}
        when, last = moment.t, self._last

        def confidence(name: str) -> float:
            return max(motions.get(other, 0.0) for other in family(name))

        self._running = {name for name in self._running if confidence(name) > RELEASE}
        if last.name in self._running:
            goes_on = last.name in CONTINUOUS
            self._last = Gesture(when if goes_on else last.t, last.name, max(last.confidence, confidence(last.name)))
            if last.name in CIRCLING and confidence(last.name) > criteria.threshold and self._unsent is None:
                yield Held(self._t, last.name)
        name = max((name for name in motions if self._running.isdisjoint(family(name))), key=confidence, default=NONE)
        yield from self._weigh(Gesture(when, name, motions.get(name, 0.0)), moment.lasted, criteria)
        self._stirring = [name for name, sure in motions.items() if sure > DOUBT and name not in self._running]
        if self._unsent is not None and self._t - self._unsent >= self._wait(criteria) * (2 if self._stirring else 1):
            yield from self._send()

    def _wait(self, criteria: Criteria) -> float:
        name, mapped = self._last.name, criteria.mapped
        doubtful = self._last.confidence < CERTAIN and not self._reviewed and (name in mapped or not mapped)
        return DOUBLE_WAIT if DOUBLED.get(name) in mapped else WAIT * doubtful

    def _weigh(self, motion: Gesture, lasted: float, criteria: Criteria) -> Iterator[Event]:
        """The likeliest new motion, against the last one."""
        name, sure, last = motion.name, motion.confidence, self._last
        since = motion.t - lasted - last.t
        reason: Reason = "unsure"
        doubles = name == DOUBLED.get(last.name) and since < RETURN
        needed = EMPHATIC if doubles and self._unsent is not None else criteria.threshold
        if HEADINGS.get(name) == WAYS["up"] and 0 < motion.t - self._arrived < RAISING:
            reason, needed = "same_movement", CERTAIN
        if not doubles and not criteria.overrules(name, last.name):
            if since < RETURN and self.reader.undoes(name, last.name):
                reason, needed = "return_stroke", EMPHATIC if since > TURN_ROUND else math.inf
            elif since < QUIET * (not lasted) or (name == last.name and name in CONTINUOUS and since < RETURN):
                reason, needed = "same_movement", math.inf
        displaces = self._yields_to(name, criteria)
        if displaces and reason != "unsure":
            needed = last.confidence
        if sure >= max(needed, criteria.threshold):
            if not doubles:
                yield from self._drop() if displaces else self._send()
            self._unsent = None if doubles and self._unsent is None else self._t  # a single that went out was the event
            self._last, self._doubt, self._reviewed = motion, None, lasted > 0
            self._running.add(name)
        elif sure > DOUBT and (reason != "unsure" or not self._running):
            if not self._doubt or sure > self._doubt.confidence:
                self._doubt = PassedOver(self._t, reason, name, sure)
            if sure >= criteria.threshold and needed == math.inf:
                self._running.add(name)
        elif self._doubt and sure < RELEASE:
            yield self._doubt
            self._doubt = None

    def _yields_to(self, later: str, criteria: Criteria) -> bool:
        doubtful = self._unsent is not None and self._last.confidence < CERTAIN
        return doubtful and not criteria.overrules(self._last.name, later)

    def _drop(self) -> list[Event]:
        last, self._last, self._unsent = self._last, _NO_MOTION, None
        return [PassedOver(self._t, "same_movement", last.name, last.confidence)]

    def _send(self) -> list[Event]:
        unsent, self._unsent = self._unsent, None
        return [] if unsent is None else [replace(self._last, t=self._t)]

    def _poses(self, values: Floats | None, evidence: Evidence, criteria: Criteria) -> list[Event]:
        t, before, stirring = self._t, self.hold, self._stirring
        name = max(evidence.poses, key=evidence.poses.__getitem__, default=NONE)
        shown = self.reader.counts_as(name) if name != NONE and evidence.poses[name] >= SHOWN else None
        self._spend(values, shown, name, criteria)
        if values is not None and shown:
            if not (before and (before.goes_on(values, shown) or before.survives(t, values))):
                self.hold = Hold(shown, t, t, values)
            if self.hold and self.hold.goes_on(values, shown):
                self.hold.add(t, name, evidence.poses[name], evidence.meant)
        elif before and not before.survives(t, values):
            self.hold = None
        if before and before is not self.hold and self._ripe(before, HOLD, criteria):
            self._released = before
        if (hold := self.hold) and _is_struck(hold) and self._yields_to(hold.name, criteria):
            return self._drop()
        if hold and hold is self._firing:
            return [Held(t, hold.name)] if hold.last == t else []
        waits = evidence.pending or (hold and any(not criteria.overrules(hold.name, motion) for motion in stirring))
        if hold and not waits and self._ripe(hold, criteria.hold_time(hold.shape) + evidence.patience, criteria):
            self._firing = hold
            return [self._fire(hold)]
        if self._released and not evidence.pending and t - self._released.last > LOWERING * (1.5 if stirring else 1):
            return self._lowered()
        return []

    def _spend(self, values: Floats | None, shown: str | None, name: str, criteria: Criteria) -> None:
        """The shapes that a motion begins from and ends in are part of it, and a hand waits open between swipes."""
        t, last = self._t, self._last
        if t - last.t <= ENDING:
            if self._released and not criteria.overrules(self._released.name, last.name):
                self._released = None
            if not criteria.overrules("palm", last.name):
                self._spent["palm"] = t + WAITING_OPEN
            may_win = shown not in STARTERS and self._yields_to(name, criteria)
            if shown and not may_win and not criteria.overrules(name, last.name):
                self._spent[shown] = max(t, self._spent.get(shown, t))
        if shown in self._spent and shown:
            self._spent[shown] = max(t, self._spent[shown])
        if values is not None:
            self._seen, self._values = t, values
        if not shown and self._woken_by in self._spent and self._woken_by:  # showing it again is waking again
            self._spent[self._woken_by] = t
        patience = CHANGE if shown else 2 * CHANGE
        self._spent = {pose: when for pose, when in self._spent.items() if t - when < patience}

    def _ripe(self, hold: Hold, seconds: float, criteria: Criteria) -> bool:
        sure = hold.confidence >= criteria.threshold and (hold.meant >= MEANT or hold.seconds >= LONG)
        return sure and hold.seconds >= seconds and hold.shape not in self._spent

    def _lowered(self) -> list[Event]:
        released, self._released = self._released, None
        if not released or self._values is None:
            return []
        across, down = released.offset(self._values)
        gone = self._t - self._seen > CHANGE / 2 and math.hypot(across, down) < VANISHED
        return [self._fire(released)] if gone or down > max(LOWERED, abs(across) / 2) else []

    def _fire(self, hold: Hold) -> Gesture:
        self._spent[hold.shape] = self._t
        self._released = self._woken_by = None
        return Gesture(self._t, hold.name, hold.confidence)
