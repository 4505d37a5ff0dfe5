"""The child lock: a switch, a schedule, and a sequence of poses that opens it for a while. It is not security."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from devices.conditions import MINUTES, Condition
from devices.messages import Now

SEQUENCE_GAP = 8.0  # seconds between two poses, after which the sequence starts afresh
LONGEST_SEQUENCE = 8


class LockState(BaseModel, frozen=True):
    """What lasts through a restart."""

    format: Literal[1] = 1
    switched_on: bool = False
    excused_until: float = 0.0  # Unix seconds: the end of the scheduled hours in which it was switched off


class ChildLock:
    def __init__(self) -> None:
        self.state = LockState()
        self._open_until = self._last_pose = -math.inf
        self._poses: deque[str] = deque(maxlen=LONGEST_SEQUENCE)

    def is_locked(self, hours: Condition | None, minute: int, now: Now) -> bool:
        scheduled = hours is not None and hours.covers(minute) and now.unix >= self.state.excused_until
        return (self.state.switched_on or scheduled) and now.steady >= self._open_until

    def switch(self, on: bool, hours: Condition | None, minute: int, now: Now) -> None:
        """On lasts until it is switched off. Off within the scheduled hours lasts until they next begin."""
        left = 0
        while hours and not on and left < MINUTES and hours.covers((minute + left) % MINUTES):
            left += 1
        self.state = LockState(switched_on=on, excused_until=now.unix + 60 * left if left else 0.0)
        self._open_until = -math.inf

    def opens(self, pose: str, sequence: Sequence[str], seconds: float, t: float) -> bool:
        """Whether this pose completes the sequence. It is then open for so many seconds."""
        if t - self._last_pose > SEQUENCE_GAP:
            self._poses.clear()
        self._poses.append(pose)
        self._last_pose = t
        if not sequence or list(self._poses)[-len(sequence) :] != list(sequence):
            return False
        self._poses.clear()
        self._open_until = t + seconds
        return True
