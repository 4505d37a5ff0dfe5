"""The broker, and Home Assistant behind it. Operates no appliance, and leaves a running daemon undisturbed."""

import secrets
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from pathlib import Path

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode

from daemon.api.login import page_address
from daemon.config import Config
from daemon.config.dead_mappings import DeadMappings
from daemon.doctor.finding import Finding
from daemon.gestures.known import known_gestures
from daemon.mqtt.link import new_client, why_refused, why_unreachable
from daemon.mqtt.session import announcement_of
from devices.messages import Message, parsed
from devices.offer import Offer
from devices.topics import Topics
from devices.transports.bridge import Verdict

PATIENCE_S = 4.0  # for each answer
NOTABLE_SKEW_S = 30.0


class _Probe:
    def __init__(self, client: Client, config: Config, ping: str) -> None:
        self.connection: ReasonCode | None = None
        self.heard: dict[str, bytes] = {}  # by topic
        self.topics, self.discovery = Topics(config.base_topic), announcement_of(config, ()).topic
        self.offer: Offer | None = None
        self.pong: Verdict | None = None
        self._client, self._ping = client, ping
        client.on_connect = lambda _c, _u, _f, reason, _p: setattr(self, "connection", reason)
        client.on_message = lambda _c, _u, message: self._hear(message)

    def wait(self, done: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        with suppress(OSError, ValueError):  # what answers may not be a broker at all
            while not done() and time.monotonic() < deadline and not self._client.loop(0.1):
                pass

    def ping(self) -> None:
        topics = self.topics
        self._client.subscribe(
            [(it, 0) for it in (topics.status, self.discovery, topics.entities, topics.result, topics.ping)]
        )
        self._client.publish(topics.ping, Message.of_json(topics.ping, {"id": self._ping}).payload)

    def _hear(self, message: MQTTMessage) -> None:
        self.heard[message.topic] = bytes(message.payload)
        if message.topic == self.topics.entities:
            self.offer = parsed(Offer, message.payload)
        elif (verdict := parsed(Verdict, message.payload)) and verdict.id == self._ping:
            self.pong = verdict


def check_home(config: Config, folder: Path) -> Iterator[Finding]:
    offer = yield from _check_broker(config, folder)
    dead = DeadMappings(config, known_gestures(config.recognition.model, folder), offer)
    yield from (Finding(part, "problem", problem) for part, problem in dead.problems().items())


def _check_broker(config: Config, folder: Path) -> Generator[Finding, None, Offer | None]:
    broker, own_id = f"{config.mqtt.host}:{config.mqtt.port}", f"handcue-doctor-{secrets.token_hex(4)}"
    try:
        client = new_client(config.mqtt, folder, own_id)
    except OSError as error:
        yield Finding("Broker", "problem", str(error.strerror), "Check mqtt.ca_file, mqtt.certificate and mqtt.key.")
        return None
    probe = _Probe(client, config, own_id)
    try:
        client.connect(config.mqtt.host, config.mqtt.port, round(PATIENCE_S * 2))
    except OSError as error:
        yield Finding("Broker", "problem", f"{broker}: {why_unreachable(error)}")
        return None
    try:
        probe.wait(lambda: probe.connection is not None)
        if probe.connection is None:
            yield Finding("Broker", "problem", f"{broker} does not answer as a broker", "Check mqtt.port and mqtt.tls.")
        elif probe.connection.is_failure:
            yield Finding("Broker", "problem", f"{broker}: {why_refused(probe.connection)}")
        else:
            probe.ping()
            probe.wait(lambda: probe.pong)
            if probe.topics.ping in probe.heard or probe.pong:
                yield Finding("Broker", "ok", f"connected to {broker}")
                if probe.heard.get(probe.topics.status) == b"online" and probe.discovery not in probe.heard:
                    advice = f"In the broker's access list let this login read and write {probe.discovery}."
                    yield Finding("Discovery", "problem", "the broker does not hold this camera's entities", advice)
                yield from _judge_bridge(config, probe)
            else:
                advice = f"In its access list let this login read and write {config.base_topic}/#."
                yield Finding("Broker", "problem", f"{broker} accepts the login, but passes no messages", advice)
    finally:
        client.disconnect()
    return probe.offer


def _judge_bridge(config: Config, probe: _Probe) -> Iterator[Finding]:
    part = "Home Assistant"
    entities = sorted({device.entity_id for device in config.devices.values() if device.entity_id})
    if probe.pong is None:
        advice = (
            "It answered before: check that it runs, is connected to this broker, and has the automation switched on."
            if probe.offer
            else f"Import the blueprint from {page_address(config, plain=True)}/blueprint.yaml, "
            f"and make an automation from it with the base topic {config.base_topic}."
        )
        if entities or not config.devices:
            yield Finding(part, "problem" if entities else "warning", "the blueprint does not answer", advice)
        else:
            yield Finding(part, "ok", "not needed, as every device is reached directly")
        return
    if missing := [entity for entity in entities if probe.offer and entity not in probe.offer.by_id]:
        advice = "Add them to the automation's entities, or correct the devices' entity_id."
        yield Finding(part, "problem", f"the blueprint does not allow {', '.join(missing)}", advice)
    else:
        yield Finding(part, "ok", "the blueprint answers")
    if probe.offer and probe.offer.outdated:
        advice = "In Home Assistant's list of blueprints, choose Re-import blueprint in its menu."
        yield Finding("Blueprint", "warning", probe.offer.outdated, advice)
    if probe.pong.now and (skew := abs(probe.pong.now - time.time())) > NOTABLE_SKEW_S:
        advice = "Commands are corrected for it, but the history's times are not. See: timedatectl"
        yield Finding("Clock", "warning", f"{skew:.0f} seconds from Home Assistant's", advice)
