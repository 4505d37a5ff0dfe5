"""The application: routers, the page's files, the guard, and errors as answers."""

import errno
from collections.abc import Callable, Sequence
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from daemon.api import (
    backup,
    devices,
    diagnostics,
    docs,
    earlier,
    enrolment,
    events,
    guide,
    household,
    live,
    mappings,
    metrics,
    session,
    settings,
    status,
    teaching,
    week,
)
from daemon.api.access import Doorkeeper
from daemon.api.common import Refusal
from daemon.api.guard import Guard
from daemon.api.versions import StaleEditError, VersionMiddleware
from daemon.config import ConfigError
from daemon.config.problems import refusal
from daemon.config.shapes import explain
from daemon.config.store import ConflictError
from daemon.errors import UserError
from daemon.gestures.archive import NameClashError
from daemon.gestures.library import NotFoundError
from daemon.mqtt.session import VERSION
from daemon.runtime.service import Service
from devices.errors import DeviceError
from pipelines.core.errors import InputError

_CODES: dict[type[Exception], int] = {ConflictError: 409, NameClashError: 409, NotFoundError: 404, StaleEditError: 412}
PAGE = Path(__file__).parents[1] / "web"
_TOPICS = status, mappings, guide, teaching, devices, settings, earlier, events, live, session, metrics, diagnostics
ROUTERS = [module.router for module in (*_TOPICS, enrolment, household, week, backup, docs)]


def create_app(service: Service, token: Callable[[], str], routers: Sequence[APIRouter] = ()) -> FastAPI:
    app = FastAPI(
        title="handcue",
        version=VERSION,
        description='Send `Authorization: Bearer TOKEN`. A refusal is a 4xx with `{"detail": "the cause"}`.',
        docs_url=None,  # FastAPI's pages load their scripts from the internet
        redoc_url=None,
        openapi_url=None,
        redirect_slashes=False,
        responses={"4XX": {"model": Refusal, "description": "Refused; nothing has changed."}},
    )
    app.state.service, app.state.doorkeeper = service, Doorkeeper(token)
    app.state.streams, app.state.tally = set(), metrics.EventCounts(service.journal)
    for router in (*ROUTERS, *routers):
        app.include_router(router)
    app.add_route("/", lambda _: FileResponse(PAGE / "index.html"), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=PAGE))
    app.mount("/swagger", docs.SWAGGER_FILES)
    for kind in (RequestValidationError, UserError, InputError, DeviceError, OSError):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(VersionMiddleware, store=service.store)
    app.add_middleware(Guard, doorkeeper=app.state.doorkeeper, settings=lambda: service.config.http)
    return app


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):  # FastAPI's own answer repeats the input, passwords included
        error = _explained(request, error)
    if isinstance(error, OSError):
        code = 507 if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else 500
        return JSONResponse({"detail": f"nothing was saved: {error.strerror}"}, code)
    problems = error.problems if isinstance(error, ConfigError) else []
    if isinstance(error, DeviceError) and error.field:
        problems = [((error.field,), str(error))]
    fields = [{"path": path, "message": message} for path, message in problems]
    return JSONResponse({"detail": str(error), "problems": fields}, _CODES.get(type(error), 422))


def _explained(request: Request, error: RequestValidationError) -> UserError:
    body = request.scope["route"].body_field
    if body and "json" not in request.headers.get("content-type", ""):
        return UserError("send a JSON body, with the header 'Content-Type: application/json'")
    findings = [finding | {"loc": finding["loc"][1:] or finding["loc"]} for finding in error.errors()]
    return refusal((explain(finding, body and body.field_info.annotation) for finding in findings), {})
