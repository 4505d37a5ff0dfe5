"""Sightings in, events out: asleep until a hand wakes it, then that hand's gestures."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from pipelines.classifiers.kath.model import KathModel, Probabilities
from pipelines.core.events import Event, Gesture, Held, PassedOver, Sleep, Wake
from pipelines.core.sighting import Attention, Floats, Hand, Picture, Sighting
from pipelines.core.vocabulary import NONE
from pipelines.features import channels, shape
from pipelines.features.series import FeatureSeries, LandmarkSeries
from pipelines.spotting.commander import Choice, Commander
from pipelines.spotting.jumps import mended
from pipelines.spotting.motions import ARRIVAL, DROP_LIKE, RISE_LIKE, MotionSpotter
from pipelines.spotting.poses import PoseSpotter
from pipelines.spotting.referee import Referee
from pipelines.spotting.steering import Steering, is_wanted
from pipelines.spotting.waking import WakePose

MEMORY = 3.0  # seconds of the commanding hand that are kept
STILL = 0.3  # palm lengths; a hand that has moved less than this...
STILL_FOR = 0.9  # ...for this many seconds has completed no motion
POSE_CALM = 0.25  # and for this many seconds, may fire a pose
POSE_PROBABILITY = 0.45  # under this, a look shows no pose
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
    def threshold(self) -> float:
        """The confidence that a gesture needs."""
        return 0.85 - 0.45 * self.sensitivity


class PoseReader(Protocol):
    """Reads poses from pictures, in place of the model."""

    @property
    def labels(self) -> tuple[str, ...]: ...

    def read(self, picture: Picture, hand: Hand) -> tuple[str | None, float]: ...


def _moved(trail: FeatureSeries, seconds: float) -> bool:
    return channels.extent(trail[int(np.searchsorted(trail.t, trail.t[-1] - seconds)) :]) >= STILL


class _Turn:
    """One hand's time in command."""

    def __init__(self, t: float, woken_by: str | None) -> None:
        self.motions = MotionSpotter()
        self.poses = PoseSpotter(woken_by, t)
        self.steering = Steering()
        self.woken_by = woken_by
        self.referee = Referee()
        self.model: KathModel | None = None  # whose referee that is
        self.used = t
        self.still = False
        self.clip: deque[Sighting] = deque()
        self.trail = LandmarkSeries.of([], []).measured()

    def remember(self, sighting: Sighting, hand: Hand | None) -> FeatureSeries:
        self.clip.append(replace(sighting, hands=(hand,) if hand else ()))
        while sighting.t - self.clip[0].t > MEMORY:
            self.clip.popleft()
        self.trail = mended(self.trail.extended(LandmarkSeries.of([sighting], [hand]).measured())[-len(self.clip) :])
        return self.trail


