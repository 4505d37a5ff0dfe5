"""What the daemon says about itself: that it is online, its entities and their states, and whose name it is."""

import logging
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from daemon.system.files import write_atomically
from devices.discovery import Announcement, announce
from devices.messages import Message
from devices.topics import Topics

log = logging.getLogger(__name__)


class Presence:
    """Each method returns the messages to publish. `memory` is the file that keeps the last announcement."""

    def __init__(self, announcement: Announcement, run_id: str, memory: Path) -> None:
        self.announcement = announcement
        self.clash = False  # another daemon on the broker has this name
        self._run_id = run_id
        self._memory = memory
        self._states: dict[str, str] = {}
        self._announced: Announcement | None = None
        with suppress(OSError, ValidationError):
            self._announced = Announcement.model_validate_json(memory.read_bytes())
        self._saved = self._announced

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
        self.clash = False
        online = Message(self.topics.status, "online", retain=True)
        return [*self._announce(), online, Message(self._roll_call, f"hello {self._run_id}")]

    def configure(self, announcement: Announcement) -> None:
        if announcement.base_topic != self.announcement.base_topic:
            self._states = {}
        self.announcement = announcement

    def news(self) -> list[Message]:
        """Ask only while connected."""
        return self._announce() if self.announcement != self._announced else []

    def report(self, states: dict[str, str]) -> list[Message]:
        changed = {topic: state for topic, state in states.items() if self._states.get(topic) != state}
        self._states |= changed
        return [Message(topic, state, retain=True) for topic, state in changed.items()]

    def receive(self, topic: str, payload: bytes) -> list[Message]:
        """Give it no retained message: those are about the past."""
        if topic == self.topics.status and payload != b"online":
            return self.connected()  # the will of an earlier run or of a namesake, arriving after our "online"
        if (topic, payload) in ((self.announcement.birth_topic, b"online"), (self.announcement.topic, b"")):
            return self._announce()
        if topic == self._roll_call and not payload.endswith(self._run_id.encode()):
            if not self.clash:
                log.error("Another handcue on this broker is also named '%s'; rename one.", self.announcement.name)
            self.clash = True
            return [Message(topic, f"here {self._run_id}")] if payload.startswith(b"hello") else []
        return []

    def save(self) -> None:
        """Remember what was announced, so that a rename made while stopped leaves no orphan."""
        if (announced := self._announced) is not None and announced != self._saved:
            self._saved = announced
            try:
                write_atomically(self._memory, announced.model_dump_json().encode())
            except OSError as error:
                log.warning("Cannot write %s: %s", self._memory, error.strerror)

    def _announce(self) -> list[Message]:
        previous, self._announced = self._announced, self.announcement
        states = [Message(topic, state, retain=True) for topic, state in self._states.items()]
        return [*announce(self.announcement, previous), *states]
