"""The child lock, undo, and trying the feedback out."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from daemon.api.common import TheService
from daemon.config.models import Section
from daemon.sound.alsa import why_silent

router = APIRouter(prefix="/api", tags=["Household"])


class LockSwitch(Section):
    locked: bool


class Undone(BaseModel):
    devices: list[str] = Field(description="Those that are being put back. The results appear in the history.")


class FeedbackTest(BaseModel):
    sound_problem: str | None = Field(description="Why the machine's own speaker stayed silent, if it did.")


@router.put("/locked")
def switch_lock(service: TheService, body: LockSwitch) -> LockSwitch:
    """Switch the child lock on or off. It lasts through a restart."""
    service.broker.switch_lock(body.locked)
    service.broker.save()
    return body


@router.post("/undo")
def undo(service: TheService) -> Undone:
    """Put back the levels and states that the last gesture changed. 422 with the reason if that cannot be done."""
    return Undone(devices=service.broker.undo())


@router.post("/feedback/test")
def try_feedback(service: TheService) -> FeedbackTest:
    """Send one `done` through every channel."""
    problem = service.why_muted() or why_silent(service.config.feedback.sound_device)
    service.broker.test_feedback()
    return FeedbackTest(sound_problem=problem)
