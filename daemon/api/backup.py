"""The whole config as a file, and the backup, which also holds the taught gestures."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from daemon.api.common import FieldProblem, TheService, answers
from daemon.api.teaching import RawBody, TheLibrary
from daemon.config import transfer
from daemon.config.backup import make_backup, restore_backup
from daemon.config.models import slug
from daemon.errors import UserError
from daemon.runtime.service import Service

_ANY_CONFIG = {kind: {"schema": {"type": "object"}} for kind in ("application/yaml", "application/json")}
_ZIP = {"application/zip": {"schema": {"type": "string", "format": "binary"}}}

Everything = Annotated[bool, Query(description="Take its name, camera and broker too.")]
MappingsOnly = Annotated[bool, Query(description="Take its devices, mappings and taught gestures, and no setting.")]

router = APIRouter(prefix="/api", tags=["Settings"])


class Restored(BaseModel):
    devices: int
    mappings: int
    gestures: int = Field(description="Taught gestures in what was sent.")
    kept: list[str] = Field(description="Keys that stay as this daemon had them, where what was sent had others.")
    missing: list[FieldProblem] = Field(description="Secrets that were masked, and have to be typed in again.")


def _restored(service: Service, report: transfer.ImportSummary) -> Restored:
    missing = [FieldProblem(path=list(path), message=message) for path, message in report.missing]
    devices, mappings = len(service.config.devices), len(service.config.mappings)
    return Restored(devices=devices, mappings=mappings, gestures=report.gestures, kept=report.kept, missing=missing)


def _download(content: str | bytes, name: str, media_type: str) -> Response:
    return Response(content, 200, {"Content-Disposition": f'attachment; filename="{name}"'}, media_type)


@router.get("/config", response_class=Response, responses=answers("application/yaml"))
def export_config(service: TheService) -> Response:
    """The config as YAML, without secrets, comments, the `http` section and paths of this machine."""
    return _download(transfer.exported(service.store.document), "handcue.yaml", "application/yaml")


@router.put(
    "/config",
    response_model=Restored,
    responses={204: {"description": "All of it was taken."}},
    openapi_extra={"requestBody": {"content": _ANY_CONFIG}},
)
def import_config(service: TheService, body: RawBody, everything: Everything = False) -> Restored | Response:
    """Replace the config with an export, in YAML or JSON. Another room's leaves the name, camera and broker alone."""
    imported = transfer.read_import(body)
    everything = everything or transfer.is_of_this_room(imported, service.config)
    report = transfer.import_config(service.store, imported, everything=everything)
    return _restored(service, report) if report.kept or report.missing else Response(status_code=204)


@router.get("/backup", response_class=Response, responses=answers("application/zip"))
def download_backup(service: TheService, library: TheLibrary) -> Response:
    """One zip of the exported config and the taught gestures."""
    name = f"handcue-{slug(service.config.name)}.zip"
    return _download(make_backup(service.store, library), name, "application/zip")


@router.put("/backup", openapi_extra={"requestBody": {"content": _ZIP}})
def upload_backup(
    service: TheService,
    library: TheLibrary,
    body: RawBody,
    everything: Everything = False,
    mappings_only: MappingsOnly = False,
) -> Restored:
    """Restore a backup. By default this daemon keeps its name, camera, broker and login."""
    if everything and mappings_only:
        raise UserError("choose either everything or mappings_only")
    report = restore_backup(service.store, library, body, everything=everything, mappings_only=mappings_only)
    service.follow_files()
    return _restored(service, report)
