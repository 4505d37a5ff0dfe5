"""The whole config as a file, and the backup, which also holds the taught gestures."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from daemon.api.common import FieldProblem, TheService, answers
from daemon.config import transfer
from daemon.runtime.service import Service

_ANY_CONFIG = {kind: {"schema": {"type": "object"}} for kind in ("application/yaml", "application/json")}

Everything = Annotated[bool, Query(description="Take its name, camera and broker too.")]

router = APIRouter(prefix="/api", tags=["Settings"])


class Restored(BaseModel):
    devices: int
    mappings: int
    gestures: int = Field(description="Taught gestures in what was sent.")
    kept: list[str] = Field(description="Keys that stay as this daemon had them, where what was sent had others.")
    missing: list[FieldProblem] = Field(description="Secrets that were masked, and have to be typed in again.")


def _restored(service: Service, report: transfer.ImportReport, gestures: int = 0) -> Restored:
    missing = [FieldProblem(path=list(path), message=message) for path, message in report.missing]
    devices, mappings = len(service.config.devices), len(service.config.mappings)
    return Restored(devices=devices, mappings=mappings, gestures=gestures, kept=report.kept, missing=missing)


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
async def import_config(service: TheService, request: Request, everything: Everything = False) -> Restored | Response:
    """Replace the config with an export, in YAML or JSON. Another room's leaves the name, camera and broker alone."""
    imported = await run_in_threadpool(transfer.read_import, await request.body())
    everything = everything or transfer.is_of_this_room(imported, service.config)
    report = await run_in_threadpool(transfer.import_config, service.store, imported, everything=everything)
    return _restored(service, report) if report.kept or report.missing else Response(status_code=204)
