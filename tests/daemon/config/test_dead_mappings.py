import json
from pathlib import Path

import pytest

from daemon.gestures.known import known_gestures
from devices.messages import Message
from tests.rigs.daemon import api_in_process, handcue

PICTURE_MODEL = next((Path(__file__).parents[2] / "fixtures/release-0.1.0/models").glob("convexity*"))
LABEL = next(name for name, it in known_gestures(PICTURE_MODEL, PICTURE_MODEL.parent).items() if it.kind == "trained")
DEVICES = {"tv": {"type": "tv", "entity_id": "media_player.tv"}, "gate": {"type": "cover", "entity_id": "cover.gate"}}
MUTE = {"gesture": "thumb_up", "device": "tv", "command": "mute"}


def problems(api):
    return [it for it in api.get("/api/status").json()["problems"] if it.startswith(("Mappings", "Waking"))]


@pytest.mark.parametrize(
    ("sections", "mapping", "words"),
    [
        ({"wake": {"gesture": "thumb_up"}}, MUTE, "thumb_up is the waking pose"),
        (
            {"wake": {"gesture": "thumb_up"}},
            {"gesture": "ok", "device": "gate", "command": "open"},
            "cannot be confirmed",
        ),
        ({"recognition": {"model": PICTURE_MODEL}}, MUTE, "recognition.model does not recognise thumb_up"),
        ({}, MUTE | {"when_selected": True}, "no gesture selects tv"),
    ],
)
def test_a_mapping_that_cannot_work_is_saved_and_says_why(tmp_path, sections, mapping, words):
    api = api_in_process(tmp_path, devices=DEVICES, **sections)
    saved = api.post("/api/mappings", json=mapping).json()
    assert words in saved["warning"]
    assert words in problems(api)[0]
    assert api.put(f"/api/mappings/{saved['id']}", json=saved).json() == saved
    assert "warning" not in (tmp_path / "config.yaml").read_text()


@pytest.mark.parametrize(
    ("sections", "gesture"),
    [
        ({"wake": {"gesture": "ok", "enabled": False}}, "ok"),
        *(({"recognition": {"model": PICTURE_MODEL}}, it) for it in (LABEL, "wave")),
    ],
)
def test_one_that_can_has_no_warning(tmp_path, sections, gesture):
    api = api_in_process(tmp_path, devices=DEVICES, mappings=[MUTE | {"gesture": gesture}], **sections)
    assert "warning" not in api.get("/api/mappings").json()[0]
    assert problems(api) == []


def test_what_home_assistant_does_not_offer_is_said(tmp_path):
    mappings = [MUTE | {"command": "next_track"}, {"gesture": "ok", "device": "gate", "command": "open"}]
    api = api_in_process(tmp_path, devices=DEVICES, mappings=mappings)
    session, offer = (
        api.app.state.service.broker,
        {"version": 1, "entities": [{"entity_id": "media_player.tv", "features": 8}]},
    )
    session.received(session.link, Message("handcue/test/bridge/entities", json.dumps(offer)))
    assert [mapping["warning"] for mapping in api.get("/api/mappings").json()] == [
        "Home Assistant says that media_player.tv cannot do that",
        "cover.gate is not among the entities picked in the handcue automation",
    ]


def test_a_picture_models_label_as_the_waking_pose_still_loads_and_check_warns(tmp_path):
    api = api_in_process(tmp_path, recognition={"model": PICTURE_MODEL}, wake={"gesture": LABEL})
    assert "can never wake it" in problems(api)[0]
    checked = handcue("check", "--config", tmp_path / "config.yaml")
    assert (checked.returncode, "can never wake it" in checked.stderr) == (0, True)
