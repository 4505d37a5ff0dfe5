"""Zones are in fractions of the upright picture, so they have to turn with it to stay on their part of the room."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from daemon.cameras.settings import CameraSettings
from daemon.config.loading import read_data
from daemon.config.problems import ConfigError
from daemon.config.reading import Data, at, put
from daemon.config.rewriting import rendered
from pipelines.core.frame import Mount
from pipelines.tracking.settings import Zone

ZONES = ("tracking", "zones")


def turn_zones(data: Data, old_camera: Any, new_camera: Any) -> None:
    with suppress(ConfigError, ValidationError):  # reported later, with every other problem
        old, new = _mount(old_camera), _mount(new_camera)
        if old != new and (zones := at(data, ZONES, list)):
            put(data, ZONES, [_turned(Zone.model_validate(zone), old, new) for zone in zones])


def _mount(camera: Any) -> Mount:
    typed = {key: at(camera, (key,)) for key in ("rotation", "mirrored")}
    return CameraSettings.model_validate(read_data(rendered({"camera": typed}))[1]["camera"]).mount


def _turned(zone: Zone, old: Mount, new: Mount) -> Data:
    left, top, right, bottom = zone.left, zone.top, zone.right, zone.bottom
    if old.mirrored:
        left, right = 1 - right, 1 - left
    for _ in range((new.rotation - old.rotation) % 360 // 90):
        left, top, right, bottom = 1 - bottom, left, 1 - top, right
    if new.mirrored:
        left, right = 1 - right, 1 - left
    edges = {"left": left, "top": top, "right": right, "bottom": bottom}
    return zone.model_dump() | {name: round(edge, 9) for name, edge in edges.items()}
