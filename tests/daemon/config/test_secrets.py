"""Secrets, typed in many ways, are planted in the file and through the API, and then looked for everywhere."""

import io
import json
import logging
import re
import zipfile
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from daemon.config import ConfigError, load_config
from daemon.config import store as store_module
from daemon.config.secrets import holds_secrets
from devices.messages import Message
from tests.rigs.controller import Room, only, statuses
from tests.rigs.daemon import api_in_process

HALVES = "Zq7k", "4711x"  # either one is a leak
KEY = "Zq7k4711x-1b2c-4d3e-9f00-123456789abc"
CAMERA = "127.0.0.1:1"

secrets = st.sampled_from(["", "@", "#", " #", ":", ": ", "/", "?", ",", "&", "=", "%", " ", "'", '"', "é", "}"]).map(
    lambda middle: middle.join(HALVES)
)
ADDRESSES = [
    f"rtsp://admin:{{}}@{CAMERA}/stream",
    f"RTSP://admin:{{}}@{CAMERA}",
    f"admin:{{}}@{CAMERA}/stream",
    f"rtsp:/admin:{{}}@{CAMERA}/stream",
    f"http://admin:{{}}@{CAMERA}/video?account=me@127.0.0.2",
    f"http://{CAMERA}/stream.cgi?usr=a&pwd={{}}",
    f"rtsp://{CAMERA}/user=admin&password={{}}&channel=1",
    f"rtsp://{CAMERA}/{KEY}",
]
LAYOUTS = {
    "mqtt:\n  username: me\n  password: {}\n": secrets,
    "mqtt: {{username: me, password: {}}}\n": secrets,
    "http:\n  token: {}\n": secrets,
    "camera:\n  source: {}\n": (
        addresses := st.builds(str.format, st.sampled_from(ADDRESSES), secrets | secrets.map(quote))
    ),
    "camera: {{source: {}}}\n": addresses,
    "devices:\n  door:\n    type: switch\n    mqtt:\n      turn_on:\n        topic: a\n        payload: {}\n": secrets,
    "devices:\n  door: {{type: switch, mqtt: {{turn_on: {{topic: a, payload: {{code: {}}}}}}}}}\n": secrets,
}
QUOTINGS = [str, json.dumps, "'{}'".format, "\u201c{}\u201d".format, "\u2018{}\u2019".format]
files = st.one_of(
    st.builds(lambda value, quoting, layout=layout: layout.format(quoting(value)), values, st.sampled_from(QUOTINGS))
    for layout, values in LAYOUTS.items()
)
doors = secrets.map(lambda code: {"type": "switch", "mqtt": {"turn_on": {"topic": "a", "payload": code}}})
requests = st.one_of(
    secrets.map(lambda secret: ("PATCH", "/api/settings", {"mqtt": {"username": "me", "password": secret}})),
    addresses.map(lambda address: ("PATCH", "/api/settings", {"camera": {"source": address}})),
    doors.map(lambda door: ("PUT", "/api/devices/gate", door)),
)
READABLE = "status settings config config/history devices devices/door devices/gate diagnostics history mappings"


def everything_shown(api):
    yield from (api.get(f"/api/{route}").text for route in READABLE.split())
    with zipfile.ZipFile(io.BytesIO(api.get("/api/backup").content)) as backup:
        yield from (backup.read(name).decode() for name in backup.namelist())


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    return api_in_process(tmp_path_factory.mktemp("secrets"))


@settings(
    max_examples=80,
    derandomize=True,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(files, requests)
def test_a_planted_secret_is_in_no_log_answer_export_or_readable_file(api, caplog, monkeypatch, text, sent):
    monkeypatch.setattr(store_module, "SETTLE", 0)
    monkeypatch.setattr(store_module, "SETTLE_CUT_SHORT", 0)
    caplog.set_level(logging.DEBUG, "daemon")
    store = api.app.state.service.store
    store.path.write_text(text)
    store.path.chmod(0o644)
    store.refresh(force=True)
    shown = [api.request(*sent[:2], json=sent[2]).text, api.put("/api/config", content=text).text]
    shown += [api.post("/api/devices/door/commands", json={"command": "turn_on"}).text, *everything_shown(api)]
    try:
        load_config(store.path)
    except ConfigError as error:
        shown.append(str(error))
    shown += [path.read_text() for path in store.folder.rglob("*.yaml") if path.stat().st_mode & 0o044]
    for each in (*shown, caplog.text):
        assert not re.search("|".join(HALVES), each, re.IGNORECASE), each
    caplog.clear()


@pytest.mark.parametrize(
    ("payload", "secret"),
    [
        *((plain, False) for plain in ("", "ON", "toggle", "50", {"state": "ON", "brightness": 254}, "party")),
        *((code, True) for code in ("1234", "007", "1-2-3-4", "sesame", "*12#", {"state": "OPEN", "code": 4711})),
    ],
)
def test_a_payload_is_secret_unless_it_is_plainly_not(payload, secret):
    assert holds_secrets({"devices": {"a": {"mqtt": {"party": {"topic": "a", "payload": payload}}}}}) == secret


def test_a_payload_that_a_backup_left_out_is_not_sent():
    room = Room(devices={"door": {"type": "switch", "mqtt": {"turn_on": {"topic": "a", "payload": "**********"}}}})
    effects = room.send("door", "turn_on") + room.wait(2)
    assert (statuses(effects), [each for each in only(Message, effects) if each.topic == "a"]) == (["not_sent"], [])
