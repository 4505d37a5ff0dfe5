import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.config import Config, load_config
from pipelines.core.frame import Mount

FIST = {"gesture": "fist", "device": "tv", "command": "mute"}
MOUNTS = [{"rotation": turn, "mirrored": mirrored} for turn in (0, 90, 180, 270) for mirrored in (False, True)]
LAMP = {"type": "light", "entity_id": "light.lamp"}


def test_a_mapping_keeps_its_id_through_edits_and_a_restart(api, config_file):
    first = api.get("/api/mappings").json()[0]
    made = api.post("/api/mappings", json=FIST)
    assert made.status_code == 201
    assert api.get(made.headers["location"]).json() == made.json()
    assert api.put(f"/api/mappings/{first['id']}", json=first | {"gesture": "ok"}).json() == first | {"gesture": "ok"}
    assert [mapping.model_dump() for mapping in load_config(config_file).mappings] == api.get("/api/mappings").json()
    assert api.delete(f"/api/mappings/{first['id']}").status_code == 204
    assert api.get("/api/mappings").json() == [made.json()]
    assert {api.request(verb, f"/api/mappings/{first['id']}", json=FIST).status_code for verb in ("GET", "PUT")} == {
        404
    }
    assert [gesture["name"] for gesture in api.get("/api/gestures").json() if gesture["mapped"]] == ["fist"]


@pytest.mark.parametrize(
    ("method", "path", "body", "cause"),
    [
        ("POST", "/api/mappings", FIST | {"gesture": "swipe_lef"}, "did you mean 'swipe_left'"),
        ("POST", "/api/mappings", FIST | {"command": "mutte"}, "did you mean 'mute'"),
        ("POST", "/api/mappings", FIST | {"repaet": True}, "did you mean 'repeat'"),
        ("POST", "/api/mappings", FIST | {"gesture": "thumb_up", "command": "volume_down"}, "conflict"),
        ("POST", "/api/devices/tv/suggestions", [FIST, FIST], "conflict"),
        ("POST", "/api/devices/tv/commands", {"command": "mutte"}, "did you mean 'mute'"),
        ("PUT", "/api/devices/tv", LAMP, "unknown command 'volume_up'"),
        ("PUT", "/api/devices/door", {"type": "switch", "entity_id": "lock.front"}, "locks"),
        ("DELETE", "/api/devices/tv", None, "with_mappings"),
        ("PATCH", "/api/settings", {"wake": {"hodl": 1}}, "did you mean 'hold'"),
        ("PATCH", "/api/settings", {"name": "den", "recognition": {"sensitivity": 2}}, "less than or equal to 1"),
        ("PATCH", "/api/settings", {"mappings": []}, "/api/mappings"),
        ("PATCH", "/api/settings", {"mqtt": {"host": "localhost"}}, "give mqtt.password again"),
        ("PATCH", "/api/settings", {"mqtt": {"port": 1}}, "give mqtt.password again"),
        ("PATCH", "/api/settings", {"mqtt": {"tls": "yes"}}, "give mqtt.password again"),
        ("PATCH", "/api/settings", {"mqtt": {"port": None, "PORT": 1}}, "give mqtt.password again"),
        ("PATCH", "/api/settings", {"wake": {"hold": "1,500"}}, "valid number"),
        ("PATCH", "/api/settings", {"mqtt": {"verify": False}}, "give mqtt.password again"),
        ("PATCH", "/api/settings", {"camera": {"source": "rtsp://***@localhost/stream"}}, "masked"),
        ("PUT", "/api/config", {"version": 2}, "version 2 is newer"),
        ("PUT", "/api/config", {}, "empty"),
    ],
)
def test_a_refused_edit_names_the_cause_and_changes_nothing(api, config_file, method, path, body, cause):
    before = config_file.read_bytes(), api.app.state.service.config
    answer = api.request(method, path, json=body)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]
    assert (config_file.read_bytes(), api.app.state.service.config) == before


@pytest.mark.parametrize(
    "edit",
    [
        {"camera": {"source": "empty-room.jsonl"}},
        {"camera": {"source": "/dev/../home/photo.jpg"}},
        {"camera": {"source": None, "<<": {"Source": "photo.jpg"}}},
        {"recognition": {"model": "config.yaml"}},
        {"Recognition": {"<<": {"MODEL": "config.yaml"}}},
        {"tracking": {"models": "."}},
        {"mqtt": {"tls": True, "ca_file": "config.yaml"}},
        {"http": {"certificate": "config.yaml"}},
        {"http": {"token": "mine"}},
        {"http": {"picture": False}},
    ],
)
def test_files_and_the_apis_own_guards_are_set_only_in_the_file(api, edit):
    for answer in (api.patch("/api/settings", json=edit), api.put("/api/config", json=edit)):
        assert answer.status_code == 422
        assert "only in the config file" in answer.json()["detail"]


