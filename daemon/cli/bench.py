"""`handcue bench`."""

import json
import os
import platform
import resource
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import mean, median

import cv2
import numpy as np

from daemon.cli.options import Json, OptionalConfigFile
from daemon.config import load_config
from daemon.runtime.recognition import build_loop
from daemon.system.memory import release_free_memory, tune_allocator
from pipelines.classifiers.kath.model import KathModel
from pipelines.core.frame import Frame
from pipelines.core.sighting import Sighting
from pipelines.features.raised import raised_track
from pipelines.loop import AWAKE_RATE, Loop
from pipelines.synthetic.painter import paint
from pipelines.synthetic.performer import perform
from pipelines.tracking.crops import crop_round, palm_length, whole
from pipelines.tracking.denoise import View
from pipelines.tracking.flow import carry
from pipelines.tracking.networks import LANDMARK_SCALE, LANDMARK_SIDE
from pipelines.tracking.scene import Scene

SIZE = (1280, 720)
NOISE = 4  # grey levels; a JPEG with none decodes far faster than a camera's
REPEATS = 15


def command(config: OptionalConfigFile = None, as_json: Json = False) -> None:
    """Measure this machine on a drawn hand in 720p MJPEG: the time for each stage, the rate it can hold, and memory.

    No camera or broker is opened. Stop the daemon first, or the two will share the processor.
    """
    tune_allocator()
    settings = load_config(config)
    unzoned = settings.model_copy(update={"tracking": settings.tracking.model_copy(update={"zones": ()})})
    clip = [each for each in perform(["circle_cw"], wake=False, fps=AWAKE_RATE, size=SIZE) if each.hands]
    jpegs = [_photograph(each) for each in clip]
    loop = build_loop(unzoned, config.parent if config else Path(), timer=time.perf_counter)
    rate = 1 / _look_time(loop, jpegs)
    stages = {name: _milliseconds(work) for name, work in _stages(loop, clip, jpegs)}
    release_free_memory()
    resident, shared = map(int, Path("/proc/self/statm").read_text().split()[1:3])
    memory, anonymous = (round(pages * resource.getpagesize() / 1e6) for pages in (resident, resident - shared))
    machine, (landmarks, threads) = f"{platform.machine()}, {os.cpu_count()} cores", loop.pace.profile
    if as_json:
        report = {"machine": machine, "landmark_model": landmarks, "threads": threads, "stages_ms": stages}
        print(json.dumps(report | {"looks_per_second": round(rate, 1), "memory_mb": memory, "anonymous_mb": anonymous}))
        return
    print(f"{machine}: the {landmarks} landmark model, on {threads} thread{'s' * (threads > 1)}\n")
    for name, milliseconds in stages.items():
        print(f"{name:32}{milliseconds:8.2f} ms")
    print(f"\nIt can follow a moving hand {rate:.0f} times a second; quick gestures need {AWAKE_RATE:.0f}.")
    print(f"Memory, without the web server: {memory} MB resident, of which {anonymous} MB is anonymous")


def _photograph(sighting: Sighting) -> bytes:
    picture = paint(sighting)
    noisy = cv2.add(
        picture, cv2.randn(np.empty(picture.shape, np.int8), np.zeros(3), np.full(3, NOISE, float)), dtype=cv2.CV_8U
    )
    return cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def _look_time(loop: Loop, jpegs: Sequence[bytes]) -> float:
    """Seconds for a whole look at a moving hand, in a second showing: during the first the loop fits itself."""
    loop.follow_all = True
    seconds = []
    for number, jpeg in enumerate([*jpegs, *jpegs]):
        began = time.perf_counter()
        if loop.step(Frame.of_jpeg(number / AWAKE_RATE, jpeg)).sighting and number > len(jpegs):
            seconds.append(time.perf_counter() - began)
    return mean(seconds)


def _stages(loop: Loop, clip: Sequence[Sighting], jpegs: Sequence[bytes]) -> Iterator[tuple[str, Callable[[], object]]]:
    middle = len(clip) // 2
    points = clip[middle].hands[0].points
    crop, fresh = crop_round(points), partial(Frame.of_jpeg, 0, jpegs[middle])
    frame, following = fresh(), Frame.of_jpeg(1 / AWAKE_RATE, jpegs[middle + 1])
    view, scene = View(frame), Scene(frame)
    scene.advance(following)
    trail = raised_track(clip).measured()

    yield "Decode a whole frame", lambda: fresh().picture()
    yield "Decode a thumbnail", lambda: fresh().thumbnail()
    yield "Frame difference", partial(Scene(frame).advance, following)
    yield "Pixel motion of a hand", partial(carry, scene, crop.x, crop.y, palm_length(points), None)
    yield "Denoise a crop", partial(view.cut, crop, LANDMARK_SIDE, cv2.BORDER_REPLICATE, LANDMARK_SCALE)
    yield "Palm detector", partial(loop.networks.palms, view, whole(*SIZE), 0.5)
    yield "Landmarks", partial(loop.networks.read, view, crop)
    yield "Features and KATH", partial(KathModel.shipped().motion_probabilities, trail)


def _milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return round(median(times) * 1000, 2)
