"""The installed daemon as a process of its own, and what is needed to feed and watch it."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import yaml

from pipelines.core.sighting import Sighting
from pipelines.files.recording import write_recording
from pipelines.synthetic.performer import perform
from tests.rigs.support import LOOPBACK, free_port, is_listening, wait_for

HANDCUE = Path(sys.executable).with_name("handcue")
TOKEN = "a-token-for-tests-only-0123456789"


def handcue(*arguments, env=None, timeout=120):
    """Run one command to its end."""
    command = [HANDCUE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), timeout=timeout)


def recording(path, gestures=(), **options):
    """A recording for `camera.source`, which costs almost no CPU: the drawn hand's gestures, or an empty room."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_recording(path, perform(gestures, **options) if gestures else [Sighting(n / 10, 640, 480) for n in range(10)])
    return path


def config_text(folder, broker_port, port, **sections):
    """A config on loopback that watches an empty room. `sections` are merged into it."""
    data = {
        "name": "test",
        "camera": {"source": str(recording(Path(folder) / "empty-room.jsonl"))},
        "mqtt": {"host": LOOPBACK, "port": broker_port},
        "http": {"host": LOOPBACK, "port": port, "token": TOKEN},
    }
    for name, value in sections.items():
        data[name] = data[name] | value if isinstance(data.get(name), dict) else value
    return yaml.safe_dump(json.loads(json.dumps(data, default=str)), sort_keys=False, allow_unicode=True)


class Daemon:
    """`with Daemon(tmp_path, broker.port, devices={...}, mappings=[...]) as daemon:` and then `daemon.api.get(...)`.

    It can be stopped or killed and started again. With no broker's port it gets one on which nothing listens.
    `wrapper` goes before the command, as for strace.
    """

    def __init__(self, folder, broker_port=None, *, env=None, wrapper=(), **sections):
        self.folder = Path(folder)
        self.config = self.folder / "config.yaml"
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.config_text = config_text(self.folder, broker_port or free_port(), self.port, **sections)
        self.config.write_text(self.config_text)
        self.config.chmod(0o600)
        self.api = httpx.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=30, trust_env=False
        )
        self.env, self.wrapper = env or {}, wrapper
        self.process = None
        self.log_file = self.folder.with_name(f"{self.folder.name}.log")  # outside, as tests watch the folder

    @property
    def log(self):
        return self.log_file.read_text()

    def start(self):
        """Returns once it listens."""
        with self.log_file.open("a") as log:
            command = [*self.wrapper, HANDCUE, "run", "--config", self.config]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | self.env)
        wait_for(lambda: self.process.poll() is not None or is_listening(self.port), "the daemon to listen", 60)
        assert self.process.poll() is None, self.log
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def healthy(self):
        with suppress(httpx.TransportError):
            return self.api.get("/health").status_code == 200
        return False

    def wait_healthy(self, timeout=30.0):
        wait_for(self.healthy, "the daemon to be healthy", timeout)
        return self

    def status(self):
        return self.api.get("/api/status").json()

    def history(self, event=None):
        return [entry for entry in self.api.get("/api/history").json() if event in (None, entry["event"])]

    def simulate(self, gesture):
        self.api.post(f"/api/gestures/{gesture}/simulate").raise_for_status()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self.api.close()
        print(self.log)  # shown when the test fails


def api_in_process(folder, environment=None, token=TOKEN, **sections):
    """A client of the real application whose service is never started: no thread, camera or broker."""
    from starlette.testclient import TestClient

    from daemon.api.app import create_app
    from daemon.config import ConfigStore
    from daemon.runtime.service import Service

    path = Path(folder) / "config.yaml"
    path.write_text(config_text(folder, free_port(), free_port(), **sections))
    path.chmod(0o600)
    app = create_app(Service(ConfigStore(path, environment or {})), lambda: token)
    return TestClient(app, headers={"Authorization": f"Bearer {token}"})
