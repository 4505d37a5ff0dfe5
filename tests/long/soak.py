"""A day of video through the whole daemon as fast as it takes it, with API and page traffic.

python -m tests.long.soak [--hours 24]. Fails if memory grows by 5 MB, or threads or descriptors grow at all.
"""

import argparse
import itertools
import random
import sys
import threading
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import cv2
import psutil
from anyio._backends._asyncio import _threadpool as request_threads

from daemon.cameras import camera
from daemon.cameras.camera import Camera
from daemon.cameras.feed import Feed
from daemon.cli import main as handcue
from daemon.runtime.worker import FrameWorker
from pipelines.core.frame import Frame
from tests.rigs.daemon import Daemon
from tests.rigs.footage import drawn, empty_walls
from tests.rigs.mosquitto import Listener, Mosquitto
from tests.rigs.network_cameras import jpeg

FPS, SIZE = 10, (320, 240)
SCENE_S = 300  # each has a person crossing the room, one gesture, and then an empty room
GESTURES = ("ok", "swipe_left", "circle_cw", "swipe_right")
MAX_GROWTH_MB = 5
WARM_UP = 0.1  # of the run: the history and the allocator's pools fill
FEWEST_SAMPLES = 7  # at each end of a short run


def footage():
    """Each scene's moving pictures, and those of the empty room."""
    walls = empty_walls(SIZE)
    walk = [
        jpeg(cv2.ellipse(walls[x % len(walls)].copy(), (x, 150), (30, 100), 0, 0, 360, (60, 50, 90), -1))
        for x in range(-30, SIZE[0] + 30, 4)
    ]
    return [walk + [jpeg(picture) for picture in drawn([name], FPS, SIZE)] for name in GESTURES], list(map(jpeg, walls))


class HurriedFeed(Feed):
    """Gives the next frame as soon as the loop asks for one, dated a frame's time later."""

    def __init__(self):
        self.wanted = threading.Event()
        self.clock = itertools.count(time.monotonic(), 1 / FPS)
        scenes, empty = footage()
        self.pictures = itertools.chain.from_iterable(
            itertools.islice(itertools.chain(scene, itertools.cycle(empty)), SCENE_S * FPS)
            for scene in itertools.cycle(scenes)
        )

    def open(self):
        pass

    def read(self, awake):
        self.wanted.wait()
        self.wanted.clear()
        return Frame.of_jpeg(next(self.clock), next(self.pictures))

    def close(self):
        pass


def hurried_daemon():
    """`handcue run`, with that feed for its camera."""
    feed, take = HurriedFeed(), Camera.next
    camera.feed_for = lambda *_: feed
    Camera.next = lambda self, timeout: feed.wanted.set() or take(self, timeout)
    FrameWorker._nap = lambda self: None  # it waits in real time
    request_threads.max_idle_time = 0.01  # overlapping requests each take a thread, which is otherwise kept for 10 s
    sys.argv = sys.argv[2:]
    handcue()


def visit(daemon, rng):
    """What someone with the page open does, and what a monitoring system does."""
    api = daemon.api
    for path in ("/", "/health", "/api/status", "/api/history", "/api/picture", "/api/gestures", "/api/settings"):
        api.get(path)
    api.get("/api/status", headers={"Authorization": f"Bearer {rng.random()}"})
    added = api.post("/api/mappings", json={"gesture": "rock", "device": "tv", "command": "power"}).raise_for_status()
    api.delete(f"/api/mappings/{added.json()['id']}").raise_for_status()
    with api.stream("GET", "/api/events?live=true") as events:
        next(events.iter_lines())


def soak(folder, hours, pause=1.0):
    """Samples of (hours of video, resident MB, threads, descriptors), and how many commands were sent."""
    mappings = [{"gesture": name, "device": "tv", "command": "volume_up"} for name in GESTURES]
    with (
        Mosquitto(folder / "broker") as broker,
        Listener(broker.port, "handcue/test/bridge/command") as listener,
        Daemon(
            folder / "daemon",
            broker.port,
            wrapper=[sys.executable, "-m", "tests.long.soak", "--daemon"],
            env={
                "PYTHONPATH": str(Path(__file__).parents[2]),
                "OPENBLAS_NUM_THREADS": "1",
                "OPENCV_FOR_THREADS_NUM": "1",
            },
            devices={"tv": {"type": "tv", "entity_id": "media_player.tv"}},
            mappings=mappings,
            tracking={"model_size": "full"},
        ) as daemon,
    ):
        daemon.wait_healthy()
        process, samples, rng = psutil.Process(daemon.process.pid), [], random.Random(0)
        while not samples or samples[-1][0] < hours:
            visit(daemon, rng)
            seen = daemon.api.get("/api/diagnostics").json()["loop"]["frames"] / FPS / 3600
            time.sleep(pause)
            samples.append((seen, process.memory_info().rss / 1e6, process.num_threads(), process.num_fds()))
        return samples, len(listener.messages)


def growth(samples):
    """From the tenth of the run after the warm-up to the last tenth: MB, threads, descriptors."""
    warm = [sample for sample in samples if sample[0] >= WARM_UP * samples[-1][0]]
    tenth = max(len(samples) // 10, FEWEST_SAMPLES)
    assert len(warm) >= 2 * tenth, "the run was too short to compare its ends"
    early, late = warm[:tenth], warm[-tenth:]
    return [median(sample[n] for sample in late) - median(sample[n] for sample in early) for n in (1, 2, 3)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=24)
    hours, began = parser.parse_args().hours, time.monotonic()
    with TemporaryDirectory() as folder:
        samples, commands = soak(Path(folder), hours)
    for sample in [*samples[:: max(1, len(samples) // 12)], samples[-1]]:
        print("{:5.1f} h  {:6.1f} MB  {} threads  {} descriptors".format(*sample))
    megabytes, threads, descriptors = growth(samples)
    gestures = int(samples[-1][0] * 3600 / SCENE_S)
    print(f"{len(samples)} visits, {commands} commands for {gestures} gestures, in {time.monotonic() - began:.0f} s")
    print(f"Growth: {megabytes:.1f} MB, {threads:g} threads, {descriptors:g} descriptors")
    sys.exit(megabytes >= MAX_GROWTH_MB or threads > 0 or descriptors > 0 or commands < gestures / 2)


if __name__ == "__main__":
    hurried_daemon() if sys.argv[1:2] == ["--daemon"] else main()
