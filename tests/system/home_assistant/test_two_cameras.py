from devices.topics import CLAIMS
from tests.rigs.daemon import Daemon
from tests.rigs.support import wait_for

LAMP = "light.ceiling_lights"
SETTINGS = {
    "devices": {"lamp": {"type": "light", "entity_id": LAMP}},
    "mappings": [{"gesture": "push", "device": "lamp", "command": "toggle"}],
}


def test_a_toggle_that_two_cameras_see_acts_once(house, tmp_path):
    house.allow("east", [LAMP])
    house.allow("west", [LAMP])
    with (
        Daemon(tmp_path / "east", house.broker.port, name="east", **SETTINGS) as east,
        Daemon(tmp_path / "west", house.broker.port, name="west", **SETTINGS) as west,
    ):
        for name in ("east", "west"):  # each tries out the claim topic when it connects
            house.listener.wait(CLAIMS, lambda message, name=name: message.json["by"] == f"handcue/{name}")
        for daemon in (east, west):  # an answer from Home Assistant comes after that trial's echo
            assert daemon.api.post("/api/devices/lamp/commands", json={"command": "turn_on"}).json()["status"] == "done"
        east.simulate("push")
        west.simulate("push")

        def results():
            final = [
                it["status"]
                for it in east.history("command") + west.history("command")
                if it["gesture"] and it["status"] != "pending"
            ]
            return sorted(final) if len(final) == 2 else None

        assert wait_for(results, "both results") == ["done", "duplicate"]
        assert house.home.get(LAMP) == "off"
