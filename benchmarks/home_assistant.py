"""From a recognised gesture to a change of state in Home Assistant, and many daemons on one broker.

python -m benchmarks.home_assistant [--daemons 50]

Needs Mosquitto and the tests' Home Assistant, which run here with their default network settings. Fifty daemons need
about 4 GB. So that they fit on one machine, each watches a recording of an empty room at one frame a second, and its
gestures are simulated through its API.
"""

import argparse
import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from pipelines.core.sighting import Sighting
from pipelines.files.recording import write_recording
from tests.rigs.daemon import Daemon
from tests.rigs.home_assistant import House, entities_of
from tests.rigs.support import wait_for

LAMP = "light.bed_light"
ROUNDS = 60
PAUSE = 0.25  # seconds between gestures: the fastest repeat
WATCH = 20  # seconds over which traffic is counted


def start(stack: ExitStack, house: House, folder: Path, number: int) -> Daemon:
    """`push` toggles the one lamp that all share; `wave` sends a message that is this daemon's own."""
    name = f"room{number}"
    devices = {
        "lamp": {"type": "light", "entity_id": LAMP},
        "own": {"type": "button", "mqtt": {"press": {"topic": f"own/{name}", "payload": "PRESS"}}},
    }
    mappings = [
        {"gesture": "push", "device": "lamp", "command": "toggle"},
        {"gesture": "wave", "device": "own", "command": "press"},
    ]
    camera = {"source": folder / "empty-room.jsonl"}
    daemon = Daemon(folder / name, house.broker.port, name=name, camera=camera, devices=devices, mappings=mappings)
    stack.callback(lambda: daemon.process and daemon.kill())
    daemon.start()
    house.home.wait_for_daemon(name)
    return daemon


def delays(house: House, daemon: Daemon) -> str:
    """Both times are from this machine's clock: the gesture's `ts`, and Home Assistant's `last_changed`."""
    found = []
    for _ in range(ROUNDS):
        daemon.simulate("push")
        time.sleep(PAUSE)
        changed = datetime.fromisoformat(house.home.http.get(f"/api/states/{LAMP}").json()["last_changed"])
        found.append(1000 * (changed.timestamp() - house.listener.on("handcue/room0/gesture")[-1].json["ts"]))
    arrived = [delay for delay in found if delay >= 0]
    worst = statistics.quantiles(arrived, n=20)[-1]
    return (
        f"median {statistics.median(arrived):.1f} ms, 95th percentile {worst:.1f} ms, {len(arrived)} of {ROUNDS} seen"
    )


def broker_cpu(house: House) -> float:
    return int(Path(f"/proc/{house.broker.process.pid}/schedstat").read_text().split()[0]) / 1e9


def traffic(house: House, gesturing: list[Daemon]) -> str:
    """Each daemon given makes a gesture every other second, or as often as the machine manages."""
    heard, cpu, began = len(house.listener.messages), broker_cpu(house), time.monotonic()
    gestures = gesturing * (WATCH // 2)
    for number, daemon in enumerate(gestures):
        time.sleep(max(0, began + WATCH * number / len(gestures) - time.monotonic()))
        daemon.simulate("wave")
    time.sleep(max(1, began + WATCH - time.monotonic()))
    seconds, messages = time.monotonic() - began, house.listener.messages[heard:]
    size = sum(len(message.topic) + len(message.text) for message in messages)
    commands = sum(message.topic.startswith("own/") for message in messages)
    return (
        f"{len(gestures) / seconds:.1f} gestures, {len(messages) / seconds:.1f} messages and"
        f" {size / seconds / 1000:.2f} kB a second,"
        f" broker CPU {(broker_cpu(house) - cpu) / seconds:.1%}, {commands} of {len(gestures)} commands arrived"
    )


def all_at_once(house: House, daemons: list[Daemon]) -> str:
    """A claim lasts 2 s, so one command is expected only of a round whose gestures fell within that."""
    counts = []
    for _ in range(10):
        before = len(house.listener.on("handcue/+/bridge/command"))
        with ThreadPoolExecutor(len(daemons)) as pool:
            list(pool.map(lambda daemon: daemon.simulate("push"), daemons))
        time.sleep(2.5)
        times = [message.json["ts"] for message in house.listener.on("handcue/+/gesture")[-len(daemons) :]]
        counts.append(
            f"{len(house.listener.on('handcue/+/bridge/command')) - before} in {max(times) - min(times):.2f} s"
        )
    return f"commands in each round, and the spread of its gestures: {', '.join(counts)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--daemons", type=int, default=50)
    count = parser.parse_args().daemons
    with tempfile.TemporaryDirectory() as name, House(Path(name)) as house, ExitStack() as stack:
        house.allow("room0", [LAMP])
        write_recording(Path(name) / "empty-room.jsonl", [Sighting(t, 640, 480) for t in range(60)])
        daemons = [start(stack, house, Path(name), 0)]
        wait_for(lambda: daemons[0].status()["broker"]["bridge"], "the bridge")
        print(f"Load average {os.getloadavg()[0]:.1f}")
        print("Gesture to state change, one daemon:", delays(house, daemons[0]), flush=True)
        daemons.append(start(stack, house, Path(name), 1))
        print("Gesture to state change, two daemons:", delays(house, daemons[0]), flush=True)
        if count <= len(daemons):
            return
        daemons += [start(stack, house, Path(name), number) for number in range(2, count)]
        entities = {entity for number in range(count) for entity in entities_of(f"room{number}")}
        size = len(house.listener.on("homeassistant/device/+/config")[-1].text)
        found = len(entities & set(house.home.states()))
        print(f"{count} daemons: {found} entities, {size / 1000:.1f} kB of discovery each")
        print("  Idle:", traffic(house, []), flush=True)
        print("  All gesturing:", traffic(house, daemons), flush=True)
        print("  Gesture to state change:", delays(house, daemons[0]), flush=True)
        print("  All seeing one gesture,", all_at_once(house, daemons))


if __name__ == "__main__":
    main()
