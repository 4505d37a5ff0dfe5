"""The demo's config."""

import os
import socket
from pathlib import Path

from daemon.config import ConfigStore
from daemon.config.models import HttpSettings, MqttSettings
from daemon.config.rewriting import rendered
from daemon.demo.appliances import KINDS
from daemon.demo.broker import LOOPBACK
from devices.models import Device, Mapping
from devices.suggestions import suggest

# A real installation's variables must not point the demo's made-up gestures at a real home.
_IGNORED = ("HANDCUE_MQTT__", "HANDCUE_DEVICES", "HANDCUE_MAPPINGS")


def demo_store(folder: Path, http_port: int | None) -> ConfigStore:
    """The defaults, the simulated appliances and their suggested mappings, in a file that the page can edit."""
    devices = {kind.name: Device(type=kind.type, entity_id=kind.entity_id, remote=kind.remote) for kind in KINDS}
    mappings: list[Mapping] = []
    for name in devices:
        mappings += suggest(name, devices, mappings)
    content = {
        "name": "demo",
        "http": {"port": _free_port(HttpSettings().port)},
        "devices": {name: device.model_dump(exclude_defaults=True) for name, device in devices.items()},
        "mappings": [mapping.model_dump(exclude_defaults=True) for mapping in mappings],
    }
    path = folder / "config.yaml"
    path.write_text(rendered(content))
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_IGNORED)}
    # As overrides, so that no edit can move the demo to another broker either.
    environment["HANDCUE_MQTT__HOST"] = LOOPBACK
    environment["HANDCUE_MQTT__PORT"] = os.environ.get("HANDCUE_MQTT__PORT") or str(_free_port(MqttSettings().port))
    if http_port:
        environment["HANDCUE_HTTP__PORT"] = str(http_port)
    return ConfigStore(path, environment)


def _free_port(usual: int) -> int:
    try:
        probe = socket.create_server((LOOPBACK, usual))
    except OSError:
        probe = socket.create_server((LOOPBACK, 0))
    with probe:
        return int(probe.getsockname()[1])
