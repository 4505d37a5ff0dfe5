"""What every transport has in common."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from devices.commands import Setting
from devices.messages import Message
from devices.offer import Offered
from devices.topics import Topics

State = Mapping[str, Any]


def _publishable(topic: str) -> str:
    # A broker drops the connection of a client that publishes to such a topic.
    if topic.startswith("$") or set(topic) & set("+#") or not topic.isprintable():
        raise ValueError("a topic cannot start with '$' or hold '+', '#' or a control character")
    return topic


Topic = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_publishable)]
Word = Annotated[str, Field(min_length=1, max_length=200)]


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
    topics: Topics
    offered: Offered | None = None
    state: State | None = None  # as last remembered


@dataclass(frozen=True, slots=True)
class Outgoing:
    messages: tuple[Message, ...]
    state: State | None = None  # to remember


@dataclass(frozen=True, slots=True)
class Answer:
    """What a message from an appliance means. With no status it answers no command."""

    status: Literal["done", "refused"] | None
    detail: str = ""
    state: State | None = None  # to remember


class Transport(Settings):
    silence: ClassVar[str | None] = None  # what to check when no answer comes; None if none is expected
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

    def obstacle(self, command: str) -> str | None:
        """Why the command cannot be sent as it is set up."""
        return None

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

    def read(self, topic: str, payload: bytes) -> Answer:
        return Answer(None)
