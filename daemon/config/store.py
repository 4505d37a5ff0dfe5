"""The live config: edits are written back to the file, and edits to the file are picked up."""

import copy
import logging
import os
import re
import stat
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from daemon.config.loading import Document, decoded, load, naming, read_bytes
from daemon.config.models import VERSION, Config
from daemon.config.reading import Data
from daemon.config.remote import vet_edit
from daemon.config.rewriting import rendered, rewritten
from daemon.config.secrets import holds_secrets
from daemon.config.tree import MAX_CONFIG_BYTES, MAX_VALUES, ConfigError
from daemon.errors import UserError
from daemon.system.files import FileChangedError, stamp, write_atomically

SETTLE = 0.15  # seconds that a changed file must stand still, as some editors empty it before they write
ATTEMPTS = 5  # at an edit, while the file keeps changing under it

log = logging.getLogger(__name__)

Change = Callable[[Data, Config], None]


class ConflictError(UserError):
    """The edit may be fine, but it cannot be written without harm to the file."""


def _without_empty_sections(data: Data) -> Data:
    return {key: value for key, value in data.items() if value not in ({}, []) or key not in Config.model_fields}


class ConfigStore:
    """Safe to share among threads. `config` is always the last good one."""

    def __init__(self, path: Path, environment: Mapping[str, str] = os.environ) -> None:
        self.path = path
        self.folder = path.absolute().parent
        self.problem: str | None = None  # why the file as it stands is not in use
        self.on_change: Callable[[], None] = lambda: None  # of the config or the problem
        self._environment = dict(environment)
        self._lock = threading.RLock()
        self._stamp = stamp(path)
        with naming(path):
            self._raw = read_bytes(path)
            self.document = load(decoded(self._raw), self.folder, self._environment)
        if holds_secrets(self.document.data) and path.stat().st_mode & stat.S_IROTH:
            log.warning("%s holds a secret that other users can read; run chmod 600 on it", path)

    @property
    def config(self) -> Config:
        return self.document.config

    def refresh(self, *, force: bool = False) -> None:
        """Take up an edit by hand. With `force`, judge the file again even if it is as it was."""
        with self._lock:
            if not force and stamp(self.path) == self._stamp:
                return
            for _ in range(ATTEMPTS):
                if (seen := stamp(self.path)) == self._stamp:
                    break
                self._stamp = seen
                time.sleep(SETTLE)
            self._reread()

    def _reread(self) -> None:
        before = self.config, self.problem
        try:
            raw = read_bytes(self.path)
            if self._raw.strip() and not raw.strip():
                raise ConfigError("the file is empty")  # what a save to a full disk leaves
            self.document = load(decoded(raw), self.folder, self._environment)
            self._raw, self.problem = raw, None
        except ConfigError as error:
            self.problem = str(error)
        if (self.config, self.problem) != before:
            if self.problem:
                log.error("%s: %s\nThe last good config keeps running.", self.path, self.problem)
            else:
                log.info("%s: reloaded", self.path)
            self.on_change()

    def edit(self, change: Change, *, password_given: bool = False) -> Config:
        """Let `change` alter a copy of the file's data, and write that. It may be called more than once.

        It also gets the running config. The rules of `remote` apply. After an exception nothing has changed.
        """
        with self._lock:
            for _ in range(ATTEMPTS):
                self.refresh()
                if self.problem:
                    raise ConflictError(f"{self.path.name} was edited by hand and must be fixed first: {self.problem}")
                data = copy.deepcopy(self.document.data)
                change(data, self.config)
                data = _without_empty_sections(data)
                if repr(data) == repr(_without_empty_sections(self.document.data)):
                    return self.config
                raw, document = self._drafted({"version": VERSION} | data, password_given)
                try:
                    self._write(raw, document)
                except FileChangedError:
                    continue
                self.on_change()
                return self.config
        raise ConflictError(f"{self.path.name} is being edited by hand; try again")

    def _drafted(self, data: Data, password_given: bool) -> tuple[bytes, Document]:
        old = self.document

        def loaded(raw: bytes) -> Document:
            return load(decoded(raw), self.folder, self._environment, partial(vet_edit, old, password_given))

        if (
            len(listing := repr(data)) > 2 * MAX_CONFIG_BYTES or listing.count(", ") > MAX_VALUES
        ):  # before the slow part
            raise ConfigError(f"the config would pass its limit of {MAX_CONFIG_BYTES:,} bytes or {MAX_VALUES:,} values")
        if "'<<': " in listing:
            raise ConfigError("YAML's merge key '<<' can be used only in the config file")
        text = rewritten(old.text, old.root, old.data, data)
        raw = (text.replace("\n", "\r\n") if b"\r\n" in self._raw else text).encode()
        document = None
        with suppress(ConfigError):
            document = loaded(raw)
        if document is None or document.data != data:
            try:  # written out alone, the data shows whether the edit or the file's layout is at fault
                wanted = loaded(rendered(data).encode())
            except ConfigError as error:
                raise ConfigError(re.sub(r"(?m)^line \d+: ", "", str(error))) from None
            if document is None or document.data != wanted.data:
                raise ConflictError(f"this part of {self.path.name} is laid out in a way that needs editing by hand")
        return raw, document

    def _write(self, raw: bytes, document: Document) -> None:
        def untouched() -> bool:
            if self.path.exists() and read_bytes(self.path) == self._raw:
                return True
            self._stamp = None  # a file system's clock can be too coarse to show the change
            return False

        mode = 0o600 if holds_secrets(document.data) else stat.S_IMODE(self.path.stat().st_mode)
        self._stamp = write_atomically(self.path, raw, mode, only_if=untouched)
        self._raw, self.document = raw, document
