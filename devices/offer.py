"""The entities that the user has allowed in the blueprint, as Home Assistant announces them."""

from functools import cached_property
from typing import Literal

from pydantic import BaseModel, computed_field

from devices.appliances import TYPES
from devices.errors import nearest

BLUEPRINT_REVISION = 3  # goes up when a blueprint that was imported earlier does less


class Offered(BaseModel, frozen=True):
    entity_id: str
    name: str = ""
    features: int = 0
    device_class: str | None = None
    integration: str | None = None
    device: str | None = None  # the id of its device in Home Assistant
    beside: str | None = None  # a lock, door, garage door or gate that is on its device or among its members
    members: tuple[str, ...] = ()  # of a scene or a group
    group: bool = False  # of lights, which takes commands far more slowly than one light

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
    watched: tuple[str, ...] = ()  # further entities whose state it tells, and which it does not operate

    @property
    def runs_in_parallel(self) -> bool:
        return self.blueprint >= 2

    @property
    def tells_states(self) -> bool:
        """Such a one also seeks, launches apps and sends keys without a delay."""
        return self.blueprint >= 3

    def why_unwatched(self, entity_id: str) -> str | None:
        if not self.tells_states:
            return "the imported blueprint does not tell entities' states; import it again"
        if entity_id in self.by_id or entity_id in self.watched:
            return None
        advice = nearest(entity_id, [*self.by_id, *self.watched])
        return f"{entity_id} is not among the entities that the handcue automation operates or watches{advice}"

    @property
    def outdated(self) -> str | None:
        """What importing the blueprint again would bring."""
        if self.blueprint >= BLUEPRINT_REVISION:
            return None
        return (
            "a newer one tells levels and states for drags and conditions, has more TV commands and feedback, keeps "
            "a slow appliance from holding up others, and tells which switches belong to doors"
        )

    @cached_property
    def by_id(self) -> dict[str, Offered]:
        return {entity.entity_id: entity for entity in self.entities}

    def remote_of(self, entity: Offered) -> Offered | None:
        """The remote entity of the same device, if that is allowed too."""
        remotes = (it for it in self.entities if it.entity_id.startswith("remote.") and it.device == entity.device)
        return next(remotes, None) if entity.device else None
