"""The appliance side as one object: gestures and broker messages in, effects out. It is not thread-safe."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from devices.claims import Claim
from devices.commands import SELECT
from devices.confirmation import is_guarded, known_doors, needs_confirming
from devices.effects import ConfirmationAsked, Effect, Result, Selected, Unused
from devices.interpreter import Interpreter, Step
from devices.messages import Message, Now, parsed
from devices.models import Mapping, command_name
from devices.offer import Offer
from devices.rules import Devices, find_device
from devices.topics import CLAIMS, Topics
from devices.tracker import MAX_AGE, CommandTracker, Order
from devices.transports.base import Transport
from devices.transports.bridge import StateChange, Verdict

NOTHING_SELECTED = "none"


class Controller:
    """The mappings must have passed `check_mappings`. `run_id` keeps command ids apart from those of other runs.

    Every Message among the effects is to be published as it is: whether a command goes has been decided.
    """

    def __init__(
        self, base_topic: str, devices: Devices, mappings: Sequence[Mapping], run_id: str, doors: Iterable[str] = ()
    ) -> None:
        self.skew = 0.0  # seconds that Home Assistant's clock is ahead
        self.doors = frozenset(doors)  # to be stored, and given to the next run
        self._devices: Devices = {}
        self._mappings: Sequence[Mapping] = ()
        self._uses_bridge = False
        self._listeners: dict[str, dict[str, Transport]] = {}  # by topic, then by address
        self._tracker = CommandTracker(Topics(base_topic), run_id)
        self._interpreter = Interpreter(self._needs_confirming)
        self._take(devices, mappings)

    @property
    def selected(self) -> str | None:
        return self._interpreter.selected

    @property
    def offer(self) -> Offer | None:
        return self._tracker.bridge.offer

    @property
    def subscriptions(self) -> frozenset[str]:
        topics = self._tracker.topics
        return frozenset({topics.result, topics.entities, topics.state, CLAIMS, *self._listeners})

    def bridge_is_silent(self, now: Now) -> bool:
        """Whether an appliance needs the blueprint, and that does not answer. Asking has it tried more often."""
        self._tracker.bridge.watched = True
        return self._uses_bridge and self._tracker.online and self._tracker.bridge.is_silent(now.steady)

    def configure(self, base_topic: str, devices: Devices, mappings: Sequence[Mapping], now: Now) -> list[Effect]:
        if base_topic != self._tracker.topics.base:
            self._tracker.topics, self._tracker.bridge.offer = Topics(base_topic), None
        if (devices, mappings) == (self._devices, self._mappings):
            return []  # an edit to another setting must not end a hold or a confirmation
        gone = _retained_by(self._devices) - _retained_by(devices)
        return [*map(Message.clearing, sorted(gone)), *self._carry_out(self._take(devices, mappings), now)]

    def connected(self, now: Now) -> list[Effect]:
        return [*self._tracker.connect(), self._selection(), self._tracker.ping(now)]

    def disconnected(self) -> list[Effect]:
        return self._tracker.disconnect()

    def gesture(self, name: str, now: Now, age: float = 0.0, confidence: float = 1.0) -> list[Effect]:
        """`age` is the seconds since the camera saw it."""
        if age >= MAX_AGE:
            return [Unused(name, "too_late", f"{name} was {age:.1f} s old by the time that it was recognised")]
        seen = now.before(age)
        effects = self._carry_out(self._interpreter.gesture(name, seen.steady), now, seen)
        news = {"gesture": name, "confidence": round(float(confidence), 3), "ts": round(seen.unix, 3)}
        return effects + self._tracker.tell(Message.of_json(self._tracker.topics.gesture, news), seen, now)

    def held(self, name: str, now: Now, age: float = 0.0) -> list[Effect]:
        seen = now.before(age)
        steps = self._interpreter.held(name, seen.steady) if age < MAX_AGE else []
        return self._carry_out(steps, now, seen, repeat=True)

    def wake(self, now: Now) -> list[Effect]:
        """Waking while awake is another hand taking over, which inherits nothing from the one before."""
        return self._carry_out(self._interpreter.reset("another hand took over"), now)

    def sleep(self, now: Now) -> list[Effect]:
        return self._carry_out(self._interpreter.reset("it fell asleep first"), now)

    def send(self, name: str, command: str, value: str | None, now: Now) -> list[Effect]:
        """Sends a command by hand, so without confirming or claiming it. The first effect is its Result."""
        device, command = find_device(self._devices, name), command_name(command)
        if command == SELECT:
            done = Result(self._tracker.new_id(), None, name, SELECT, "done")
            return [done, *self._carry_out(self._interpreter.select(name), now)]
        return self._tracker.start(Order(None, name, device, command, device.setting(command, value), now), now)

    def tick(self, now: Now) -> list[Effect]:
        tracker = self._tracker
        self.skew = tracker.bridge.skew(now)
        effects = self._carry_out(self._interpreter.tick(now.steady), now) + tracker.expire(now)
        if self._uses_bridge and tracker.online and tracker.bridge.is_ping_due(now.steady):
            effects.append(tracker.ping(now))
        return effects

    def round_trip_done(self, trip: str, now: Now) -> list[Effect]:
        return self._tracker.expire(now) + self._tracker.on_round_trip(trip, now)

    def receive(self, message: Message, now: Now) -> list[Effect]:
        tracker, topics, topic = self._tracker, self._tracker.topics, message.topic
        effects = tracker.expire(now)
        if topic == topics.entities and (offer := parsed(Offer, message.payload)):
            tracker.bridge.offer = offer
            self.doors = known_doors(self.doors, self._devices, offer)
            tracker.bridge.reconnected()
            effects.append(tracker.ping(now))  # Home Assistant may be back with another time
        elif topic == topics.result and not message.retain and (verdict := parsed(Verdict, message.payload)):
            effects += tracker.on_verdict(verdict, now)
            self.skew = tracker.bridge.skew(now)
        elif topic == topics.state and (change := parsed(StateChange, message.payload)):
            tracker.on_state(change)
        elif topic == CLAIMS and not message.retain and (claim := parsed(Claim, message.payload)):
            effects += tracker.on_claim(claim, now)
        for transport in self._listeners.get(topic, {}).values():
            effects += tracker.on_report(transport, message, now)
        return effects

    def _take(self, devices: Devices, mappings: Sequence[Mapping]) -> list[Step]:
        self._devices, self._mappings = devices, mappings
        self._uses_bridge = any(device.entity_id for device in devices.values())
        self.doors = known_doors(self.doors, devices, self.offer)
        self._listeners = defaultdict(dict)
        for device in devices.values():
            for topic in device.transport.listens_to:
                self._listeners[topic][device.transport.address] = device.transport
        return self._interpreter.configure(mappings)

    def _needs_confirming(self, mapping: Mapping) -> bool:
        device = self._devices[mapping.device]
        return needs_confirming(mapping, device, is_guarded(mapping.device, device, self.offer, self.doors))

    def _carry_out(
        self, steps: Iterable[Step], now: Now, seen: Now | None = None, repeat: bool = False
    ) -> list[Effect]:
        tracker, seen = self._tracker, seen or now
        effects: list[Effect] = []
        for step in steps:
            if isinstance(step, Mapping):
                device = self._devices[step.device]
                value = device.setting(step.command, step.value)
                effects += tracker.start(
                    Order(step.gesture, step.device, device, step.command, value, seen, repeat), now
                )
                continue
            effects.append(step)
            if isinstance(step, Selected) and tracker.online:
                effects.append(self._selection())
            elif isinstance(step, ConfirmationAsked):
                effects += tracker.tell(Message.of_json(tracker.topics.confirm, step), seen, now)
        return effects

    def _selection(self) -> Message:
        return Message(self._tracker.topics.selected, self.selected or NOTHING_SELECTED, retain=True)


def _retained_by(devices: Devices) -> set[str]:
    return {topic for device in devices.values() for topic in device.transport.retains}
