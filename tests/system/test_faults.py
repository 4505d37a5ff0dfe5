"""What a home does to a daemon. After each fault it is healthy again by itself, and one gesture is one command."""

import os
import random
import resource
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest

from tests.rigs.daemon import TOKEN, Daemon
from tests.rigs.footage import SIZE, Stage, jpegs
from tests.rigs.mosquitto import Listener, Mosquitto
from tests.rigs.network_cameras import MjpegCamera, RtspCamera
from tests.rigs.support import LOOPBACK, require, wait_for

RECOVERY_S = 10
FPS = 15
LOGIN = ("handcue", "right")

# Moves the wall clock of one process by the seconds in a file, as a Pi's clock jumps when it first hears the time.
CLOCK = r"""
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = syscall(SYS_clock_gettime, clock, now);
    long offset = 0;
    FILE *file = clock == CLOCK_REALTIME ? fopen(getenv("CLOCK_OFFSET"), "r") : NULL;
    if (file && fscanf(file, "%ld", &offset) == 1) now->tv_sec += offset;
    if (file) fclose(file);
    return result;
}
"""


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    require(shutil.which("cc"), "there is no C compiler for the clock that jumps")
    folder, stage = tmp_path_factory.mktemp("faults"), Stage(FPS)
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", folder / "clock.so"], input=CLOCK.encode(), check=True)
    with (
        Mosquitto(folder / "broker", users=dict([LOGIN])) as broker,
        MjpegCamera(stage, fps=FPS) as camera,
        Daemon(
            folder / "daemon",
            broker.port,
            env={"LD_PRELOAD": str(folder / "clock.so"), "CLOCK_OFFSET": str(folder / "offset")},
            camera={"source": camera.url()},
            mqtt={"username": LOGIN[0], "password": LOGIN[1]},
            wake={"enabled": False},
            tracking={"model_size": "full"},  # whatever else the machine is doing
            devices={"tv": {"type": "tv", "entity_id": "media_player.tv"}},
            mappings=[
                {"gesture": "ok", "device": "tv", "command": "volume_up"},
                {"gesture": "thumb_down", "device": "tv", "command": "volume_down"},
            ],
        ) as daemon,
        Listener(broker.port, login=LOGIN) as listener,
    ):
        yield SimpleNamespace(
            broker=broker, camera=camera, stage=stage, daemon=daemon, listener=listener, offset=folder / "offset"
        )


@pytest.fixture
def home(running):
    running.daemon.wait_healthy()
    running.listener.messages.clear()
    return running


def commands(home):
    return [message.json for message in home.listener.on("handcue/test/bridge/command")]


def becomes_unhealthy(home, words):
    wait_for(lambda: words in " ".join(home.daemon.status()["problems"]), f"a problem with '{words}' in it")
    assert home.daemon.api.get("/health").status_code == 503


def recovers_and_obeys_once(home):
    """A thumb down, which the tests make during a fault, must never come through."""
    began = time.monotonic()
    home.daemon.wait_healthy(RECOVERY_S)
    print(f"healthy after {time.monotonic() - began:.1f} s")
    wait_for(home.listener.subscribed.is_set)
    home.stage.cue("ok", wake=False)
    wait_for(lambda: commands(home) and not home.stage.cued, "a command, and the hand to leave")
    assert [command["action"] for command in commands(home)] == ["media_player.volume_up"]
    assert "Traceback" not in home.daemon.log


def test_broker_killed(home):
    home.broker.kill()
    try:
        becomes_unhealthy(home, "Broker")
        home.daemon.simulate("thumb_down")
    finally:
        home.broker.start()
    recovers_and_obeys_once(home)


@pytest.mark.parametrize("until_given_up", [False, True], ids=["briefly", "until it is given up"])
def test_broker_frozen(home, until_given_up):
    home.broker.freeze()
    try:
        home.daemon.simulate("thumb_down")
        wait_for(lambda: [entry for entry in home.daemon.history()[-1:] if entry.get("status") == "not_sent"])
        if until_given_up:
            becomes_unhealthy(home, "Broker")
    finally:
        home.broker.thaw()
    recovers_and_obeys_once(home)


