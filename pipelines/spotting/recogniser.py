"""Sightings in, events out: asleep until a hand wakes it, then that hand's gestures."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from pipelines.classifiers.kath.model import KathModel
from pipelines.classifiers.model import Look, Model
from pipelines.core.events import Event, Gesture, Held, PassedOver, Sleep, Wake
from pipelines.core.sighting import Attention, Hand, Picture, Sighting
from pipelines.features import channels
from pipelines.features.series import LandmarkSeries
from pipelines.spotting.commander import Choice, Commander
from pipelines.spotting.jumps import mended
from pipelines.spotting.spotter import Criteria, Spotter
from pipelines.spotting.steering import Steering, is_wanted
from pipelines.spotting.waking import WakePose

MEMORY = 3.0  # seconds of the commanding hand that are kept
STILL = 0.3  # palm lengths; a hand that has moved less than this...
STILL_FOR = 0.9  # ...for this many seconds has completed no motion
LONGEST_WAIT = 5.0  # seconds for which a motion that may be under way puts off sleeping
PAUSE = (0.07, 0.14, 0.21, 0.28)  # seconds after the end of a file at which the hand is taken to be still there
ASLEEP_NOTICE = 5.0  # seconds between reports of a pose that was shown while asleep


@dataclass(frozen=True)
class RecogniserSettings:
    wake: bool = True
    wake_gesture: str = "palm"  # a pose
    wake_hold: float = 0.5  # seconds
    stay_awake: float = 6.0  # seconds after the last gesture
    sensitivity: float = 0.5  # 0 to 1
    mapped: frozenset[str] = frozenset()  # the gestures that do something

    @property
    def criteria(self) -> Criteria:
        return Criteria(0.85 - 0.45 * self.sensitivity, self.mapped)


class _Turn:
    """One hand's time in command."""

    def __init__(self, model: Model, woken_by: str | None, t: float) -> None:
        self.model, self.woken_by, self.used = model, woken_by, t
        self.spotter = Spotter(model.reader(woken_by), woken_by, t)
        self.steering = Steering()
        self.moving, self.woken_at = False, -math.inf
        self.clip: deque[Sighting] = deque()
        self.trail = LandmarkSeries.of([], []).measured()

    def remember(self, sighting: Sighting, hand: Hand | None) -> None:
        self.clip.append(replace(sighting, hands=(hand,) if hand else ()))
        while sighting.t - self.clip[0].t > MEMORY:
            self.clip.popleft()
        self.trail = mended(self.trail.extended(LandmarkSeries.of([sighting], [hand]).measured())[-len(self.clip) :])

    def watch(
        self, sighting: Sighting, hand: Hand | None, picture: Callable[[], Picture] | None, criteria: Criteria
    ) -> list[Event]:
        self.remember(sighting, hand)
        trail = self.trail
        lately = trail.last(min(STILL_FOR, sighting.t - self.woken_at + 1e-3))
        self.moving = bool(trail.last(channels.SMEAR).seen.any()) and channels.extent(lately) >= STILL
        evidence = self.spotter.reader.read(Look(sighting, hand, trail, self.moving, criteria.threshold, picture))
        return self.spotter.step(trail, evidence, criteria)


