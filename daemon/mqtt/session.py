"""Joins the broker link to the mapping logic and to the daemon's presence in Home Assistant."""

import secrets
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from daemon.config import Config
from daemon.mqtt.link import Link
from daemon.mqtt.memory import Doors, MemoryFile
from daemon.mqtt.presence import Presence
from devices.controller import Controller
from devices.discovery import Announcement
from devices.dragging import Phase, Reading
from devices.effects import Effect, Report, Result, RoundTrip, Unused
from devices.errors import DeviceError
from devices.feedback import Feedback, feedback_messages
from devices.lock import LockState
from devices.messages import Message, Now
from devices.narrator import Narrator

VERSION = version("handcue")
_SILENT = (
    "the blueprint does not answer; check that Home Assistant runs, that the handcue automation is on with the "
    "base topic {}, and that the broker's ACL lets both use it"
)


def _now() -> Now:
    return Now(time.monotonic(), time.time())


def announcement_of(config: Config, gestures: Iterable[str]) -> Announcement:
    return Announcement(
        name=config.name,
        base_topic=config.base_topic,
        gestures=tuple(gestures),
        devices=tuple(config.devices),
        version=VERSION,
        prefix=config.mqtt.discovery_prefix,
    )


class BrokerSession:
    """Safe to share among threads; no method waits for the network.

    `on_effect` gets the reports for the user, and `on_request` what is published on a topic for setting a state.
    `on_feedback` gets the feedback, which is also published. Each must return at once.
    """

    def __init__(
        self,
        config: Config,
        gestures: Iterable[str],
        config_path: Path,
        on_effect: Callable[[Report], None],
        on_request: Callable[[str, str], None],
        on_feedback: Callable[[Feedback], None] = lambda _: None,
    ) -> None:
        self._run_id = secrets.token_hex(6)
        self._folder = config_path.absolute().parent
        self._on_effect, self._on_request, self._on_feedback = on_effect, on_request, on_feedback
        self._awtrix = config.feedback.awtrix
        self._saving = threading.Lock()
        self._lock = threading.RLock()
        self._subscribed: frozenset[str] = frozenset()
        self._doors = MemoryFile(config_path, "doors", Doors)
        self._announced = MemoryFile(config_path, "announced", Announcement)
        doors = self._doors.content.fingerprints if self._doors.content else ()
        self.controller = Controller(config.base_topic, config.devices, config.mappings, self._run_id, doors)
        self._lock_file = MemoryFile(config_path, "lock", LockState)
        self.controller.household, self.controller.lock.state = config.household, self._lock_file.content or LockState()
        self._narrator = Narrator(self.controller)
        self.presence = Presence(announcement_of(config, gestures), self._run_id, self._announced.content)
        self.link = self._new_link(config)

    def _new_link(self, config: Config) -> Link:
        # 23 characters, the most that every MQTT 3.1.1 broker must accept; random, so no two daemons share one.
        client_id = f"handcue-{secrets.token_hex(7)}"
        return Link(config.mqtt, self._folder, client_id, self.presence.offline, self)

    def configure(self, config: Config, gestures: Iterable[str]) -> None:
        with self._lock:
            self.controller.household, self._awtrix = config.household, config.feedback.awtrix
            self.presence.configure(announcement_of(config, gestures))
            renamed = self.presence.offline != self.link.will
            if renamed or config.mqtt != self.link.settings:
                self.link.publish(replace(self.link.will, payload="") if renamed else self.link.will)
                self.link.stop()
                self._carry_out(self.controller.disconnected())
                self.link = self._new_link(config)  # the next tick starts it
            self._carry_out(self.controller.configure(config.base_topic, config.devices, config.mappings, _now()))
            if self.link.connected:
                self._subscribe()
                self._carry_out(self.presence.news())

    def stop(self) -> None:
        with self._lock:
            self.link.publish(self.link.will)  # a clean disconnect sends no last will
            closing = self.link.stop()
        closing.join(timeout=1)

    def tick(self) -> None:
        with self._lock:
            self.link.start()
            self._carry_out(self.controller.tick(_now()))

    def save(self) -> None:
        """Writes to the disk. With what was announced, a rename made while stopped leaves no orphan."""
        with self._saving:
            self._announced.save(self.presence.announced)
            if self.controller.doors or self._doors.content:
                self._doors.save(Doors(fingerprints=self.controller.doors))
            if self.controller.lock.state != LockState() or self._lock_file.content:
                self._lock_file.save(self.controller.lock.state)

    @property
    def locked(self) -> bool:
        with self._lock:
            return self.controller.is_locked(_now())

    @property
    def minute(self) -> int:
        """Of the day, in the home's time zone."""
        with self._lock:
            return self.controller.minute(_now())

    def switch_lock(self, on: bool) -> None:
        with self._lock:
            self._carry_out(self.controller.switch_lock(on, _now()))

    def undo(self) -> list[str]:
        """The devices that are being put back. Raises DeviceError if there are none."""
        with self._lock:
            effects = self.controller.undo(_now())
            self._answer(None, effects)
        return [effect.device for effect in effects if isinstance(effect, Result)]

    def missed(self, gesture: str | None, reason: str) -> None:
        with self._lock:
            self._narrator.missed(gesture, reason, time.monotonic())

    def test_feedback(self) -> None:
        with self._lock:
            self._give(self._narrator.test())

    def problems(self) -> dict[str, str | None]:
        """What keeps gestures from reaching the home, by part."""
        with self._lock:
            name, offer = self.presence.announcement.name, self.controller.offer
            dropped = self.link.connected and self.presence.dropped()
            silent = self.controller.bridge_is_silent(_now()) and dropped != self.presence.topics.status
        return {
            "Broker": self.link.problem,
            "Broker access": f"it drops {dropped}; let this login read and write that in its ACL" if dropped else None,
            "Name": f"another handcue on this broker is also named '{name}'" if self.presence.clash else None,
            "Home Assistant": _SILENT.format(self.presence.topics.base) if silent else None,
            "Blueprint": f"import it again: {offer.outdated}" if offer and offer.outdated else None,
        }

    def report(self, states: dict[str, str]) -> None:
        with self._lock:
            self._carry_out(self.presence.report(states))

    def gesture(self, name: str, confidence: float, age: float) -> None:
        """`age` is the seconds since the camera saw it."""
        with self._lock:
            self._answer(name, self.controller.gesture(name, _now(), age, confidence))

    def repeated(self, name: str, confidence: float, age: float) -> None:
        with self._lock:
            self._carry_out(self.controller.repeated(name, _now(), age, confidence))

    def drag(self, name: str, phase: Phase, distance: float, age: float) -> None:
        with self._lock:
            effects = self.controller.drag(name, phase, distance, _now(), age)
            if phase == "start":
                self._answer(name, effects)
            else:
                self._carry_out(effects)

    def readings(self) -> list[Reading]:
        with self._lock:
            return self.controller.readings

    def held(self, name: str, age: float) -> None:
        with self._lock:
            self._carry_out(self.controller.held(name, _now(), age))

    def wake(self) -> None:
        with self._lock:
            self._carry_out(self.controller.wake(_now()))
            self._give(self._narrator.wake())

    def sleep(self) -> None:
        with self._lock:
            self._carry_out(self.controller.sleep(_now()))
            self._give(self._narrator.sleep())

    def send(self, device: str, command: str, value: str | None) -> Result:
        with self._lock:
            effects = self.controller.send(device, command, value, _now())
            self._carry_out(effects)
        return next(effect for effect in effects if isinstance(effect, Result))

    def connected(self, link: Link) -> None:
        with self._lock:
            if link is self.link:
                self._subscribed = frozenset()
                self._subscribe()
                self._carry_out(self.presence.connected())
                self._carry_out(self.controller.connected(_now()))

    def disconnected(self, link: Link) -> None:
        with self._lock:
            if link is self.link:
                self._carry_out(self.controller.disconnected())

    def answered(self, link: Link, trip: str) -> None:
        with self._lock:
            if link is self.link:
                self._carry_out(self.controller.round_trip_done(trip, _now()))

    def received(self, link: Link, message: Message) -> None:
        with self._lock:
            if link is not self.link:
                return
            self._carry_out(self.controller.receive(message, _now()))
            if not message.retain:  # a retained request would act again at every connect
                self._carry_out(self.presence.receive(message.topic, message.payload))
                if message.topic in self._request_topics:
                    self._obey(message.topic, message.payload[:100].strip())

    def _obey(self, topic: str, payload: str) -> None:
        topics = self.presence.topics
        if topic == topics.undo:
            try:
                self.undo()
            except DeviceError as error:
                self._answer(None, [Unused("undo", "no_undo", str(error))])
        elif topic != topics.set_locked:
            self._on_request(topic, payload)
        elif payload.upper() in ("ON", "OFF"):
            self.switch_lock(payload.upper() == "ON")

    @property
    def _request_topics(self) -> set[str]:
        topics = self.presence.topics
        return {topics.set_enabled, topics.set_sensitivity, topics.set_locked, topics.undo}

    def _subscribe(self) -> None:
        wanted = self.controller.subscriptions | self.presence.subscriptions | self._request_topics
        self.link.unsubscribe(self._subscribed - wanted)
        self.link.subscribe(wanted - self._subscribed)
        self._subscribed = wanted

    def _answer(self, gesture: str | None, effects: Sequence[Effect]) -> None:
        self._dispatch(effects)
        self._give(self._narrator.gesture(gesture, effects, time.monotonic()))

    def _carry_out(self, effects: Sequence[Effect]) -> None:
        self._dispatch(effects)
        self._give(self._narrator.hear(effects, time.monotonic()))

    def _give(self, due: Iterable[Feedback]) -> None:
        for feedback in due:
            self._on_feedback(feedback)
            messages = feedback_messages(feedback, self.presence.topics, self._awtrix)
            self._dispatch(self.controller.tell(messages, _now()))

    def _dispatch(self, effects: Iterable[Effect]) -> None:
        for effect in effects:
            if isinstance(effect, Message):
                self.link.publish(effect)
            elif isinstance(effect, RoundTrip):
                self.link.round_trip(effect.id)
            else:
                self._on_effect(effect)
