"""The frequency of the mains, with which lamps flicker."""

import os
import re
from contextlib import suppress
from pathlib import Path

from daemon.cameras.v4l2 import POWER_LINE_FREQUENCY_50HZ, POWER_LINE_FREQUENCY_60HZ, Control, Node

_ZONES_AT_60_HZ = re.compile(
    r"\bAmerica/(?!Argentina|Asuncion|Jamaica|La_Paz|Montevideo|Santiago)|\b(US|Canada|Mexico|Brazil)/"
    r"|Seoul|Taipei|Manila|Riyadh|Honolulu"
)


def mains_hz(node: Node) -> int:
    """The camera's own setting counts only if somebody chose it: a C920 leaves the factory at 60 Hz everywhere."""
    with suppress(OSError):
        limits, value = node.limits(Control.POWER_LINE_FREQUENCY), node.get(Control.POWER_LINE_FREQUENCY)
        if limits and value != limits.default and value in (POWER_LINE_FREQUENCY_50HZ, POWER_LINE_FREQUENCY_60HZ):
            return 60 if value == POWER_LINE_FREQUENCY_60HZ else 50
    zone = os.environ.get("TZ") or str(Path("/etc/localtime").resolve())
    return 60 if _ZONES_AT_60_HZ.search(zone) else 50
