import gzip
import io
import json
import zipfile
from functools import cache

import pytest

from daemon.config import load_config
from daemon.errors import UserError
from daemon.gestures import index
from daemon.gestures.library import Library
from daemon.runtime.journal import Recognised
from pipelines.core.events import Gesture
from pipelines.core.sighting import Sighting
from pipelines.files.recording import parse_recording, recording_lines
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.synthetic.performer import perform
from tests.rigs.daemon import api_in_process
from tests.rigs.signs import sign

TV = {"tv": {"type": "tv", "entity_id": "media_player.tv"}}


def as_file(clip):
    return "".join(recording_lines(clip)).encode()


@cache
def example(name, seed=0):
    return as_file(sign(name, seed=seed, fps=15))


def upload(api, name, body, **params):
    return api.post("/api/taught/upload", params={"name": name} | params, content=body)


def teach(api, name, movement="zigzag", count=2):
    return [upload(api, name, example(movement, seed)).raise_for_status().json() for seed in range(count)][-1]


def map_to_tv(api, gesture, **more):
    api.post("/api/mappings", json={"gesture": gesture, "device": "tv", "command": "mute"} | more).raise_for_status()


def model_of(api):
    return api.app.state.service.loaded.models.model


def gestures_in(api, clip):
    recogniser = Recogniser(RecogniserSettings(), model_of(api))
    return [event for sighting in clip for event in recogniser.step(sighting) if isinstance(event, Gesture)]


def taught_names(api):
    return [gesture["name"] for gesture in api.get("/api/gestures").json() if gesture["kind"] == "taught"]


def files(folder):
    return {path.name: path.read_bytes() for path in (folder / "gestures").glob("*")}


@pytest.fixture
def api(tmp_path):
    return api_in_process(tmp_path, devices=TV)


def test_a_gesture_is_in_use_when_the_upload_is_answered(api):
    assert "2 more" in upload(api, "zigzag", gzip.compress(example("zigzag"))).json()["advice"]
    taught = teach(api, "zigzag", count=3)
    assert (taught["kind"], taught["advice"], len(taught["examples"])) == ("motion", None, 3)
    assert taught_names(api) == ["zigzag"]
    assert model_of(api).judge(sign("zigzag", seed=9))[0] == "zigzag"


def test_examples_are_stored_as_versioned_recordings(api, tmp_path):
    taught = teach(api, "zigzag", count=1)
    stored = gzip.decompress(files(tmp_path)[f"{taught['examples'][0]['id']}.jsonl.gz"]).decode()
    assert json.loads(stored.splitlines()[0])["handcue_recording"] == 1
    served = api.get(f"/api/taught/{taught['id']}/examples/{taught['examples'][0]['id']}").text
    assert len(list(parse_recording(served.splitlines(), "served"))) == len(stored.splitlines()) - 1 > 20


@pytest.mark.parametrize("name", ["<img src=x>", "../../escape", "a/b #+ {{ x }}", "no", "007", "挥手 👋"])
def test_any_name_stays_text(api, tmp_path, name):
    assert teach(api, name, count=1)["name"] == name
    map_to_tv(api, name)
    assert load_config(tmp_path / "config.yaml").mappings[0].gesture == name
    assert {path.name for path in tmp_path.glob("[!c]*")} == {"empty-room.jsonl", "gestures"}
    assert len(files(tmp_path)) == 2


def test_a_name_typed_loosely_means_the_gesture_that_exists(api):
    first = teach(api, "Zig zag", count=1)
    assert upload(api, " zig-ZAG ", example("zigzag", 1)).json()["id"] == first["id"]
    own = upload(api, "Swipe Left", as_file(perform(["swipe_left"], wake=False))).json()
    assert (own["name"], own["built_in"]) == ("swipe_left", True)
    assert taught_names(api) == ["Zig zag"]


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("", None, "1 to 40"),
        ("x" * 41, None, "1 to 40"),
        ("bell\a", None, "control"),
        ("None", None, "no gesture"),
        ("x", b"", "empty"),
        ("x", b"\xff\xd8\xff\xe0", "not a recording"),
        ("x", b'{"handcue_recording": 2}', "newer"),
        ("x", as_file([Sighting(0, 640, 480)]), "no hand"),
        ("x", gzip.compress(as_file([Sighting(0, 640, 480)]) + b'{"t": 0}\n' * 100_000), "limit"),
        ("x", as_file([Sighting(0, 640, 480), Sighting(1e9, 640, 480)]), "limit"),
    ],
    ids=range(10),
)
def test_a_bad_upload_is_refused_with_its_cause(api, tmp_path, name, body, cause):
    answer = upload(api, name, example("zigzag") if body is None else body)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]
    assert not files(tmp_path)


def test_a_full_library_refuses_more_and_loses_nothing(api, tmp_path, monkeypatch):
    teach(api, "zigzag")
    before = files(tmp_path)
    monkeypatch.setattr(index, "MAX_GESTURES", 1)
    assert "limit is 1 gestures" in upload(api, "hook", example("hook")).json()["detail"]
    assert files(tmp_path) == before


