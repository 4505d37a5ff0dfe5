"""The opt-in week of history."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, Field

from daemon.api.common import TheService, answers
from daemon.api.teaching import TheLibrary
from daemon.gestures.clips import pack, unpack
from daemon.runtime.service import Service
from daemon.runtime.week import Attempt
from devices.errors import nearest
from pipelines.core.sighting import Sighting
from pipelines.core.vocabulary import STEERING
from pipelines.files.recording import recording_lines

router = APIRouter(prefix="/api/week", tags=["Events"])


class GestureScore(BaseModel):
    gesture: str
    hits: int
    misses: int


class Week(BaseModel):
    scores: list[GestureScore] = Field(description="The most used gesture first.")
    failures: list[Attempt] = Field(description="What was missed or came to nothing, newest first.")
    more: bool = Field(description="There are older ones: ask again with `before`.")


class MeantGesture(BaseModel, extra="forbid"):
    gesture: str


def _sightings(service: Service, attempt_id: str) -> list[Sighting]:
    if not (skeleton := service.week.skeleton(attempt_id)):
        raise HTTPException(404, "the week's history has no skeleton with that id")
    return unpack(skeleton, "that near miss")


@router.get("")
def week(
    service: TheService,
    limit: Annotated[int, Query(ge=1, le=100_000)] = 100,
    before: Annotated[float | None, Query(description="Unix seconds. Only failures older than that.")] = None,
) -> Week:
    """Hits and misses for each gesture, and why each failure failed. It is kept only with `history.enabled`."""
    attempts = service.week.attempts()
    counts = Counter((it.gesture, it.outcome) for it in attempts)
    used = Counter(it.gesture for it in attempts if it.gesture and it.outcome != "unused")
    scores = [
        GestureScore(gesture=name, hits=counts[name, "hit"], misses=counts[name, "miss"])
        for name, _ in used.most_common()
    ]
    failures = [it for it in reversed(attempts) if it.outcome != "hit" and (before is None or it.ts < before)]
    return Week(scores=scores, failures=failures[:limit], more=len(failures) > limit)


@router.delete("", status_code=204)
def clear_week(service: TheService) -> None:
    """Delete all of it."""
    service.week.clear()


@router.get("/{attempt_id}/skeleton", response_class=Response, responses=answers("application/jsonl"))
def get_skeleton(service: TheService, attempt_id: str) -> Response:
    """A near miss, as a recording."""
    return Response("".join(recording_lines(_sightings(service, attempt_id))), media_type="application/jsonl")


@router.post("/{attempt_id}/example", status_code=204)
def make_example(service: TheService, library: TheLibrary, attempt_id: str, meant: MeantGesture) -> None:
    """Say which gesture a near miss was meant to be. It becomes an example of that gesture."""
    sightings, name = _sightings(service, attempt_id), library.spelled(meant.gesture)
    if name not in service.gestures or name in STEERING:
        teachable = [name for name in service.gestures if name not in STEERING]
        raise HTTPException(422, f"'{name}' is not a gesture that takes examples{nearest(name, teachable)}")
    held = service.gestures[name].held
    library.add(name, [pack(sightings, "that near miss")], kind="pose" if held else "motion")
    service.follow_files()
