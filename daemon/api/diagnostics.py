"""One file that tells a helper what they need, and that is safe to post in public."""

import os
import platform
import resource
import shutil
import threading
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response

from daemon.api.common import TheService
from daemon.api.status import status_of
from daemon.config.secrets import shareable

PACKAGES = ("handcue", "ai-edge-litert", "opencv-python-headless", "numpy", "paho-mqtt", "fastapi")

router = APIRouter(prefix="/api", tags=["Status"])


@router.get("/diagnostics")
def diagnostics(service: TheService, response: Response) -> dict[str, Any]:
    """Versions, machine, status, config and recent history, to attach to a report. No secrets, no pictures."""
    response.headers["Content-Disposition"] = 'attachment; filename="handcue-diagnostics.json"'
    totals = service.worker.snapshot.totals
    return {
        "versions": {"python": platform.python_version()} | {name: version(name) for name in PACKAGES},
        "machine": _machine(service.store.folder),
        "status": status_of(service),
        "loop": {"frames": totals.frames, "looks": totals.looks, "busy_seconds": round(totals.busy_seconds, 1)},
        "config": shareable(service.config.model_dump(mode="json", exclude_none=True)),
        "history": [entry.as_json() for entry in service.journal.since()],
    }


def _machine(folder: Path) -> dict[str, Any]:
    facts = {
        "kernel": f"{platform.system()} {platform.release()} {platform.machine()}",
        "cores": os.cpu_count(),
        "load": os.getloadavg(),
        "threads": threading.active_count(),
        "peak_memory_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        "free_disk_mb": shutil.disk_usage(folder).free >> 20,
    }
    with suppress(OSError):
        facts["system"] = platform.freedesktop_os_release()["PRETTY_NAME"]
    with suppress(OSError):
        facts["board"] = Path("/sys/firmware/devicetree/base/model").read_text().rstrip("\0")
    with suppress(OSError):
        facts["celsius"] = int(Path("/sys/class/thermal/thermal_zone0/temp").read_text()) // 1000
    return facts
