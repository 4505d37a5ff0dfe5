"""What the routers share."""

from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import BaseModel, Field

from daemon.runtime.service import Service


class Refusal(BaseModel):
    detail: str = Field(description="The cause, in words for the user.")


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]


def answers(media_type: str) -> dict[int | str, dict[str, Any]]:
    """`responses=` for a route whose answer is not JSON."""
    return {200: {"content": {media_type: {}}}}
