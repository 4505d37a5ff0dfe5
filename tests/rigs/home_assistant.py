"""A real Home Assistant on loopback, driven through its REST and WebSocket APIs as a user's browser would."""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx

from tests.rigs import home_assistant_process as program
from tests.rigs.daemon import handcue
from tests.rigs.mosquitto import Listener, Mosquitto
from tests.rigs.support import free_port, require, wait_for

START_TIMEOUT = 150  # seconds; about 10 on an idle machine
UNVALUED = ("_gesture", "_light", "_hold", "_feedback", "_undo")  # entities that are unknown until something happens


class HomeAssistant:
    """Keeps its registries and automations through restarts."""

    def __init__(self, folder, mqtt_port):
        require(program.is_installed(), f"Home Assistant is not installed (python {program.__file__} install)")
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.mqtt_port, self.port = mqtt_port, free_port()
        self.log = self.folder / "output.log"
        self.process = self.http = None

    def launch(self):
        """Start it without waiting until it is ready."""
        (self.folder / "ready.json").unlink(missing_ok=True)
        options = ["--config", self.folder, "--mqtt-port", str(self.mqtt_port), "--http-port", str(self.port)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen([sys.executable, program.__file__, "run", *options], stdout=log, stderr=log)

    def wait_until_ready(self):
        ready = self.folder / "ready.json"
        wait_for(lambda: ready.exists() or self.process.poll() is not None, "Home Assistant", START_TIMEOUT)
        assert self.process.poll() is None, self.log.read_text()
        self.access = json.loads(ready.read_text())
        headers = {"Authorization": f"Bearer {self.access['token']}"}
        self.http = httpx.Client(base_url=self.access["url"], headers=headers, timeout=30, trust_env=False)

    def stop(self):
        self.process.terminate()
        self.process.wait(60)
        self.http.close()

    def __enter__(self):
        self.launch()
        try:
            self.wait_until_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        if self.http:
            self.http.close()

    def states(self):
        return {state["entity_id"]: state for state in self.http.get("/api/states").raise_for_status().json()}

    def get(self, entity, attribute=None):
        """An entity's state or one of its attributes; None if there is no such entity."""
        answer = self.http.get(f"/api/states/{entity}")
        if answer.status_code == 404:
            return None
        state = answer.raise_for_status().json()
        return state["attributes"].get(attribute) if attribute else state["state"]

    def wait(self, entity, expected, attribute=None):
        wait_for(lambda: self.get(entity, attribute) == expected, f"{entity} {attribute or 'state'} = {expected}")

    def wait_for_daemon(self, name):
        """Until each of the daemon's entities is there and has a value."""

        def is_complete():
            states = {entity: self.get(entity) for entity in entities_of(name)}
            valued = (state != "unknown" or entity.endswith(UNVALUED) for entity, state in states.items())
            return all(valued) and not {None, "unavailable"} & set(states.values())

        wait_for(is_complete, f"the entities of {name}", timeout=60)

    def call(self, action, entity=None, **data):
        data |= {"entity_id": entity} if entity else {}
        self.http.post(f"/api/services/{action.replace('.', '/')}", json=data).raise_for_status()

    def render(self, template):
        return self.http.post("/api/template", json={"template": template}).raise_for_status().text

    def ask(self, kind, **fields):
        """One WebSocket command. Home Assistant's own Python sends it, since that has a WebSocket client."""
        python = program.install(program.CACHE)
        command = [python, "-I", program.__file__, "ask", "--config", self.folder, json.dumps({"type": kind, **fields})]
        answer = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        assert answer["success"], answer
        return answer["result"]

    def automate(self, name, config):
        answer = self.http.post(f"/api/config/automation/config/{name}", json={"alias": name, **config})
        assert answer.is_success, answer.text
        self.call("automation.reload")
        self.wait(f"automation.{name}", "on")

    def save_blueprint(self, text):
        path = self.folder / "blueprints" / "automation" / "handcue.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def entities_of(name):
    platforms = {"gesture": "event", "enabled": "switch", "awake": "binary_sensor", "sensitivity": "number"}
    platforms |= {"selection": "select", "hold": "event", "feedback": "event", "locked": "switch", "undo": "button"}
    keys = [*platforms, "selected", "camera", "light", "frame_rate"]
    return [f"{platforms.get(key, 'sensor')}.handcue_{name}_{key}" for key in keys]


def wait_for_bridge(listener, base_topic):
    """Home Assistant subscribes a moment after it has loaded an automation or regained its broker."""
    heard = len(listener.on(f"{base_topic}/bridge/result"))

    def answers():
        listener.publish(f"{base_topic}/bridge/ping", {"id": "rig"})
        return len(listener.on(f"{base_topic}/bridge/result")) > heard

    wait_for(answers, "the blueprint to answer", timeout=60)


class House:
    """A broker, Home Assistant with the blueprint as `handcue blueprint` prints it, and a listener to every topic."""

    def __init__(self, folder):
        self.broker = Mosquitto(folder / "mosquitto")
        self.home = HomeAssistant(folder / "home-assistant", self.broker.port)

    def __enter__(self):
        with ExitStack() as stack:
            stack.enter_context(self.broker)
            stack.enter_context(self.home)
            self.listener = stack.enter_context(Listener(self.broker.port))
            self.home.save_blueprint(handcue("blueprint").stdout)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def allow(self, name, entities, **inputs):
        """Make the automation for the daemon of that name, and return once it answers on the broker."""
        inputs = {"base_topic": f"handcue/{name}", "entities": list(entities)} | inputs
        self.home.automate(name, {"use_blueprint": {"path": "handcue.yaml", "input": inputs}})
        wait_for_bridge(self.listener, f"handcue/{name}")
