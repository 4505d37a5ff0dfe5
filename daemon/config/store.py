"""The live config: edits are written back to the file, and edits to the file are picked up."""

import logging
import os
import re
import stat
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path

from daemon.config.history import ConfigHistory
from daemon.config.loading import Document, decoded, load, naming, read_bytes
from daemon.config.models import VERSION, Config
from daemon.config.problems import ConfigError
from daemon.config.reading import Data
from daemon.config.remote import vet_edit
from daemon.config.rewriting import rendered, rewritten
from daemon.config.secrets import gives_password, holds_secrets, masked, unmask
from daemon.config.syntax import MAX_CONFIG_BYTES, MAX_VALUES
from daemon.errors import UserError
from daemon.system.files import FileChangedError, open_for_writing, stamp, write_atomically

SETTLE = 0.15  # seconds that a changed file must stand still, as some editors empty it before they write
SETTLE_CUT_SHORT = 3.0  # seconds, for a file that is the first part of what it was: the rest may be on its way
PATIENCE = 10.0  # seconds that an edit waits for the file to be whole
ATTEMPTS = 5  # at an edit, while the file keeps changing under it

log = logging.getLogger(__name__)

Change = Callable[[Data, Config], None]

# Set for the length of a request. It is asked under the store's lock, and raises to refuse the edit.
precondition: ContextVar[Callable[[Document], None]] = ContextVar("precondition", default=lambda _: None)


class ConflictError(UserError):
    """The edit may be fine, but it cannot be written without harm to the file."""


def _without_empty_sections(data: Data) -> Data:
    return {key: value for key, value in data.items() if value not in ({}, []) or key not in Config.model_fields}


def _apart_from_controls(data: Data) -> Data:
    """Without what Home Assistant's switch and slider set."""
    recognition = data.get("recognition", {}) | {"sensitivity": None}
    return data | {"version": None, "enabled": None, "recognition": recognition}