def test_a_drag_or_the_pad_cannot_be_taught(tmp_path):
    with pytest.raises(UserError, match="cannot be taught"):
        Library(tmp_path).add("Pad Up")


def test_a_clash_is_named_at_once(api):
    teach(api, "zigzag")
    warnings = teach(api, "again", "zigzag", count=1)["examples"][0]["warnings"]
    assert any(warning["code"] == "like_taught" and "'zigzag'" in warning["text"] for warning in warnings)


def test_renaming_carries_mappings_and_the_wake_gesture(api, tmp_path):
    taught = teach(api, "pinky", "pinky")
    map_to_tv(api, "PINKY")
    map_to_tv(api, "wave", confirm=True, confirm_with="pinky")
    api.patch(f"/api/taught/{taught['id']}", json={"name": "little"}).raise_for_status()
    mappings = load_config(tmp_path / "config.yaml").mappings
    assert [(one.gesture, one.confirm_with) for one in mappings] == [("little", None), ("wave", "little")]

    waking = teach(api, "pair", "pair")
    api.patch("/api/settings", json={"wake": {"gesture": "pair"}}).raise_for_status()
    api.patch(f"/api/taught/{waking['id']}", json={"name": "hello"}).raise_for_status()
    assert load_config(tmp_path / "config.yaml").wake.gesture == "hello"
    assert api.delete(f"/api/taught/{waking['id']}?unmap=true").status_code == 409
    assert taught_names(api) == ["little", "hello"]


def test_a_taught_motion_cannot_be_the_wake_gesture(api):
    teach(api, "zigzag")
    assert "not a pose" in api.patch("/api/settings", json={"wake": {"gesture": "zigzag"}}).json()["detail"]


def test_a_refused_rename_changes_nothing(api, tmp_path):
    taught = teach(api, "zigzag")
    teach(api, "hook", "hook")
    before = files(tmp_path)
    for name in ("Hook", "wave", ""):
        assert api.patch(f"/api/taught/{taught['id']}", json={"name": name}).status_code == 422
    (tmp_path / "config.yaml").write_text("mappings: [")
    assert api.patch(f"/api/taught/{taught['id']}", json={"name": "new"}).status_code == 409
    assert files(tmp_path) == before


def test_a_mapped_gesture_is_deleted_only_with_its_mappings(api, tmp_path):
    taught = teach(api, "zigzag")
    map_to_tv(api, "zigzag")
    map_to_tv(api, "wave")
    first, last = (f"/api/taught/{taught['id']}/examples/{one['id']}" for one in taught["examples"])
    assert api.delete(first).status_code == 204
    assert api.delete(last).status_code == api.delete(f"/api/taught/{taught['id']}").status_code == 409
    assert api.delete(f"{last}?unmap=true").status_code == 204
    assert [mapping.gesture for mapping in load_config(tmp_path / "config.yaml").mappings] == ["wave"]
    assert (taught_names(api), list(files(tmp_path))) == ([], ["index.json"])
    assert api.get(f"/api/taught/{taught['id']}").status_code == 404


def test_deleting_a_gesture_that_only_confirms_leaves_the_mapping_and_its_guard(api):
    taught = teach(api, "pinky", "pinky")
    map_to_tv(api, "wave", confirm_with="pinky")
    map_to_tv(api, "pinky", command="power")
    assert api.get(f"/api/taught/{taught['id']}").json()["mapped"]
    assert api.delete(f"/api/taught/{taught['id']}").status_code == 409
    api.delete(f"/api/taught/{taught['id']}?unmap=true").raise_for_status()
    assert [mapping["gesture"] for mapping in api.get("/api/mappings").json()] == ["wave"]
    api.post("/api/gestures/wave/simulate")
    asked = api.get("/api/history").json()[-1]
    assert (asked["event"], asked["confirm_with"]) == ("confirmation", "thumb_up")


@pytest.mark.parametrize(("limit", "value"), [("MAX_GESTURES", 1), ("MAX_SECONDS", 8.0)])
def test_a_gesture_of_a_full_library_can_be_renamed(api, monkeypatch, limit, value):
    monkeypatch.setattr(index, limit, value)
    taught = teach(api, "zigzag")
    map_to_tv(api, "zigzag")
    assert "the limit is" in upload(api, "hook", example("hook")).json()["detail"]
    api.patch(f"/api/taught/{taught['id']}", json={"name": "z"}).raise_for_status()
    assert taught_names(api) == [api.get("/api/mappings").json()[0]["gesture"]] == ["z"]


@pytest.mark.parametrize("from_the_palm", [False, True])
def test_a_built_in_pose_taught_as_a_motion_is_warned_of(api, from_the_palm):
    clip = [look for look in sign("rock", fps=15, wake=from_the_palm, leave=False) if look.t > 1.2 * from_the_palm]
    warnings = upload(api, "horns", as_file(clip), kind="motion").json()["examples"][0]["warnings"]
    assert any(warning["code"] == "like_built_in" and "'rock'" in warning["text"] for warning in warnings)
    assert upload(api, "hook", example("hook"), kind="motion").json()["examples"][0]["warnings"] == []


