"""Makes an appliance act once when several cameras see the same gesture.

Each daemon publishes a claim before the command. The broker hands every daemon the claims in the same order, so all
agree on who was first. One camera may lag another, so claims are matched by count and not by time: a daemon's third
claim to a command wins unless another daemon has already made three.
"""

import math
from collections import Counter
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from devices.messages import Message
from devices.topics import CLAIMS

WINDOW = 2.0  # seconds without a claim to a command, after which counting starts again
MAX_REMEMBERED = 10_000  # commands


class Claim(BaseModel):
    id: str = Field(max_length=100)  # of the command: the daemon's run, a hyphen and a number
    by: str = Field(max_length=1000)  # the daemon's base topic, which two daemons of one name share
    key: str = Field(max_length=100)  # the command's fingerprint

    @property
    def run(self) -> str:
        return self.id.rpartition("-")[0]

    @property
    def message(self) -> Message:
        return Message(CLAIMS, self.model_dump_json())


@dataclass(slots=True)
class _Burst:
    leader: Claim  # the last to win
    last: float = -math.inf
    counts: Counter[str] = field(default_factory=Counter)  # by run


class Claims:
    def __init__(self) -> None:
        self._bursts: dict[str, _Burst] = {}  # by key, oldest first

    def settle(self, claim: Claim, t: float) -> Claim:
        """The claim that wins: this one, or the one that it repeats. `t` is when it was made, if that is known."""
        while self._bursts:
            oldest = next(iter(self._bursts))
            if t - self._bursts[oldest].last < 2 * WINDOW and len(self._bursts) < MAX_REMEMBERED:
                break
            del self._bursts[oldest]
        burst = self._bursts.pop(claim.key, _Burst(claim))
        if t - burst.last >= WINDOW:
            burst = _Burst(claim)
        self._bursts[claim.key] = burst
        burst.last = max(burst.last, t)
        if burst.counts[claim.run] == burst.counts[burst.leader.run]:
            burst.leader = claim
        burst.counts[claim.run] += 1
        return burst.leader

    def welcome(self, run: str) -> None:
        """A daemon that has just connected has heard no claim, and takes itself to be level with the leader."""
        for burst in self._bursts.values():
            burst.counts[run] = burst.counts[burst.leader.run]
