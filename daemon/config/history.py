"""The last few configs that were replaced, in a private folder beside the file."""

import logging
import time
from pathlib import Path

from daemon.system.files import make_private_folder, write_atomically

KEPT = 10

log = logging.getLogger(__name__)


class ConfigHistory:
    """Each copy is named for when it was replaced, in Unix microseconds."""

    def __init__(self, config: Path) -> None:
        self._folder = config.with_name(f"{config.name}.history")

    def copies(self) -> dict[int, Path]:
        """Newest first."""
        found = {int(path.stem): path for path in self._folder.glob("*.yaml") if path.stem.isdecimal()}
        return dict(sorted(found.items(), reverse=True))

    def keep(self, raw: bytes) -> None:
        older = self.copies()
        when = max(time.time_ns() // 1000, max(older, default=0) + 1)  # a Pi's clock can start in the past
        try:
            make_private_folder(self._folder)
            write_atomically(self._folder / f"{when}.yaml", raw)
            for path in list(older.values())[KEPT - 1 :]:
                path.unlink()
        except OSError as error:
            log.warning("Cannot keep the replaced config in %s: %s", self._folder, error.strerror)
