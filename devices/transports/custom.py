"""Any topic with any payload."""

import json
from collections.abc import Collection

from pydantic import Field, JsonValue, field_validator

from devices.messages import Message
from devices.offer import Offer
from devices.transports.base import CommandRequest, Outgoing, Settings, Topic, Transport

MAX_PAYLOAD = 16_384  # bytes
MASK = "**********"  # shown in place of a secret, as pydantic does


class Publication(Settings):
    topic: Topic = Field(description="Where to publish")
    payload: str | dict[str, JsonValue] | list[JsonValue] = Field(
        default="", description="Text is sent as it is; a mapping or list is sent as JSON"
    )

    @field_validator("payload")
    @classmethod
    def _is_sendable(cls, payload: JsonValue) -> JsonValue:
        if len(json.dumps(payload, ensure_ascii=False, allow_nan=False).encode()) > MAX_PAYLOAD:
            raise ValueError(f"a payload can have at most {MAX_PAYLOAD} bytes")
        return payload

    @property
    def message(self) -> Message:
        if isinstance(self.payload, str):
            return Message(self.topic, self.payload)
        return Message.of_json(self.topic, self.payload)


class Custom(Transport):
    own_commands = True

    publications: dict[str, Publication]

    @property
    def address(self) -> str:
        return ", ".join(sorted({publication.topic for publication in self.publications.values()}))

    def commands(self, type_name: str) -> Collection[str]:
        return self.publications

    def identity(self, type_name: str, command: str) -> str:
        return repr(self.publications[command].message)

    def obstacle(self, command: str, offer: Offer | None) -> str | None:
        masked = self.publications[command].payload == MASK
        return "its payload was left out of the backup; type it in again" if masked else None

    def encode(self, request: CommandRequest) -> Outgoing:
        return Outgoing(self.publications[request.command].message)
