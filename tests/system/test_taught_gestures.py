"""Field failure: adding a gesture takes a machine-learning workflow. Here it takes three examples, on the device."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import cv2
import httpx
import pytest

from daemon.config import load_config
from daemon.gestures import library as library_module
from daemon.gestures.clips import pack
from daemon.gestures.library import Library
from pipelines.files.recording import write_recording
from pipelines.synthetic.painter import paint
from tests.rigs.daemon import Daemon, handcue, recording
from tests.rigs.signs import sign
from tests.rigs.support import wait_for

TV = {"tv": {"type": "tv", "entity_id": "media_player.tv"}}


def saved(folder, name, seed=0, **options):
    write_recording(path := folder / f"{name}-{seed}.jsonl", sign(name, seed=seed, fps=15, **options))
    return path


def answers(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_gesture_taught_beside_the_running_daemon_reaches_home_assistant_and_operates(tmp_path, broker, listener):
    camera = {"source": str(saved(tmp_path, "zigzag", 9, wake=True))}
    with Daemon(tmp_path / "d", broker.port, devices=TV, camera=camera) as daemon:
        examples = [saved(tmp_path, "zigzag", seed) for seed in range(3)]
        assert handcue("teach", "my sign", *examples, "--config", daemon.config).returncode == 0
        wait_for(lambda: any('"my sign"' in one.text for one in listener.messages if one.topic.endswith("/config")))
        mapping = {"gesture": "my sign", "device": "tv", "command": "volume_up"}
        daemon.api.post("/api/mappings", json=mapping).raise_for_status()
        assert "volume_up" in listener.wait("handcue/test/bridge/command").text


def test_recording_from_the_camera_sends_no_command_meanwhile(tmp_path, broker, listener):
    write_recording(source := tmp_path / "camera.jsonl", [look for look in sign("pinky") if 1.1 < look.t < 2.3])
    mappings = [{"gesture": "wave", "device": "tv", "command": "volume_up"}]
    with Daemon(tmp_path / "d", broker.port, devices=TV, mappings=mappings, camera={"source": str(source)}) as daemon:
        daemon.wait_healthy()
        take = {"name": "pinky", "seconds": 1.5}
        with ThreadPoolExecutor() as pool:
            both = [pool.submit(daemon.api.post, "/api/taught/record", json=take) for _ in range(2)]
            wait_for(lambda: any(one.done() for one in both))
            daemon.simulate("wave")
        taught, refused = sorted((one.result() for one in both), key=lambda answer: answer.status_code)
        assert (taught.json()["kind"], refused.status_code) == ("pose", 409)
        assert daemon.history("gesture")[-1]["practice"]
        assert not daemon.history("command")


def test_a_recording_whose_window_is_closed_is_not_saved_and_the_gesture_is_not_obeyed(tmp_path):
    write_recording(source := tmp_path / "camera.jsonl", [look for look in sign("pinky") if 1.1 < look.t < 2.3])
    with Daemon(tmp_path / "d", camera={"source": str(source)}) as daemon:
        wait_for(lambda: daemon.status()["camera"]["state"] == "streaming")
        with pytest.raises(httpx.ReadTimeout):
            daemon.api.post("/api/taught/record", json={"name": "abandoned", "seconds": 4}, timeout=1)
        daemon.api.delete("/api/practice")
        assert daemon.status()["practice"]
        wait_for(lambda: daemon.api.post("/api/taught/record", json={"name": "kept", "seconds": 1}).is_success)
        assert [gesture["name"] for gesture in daemon.api.get("/api/taught").json()] == ["kept"]


def test_teach_needs_no_daemon_and_the_config_may_map_the_gesture_already(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text(json.dumps({"devices": TV, "mappings": [{"gesture": "hi", "device": "tv", "command": "mute"}]}))
    photos = [tmp_path / f"{seed}.png" for seed in range(2)]
    for seed, photo in enumerate(photos):
        cv2.imwrite(str(photo), paint(sign("hook", seed=seed)[28]))
    empty = recording(tmp_path / "empty.jsonl")

    failed = handcue("teach", "hi", empty, "--config", config)
    assert failed.returncode == 1
    assert "no example shows a hand" in failed.stderr
    assert not (tmp_path / "gestures").exists()

    warned = handcue("teach", "hi", photos[0], empty, "--config", config, "--json")
    assert [(one["kind"], len(one["examples"])) for one in answers(warned)] == [("pose", 1)]
    assert "no hand was found" in warned.stderr
    assert f"{photos[0]}: It is too like the built-in 'rock'" in warned.stderr
    assert answers(handcue("classify", photos[0], "--config", config, "--json"))[0]["gesture"] == "hi"


def test_writers_at_the_same_time_lose_nothing(tmp_path):
    example = pack(sign("pinky", fps=10), "example")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: Library(tmp_path).add(f"sign {number}", [example]), range(8)))
    assert len(Library(tmp_path).entries) == 8


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("writes", range(5))
def test_a_kill_between_any_two_writes_leaves_a_working_folder(tmp_path, writes):
    config, library = tmp_path / "config.yaml", Library(tmp_path)
    first, second = (pack(sign("pinky", seed=seed, fps=10), "example") for seed in range(2))
    entry = library.add("old", [first])
    config.write_text("wake: {gesture: old}")
    if not (child := os.fork()):
        real, left = library_module.write_atomically, iter(range(writes))

        def write(path, data):
            if next(left, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)
            real(path, data)

        try:
            library_module.write_atomically = write
            library.add("old", [second])
            library.rename(entry.id, "new", lambda _, name: write(config, f"wake: {{gesture: {name}}}".encode()))
        finally:
            os._exit(0)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1])
    [kept] = [one for one in library.entries if one.name == load_config(config).wake.gesture]
    assert len([library.read(clip) for clip in kept.examples]) == (2 if writes >= 2 else 1)
