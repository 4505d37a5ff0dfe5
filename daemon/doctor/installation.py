"""The config's folder, and the daemon that may be running from it."""

import os
import shutil
import ssl
from collections.abc import Iterator
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path

from pydantic import ValidationError

from daemon.api.certificate import certificate_files
from daemon.api.login import api_token, page_address
from daemon.api.status import Status
from daemon.config import Config
from daemon.doctor.finding import Finding

LEAST_FREE_BYTES = 10 << 20
PATIENCE_S = 5.0


def running_daemon(config: Config, folder: Path) -> Status | None:
    http = config.http
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(http.host, http.host)
    link = HTTPConnection(host, http.port, PATIENCE_S)
    try:
        if http.encrypted:  # it names the machine as phones know it, so trust that very certificate instead
            context = ssl.create_default_context(cafile=certificate_files(http, folder)[0])
            context.check_hostname, context.verify_flags = False, ssl.VERIFY_X509_PARTIAL_CHAIN
            link = HTTPSConnection(host, http.port, timeout=PATIENCE_S, context=context)
        link.connect()  # first, so that no token is made for a daemon that has never run
        link.request("GET", "/api/status", headers={"Authorization": f"Bearer {api_token(config, folder)}"})
        status = Status.model_validate_json(link.getresponse().read())
    except (OSError, HTTPException, ValidationError):
        return None
    finally:
        link.close()
    return status if status.name == config.name else None


def check_installation(config: Config, folder: Path, running: Status | None) -> Iterator[Finding]:
    if config.mappings:
        yield Finding("Config", "ok", f"valid; devices: {len(config.devices)}, mappings: {len(config.mappings)}")
    else:
        yield Finding("Config", "warning", "valid, but no gesture is mapped", "Add devices and mappings on the page.")
    if not os.access(folder, os.W_OK):
        advice = "Edits and taught gestures cannot be saved. Give the folder to the daemon's user."
        yield Finding("Storage", "warning", f"{folder.resolve()} is read-only for this user", advice)
    elif shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
        yield Finding("Storage", "warning", "the disk is full", "Edits and taught gestures cannot be saved. Free some.")
    if running is None:
        yield Finding("Daemon", "warning", "not running", "Start it with `handcue run`, or its service.")
    elif running.broker.name_clash:
        yield Finding("Daemon", "problem", f"another on this broker is also named '{config.name}'", "Rename one.")
    elif running.config_problem:
        yield Finding("Daemon", "problem", f"running on an older config: {running.config_problem}")
    else:
        yield Finding("Daemon", "ok", f"running at {page_address(config)}")