KEYS = st.sampled_from(["<<", "", "source", "host", "port", "password", "tls", "hold", "zones", "left", "model", "tv"])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=150)
@given(st.sampled_from([*Config.model_fields, "<<"]), ANYTHING, st.booleans())
def test_any_value_in_any_section_is_saved_or_refused(api, config_file, section, value, imported):
    method, path = ("PUT", "/api/config") if imported else ("PATCH", "/api/settings")
    assert api.request(method, path, json={section: value}).status_code in (200, 204, 422)
    assert load_config(config_file) == api.app.state.service.config
    assert api.get("/api/config").is_success


def test_settings_sent_back_as_they_came_change_only_what_was_changed(api, config_file):
    before, settings = config_file.read_text(), api.get("/api/settings").json()
    assert "http.token" in settings["locked"]
    assert api.patch("/api/settings", json=settings).json() == settings
    assert config_file.read_text() == before
    settings["wake"]["hold"] = 0.8
    settings["tracking"]["zones"] = [{"kind": "ignore", "left": 0.5, "top": 0.0, "right": 1.0, "bottom": 0.5}]
    assert api.patch("/api/settings", json=settings).json() == settings
    assert load_config(config_file).mqtt.password.get_secret_value() == "broker-secret"
    assert api.patch("/api/settings", json={"wake": {"hold": None}}).json()["wake"]["hold"] == 0.5


def test_a_number_may_be_typed_with_a_decimal_comma(api):
    assert api.patch("/api/settings", json={"wake": {"stay_awake": "21,5"}}).json()["wake"]["stay_awake"] == 21.5


@pytest.mark.parametrize("before", MOUNTS[::3])
@pytest.mark.parametrize("after", MOUNTS[1::2] + MOUNTS[2:3])
def test_a_zone_stays_on_its_part_of_the_room_when_the_picture_is_turned(api, before, after):
    def edges(mount):
        room = np.zeros((100, 200), np.uint8)
        room[10:30, 20:120] = 1
        upright = Mount(**mount).undo(room)
        (rows, columns), (height, width) = np.nonzero(upright), upright.shape
        box = columns.min() / width, rows.min() / height, (columns.max() + 1) / width, (rows.max() + 1) / height
        return {"kind": "ignore"} | dict(zip(("left", "top", "right", "bottom"), box, strict=True))

    api.patch("/api/settings", json={"camera": before, "tracking": {"zones": [edges(before)]}}).raise_for_status()
    settings = api.get("/api/settings").json()
    settings["camera"] |= after
    assert api.patch("/api/settings", json=settings).json()["tracking"]["zones"] == [pytest.approx(edges(after))]


def test_a_new_device_gets_its_suggested_mappings_only_when_they_are_accepted(api):
    assert [api.put("/api/devices/my lamp", json=LAMP).status_code for _ in range(2)] == [201, 200]
    suggested = api.get("/api/devices/my lamp/suggestions").json()
    assert suggested
    assert len(api.get("/api/mappings").json()) == 1
    api.post("/api/devices/my lamp/suggestions").raise_for_status()
    api.post("/api/devices/my lamp/rename", json={"name": "<b>: #1"}).raise_for_status()
    added = api.get("/api/mappings").json()[1:]
    assert [(each["gesture"], each["device"]) for each in added] == [(each["gesture"], "<b>: #1") for each in suggested]


def test_an_edit_waits_for_a_broken_hand_edit_to_be_fixed_but_switching_off_does_not(api, config_file):
    config_file.write_text(broken := config_file.read_text() + "oops: 1\n")
    assert api.post("/api/mappings", json=FIST).status_code == 409
    assert api.put("/api/enabled", json={"enabled": False}).status_code == 200
    status = api.get("/api/status").json()
    assert "unknown key 'oops'" in status["config_problem"]
    assert not status["enabled"]
    assert config_file.read_text() == broken


def test_history_says_why_nothing_happened_and_metrics_count_it(api):
    for gesture in ("wave", "thumb_up"):
        api.post(f"/api/gestures/{gesture}/simulate").raise_for_status()
    _, passed_over, _, command = api.get("/api/history").json()
    assert (passed_over["reason"], command["status"]) == ("not_mapped", "not_sent")
    metrics = api.get("/metrics").text
    assert 'handcue_commands_total{device="tv",status="not_sent"} 1.0' in metrics
    assert 'handcue_gestures_total{gesture="wave"} 1.0' in metrics


def test_the_docs_page_loads_everything_from_the_daemon(api):
    links = re.findall(r'(?:src|href)="([^"]+)"', api.get("/docs").text)
    assert len(links) == 3
    assert all("//" not in link and api.get(f"/{link}").is_success for link in links)
