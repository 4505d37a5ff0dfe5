import pytest

from daemon.config.history import KEPT

FIST = {"gesture": "fist", "device": "tv", "command": "mute"}
TV = {"type": "tv", "entity_id": "media_player.other"}


def seen(api, path):
    return {"If-Match": api.get(path).headers["etag"]}


@pytest.fixture
def mapping(api):
    return f"/api/mappings/{api.get('/api/mappings').json()[0]['id']}"


@pytest.mark.parametrize("read", ["the item", "the list"])
def test_the_second_of_two_tabs_does_not_undo_the_first(api, mapping, read):
    version = seen(api, mapping if read == "the item" else "/api/mappings")
    assert api.put(mapping, json=FIST, headers=version).status_code == 200
    stale = api.put(mapping, json=FIST | {"gesture": "ok"}, headers=version)
    assert (stale.status_code, api.get(mapping).json()["gesture"]) == (412, "fist")
    assert "changed elsewhere" in stale.json()["detail"]
    assert api.delete(mapping, headers=version).status_code == 412
    assert api.put(mapping, json=FIST | {"gesture": "ok"}).status_code == 200


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [("DELETE", "/api/devices/tv?with_mappings=true", None), ("POST", "/api/devices/tv/rename", {"name": "telly"})],
)
def test_an_appliance_that_another_tab_removed_or_renamed_does_not_return(api, method, path, body):
    version = seen(api, "/api/devices/tv")
    api.request(method, path, json=body).raise_for_status()
    stale = api.put("/api/devices/tv", json=TV, headers=version)
    assert (stale.status_code, api.get("/api/devices/tv").status_code) == (412, 404)
    assert "removed or renamed" in stale.json()["detail"]


def test_adding_an_appliance_can_be_kept_from_replacing_one(api):
    codes = [api.put(f"/api/devices/{name}", json=TV, headers={"If-None-Match": "*"}).status_code for name in "aa"]
    assert codes == [201, 412]


def test_an_edit_of_something_else_refuses_nobody(api, mapping):
    of_mapping, of_device = seen(api, mapping), seen(api, "/api/devices/tv")
    api.patch("/api/settings", json={"recognition": {"sensitivity": 0.7}}).raise_for_status()
    of_settings = seen(api, "/api/settings")
    assert api.put(mapping, json=FIST, headers=of_mapping).is_success
    assert api.put("/api/devices/tv", json=TV, headers=of_device).is_success
    assert api.patch("/api/settings", json={"name": "den"}, headers=of_settings).is_success


def test_an_edit_by_hand_makes_a_version_stale_and_an_answers_version_is_fresh(api, config_file):
    version = seen(api, "/api/settings")
    config_file.write_text(config_file.read_text().replace("name: test", "name: by hand"))
    assert api.patch("/api/settings", json={"name": "den"}, headers=version).status_code == 412
    tag = api.patch("/api/settings", json={"name": "den"}).headers["etag"]
    assert api.patch("/api/settings", json={"name": "hall"}, headers={"If-Match": f'"old", W/{tag}'}).is_success


def test_going_back_restores_the_file_with_its_comments_and_can_itself_be_undone(api, config_file):
    config_file.write_text(text := f"version: 1  # mine\n{config_file.read_text()}")
    api.delete("/api/devices/tv?with_mappings=true").raise_for_status()
    newest = api.get("/api/config/history").json()[0]
    assert (newest["devices"], newest["mappings"], sorted(newest["differs"])) == (1, 1, ["devices", "mappings"])
    api.post(f"/api/config/history/{newest['id']}/restore").raise_for_status()
    assert config_file.read_text() == text
    assert api.get("/api/config/history").json()[0]["mappings"] == 0
    assert api.post("/api/config/history/1/restore").status_code == 404


def test_going_back_brings_back_neither_an_old_token_nor_the_camera_after_switching_off(api, config_file):
    config_file.write_text(config_file.read_text().replace("token: a-", "token: new-"))
    api.put("/api/enabled", json={"enabled": False}).raise_for_status()
    api.post("/api/mappings", json=FIST).raise_for_status()
    api.post(f"/api/config/history/{api.get('/api/config/history').json()[-1]['id']}/restore").raise_for_status()
    assert "token: new-" in config_file.read_text()
    assert (len(api.get("/api/mappings").json()), api.get("/api/status").json()["enabled"]) == (1, False)


def test_few_configs_are_kept_privately_and_a_dragged_slider_pushes_none_out(api, config_file):
    for step in range(KEPT + 2):
        api.patch("/api/settings", json={"name": f"room {step}"}).raise_for_status()
    for step in range(KEPT):
        api.patch("/api/settings", json={"recognition": {"sensitivity": step / 100}}).raise_for_status()
    assert sum("name" in earlier["differs"] for earlier in api.get("/api/config/history").json()) == KEPT - 1
    folder = config_file.with_name("config.yaml.history")
    assert [path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())] == [0o700] + [0o600] * KEPT


@pytest.mark.parametrize(
    ("body", "path", "words"),
    [
        (FIST | {"gesture": "fits"}, ["mappings", 1, "gesture"], "unknown gesture 'fits'; did you mean 'fist'?"),
        (FIST | {"repeat": 7}, ["repeat"], "should be a valid boolean, unable to interpret input"),
    ],
)
def test_a_refusal_has_the_field_apart_from_the_words(api, body, path, words):
    assert api.post("/api/mappings", json=body).json()["problems"] == [{"path": path, "message": words}]
