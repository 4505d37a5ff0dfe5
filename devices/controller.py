"""The appliance side as one object: gestures and broker messages in, effects out. It is not thread-safe."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from devices.caution import needs_confirming
from devices.claims import Claim
from devices.commands import SELECT
from devices.effects import ConfirmationAsked, Effect, Selected
from devices.errors import DeviceError
from devices.interpreter import Interpreter, Step
from devices.messages import Message, Now, parsed
from devices.models import Mapping, command_name
from devices.offer import Offer
from devices.rules import Devices, find_device
from devices.topics import CLAIMS, EVERY_STATUS, Topics
from devices.tracker import CommandTracker
from devices.transports.base import Transport
from devices.transports.bridge import Verdict

NOTHING_SELECTED = "none"


class Controller:
    """The mappings must have passed `check_mappings`. `run_id` keeps command ids apart from those of other runs."""

    def __init__(self, base_topic: str, devices: Devices, mappings: Sequence[Mapping], run_id: str) -> None:
        self.skew = 0.0  # seconds that Home Assistant's clock is ahead
        self._devices: Devices = {}
        self._mappings: Sequence[Mapping] = ()
        self._listeners: dict[str, dict[str, Transport]] = {}  # by topic, then by address
        self._tracker = CommandTracker(Topics(base_topic), run_id)
        self._interpreter = Interpreter(lambda it: needs_confirming(it, self._devices[it.device], self.offer))
        self.configure(base_topic, devices, mappings)

    @property
    def selected(self) -> str | None:
        return self._interpreter.selected

    @property
    def offer(self) -> Offer | None:
        return self._tracker.offer

    @property
    def subscriptions(self) -> frozenset[str]:
        topics = self._tracker.topics
        return frozenset({topics.result, topics.entities, CLAIMS, EVERY_STATUS, *self._listeners})

    def configure(self, base_topic: str, devices: Devices, mappings: Sequence[Mapping]) -> list[Effect]:
        if base_topic != self._tracker.topics.base:
            self._tracker.topics, self._tracker.offer = Topics(base_topic), None
        if (devices, mappings) == (self._devices, self._mappings):
            return []  # an edit to another setting must not end a hold or a confirmation
        gone = _retained_by(self._devices) - _retained_by(devices)
        self._devices, self._mappings = devices, mappings
        self._listeners = defaultdict(dict)
        for device in devices.values():
            for topic in device.transport.listens_to:
                self._listeners[topic][device.transport.address] = device.transport
        return [*map(Message.clearing, sorted(gone)), *self._report(self._interpreter.configure(mappings))]

    def connected(self, now: Now) -> list[Effect]:
        self._tracker.online = True
        return [self._selection(), self._tracker.ping(now)]

    def disconnected(self, now: Now) -> list[Effect]:
        return self._tracker.disconnect()

    def gesture(self, name: str, now: Now, *news: Message) -> list[Effect]:
        """`news` tells the world of the gesture. It goes out after the commands, which would else wait behind it."""
        return self._carry_out(self._interpreter.gesture(name, now.steady), now) + self._tracker.follow(*news)

    def held(self, name: str, now: Now) -> list[Effect]:
        return self._carry_out(self._interpreter.held(name, now.steady), now)

    def sleep(self) -> list[Effect]:
        return self._report(self._interpreter.sleep())

    def send(self, name: str, command: str, value: str | None, now: Now) -> list[Effect]:
        """Sends a command by hand, so without confirming or claiming it. The first effect is its Result."""
        device, command = find_device(self._devices, name), command_name(command)
        if command == SELECT:
            raise DeviceError(f"'{SELECT}' sends nothing to the device; simulate its gesture instead", "command")
        return self._tracker.start(None, name, device, command, device.setting(command, value), now)

    def tick(self, now: Now) -> list[Effect]:
        self.skew = self._tracker.clock.skew(now)
        return self._report(self._interpreter.tick(now.steady)) + self._tracker.tick(now)

    def receive(self, topic: str, payload: bytes, now: Now) -> list[Effect]:
        tracker, topics = self._tracker, self._tracker.topics
        effects: list[Effect] = []
        if topic == topics.result and (verdict := parsed(Verdict, payload)):
            effects = tracker.on_verdict(verdict, now)
            self.skew = tracker.clock.skew(now)
        elif topic == topics.entities and (offer := parsed(Offer, payload)):
            tracker.offer = offer
            effects = [tracker.ping(now)]  # Home Assistant may be back with another time
        elif topic == CLAIMS and (claim := parsed(Claim, payload)):
            effects = tracker.on_claim(claim, now)
        elif topic != topics.status and topic.split("/")[::2] == EVERY_STATUS.split("/")[::2]:
            effects = tracker.on_peer(topic.removesuffix("/status"), payload == b"online")
        for transport in self._listeners.get(topic, {}).values():
            effects += tracker.on_report(transport, topic, payload, now)
        return effects

    def _carry_out(self, steps: Iterable[Step], now: Now) -> list[Effect]:
        effects: list[Effect] = []
        for step in steps:
            if isinstance(step, Mapping):
                device = self._devices[step.device]
                value = device.setting(step.command, step.value)
                effects += self._tracker.start(step.gesture, step.device, device, step.command, value, now)
            else:
                effects += self._report([step])
        return effects

    def _report(self, steps: Iterable[Step]) -> list[Effect]:
        effects: list[Effect] = []
        for step in steps:
            if not isinstance(step, Mapping):
                effects.append(step)
            if isinstance(step, Selected) and self._tracker.online:
                effects.append(self._selection())
            if isinstance(step, ConfirmationAsked) and self._tracker.online:
                effects.append(Message.of_json(self._tracker.topics.confirm, step))
        return effects

    def _selection(self) -> Message:
        return Message(self._tracker.topics.selected, self.selected or NOTHING_SELECTED, retain=True)


def _retained_by(devices: Devices) -> set[str]:
    return {topic for device in devices.values() for topic in device.transport.retains}