class Recogniser:
    """`settings` and `model` may be replaced between steps."""

    def __init__(self, settings: RecogniserSettings, model: Model | None = None) -> None:
        self.settings = settings
        self.model = model or KathModel.shipped()
        self._commander = Commander()
        self._turn: _Turn | None = None
        self._recent: deque[Sighting] = deque()
        self._noticed = -math.inf

    @property
    def attention(self) -> Attention:
        return replace(self._commander.attention(self.settings.wake), both=bool(self._turn) and self.model.two_handed)

    @property
    def wake_progress(self) -> float:
        return self._commander.wake_progress if self.settings.wake else 1.0

    def keep_awake(self, t: float) -> None:
        """The idle time before it sleeps runs from then, at the earliest."""
        if self._turn:
            self._turn.used = max(self._turn.used, t)

    def step(self, sighting: Sighting, picture: Callable[[], Picture] | None = None) -> list[Event]:
        t, settings = sighting.t, self.settings
        if self._recent and t <= self._recent[-1].t:
            return []
        busy = self._turn is not None and (self._turn.moving or self._turn.spotter.hold is not None)
        choice = self._commander.step(sighting, self._wake_pose(), busy=busy)
        events = self._turn.steering.finish() if self._turn and (choice.began or choice.changed) else []
        events += self._begin(t, choice)
        self._recent.append(sighting)
        while t - self._recent[0].t > MEMORY:
            self._recent.popleft()
        if turn := self._turn:
            events += self._watch(turn, sighting, choice.hand, picture)
            if settings.wake and t - turn.used > settings.stay_awake + LONGEST_WAIT * turn.spotter.busy:
                self._end()
                events.append(Sleep(t))
        return events

    def finish(self) -> list[Event]:
        """Settles whatever is pending when the source ends, as if the hand had stopped where it is."""
        if not (turn := self._turn):
            return []
        last, criteria = turn.clip[-1], self.settings.criteria
        events: list[Event] = []
        for later in PAUSE:
            events += turn.watch(
                replace(last, t=last.t + later, motion=None), next(iter(last.hands), None), None, criteria
            )
        events += turn.spotter.finish(turn.trail, criteria)
        events = turn.steering.finish() if turn.steering.claimed else events
        self._end()
        return [replace(event, t=last.t) for event in events if not isinstance(event, Held)]

    def _end(self) -> None:
        self._turn = None
        self._commander.dismiss()

    def _begin(self, t: float, choice: Choice) -> list[Event]:
        settings, woken = self.settings, choice.began and self.settings.wake
        if choice.hand and (choice.began or choice.changed):
            used = self._turn.used if self._turn and not woken else t
            self._turn = turn = _Turn(self.model, settings.wake_gesture if settings.wake else None, t)
            turn.used, turn.woken_at = used, t if woken else -math.inf
            for earlier in self._recent:
                hand = next((hand for hand in earlier.hands if hand.id == choice.hand.id), None)
                asleep = woken and t - earlier.t > settings.wake_hold  # what it did then is no command
                turn.remember(replace(earlier, motion=None), None if asleep else hand)
            return [Wake(t)] if woken else []
        for name, probability in choice.ignored:
            if name in settings.mapped and probability > 0.9 and t - self._noticed > ASLEEP_NOTICE:
                self._noticed = t
                return [PassedOver(t, "asleep", name, probability)]
        return []

    def _wake_pose(self) -> WakePose | None:
        name, seconds = self.settings.wake_gesture, self.settings.wake_hold
        return WakePose(name, seconds, partial(self.model.shape_probabilities, name)) if self.settings.wake else None

    def _watch(
        self, turn: _Turn, sighting: Sighting, hand: Hand | None, picture: Callable[[], Picture] | None
    ) -> list[Event]:
        settings = self.settings
        if turn.model is not self.model:
            turn.model, turn.spotter.reader = self.model, self.model.reader(turn.woken_by)
        events = turn.watch(sighting, hand, picture, settings.criteria)
        poses = self.model.shape_probabilities("fist", hand) if hand and is_wanted(settings.mapped) else {}
        steered = turn.steering.step(sighting.t, hand, sighting.motion, poses, settings.mapped)
        if turn.steering.claimed:
            turn.used, events = sighting.t, steered
        hold = turn.spotter.hold
        waiting = hold and hold.shape == settings.wake_gesture and hold.seconds > settings.wake_hold
        if waiting or any(isinstance(event, Gesture | Held) for event in events):
            turn.used = sighting.t
        return [replace(it, clip=tuple(turn.clip)) if isinstance(it, Gesture | PassedOver) else it for it in events]
