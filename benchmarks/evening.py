"""An evening's tasks, by a SIMULATED person, through the daemon, Mosquitto and a real Home Assistant.

python -m benchmarks.evening [--rounds 5]

The person is a script that moves the drawn hand's landmarks, at a 27 px palm and 15 looks a second, so no picture is
tracked. It sees everything 250 ms late, misjudges each movement by up to 15%, and corrects it. It is told at once of
waking, of the selection and of a level that waits for the hand to open, as someone who can see the page is. The
mappings are the suggested ones. A task is timed from the palm's appearing to its effect in Home Assistant.
"""

import argparse
import math
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from daemon.cameras.feed import Feed, sleep_until
from daemon.config import ConfigStore
from daemon.runtime.service import Service
from devices.appliances import TYPES
from devices.models import Device, Mapping
from devices.suggestions import suggest
from pipelines.core import geometry
from pipelines.core.sighting import Floats, Hand, Sighting
from pipelines.synthetic.movement import ease
from pipelines.synthetic.performer import perform
from tests.rigs.daemon import config_text
from tests.rigs.home_assistant import House
from tests.rigs.support import free_port, wait_for

TV, REMOTE, LAMP, AC = "media_player.living_room", "remote.remote_one", "light.bed_light", "climate.hvac"
DEVICES = {
    "tv": {"type": "tv", "entity_id": TV, "remote": REMOTE},
    "ac": {"type": "air_conditioner", "entity_id": AC},
    "lamp": {"type": "light", "entity_id": LAMP},
}
BRIDGE = "handcue/evening/bridge"
RATE, PALM_PX = 15, 27
REACTION, RESHAPING, STROKE = 0.25, 0.13, 0.25  # seconds; the last is each way of a step on the pad
PATIENCE = 12  # seconds after which a task has failed
MENU = ("down", "down", "right", "right", "right", "right", "left", "ok")
WAYS = {"up": 1j, "down": -1j, "left": -1, "right": 1}

Act = Iterator[None]  # yields once for each look


