"""The config apart from its devices and mappings."""

import copy
from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import Field, JsonValue, create_model

from daemon.api.common import TheService
from daemon.config import remote
from daemon.config.models import Config, Section
from daemon.config.problems import dotted
from daemon.config.reading import Data, at
from daemon.config.secrets import masked
from daemon.config.zones import ZONES, turn_zones
from daemon.errors import UserError
from daemon.runtime.service import Service

_OWN_ROUTES = {"devices", "mappings"}
_FIELDS: dict[str, Any] = {
    name: (field.annotation, field) for name, field in Config.model_fields.items() if name not in _OWN_ROUTES
}
_LOCKED = (dict[str, str], Field(description="The keys that cannot be edited here, each with the reason."))
Settings = create_model("Settings", locked=_LOCKED, **_FIELDS)

router = APIRouter(prefix="/api", tags=["Settings"])


class Switch(Section):
    enabled: bool


def shown(config: Config) -> Data:
    return masked(config.model_dump(mode="json", exclude=_OWN_ROUTES))


def _settings(service: Service) -> Data:
    document = service.store.document
    return shown(document.config) | {"locked": {dotted(path): why for path, why in remote.locks(document).items()}}


@router.get("/settings", response_model=None, responses={200: {"model": Settings}})
async def get_settings(service: TheService) -> Data:
    """The settings in force, with secrets masked."""
    return _settings(service)


@router.patch("/settings", response_model=None, responses={200: {"model": Settings}})
def change_settings(
    service: TheService,
    patch: Annotated[dict[str, JsonValue], Body(examples=[{"recognition": {"sensitivity": 0.7}}])],
) -> Data:
    """Change the keys that the body names. Null restores a default; a masked secret, sent back, stays as it is.

    Zones turn with `camera.rotation` and `camera.mirrored`, unless the same request changes them.
    """
    patch.pop("locked", None)
    if own := sorted(_OWN_ROUTES & patch.keys()):
        raise UserError(f"edit {own[0]} through /api/{own[0]}")

    def change(data: Data, config: Config) -> None:
        camera, zones = copy.copy(data.get("camera")), copy.copy(at(data, ZONES))
        remote.merge(data, patch, shown(config))
        if at(data, ZONES) == zones:
            turn_zones(data, camera, data.get("camera"))

    service.store.edit(change)
    return _settings(service)


@router.put("/enabled")
def switch(service: TheService, body: Switch) -> Switch:
    """Switch gesture control on or off. Off releases the camera and lasts through a restart."""
    service.store.switch(body.enabled)
    return body
