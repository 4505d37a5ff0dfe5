"""How a daemon appears in Home Assistant: one device, by MQTT device discovery."""

import re
from hashlib import sha256
from typing import Any, Literal

from pydantic import BaseModel

from devices.feedback import KINDS
from devices.messages import Message
from devices.topics import Topics

Component = dict[str, Any]


class Announcement(BaseModel, frozen=True):
    """All that the discovery message depends on. The daemon stores the last one, to know what to remove."""

    format: Literal[1] = 1
    name: str
    base_topic: str
    gestures: tuple[str, ...]
    devices: tuple[str, ...] = ()
    version: str
    url: str | None = None  # of the web page
    prefix: str = "homeassistant"

    @property
    def id(self) -> str:
        return _identifier(self.base_topic.replace("/", "_"))

    @property
    def topic(self) -> str:
        return f"{self.prefix}/device/{self.id}/config"

    @property
    def birth_topic(self) -> str:
        return f"{self.prefix}/status"


def announce(current: Announcement, previous: Announcement | None = None) -> list[Message]:
    """Removes what `previous` had and `current` lacks, then announces `current`."""
    components, messages = _components(current), []
    if previous and previous.topic != current.topic:
        messages.append(Message.clearing(previous.topic))
        if previous.base_topic != current.base_topic:
            messages += map(Message.clearing, Topics(previous.base_topic).retained)
    elif previous:
        # Merely leaving a component out makes an orphan. One with nothing but its platform is removed.
        gone = {key: {"p": old["p"]} for key, old in _components(previous).items() if key not in components}
        if gone:
            messages.append(_config(current, components | gone))
    return [*messages, _config(current, components)]


def _identifier(text: str) -> str:
    """Home Assistant rejects the whole device for one other character in an id."""
    safe = re.sub(r"[^A-Za-z0-9_-]", "_", text)
    return safe if safe == text else f"{safe}_{sha256(text.encode()).hexdigest()[:8]}"


def _config(daemon: Announcement, components: dict[str, Component]) -> Message:
    device = {"ids": [daemon.id], "name": f"handcue {daemon.name}", "mf": "handcue", "mdl": "Gesture camera"}
    content = {
        "dev": device | {"sw": daemon.version} | ({"cu": daemon.url} if daemon.url else {}),
        "o": {"name": "handcue", "sw": daemon.version},
        "availability_topic": Topics(daemon.base_topic).status,
        "cmps": components,
    }
    return Message.of_json(daemon.topic, content, retain=True)


def _components(daemon: Announcement) -> dict[str, Component]:
    topics = Topics(daemon.base_topic)
    entities = {
        key: {"uniq_id": f"{daemon.id}_{key}", "default_entity_id": f"{entity['p']}.{daemon.id}_{key}", **entity}
        for key, entity in _entities(topics, daemon.gestures, daemon.devices).items()
    }
    triggers = {
        f"on_{_identifier(gesture)}": {
            "p": "device_automation",
            "automation_type": "trigger",
            "topic": topics.gesture,
            "type": "gesture",
            "subtype": gesture,
            "value_template": "{{ '' if value_json.locked is defined else value_json.gesture }}",
            "payload": gesture,
        }
        for gesture in daemon.gestures
    }
    return entities | triggers


def _event(type_key: str, attributes: list[str], unless: str) -> str:
    """An event entity's template. Home Assistant passes over an empty object."""
    event = f"dict(value_json.items() | selectattr(0, 'in', {attributes}) | list, event_type=value_json.{type_key})"
    return f"{{{{ (dict() if {unless} else {event}) | to_json }}}}"


def _entities(topics: Topics, gestures: tuple[str, ...], devices: tuple[str, ...]) -> dict[str, Component]:
    def diagnostic(key: str, name: str, icon: str) -> Component:
        return {
            "p": "sensor",
            "name": name,
            "icon": icon,
            "entity_category": "diagnostic",
            "state_topic": topics.diagnostics,
            "value_template": f"{{{{ value_json.{key} }}}}",
        }

    return {
        "gesture": {
            "p": "event",
            "name": "Gesture",
            "icon": "mdi:hand-wave",
            "state_topic": topics.gesture,
            "event_types": gestures,
            "value_template": _event("gesture", ["confidence", "distance"], unless="value_json.locked is defined"),
        },
        "hold": {
            "p": "event",
            "name": "Hold",
            "icon": "mdi:gesture-tap-hold",
            "state_topic": topics.hold,
            "event_types": ["hold", "release"],
        },
        "feedback": {
            "p": "event",
            "name": "Feedback",
            "icon": "mdi:message-text",
            "state_topic": topics.feedback,
            "event_types": [kind for kind in KINDS if kind != "level"],  # five a second would fill the database
            "value_template": _event(
                "kind", ["text", "gesture", "device", "command", "reason"], unless="value_json.kind == 'level'"
            ),
        },
        "locked": {
            "p": "switch",
            "name": "Child lock",
            "icon": "mdi:lock",
            "state_topic": topics.locked,
            "command_topic": topics.set_locked,
        },
        "undo": {"p": "button", "name": "Undo", "icon": "mdi:undo", "command_topic": topics.undo},
        "enabled": {
            "p": "switch",
            "name": "Enabled",
            "icon": "mdi:webcam",
            "state_topic": topics.enabled,
            "command_topic": topics.set_enabled,
        },
        "awake": {"p": "binary_sensor", "name": "Awake", "icon": "mdi:eye", "state_topic": topics.awake},
        "selected": {"p": "sensor", "name": "Selected appliance", "icon": "mdi:remote", "state_topic": topics.selected},
        "selection": {
            "p": "select",
            "name": "Select an appliance",
            "icon": "mdi:remote",
            "state_topic": topics.selected,
            "command_topic": topics.set_selected,
            # Home Assistant takes "none" for an unknown state. No device's name has a slash.
            "options": ["n/a", *devices],
            "value_template": "{{ 'n/a' if value == 'none' else value }}",
            "command_template": "{{ 'none' if value == 'n/a' else value }}",
        },
        "sensitivity": {
            "p": "number",
            "name": "Sensitivity",
            "icon": "mdi:tune",
            "entity_category": "config",
            "state_topic": topics.sensitivity,
            "command_topic": topics.set_sensitivity,
            "min": 0,
            "max": 1,
            "step": 0.05,
            "mode": "slider",
        },
        "camera": diagnostic("camera", "Camera", "mdi:camera"),
        "light": diagnostic("light", "Light", "mdi:brightness-6"),
        "frame_rate": diagnostic("fps", "Frame rate", "mdi:speedometer") | {"unit_of_measurement": "fps"},
    }
