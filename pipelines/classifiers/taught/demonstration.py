"""What a clip shows: which part is the hand arriving or leaving, and whether the rest is a pose or a motion."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pipelines.classifiers.taught.hands import HandPair
from pipelines.classifiers.taught.steps import FINGERS, LAG, PALM, RATE, REACH, SHAPE, Steps, shape_of, steps_of
from pipelines.classifiers.taught.warping import Template
from pipelines.core.sighting import Floats
from pipelines.features.series import FeatureSeries, Flags

STILL = 0.3  # briskness, or change of shape, under which the hand is at rest
LEAST_HOLD = 0.2  # seconds at rest that are a hold
POSE_HOLD = 0.25  # and that make a pose
LONGEST_ENTRY = 1.0  # seconds that arriving or leaving takes
LONGEST_STROKE = 5.0  # seconds; of a longer movement the liveliest part is used
ENDING = 1.2  # seconds of movement that are taken to have caused an event
RAISED = 1.0  # palm lengths that a hand in view rises and falls again, if that is arriving and leaving
TWITCH = 0.07  # seconds' worth of brisk movement; less in one go is jitter
_RESTING_WEIGHT = 0.18  # of a step at rest, against about 0.9 for a brisk one
_UNSEEN_WEIGHT = 0.1
_TAPERS = (0.2, 1.0)  # seconds at an end of a stroke that count for less: a clear end, and an unclear one
_LAG_STEPS = round(LAG * RATE)


def _runs(flags: Flags) -> list[slice]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [slice(int(start), int(stop)) for start, stop in edges.reshape(-1, 2)]


def _seconds(steps: slice) -> float:
    return float(steps.stop - steps.start) / RATE


def stir(steps: Steps) -> Floats:
    """From 0 to 1: how much the hand moves or changes shape at each step."""
    shapes = steps.rows[:, SHAPE]
    change = np.linalg.norm(shapes - shapes[np.maximum(np.arange(len(steps)) - _LAG_STEPS, 0)], axis=1)
    return np.asarray(np.maximum(steps.briskness, 0.52 * np.minimum(change, 1)))


def holds_in(steps: Steps, stirs: Floats) -> list[slice]:
    return [run for run in _runs((stirs < STILL) & steps.seen) if _seconds(run) >= LEAST_HOLD]


def template_of(steps: Steps, core: slice, stirs: Floats) -> Template:
    since = np.arange(core.stop - core.start) / RATE
    # With no rest before or after it, an end may be the hand arriving or leaving.
    rise, fall = (_TAPERS[margin < _LAG_STEPS - 1] for margin in (core.start, len(steps) - core.stop))
    weights = np.where(steps.seen[core], 1, _UNSEEN_WEIGHT) * (_RESTING_WEIGHT + stirs[core])
    weights *= np.clip(np.minimum(since / rise, since[::-1] / fall), 0.1, 1)
    effort = float(stirs[core][stirs[core] >= STILL].sum()) / RATE
    return Template(steps, core, (weights / weights.sum()).astype(np.float32), effort)


def second_hand_in(second: FeatureSeries | None, start: float, end: float) -> Floats | None:
    """A second hand's fingers in the middle of a span of time, if it is there for most of that."""
    if second is None:
        return None
    during = np.abs(second.t - (start + end) / 2) <= max((end - start) / 4, LAG / 2)
    looks = second.values[during & second.seen]
    return np.sort(shape_of(looks)[:, FINGERS], 0)[len(looks) // 2] if 2 * len(looks) > during.sum() else None


def _first_burst(stirs: Floats) -> slice:
    """The first movement, if it is short and ends in a rest. An entry that runs on into the stroke is part of that."""
    for burst in _runs(stirs >= STILL)[:1]:
        rests = (stirs[burst.stop : burst.stop + _LAG_STEPS] < STILL).sum() > 1
        if rests and _seconds(burst) <= LONGEST_ENTRY + LAG:
            return burst
    return slice(0, 0)


@dataclass(frozen=True, eq=False)
class Demonstration:
    """Any clip with a hand in it: one to learn from, or one to be judged."""

    trail: FeatureSeries
    second: FeatureSeries | None = None  # a hand beside it

    @classmethod
    def of(cls, shot: HandPair) -> "Demonstration":
        return cls(shot.track.measured(), shot.second.measured() if shot.second else None)

    def second_hand(self, part: slice) -> Floats | None:
        return second_hand_in(self.second, *self.steps.t[[part.start, part.stop - 1]])

    @cached_property
    def steps(self) -> Steps:
        return steps_of(self.trail)

    @cached_property
    def stirs(self) -> Floats:
        return stir(self.steps)

    @cached_property
    def holds(self) -> list[slice]:
        return holds_in(self.steps, self.stirs)

    @cached_property
    def _stay(self) -> slice:
        """What lies between arriving and leaving."""
        count, heights, seen = len(self.steps), -self.steps.places[:, 1], self.trail.seen
        first, last = _first_burst(self.stirs), _first_burst(self.stirs[::-1])
        rise = heights[first.stop] - heights[max(first.start - _LAG_STEPS, 0)]
        fall = heights[max(count - 1 - last.stop - 1, 0)] - heights[count - 1 - last.start]
        raised = min(rise, fall) > RAISED
        arrives = raised or (first.start <= _LAG_STEPS and (not seen[0] or rise > RAISED))
        leaves = raised or (last.start <= _LAG_STEPS and (not seen[-1] or fall > RAISED))
        stay = slice(first.stop * bool(arrives), count - last.stop * bool(leaves))
        return stay if _seconds(stay) >= POSE_HOLD else slice(0, count)

    def _moving(self, part: slice) -> slice | None:
        stirs = self.stirs[part]
        bursts = [run for run in _runs(stirs >= STILL) if stirs[run].sum() >= TWITCH * RATE]
        if not bursts:
            return None
        return slice(max(part.start + bursts[0].start - 1, 0), min(part.start + bursts[-1].stop + 1, len(self.steps)))

    @cached_property
    def movement(self) -> slice | None:
        """Where the hand moves between arriving and leaving."""
        return self._moving(self._stay)

    @cached_property
    def stroke(self) -> Template:
        """The clip as a motion. If the hand only comes and goes, that is the motion."""
        everything = slice(0, len(self.steps))
        core = self.movement or self._moving(everything) or everything
        if (longest := round(LONGEST_STROKE * RATE)) < core.stop - core.start:
            start = core.start + int(np.convolve(self.stirs[core], np.ones(longest), "valid").argmax())
            core = slice(start, start + longest)
        kept = slice(max(core.start - RATE, 0), core.stop + RATE)
        stroke = template_of(self.steps[kept], slice(core.start - kept.start, core.stop - kept.start), self.stirs[kept])
        return replace(stroke, second_hand=self.second_hand(core))

    def shape_in(self, hold: slice) -> Floats:
        rows = self.steps.rows[hold, SHAPE]
        return np.asarray(np.sort(rows, 0)[len(rows) // 2])

    @cached_property
    def pose(self) -> slice | None:
        """Where a pose is held, if that is all that the clip shows."""
        if self.stirs.max() < STILL:
            return slice(0, len(self.steps))
        stay = self._stay
        holds = [hold for hold in self.holds if stay.start < hold.stop and hold.start < stay.stop]
        holds = [hold for hold in holds if _seconds(hold) >= POSE_HOLD]
        if not self.movement:
            return max(holds, key=_seconds, default=None)
        return next((hold for hold in holds if self._shown(hold, self.movement)), None)

    def _shown(self, hold: slice, movement: slice) -> bool:
        """Whether the hand stays where it is, opens into this hold, and closes again as it was."""
        before, after = self.steps.rows[[max(movement.start - _LAG_STEPS, 0), movement.stop - 1], SHAPE]
        held = self.shape_in(hold)
        changes = (hold.start - movement.start, movement.stop - hold.stop)
        return bool(
            all(0 < steps <= LONGEST_ENTRY * RATE for steps in changes)
            and np.ptp(self.steps.places[movement, PALM], axis=0).max() < RAISED
            and np.linalg.norm(before - after) < min(np.linalg.norm(held - before), np.linalg.norm(held - after))
            and held[REACH].sum() > max(before[REACH].sum(), after[REACH].sum())
        )

    @cached_property
    def course(self) -> Floats:
        """From where the stroke begins to where it ends."""
        places = self.stroke.steps.places[max(self.stroke.core.start - _LAG_STEPS, 0) : self.stroke.core.stop]
        return np.asarray(places[-1] - places[0])

    def look_at(self, t: float) -> int:
        """The trail's nearest look at the hand."""
        return int(np.where(self.trail.seen, np.abs(self.trail.t - t), np.inf).argmin())

    def look_in(self, hold: slice) -> int:
        return self.look_at(self.steps.t[(hold.start + hold.stop) // 2])

    def ending(self, posed: bool) -> Template:
        """What led to an event at the end of the clip: the last hold, or the last moments of movement."""
        if posed:
            core = self.holds[-1] if self.holds else slice(0, len(self.steps))
            core = slice(max(core.start, core.stop - round(POSE_HOLD * RATE)), core.stop)
        else:
            stop = (self._moving(slice(0, len(self.steps))) or slice(0, len(self.steps))).stop
            core = slice(max(stop - round(ENDING * RATE), 0), stop)
        return template_of(self.steps[core], slice(0, core.stop - core.start), self.stirs[core])
