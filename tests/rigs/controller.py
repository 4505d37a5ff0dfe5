"""The appliance logic on a clock that the test turns by hand."""

import json

from devices.controller import Controller
from devices.effects import Result, RoundTrip
from devices.household import Household
from devices.messages import Message, Now
from devices.models import Device, Mapping
from devices.narrator import Narrator
from devices.offer import BLUEPRINT_REVISION
from devices.rules import check_mappings

EPOCH = 1_800_000_000.0
DEVICES = {
    "tv": {"type": "tv", "entity_id": "media_player.living_room"},
    "ac": {"type": "air_conditioner", "entity_id": "climate.hvac"},
    "vacuum": {"type": "vacuum", "entity_id": "vacuum.downstairs"},
    "garage": {"type": "cover", "entity_id": "cover.garage_door"},
    "goodnight": {"type": "script", "entity_id": "script.goodnight"},
}


def devices_of(settings):
    return {name: Device(**device) for name, device in settings.items()}


def mapping(gesture, device, command, **options):
    return Mapping(gesture=gesture, device=device, command=command, **options)


def only(kind, effects):
    return [effect for effect in effects if isinstance(effect, kind)]


def commands(effects):
    """The payloads for the blueprint."""
    return [json.loads(message.payload) for message in only(Message, effects) if message.topic.endswith("/command")]


def actions(effects):
    return [command["action"] for command in commands(effects)]


def statuses(effects):
    return [result.status for result in only(Result, effects)]


class Room:
    """A connected controller. Each method returns its effects.

    Its broker answers round trips at once unless it is `frozen`, and passes no claim.
    """

    def __init__(self, *mappings, devices=DEVICES, name="lounge", run=None, doors=()):
        self.t, self.epoch, self.frozen, self.unanswered = 0.0, EPOCH, False, []
        self.base, self.devices, self.mappings = f"handcue/{name}", devices_of(devices), list(mappings)
        check_mappings(self.devices, self.mappings)
        self.controller = Controller(self.base, self.devices, self.mappings, run or name, doors)
        self.greeting = self.controller.connected(self.now)

    @property
    def now(self):
        return Now(self.t, self.epoch + self.t)

    def settle(self, effects):
        self.unanswered += only(RoundTrip, effects)
        effects = [effect for effect in effects if not isinstance(effect, RoundTrip)]
        while self.unanswered and not self.frozen:
            effects += self.controller.round_trip_done(self.unanswered.pop(0).id, self.now)
        return effects

    def thaw(self):
        self.frozen = False
        return self.settle([])

    def gesture(self, name, age=0.0):
        return self.settle(self.controller.gesture(name, self.now, age))

    def held(self, name, age=0.0):
        return self.settle(self.controller.held(name, self.now, age))

    def hold(self, name, seconds, fps=30):
        """The times at which holding on sent something."""
        times = []
        for _ in range(round(seconds * fps)):
            self.t += 1 / fps
            times += [self.t] * len(commands(self.held(name)))
        return times

    def drag(self, phase, distance, name="drag_vertical"):
        return self.settle(self.controller.drag(name, phase, distance, self.now))

    def repeated(self, name):
        return self.settle(self.controller.repeated(name, self.now))

    def state(self, entity_id, **state):
        return self.hear(f"{self.base}/bridge/state", {"entity_id": entity_id, "state": state})

    def sleep(self):
        return self.controller.sleep(self.now)

    def wake(self):
        return self.controller.wake(self.now)

    def configure(self, devices, mappings=()):
        self.devices = devices_of(devices)
        return self.controller.configure(self.base, self.devices, list(mappings), self.now)

    def wait(self, seconds):
        """Pings are left out."""
        effects, end = [], self.t + seconds
        while self.t < end:
            self.t = min(self.t + 0.5, end)
            effects += self.controller.tick(self.now)
        return [effect for effect in effects if getattr(effect, "topic", "") != f"{self.base}/bridge/ping"]

    def send(self, device, command, value=None):
        return self.settle(self.controller.send(device, command, value, self.now))

    def hear(self, topic, payload, retain=False):
        payload = payload if isinstance(payload, str) else json.dumps(payload)
        return self.settle(self.controller.receive(Message(topic, payload, retain), self.now))

    def answer(self, command_id, status, **fields):
        return self.hear(f"{self.base}/bridge/result", {"id": command_id, "status": status, **fields})

    def offer(self, *entities, blueprint=BLUEPRINT_REVISION, watched=()):
        offer = {"version": 1, "blueprint": blueprint, "entities": entities, "watched": watched}
        return self.hear(f"{self.base}/bridge/entities", offer)


class NarratedRoom(Room):
    """`said` gathers the feedback, as the broker session does."""

    def __init__(self, *mappings, household=None, **options):
        super().__init__(*mappings, **options)
        self.controller.household = Household(**household or {})
        self.narrator, self.said = Narrator(self.controller), []

    def settle(self, effects, cause=None):
        self.said += self.narrator.gesture(cause, effects, self.t) if cause else self.narrator.hear(effects, self.t)
        first = [effect for effect in effects if not isinstance(effect, RoundTrip)]
        later = super().settle(only(RoundTrip, effects))
        self.said += self.narrator.hear(later, self.t)
        return first + later

    def gesture(self, name, age=0.0):
        return self.settle(self.controller.gesture(name, self.now, age), name)

    def drag(self, phase, distance, name="drag_vertical"):
        return self.settle(self.controller.drag(name, phase, distance, self.now), name if phase == "start" else None)

    def wait(self, seconds):
        effects, end = [], self.t + seconds
        while self.t < end:
            self.t = min(self.t + 0.25, end)
            effects += self.settle(self.controller.tick(self.now))
        return effects

    def lock(self, on=True):
        return self.settle(self.controller.switch_lock(on, self.now))

    def finish(self, effects, status="done"):
        """Answers the commands among the effects, and those that follow them. Returns them all."""
        sent = commands(effects)
        for command in sent:
            sent += commands(self.answer(command["id"], status))
        return sent

    def kinds(self):
        """Of the feedback since the last call."""
        said, self.said = self.said, []
        return [feedback.kind for feedback in said]
