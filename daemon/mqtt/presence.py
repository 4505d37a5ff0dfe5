"""What the daemon says about itself: that it is online, its entities and their states, and whose name it is."""

import logging
import time

from devices.discovery import Announcement, announce
from devices.messages import Message
from devices.topics import Topics

ECHO_WAIT = 3.0  # seconds

log = logging.getLogger(__name__)


class Presence:
    """Each method returns the messages to publish. `announced` is the last announcement, of this run or another."""

    def __init__(self, announcement: Announcement, run_id: str, announced: Announcement | None) -> None:
        self.announcement, self.announced = announcement, announced
        self.clash = False  # another daemon on the broker has this name
        self._run_id = run_id
        self._states: dict[str, str] = {}
        self._unheard: dict[str, float] = {}  # when it was published, by topic

    @property
    def topics(self) -> Topics:
        return Topics(self.announcement.base_topic)

    @property
    def subscriptions(self) -> frozenset[str]:
        return frozenset({self.topics.status, self._roll_call, self.announcement.topic, self.announcement.birth_topic})

    @property
    def offline(self) -> Message:
        return Message(self.topics.status, "offline", retain=True)

    @property
    def _roll_call(self) -> str:
        return f"{self.announcement.base_topic}/instance"

    def connected(self) -> list[Message]:
        self.clash, self._unheard = False, {}
        self._expect(self.topics.status)
        online = Message(self.topics.status, "online", retain=True)
        return [*self._announce(), online, Message(self._roll_call, f"hello {self._run_id}")]

    def configure(self, announcement: Announcement) -> None:
        if announcement.base_topic != self.announcement.base_topic:
            self._states = {}
        self.announcement = announcement

    def news(self) -> list[Message]:
        """Ask only while connected."""
        return self._announce() if self.announcement != self.announced else []

    def report(self, states: dict[str, str]) -> list[Message]:
        changed = {topic: state for topic, state in states.items() if self._states.get(topic) != state}
        self._states |= changed
        return [Message(topic, state, retain=True) for topic, state in changed.items()]

    def receive(self, topic: str, payload: str) -> list[Message]:
        """Give it no retained message: those are about the past."""
        self._unheard.pop(topic, None)
        if topic == self.topics.status and payload != "online":
            return self.connected()  # the will of an earlier run or of a namesake, arriving after our "online"
        if (topic, payload) in ((self.announcement.birth_topic, "online"), (self.announcement.topic, "")):
            return self._announce()
        if topic == self._roll_call and not payload.endswith(self._run_id):
            if not self.clash:
                log.error("Another handcue on this broker is also named '%s'; rename one.", self.announcement.name)
            self.clash = True
            return [Message(topic, f"here {self._run_id}")] if payload.startswith("hello") else []
        return []

    def dropped(self) -> str | None:
        """A topic of ours on which the broker has not passed back what we published, as when an ACL forbids it."""
        return next((topic for topic, sent in self._unheard.items() if time.monotonic() - sent > ECHO_WAIT), None)

    def _expect(self, topic: str) -> None:
        self._unheard.setdefault(topic, time.monotonic())

    def _announce(self) -> list[Message]:
        previous, self.announced = self.announced, self.announcement
        if previous:
            self._unheard.pop(previous.topic, None)
        self._expect(self.announcement.topic)
        states = [Message(topic, state, retain=True) for topic, state in self._states.items()]
        return [*announce(self.announcement, previous), *states]
