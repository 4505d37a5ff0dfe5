"""What 0.1.0 wrote opens whole, and gives the answers that it gave then."""

import json
import shutil
from pathlib import Path

import pytest

from tests.rigs.daemon import TOKEN, Daemon, api_in_process, handcue
from tests.rigs.mosquitto import Listener, Mosquitto

STORED = Path(__file__).parents[1] / "fixtures" / "release-0.1.0"
CLIPS = [STORED / "inputs" / f"{name}.jsonl.gz" for name in ("zigzag", "hook", "pinky")]
PHOTOS = [STORED / "inputs" / f"{name}.png" for name in "abc"]
TAUGHT = {  # kind, examples, mistakes
    "Lights out": ("motion", 3, 0),
    "pinky": ("pose", 3, 0),
    "pull": ("motion", 2, 0),
    "swipe_down": ("motion", 0, 1),
}
SENT = [  # the gestures, the topic, and what the payload has in it
    (["thumb_up"], "handcue/salle_a_manger/bridge/command", "media_player.volume_up"),
    (["one", "swipe_up"], "handcue/salle_a_manger/bridge/command", "projector"),
    (["rock", "ok"], "handcue/salle_a_manger/bridge/command", "cover.garage_door"),
    (["Lights out"], "zigbee2mqtt/Lounge lamp/set", "OFF"),
    (["circle_cw"], "valetudo/Rocky/BasicControlCapability/operation/set", "START"),
    (["push"], "cmnd/blaster/IRSend", "2FD48B7"),
    (["four"], "cmnd/blaster/IRHVAC", "MITSUBISHI_AC"),
    (["wave"], "hall/bell", "ON"),
    (["pinky"], "hall/bell", "times"),
]


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(STORED / "home", tmp_path / "home")


def gestures(*arguments):
    result = handcue(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return [gesture for line in result.stdout.splitlines() if (gesture := json.loads(line)["gesture"])]


def taught(api):
    listed = api.get("/api/taught").json()
    assert "unreadable" not in str(listed)
    return {one["name"]: (one["kind"], len(one["examples"]), len(one["mistakes"])) for one in listed}


def test_a_config_folder_operates_every_transport_and_keeps_its_comments(home, tmp_path):
    login, typed = ("handcue", "012345"), (home / "config.yaml").read_text()
    with Mosquitto(tmp_path / "broker", users=dict([login])) as broker, Listener(broker.port, login=login) as listener:
        daemon = Daemon(home)
        daemon.config.write_text(typed)
        daemon.env = {
            "HANDCUE_CAMERA__SOURCE": str(home / "empty-room.jsonl"),
            "HANDCUE_MQTT__PORT": str(broker.port),
            "HANDCUE_HTTP__PORT": str(daemon.port),
            "HANDCUE_HTTP__TOKEN": TOKEN,
        }
        with daemon:
            listener.wait("handcue/salle_a_manger/status", lambda message: message.text == "online")
            for made, topic, words in SENT:
                for gesture in made:
                    daemon.simulate(gesture)
                listener.wait(topic, lambda message, words=words: words in message.text)
            assert taught(daemon.api) == TAUGHT
            settings, mappings = daemon.api.get("/api/settings").json(), daemon.api.get("/api/mappings").json()
            assert (settings["wake"]["stay_awake"], settings["http"]["picture"]) == (8, False)
            assert settings["tracking"]["zones"][0]["left"] == 0.9
            assert (len(mappings), mappings[0]["repeat"], mappings[-1]["id"]) == (12, True, "888dfb40")
            daemon.api.patch("/api/settings", json={"recognition": {"sensitivity": 0.7}}).raise_for_status()
    edited = daemon.config.read_text()
    assert "sensitivity: 0.7" in edited
    assert all(line.partition("# ")[2] in edited for line in typed.splitlines())


def test_a_backup_of_the_folder_restores_into_an_empty_install_whose_camera_then_obeys_it(tmp_path, broker, listener):
    backup = Path(shutil.make_archive(tmp_path / "backup", "zip", STORED / "home")).read_bytes()
    with Daemon(
        tmp_path / "d", broker.port, camera={"source": CLIPS[0]}, env={"HANDCUE_WAKE__ENABLED": "false"}
    ) as daemon:
        assert daemon.api.put("/api/backup", content=backup).json()["gestures"] == len(TAUGHT)
        listener.wait("zigbee2mqtt/Lounge lamp/set", lambda message: "OFF" in message.text)
        assert {entry["gesture"] for entry in daemon.history("command")} == {"Lights out"}


def test_taught_gestures_are_recognised_in_clips_and_in_a_stream(home):
    config = home / "config.yaml"
    assert gestures("classify", *CLIPS, "--config", config) == ["Lights out", "pull", "pinky"]
    assert gestures("replay", *CLIPS, "--no-wake", "--config", config) == ["Lights out", "pull", "pinky"]


def test_the_exports_are_imported(tmp_path):
    camera = {"source": "rtsp://viewer:secret@127.0.0.1:8554/lounge"}
    mqtt = {"username": "handcue", "password": "secret"}
    api = api_in_process(tmp_path, name="Salle à manger", camera=camera, mqtt=mqtt)
    api.post("/api/taught/import", content=(STORED / "gestures-export.zip").read_bytes()).raise_for_status()
    assert taught(api) == TAUGHT
    api.put("/api/config", content=(STORED / "config-export.yaml").read_bytes()).raise_for_status()
    assert (len(api.get("/api/devices").json()), len(api.get("/api/mappings").json())) == (8, 12)


def test_a_recording_replays():
    assert gestures("replay", STORED / "recording.jsonl.gz") == ["thumb_up", "swipe_left"]


def test_a_kath_model_of_clips_answers_for_clips_and_in_a_stream(tmp_path):
    model, config = STORED / "models" / "kath.npz", tmp_path / "config.yaml"
    assert gestures("classify", *CLIPS, "--model", model) == ["z", "j", "little"]
    config.write_text(json.dumps({"recognition": {"model": str(model)}}))
    spotted = gestures("replay", *CLIPS[:2], "--no-wake", "--config", config)
    assert [name for name in spotted if name != "rock"] == ["z", "j"]  # j starts from that pose, which is built in


@pytest.mark.parametrize("method", ["kath-poses", "convexity", "anfis-knn", "pca-bpnn", "yolo"])
def test_a_model_of_photos_answers(method):
    assert gestures("classify", *PHOTOS, "--model", STORED / "models" / f"{method}.npz") == ["a", "b", "c"]
