"""The thread that takes the camera's frames through the loop."""

import gc
import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from daemon.cameras.camera import Camera
from daemon.cameras.feed import Feed
from daemon.config import Config
from daemon.runtime.recognition import Models, build_loop, recogniser_settings
from daemon.runtime.stream import Observers
from daemon.system.memory import release_free_memory, release_loaded_files
from daemon.system.systemd import Notifier
from pipelines.core.errors import InputError
from pipelines.core.events import Event, Sleep, Wake
from pipelines.core.frame import Frame
from pipelines.core.sighting import Sighting
from pipelines.loop import Loop

WAIT = 0.2  # seconds for a frame, before looking at orders and feeding the watchdog
GAP = 1.5  # seconds without frames after which it sleeps, and a stroke in progress is forgotten
STUCK = 5.0  # seconds without a finished frame after which it is not healthy
VIEWED = 2.0  # seconds after a request for the picture in which somebody is taken to be watching
RETRY = 2.0  # seconds after the loop has failed

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WorkerConfig:
    config: Config
    models: Models
    enabled: bool


class FrameWorker(threading.Thread):
    """Other threads replace `orders` and read the public attributes."""

    def __init__(
        self,
        orders: WorkerConfig,
        folder: Path,
        on_event: Callable[[Event], None],
        open_feed: Callable[[], Feed] | None,
    ) -> None:
        super().__init__(name="worker", daemon=True)
        self.orders = orders
        self.camera = Camera(orders.config.camera, folder, open_feed)
        self.sighting: Sighting | None = None  # the newest
        self.sightings = Observers()  # told of each
        self.follow_all = False  # track every hand at full rate even while asleep, as teaching needs
        self.light = "unknown"
        self.awake = False
        self.commanding: int | None = None  # a hand's id
        self.wake_progress = 0.0
        self.frames = self.looks = 0
        self.busy_seconds = 0.0
        self.problem: str | None = None  # why frames are not being recognised
        self._folder, self._on_event, self._open_feed = folder, on_event, open_feed
        self._obeyed = orders
        self._loop: Loop | None = None
        self._frame: Frame | None = None
        self._last_frame = self._frame_asked_for = -math.inf
        self._stopping = threading.Event()

    @property
    def frame(self) -> Frame | None:
        """The newest, still undecoded unless the loop looked at it."""
        self._frame_asked_for = time.monotonic()
        return self._frame

    @property
    def obeying(self) -> bool:
        """Awake, or in no need of waking."""
        return self.awake or (self.orders.enabled and not self.orders.config.wake.enabled)

    @property
    def seeing(self) -> bool:
        """Whether frames arrive and the loop gets through them."""
        return self.camera.status.state == "streaming" and time.monotonic() - self._last_frame < STUCK

    def stop(self) -> None:
        self._stopping.set()
        self.join(timeout=3)

    def run(self) -> None:
        notifier = Notifier()
        while not self._stopping.is_set():
            notifier.alive()
            try:
                self._turn()
            except Exception as error:  # one bad frame or a missing model must not end months of service
                problem = str(error) if isinstance(error, InputError) else f"it failed ({type(error).__name__})"
                if problem != self.problem:
                    log.error("Recognition: %s", problem, exc_info=not isinstance(error, InputError))
                self.problem = problem
                self._forget()
                self._stopping.wait(RETRY)
        self.camera.stop()

    def _turn(self) -> None:
        self._obey(self.orders)
        if not self._obeyed.enabled:
            self._stopping.wait(WAIT)
        elif (item := self.camera.next(WAIT)) is not None:
            self._step(item)
            self._last_frame = time.monotonic()
            self._nap()
        elif self._loop and time.monotonic() - self._last_frame > GAP:
            self._forget()

    def _nap(self) -> None:
        """In an empty room, being woken for every frame costs as much as the looks do."""
        now = time.monotonic()
        if self._loop and not (self.obeying or self.follow_all) and now - self._frame_asked_for > VIEWED:
            self._stopping.wait(min(self._loop.due - now, WAIT))

    def _obey(self, orders: WorkerConfig) -> None:
        if orders is not self._obeyed:
            old, new, self._obeyed = self._obeyed.config, orders.config, orders
            if new.camera != old.camera or not orders.enabled:
                self.camera.stop()
                self.camera = Camera(new.camera, self._folder, self._open_feed)
                self._forget()
            elif (new.tracking, new.wake.enabled) != (old.tracking, old.wake.enabled):
                self._forget()
            elif self._loop:
                recogniser = self._loop.recogniser
                recogniser.settings = recogniser_settings(new)
                if recogniser.model is not orders.models.kath:
                    release_loaded_files()  # learning has touched much that watching does not need
                recogniser.model, recogniser.poses = orders.models.kath, orders.models.poses
        if orders.enabled:
            self.camera.start()

    def _step(self, item: Frame | Sighting) -> None:
        if self._loop is None:
            gc.collect()  # the networks of the loop before go first, or both sets would be held at once
            release_free_memory()
            release_loaded_files()
            self._loop = build_loop(self._obeyed.config, self._folder, self._obeyed.models, time.perf_counter)
            release_loaded_files()
        began, profile = time.perf_counter(), self._loop.pace.profile
        self._loop.follow_all = self.follow_all
        outcome = self._loop.step(item)
        self.busy_seconds += time.perf_counter() - began
        if self._loop.pace.profile != profile:  # it has loaded other networks
            release_free_memory()
            release_loaded_files()
        self.frames += 1
        self._frame = item if isinstance(item, Frame) else None
        self.light = "unknown" if self._loop.light is None else "too dark" if self._loop.too_dark else "good"
        self.problem = None
        self.wake_progress = self._loop.recogniser.wake_progress
        attention = self._loop.recogniser.attention
        self.commanding = attention.hand
        self.camera.set_awake(attention.awake or self.follow_all)
        for event in outcome.events:
            self._tell(event)
        if outcome.sighting:
            self.looks += 1
            self.sighting = outcome.sighting
            self.sightings.notify(outcome.sighting)

    def _forget(self) -> None:
        """Start afresh at the next frame, so that nothing seen before a break can fire after it."""
        self._loop = self._frame = self.sighting = None
        self.light, self.wake_progress = "unknown", 0.0
        self.camera.set_awake(False)
        if self.awake:
            self._tell(Sleep(time.monotonic()))

    def _tell(self, event: Event) -> None:
        if isinstance(event, Wake | Sleep):
            self.awake = isinstance(event, Wake)
        self._on_event(event)
