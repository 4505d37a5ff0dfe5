"""What is known of the blueprint in Home Assistant: what it offers, whether it answers, and its clock."""

import math

from devices.messages import Message, Now
from devices.offer import Offer
from devices.topics import Topics

TOLERANCE = 0.5  # seconds of skew that are left alone
PROMPT = 1.0  # seconds; a slower answer says too little about when it was written
SILENT_AFTER = 4.0  # seconds
# Seconds between pings. Each that is answered is a line in Home Assistant's logbook, so they are rare unless needed.
PING_IDLE, PING_WATCHED, PING_SILENT = 60.0, 10.0, 2.0


class BridgeMonitor:
    def __init__(self) -> None:
        self.offer: Offer | None = None
        self.watched = False  # somebody has asked how it is since the last ping
        self._offset: float | None = None  # against the steady clock, so that a jump of our own clock changes nothing
        self._ping = ("", -math.inf)  # id, steady time
        self._unanswered_since = math.inf

    def skew(self, now: Now) -> float:
        """Seconds that Home Assistant's clock is ahead of ours. A Pi has no clock battery."""
        skew = 0.0 if self._offset is None else now.steady + self._offset - now.unix
        return skew if abs(skew) > TOLERANCE else 0.0

    def stamp(self, moment: Now) -> float:
        return moment.unix + self.skew(moment)

    def is_silent(self, t: float) -> bool:
        return t - self._unanswered_since > SILENT_AFTER

    def is_ping_due(self, t: float) -> bool:
        pause = PING_SILENT if self._unanswered_since < t else PING_WATCHED if self.watched else PING_IDLE
        return t - self._ping[1] >= pause

    def ping(self, topics: Topics, ping_id: str, t: float) -> Message:
        """Asks for the time, and for the offer if it may be out of date: switching the automation on sends none."""
        content = {"id": ping_id, "announce": self.offer is None or self.is_silent(t)}
        self._ping, self.watched = (ping_id, t), False
        self.expect_answer(t)
        return Message.of_json(topics.ping, content)

    def expect_answer(self, t: float) -> None:
        self._unanswered_since = min(self._unanswered_since, t)

    def reconnected(self) -> None:
        self._unanswered_since = math.inf

    def hear(self, answer_id: str, theirs: float | None, asked: float | None, t: float) -> bool:
        """Takes an answer to what was sent at the steady time `asked`. Returns whether it told the time well enough."""
        self._unanswered_since = math.inf
        asked = self._ping[1] if answer_id == self._ping[0] else asked
        if theirs is None or asked is None or t - asked > PROMPT:
            return False
        self._offset = theirs - (asked + t) / 2
        return True