class ConfigStore:
    """Safe to share among threads. `config` is always the last good one."""

    def __init__(self, path: Path, environment: Mapping[str, str] = os.environ) -> None:
        self.path = path
        self.folder = path.absolute().parent
        self.history = ConfigHistory(path)
        self.problem: str | None = None  # why the file as it stands is not in use
        self.on_change: Callable[[], None] = lambda: None  # of the config or the problem
        self._environment = dict(environment)
        self._lock = threading.RLock()
        self._adjusting = False  # the last change was to the switch or the slider alone
        self._off_note = path.with_name(f".{path.name}.off")  # says "off" while the file cannot be made to
        self._off = self._off_note.exists()
        self._seen, self._seen_at = stamp(path), 0.0
        self._stamp = None if self._off else self._seen  # of the file last read; None has it read again
        with naming(path):
            self._raw = read_bytes(path)
            self.document = self.load(self._raw)
        self._keep_private()

    @property
    def config(self) -> Config:
        config = self.document.config
        return config.model_copy(update={"enabled": False}) if self._off else config

    def load(self, raw: bytes, vet: Callable[[Data], None] | None = None, *, check_names: bool = True) -> Document:
        """What these bytes would mean in the file's place."""
        return load(decoded(raw), self.folder, self._environment, vet, check_names=check_names)

    def refresh(self, *, force: bool = False) -> bool:
        """Take up an edit by hand; False while it is still being written. With `force`, judge an unchanged file too."""
        with self._lock:
            if (seen := stamp(self.path)) != self._stamp:
                if not self._is_whole():
                    return False
            elif not force:
                return True
            self._stamp = seen
            self._reread()
            if self._off and not self.problem:
                self.switch(False)
            return True

    def _is_whole(self) -> bool:
        if (seen := stamp(self.path)) != self._seen:
            self._seen, self._seen_at = seen, time.monotonic()
            time.sleep(SETTLE)
        with suppress(ConfigError):
            if self._is_cut_short(read_bytes(self.path)) and time.monotonic() - self._seen_at < SETTLE_CUT_SHORT:
                return False
        return stamp(self.path) == seen and not open_for_writing(self.path)

    def _is_cut_short(self, raw: bytes) -> bool:
        """For a writer that `open_for_writing` cannot see: one that opens the file twice, or on another machine."""
        if self.document.config.mappings and b"mappings" not in raw.lower():
            return True
        return len(raw) < len(self._raw) and self._raw.startswith(raw)

    def _reread(self) -> None:
        before = self.config, self.problem
        try:
            raw = read_bytes(self.path)
            if self._raw.strip() and not raw.strip():
                raise ConfigError("the file is empty")  # what a save to a full disk leaves
            self._adopt(raw, self.load(raw))
        except ConfigError as error:
            self.problem = str(error)
        self._keep_private()
        if (self.config, self.problem) != before:
            if self.problem:
                log.error("%s: %s\nThe last good config keeps running.", self.path, self.problem)
            else:
                log.info("%s: reloaded", self.path)
            self.on_change()

    def _adopt(self, raw: bytes, document: Document) -> None:
        if raw != self._raw:
            adjusting = _apart_from_controls(document.data) == _apart_from_controls(self.document.data)
            if not (adjusting and self._adjusting):  # or a dragged slider would push every other config out
                self.history.keep(self._raw)
            self._adjusting = adjusting
        self._raw, self.document, self.problem = raw, document, None

    def _keep_private(self) -> None:
        """A file that cannot be read may hold anything."""
        try:
            if (self.problem or holds_secrets(self.document.data)) and self.path.stat().st_mode & stat.S_IROTH:
                self.path.chmod(0o600)
        except FileNotFoundError:
            pass
        except OSError:
            log.warning("%s may hold a secret that other users can read; run chmod 600 on it", self.path)

    def switch(self, enabled: bool) -> None:
        """Off takes effect at once and lasts through a restart, whatever state the file is in."""
        if not enabled and not self._off:
            self._off = True
            self.on_change()
        with self._lock:
            try:
                if self.document.config.enabled != enabled:
                    self.edit(lambda data, _: data.update(enabled=enabled), patience=0 if self._off else PATIENCE)
            except (UserError, OSError):
                if enabled:
                    raise
                self._off_note.touch(0o600)
                return
            if enabled or not self.problem:
                self._off_note.unlink(missing_ok=True)
                self._off = False
                self.on_change()

    def edit(
        self, change: Change, *, gaps: bool = False, layout: bytes | None = None, patience: float = PATIENCE
    ) -> Config:
        """Let `change` alter a masked copy of the file's data, and write that. It may be called more than once.

        It also gets the running config. The rules of `remote` apply. After an exception nothing has changed.
        `layout` is an earlier file, whose comments and order are taken in place of this one's.
        """
        deadline = time.monotonic() + patience
        with self._lock:
            for _ in range(ATTEMPTS):
                while not (whole := self.refresh()) and time.monotonic() < deadline:
                    time.sleep(SETTLE)
                if not whole:
                    break
                if self.problem:
                    raise ConflictError(f"{self.path.name} was edited by hand and must be fixed first: {self.problem}")
                precondition.get()(self.document)
                data = masked(self.document.data)
                change(data, self.config)
                vet = partial(vet_edit, self.document, gives_password(data), gaps=gaps)
                unmask(data, self.document.data)
                data = _without_empty_sections(data)
                if repr(data) == repr(_without_empty_sections(self.document.data)):
                    return self.config
                with suppress(FileChangedError):
                    self._write(*self._drafted({"version": VERSION} | data, vet, layout))
                    self.on_change()
                    return self.config
        raise ConflictError(f"{self.path.name} is being written by another program; try again")

    def _drafted(self, data: Data, vet: Callable[[Data], None], layout: bytes | None) -> tuple[bytes, Document]:
        listing = repr(data)
        if len(listing) > 2 * MAX_CONFIG_BYTES or listing.count(", ") > MAX_VALUES:  # before the slow part
            raise ConfigError(f"the config would pass its limit of {MAX_CONFIG_BYTES:,} bytes or {MAX_VALUES:,} values")
        if "'<<': " in listing:
            raise ConfigError("YAML's merge key '<<' can be used only in the config file")
        old = self.load(layout, check_names=False) if layout else self.document
        text = rewritten(old.text, old.root, old.data, data)
        raw = (text.replace("\n", "\r\n") if b"\r\n" in self._raw else text).encode()
        document = None
        with suppress(ConfigError):
            document = self.load(raw, vet)
        if document is None or document.data != data:
            try:  # written out alone, the data shows whether the edit or the file's layout is at fault
                wanted = self.load(rendered(data).encode(), vet)
            except ConfigError as error:
                raise ConfigError(re.sub(r"(?m)^line \d+: ", "", str(error)), error.problems) from None
            if document is None or document.data != wanted.data:
                raise ConflictError(f"this part of {self.path.name} is laid out in a way that needs editing by hand")
        return raw, document

    def _write(self, raw: bytes, document: Document) -> None:
        def untouched() -> bool:
            if self.path.exists() and read_bytes(self.path) == self._raw and not open_for_writing(self.path):
                return True
            self._stamp = None  # a file system's clock can be too coarse to show the change
            return False

        mode = 0o600 if holds_secrets(document.data) else stat.S_IMODE(self.path.stat().st_mode)
        self._stamp = write_atomically(self.path, raw, mode, only_if=untouched)
        self._adopt(raw, document)
