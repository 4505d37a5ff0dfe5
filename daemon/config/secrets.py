"""The one home of which values of the config are secret, how they are shown, and where each may go."""

import copy
import re
from collections.abc import Iterator
from typing import Any

from daemon.cameras.address import redact
from daemon.config.problems import KeyPath, Problem
from daemon.config.reading import Data, at, put
from devices.appliances import TYPES
from devices.models import Device
from devices.transports.custom import MASK

PASSWORD: KeyPath = ("mqtt", "password")
TOKEN: KeyPath = ("http", "token")
SOURCE: KeyPath = ("camera", "source")
MAX_PLAIN_NUMBER = 255  # a level or a part of a colour; a door's code is longer

# Any other word in a payload could be a code.
_PLAIN_WORDS = {word for kind in TYPES.values() for command in kind.commands for word in command.split("_")} | set(
    re.findall(
        r"\w+",
        """on off true false null toggle open close stop press pulse lock unlock state action command value cmd auto
        low medium high heat cool dry red green blue warm white r g b color colour level transition step move""",
    )
)


def _is_plain(payload: Any, command: str) -> bool:
    text, own = str(payload).lower(), re.findall(r"[^\W_]+", command.lower())
    if re.search(r"[^\w\s{}\[\]'\",:.+-]|\d\W+\d+\W+\d+\W+\d", text):  # symbols, or a code typed as 1-2-3-4
        return False
    words = (word for word in re.findall(r"[^\W_]+", text) if word not in _PLAIN_WORDS and word not in own)
    return all(re.fullmatch("0|[1-9][0-9]{0,2}", word) and int(word) <= MAX_PLAIN_NUMBER for word in words)


def _payloads(data: Data) -> Iterator[tuple[KeyPath, Any]]:
    for name in at(data, ("devices",), dict) or ():
        for command in at(data, ("devices", name, "mqtt"), dict) or ():
            if (payload := at(data, path := ("devices", name, "mqtt", command, "payload"))) is not None:
                yield path, payload


def _masks(data: Data) -> dict[KeyPath, str]:
    """The place of each secret, with what is shown for it."""
    masks: dict[KeyPath, str] = {path: MASK for path in (PASSWORD, TOKEN) if at(data, path)}
    if (source := at(data, SOURCE, str)) and redact(source) != source:
        masks[SOURCE] = redact(source)
    return masks | {path: MASK for path, payload in _payloads(data) if not _is_plain(payload, str(path[-2]))}


def holds_secrets(data: Data) -> bool:
    return bool(_masks(data))


def masked(data: Data) -> Data:
    """A copy that the owner may be shown."""
    data = copy.deepcopy(data)
    for path, mask in _masks(data).items():
        put(data, path, mask)
    return data


def masked_device(device: Device) -> Device:
    if not device.mqtt:
        return device
    return Device.model_validate(masked({"devices": {"": device.model_dump(exclude_unset=True)}})["devices"][""])


def shareable(data: Data) -> Data:
    """A copy that may be posted in public: also without the broker's user, and without even the plain payloads."""
    data = masked(data)
    for path in (("mqtt", "username"), *dict(_payloads(data))):
        put(data, path, at(data, path) and MASK)
    return data


def gives_password(data: Data) -> bool:
    return at(data, PASSWORD) not in (None, MASK)


def broker(data: Data) -> tuple[Any, ...]:
    """Where the password goes, and how it is guarded on the way."""
    host, port, tls, verify = (at(data, ("mqtt", key)) for key in ("host", "port", "tls", "verify"))
    return host or "localhost", port or (8883 if tls else 1883), bool(tls), verify is not False


def unmask(new: Data, old: Data) -> None:
    """Put `old`'s secrets in place of their masks. A payload goes only to its topic, an address only as a whole."""
    masks = _masks(old)
    for path in (PASSWORD, TOKEN, SOURCE):
        if path in masks and at(new, path) == masks[path]:
            put(new, path, at(old, path))
    for path in (path for path, payload in list(_payloads(new)) if payload == MASK):
        # The device itself, or else the one whose name has gone.
        names = [path[1]] if path[1] in old.get("devices", ()) else old.get("devices", {}).keys() - new["devices"]
        earlier = (at(old, ("devices", name, *path[2:-1]), dict) or {} for name in names)
        fitting = [entry for entry in earlier if entry.get("topic") == at(new, (*path[:-1], "topic"))]
        if len(fitting) == 1:
            put(new, path, fitting[0].get("payload"))


def missing_secrets(data: Data) -> list[Problem]:
    """The masks that stand where a secret belongs."""
    paths = [path for path in (PASSWORD, TOKEN) if at(data, path) == MASK]
    paths += [path for path, payload in _payloads(data) if payload == MASK]
    if (source := at(data, SOURCE, str)) and re.search(r"(^|[/?=:])\*{3,}($|[@&])", source):
        paths.append(SOURCE)
    return [(path, "is masked; put the real one in its place") for path in paths]
