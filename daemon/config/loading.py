"""From a file's bytes and the environment to a checked config."""

import copy
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from yaml import MappingNode, Node

from daemon.config.models import VERSION, Config
from daemon.config.problems import ConfigError, KeyPath, refusal
from daemon.config.reading import Data, NodeReader
from daemon.config.references import resolved
from daemon.config.shapes import explain, shape_of
from daemon.config.syntax import MAX_CONFIG_BYTES, line_of, parse
from daemon.spelling import folded


@dataclass(frozen=True)
class Document:
    text: str  # with line feeds alone, and one at the end
    root: Node | None
    data: Data  # what the file itself says
    overrides: dict[KeyPath, Any]
    config: Config  # with the overrides and the defaults


def load_config(path: Path | None, *, check_names: bool = True) -> Config:
    """The file's config, or the defaults, with the environment's overrides."""
    if path is None:
        return load("", Path(), os.environ).config
    with naming(path):
        return load(decoded(read_bytes(path)), path.parent, os.environ, check_names=check_names).config


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        raise ConfigError("\n".join(f"{path}: {line}" for line in str(error).splitlines())) from None


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"cannot read the config: {error.strerror}") from None


def decoded(raw: bytes) -> str:
    if len(raw) > MAX_CONFIG_BYTES:
        raise ConfigError(f"the config is larger than the limit of {MAX_CONFIG_BYTES:,} bytes")
    try:
        text = raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"line {line}: not UTF-8 text; save the file as UTF-8") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\xa0" in text:  # copied from a web page; in indentation and between words of YAML it was meant as a space
        text = re.sub(r"(?m)(^|[:,])[ \xa0-]*", lambda gap: gap[0].replace("\xa0", " "), text)
    return text if text.endswith("\n") or not text else f"{text}\n"


def read_data(text: str) -> tuple[Node | None, Data, NodeReader]:
    root, reader = parse(text), NodeReader(shape_of(Config))
    for key, value in root.value if isinstance(root, MappingNode) else ():  # first: a newer file has unknown keys
        version = value.value[:9] if key.value in ("version", "Version", "VERSION") else ""
        if isinstance(version, str) and version.isdecimal() and int(version) > VERSION:
            raise ConfigError(f"{line_of(key)}: config version {version} is newer than this handcue's ({VERSION})")
    return root, reader.document(root), reader


def load(
    text: str,
    folder: Path,
    environment: Mapping[str, str],
    vet: Callable[[Data], None] | None = None,
    *,
    check_names: bool = True,
) -> Document:
    """`vet` may refuse the data before any file that it names is opened."""
    root, data, reader = read_data(text)
    if vet:
        vet(data)
    overrides = reader.overrides(environment)
    try:
        config = Config.model_validate(_overridden(data, overrides))
    except ValidationError as error:
        raise refusal((explain(finding, Config) for finding in error.errors()), reader.places) from None
    config, problems = resolved(config, folder)
    if problems and check_names:
        raise refusal(problems, reader.places)
    return Document(text, root, data, overrides, config)


def _overridden(data: Data, overrides: dict[KeyPath, Any]) -> Data:
    data = dict(data)
    for path, value in overrides.items():
        section = data
        for depth, part in enumerate(path, 1):
            name = next((key for key in section if folded(key) == folded(str(part))), str(part))
            if depth == len(path):
                section[name] = value
            else:
                section[name] = copy.copy(section[name]) if isinstance(section.get(name), dict) else {}
                section = section[name]
    return {key: value for key, value in data.items() if value is not None}
