"""Whatever the recogniser says and the broker does, no command is late, doubled or unguarded.

Two cameras watch one person. Their controllers share a broker that keeps order, can freeze and can drop a connection.
"""

import json
from collections import Counter, deque

from hypothesis import given, settings
from hypothesis import strategies as st

from devices.effects import Result, RoundTrip
from devices.messages import Message
from devices.topics import CLAIMS
from pipelines.core.events import Gesture, Held, Sleep, Wake
from tests.rigs.controller import EPOCH, Room, mapping

AT_ONCE = 1.5  # seconds
CONFIRM_WITHIN = 5.0
DEVICES = {
    "lamp": {"type": "light", "entity_id": "light.lamp"},
    "tv": {"type": "tv", "entity_id": "media_player.tv"},
    "relay": {"type": "switch", "entity_id": "switch.frontdoor"},
}
MAPPINGS = (
    mapping("push", "lamp", "toggle"),
    mapping("ok", "tv", "volume_up", repeat=True),
    mapping("rock", "relay", "turn_on"),
)
ENTITY_OF = {"push": "light.lamp", "ok": "media_player.tv", "thumb_up": "switch.frontdoor"}


class Camera:
    def __init__(self, name, run):
        self.room = Room(*MAPPINGS, devices=DEVICES, name=name, run=run)
        self.controller = self.room.controller
        self.connected, self.stalled_until = True, 0.0
        self.inbox = deque()  # from the broker
        self.events = deque()  # from the recogniser, each with the time at which it is ready
        self.told = []  # the events that the controller has been given


class Home:
    def __init__(self, namesakes, lag):
        self.t, self.frozen_until, self.lags = 0.0, 0.0, (0.0, lag)
        self.cameras = [Camera("a", "a"), Camera("a" if namesakes else "b", "b")]
        self.wire, self.sent, self.results, self.faultless = deque(), [], [], True
        for camera in self.cameras:
            self.carry(camera, camera.room.greeting)
        self.run(0.1)

    def carry(self, camera, effects, answering=False):
        for effect in effects:
            if isinstance(effect, Result):
                self.results.append(effect)
            elif isinstance(effect, Message | RoundTrip) and camera.connected:
                self.wire.append((camera, effect))
                if isinstance(effect, Message) and effect.topic.endswith("/command"):
                    assert answering, "it could have been written to a frozen broker"
                    self.sent.append((camera, self.t, json.loads(effect.payload)))

    def run(self, seconds):
        for _ in range(round(seconds * 10)):
            self.t = round(self.t + 0.1, 1)
            for _ in range(2):  # there and back
                for camera in self.cameras:
                    if self.t >= camera.stalled_until:
                        self.turn(camera)
                while self.wire and self.t >= self.frozen_until:
                    self.deliver(*self.wire.popleft())

    def turn(self, camera):
        camera.room.t, controller = self.t, camera.controller
        now = camera.room.now
        while camera.inbox:
            if isinstance(item := camera.inbox.popleft(), RoundTrip):
                self.carry(camera, controller.round_trip_done(item.id, now), answering=True)
            else:
                self.carry(camera, controller.receive(item, now), answering=True)
        while camera.events and camera.events[0][0] <= self.t:
            event = camera.events.popleft()[1]
            camera.told.append(event)
            match event:
                case Gesture():
                    self.carry(camera, controller.gesture(event.name, now, self.t - event.t))
                case Held():
                    self.carry(camera, controller.held(event.name, now, self.t - event.t))
                case _:
                    self.carry(camera, controller.wake(now) if isinstance(event, Wake) else controller.sleep(now))
        self.carry(camera, controller.tick(now))

    def deliver(self, sender, item):
        if isinstance(item, RoundTrip):
            sender.inbox.append(item)
        elif item.topic == CLAIMS:
            for camera in self.cameras:
                if camera.connected:
                    camera.inbox.append(item)
        elif item.topic.endswith("/command"):
            done = {"id": json.loads(item.payload)["id"], "status": "done"}
            sender.inbox.append(Message.of_json(f"{sender.room.base}/bridge/result", done))

    def see(self, kind, *fields):
        for camera, lag in zip(self.cameras, self.lags, strict=True):
            camera.events.append((self.t + lag, kind(self.t + lag, *fields)))

    def play(self, what, *details):
        match what, details:
            case "gesture", (name,):
                self.see(Gesture, name, 1.0)
            case "hold", (seconds,):
                self.see(Gesture, "ok", 1.0)
                for _ in range(round(seconds * 10)):
                    self.run(0.1)
                    self.see(Held, "ok")
            case "door", (between,):
                for move in [("gesture", "rock"), between, ("gesture", "thumb_up")]:
                    self.play(*move)
            case "another hand", ():
                self.see(Wake)
            case "sleep", ():
                self.see(Sleep)
            case "wait", (seconds,):
                self.run(seconds)
            case "stall", (which, seconds):
                self.cameras[which].stalled_until, self.faultless = self.t + seconds, False
            case "freeze", (seconds,):
                self.frozen_until, self.faultless = self.t + seconds, False
            case "connection", (which,):
                camera, self.faultless = self.cameras[which], False
                if not camera.connected:  # it cannot know of a gesture that the other camera sent just before
                    self.run(1.3)
                camera.connected, camera.room.t = not camera.connected, self.t
                camera.inbox.clear()
                self.wire = deque(entry for entry in self.wire if entry[0] is not camera)
                self.carry(
                    camera,
                    camera.controller.connected(camera.room.now)
                    if camera.connected
                    else camera.controller.disconnected(),
                )
        self.run(0.1)


