"""Each gesture as a short animation, for the page's guide."""

from typing import Any

import numpy as np
from fastapi import APIRouter, HTTPException
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from daemon.api.common import TheService
from daemon.gestures.learning import lesson_of
from daemon.gestures.library import Library
from devices.errors import nearest
from pipelines.classifiers.taught.gesture import TaughtGesture
from pipelines.core.vocabulary import GESTURES, POSES, STEERING

FPS = 20
SEED = 1  # one at which each shape is made in its most usual way
FORMING = 0.4  # seconds in which a relaxed hand takes up a pose

router = APIRouter(prefix="/api", tags=["Gestures and mappings"])


class Animation(BaseModel):
    fps: float
    frames: list[list[tuple[float, float, float]]] = Field(
        description="The hand's 21 joints as an unmirrored camera sees them, fitted into a square from 0 to 1."
    )


def _drawn(name: str) -> NDArray[Any]:
    from pipelines.synthetic import joints, movement, performer, shapes

    rng = np.random.default_rng(SEED)
    # The palm's middle is on the camera's axis, so that a push only grows. A ring shows only from the side.
    postures = performer.stroke(name, rng) + movement.posture(y=0.9, twist=55 if name == "ok" else 0)
    if name in POSES:
        postures = movement.glide(shapes.shaped("relaxed", rng, postures[0]), postures[0], FORMING, rng)
    last_first = postures[:: -movement.RATE // FPS]  # so that the final posture is among those kept
    return joints.project(joints.landmarks(last_first[::-1]), performer.DISTANCE)


def _taught(lesson: TaughtGesture) -> NDArray[Any]:
    """The first example without the hand's arrival and departure, at an even rate."""
    track, example = lesson.shots[0].track, lesson.examples[0]
    span = example.steps.t[lesson.held[0]] if lesson.held else example.stroke.steps.t[example.stroke.core]
    times = np.arange(span[0], span[-1] + 1 / FPS, 1 / FPS)
    return np.apply_along_axis(lambda at: np.interp(times, track.t[track.seen], at), 0, track.points[track.seen])


def _fitted(frames: NDArray[Any]) -> Animation:
    low, high = frames.min(axis=(0, 1)), frames.max(axis=(0, 1))
    fitted = (frames - (low + high) / 2) / max((high - low)[:2].max(), 1e-6) + 0.5
    return Animation(fps=FPS, frames=fitted.astype(float).round(3).tolist())


@router.get("/animation")
def animation(service: TheService, gesture: str) -> Animation:
    """The drawn hand making a built-in gesture, or the first example of a taught one."""
    if gesture in GESTURES or gesture in STEERING:
        return _fitted(_drawn(gesture))
    library = Library(service.store.folder)
    for entry in library.entries:
        if entry.name == gesture and (lesson := lesson_of(library.folder, entry)).shots:
            return _fitted(_taught(lesson))
    raise HTTPException(404, f"there is no animation of '{gesture[:60]}'{nearest(gesture, GESTURES)}")
