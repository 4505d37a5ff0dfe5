"""MQTT messages, and the time at which things happen."""

from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

Payload = TypeVar("Payload", bound=BaseModel)


@dataclass(frozen=True, slots=True)
class Message:
    """One that was heard, or one to be published at QoS 0, at once or never."""

    topic: str
    payload: str
    retain: bool = False

    @classmethod
    def of_json(cls, topic: str, content: Any, retain: bool = False) -> "Message":
        return cls(topic, to_json(content).decode(), retain)

    @classmethod
    def clearing(cls, topic: str) -> "Message":
        """Removes what the broker has retained on a topic."""
        return cls(topic, "", retain=True)


@dataclass(frozen=True, slots=True)
class Now:
    """One moment on two clocks, in seconds. Waits use `steady`, because `unix` jumps when a Pi finds the network."""

    steady: float
    unix: float

    def before(self, seconds: float) -> "Now":
        return Now(self.steady - seconds, self.unix - seconds)


def parsed(model: type[Payload], payload: str | bytes | bytearray) -> Payload | None:
    """Anyone on the broker can publish anything, so a payload of the wrong form is simply not for us."""
    try:
        return model.model_validate_json(payload)
    except ValidationError:
        return None
