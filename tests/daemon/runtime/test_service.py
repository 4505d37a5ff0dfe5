import json
import ssl
import subprocess
import time
from contextlib import ExitStack, suppress

import cv2
import httpx
import numpy as np
import pytest

from daemon.api.events import MAX_STREAMS
from daemon.config import load_config
from tests.rigs.daemon import TOKEN, Daemon, handcue, recording
from tests.rigs.mosquitto import retained
from tests.rigs.network_cameras import MjpegCamera
from tests.rigs.support import free_port, wait_for

BASE = "handcue/test"
COMMANDS = f"{BASE}/bridge/command"
TV = {
    "devices": {"tv": {"type": "tv", "entity_id": "media_player.tv"}},
    "mappings": [{"gesture": "thumb_up", "device": "tv", "command": "volume_up"}],
}


@pytest.fixture
def daemon(tmp_path, broker, listener):
    with Daemon(tmp_path / "daemon", broker.port, **TV) as running:
        yield running.wait_healthy()


def edit_by_hand(daemon, old, new):
    text = daemon.config.read_text()
    assert old in text
    daemon.config.write_text(text.replace(old, new))


def events_of(response):
    return (json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data: "))


def test_a_gesture_before_the_camera_is_published_streamed_and_kept_in_the_history(tmp_path, broker, listener):
    source = recording(tmp_path / "thumb.jsonl", ["thumb_up"])
    with Daemon(tmp_path / "daemon", broker.port, camera={"source": source}, **TV) as daemon:
        seen = []
        with daemon.api.stream("GET", "/api/events?live=true") as stream:
            for event in events_of(stream):
                seen.append(event)
                if event["event"] == "command" and any(each["event"] == "wake" for each in seen):
                    break
        command = listener.wait(COMMANDS).json
        assert daemon.history("wake")[0]["gesture"] == "palm"  # by which the page knows it, in practice
        assert (command["action"], command["entity_id"]) == ("media_player.volume_up", "media_player.tv")
        assert abs(command["ts"] - time.time()) < 30
        assert listener.wait(f"{BASE}/gesture").json["gesture"] == "thumb_up"
        assert [message.text for message in listener.on(f"{BASE}/awake")][:2] == ["OFF", "ON"]
        assert f"{BASE}/gesture" not in retained(broker.port)
        skeletons = [event for event in seen if event["event"] == "skeleton" and event["hands"]]
        assert np.array(skeletons[-1]["hands"][0]["points"]).shape == (21, 2)
        assert any(0 < event["wake_progress"] < 1 for event in skeletons)

        listener.publish(f"{BASE}/bridge/result", {"id": command["id"], "status": "done"})
        wait_for(lambda: "done" in [entry["status"] for entry in daemon.history("command")])
        assert len([entry for entry in daemon.history("command") if entry["command_id"] == command["id"]]) == 1


def test_edits_by_hand_apply_at_once_and_a_broken_one_is_reported(daemon, listener):
    edit_by_hand(daemon, "volume_up", "mutee")
    assert "did you mean 'mute'" in wait_for(lambda: daemon.status()["config_problem"])
    daemon.simulate("thumb_up")
    listener.wait(COMMANDS, lambda message: message.json["action"] == "media_player.volume_up")
    edit_by_hand(daemon, "mutee", "volume_down")
    wait_for(lambda: not daemon.status()["problems"])
    daemon.simulate("thumb_up")
    listener.wait(COMMANDS, lambda message: message.json["action"] == "media_player.volume_down")
    assert daemon.log.count("mutee") == 1


def test_practice_shows_gestures_and_publishes_nothing(daemon, listener):
    daemon.api.put("/api/practice").raise_for_status()
    daemon.simulate("thumb_up")
    daemon.api.delete("/api/practice").raise_for_status()
    daemon.simulate("wave")
    listener.wait(f"{BASE}/gesture")
    assert [message.json["gesture"] for message in listener.on(f"{BASE}/gesture")] == ["wave"]
    assert not listener.on(COMMANDS)
    assert [entry["practice"] for entry in daemon.history("gesture")] == [True, False]


def test_a_command_is_dropped_rather_than_left_waiting_in_a_frozen_broker(daemon, broker, listener):
    broker.freeze()
    result = daemon.api.post("/api/devices/tv/commands", json={"command": "power"}).json()
    broker.thaw()
    assert result["status"] == "not_sent"
    wait_for(lambda: daemon.simulate("thumb_up") or listener.on(COMMANDS))
    assert {message.json["action"] for message in listener.on(COMMANDS)} == {"media_player.volume_up"}


def test_the_will_of_an_earlier_run_does_not_leave_it_offline_but_stopping_does(daemon, broker, listener):
    listener.wait(f"{BASE}/status")
    listener.publish(f"{BASE}/status", "offline", retain=True)
    wait_for(lambda: retained(broker.port)[f"{BASE}/status"] == "online")
    with daemon.api.stream("GET", "/api/events"):
        assert daemon.stop() == 0
    wait_for(lambda: retained(broker.port)[f"{BASE}/status"] == "offline")
    assert "Traceback" not in daemon.log


def test_the_switch_releases_the_camera_and_stays_off_through_a_restart(tmp_path, broker, listener):
    with MjpegCamera() as camera, Daemon(tmp_path / "daemon", broker.port, camera={"source": camera.url()}) as daemon:
        picture = daemon.wait_healthy().api.get("/api/picture")
        assert cv2.imdecode(np.frombuffer(picture.content, np.uint8), cv2.IMREAD_COLOR).ndim == 3
        assert json.loads(picture.headers["X-Skeleton"])["hands"] == []
        listener.publish(f"{BASE}/sensitivity/set", "0.8")
        listener.publish(f"{BASE}/enabled/set", "OFF")
        wait_for(lambda: not camera.watchers and load_config(daemon.config).recognition.sensitivity == 0.8)
        assert daemon.api.get("/api/picture").status_code == 404
        daemon.kill()
        listener.publish(f"{BASE}/enabled/set", "ON", retain=True)  # left by someone, long ago
        daemon.start().wait_healthy()
        wait_for(lambda: retained(broker.port)[f"{BASE}/status"] == "online")
        states = retained(broker.port)
        assert (states[f"{BASE}/enabled"], states[f"{BASE}/sensitivity"], camera.watchers) == ("OFF", "0.8", 0)
        listener.publish(f"{BASE}/enabled/set", "ON")
        wait_for(lambda: daemon.api.get("/api/picture").status_code == 200)
        edit_by_hand(daemon, "http:\n", "http:\n  picture: false\n")
        wait_for(lambda: daemon.api.get("/api/picture").status_code == 403)


def test_streams_past_the_limit_are_refused_until_one_closes(daemon):
    def opens():
        with daemon.api.stream("GET", "/api/events") as stream:
            return stream.status_code == 200

    with ExitStack() as streams:
        for _ in range(MAX_STREAMS):
            streams.enter_context(daemon.api.stream("GET", "/api/events")).raise_for_status()
        assert not opens()
    wait_for(opens)


def test_with_no_camera_and_no_broker_it_stays_up_says_so_and_makes_a_private_token(tmp_path):
    with Daemon(tmp_path / "daemon", camera={"source": "unplugged.avi"}, http={"token": None}) as daemon:
        token_file = daemon.folder / "token"
        assert daemon.api.get("/api/status").status_code == 401
        assert token_file.stat().st_mode & 0o777 == 0o600
        link = handcue("link", "--config", daemon.config).stdout.strip()
        with httpx.Client(base_url=daemon.url, trust_env=False) as browser:
            assert browser.get(link).status_code == 303
            wait_for(lambda: len(browser.get("/api/status").json()["problems"]) == 2)
            wait_for(lambda: "cannot connect" in daemon.log and "unplugged.avi" in daemon.log)
            assert browser.get("/health").status_code == 503
            assert token_file.read_text().strip() not in daemon.log
            token_file.unlink()
            assert browser.get("/api/status").status_code == 401


def test_https_and_a_new_port_need_no_restart_and_a_taken_port_is_named(daemon, broker):
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-out", "cert.pem", "-keyout", "key.pem"], cwd=daemon.folder, check=True)
    second = handcue("run", "--config", daemon.config)
    assert second.returncode == 1
    assert second.stderr.splitlines()[-1].startswith(f"handcue: cannot listen on 127.0.0.1:{daemon.port}")

    edit_by_hand(daemon, f"port: {daemon.port}", f"port: {broker.port}  # taken")
    wait_for(lambda: "The page stays where it was" in daemon.log and daemon.healthy())
    port = free_port()
    edit_by_hand(daemon, f"{broker.port}  # taken", f"{port}\n  certificate: cert.pem\n  key: key.pem")
    trust = ssl.create_default_context(cafile=daemon.folder / "cert.pem")

    def log_in():
        with suppress(httpx.TransportError):
            return httpx.get(f"https://127.0.0.1:{port}/login?token={TOKEN}", verify=trust, trust_env=False)

    assert "Secure" in wait_for(log_in).headers["set-cookie"]
