"""What has happened, and what is happening."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field
from starlette.types import Receive, Scope, Send

from daemon.api.common import TheService, answers
from daemon.api.live import skeleton
from daemon.api.status import status_of
from daemon.runtime.journal import HISTORY_LENGTH
from daemon.runtime.service import Service
from devices.effects import Result

MAX_STREAMS = 32  # clients at once
POLL = 0.05  # seconds; a stream looks for news itself, so that no frame ever waits for a client
HEARTBEAT = 1.0  # seconds; writing is also how a vanished client is noticed

router = APIRouter(prefix="/api", tags=["Events"])


class Happening(BaseModel, extra="allow"):
    id: int
    ts: float = Field(description="Unix seconds.")
    event: str = Field(
        description="wake, sleep, gesture, passed_over, handled, selected, confirmation, command or config."
    )


class _EventResponse(StreamingResponse):
    media_type = "text/event-stream"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        streams = scope["app"].state.streams
        if len(streams) >= MAX_STREAMS:
            raise HTTPException(429, f"the limit of {MAX_STREAMS} event streams is reached; close a page")
        streams.add(self)
        try:
            await super().__call__(scope, receive, send)
        finally:
            streams.remove(self)


@router.get("/history", response_model=list[Happening])
async def history(
    service: TheService, limit: Annotated[int, Query(ge=1, le=HISTORY_LENGTH)] = HISTORY_LENGTH
) -> list[dict[str, Any]]:
    """Recent events, oldest first, with the reason for each gesture passed over and the result of each command."""
    entries = service.journal.since()
    # A result replaces its "pending".
    latest = {entry.event.id if isinstance(entry.event, Result) else entry.id: entry for entry in entries}
    return [entry.as_json() for entry in sorted(latest.values(), key=lambda entry: entry.id)[-limit:]]


@router.get("/events", response_class=Response, responses=answers("text/event-stream"))
async def events(service: TheService, request: Request, live: bool = False) -> Response:
    """Server-sent events, each as in the history. `live` adds `skeleton`, `feedback` and, each second, `status`."""
    return _EventResponse(_news(service, request, live), headers={"X-Accel-Buffering": "no"})


def _message(data: dict[str, Any]) -> str:
    return f"data: {json.dumps(data, separators=(',', ':'))}\n\n"


async def _news(service: Service, request: Request, live: bool) -> AsyncIterator[str]:
    logged_in, last_id = request.app.state.doorkeeper.watch(request), service.journal.last_id
    heartbeat, drawn, last_feedback = 0.0, None, service.feedback.last_id
    while logged_in():
        entries = service.journal.since(last_id)
        last_id = entries[-1].id if entries else last_id
        parts = [_message(entry.as_json()) for entry in entries]
        if live and (feedback := service.feedback.since(last_feedback)):
            last_feedback = feedback[-1].id
            parts += [_message(entry.as_json()) for entry in feedback]
        if entries or time.monotonic() > heartbeat:
            heartbeat = time.monotonic() + HEARTBEAT
            parts.append(_message({"event": "status"} | status_of(service).model_dump()) if live else ":\n\n")
        if live and (now := skeleton(service, service.worker.snapshot)) != drawn:
            drawn = now
            parts.append(_message({"event": "skeleton"} | now))
        if parts:
            yield "".join(parts)
        await asyncio.sleep(POLL)
