import json

import pytest

from devices.messages import Message
from tests.rigs.daemon import api_in_process

RELAY = {"type": "switch", "entity_id": "switch.relay"}


@pytest.mark.parametrize("in_one_edit", [False, True])
def test_a_rename_writes_down_the_guard_that_the_old_name_gave(api, config_file, in_one_edit):
    api.put("/api/devices/Garage door", json=RELAY)
    api.post("/api/mappings", json={"gesture": "rock", "device": "Garage door", "command": "toggle"})
    if in_one_edit:
        renamed = api.put("/api/devices/Garage door?rename=Car port", json=RELAY).json()
    else:
        renamed = api.post("/api/devices/Garage door/rename", json={"name": "Car port"}).json()
    assert (renamed["name"], renamed["needs_confirming"], renamed["settings"]["confirm"]) == ("Car port", True, True)
    assert api.get("/api/mappings").json()[-1]["device"] == "Car port"
    assert "Garage door" not in config_file.read_text()


def test_a_guard_outlasts_a_rename_in_the_file_while_the_daemon_is_stopped(tmp_path):
    api_in_process(tmp_path, devices={"Garage door": RELAY}).app.state.service.broker.save()
    listed = api_in_process(tmp_path, devices={"Shed": RELAY}).get("/api/devices/Shed").json()
    assert (listed["needs_confirming"], "earlier name" in listed["guard_reason"]) == (True, True)


@pytest.mark.parametrize("answer", [True, False])
def test_the_page_is_told_to_ask_about_a_relay_until_the_answer_is_stored(api, answer):
    assert [it["name"] for it in api.get("/api/device-types").json() if it["ask_door"]] == ["switch", "button", "scene"]
    assert api.put("/api/devices/relay", json=RELAY).json()["ask_door"]
    listed = api.put("/api/devices/relay", json=RELAY | {"confirm": answer}).json()
    assert (listed["ask_door"], listed["needs_confirming"]) == (False, answer)
    assert [command["needs_confirming"] for command in listed["commands"]] == [answer, answer, answer, False]
    assert bool(api.get("/api/devices/relay/suggestions").json()) != answer


def test_an_offered_entity_says_why_it_would_be_guarded(api):
    entities = [{"entity_id": "switch.a", "beside": "gate"}, {"entity_id": "switch.b"}, {"entity_id": "sensor.door"}]
    session = api.app.state.service.broker
    session.received(
        session.link, Message("handcue/test/bridge/entities", json.dumps({"version": 1, "entities": entities}))
    )
    reasons = [entity["guard_reason"] for entity in api.get("/api/bridge/entities").json()["entities"]]
    assert reasons == ["in Home Assistant it belongs with a gate", None, None]
