"""`handcue check`."""

import sys

from daemon.cli.options import ConfigFile
from daemon.config import load_config
from daemon.config.dead_mappings import DeadMappings
from daemon.gestures.known import known_gestures


def command(config: ConfigFile) -> None:
    """Validate a config file, with the environment's overrides. No camera or broker is opened."""
    checked = load_config(config)
    dead = DeadMappings(checked, known_gestures(checked.recognition.model, config.parent))
    unknown = dict.fromkeys(filter(None, (dead.why_unknown(mapping.when) for mapping in checked.mappings)))
    conditions = [("Conditions", f"{why}. Pick it under the automation's other entities") for why in unknown]
    for part, problem in [*dead.problems().items(), *conditions]:
        print(f"Warning: {part}: {problem}", file=sys.stderr)
    counts = f"{len(checked.devices)} device(s), {len(checked.mappings)} mapping(s)"
    print(f"{config} is valid: {counts}, base topic {checked.base_topic}")
