"""Joins the broker link to the mapping logic and to the daemon's presence in Home Assistant."""

import json
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from paho.mqtt.client import MQTTMessage

from daemon.config import Config
from daemon.mqtt.link import Link
from daemon.mqtt.presence import Presence
from devices.controller import Controller
from devices.discovery import Announcement
from devices.effects import Effect, Report, Result
from devices.messages import Message, Now

VERSION = version("handcue")


def _now(age: float = 0.0) -> Now:
    return Now(time.monotonic(), time.time() - age)


def _announcement(config: Config, gestures: Iterable[str]) -> Announcement:
    return Announcement(
        name=config.name,
        base_topic=config.base_topic,
        gestures=tuple(gestures),
        version=VERSION,
        prefix=config.mqtt.discovery_prefix,
    )


class BrokerSession:
    """Safe to share among threads; no method waits for the network.

    `on_effect` gets every effect but the messages, and `on_request` what is published on a topic for setting a state.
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
        self._unsent: deque[str] = deque(maxlen=100)  # ids of commands dropped because the broker did not answer
        self.controller = Controller(config.base_topic, config.devices, config.mappings, self._run_id)
        memory = self._folder / f".{config_path.name}.announced"
        self.presence = Presence(_announcement(config, gestures), self._run_id, memory)
        self.link = self._new_link(config)

    def _new_link(self, config: Config) -> Link:
        # 23 characters, the most that every MQTT 3.1.1 broker must accept; random, so no two daemons share one.
        client_id = f"handcue-{secrets.token_hex(7)}"
        return Link(config.mqtt, self._folder, client_id, self.presence.offline, self)

    def configure(self, config: Config, gestures: Iterable[str]) -> None:
        with self._lock:
            self.presence.configure(_announcement(config, gestures))
            renamed = self.presence.offline != self.link.will
            if renamed or config.mqtt != self.link.settings:
                self.link.publish(replace(self.link.will, payload="") if renamed else self.link.will)
                self.link.stop()
                self._carry_out(self.controller.disconnected(_now()))
                self.link = self._new_link(config)  # the next tick starts it
            self._carry_out(self.controller.configure(config.base_topic, config.devices, config.mappings))
            if self.link.connected:
                self._subscribe()
                self._publish(self.presence.news())

    def stop(self) -> None:
        with self._lock:
            self.link.publish(self.link.will)  # a clean disconnect sends no last will
            closing = self.link.stop()
        closing.join(timeout=1)

    def tick(self) -> None:
        self.link.expire_proofs()
        with self._lock:
            self.link.start()
            self._carry_out(self.controller.tick(_now()))

    def report(self, states: dict[str, str]) -> None:
        with self._lock:
            self._publish(self.presence.report(states))

    def gesture(self, name: str, confidence: float, age: float) -> None:
        """`age` is the seconds since the camera saw it."""
        with self._lock:
            now = _now(age)
            news = json.dumps({"gesture": name, "confidence": round(float(confidence), 3), "ts": round(now.unix, 3)})
            self._carry_out(self.controller.gesture(name, now, Message(self.presence.topics.gesture, news)))

    def held(self, name: str, age: float) -> None:
        with self._lock:
            self._carry_out(self.controller.held(name, _now(age)))

    def sleep(self) -> None:
        with self._lock:
            self._carry_out(self.controller.sleep())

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
                self._publish(self.presence.connected())
                self._carry_out(self.controller.connected(_now()))

    def disconnected(self, link: Link) -> None:
        with self._lock:
            if link is self.link:
                self._carry_out(self.controller.disconnected(_now()))

    def received(self, link: Link, message: MQTTMessage) -> None:
        with self._lock:
            if link is not self.link:
                return
            topic, payload = message.topic, bytes(message.payload)
            self._carry_out(self.controller.receive(topic, payload, _now()))
            if not message.retain:  # a retained request would act again at every connect
                self._publish(self.presence.receive(topic, payload))
                if topic in self._request_topics:
                    self._on_request(topic, payload[:100].decode(errors="replace").strip())

    @property
    def _request_topics(self) -> set[str]:
        return {self.presence.topics.set_enabled, self.presence.topics.set_sensitivity}

    def _subscribe(self) -> None:
        wanted = self.controller.subscriptions | self.presence.subscriptions | self._request_topics
        self.link.unsubscribe(self._subscribed - wanted)
        self.link.subscribe(wanted - self._subscribed)
        self._subscribed = wanted

    def _publish(self, messages: Iterable[Message]) -> None:
        for message in messages:
            self.link.publish(message)

    def _carry_out(self, effects: Sequence[Effect]) -> None:
        """Messages that make something happen go only to a broker that has just answered."""
        if any(isinstance(effect, Message) and not effect.retain for effect in effects):
            self.link.prove(lambda answered: self._finish(effects, answered))
        else:
            self._finish(effects, answered=True)

    def _finish(self, effects: Sequence[Effect], answered: bool) -> None:
        with self._lock:
            for effect in effects:
                if isinstance(effect, Message):
                    if answered or effect.retain:
                        self.link.publish(effect)
                elif not isinstance(effect, Result):
                    self._on_effect(effect)
                elif effect.id not in self._unsent:
                    if not answered and effect.status in ("pending", "sent"):
                        self._unsent.append(effect.id)
                        effect = replace(effect, status="not_sent", detail="the broker did not answer")
                    self._on_effect(effect)
