"""Stands in for Home Assistant and its blueprint: an MQTT client of its own, which knows the daemon only by topic."""

import json
import time
from collections import Counter
from collections.abc import Callable

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from pydantic import BaseModel

from daemon.demo.appliances import KINDS, Appliance, Data, UnsupportedError
from daemon.demo.broker import LOOPBACK
from devices.messages import parsed
from devices.offer import BLUEPRINT_REVISION, Offer, Offered
from devices.topics import Topics

EVERY = Topics("handcue/+")


class _Command(BaseModel):
    id: str
    action: str = ""
    entity_id: str = ""
    data: Data = {}


class SimulatedHome:
    def __init__(self, port: int, on_change: Callable[[Appliance], None]) -> None:
        self.appliances: dict[str, Appliance] = {kind.entity_id: kind() for kind in KINDS}
        self._targets = self.appliances | {it.remote: it for it in self.appliances.values() if it.remote}
        self.changes: Counter[str] = Counter()  # commands obeyed, by entity
        self._port = port
        self._on_change = on_change
        self._client = Client(CallbackAPIVersion.VERSION2, "simulated-home")
        self._client.on_connect = lambda *_: self._subscribe()
        self._client.on_message = lambda _client, _user, message: self._receive(message)

    def __enter__(self) -> "SimulatedHome":
        self._client.connect(LOOPBACK, self._port)
        self._client.loop_start()
        return self

    def __exit__(self, *_: object) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _subscribe(self) -> None:
        self._client.subscribe([(topic, 0) for topic in (EVERY.status, EVERY.command, EVERY.ping)])

    def _receive(self, message: MQTTMessage) -> None:
        topics = Topics("/".join(message.topic.split("/")[:2]))
        if (message.topic, message.payload) == (topics.status, b"online"):
            entities = tuple(
                Offered(entity_id=entity, name=f"{it.title} remote" if entity == it.remote else it.title)
                for entity, it in self._targets.items()
            )
            offer = Offer(version=1, blueprint=BLUEPRINT_REVISION, entities=entities)
            self._client.publish(topics.entities, offer.model_dump_json(), retain=True)
        elif message.topic in (topics.command, topics.ping) and (command := parsed(_Command, message.payload)):
            status = self._obey(command) if message.topic == topics.command else "pong"
            answer = {"id": command.id, "status": status, "now": time.time()}
            if status == "pong":
                answer["states"] = {entity: appliance.report() for entity, appliance in self.appliances.items()}
            elif appliance := self._targets.get(command.entity_id):
                change = {"entity_id": appliance.entity_id, "state": appliance.report()}
                self._client.publish(topics.state, json.dumps(change))
            self._client.publish(topics.result, json.dumps(answer))

    def _obey(self, command: _Command) -> str:
        if (appliance := self._targets.get(command.entity_id)) is None:
            return "entity_not_allowed"
        try:
            appliance.obey(command.action.partition(".")[2], command.data)
        except UnsupportedError:
            return "unsupported"
        except (ArithmeticError, KeyError, TypeError, ValueError):  # the data is whatever a client published
            return "malformed"
        self.changes[appliance.entity_id] += 1
        self._on_change(appliance)
        return "done"
