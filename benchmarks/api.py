"""How quickly the running daemon answers and edits, with few mappings and with 1,000. Needs Mosquitto.

python -m benchmarks.api
"""

import statistics
import tempfile
import time
from collections import defaultdict
from itertools import islice, product
from pathlib import Path

from pipelines.core.vocabulary import GESTURES
from tests.rigs.daemon import Daemon
from tests.rigs.mosquitto import Mosquitto

ROUNDS = 20
READS = ("/api/mappings", "/api/devices", "/api/gestures", "/api/status", "/api/settings", "/metrics")


def measure(folder: Path, broker_port: int, count: int) -> dict[str, list[float]]:
    """Seconds for each request, by its name."""
    names = [f"tv_{number}" for number in range(count // len(GESTURES) + 1)]
    devices = {name: {"type": "tv", "entity_id": f"media_player.{name}"} for name in names}
    pairs = islice(product(names, GESTURES), count)
    mappings = [{"gesture": gesture, "device": name, "command": "volume_up"} for name, gesture in pairs]
    extra = {"gesture": "ok", "device": names[0], "command": "mute"}
    daemon, times = Daemon(folder, broker_port, devices=devices, mappings=mappings), defaultdict(list)

    def timed(method: str, path: str, body: object = None, mapping_id: str = "") -> dict[str, str]:
        began = time.perf_counter()
        answer = daemon.api.request(method, path.format(id=mapping_id), json=body).raise_for_status()
        times[f"{method} {path}"].append(time.perf_counter() - began)
        return answer.json() if method == "POST" else {}

    began = time.perf_counter()
    daemon.start()
    try:
        daemon.wait_healthy()
        times["start to healthy"].append(time.perf_counter() - began)
        for number in range(ROUNDS):
            for path in READS:
                timed("GET", path)
            added = timed("POST", "/api/mappings", extra)["id"]
            timed("PUT", "/api/mappings/{id}", extra | {"gesture": "fist"}, added)
            timed("DELETE", "/api/mappings/{id}", None, added)
            timed("PATCH", "/api/settings", {"wake": {"stay_awake": 7 + number}})
    finally:
        daemon.stop()
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Mosquitto(Path(scratch, "broker")) as broker:
        few, many = (measure(Path(scratch, str(count)), broker.port, count) for count in (10, 1000))
    print("| ms, median (worst) | 10 mappings | 1,000 mappings |\n|---|---|---|")
    for name in few:
        cells = (f"{statistics.median(times[name]) * 1e3:.0f} ({max(times[name]) * 1e3:.0f})" for times in (few, many))
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