def test_wrong_password_then_corrected(home):
    right = home.daemon.config.read_text()
    home.daemon.config.write_text(right.replace("password: right", "password: wrong"))
    try:
        becomes_unhealthy(home, "refused the login")
        home.daemon.simulate("thumb_down")
    finally:
        home.daemon.config.write_text(right)
    recovers_and_obeys_once(home)


def test_camera_gone(home):
    home.camera.unplug()
    try:
        becomes_unhealthy(home, "cannot be reached")
    finally:
        home.camera.plug_in()
    recovers_and_obeys_once(home)


@contextmanager
def another_camera(home, camera):
    def watch(source):
        home.daemon.api.patch("/api/settings", json={"camera": {"source": source.url()}}).raise_for_status()
        wait_for(lambda: source.watchers and source.url() == home.daemon.status()["camera"]["name"])

    with camera:
        watch(camera)
        try:
            yield camera
        finally:
            watch(home.camera)


def test_stream_stalled(home):
    with another_camera(home, RtspCamera(home.stage, fps=FPS)) as camera:
        home.daemon.wait_healthy()
        camera.stall()
        becomes_unhealthy(home, "Camera")
        camera.recover()
        recovers_and_obeys_once(home)


def test_corrupt_frames(home):
    rng, whole, log = random.Random(0), home.stage(0), home.daemon.log
    for _ in range(FPS // 2):
        flipped = bytearray(whole)
        for _ in range(20):
            flipped[rng.randrange(700, len(whole) - 2)] = rng.randrange(255)
        vast = whole.replace(b"\xff\xc0\x00\x11\x08\x01\x68\x01\xe0", b"\xff\xc0\x00\x11\x08\xfd\xe8\xfd\xe8")
        home.stage.cued += [whole[: rng.randrange(len(whole))], rng.randbytes(5000), bytes(flipped), vast]
    wait_for(lambda: not home.stage.cued)
    recovers_and_obeys_once(home)
    assert "Traceback" not in home.daemon.log.removeprefix(log)


def test_change_of_resolution_while_a_hand_is_followed(home):
    home.stage.cue("palm", wake=False)
    wait_for(lambda: len(home.stage.cued) < len(jpegs("palm", FPS, SIZE, False)) - FPS // 2)
    home.stage.size = (640, 360)
    home.stage.cued.clear()
    home.stage.cue(None)
    home.stage.cue(None)
    try:
        recovers_and_obeys_once(home)
    finally:
        home.stage.size = SIZE


def test_jump_of_the_clock(home):
    for jump in (365 * 86400, -86400):
        home.offset.write_text(str(jump))
        home.listener.messages.clear()
        recovers_and_obeys_once(home)
        assert commands(home)[0]["ts"] == pytest.approx(time.time() + jump, abs=60)
    home.offset.unlink()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_full_disk(home):
    """No file of the daemon can grow, its log included."""
    daemon, edit = home.daemon, {"gesture": "rock", "device": "tv", "command": "power"}
    before = files_in(daemon.folder)
    limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    try:
        assert daemon.api.post("/api/mappings", json=edit).status_code == 507
        assert len(daemon.api.get("/api/mappings").json()) == 2
        recovers_and_obeys_once(home)
        assert files_in(daemon.folder) == before
    finally:
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
    assert daemon.api.post("/api/mappings", json=edit).status_code == 201


def test_stalled_page_clients(home):
    descriptors = f"/proc/{home.daemon.process.pid}/fd"
    before = len(os.listdir(descriptors))  # noqa: PTH208
    with ExitStack() as clients:
        for path, times in [("/api/events?live=true", 1)] * 3 + [("/api/picture", 300)]:
            client = clients.enter_context(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
            client.connect((LOOPBACK, home.daemon.port))
            client.sendall(f"GET {path} HTTP/1.1\r\nHost: pi\r\nAuthorization: Bearer {TOKEN}\r\n\r\n".encode() * times)
        recovers_and_obeys_once(home)
    wait_for(lambda: len(os.listdir(descriptors)) <= before, "their sockets to be closed")  # noqa: PTH208
