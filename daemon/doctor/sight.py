"""The camera, the light, and whether this machine keeps up."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from daemon.api.status import Status
from daemon.cameras.camera import Camera, CameraStatus
from daemon.cameras.feed import START_TIMEOUT_S
from daemon.config import Config
from daemon.doctor.finding import Finding
from daemon.runtime.recognition import build_loop
from pipelines.core.frame import Frame
from pipelines.synthetic.painter import paint
from pipelines.synthetic.performer import perform

WATCH_S = 2.0  # long enough for automatic exposure to settle
GOOD_FPS, LEAST_FPS = 14, 8
SOFA_SIDE = 1280  # px along the picture's longer side, for a hand at three metres
TIMED_LOOKS = 12


def check_camera(config: Config, folder: Path, running: Status | None) -> Iterator[Finding]:
    """A running daemon holds the camera, so it is asked instead."""
    if running and running.enabled:
        yield from _judge(running.camera, None, None if running.light == "unknown" else running.light == "too dark")
        return
    if not config.enabled:
        yield Finding("Camera", "warning", "switched off, and so left alone", "Switch gesture control on.")
        return
    loop, camera, size = build_loop(config, folder, timer=time.perf_counter), Camera(config.camera, folder), None
    camera.start()
    try:
        deadline, started = time.monotonic() + START_TIMEOUT_S + 2, False
        while time.monotonic() < deadline and camera.status.state != "failed":
            if item := camera.next(0.1):
                if not started:
                    deadline, started = time.monotonic() + WATCH_S, True
                loop.step(item)
                size = item.size if isinstance(item, Frame) else None
        status = camera.status
    finally:
        camera.stop()
    yield from _judge(status, size, None if loop.light is None else loop.too_dark)


def _judge(camera: CameraStatus, size: tuple[int, int] | None, too_dark: bool | None) -> Iterator[Finding]:
    if camera.state != "streaming":
        yield Finding("Camera", "problem", camera.problem or "no picture yet", "Check the camera and camera.source.")
        return
    detail = f"{camera.name}, {camera.fps:.0f} frames a second"
    if round(camera.fps) < GOOD_FPS:
        advice = "Swipes need more frames. Add light, or lower camera.width and camera.height."
        yield Finding("Camera", "problem" if round(camera.fps) < LEAST_FPS else "warning", detail, advice)
    elif size and max(size) < SOFA_SIDE:
        advice = f"At {size[0]}x{size[1]} a hand across the room is very small. Use 1280x720, or sit closer."
        yield Finding("Camera", "warning", detail, advice)
    else:
        yield Finding("Camera", "ok", detail)
    if too_dark:
        yield Finding("Light", "problem", "too dark to see a hand", "Light the seat with a lamp, or uncover the lens.")
    elif too_dark is not None:
        yield Finding("Light", "ok", "bright enough")


def check_speed(config: Config, folder: Path) -> Finding:
    """Follows the drawn hand through the real models, which also shows that they work on this processor."""
    unzoned = config.tracking.model_copy(update={"zones": ()})
    loop = build_loop(config.model_copy(update={"tracking": unzoned}), folder, timer=time.perf_counter)
    loop.follow_all = True
    seconds = []
    for drawn in perform(["swipe_left"]):
        frame = Frame.of_picture(drawn.t, paint(drawn))
        began = time.perf_counter()
        seen = loop.step(frame).sighting
        if seen and seen.hands:
            seconds.append(time.perf_counter() - began)
        if len(seconds) == TIMED_LOOKS:
            break
    if not seconds:
        return Finding("Speed", "problem", "the hand models found no hand in a test picture", "Install handcue again.")
    rate = 1 / median(seconds)
    detail = f"can follow a hand {rate:.0f} times a second"
    if rate >= GOOD_FPS:
        return Finding("Speed", "ok", detail)
    advice = "Quick gestures will be missed. Stop other programs, and check a Pi's cooling and power supply."
    return Finding("Speed", "problem" if rate < LEAST_FPS / 2 else "warning", detail, advice)
