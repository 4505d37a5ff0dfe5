"""What may be changed from the network. Whoever has the token must gain no file and no secret by it."""

import copy
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from daemon.cameras.settings import CameraSettings
from daemon.config.loading import Document, read_data
from daemon.config.models import VERSION, HttpSettings
from daemon.config.problems import ConfigError, KeyPath, dotted
from daemon.config.reading import PREFIX, Data
from daemon.config.secrets import MASK, masked

# Paths of files, and everything that guards the API itself.
FILE_ONLY: tuple[tuple[str, str], ...] = (
    *(("http", key) for key in HttpSettings.model_fields),
    ("mqtt", "ca_file"),
    ("mqtt", "certificate"),
    ("mqtt", "key"),
    ("recognition", "model"),
    ("tracking", "models"),
)


def _at(data: Any, path: KeyPath) -> Any:
    for part in path:
        data = data.get(part) if isinstance(data, dict) else None
    return data


def _locks(document: Document) -> Iterator[tuple[KeyPath, str]]:
    for overridden in document.overrides:
        yield overridden, f"is set by the environment variable {PREFIX}{'__'.join(map(str, overridden)).upper()}"
    for path in FILE_ONLY:
        yield path, "can be changed only in the config file"


def locked(document: Document) -> dict[str, str]:
    """The keys that cannot be edited, each with the reason."""
    return {dotted(path): reason for path, reason in reversed(list(_locks(document)))}


def vet_edit(old: Document, password_given: bool, new: Data) -> None:
    for path, reason in _locks(old):
        if _at(old.data, path) != _at(new, path):
            raise ConfigError(f"{dotted(path)} {reason}")
    if (source := _at(new, ("camera", "source"))) not in (None, _at(old.data, ("camera", "source"))):
        _vet_source(source)
    password = _at(new, ("mqtt", "password"))
    if password == MASK:
        raise ConfigError("mqtt.password is masked; put the real one in its place")
    if (password or ("mqtt", "password") in old.overrides) and not password_given and _exposes_password(old.data, new):
        raise ConfigError("give mqtt.password again when changing the broker's host or turning off TLS or its check")


def _vet_source(source: Any) -> None:
    if "***" in str(source):
        raise ConfigError("camera.source has a masked part; put the real login in its place")
    with suppress(ValidationError):  # reported later, with every other problem
        if CameraSettings.model_validate({"source": source}).kind == "file":
            raise ConfigError("camera.source: a file can be named only in the config file; give a camera or an address")


def _exposes_password(old: Data, new: Data) -> bool:
    host, tls, verify = ((_at(old, ("mqtt", key)), _at(new, ("mqtt", key))) for key in ("host", "tls", "verify"))
    return bool(host[0] != host[1] or (tls[0] and not tls[1]) or (verify[0] is not False and verify[1] is False))


def gives_password(data: Data) -> bool:
    return _at(data, ("mqtt", "password")) not in (None, MASK)


def merge(data: Data, patch: Data, shown: Any) -> None:
    """Apply a JSON merge patch (RFC 7386). A value that is as it was `shown` stays, so masks keep their secrets."""
    for key, value in patch.items():
        if value is None:
            data.pop(key, None)
        elif isinstance(value, dict):
            section = data[key] if isinstance(data.get(key), dict) else {}
            merge(section, value, _at(shown, (key,)))
            if section or key in data or not isinstance(_at(shown, (key,)), dict):
                data[key] = section
        elif value != _at(shown, (key,)):
            data[key] = value


def exported(data: Data) -> Data:
    """The file's data without its secrets and without what belongs to this machine."""
    data = {key: dict(value) if isinstance(value, dict) else value for key, value in masked(data).items()}
    for section, key in FILE_ONLY:
        data.get(section, {}).pop(key, None)
    return {"version": VERSION} | {key: value for key, value in data.items() if value != {}}


def read_import(text: str) -> Data:
    if not (data := read_data(text)[1]):
        raise ConfigError("the imported config is empty")
    return data


def import_into(data: Data, imported: Data) -> None:
    """Replace `data`, keeping what an export masks or leaves out."""
    new = {key: dict(value) if isinstance(value, dict) else value for key, value in imported.items()}
    shown = masked(data)
    for section, key in (*FILE_ONLY, ("mqtt", "password"), ("camera", "source")):
        path = (section, key)
        left_out = path in FILE_ONLY and _at(new, path) is None
        kept = _at(data, path) is not None and (left_out or _at(new, path) == _at(shown, path))
        if kept and isinstance(new.setdefault(section, {}), dict):
            new[section][key] = data[section][key]
    data.clear()
    data.update(new)


def revert(data: Data, earlier: Data) -> None:
    """Replace `data` by an earlier file's, but for the switch and what can be changed only in the file."""
    new = copy.deepcopy(earlier)
    for *sections, key in (*FILE_ONLY, ("enabled",)):
        place = new.setdefault(sections[0], {}) if sections else new
        if (value := _at(data, (*sections, key))) is None:
            place.pop(key, None)
        else:
            place[key] = value
    data.clear()
    data.update(new)