def imported(api, export, **params):
    answer = api.post("/api/taught/import", params=params, content=export).raise_for_status().json()
    return [(one["exported_as"], one["name"], one["outcome"], len(one["examples"])) for one in answer]


def test_an_export_from_before_a_rename_makes_no_twin(api):
    taught = teach(api, "zigzag")
    export = api.get("/api/taught/export").content
    api.patch(f"/api/taught/{taught['id']}", json={"name": "lights"}).raise_for_status()
    teach(api, "zigzag", "hook")  # the old name has gone to another gesture meanwhile
    assert imported(api, export) == [("zigzag", "lights", "unchanged", 2)]
    api.delete(f"/api/taught/{taught['id']}/examples/{taught['examples'][0]['id']}").raise_for_status()
    assert imported(api, export) == [("zigzag", "lights", "merged", 2)]
    assert taught_names(api) == ["lights", "zigzag"]


@pytest.mark.parametrize(
    ("clash", "result"), [("keep_both", ("Sign", "sign 2", "added", 2)), ("merge", ("Sign", "sign", "merged", 4))]
)
def test_a_different_gesture_under_a_name_in_use_is_imported_only_as_the_user_says(api, tmp_path, clash, result):
    (tmp_path / "other").mkdir()
    other = api_in_process(tmp_path / "other")
    teach(other, "Sign", "hook")
    export = other.get("/api/taught/export").content
    teach(api, "sign", "zigzag")
    before = files(tmp_path)
    refused = api.post("/api/taught/import", content=export)
    assert (refused.status_code, files(tmp_path)) == (409, before)
    assert "'sign'" in refused.json()["detail"]
    assert imported(api, export, clash=clash) == [result]
    assert imported(api, export) == [(*result[:2], "unchanged", result[3])]


def test_an_export_works_elsewhere_and_importing_it_twice_adds_nothing(api, tmp_path):
    teach(api, "zigzag")
    teach(api, "pinky", "pinky")
    exported = api.get("/api/taught/export").content
    (tmp_path / "other").mkdir()
    other = api_in_process(tmp_path / "other")
    for target in (other, other, api):
        imported = target.post("/api/taught/import", content=exported).raise_for_status().json()
        assert [(one["name"], len(one["examples"])) for one in imported] == [("zigzag", 2), ("pinky", 2)]
    assert model_of(other).judge(sign("pinky", seed=9))[0] == "pinky"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda members: members.popitem(), "lacks"),
        (lambda members: members.update({"index.json": b'{"handcue_gestures": 2}'}), "version 2 is newer"),
        (lambda members: members.update({"index.json": b"[" * 100_000}), "index.json"),
        (lambda members: members.update({list(members)[-1]: bytes(2_000_000)}), "limit"),
        (
            lambda members: members.update({"index.json": members["index.json"].replace(b'"id": "', b'"id": "../')}),
            "id",
        ),
    ],
)
def test_a_damaged_export_imports_nothing(api, tmp_path, damage, cause):
    taught = teach(api, "zigzag")
    with zipfile.ZipFile(io.BytesIO(api.get("/api/taught/export").content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    api.delete(f"/api/taught/{taught['id']}")
    damage(members)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    assert cause in api.post("/api/taught/import", content=data.getvalue()).json()["detail"]
    assert api.post("/api/taught/import", content=data.getvalue()[:200]).status_code == 422
    assert list(files(tmp_path)) == ["index.json"]


def test_a_damaged_example_is_named_and_the_rest_work(api, tmp_path):
    taught = teach(api, "zigzag", count=3)
    (tmp_path / "gestures" / f"{taught['examples'][0]['id']}.jsonl.gz").write_bytes(b"\x1f\x8b")
    (tmp_path / "gestures").rename(tmp_path / "moved")
    (tmp_path / "restored").mkdir()
    (tmp_path / "moved").rename(tmp_path / "restored" / "gestures")
    restarted = api_in_process(tmp_path / "restored")
    assert restarted.get("/api/taught").json()[0]["examples"][0]["warnings"][0]["code"] == "unreadable"
    assert model_of(restarted).judge(sign("zigzag", seed=9))[0] == "zigzag"


def test_a_mistake_is_passed_over_until_it_is_forgotten(api):
    clip, service = sign("rock", seed=5, wake=True, leave=False, fps=15), api.app.state.service
    [gesture] = gestures_in(api, clip)
    service.journal.add(Recognised(gesture.name, 1.0, simulated=False, practice=False), gesture.clip)
    marked = api.post(f"/api/history/{service.journal.last_id}/mistake").raise_for_status().json()
    assert gestures_in(api, clip) == []
    api.delete(f"/api/taught/{marked['id']}/examples/{marked['mistakes'][0]['id']}").raise_for_status()
    assert gestures_in(api, clip) == [gesture]


def test_only_what_the_camera_saw_can_be_a_mistake(api):
    api.post("/api/gestures/wave/simulate")
    [event] = [event for event in api.get("/api/history").json() if event["event"] == "gesture"]
    assert api.post(f"/api/history/{event['id']}/mistake").status_code == 422
    assert api.post("/api/history/999/mistake").status_code == 404