@cache
def shape(pose: str) -> Floats:
    hands = [it.hands[0].points for it in perform([pose], wake=False, fps=5) if it.hands]
    points = hands[len(hands) // 2]
    return (points - geometry.centre(points) * [1, 1, 0]) * PALM_PX / np.linalg.norm(points[9] - points[0])


class Person(Feed):
    name, frozen_after_s = "a simulated person", None

    def __init__(self, house: House) -> None:
        self.house, self.service, self.rng = house, None, np.random.default_rng(0)
        self.points: Floats | None = None
        self.place, self.t, self.began = 0j, 0.0, 0.0
        self.path: list[tuple[float, float]] = []  # the time and the hand's height at each look
        self._act: Act = iter(())
        self._sights: list[tuple[float, dict[str, Any]]] = []
        self._state: dict[str, Any] = {}
        self._heard, self._done = 0, threading.Event()

    def open(self) -> None: ...
    def close(self) -> None: ...

    def read(self, awake: bool) -> Sighting:
        self.t = max(self.t + 1 / RATE, time.monotonic())
        sleep_until(self.t)
        self._look_round()
        if next(self._act, True):
            self.points = None
            self._done.set()
            return Sighting(self.t, 640, 480)
        self.path.append((self.t, self.place.imag))
        points = self.points + self.rng.normal(
            [320 - PALM_PX * self.place.real, 240 - PALM_PX * self.place.imag, 0], 0.4, (21, 3)
        )
        return Sighting(self.t, 640, 480, (Hand(points.astype(np.float32)),))

    def do(self, act: Act) -> None:
        wait_for(lambda: not self.service.worker.snapshot.awake, "it to sleep")
        time.sleep(2 * REACTION)
        self._act, self.path = self._awake_for(act), []
        time.sleep(2 / RATE)
        self._done.clear()
        self._done.wait(PATIENCE)
        self._act = iter(())

    def _look_round(self) -> None:
        messages = self.house.listener.messages
        for message in messages[self._heard :]:
            if message.topic == f"{BRIDGE}/state":
                self._state |= {(message.json["entity_id"], key): it for key, it in message.json["state"].items()}
            elif message.topic == f"{BRIDGE}/result" and message.json["status"] == "done":
                self._state["done"] = self._state.get("done", 0) + 1
            self._heard += 1
        readings, selected = self.service.broker.readings(), self.service.broker.controller.selected
        page = {"awake": self.service.worker.snapshot.awake, "selected": selected}
        self._sights = [*self._sights[-RATE:], (self.t, self._state | page | {"shown": readings and readings[0].value})]

    def sees(self, key: Any) -> Any:
        """What was noticed at a look had happened in the interval before it, on average half-way."""
        return next(sight for t, sight in reversed(self._sights) if t - 0.5 / RATE <= self.t - REACTION).get(key)

    def until(self, condition: Callable[[], bool]) -> Act:
        while not condition():
            yield

    def show(self, pose: str) -> Act:
        start, looks = self.points, round(RESHAPING * RATE)
        for look in range(1, looks + 1):
            self.points = start + (shape(pose) - start) * look / looks
            yield

    def stay(self, seconds: float) -> Act:
        yield from [None] * round(seconds * RATE)

    def move(self, by: complex, seconds: float) -> Act:
        start = self.place
        for share in ease(np.linspace(0, 1, round(seconds * RATE) + 1)[1:]):
            self.place = start + by * share
            yield

    def _awake_for(self, act: Act) -> Act:
        self.points, self.place, self.began = shape("palm"), 0j, self.t
        yield from self.until(lambda: self.sees("awake"))
        yield from act
        yield from self.stay(0.5)

    def pause(self) -> Act:
        yield from self.show("ok")
        yield from self.until(lambda: self.sees((TV, "status")) == "paused")

    def drag(self, selector: str | None, device: str, key: Any, start: float, goal: float, within: float) -> Act:
        if selector:
            yield from self.show(selector)
            yield from self.until(lambda: self.sees("selected") == device)
        level = next(it.level for it in TYPES[DEVICES[device]["type"]].commands.values() if it.level)
        yield from self.show("fist")
        while abs(start - goal) > within:
            palms = (goal - start) / level.per_palm * self.rng.uniform(0.85, 1.15)
            yield from self.move(1j * palms, 0.2 + 0.2 * math.log2(1 + abs(palms) / 0.5))  # Fitts's law
            yield from self.stay(REACTION)
            start = self.sees(key) or start
        yield from self.show("palm")

    def sweep(self) -> Act:
        """Slowly and evenly, so that each level is passed at a known time."""
        yield from self.show("four")
        yield from self.until(lambda: self.sees("selected") == "lamp")
        yield from self.show("fist")
        yield from self.stay(0.3)
        yield from self.move(-2.8j, 2.5)
        yield from self.show("palm")

    def menu(self) -> Act:
        yield from self.show("one")
        yield from self.stay(0.3)
        for key in MENU:
            done = self._state.get("done", 0)
            if key == "ok":
                yield from self.show("fist")
                yield from self.stay(0.13)
                yield from self.show("one")
            else:
                yield from self.move(1.5 * WAYS[key], STROKE)
                yield from self.move(-1.5 * WAYS[key], STROKE)
            yield from self.until(lambda done=done: (self.sees("done") or 0) > done)


def reset(house: House) -> int:
    """Gives the number of messages so far."""
    house.home.call("media_player.media_play", TV)
    house.home.call("media_player.volume_set", TV, volume_level=0.2)
    house.home.call("climate.set_temperature", AC, temperature=24, hvac_mode="cool")
    house.home.call("light.turn_on", LAMP, brightness_pct=80)
    time.sleep(0.3)
    return len(house.listener.messages)


def timed(person: Person, act: Act, is_right: Callable[[list[dict[str, Any]]], bool]) -> tuple[float, int]:
    """Seconds until the last command was done, or infinity if the commands were wrong; and how many there were."""
    start = reset(person.house)
    person.do(act)
    messages = person.house.listener.messages[start:]
    sent = [it.json for it in messages if it.topic == f"{BRIDGE}/command"]
    done = [it.at for it in messages if it.topic == f"{BRIDGE}/result" and it.json["status"] == "done"]
    return done[-1] - person.began if done and is_right(sent) else math.inf, len(sent)


def delays(person: Person) -> list[float]:
    """For each level of a sweep, from when the hand passed it until the broker had it or one beyond."""
    start = reset(person.house)
    person.do(person.sweep())
    sent = [
        (it.at, it.json["data"]["brightness_pct"])
        for it in person.house.listener.messages[start:]
        if it.topic == f"{BRIDGE}/command"
    ]
    times, heights = np.array(person.path).T
    passed = {level: np.interp((80 - level) / 25, -heights, times) for level in range(70, 15, -1)}
    return [next((at for at, value in sent if value <= level), math.inf) - then for level, then in passed.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = range(parser.parse_args().rounds)
    with tempfile.TemporaryDirectory() as name, House(Path(name)) as house:
        house.allow("evening", [TV, REMOTE, LAMP, AC])
        devices, mappings = {name: Device(**device) for name, device in DEVICES.items()}, list[Mapping]()
        for device in devices:
            mappings += suggest(device, devices, mappings)
        sections = {"name": "evening", "devices": DEVICES, "mappings": [it.model_dump() for it in mappings]}
        config = Path(name) / "config.yaml"
        config.write_text(config_text(name, house.broker.port, free_port(), wake={"stay_awake": 3}, **sections))
        person = Person(house)
        person.service = service = Service(ConfigStore(config, {}), lambda: person)
        service.start()
        wait_for(lambda: service.broker.controller.offer, "the offer")

        def ends_at(key: str, goal: float, within: float) -> Callable[[list[dict[str, Any]]], bool]:
            return lambda sent: abs(sent[-1]["data"].get(key, math.inf) - goal) <= within + 1e-9

        tasks = {
            "Pause": (person.pause, lambda sent: [it["action"] for it in sent] == ["media_player.media_play_pause"]),
            "Volume from 20 to 35, within 1": (
                lambda: person.drag(None, "tv", (TV, "volume"), 20, 35, 1),
                ends_at("volume_level", 0.35, 0.01),
            ),
            "Lamp from 80% to 30%, within 5": (
                lambda: person.drag("four", "lamp", (LAMP, "brightness"), 80, 30, 5),
                ends_at("brightness_pct", 30, 5),
            ),
            "Air conditioner from 24 to 20": (
                lambda: person.drag("two", "ac", "shown", 24, 20, 0),
                ends_at("temperature", 20, 0),
            ),
            "Menu": (person.menu, lambda sent: tuple(it["data"].get("command") for it in sent) == MENU),
        }
        print("A simulated person. Seconds for each round, waking included, and the calls that Home Assistant got:")
        for title, (act, is_right) in tasks.items():
            seconds, calls = zip(*(timed(person, act(), is_right) for _ in rounds), strict=True)
            each = ", ".join(f"{it:.2f}" for it in seconds)
            print(f"  {title}: median {statistics.median(seconds):.2f} ({each}); calls {calls}", flush=True)
        median, worst = 1000 * np.percentile([it for _ in rounds for it in delays(person)], [50, 95])
        print(f"From the hand to its level on the broker: median {median:.0f} ms, 95th percentile {worst:.0f} ms")
        service.stop()


if __name__ == "__main__":
    main()
