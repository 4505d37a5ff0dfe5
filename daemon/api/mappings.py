"""Gestures, and what each one does."""

import secrets
from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import Field

from daemon.api.common import TheService
from daemon.config.dead_mappings import DeadMappings
from daemon.config.models import Config, StoredMapping
from daemon.config.reading import Data
from daemon.gestures.known import GestureInfo
from daemon.runtime.service import Service
from devices.errors import nearest
from devices.models import Mapping

router = APIRouter(prefix="/api", tags=["Gestures and mappings"])

Distance = Annotated[float, Query(ge=-10, le=10, description="For a drag: palm lengths upward, or to the right.")]


@dataclass(frozen=True)
class ListedGesture(GestureInfo):
    mapped: bool


class ListedMapping(StoredMapping):
    warning: str | None = Field(
        default=None, exclude_if=lambda text: text is None, description="Why it can never work. Ignored in a request."
    )


def dead_mappings(service: Service, config: Config) -> DeadMappings:
    controller = service.broker.controller
    return DeadMappings(config, service.gestures, controller.offer, controller.doors)


def _listed(service: Service, config: Config, *mappings: StoredMapping) -> list[ListedMapping]:
    dead = dead_mappings(service, config)
    return [ListedMapping(**dict(mapping), warning=dead.why(mapping)) for mapping in mappings]


def check_condition(service: Service, mapping: Mapping) -> None:
    """A file is checked without Home Assistant, so there an unknown entity can only be a warning."""
    if problem := dead_mappings(service, service.config).why_unknown(mapping.when):
        raise HTTPException(422, problem)


def as_data(mapping: Mapping) -> Data:
    return mapping.model_dump(mode="json", exclude={"warning"}, exclude_defaults=True)


def _index(config: Config, mapping_id: str) -> int:
    for index, mapping in enumerate(config.mappings):
        if mapping.id == mapping_id:
            return index
    raise HTTPException(404, f"there is no mapping with the id '{mapping_id[:60]}'")


def in_file(data: Data, config: Config) -> list[Data]:
    """The file's mappings, which are in the order of the config's."""
    mappings: list[Data] = data.setdefault("mappings", [])
    if len(mappings) != len(config.mappings):
        raise HTTPException(422, "mappings is set by the environment variable HANDCUE_MAPPINGS")
    return mappings


@router.get("/gestures")
async def list_gestures(service: TheService) -> list[ListedGesture]:
    """What can be mapped."""
    mapped = service.config.gestures_in_use
    return [ListedGesture(**asdict(gesture), mapped=name in mapped) for name, gesture in service.gestures.items()]


@router.post("/gestures/{name:path}/simulate", status_code=204)
def simulate_gesture(service: TheService, name: str, distance: Distance = 1.0) -> None:
    """Act as if the gesture had been made while awake. What comes of it appears in the history."""
    if name not in service.gestures:
        raise HTTPException(404, f"unknown gesture '{name[:60]}'{nearest(name, service.gestures)}")
    service.router.simulate(name, distance)


@router.get("/mappings")
async def list_mappings(service: TheService) -> list[ListedMapping]:
    """Every mapping, in the file's order."""
    config = service.config
    return _listed(service, config, *config.mappings)


@router.post("/mappings", status_code=201)
def add_mapping(service: TheService, mapping: ListedMapping, response: Response) -> ListedMapping:
    """Add one mapping, which gets a new id. A conflict with another is refused with the reason."""
    check_condition(service, mapping)
    entry = as_data(mapping) | {"id": secrets.token_hex(4)}
    config = service.store.edit(lambda data, config: in_file(data, config).append(entry))
    response.headers["Location"] = f"/api/mappings/{entry['id']}"
    return _listed(service, config, config.mappings[-1])[0]


@router.get("/mappings/{id}")
async def get_mapping(service: TheService, id: str) -> ListedMapping:  # noqa: A002
    """One mapping."""
    config = service.config
    return _listed(service, config, config.mappings[_index(config, id)])[0]


@router.put("/mappings/{id}")
def replace_mapping(service: TheService, id: str, mapping: ListedMapping) -> ListedMapping:  # noqa: A002
    """Replace a mapping. It keeps its id."""
    check_condition(service, mapping)

    def change(data: Data, config: Config) -> None:
        in_file(data, config)[_index(config, id)] = as_data(mapping) | {"id": id}

    config = service.store.edit(change)
    return _listed(service, config, config.mappings[_index(config, id)])[0]


@router.delete("/mappings/{id}", status_code=204)
def delete_mapping(service: TheService, id: str) -> None:  # noqa: A002
    """Remove a mapping."""

    def change(data: Data, config: Config) -> None:
        del in_file(data, config)[_index(config, id)]

    service.store.edit(change)
