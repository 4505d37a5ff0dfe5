"""The config file: its keys, reading it as people type it, and writing edits back."""

from daemon.config.loading import load_config
from daemon.config.models import Config
from daemon.config.problems import ConfigError
from daemon.config.store import ConfigStore

__all__ = ["Config", "ConfigError", "ConfigStore", "load_config"]
