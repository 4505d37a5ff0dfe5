"""The appliance side as one object: gestures and broker messages in, effects out. It is not thread-safe."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from devices.claims import Claim
from devices.commands import SELECT
from devices.conditions import Situation
from devices.confirmation import is_guarded, known_doors, needs_confirming, why_never_dragged
from devices.dragging import Drags, Phase, Reading
from devices.effects import ConfirmationAsked, Effect, Result, Selected, Unused
from devices.errors import nearest
from devices.home import HomeState
from devices.interpreter import Interpreter, Step
from devices.levels import Stepper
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
        self._home, self._drags, self._stepper = HomeState(), Drags(self._tracker), Stepper(self._tracker)
        self._limited = False  # the hold has met a limit, and that has been said
        self._interpreter = Interpreter(self._needs_confirming)
        self._take(devices, mappings)

    @property
    def selected(self) -> str | None:
        return self._interpreter.selection.device

    @property
    def online(self) -> bool:
        """Whether a command would be sent. This follows the link's own state by a moment."""
        return self._tracker.online

    @property
    def readings(self) -> list[Reading]:
        """Of the levels that a hand is dragging."""
        return self._drags.readings

    @property
    def offer(self) -> Offer | None:
        return self._tracker.bridge.offer

    @property
    def subscriptions(self) -> frozenset[str]:
        topics = self._tracker.topics
        return frozenset({topics.result, topics.entities, topics.state, topics.set_selected, CLAIMS, *self._listeners})

    def bridge_is_silent(self, now: Now) -> bool:
        """Whether an appliance needs the blueprint, and that does not answer. Asking has it tried more often."""
        self._tracker.bridge.watched = True
        return self._uses_bridge and self._tracker.online and self._tracker.bridge.is_silent(now.steady)

    def configure(self, base_topic: str, devices: Devices, mappings: Sequence[Mapping], now: Now) -> list[Effect]:
        if base_topic != self._tracker.topics.base:
            self._tracker.topics, self._tracker.bridge.offer = Topics(base_topic), None
            self._home.replace({})
        if (devices, mappings) == (self._devices, self._mappings):
            return []  # an edit to another setting must not end a hold or a confirmation
        gone = _retained_by(self._devices) - _retained_by(devices)
        return [*map(Message.clearing, sorted(gone)), *self._carry_out(self._take(devices, mappings), now)]

    def connected(self, now: Now) -> list[Effect]:
        return [*self._tracker.connect(), self._selection(), self._tracker.ping(now)]

    def disconnected(self) -> list[Effect]:
        self._home.replace({})
        return self._drags.sifted(self._tracker.disconnect())

    def gesture(self, name: str, now: Now, age: float = 0.0, confidence: float = 1.0) -> list[Effect]:
        """`age` is the seconds since the camera saw it."""
        if age >= MAX_AGE:
            return [Unused(name, "too_late", f"{name} was {age:.1f} s old by the time that it was recognised")]
        seen = now.before(age)
        self._limited = False
        effects = self._carry_out(self._interpreter.gesture(name, seen.steady, self._situation(now)), now, seen)
        return effects + self._tell(name, confidence, seen, now)

    def repeated(self, name: str, now: Now, age: float = 0.0, confidence: float = 1.0) -> list[Effect]:
        """A step of the pad that comes from staying off centre. Only a command that may repeat goes again."""
        if age >= MAX_AGE:
            return []
        seen, mappings = now.before(age), self._interpreter.repeated(name, self._situation(now))
        steps = [it for it in mappings if self._devices[it.device].commands[it.command].repeatable]
        return self._carry_out(steps, now, seen, repeat=True) + self._tell(name, confidence, seen, now, repeat=True)

    def drag(self, name: str, phase: Phase, distance: float, now: Now, age: float = 0.0) -> list[Effect]:
        """`distance` is in palm lengths. The gesture is told to Home Assistant once, on letting go."""
        effects: list[Effect] = []
        if phase == "start" or age >= MAX_AGE:
            self._drags.stop()
        if phase == "start" and age < MAX_AGE:
            effects += self._carry_out(self._interpreter.gesture(name, now.steady, self._situation(now)), now)
        self._drags.move(phase, distance, now)
        effects = self._drags.after(effects, now)
        if phase == "end":
            effects += self._tell(name, 1.0, now.before(age), now, distance=round(distance, 2))
        return effects

    def held(self, name: str, now: Now, age: float = 0.0) -> list[Effect]:
        seen = now.before(age)
        steps = self._interpreter.held(name, seen.steady) if age < MAX_AGE else []
        return self._carry_out(steps, now, seen, repeat=True)

    def wake(self, now: Now) -> list[Effect]:
        """Waking while awake is another hand taking over, which inherits nothing from the one before."""
        self._drags.stop()
        steps = self._interpreter.reset("another hand took over")
        return self._carry_out([*steps, *self._interpreter.selection.follow(self._situation(now))], now)

    def sleep(self, now: Now) -> list[Effect]:
        self._drags.stop()
        return self._carry_out(self._interpreter.reset("it fell asleep first"), now)

    def send(self, name: str, command: str, value: str | None, now: Now) -> list[Effect]:
        """Sends a command by hand, so without confirming or claiming it. The first effect is its Result."""
        device, command = find_device(self._devices, name), command_name(command)
        if command == SELECT:
            done = Result(self._tracker.new_id(), None, name, SELECT, "done")
            return [done, *self._carry_out(self._interpreter.selection.choose(name), now)]
        return self._tracker.start(Order(None, name, device, command, device.setting(command, value), now), now)

    def tick(self, now: Now) -> list[Effect]:
        tracker = self._tracker
        self.skew = tracker.bridge.skew(now)
        effects = self._carry_out(self._interpreter.tick(now.steady), now) + tracker.expire(now)
        if self._uses_bridge and tracker.online and tracker.bridge.is_ping_due(now.steady):
            effects.append(tracker.ping(now))
        return self._drags.after(effects, now)

    def round_trip_done(self, trip: str, now: Now) -> list[Effect]:
        return self._drags.after(self._tracker.expire(now) + self._tracker.on_round_trip(trip, now), now)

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
            self._take_snapshot(verdict)
        elif topic == topics.state and (change := parsed(StateChange, message.payload)):
            tracker.on_state(change.entity_id, change.state)
            if self.offer and (change.entity_id in self.offer.by_id or change.entity_id in self.offer.watched):
                self._home.hear(change.entity_id, change.state)
        elif topic == topics.set_selected and not message.retain:
            effects += self._pin(message.payload[:200].strip(), now)
        elif topic == CLAIMS and not message.retain and (claim := parsed(Claim, message.payload)):
            effects += tracker.on_claim(claim, now)
        for transport in self._listeners.get(topic, {}).values():
            effects += tracker.on_report(transport, message, now)
        return self._drags.after(effects, now)

    def _take_snapshot(self, pong: Verdict) -> None:
        if pong.states is not None:
            self._home.replace(pong.states)
            self._home.utc_offset = pong.utc_offset
            for entity_id, state in pong.states.items():
                self._tracker.on_state(entity_id, state)

    def _pin(self, typed: str, now: Now) -> list[Effect]:
        by_name = {NOTHING_SELECTED: None} | {name.casefold(): name for name in self._devices}
        if typed not in self._devices and typed.casefold() not in by_name:
            reason = f"there is no such device{nearest(typed, self._devices)}"
            return [Result(self._tracker.new_id(), None, typed, SELECT, "refused", reason)]
        name = typed if typed in self._devices else by_name[typed.casefold()]
        return self._carry_out(self._interpreter.selection.pin(name), now)

    def _situation(self, now: Now) -> Situation:
        bridge = self._tracker.bridge
        return self._home.situation(now, bridge.skew(now), in_touch=not bridge.is_silent(now.steady))

    def _tell(self, name: str, confidence: float, seen: Now, now: Now, **more: float) -> list[Effect]:
        news = {"gesture": name, "confidence": round(float(confidence), 3), "ts": round(seen.unix, 3), **more}
        return self._tracker.tell(Message.of_json(self._tracker.topics.gesture, news), seen, now)

    def _take(self, devices: Devices, mappings: Sequence[Mapping]) -> list[Step]:
        self._devices, self._mappings = devices, mappings
        self._uses_bridge = any(device.entity_id for device in devices.values()) or any(
            it.when and it.when.entity_id for it in mappings
        )
        self._drags.stop()
        self.doors = known_doors(self.doors, devices, self.offer)
        self._listeners = defaultdict(dict)
        for device in devices.values():
            for topic in device.transport.listens_to:
                self._listeners[topic][device.transport.address] = device.transport
        return self._interpreter.configure(devices, mappings)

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
                effects += self._grab(step, now) if step.is_drag else self._fire(step, now, seen, repeat)
                continue
            effects.append(step)
            if isinstance(step, Selected) and tracker.online:
                effects.append(self._selection())
            elif isinstance(step, ConfirmationAsked):
                effects += tracker.tell(Message.of_json(tracker.topics.confirm, step), seen, now)
        return effects

    def _fire(self, mapping: Mapping, now: Now, seen: Now, repeat: bool) -> list[Effect]:
        device = self._devices[mapping.device]
        if repeat and self._tracker.is_busy(device.transport):  # it would run on after the hand has stopped
            return []
        value = device.setting(mapping.command, mapping.value)
        order = Order(mapping.gesture, mapping.device, device, mapping.command, value, seen, repeat, mapping.step)
        if not isinstance(orders := self._stepper.orders(order), str):
            return [effect for order in orders for effect in self._tracker.start(order, now)]
        said, self._limited = self._limited, True
        return [] if said else [Unused(mapping.gesture, "limit", orders)]

    def _grab(self, mapping: Mapping, now: Now) -> list[Effect]:
        device = self._devices[mapping.device]
        if reason := why_never_dragged(mapping, device, self.offer, self.doors):
            return [self._drags.refusal(mapping, reason)]
        return self._drags.begin(mapping, device, now)

    def _selection(self) -> Message:
        return Message(self._tracker.topics.selected, self.selected or NOTHING_SELECTED, retain=True)


def _retained_by(devices: Devices) -> set[str]:
    return {topic for device in devices.values() for topic in device.transport.retains}
