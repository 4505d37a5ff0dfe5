"""From a gesture to its sound reaching ALSA, on ALSA's file device: python -m benchmarks.sound"""

import os
import select
import statistics
import tempfile
import time
from pathlib import Path

from tests.rigs.daemon import Daemon
from tests.rigs.mosquitto import Mosquitto

ROUNDS = 50
DEVICES = {"tv": {"type": "tv", "entity_id": "media_player.tv"}}
MAPPINGS = [{"gesture": "one", "device": "tv", "command": "select"}]


def delays(folder: Path) -> list[float]:
    """Milliseconds from the request that simulates the gesture, so with the API's own time."""
    os.mkfifo(folder / "sound")
    (folder / "alsa.conf").write_text(f'pcm.default {{ type file; slave.pcm {{ type null }}; file "{folder}/sound" }}')
    sound, found = os.open(folder / "sound", os.O_RDWR | os.O_NONBLOCK), []
    env = {"ALSA_CONFIG_PATH": str(folder / "alsa.conf")}
    with (
        Mosquitto(folder / "broker") as broker,
        Daemon(folder / "daemon", broker.port, env=env, devices=DEVICES, mappings=MAPPINGS) as daemon,
    ):
        daemon.wait_healthy()
        for _ in range(ROUNDS):
            began = time.perf_counter()
            daemon.simulate("one")
            assert select.select([sound], [], [], 5)[0], "no sound came"
            found.append(1000 * (time.perf_counter() - began))
            while select.select([sound], [], [], 0.1)[0]:
                os.read(sound, 1 << 16)
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        measured = delays(Path(temporary))
    print(f"median {statistics.median(measured):.1f} ms, worst {max(measured):.1f} ms, first {measured[0]:.1f} ms")
