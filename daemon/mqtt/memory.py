"""What the daemon remembers of the home between runs, in small files beside the config."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from daemon.system.files import write_atomically

log = logging.getLogger(__name__)

Content = TypeVar("Content", bound=BaseModel)


class Doors(BaseModel, frozen=True):
    """So that a guard outlasts a rename that is made while the daemon is stopped."""

    format: Literal[1] = 1
    fingerprints: frozenset[str]


class MemoryFile(Generic[Content]):
    def __init__(self, config_path: Path, suffix: str, model: type[Content]) -> None:
        self._path = config_path.absolute().with_name(f".{config_path.name}.{suffix}")
        self.content: Content | None = None
        with suppress(OSError, ValidationError):
            self.content = model.model_validate_json(self._path.read_bytes())

    def save(self, content: Content | None) -> None:
        if content is not None and content != self.content:
            self.content = content
            try:
                write_atomically(self._path, content.model_dump_json().encode())
            except OSError as error:
                log.warning("Cannot write %s: %s", self._path, error.strerror)
