"""What every transport has in common."""

import math
import re
from abc import abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Annotated, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from devices.commands import Setting
from devices.effects import Status
from devices.messages import Message
from devices.offer import Offer
from devices.state import State
from devices.topics import Topics


def _publishable(topic: str) -> str:
    # A broker drops the connection of a client that publishes to such a topic.
    if topic.startswith("$") or set(topic) & set("+#") or not topic.isprintable():
        raise ValueError("a topic cannot start with '$' or hold '+', '#' or a control character")
    return topic


def _entity_id(typed: str) -> str:
    if not re.fullmatch(r"[a-z_]+\.[a-z0-9_]+", entity := typed.strip().lower()):
        raise ValueError(f"'{typed}' is not an entity id, which looks like media_player.living_room")
    return entity


Topic = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_publishable)]
Word = Annotated[str, Field(min_length=1, max_length=200)]
EntityId = Annotated[Word, AfterValidator(_entity_id)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


@dataclass(frozen=True, slots=True)
class CommandRequest:
    """One command on its way, with all that a transport may want to know."""

    id: str
    type: str
    command: str
    value: Setting
    ts: float  # Unix seconds on Home Assistant's clock
    waited: float  # seconds since then
    topics: Topics
    offer: Offer | None
    reported: State  # by the appliance
    unreported: State  # asked for since
    size: float | None = None  # of a step, in place of the usual one

    @property
    def expected(self) -> State:
        return {**self.reported, **self.unreported}


@dataclass(frozen=True, slots=True)
class Answer:
    """The result of a command."""

    status: Status
    detail: str = ""
    final: bool = True  # else it stands only if no better one comes in time
    may_have_acted: bool = False  # though it did not end well, so what it asked for is not taken back


@dataclass(frozen=True, slots=True)
class Outgoing:
    message: Message
    silence: Answer | None = None  # the result if no answer comes; None if none is expected
    asks: State = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ApplianceReport:
    """What a message about an appliance says."""

    state: State = field(default_factory=dict)
    answer: Answer | None = None  # to whichever command has waited longest
    overrules: bool = False  # the state is no echo of a command
    restarted: bool = False
    sender: str | None = None  # the run of a daemon that tells what it has asked for


class Transport(Settings):
    patience: ClassVar[float] = math.inf  # seconds that a value which was asked for counts without being reported
    own_commands: ClassVar[bool] = False  # the user names the commands and gives each its payload; none takes a value

    @property
    @abstractmethod
    def address(self) -> str:
        """Names the appliance, alike on every daemon that operates it."""

    @abstractmethod
    def commands(self, type_name: str) -> Collection[str]:
        """The commands that it can carry for an appliance type; none if it cannot serve that type."""

    @abstractmethod
    def encode(self, request: CommandRequest) -> Outgoing: ...

    def check_value(self, command: str, value: Setting) -> None:
        """Raises DeviceError for a value that the appliance would not take."""

    def identity(self, type_name: str, command: str) -> str:
        """Equal for two commands exactly when they do the same to the same appliance, values aside."""
        return f"{self.address} {command}"

    @property
    def listens_to(self) -> tuple[str, ...]:
        return ()

    @property
    def retains(self) -> tuple[str, ...]:
        """The topics to clear when the device is removed."""
        return ()

    def obstacle(self, command: str, offer: Offer | None) -> str | None:
        """Why the command cannot be sent as things are set up."""
        return None

    def level(self, key: str, state: State) -> float | None:
        """Where a `Level` stands in that state, if the appliance tells."""
        return None

    def read(self, message: Message) -> ApplianceReport:
        return ApplianceReport()

    def judge(self, request: CommandRequest, report: ApplianceReport, before: State) -> Answer | None:
        """What a report means for a command that waits. `before` is what had been reported until then."""
        return report.answer

    def share(self, state: State, sender: str) -> tuple[Message, ...]:
        """For an appliance that cannot be asked: what keeps its state for other daemons and later runs."""
        return ()

    def restore(self, report: ApplianceReport, state: State) -> tuple[Message, ...]:
        """What the report shows that the other side needs to be told again."""
        return ()
