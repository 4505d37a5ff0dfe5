"""The rest of the config, and the whole of it as a file."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, JsonValue, create_model

from daemon.api.common import TheService, answers
from daemon.config import remote
from daemon.config.loading import decoded
from daemon.config.models import Config, Section
from daemon.config.reading import Data
from daemon.config.rewriting import rendered
from daemon.config.secrets import masked
from daemon.errors import UserError
from daemon.runtime.service import Service

_OWN_ROUTES = {"devices", "mappings"}
_ANY_CONFIG = {kind: {"schema": {"type": "object"}} for kind in ("application/yaml", "application/json")}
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
    return shown(document.config) | {"locked": remote.locked(document)}


@router.get("/settings", response_model=None, responses={200: {"model": Settings}})
async def get_settings(service: TheService) -> Data:
    """The settings in force, with secrets masked."""
    return _settings(service)


@router.patch("/settings", response_model=None, responses={200: {"model": Settings}})
def change_settings(
    service: TheService,
    patch: Annotated[dict[str, JsonValue], Body(examples=[{"recognition": {"sensitivity": 0.7}}])],
) -> Data:
    """Change the keys that the body names. Null restores a default; a masked secret, sent back, stays as it is."""
    patch.pop("locked", None)
    if own := sorted(_OWN_ROUTES & patch.keys()):
        raise UserError(f"edit {own[0]} through /api/{own[0]}")
    service.store.edit(
        lambda data, config: remote.merge(data, patch, shown(config)), password_given=remote.gives_password(patch)
    )
    return _settings(service)


@router.put("/enabled")
def switch(service: TheService, body: Switch) -> Switch:
    """Switch gesture control on or off. Off releases the camera and lasts through a restart."""
    service.store.switch(body.enabled)
    return body


@router.get("/config", response_class=Response, responses=answers("application/yaml"))
def export_config(service: TheService) -> Response:
    """The config as YAML, without secrets, comments, the `http` section and paths of this machine."""
    headers = {"Content-Disposition": 'attachment; filename="handcue.yaml"'}
    return Response(rendered(remote.exported(service.store.document.data)), 200, headers, "application/yaml")


@router.put("/config", status_code=204, openapi_extra={"requestBody": {"content": _ANY_CONFIG}})
async def import_config(service: TheService, request: Request) -> None:
    """Replace the config with an exported one, in YAML or JSON. What an export masks or leaves out is kept."""

    def replace(body: bytes) -> None:
        imported = remote.read_import(decoded(body))
        service.store.edit(
            lambda data, _: remote.import_into(data, imported), password_given=remote.gives_password(imported)
        )

    await run_in_threadpool(replace, await request.body())
