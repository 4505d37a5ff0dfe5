"""Appliances: which there are, which Home Assistant offers, and sending them a command."""

import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Response
from pydantic import Field

from daemon.api.common import TheService
from daemon.api.mappings import ListedMapping, as_data, check_condition, in_file
from daemon.config.models import MAX_MAPPINGS, Config, Line, Section
from daemon.config.reading import Data
from daemon.config.secrets import masked_device
from daemon.runtime.service import Service
from devices.catalogue import DeviceInfo, OfferInfo, TypeInfo, describe_device, describe_offer, describe_types
from devices.confirmation import door_evidence
from devices.effects import Result
from devices.errors import nearest
from devices.models import Device, Mapping
from devices.suggestions import suggest

RESULT_WAIT = 3.0  # seconds that sending a command waits for its result

router = APIRouter(prefix="/api", tags=["Devices"])


class ListedDevice(DeviceInfo):
    settings: Device = Field(description="As in the config; PUT takes this.")


class CommandBody(Section):
    command: Line
    value: Line | None = None


class NewName(Section):
    name: Line


def _device(config: Config, name: str) -> Device:
    if name not in config.devices:
        raise HTTPException(404, f"there is no device '{name[:60]}'{nearest(name, config.devices)}")
    return config.devices[name]


def _listed(service: Service, config: Config, name: str) -> ListedDevice:
    device = _device(config, name)
    controller = service.broker.controller
    info = describe_device(name, device, controller.offer, controller.doors)
    return ListedDevice(**dict(info), settings=masked_device(device))


def _take(data: Data, config: Config, name: str) -> Data:
    _device(config, name)
    if name not in data.get("devices", {}):
        raise HTTPException(422, f"the device '{name}' is set by an environment variable")
    entry: Data = data["devices"].pop(name)
    return entry


def _rename(data: Data, config: Config, name: str, new: str) -> None:
    if new != name and new in config.devices:
        raise HTTPException(422, f"there is already a device '{new}'")
    entry = _take(data, config, name)
    data["devices"][new] = entry
    for entry, mapping in zip(in_file(data, config), config.mappings, strict=True):
        if mapping.device == name:
            entry["device"] = new


def _keep_guard(entry: Data, name: str, before: Device, new_name: str, after: Device) -> None:
    """The daemon remembers a door by itself, but a copy of the config must not lose the guard with the old name."""
    same_appliance = before.fingerprints & after.fingerprints
    unanswered = after.confirm is None and before.confirm is not False
    if unanswered and same_appliance and door_evidence(name, before, None) and not door_evidence(new_name, after, None):
        entry["confirm"] = True


def _suggested(service: Service, config: Config, name: str) -> list[Mapping]:
    _device(config, name)
    controller = service.broker.controller
    return suggest(name, config.devices, config.mappings, controller.offer, controller.doors)


@router.get("/device-types")
async def list_device_types() -> list[TypeInfo]:
    """The kinds of appliance, each with its commands."""
    return describe_types()


@router.get("/bridge/entities")
async def bridge_entities(service: TheService) -> OfferInfo | None:
    """The entities that the blueprint allows, or null until it has announced itself."""
    controller = service.broker.controller
    return describe_offer(offer, controller.doors) if (offer := controller.offer) else None


@router.get("/devices")
async def list_devices(service: TheService) -> list[ListedDevice]:
    """Every device, with its commands."""
    config = service.config
    return [_listed(service, config, name) for name in config.devices]


@router.get("/devices/{name}")
async def get_device(service: TheService, name: str) -> ListedDevice:
    """One device, with its commands."""
    return _listed(service, service.config, name)


@router.put("/devices/{name}", responses={201: {"model": ListedDevice}})
def put_device(
    service: TheService, name: Line, device: Device, response: Response, rename: Line | None = None
) -> ListedDevice:
    """Add a device (201), or replace one (200) and optionally `rename` it. It gets no mapping by itself."""
    new = rename or name

    def change(data: Data, config: Config) -> None:
        response.status_code = 200 if name in config.devices else 201
        if new != name:
            _rename(data, config, name, new)
        entry = data.setdefault("devices", {})[new] = device.model_dump(mode="json", exclude_defaults=True)
        if name in config.devices:
            _keep_guard(entry, name, config.devices[name], new, device)

    return _listed(service, service.store.edit(change), new)


@router.delete("/devices/{name}", status_code=204)
def delete_device(service: TheService, name: str, with_mappings: bool = False) -> None:
    """Remove a device. One that has mappings is refused unless `with_mappings` removes those too."""

    def change(data: Data, config: Config) -> None:
        _take(data, config, name)
        if count := sum(mapping.device == name for mapping in config.mappings):
            if not with_mappings:
                raise HTTPException(422, f"'{name}' has {count} mapping(s); remove them, or add ?with_mappings=true")
            entries = zip(in_file(data, config), config.mappings, strict=True)
            data["mappings"] = [entry for entry, mapping in entries if mapping.device != name]

    service.store.edit(change)


@router.post("/devices/{name}/rename")
def rename_device(service: TheService, name: str, new: NewName) -> ListedDevice:
    """Rename a device, in its mappings too."""

    def change(data: Data, config: Config) -> None:
        _rename(data, config, name, new.name)
        _keep_guard(data["devices"][new.name], name, config.devices[name], new.name, config.devices[name])

    return _listed(service, service.store.edit(change), new.name)


@router.get("/devices/{name}/suggestions")
def list_suggestions(service: TheService, name: str) -> list[Mapping]:
    """Mappings that would suit the device and conflict with no other."""
    return _suggested(service, service.config, name)


@router.post("/devices/{name}/suggestions", status_code=204)
def accept_suggestions(
    service: TheService, name: str, chosen: Annotated[list[ListedMapping] | None, Body(max_length=MAX_MAPPINGS)] = None
) -> None:
    """Add the suggested mappings: all of them, or those in the body."""
    for mapping in chosen or ():
        check_condition(service, mapping)

    def change(data: Data, config: Config) -> None:
        suggested = _suggested(service, config, name)
        in_file(data, config).extend(map(as_data, suggested if chosen is None else chosen))

    service.store.edit(change)


@router.post("/devices/{name}/commands")
async def send_command(service: TheService, name: str, command: CommandBody) -> Result:
    """Send one command, with no gesture and no confirmation, and wait up to 3 s for its result."""
    _device(service.config, name)
    last_id, deadline = service.journal.last_id, time.monotonic() + RESULT_WAIT
    result = service.broker.send(name, command.command, command.value)
    while time.monotonic() < deadline:
        for entry in service.journal.since(last_id):
            if isinstance(news := entry.event, Result) and news.id == result.id and news.status != "pending":
                return news
        await asyncio.sleep(0.01)
    return result
