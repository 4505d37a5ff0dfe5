"""The configs that were replaced, and going back to one."""

from contextlib import suppress

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from daemon.api.common import TheService
from daemon.config import ConfigError
from daemon.config.loading import decoded, read_data
from daemon.config.reading import Data
from daemon.config.transfer import revert

router = APIRouter(prefix="/api/config/history", tags=["Settings"])


class EarlierConfig(BaseModel):
    id: int
    ts: float = Field(description="When it was replaced, in Unix seconds.")
    devices: int
    mappings: int
    differs: list[str] = Field(description="The keys and sections in which it differs from today's.")


def _described(when: int, data: Data, now: Data) -> EarlierConfig:
    differs = [key for key in now | data if key != "version" and (data.get(key) or None) != (now.get(key) or None)]
    devices, mappings = (len(data.get(section, ())) for section in ("devices", "mappings"))
    return EarlierConfig(id=when, ts=when / 1e6, devices=devices, mappings=mappings, differs=differs)


@router.get("")
def list_earlier_configs(service: TheService) -> list[EarlierConfig]:
    """The last ten configs that an edit replaced, by hand or not. The newest is first."""
    listed = []
    for when, path in service.store.history.copies().items():
        with suppress(ConfigError, FileNotFoundError):
            listed.append(_described(when, read_data(decoded(path.read_bytes()))[1], service.store.document.data))
    return listed


@router.post("/{id}/restore", status_code=204)
def restore_earlier_config(service: TheService, id: int) -> None:  # noqa: A002
    """Go back to one, with its comments. The switch and what only the file can set stay as they are."""
    if not (path := service.store.history.copies().get(id)):
        raise HTTPException(404, "that config is no longer kept")
    revert(service.store, path.read_bytes())
