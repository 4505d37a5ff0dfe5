"""What Home Assistant asks to be changed: the switch and the sensitivity."""

import logging

from daemon.config import Config, ConfigStore
from daemon.config.reading import Data
from daemon.errors import UserError
from devices.topics import Topics

log = logging.getLogger(__name__)


class SettingRequests:
    def __init__(self, store: ConfigStore) -> None:
        self._store = store
        self._requests: dict[str, str] = {}

    def add(self, topic: str, payload: str) -> None:
        """Returns at once; `obey` does the writing."""
        self._requests[topic] = payload  # only the newest counts, so a dragged slider is one write

    def obey(self) -> None:
        while self._requests:
            self._save(*self._requests.popitem())

    def _save(self, topic: str, payload: str) -> None:
        def set_sensitivity(data: Data, _: Config) -> None:
            data.setdefault("recognition", {})["sensitivity"] = float(payload)

        try:
            if topic == Topics(self._store.config.base_topic).set_sensitivity:
                self._store.edit(set_sensitivity)
            elif payload.upper() in ("ON", "OFF"):
                self._store.switch(payload.upper() == "ON")
        except (UserError, OSError, ValueError) as error:
            log.warning("Cannot save what was asked on %s: %s", topic, error)
