import json
import re
import time

import httpx

from daemon.demo.appliances import KINDS
from daemon.demo.setting import demo_store
from devices.appliances import TYPES
from tests.rigs.daemon import TOKEN, handcue
from tests.rigs.demo import Demo
from tests.rigs.mosquitto import Listener
from tests.rigs.support import LOOPBACK, wait_for

VALUES = {"set_volume": "35", "set_source": "HDMI 2", "set_temperature": "18", "set_mode": "dry", "seek": "90"}
APPS = ("launch_app", "set_channel")  # the simulated TV has none


def test_the_demo_from_start_to_ctrl_c(tmp_path):
    with Demo(tmp_path) as demo, Listener(demo.broker_port) as listener:
        # By itself, the hand begins with a drag upward.
        wait_for(lambda: demo.state("tv")["volume"] > 20, "the volume to rise")
        assert listener.on("handcue/demo/bridge/command")[0].json["action"] == "media_player.volume_set"
        assert demo.api.get("/health").status_code == 200

        assert demo.api.post("/api/demo/perform/ok").status_code == 204
        assert not demo.api.get("/api/demo").json()["autoplay"]
        wait_for(lambda: not demo.state("tv")["playing"], "the TV to pause")
        for key in ("pad_down", "pad_right", "pad_ok"):
            demo.api.post(f"/api/gestures/{key}/simulate")
        wait_for(lambda: demo.state("tv")["source"] == "Lagoon", "a film to be picked")
        assert "did you mean 'wave'" in demo.api.post("/api/demo/perform/waves").json()["detail"]

        for kind in KINDS:
            for name, command in TYPES[kind.type].commands.items():
                body = {"command": name, "value": VALUES.get(name, "low") if command.value else None}
                status = demo.api.post(f"/api/devices/{kind.name}/commands", json=body).json()["status"]
                assert status == ("refused" if name in APPS else "done"), name
        assert (demo.state("tv")["volume"], demo.state("tv")["source"]) == (35, "Lagoon")  # the keys came last
        assert (demo.state("ac")["temperature"], demo.state("ac")["mode"]) == (18, "dry")

        assert demo.api.patch("/api/settings", json={"mqtt": {"host": "localhost"}}).status_code in (409, 422)
        assert demo.interrupt() == 0
    assert demo.url in demo.output
    assert TOKEN not in demo.output + demo.log
    assert all(line in demo.output for line in ("Saw drag_vertical", "menu at Lagoon", "HDMI 2", "Vacuum: cleaning"))
    assert "Traceback" not in demo.log
    assert sorted(path.name for path in tmp_path.iterdir()) == ["stderr", "stdout"]


def test_the_drawn_hand_follows_the_settings_and_makes_only_what_is_asked(tmp_path):
    env = {"HANDCUE_WAKE__GESTURE": "rock", "HANDCUE_WAKE__HOLD": "1.5", "HANDCUE_WAKE__STAY_AWAKE": "4"}
    with Demo(tmp_path, env) as demo:

        def seen():
            return [one for one in demo.api.get("/api/history").json() if one["event"] in ("wake", "gesture")]

        demo.api.post("/api/demo/perform/two")
        wait_for(lambda: demo.api.get("/api/status").json()["selected"] == "ac", "the selection", 60)
        wait_for(lambda: time.time() - seen()[-1]["ts"] > 2.5, "the selection to be near its end")
        demo.api.post("/api/demo/perform/drag_vertical")
        wait_for(lambda: seen()[-1]["gesture"] == "drag_vertical", "the drag")
        made = [one["gesture"] for one in seen() if one["gesture"] != "close"]
        assert made in (["rock", "two", "drag_vertical"], ["rock", "drag_vertical", "two", "drag_vertical"])
        wait_for(lambda: demo.state("ac")["temperature"] > 22, "the selected appliance to obey")

        def picture_has_turned():
            skeleton = json.loads(demo.api.get("/api/picture").headers.get("X-Skeleton", "{}"))
            return (skeleton.get("width"), skeleton.get("height")) == (480, 640)

        demo.api.patch("/api/settings", json={"camera": {"rotation": 90}}).raise_for_status()
        wait_for(picture_has_turned, "the picture to turn")


def test_the_link_that_it_prints_logs_in(tmp_path):
    with Demo(tmp_path, {"HANDCUE_HTTP__TOKEN": ""}) as demo, httpx.Client(trust_env=False) as browser:
        assert browser.get(f"{demo.url}/api/demo").status_code == 401
        browser.get(wait_for(lambda: re.search(r"Page: +(\S+)", demo.output))[1])
        assert browser.get(f"{demo.url}/api/demo").json()["drawn"]


def test_a_real_installations_variables_do_not_reach_the_demo(tmp_path, monkeypatch):
    monkeypatch.setenv("HANDCUE_MQTT__HOST", "localhost")
    monkeypatch.setenv("HANDCUE_MQTT__TLS", "true")
    settings = demo_store(tmp_path, None).config.mqtt
    assert (settings.host, settings.tls) == (LOOPBACK, False)


def test_the_demo_never_joins_a_broker_that_is_already_there(broker, listener):
    done = handcue("demo", "--drawn", env={"HANDCUE_MQTT__PORT": str(broker.port)})
    assert done.returncode == 1
    assert f"cannot listen on {LOOPBACK}:{broker.port}" in done.stderr
    assert "Traceback" not in done.stderr
    assert listener.messages == []
