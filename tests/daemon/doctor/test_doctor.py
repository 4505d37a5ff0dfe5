import json
import threading

import pytest

from daemon.config import load_config
from daemon.doctor import home, sight
from daemon.doctor.home import check_home
from daemon.doctor.sight import check_camera
from tests.rigs.daemon import Daemon, config_text, handcue
from tests.rigs.mosquitto import Mosquitto
from tests.rigs.network_cameras import MjpegCamera, empty_room
from tests.rigs.pose_photos import write_film
from tests.rigs.support import free_port

DEVICES = {"tv": {"type": "tv", "entity_id": "media_player.tv"}}


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(sight, "WATCH_S", 1.0)


def examine(check, folder, broker_port=1, *arguments, **sections):
    (folder / "config.yaml").write_text(config_text(folder, broker_port, free_port(), **sections))
    findings = check(load_config(folder / "config.yaml"), folder, *arguments)
    return {finding.part: f"{finding.verdict}: {finding.detail}. {finding.advice}" for finding in findings}


def answer_as_the_blueprint(listener, allowed):
    def pong():
        ping = listener.wait("handcue/test/bridge/ping", lambda ping: "doctor" in ping.json["id"]).json
        listener.publish("handcue/test/bridge/result", ping | {"status": "pong", "now": 1e9})

    listener.publish("handcue/test/bridge/entities", {"version": 1, "entities": [{"entity_id": allowed}]}, retain=True)
    threading.Thread(target=pong, daemon=True).start()


def test_beside_a_running_daemon_it_disturbs_nothing(tmp_path, broker, listener):
    mappings = [{"gesture": "ok", "device": "tv", "command": "power"}]
    with (
        MjpegCamera() as camera,
        Daemon(
            tmp_path / "d", broker.port, camera={"source": camera.url()}, devices=DEVICES, mappings=mappings
        ) as daemon,
    ):
        daemon.wait_healthy()
        answer_as_the_blueprint(listener, "media_player.tv")
        done = handcue("doctor", "--config", daemon.config, "--json", "--wait", "1")
        verdicts = {finding["part"]: finding["verdict"] for finding in map(json.loads, done.stdout.splitlines())}
        assert (
            verdicts.items() >= dict.fromkeys(["Config", "Daemon", "Light", "Broker", "Home Assistant"], "ok").items()
        )
        assert {"Camera", "Seat", "Speed"} <= verdicts.keys()
        assert done.returncode == ("problem" in verdicts.values())
        assert camera.streams_opened == 1
        assert [status.text for status in listener.on("handcue/test/status")] == ["online"]
        assert not listener.on("handcue/test/bridge/command")


def test_a_missing_camera_is_a_problem(tmp_path):
    found = examine(check_camera, tmp_path, 1, None, camera={"source": "/dev/video99"})
    assert found["Camera"].startswith("problem: /dev/video99 does not exist")


def test_a_dark_room_and_a_slow_camera_are_named(tmp_path):
    with MjpegCamera(empty_room(level=5), fps=5) as camera:
        found = examine(check_camera, tmp_path, 1, None, camera={"source": camera.url()})
    assert found["Light"].startswith("problem: too dark")
    assert "Swipes need more frames" in found["Camera"]


def test_a_palm_from_the_seat_ends_the_wait_and_an_empty_seat_is_named(tmp_path):
    film = write_film(tmp_path / "palm.avi", [])
    assert examine(check_camera, tmp_path, 1, None, 60, camera={"source": str(film)})["Seat"].startswith("ok")
    with MjpegCamera() as camera:
        found = examine(check_camera, tmp_path, 1, None, 1, camera={"source": camera.url()})
    assert found["Seat"].startswith("warning: nobody is in view")


def test_each_way_for_the_broker_to_fail_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(home, "PATIENCE_S", 1.0)
    assert "check mqtt.host and mqtt.port" in examine(check_home, tmp_path, free_port())["Broker"]
    with Mosquitto(tmp_path / "broker", users={"me": "right"}, acl="user me\ntopic other/#\n") as broker:
        wrong, right = ({"username": "me", "password": password} for password in ("wrong", "right"))
        assert "refused the login" in examine(check_home, tmp_path, broker.port, mqtt=wrong)["Broker"]
        assert "access list" in examine(check_home, tmp_path, broker.port, mqtt=right)["Broker"]


def test_a_missing_blueprint_is_named_with_where_to_get_it(tmp_path, broker, monkeypatch):
    monkeypatch.setattr(home, "PATIENCE_S", 1.0)
    found = examine(check_home, tmp_path, broker.port, devices=DEVICES)["Home Assistant"]
    assert found.startswith("problem")
    assert "/blueprint.yaml" in found


def test_an_entity_that_the_blueprint_forbids_and_a_wrong_clock_are_named(tmp_path, broker, listener):
    answer_as_the_blueprint(listener, "media_player.other")
    found = examine(check_home, tmp_path, broker.port, devices=DEVICES)
    assert found["Home Assistant"].startswith("problem: the blueprint does not allow media_player.tv")
    assert found["Blueprint"].startswith("warning: a newer one")
    assert found["Clock"].startswith("warning")
