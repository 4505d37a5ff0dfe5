"""All that the frame worker shows to other threads."""

import math
import time
from dataclasses import dataclass
from typing import Literal

from daemon.cameras.camera import CameraStatus
from daemon.runtime.seat import Seat, judge_seat
from pipelines.core.frame import Frame
from pipelines.core.sighting import Sighting

STUCK = 5.0  # seconds without a finished frame after which it is not healthy


@dataclass(frozen=True, slots=True)
class LoopTotals:
    frames: int = 0
    looks: int = 0
    busy_seconds: float = 0.0


@dataclass(frozen=True, slots=True)
class Snapshot:
    camera: CameraStatus
    totals: LoopTotals = LoopTotals()
    problem: str | None = None  # why frames are not being recognised
    finished: float = -math.inf  # when the newest frame was done with
    frame: Frame | None = None  # that frame, still undecoded unless the loop looked at it
    sighting: Sighting | None = None  # of the newest look
    light: Literal["unknown", "too dark", "good"] = "unknown"
    brightness: float | None = None  # of the picture, from 0 to 1
    awake: bool = False  # woken by the waking pose
    commanding: int | None = None  # a hand's id
    person: int | None = None  # the id of the body whose turn it is
    wake_progress: float = 0.0

    @property
    def seat(self) -> Seat:
        return judge_seat(self.sighting, self.commanding if self.wake_progress >= 1 else None, self.light == "too dark")

    @property
    def seeing(self) -> bool:
        """Whether frames arrive and the loop gets through them."""
        return self.camera.state == "streaming" and not self.problem and time.monotonic() - self.finished < STUCK
