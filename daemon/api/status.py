"""How the daemon is doing."""

import time

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from daemon.api.common import TheService, answers
from daemon.api.mappings import dead_mappings
from daemon.cameras.camera import CameraStatus
from daemon.config.problems import MAX_PROBLEMS, dotted
from daemon.config.secrets import missing_secrets
from daemon.mqtt.session import VERSION
from daemon.runtime.seat import NOBODY, Seat
from daemon.runtime.service import Service
from devices.blueprint import blueprint

router = APIRouter(tags=["Status"])


class Health(BaseModel):
    healthy: bool
    camera: bool = Field(description="Frames arrive, or the user has switched it off.")
    broker: bool


class BrokerStatus(BaseModel):
    connected: bool
    problem: str | None
    base_topic: str
    name_clash: bool = Field(description="Another daemon on the broker has the same name.")
    bridge: bool = Field(description="The blueprint has announced its entities.")
    blueprint_outdated: bool = Field(description="Importing the blueprint again would do more.")
    clock_skew: float = Field(description="Seconds by which commands' times are corrected to Home Assistant's clock.")


class Status(BaseModel):
    name: str
    version: str
    healthy: bool
    enabled: bool
    awake: bool = Field(description="Also true while waking is turned off.")
    practice: bool
    locked: bool = Field(False, description="By the child lock.")
    selected: str | None = Field(description="The selected device.")
    fps: float = Field(description="Frames a second from the camera.")
    light: str = Field(description="good, too dark or unknown.")
    seat: Seat = Field(NOBODY, description="How much of somebody holding up the waking pose is seen just now.")
    camera: CameraStatus
    broker: BrokerStatus
    config_problem: str | None = Field(description="Why the file is not in use, after a broken edit by hand.")
    problems: list[str] = Field(description="Everything that needs the user's attention, in plain words.")
    uptime: float = Field(description="Seconds.")


def health_of(service: Service) -> Health:
    camera = service.worker.snapshot.seeing or not service.config.enabled
    broker = service.broker.link.connected and service.broker.controller.online
    return Health(healthy=camera and broker, camera=camera, broker=broker)


def status_of(service: Service) -> Status:
    seen, broker, config = service.worker.snapshot, service.broker, service.config
    camera, link = seen.camera, broker.link
    gaps = missing_secrets(service.store.document.data)
    problems = {
        "Camera": camera.problem,
        "Recognition": seen.problem,
        "Light": "it is too dark to see a hand well" if seen.light == "too dark" else None,
        **broker.problems(),
        **dead_mappings(service, config).problems(),
        "Config": service.store.problem,
        "Backup": "; ".join(f"{dotted(path)} {words}" for path, words in gaps[:MAX_PROBLEMS]),
    }
    return Status(
        name=config.name,
        version=VERSION,
        healthy=health_of(service).healthy,
        enabled=service.config.enabled,
        awake=seen.awake or service.worker.wanted.always_awake,
        practice=service.router.practice.on,
        locked=broker.locked,
        selected=broker.controller.selected,
        fps=round(camera.fps, 1),
        light=seen.light,
        seat=seen.seat,
        camera=camera,
        broker=BrokerStatus(
            connected=link.connected,
            problem=link.problem,
            base_topic=config.base_topic,
            name_clash=broker.presence.clash,
            bridge=broker.controller.offer is not None,
            blueprint_outdated=bool(problems["Blueprint"]),
            clock_skew=round(broker.controller.skew, 3),
        ),
        config_problem=service.store.problem,
        problems=[f"{part}: {problem}" for part, problem in problems.items() if problem],
        uptime=round(time.monotonic() - service.started, 1),
    )


@router.get("/health", responses={503: {"model": Health}}, openapi_extra={"security": []})
async def health(service: TheService, response: Response) -> Health:
    """200 while the broker is connected and frames arrive (or it is switched off), else 503. Needs no token."""
    answer = health_of(service)
    response.status_code = 200 if answer.healthy else 503
    return answer


@router.get("/api/status")
async def status(service: TheService) -> Status:
    """Camera, broker, awake or not, frame rate, and any problem."""
    return status_of(service)


@router.get("/blueprint.yaml", response_class=Response, responses=answers("text/yaml"), openapi_extra={"security": []})
def get_blueprint(service: TheService) -> Response:
    """The Home Assistant blueprint, with this daemon's base topic as the default. Needs no token."""
    return Response(blueprint(service.config.base_topic), media_type="text/yaml")
