"""What the routers share."""

from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import BaseModel, Field

from daemon.runtime.service import Service


class FieldProblem(BaseModel):
    path: list[str | int] = Field(description="The keys that lead to the field, in the config or in the request.")
    message: str = Field(description="What is wrong with it, without its name.")


class Refusal(BaseModel):
    detail: str = Field(description="The cause, in words for the user.")
    problems: list[FieldProblem] = Field(default=[], description="The same for each field, where fields are at fault.")


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]


def answers(media_type: str) -> dict[int | str, dict[str, Any]]:
    """`responses=` for a route whose answer is not JSON."""
    return {200: {"content": {media_type: {}}}}