class Recogniser:
    """`settings`, `model` and `poses` may be replaced between steps."""

    def __init__(
        self, settings: RecogniserSettings, model: KathModel | None = None, poses: PoseReader | None = None
    ) -> None:
        self.settings = settings
        self.model = model or KathModel.shipped()
        self.poses = poses
        self._commander = Commander()
        self._turn: _Turn | None = None
        self._noticed = -np.inf
        self._t = -np.inf

    @property
    def attention(self) -> Attention:
        both = self._turn is not None and self._turn.referee.wants_both_hands
        return replace(self._commander.attention(self.settings.wake), both=both)

    @property
    def wake_progress(self) -> float:
        return self._commander.wake_progress if self.settings.wake else 1.0

    def keep_awake(self, t: float) -> None:
        """The idle time before it sleeps runs from then, at the earliest."""
        if self._turn:
            self._turn.used = max(self._turn.used, t)

    def step(self, sighting: Sighting, picture: Callable[[], Picture] | None = None) -> list[Event]:
        if sighting.t <= self._t:
            return []
        self._t = sighting.t
        busy = self._turn is not None and (not self._turn.still or self._turn.poses.hold is not None)
        choice = self._commander.step(sighting, self._wake_pose(), busy=busy)
        events = self._turn.steering.finish() if self._turn and (choice.began or choice.changed) else []
        events += self._begin(sighting, choice)
        if turn := self._turn:
            events += self._watch(turn, sighting, choice.hand, picture)
            expired = self.settings.wake and sighting.t - turn.used > self.settings.stay_awake
            if expired and not turn.motions.busy and not turn.referee.busy:
                self._turn = None
                self._commander.dismiss()
                events.append(Sleep(sighting.t))
        return events

    def finish(self) -> list[Event]:
        """Settles whatever is pending when the source ends, as if the hand had stopped where it is."""
        if not (turn := self._turn):
            return []
        end, last, settings = self._t, turn.clip[-1], self.settings
        events: list[Event] = []
        for later in (0.05, 0.1, 0.15):
            turn.remember(replace(last, t=end + later, motion=None), last.hands[0] if last.hands else None)
            events += self._motions(turn, end + later)
        events += turn.motions.finish()
        if not any(isinstance(event, Gesture) for event in events):
            events += turn.poses.finish(end, settings.threshold)
        events = turn.referee.finish(turn.trail, events, settings.threshold, settings.mapped)
        events = turn.steering.finish() if turn.steering.claimed else events
        self._turn = None
        self._commander.dismiss()
        return [replace(event, t=end) for event in events if not isinstance(event, Held)]

    def _begin(self, sighting: Sighting, choice: Choice) -> list[Event]:
        t, settings, hand = sighting.t, self.settings, choice.hand
        if choice.began and settings.wake:
            self._turn = _Turn(t, settings.wake_gesture)
            # Without the hold in its past, a stroke straight from the waking palm looks like a hand arriving.
            self._turn.remember(replace(sighting, t=t - min(settings.wake_hold, MEMORY / 2), motion=None), hand)
            return [Wake(t)]
        if choice.began or choice.changed:
            self._turn = _Turn(self._turn.used if self._turn else t, None)
        for name, probability in choice.ignored:
            if name in settings.mapped and probability > 0.9 and t - self._noticed > ASLEEP_NOTICE:
                self._noticed = t
                return [PassedOver(t, "asleep", name, probability)]
        return []

    def _wake_pose(self) -> WakePose | None:
        settings = self.settings
        if not settings.wake:
            return None
        model = self.model.for_waking(settings.wake_gesture)
        return WakePose(
            settings.wake_gesture,
            settings.wake_hold,
            lambda hand: model.pose_probabilities(shape.measure(hand.points[None])[0]),
        )

    def _watch(
        self, turn: _Turn, sighting: Sighting, hand: Hand | None, picture: Callable[[], Picture] | None
    ) -> list[Event]:
        t, settings = sighting.t, self.settings
        if turn.model is not self.model:
            turn.model, turn.referee = self.model, self.model.referee(turn.woken_by)
        turn.referee.see(sighting, hand)
        trail = turn.remember(sighting, hand)
        events = self._motions(turn, t)
        values = trail.values[-1] if hand else None
        name, probability = self._pose(turn, values, hand, picture) if hand and values is not None else (None, 0.0)
        stirring = turn.motions.stirring or (values is not None and not turn.still and _moved(trail, POSE_CALM))
        events += turn.poses.step(t, values, name, probability, settings.threshold, stirring=stirring)
        events = turn.referee.review(trail, events, settings.threshold, settings.mapped)
        poses = self.model.pose_probabilities(values) if values is not None and is_wanted(settings.mapped) else {}
        steered = turn.steering.step(t, hand, sighting.motion, poses, settings.mapped)
        if turn.steering.claimed:
            turn.used, events = t, steered
        hold = turn.poses.hold
        waiting = hold and hold.name == settings.wake_gesture and hold.seconds > settings.wake_hold
        if waiting or any(isinstance(event, Gesture | Held) for event in events):
            turn.used = t
        return [replace(it, clip=tuple(turn.clip)) if isinstance(it, Gesture | PassedOver) else it for it in events]

    def _motions(self, turn: _Turn, t: float) -> list[Event]:
        settings, trail = self.settings, turn.trail
        gone = t - self._commander.last_seen > channels.SMEAR
        turn.still = gone or not _moved(trail, STILL_FOR)
        probabilities: Probabilities = {} if turn.still else self.model.motion_probabilities(trail)
        if not trail.seen[-1]:
            probabilities |= dict.fromkeys(DROP_LIKE, 0.0)
        if t - self._commander.arrived < ARRIVAL:
            probabilities |= dict.fromkeys(RISE_LIKE, 0.0)
        events = turn.motions.step(
            t, probabilities, settings.threshold, settings.mapped, lambda: channels.top_speed(trail)
        )
        if (motion := turn.referee.current or turn.motions.current) is not None:
            turn.poses.moved(t, motion, settings.mapped)
        return events

    def _pose(
        self, turn: _Turn, values: Floats, hand: Hand, picture: Callable[[], Picture] | None
    ) -> tuple[str | None, float]:
        if ruled := turn.referee.pose(values):
            return ruled
        if self.poses and picture:
            return self.poses.read(picture(), hand)
        probabilities = self.model.pose_probabilities(values)
        name = max(probabilities, key=probabilities.__getitem__)
        return (name if name != NONE and probabilities[name] >= POSE_PROBABILITY else None), probabilities[name]
