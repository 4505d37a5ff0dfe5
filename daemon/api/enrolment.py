"""Learning how the household makes the built-in gestures."""

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from daemon.api.common import TheService
from daemon.api.teaching import TheLibrary, capture
from daemon.gestures.clips import pack
from daemon.gestures.tries import Try, judge_try
from daemon.runtime.recognition import recogniser_settings
from pipelines.classifiers.taught.trimming import LONGEST
from pipelines.core.vocabulary import GESTURES

router = APIRouter(prefix="/api", tags=["Teaching"])


class TryRequest(BaseModel, extra="forbid"):
    gesture: str = Field(description="A built-in motion or pose.")
    seconds: float = Field(default=2.5, ge=1, le=LONGEST)


@router.post("/enrolment")
async def try_gesture(service: TheService, library: TheLibrary, asked: TryRequest, request: Request) -> Try:
    """Watch one try at a gesture, starting now, and keep it as an example if it is a fair one. No command is sent."""
    if asked.gesture not in GESTURES:
        raise HTTPException(422, f"'{asked.gesture[:60]}' is not a built-in motion or pose")
    clip = await capture(service, asked.seconds, request)

    def learn() -> Try:
        made = judge_try(asked.gesture, clip, service.loaded.models.model, recogniser_settings(service.config))
        if made.learnt:
            library.add(asked.gesture, [pack(clip, "the recording")])
            service.follow_files()
        return made

    return await run_in_threadpool(learn)
