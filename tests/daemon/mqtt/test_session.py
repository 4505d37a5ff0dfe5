"""The session and a real broker, in this process."""

from contextlib import contextmanager

import pytest

from daemon.config import load_config
from daemon.doctor import home
from daemon.mqtt import presence
from daemon.mqtt.session import BrokerSession
from devices.effects import Result
from tests.rigs.daemon import config_text
from tests.rigs.mosquitto import Mosquitto
from tests.rigs.support import wait_for

AC = {"ac": {"type": "air_conditioner", "tasmota_ac": {"topic": "ir", "vendor": "GREE"}}}
LAMP = {"lamp": {"type": "light", "zigbee2mqtt": {"name": "lamp"}}}


@contextmanager
def connected(folder, broker, **sections):
    """Yields a session, and the results that it reports."""
    path, reports = folder / "config.yaml", []
    path.write_text(config_text(folder, broker.port, 1, **sections))
    session = BrokerSession(load_config(path), [], path, reports.append, print)
    try:
        wait_for(lambda: session.tick() or session.controller.online, "the connection")
        yield session, lambda: [report.status for report in reports if isinstance(report, Result)]
    finally:
        session.stop()


def test_power_that_a_frozen_broker_never_got_is_still_to_be_turned_on(tmp_path, broker, listener):
    with connected(tmp_path, broker, devices=AC) as (session, statuses):
        broker.freeze()
        session.send("ac", "power", None)
        wait_for(lambda: session.tick() or "not_sent" in statuses(), "the result")
        broker.thaw()
        listener.publish("rig/thawed", "")
        session.send("ac", "power", None)
        listener.wait("handcue/_shared/ir/#")
        assert [message.json["Power"] for message in listener.on("cmnd/ir/IRHVAC")] == ["On"]


def test_two_daemons_of_one_name_toggle_once(tmp_path, broker, listener):
    settings = {"devices": LAMP, "mappings": [{"gesture": "ok", "device": "lamp", "command": "toggle"}]}
    with (
        connected(tmp_path / "a", broker, **settings) as (first, _),
        connected(tmp_path / "b", broker, **settings) as (second, statuses),
    ):
        listener.publish("handcue/test/bridge/entities", {"version": 1, "entities": []}, retain=True)
        wait_for(lambda: first.controller.offer and second.controller.offer, "both to have read what came before")
        first.gesture("ok", 1, 0)
        listener.wait("zigbee2mqtt/lamp/set")
        second.gesture("ok", 1, 0)
        wait_for(lambda: statuses() == ["pending", "duplicate"], "the second to give way")
        assert len(listener.on("zigbee2mqtt/lamp/set")) == 1


@pytest.mark.parametrize(
    ("allowed", "dropped", "finding"),
    [
        ("homeassistant/#", "handcue/test/status", "Broker"),
        ("handcue/#", "homeassistant/device/handcue_test/config", "Discovery"),
    ],
)
def test_an_acl_that_drops_our_topics_is_named(tmp_path, monkeypatch, allowed, dropped, finding):
    monkeypatch.setattr(presence, "ECHO_WAIT", 0.5)
    monkeypatch.setattr(home, "PATIENCE_S", 1.0)
    with (
        Mosquitto(tmp_path / "broker", users={"me": "pw"}, acl=f"user me\ntopic {allowed}\n") as broker,
        connected(tmp_path, broker, mqtt={"username": "me", "password": "pw"}) as (session, _),
    ):
        wait_for(lambda: dropped in (session.problems()["Broker access"] or ""), "the problem")
        findings = home.check_home(load_config(tmp_path / "config.yaml"), tmp_path)
        assert [it.part for it in findings if it.verdict == "problem"] == [finding]


def test_an_open_broker_has_no_problem(tmp_path, broker, monkeypatch):
    monkeypatch.setattr(presence, "ECHO_WAIT", 0)
    with connected(tmp_path, broker, devices=LAMP) as (session, statuses):
        session.send("lamp", "toggle", None)
        wait_for(lambda: not any(session.problems().values()), "everything to come back")
        assert statuses() == ["pending"]
