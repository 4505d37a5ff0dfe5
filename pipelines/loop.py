"""The one loop: a frame goes in, events come out, and no more is spent on it than the moment needs."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from pipelines.core.events import Event
from pipelines.core.frame import BadFrameError, Frame
from pipelines.core.sighting import Hand, Sighting
from pipelines.spotting.recogniser import Recogniser
from pipelines.tracking.crops import palm_centre
from pipelines.tracking.lookout import Plan
from pipelines.tracking.networks import ModelSize, Networks
from pipelines.tracking.notices import Notices
from pipelines.tracking.pace import Pace
from pipelines.tracking.settings import TrackingSettings
from pipelines.tracking.tracker import Tracker

DETECTOR: ModelSize = "lite"  # cheaper than the full one, and better on dim and noisy pictures

# Looks a second.
EMPTY_RATE = 3.4  # asleep, with nobody in view and nothing moving
ASLEEP_RATE = 5.0
WAKING_RATE = 10.0  # a hand is holding the wake pose
WAITING_RATE = 12.0  # awake, with no hand and nothing moving
AWAKE_RATE = 15.0
QUIET_TIME = 1.5  # s

RATE_TIME = 3.0  # s over which the rate is measured
MAX_GAP = 3.0  # s between frames, after which the last one says nothing about the next


@dataclass(frozen=True, slots=True)
class Outcome:
    sighting: Sighting | None = None  # None if the frame was not looked at
    events: tuple[Event, ...] = ()


class Loop:
    """With a `timer` (seconds) it fits itself to the machine. Without one, the same frames give the same events."""

    def __init__(
        self,
        recogniser: Recogniser,
        settings: TrackingSettings | None = None,
        timer: Callable[[], float] | None = None,
    ) -> None:
        self.recogniser = recogniser
        self.settings = settings or TrackingSettings()
        self.follow_all = False  # track every hand at full rate, even asleep: for recording and teaching
        self.pace = Pace(self.settings)
        self.due = -math.inf  # the time of the next frame that it wants; a live source need not offer earlier ones
        self._timer = timer
        self.networks = Networks(self.settings.models, DETECTOR, self.pace.readers, self.pace.profile.threads)
        self._tracker = Tracker(self.networks, self.settings)
        self._looks: deque[float] = deque()  # the times of the latest
        self._frame_at = self._moved_at = -math.inf
        self._notices = Notices()

    @property
    def light(self) -> float | None:
        """The picture's mean brightness, from 0 to 1."""
        return self._notices.light

    @property
    def too_dark(self) -> bool:
        return self._notices.too_dark

    @property
    def rate(self) -> float:
        """Looks a second."""
        looks = tuple(self._looks)
        return (len(looks) - 1) / (looks[-1] - looks[0]) if looks and looks[-1] > looks[0] else 0.0

    def step(self, item: Frame | Sighting) -> Outcome:
        gap, self._frame_at = item.t - self._frame_at, item.t
        if not 0 <= gap <= MAX_GAP:
            self._tracker.restart()
            self._looks.clear()
            self._notices = Notices()
            self.due, self._moved_at, gap = item.t, item.t, 1 / AWAKE_RATE
        if isinstance(item, Sighting):
            self._count_look(item.t)
            sighting = self._zoned(item)
            return Outcome(sighting, tuple(self.recogniser.step(sighting)))
        # The frame nearest to the time due is taken, so that a camera at about the wanted rate loses none.
        if not gap or item.t + gap / 2 < self.due:
            return Outcome()
        try:
            sighting = self._look(item)
        except BadFrameError:
            return Outcome()
        self._count_look(item.t)
        if self._tracker.stirring or (self._tracker.sees() and self.recogniser.attention.awake):
            self._moved_at = item.t
        events = (*self._notices.after_look(self._tracker), *self.recogniser.step(sighting, item.picture))
        interval = 1 / self._wanted_rate(item.t)
        self.due = max(min(self.due, item.t + gap / 2), item.t - gap / 2) + interval
        return Outcome(sighting, events)

    def finish(self) -> Outcome:
        """At the end of a file."""
        return Outcome(None, tuple(self.recogniser.finish()))

    def _zoned(self, recorded: Sighting) -> Sighting:
        """As with pictures, the commanding hand may stray out of the watched zones."""
        if not self.settings.zones:
            return recorded

        def counts(hand: Hand) -> bool:
            x, y = palm_centre(hand.points)
            watched = self.settings.watches(x / recorded.width, y / recorded.height)
            return watched or hand.id == self.recogniser.attention.hand

        return replace(recorded, hands=tuple(filter(counts, recorded.hands)))

    def _look(self, frame: Frame) -> Sighting:
        if self._timer is None:
            return self._tracker.look(frame, self._plan())
        started, profile = self._timer(), self.pace.profile
        sighting = self._tracker.look(frame, self._plan())
        if calls := self._tracker.calls:
            now = self._timer()
            self.pace.record(now, now - started, calls)
        if self.pace.profile != profile:
            self.networks.refit(self.pace.readers, self.pace.profile.threads)
        return sighting

    def _plan(self) -> Plan:
        attention = self.recogniser.attention
        exclusive = attention.awake and self.recogniser.settings.wake and not self.follow_all
        attention = replace(attention, awake=attention.awake or self.follow_all)
        allowance = self.pace.allowance(following=attention.awake or attention.hand is not None)
        return Plan(attention, exclusive, allowance, self.pace.hurried)

    def _wanted_rate(self, t: float) -> float:
        attention = self.recogniser.attention
        stirring = t - self._moved_at < QUIET_TIME
        if attention.awake or self.follow_all:
            return AWAKE_RATE if stirring else WAITING_RATE
        if attention.hand is not None:
            return WAKING_RATE
        return ASLEEP_RATE if stirring or self._tracker.occupied else EMPTY_RATE

    def _count_look(self, t: float) -> None:
        self._looks.append(t)
        while t - self._looks[0] > RATE_TIME:
            self._looks.popleft()
