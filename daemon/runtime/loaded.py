"""The gestures in use and the models that recognise them, kept up with the files that they come from."""

import logging

from daemon.config import ConfigStore
from daemon.gestures.known import gesture_files, known_gestures
from daemon.runtime.recognition import load_models
from pipelines.core.errors import InputError

log = logging.getLogger(__name__)


class LoadedGestures:
    def __init__(self, store: ConfigStore) -> None:
        self._store = store
        self._load()

    @property
    def stale(self) -> bool:
        return self._files() != self._loaded_from

    def refresh(self) -> None:
        try:
            if self.stale:
                self._load()
        except (InputError, OSError) as error:
            log.error("Keeping the gestures as they were: %s", error)

    def _files(self) -> object:
        model = self._store.config.recognition.model
        return model, gesture_files(model, self._store.folder)

    def _load(self) -> None:
        self._loaded_from = self._files()
        config, folder = self._store.config, self._store.folder
        self.models, self.known = load_models(config, folder), known_gestures(config.recognition.model, folder)