SECONDS, WHICH = st.sampled_from([0.3, 0.9, 1.4, 2.5, 6.0]), st.integers(0, 1)
SIMPLE = st.one_of(
    st.tuples(st.just("gesture"), st.sampled_from(["push", "rock", "thumb_up", "close"])),
    st.tuples(st.sampled_from(["another hand", "sleep"])),
    st.tuples(st.sampled_from(["wait", "freeze", "hold"]), SECONDS),
    st.tuples(st.just("stall"), WHICH, SECONDS),
    st.tuples(st.just("connection"), WHICH),
)


def was_confirmed(told, seen):
    """The thumb at that time followed the asking gesture, soon, and from the same hand."""
    thumb = next(
        n for n, it in enumerate(told) if isinstance(it, Gesture) and it.name == "thumb_up" and abs(it.t - seen) < 0.01
    )
    for event in reversed(told[:thumb]):
        if isinstance(event, Wake | Sleep) or seen - event.t > CONFIRM_WITHIN + 0.01:
            return False
        if isinstance(event, Gesture) and event.name == "rock":
            return True
    return False


@settings(max_examples=150)
@given(
    st.booleans(),
    st.sampled_from([0.0, 0.1, 0.6, 1.2]),
    st.lists(SIMPLE | st.tuples(st.just("door"), SIMPLE), min_size=3, max_size=14),
)
def test_no_command_is_late_doubled_or_unguarded(namesakes, lag, moves):
    home = Home(namesakes, lag)
    for move in moves:
        home.play(*move)
    home.run(13)

    for camera, t, command in home.sent:
        seen = command["ts"] - EPOCH
        assert 0 <= round(t - seen, 2) <= AT_ONCE
        causes = [it for it in camera.told if ENTITY_OF.get(getattr(it, "name", "")) == command["entity_id"]]
        assert any(abs(cause.t - seen) < 0.01 for cause in causes), "its time is not that of a gesture"
        assert command["entity_id"] != "switch.frontdoor" or was_confirmed(camera.told, seen)

    made = Counter(event.name for event in home.cameras[0].told if isinstance(event, Gesture))
    acted = Counter(command["entity_id"] for _, _, command in home.sent)
    assert acted["light.lamp"] <= made["push"]
    assert acted["switch.frontdoor"] <= min(made["rock"], made["thumb_up"])
    assert acted["light.lamp"] == made["push"] or not home.faultless

    sent = Counter(command["id"] for _, _, command in home.sent)
    final = [result for result in home.results if result.status != "pending"]
    assert Counter(result.id for result in final) == Counter({result.id for result in home.results})
    assert all(sent[result.id] == (result.status in ("done", "no_answer")) for result in final)
