"""Which values of the config are secret, and how they are shown."""

import copy

from daemon.cameras.address import redact
from daemon.config.reading import Data

MASK = "**********"  # as pydantic shows a SecretStr


def masked(data: Data) -> Data:
    data = data | {section: copy.copy(data[section]) for section in ("camera", "mqtt", "http") if section in data}
    for section, key in (("mqtt", "password"), ("http", "token")):
        if data.get(section, {}).get(key):
            data[section][key] = MASK
    if "source" in data.get("camera", {}):
        data["camera"]["source"] = redact(data["camera"]["source"])
    return data


def holds_secrets(data: Data) -> bool:
    return masked(data) != data
