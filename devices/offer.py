"""The entities that the user has allowed in the blueprint, as Home Assistant announces them."""

from functools import cached_property
from typing import Literal

from pydantic import BaseModel, computed_field

from devices.appliances import TYPES

BLUEPRINT_REVISION = 2  # goes up when a blueprint that was imported earlier does less


class Offered(BaseModel, frozen=True):
    entity_id: str
    name: str = ""
    features: int = 0
    device_class: str | None = None
    integration: str | None = None
    device: str | None = None  # the id of its device in Home Assistant
    beside: str | None = None  # a lock, door, garage door or gate that is on its device or among its members
    members: tuple[str, ...] = ()  # of a scene or a group

    @computed_field  # type: ignore[prop-decorator]
    @property
    def types(self) -> list[str]:
        """The appliance types that it can be, the likeliest first."""
        domain = self.entity_id.partition(".")[0]
        fitting = [name for name, kind in TYPES.items() if domain in kind.domains]
        return fitting[::-1] if self.device_class in ("speaker", "receiver") else fitting


class Offer(BaseModel, frozen=True):
    version: Literal[1]  # of this format
    blueprint: int = 1  # its revision
    entities: tuple[Offered, ...]

    @property
    def runs_in_parallel(self) -> bool:
        return self.blueprint >= 2

    @property
    def outdated(self) -> str | None:
        """What importing the blueprint again would bring."""
        if self.blueprint >= BLUEPRINT_REVISION:
            return None
        return (
            "a newer one keeps a slow appliance from holding up others or losing steps, turns off a TV that "
            "Home Assistant cannot turn on, and tells which switches belong to doors"
        )

    @cached_property
    def by_id(self) -> dict[str, Offered]:
        return {entity.entity_id: entity for entity in self.entities}

    def remote_of(self, entity: Offered) -> Offered | None:
        """The remote entity of the same device, if that is allowed too."""
        remotes = (it for it in self.entities if it.entity_id.startswith("remote.") and it.device == entity.device)
        return next(remotes, None) if entity.device else None
