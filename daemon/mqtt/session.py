"""Joins the broker link to the mapping logic and to the daemon's presence in Home Assistant."""

import secrets
import threading
import time
from collections.abc import Callable, Iterable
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
from devices.effects import Effect, Report, Result, RoundTrip
from devices.messages import Message, Now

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
    """

    def __init__(
        self,
        config: Config,
        gestures: Iterable[str],
        config_path: Path,
        on_effect: Callable[[Report], None],
        on_request: Callable[[str, str], None],
    ) -> None:
        self._run_id = secrets.token_hex(6)
        self._folder = config_path.absolute().parent
        self._on_effect, self._on_request = on_effect, on_request
        self._lock = threading.RLock()
        self._subscribed: frozenset[str] = frozenset()
        self._doors = MemoryFile(config_path, "doors", Doors)
        self._announced = MemoryFile(config_path, "announced", Announcement)
        doors = self._doors.content.fingerprints if self._doors.content else ()
        self.controller = Controller(config.base_topic, config.devices, config.mappings, self._run_id, doors)
        self.presence = Presence(announcement_of(config, gestures), self._run_id, self._announced.content)
        self.link = self._new_link(config)

    def _new_link(self, config: Config) -> Link:
        # 23 characters, the most that every MQTT 3.1.1 broker must accept; random, so no two daemons share one.
        client_id = f"handcue-{secrets.token_hex(7)}"
        return Link(config.mqtt, self._folder, client_id, self.presence.offline, self)

    def configure(self, config: Config, gestures: Iterable[str]) -> None:
        with self._lock:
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
        self._announced.save(self.presence.announced)
        if self.controller.doors or self._doors.content:
            self._doors.save(Doors(fingerprints=self.controller.doors))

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
            self._carry_out(self.controller.gesture(name, _now(), age, confidence))

    def repeated(self, name: str, confidence: float, age: float) -> None:
        with self._lock:
            self._carry_out(self.controller.repeated(name, _now(), age, confidence))

    def drag(self, name: str, phase: Phase, distance: float, age: float) -> None:
        with self._lock:
            self._carry_out(self.controller.drag(name, phase, distance, _now(), age))

    def readings(self) -> list[Reading]:
        with self._lock:
            return self.controller.readings

    def held(self, name: str, age: float) -> None:
        with self._lock:
            self._carry_out(self.controller.held(name, _now(), age))

    def wake(self) -> None:
        with self._lock:
            self._carry_out(self.controller.wake(_now()))

    def sleep(self) -> None:
        with self._lock:
            self._carry_out(self.controller.sleep(_now()))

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
                    self._on_request(message.topic, message.payload[:100].strip())

    @property
    def _request_topics(self) -> set[str]:
        return {self.presence.topics.set_enabled, self.presence.topics.set_sensitivity}

    def _subscribe(self) -> None:
        wanted = self.controller.subscriptions | self.presence.subscriptions | self._request_topics
        self.link.unsubscribe(self._subscribed - wanted)
        self.link.subscribe(wanted - self._subscribed)
        self._subscribed = wanted

    def _carry_out(self, effects: Iterable[Effect]) -> None:
        for effect in effects:
            if isinstance(effect, Message):
                self.link.publish(effect)
            elif isinstance(effect, RoundTrip):
                self.link.round_trip(effect.id)
            else:
                self._on_effect(effect)
