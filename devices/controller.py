"""The appliance side as one object: gestures and broker messages in, effects out. It is not thread-safe."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from devices.claims import Claim
from devices.commands import SELECT
from devices.conditions import Situation
from devices.confirmation import is_guarded, known_doors, needs_confirming, why_never_dragged
from devices.dragging import Drags, Phase, Reading
from devices.effects import ConfirmationAsked, Effect, Handled, Result, Selected, Unused
from devices.errors import DeviceError, nearest
from devices.holds import HoldEvent, Holds
from devices.home import HomeState
from devices.household import Household
from devices.interpreter import Interpreter, Step, locked_out
from devices.levels import Dial, Stepper, dial_of, level_moved_by
from devices.lock import ChildLock
from devices.messages import Message, Now, parsed
from devices.models import Mapping, command_name
from devices.offer import Offer
from devices.rules import Devices, find_device
from devices.topics import CLAIMS, Topics
from devices.tracker import MAX_AGE, CommandTracker, Order
from devices.transports.base import Transport
from devices.transports.bridge import StateChange, Verdict
from devices.undo import Restoration, UndoMemory, restoration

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
        self.household, self.lock = Household(), ChildLock()
        self._was_locked = False
        self._undo, self._holds = UndoMemory(), Holds()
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
    def devices(self) -> Devices:
        return self._devices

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

    def is_locked(self, now: Now) -> bool:
        return self._situation(now).locked

    def minute(self, now: Now) -> int:
        """Of the day, in the home's time zone."""
        return self._situation(now).minute

    def dial_after(self, name: str, command: str) -> Dial | None:
        """The level that the command has moved. None after a bare key press, whose effect may be reported late."""
        device = self._devices.get(name)
        known = device and device.commands.get(command)
        setter = level_moved_by(device, command) if device and known and (known.sized or known.level) else None
        return dial_of(device, setter, self._tracker) if device and setter else None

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
        situation, household = self._situation(now), self.household
        opens = situation.locked and name in household.poses
        if opens and self.lock.opens(name, household.sequence, household.open_for, now.steady):
            effects = self._carry_out([*self._interpreter.interrupt("the lock opened"), Handled(name, "unlocked")], now)
        elif name == household.undo:
            effects = self._carry_out(self._interpreter.interrupt(f"{name} came instead"), now)
            try:
                effects += [locked_out(name)] if situation.locked else self.undo(now, name, seen)
            except DeviceError as error:
                effects.append(Unused(name, "no_undo", str(error)))
        else:
            effects = self._obey(name, situation, now, seen)
        ended = self._holds.begin(None if situation.locked else name, seen.steady)
        return effects + self._tell_holds(ended, now) + self._tell(name, confidence, seen, now, situation.locked)

    def undo(self, now: Now, gesture: str | None = None, seen: Now | None = None) -> list[Effect]:
        """Puts back what the last gesture changed. Raises DeviceError, with the reason, if it cannot."""
        effects: list[Effect] = []
        self._drags.stop()
        for it in self._undo.take(now.steady):
            device, value = self._devices[it.name], it.value
            if it.command == "mute":  # which can only be flipped
                if self._tracker.expected(device.transport).get("is_volume_muted") == value:
                    continue
                value = None
            elif it.command == "set_volume" and device.max_volume and isinstance(value, int | float):
                value = min(value, device.max_volume)
            effects += self._tracker.start(Order(gesture, it.name, device, it.command, value, seen or now), now)
        if not effects:
            raise DeviceError("it is already as it was")
        return effects

    def switch_lock(self, on: bool, now: Now) -> list[Effect]:
        self.lock.switch(on, self.household.locked_hours, self.minute(now), now)
        return self._drags.after(self._follow_lock(now), now)

    def tell(self, news: Iterable[Message], now: Now) -> list[Effect]:
        """For messages that must arrive at once or never, and behind any command."""
        return [effect for message in news for effect in self._tracker.tell(message, now, now)]

    def repeated(self, name: str, now: Now, age: float = 0.0, confidence: float = 1.0) -> list[Effect]:
        """A step of the pad that comes from staying off centre. Only a command that may repeat goes again."""
        if age >= MAX_AGE:
            return []
        seen, mappings = now.before(age), self._interpreter.repeated(name, self._situation(now))
        steps = [it for it in mappings if self._devices[it.device].commands[it.command].repeatable]
        effects = self._carry_out(steps, now, seen, repeat=True)
        return effects + self._tell(name, confidence, seen, now, self.is_locked(now), repeat=True)

    def drag(self, name: str, phase: Phase, distance: float, now: Now, age: float = 0.0) -> list[Effect]:
        """`distance` is in palm lengths. The gesture is told to Home Assistant once, on letting go."""
        effects: list[Effect] = []
        if phase == "start" or age >= MAX_AGE:
            self._drags.stop()
        if phase == "start" and age < MAX_AGE:
            effects += self._obey(name, self._situation(now), now, now)
        self._drags.move(phase, distance, now)
        effects = self._drags.after(effects, now)
        if phase == "end":
            effects += self._tell(name, 1.0, now.before(age), now, self.is_locked(now), distance=round(distance, 2))
        return effects

    def held(self, name: str, now: Now, age: float = 0.0) -> list[Effect]:
        seen = now.before(age)
        if age >= MAX_AGE:
            return []
        effects = self._carry_out(self._interpreter.held(name, seen.steady), now, seen, repeat=True)
        return effects + self._tell_holds(self._holds.held(name, now.steady), now)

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
        effects += self._follow_lock(now) + self._tell_holds(self._holds.tick(now.steady), now)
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
        home = self._home.situation(now, bridge.skew(now), in_touch=not bridge.is_silent(now.steady))
        return replace(home, locked=self.lock.is_locked(self.household.locked_hours, home.minute, now))

    def _follow_lock(self, now: Now) -> list[Effect]:
        """What a hand had begun ends when the lock closes."""
        was_locked, self._was_locked = self._was_locked, self.is_locked(now)
        if was_locked or not self._was_locked:
            return []
        self._drags.stop()
        ended = self._tell_holds(self._holds.begin(None, now.steady), now)
        return self._carry_out(self._interpreter.interrupt("the child lock closed"), now) + ended

    def _obey(self, name: str, situation: Situation, now: Now, seen: Now) -> list[Effect]:
        steps = self._interpreter.gesture(name, seen.steady, situation)
        unmapped = isinstance(last := steps[-1], Unused) and last.reason in ("not_mapped", "not_selected")
        if unmapped and name in self.household.in_use:
            steps[-1] = Handled(name, name)
        if fired := [step for step in steps if isinstance(step, Mapping)]:
            self._undo.remember(list(filter(None, (self._restoration(it, situation) for it in fired))), now.steady)
        return self._carry_out(steps, now, seen)

    def _restoration(self, mapping: Mapping, situation: Situation) -> Restoration | None:
        """Undoing is one gesture, so it never moves what waits for two. A state that is not followed may be old."""
        device = self._devices[mapping.device]
        guarded = self._needs_confirming(mapping) or is_guarded(mapping.device, device, self.offer, self.doors)
        if guarded or (device.entity_id and not situation.status(device.entity_id)):
            return None
        return restoration(mapping.device, device, mapping.command, self._tracker)

    def _tell_holds(self, events: list[HoldEvent], now: Now) -> list[Effect]:
        return self.tell((Message.of_json(self._tracker.topics.hold, event) for event in events), now)

    def _tell(self, name: str, confidence: float, seen: Now, now: Now, locked: bool, **more: float) -> list[Effect]:
        more |= {"locked": True} if locked else {}
        news = {"gesture": name, "confidence": round(float(confidence), 3), "ts": round(seen.unix, 3), **more}
        return self._tracker.tell(Message.of_json(self._tracker.topics.gesture, news), seen, now)

    def _take(self, devices: Devices, mappings: Sequence[Mapping]) -> list[Step]:
        self._devices, self._mappings = devices, mappings
        self._uses_bridge = any(device.entity_id for device in devices.values()) or any(
            it.when and it.when.entity_id for it in mappings
        )
        self._drags.stop()
        self._undo.forget()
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
