import io
import zipfile
from pathlib import Path

import pytest

from daemon.config import load_config
from tests.rigs.daemon import api_in_process

RELEASED = Path(__file__).parents[2] / "fixtures/release-0.1.0/home"
DOOR = {
    "type": "switch",
    "confirm": False,
    "mqtt": {"on": {"topic": "a", "payload": "PIN 4711"}, "off": {"topic": "a", "payload": "OFF"}},
}
ZONE = {"kind": "ignore", "left": 0.5, "top": 0.0, "right": 1.0, "bottom": 0.5}


def config_of(api):
    return load_config(api.app.state.service.store.path)


def missing(answer):
    return [gap["path"] for gap in answer.json()["missing"]]


def test_an_export_restores_everything_and_keeps_the_secrets_that_it_masks(api):
    api.put("/api/devices/door", json=DOOR).raise_for_status()
    before, exported = config_of(api), api.get("/api/config").content
    api.delete("/api/devices/tv?with_mappings=true").raise_for_status()
    api.patch("/api/settings", json={"camera": {"fps": 15}, "wake": {"enabled": False}}).raise_for_status()
    assert api.put("/api/config", content=exported).status_code == 204
    assert config_of(api) == before


@pytest.mark.parametrize("name", ["name: test\n", ""])
def test_another_rooms_export_leaves_the_name_the_camera_and_the_broker(api, tmp_path, name):
    api.patch("/api/settings", json={"tracking": {"zones": [ZONE]}, "wake": {"hold": 1}}).raise_for_status()
    other = api_in_process(tmp_path / "other", name="kitchen", enabled=False)
    before = config_of(other)
    answer = other.put("/api/config", content=api.get("/api/config").text.replace("name: test\n", name))
    after, own = config_of(other), {"name", "enabled", "camera", "mqtt", "http", "tracking"}
    assert after.model_dump(include=own) == before.model_dump(include=own)
    assert (after.wake.hold, after.mappings) == (1, config_of(api).mappings)
    assert ({"camera", "mqtt"} <= set(answer.json()["kept"]), missing(answer)) == (True, [])


def test_a_fresh_install_takes_all_but_the_masked_secrets_and_asks_for_those(api, tmp_path):
    api.put("/api/devices/door", json=DOOR).raise_for_status()
    fresh = api_in_process(tmp_path / "fresh", name="new")
    answer = fresh.put("/api/config?everything=true", content=api.get("/api/config").content)
    payload = ["devices", "door", "mqtt", "on", "payload"]
    assert missing(answer) == [["mqtt", "password"], payload, ["camera", "source"]]
    config = config_of(fresh)
    assert (config.name, config.mappings) == ("test", config_of(api).mappings)
    assert config.mqtt == config_of(api).mqtt.model_copy(update={"password": None})
    assert config.devices["door"].mqtt["off"].payload == "OFF"
    assert any("devices.door.mqtt.on.payload" in problem for problem in fresh.get("/api/status").json()["problems"])
    assert fresh.patch("/api/settings", json={"mqtt": {"password": "typed"}}).is_success


def test_an_import_does_not_take_the_password_to_another_broker(api):
    before = config_of(api).mqtt
    answer = api.put("/api/config", content=api.get("/api/config").text.replace(f"port: {before.port}", "port: 1"))
    assert (missing(answer), config_of(api).mqtt) == ([["mqtt", "password"]], before)


def test_a_masked_payload_is_kept_for_its_own_topic_alone(api):
    shown = api.put("/api/devices/door", json=DOOR).json()["settings"]
    assert [each["payload"] for each in shown["mqtt"].values()] == ["**********", "OFF"]
    api.put("/api/devices/twin", json=DOOR | {"mqtt": {"on": {"topic": "a", "payload": "9999"}}}).raise_for_status()
    api.put("/api/devices/door", json=shown | {"confirm": True}).raise_for_status()
    api.post("/api/devices/door/rename", json={"name": "gate"}).raise_for_status()
    assert api.put("/api/devices/copy", json=shown).status_code == 422
    shown["mqtt"]["on"]["topic"] = "elsewhere"
    assert "is masked" in api.put("/api/devices/gate", json=shown).json()["detail"]
    assert config_of(api).devices["gate"].mqtt["on"].model_dump() == DOOR["mqtt"]["on"]


def zipped(changes=None):
    """The folder of a 0.1.0 installation."""
    files, data = {str(path.relative_to(RELEASED)): path for path in RELEASED.rglob("*.*")}, io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, path in files.items():
            if content := (changes or {}).get(name, bytes)(path.read_bytes()):
                archive.writestr(f"home/{name}", content)
    return data.getvalue()


def taught(api):
    return {gesture["name"]: gesture for gesture in api.get("/api/taught").json()}


def test_a_backup_brings_mappings_and_taught_gestures_to_a_fresh_install(api, tmp_path):
    api.put("/api/backup", content=zipped()).raise_for_status()
    fresh = api_in_process(tmp_path / "fresh", name="new")
    before, answer = config_of(fresh), fresh.put("/api/backup", content=api.get("/api/backup").content)
    released, after = load_config(RELEASED / "config.yaml"), config_of(fresh)
    assert (after.mappings, after.wake) == (released.mappings, released.wake)
    assert (after.name, after.camera, after.mqtt, after.http) == (before.name, before.camera, before.mqtt, before.http)
    assert (answer.json()["gestures"], taught(fresh).keys()) == (4, taught(api).keys())
    assert {mapping.gesture for mapping in after.mappings} & taught(fresh).keys()


def test_a_backup_finds_a_gesture_that_was_renamed_since(api):
    api.put("/api/backup", content=zipped()).raise_for_status()
    backup, gesture = api.get("/api/backup").content, next(one for one in taught(api).values() if one["mapped"])
    api.patch(f"/api/taught/{gesture['id']}", json={"name": "newer"}).raise_for_status()
    api.put("/api/backup", content=backup).raise_for_status()
    assert (len(taught(api)), taught(api)["newer"]["mapped"]) == (4, True)


@pytest.mark.parametrize(
    ("backup", "cause"),
    [
        (zipped()[:-100], "damaged"),
        (zipped({"config.yaml": lambda _: None}), "holds one config.yaml"),
        (zipped({"config.yaml": lambda _: b"version: 2"}), "newer"),
        (zipped({"config.yaml": lambda _: b"#" * 1_000_001}), "limit"),
        (zipped({"config.yaml": lambda _: b"wake: {gesture: nothing}"}), "not a pose"),
        (zipped({"gestures/index.json": lambda _: b'{"handcue_gestures": 9}'}), "newer"),
        (zipped({next(RELEASED.glob("gestures/*.gz")).relative_to(RELEASED).as_posix(): lambda _: None}), "lacks"),
    ],
    ids=["cut short", "no config", "newer config", "too large", "invalid config", "newer gestures", "an example gone"],
)
def test_a_bad_backup_is_refused_by_name_and_changes_nothing(api, config_file, backup, cause):
    before, answer = config_file.read_bytes(), api.put("/api/backup", content=backup)
    assert (answer.status_code, config_file.read_bytes(), taught(api)) == (422, before, {})
    assert cause in answer.json()["detail"]
    assert not list(config_file.parent.glob("gestures/*.gz"))
