"""The camera, the light, the view of the seat, and whether this machine keeps up."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from daemon.api.status import Status
from daemon.cameras.camera import Camera, CameraStatus
from daemon.cameras.feed import START_TIMEOUT_S
from daemon.config import Config
from daemon.doctor.finding import Finding
from daemon.doctor.installation import running_daemon
from daemon.runtime.recognition import build_loop
from daemon.runtime.seat import NOBODY, SEATS, Seat, judge_seat
from pipelines.core.frame import Frame
from pipelines.synthetic.painter import paint
from pipelines.synthetic.performer import perform

WATCH_S = 2.0  # long enough for automatic exposure to settle
ASK_S = 0.2  # between questions to a running daemon
GOOD_FPS, LEAST_FPS = 14, 8
SOFA_SIDE = 1280  # px along the picture's longer side, for a hand at three metres
TIMED_LOOKS = 12


def check_camera(config: Config, folder: Path, running: Status | None, wait: float = 0.0) -> Iterator[Finding]:
    """It watches for the waking pose for up to `wait` seconds. A running daemon holds the camera, so it is asked."""
    if running and running.enabled:
        yield from _judge(running.camera, None, None if running.light == "unknown" else running.light == "too dark")
        if wait and running.camera.state == "streaming":
            yield _judge_seats(_ask_for_seats(config, folder, wait))
        return
    if not config.enabled:
        yield Finding("Camera", "warning", "switched off, and so left alone", "Switch gesture control on.")
        return
    loop, camera, size = build_loop(config, folder, timer=time.perf_counter), Camera(config.camera, folder), None
    seats = {NOBODY}
    camera.start()
    try:
        deadline, started = time.monotonic() + START_TIMEOUT_S + 2, None
        while time.monotonic() < deadline and camera.status.state != "failed":
            if item := camera.next(0.1):
                started = started or time.monotonic()
                if sighting := loop.step(item).sighting:
                    woken_by = loop.recogniser.attention.hand if loop.recogniser.wake_progress >= 1 else None
                    seats.add(judge_seat(sighting, woken_by, loop.too_dark))
                deadline = started + (WATCH_S if any(seat.woke for seat in seats) else max(WATCH_S, wait))
                size = item.size if isinstance(item, Frame) else None
        status = camera.status
    finally:
        camera.stop()
    yield from _judge(status, size, None if loop.light is None else loop.too_dark)
    if wait and status.state == "streaming":
        yield _judge_seats(seats)


def _ask_for_seats(config: Config, folder: Path, wait: float) -> set[Seat]:
    seats, deadline = {NOBODY}, time.monotonic() + wait
    while time.monotonic() < deadline and not any(seat.woke for seat in seats):
        if status := running_daemon(config, folder):
            seats.add(status.seat)
        time.sleep(ASK_S)
    return seats


def _judge_seats(seats: set[Seat]) -> Finding:
    """By the most that was seen. Nobody may have been trying, so the worst is a warning."""
    best = max(seats, key=SEATS.index)
    return Finding("Seat", "warning" if best.advice else "ok", best.detail, best.advice)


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
