"""The video that `replay --render` writes."""

from contextlib import suppress
from pathlib import Path

import cv2

from daemon.errors import UserError
from pipelines.core.frame import BadFrameError, Frame
from pipelines.core.sighting import Attention, Picture, Sighting
from pipelines.files.overlay import Overlay
from pipelines.loop import Outcome

FPS = 30
MAX_STILL = 1.0  # seconds for which one picture is shown; a longer gap in the input is cut short
CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


class Film:
    """Plays at the inputs' own speed, one input after another, at the size of the first."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in CODECS:
            raise UserError(f"{path}: the name must end in {', '.join(CODECS)}")
        self._path = path
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)
        self._overlay = Overlay()
        self._last: Frame | Sighting | None = None
        self._owed = 0.0  # frames of the film

    def add(self, item: Frame | Sighting, outcome: Outcome, attention: Attention) -> None:
        with suppress(BadFrameError):
            picture = self._overlay.draw(item, outcome.sighting, outcome.events, attention)
            self._show(picture, item.t - self._last.t if self._last else 1 / FPS)
            self._last = item

    def cut(self, outcome: Outcome, attention: Attention) -> None:
        """End one input, lingering on an event that its end has settled."""
        if self._last and outcome.events:
            self._show(self._overlay.draw(self._last, None, outcome.events, attention), MAX_STILL)
        self._overlay, self._last = Overlay(), None

    def close(self) -> None:
        if self._writer:
            self._writer.release()

    def _show(self, picture: Picture, seconds: float) -> None:
        if self._writer is None:
            self._size = picture.shape[1] // 2 * 2, picture.shape[0] // 2 * 2  # the codecs need even sides
            codec = cv2.VideoWriter.fourcc(*CODECS[self._path.suffix.lower()])
            self._writer = cv2.VideoWriter(str(self._path.absolute()), cv2.CAP_FFMPEG, codec, FPS, self._size)
        if not self._writer.isOpened():
            raise UserError(f"{self._path} cannot be written; check that its folder exists")
        self._owed += min(seconds, MAX_STILL) * FPS
        fitted = cv2.resize(picture, self._size)
        while self._owed > 0.5:
            self._writer.write(fitted)
            self._owed -= 1
