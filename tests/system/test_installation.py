"""The quick checks of the unit, the scripts and the add-on. Those that build a whole system are in tests/long."""

import json
import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from daemon.config import load_config
from tests.rigs.daemon import Daemon
from tests.rigs.support import LOOPBACK, require

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def run(*command, **variables):
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


def test_the_unit_is_valid_and_scores_2_5_or_better():
    require(shutil.which("systemd-analyze"), "systemd is not installed")
    unit = ROOT / "systemd" / "handcue@.service"
    verified = run("systemd-analyze", "verify", unit)
    assert (verified.returncode, "handcue" in verified.stderr) == (0, False), verified.stderr
    scored = run("systemd-analyze", "security", "--offline=true", "--threshold=25", unit)
    assert scored.returncode == 0, scored.stdout


def test_without_camera_or_broker_it_is_ready_feeds_the_watchdog_and_fails_the_containers_health_check(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        systemd.settimeout(30)
        variables = {"NOTIFY_SOCKET": str(tmp_path / "notify"), "WATCHDOG_USEC": "1000000"}
        with Daemon(tmp_path / "daemon", env=variables, camera={"source": "unplugged.avi"}) as daemon:
            assert sorted(systemd.recv(100) for _ in range(4)) == [b"READY=1", *[b"WATCHDOG=1"] * 3]
            health = run(sys.executable, ROOT / "docker" / "health", HANDCUE_HTTP__PORT=str(daemon.port))
            assert (health.returncode, json.loads(health.stdout)["camera"]) == (1, False)


@pytest.mark.parametrize(
    ("program", "script", "advice"),
    [
        ("getconf", "echo 32", "Install the 64-bit Raspberry Pi OS"),
        (
            "snake",
            '[ "$1" = --version ] && echo Python 3.9.2',
            "needs Python 3.11, 3.12 or 3.13, and found Python 3.9.2",
        ),
        ("snake", '[ "$2" != "import ensurepip" ]', "sudo apt install python3-venv"),
    ],
    ids=["32-bit system", "old Python", "no venv"],
)
def test_a_machine_that_cannot_run_it_is_told_why(tmp_path, program, script, advice):
    (tmp_path / program).write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / program).chmod(0o755)
    refused = run(ROOT / "script" / "find-python", PATH=f"{tmp_path}:{os.environ['PATH']}", PYTHON="snake")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert advice in refused.stderr


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    pins = {pin.name: next(iter(pin.specifier)).version for pin in map(Requirement, lines)}
    for wanted in map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]):
        name = canonicalize_name(wanted.name)
        assert name in pins, "run script/lock"
        assert pins[name] in wanted.specifier, "run script/lock"


def test_the_add_on_is_laid_out_with_everything_that_its_dockerfile_copies(tmp_path):
    for _ in range(2):  # the second time is an upgrade
        assert run(ROOT / "script" / "addon", tmp_path).returncode == 0
    folder = tmp_path / "handcue"
    copies = [line.split() for line in (folder / "Dockerfile").read_text().splitlines() if line.startswith("COPY")]
    sources = [source for copy in copies if not copy[1].startswith("--from") for source in copy[1:-1]]
    assert "addon/start.py" in sources
    assert [source for source in sources if not (folder / source).exists()] == []
    assert yaml.safe_load((folder / "config.yaml").read_text())["version"] == PROJECT["version"]


def test_the_add_on_counts_as_started_once_it_answers_at_all(monkeypatch):
    class NoCameraYet(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(503)

    (check,) = re.findall(r"^HEALTHCHECK .*CMD (.*)", (ROOT / "addon" / "Dockerfile.tail").read_text(), re.MULTILINE)
    health = [sys.executable, ROOT / "docker" / "health"]
    with HTTPServer((LOOPBACK, 0), NoCameraYet) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HANDCUE_HTTP__PORT", str(server.server_port))
        answering = [run(*health, *options).returncode for options in (json.loads(check)[1:], [])]
        server.shutdown()
    assert [*answering, run(*health, *json.loads(check)[1:]).returncode] == [0, 1, 1]
    assert yaml.safe_load((ROOT / "addon" / "config.yaml").read_text())["map"] == ["app_config:rw"]


def test_the_container_sees_neither_the_hosts_shared_memory_nor_its_terminals():
    service = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["handcue"]
    (target,) = [volume.split(":")[1] for volume in service["volumes"] if volume.startswith("/dev:")]
    assert target != "/dev"
    assert {f"{target}/{name}" for name in ("shm", "pts", "mqueue")} <= set(service["tmpfs"])


def test_the_add_on_takes_its_broker_from_the_supervisor(tmp_path, monkeypatch):
    service = {"host": "core-mosquitto", "port": 1883, "ssl": False, "username": "addons", "password": "007"}

    class Supervisor(BaseHTTPRequestHandler):
        def do_GET(self):
            known = (self.path, self.headers["Authorization"]) == ("/services/mqtt", "Bearer key")
            self.send_response(200 if known else 400)
            self.end_headers()
            self.wfile.write(json.dumps({"result": "ok", "data": service}).encode())

    settings, options = runpy.run_path(ROOT / "addon" / "start.py")["settings"], tmp_path / "options.json"
    options.write_text('{"token": "a long enough token"}')
    monkeypatch.setenv("no_proxy", LOOPBACK)
    with HTTPServer((LOOPBACK, 0), Supervisor) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://{LOOPBACK}:{server.server_port}"
        for name, value in settings(address, "key", options).items():
            monkeypatch.setenv(name, value)
        with pytest.raises(SystemExit, match="Mosquitto broker add-on"):
            settings(address, "another key", options)
        server.shutdown()
    config = load_config(None)
    assert (config.mqtt.host, config.mqtt.username, config.mqtt.tls) == ("core-mosquitto", "addons", False)
    assert config.mqtt.password.get_secret_value() == "007"
    assert config.http.token.get_secret_value() == "a long enough token"
