"""The thread that takes the camera's frames through the loop."""

import gc
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from daemon.cameras.camera import Camera
from daemon.cameras.feed import Feed
from daemon.config import Config
from daemon.runtime.recognition import Models, build_loop, build_recogniser, recogniser_settings
from daemon.runtime.snapshot import LoopTotals, Snapshot
from daemon.system.memory import release_free_memory
from daemon.system.systemd import Notifier
from pipelines.core.errors import InputError
from pipelines.core.events import Event, Sleep, Wake
from pipelines.core.frame import Frame
from pipelines.core.sighting import Sighting
from pipelines.loop import Loop, Outcome
from pipelines.spotting.recogniser import Recogniser

WAIT = 0.2  # seconds for a frame, before looking at the config and feeding the watchdog
GAP = 1.5  # seconds between frames, or from a frame to its events, after which it sleeps and forgets what was begun
VIEWED = 2.0  # seconds after a request for the picture in which somebody is taken to be watching
BRIEF = 0.3  # seconds beyond the time that waking takes, for which a brief wake lasts
RETRY = 2.0  # seconds after the loop has failed

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WorkerConfig:
    config: Config
    models: Models

    @property
    def always_awake(self) -> bool:
        return self.config.enabled and not self.config.wake.enabled


class FrameWorker(threading.Thread):
    """Other threads set `wanted` and `brief_wakes`, and read `snapshot`. The rest is this thread's alone."""

    def __init__(
        self,
        wanted: WorkerConfig,
        folder: Path,
        on_event: Callable[[Event], None],
        open_feed: Callable[[], Feed] | None,
    ) -> None:
        super().__init__(name="frames", daemon=True)
        self.wanted = self._obeyed = wanted
        self._folder, self._on_event, self._open_feed = folder, on_event, open_feed
        self._camera = Camera(wanted.config.camera, folder, open_feed)
        self.snapshot = Snapshot(self._camera.status)
        self.brief_wakes = False  # sleep once the waking pose has ended, as practising that pose needs
        self._loop: Loop | None = None
        self._recording: list[Sighting] | None = None
        self._viewed = self._used = self._last_t = -math.inf
        self._stopping = threading.Event()

    def viewed(self) -> None:
        """Somebody is watching the picture, so the snapshot should have every frame for a while."""
        self._viewed = time.monotonic()

    def keep_awake(self) -> None:
        """If it is awake, count this moment as use."""
        self._used = time.monotonic()

    @property
    def is_recording(self) -> bool:
        return self._recording is not None

    @contextmanager
    def recording(self) -> Iterator[list[Sighting]]:
        """Meanwhile every hand is tracked at full rate, even asleep, and each look is added to the list."""
        self._recording = sightings = list[Sighting]()
        try:
            yield sightings
        finally:
            self._recording = None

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
                if problem != self.snapshot.problem:
                    log.error("Recognition: %s", problem, exc_info=not isinstance(error, InputError))
                self._forget(problem)
                self._stopping.wait(RETRY)
        self._camera.stop()

    def _turn(self) -> None:
        self._obey(self.wanted)
        if not self._obeyed.config.enabled:
            self._stopping.wait(WAIT)
        elif (item := self._camera.next(WAIT)) is not None:
            self._step(item)
            self._nap()
        elif self._loop and time.monotonic() - self.snapshot.finished > GAP:
            self._forget()
        else:
            self.snapshot = replace(self.snapshot, camera=self._camera.status)

    def _nap(self) -> None:
        """In an empty room, being woken for every frame costs as much as the looks do."""
        now = time.monotonic()
        attentive = self.snapshot.awake or self._obeyed.always_awake or self.is_recording
        if self._loop and not attentive and now - self._viewed > VIEWED:
            self._stopping.wait(min(self._loop.due - now, WAIT))

    def _obey(self, wanted: WorkerConfig) -> None:
        if wanted is not self._obeyed:
            old, new, self._obeyed = self._obeyed.config, wanted.config, wanted
            if new.camera != old.camera or not new.enabled:
                self._camera.stop()
                self._camera = Camera(new.camera, self._folder, self._open_feed)
                self._forget()
            elif (new.tracking, new.wake.enabled) != (old.tracking, old.wake.enabled):
                self._forget()
            elif self._loop:
                recogniser = self._loop.recogniser
                recogniser.settings = recogniser_settings(new)
                recogniser.model = wanted.models.model
        if wanted.config.enabled:
            self._camera.start()

    def _step(self, item: Frame | Sighting) -> None:
        if self._loop is None:
            gc.collect()  # the networks of the loop before go first, or both sets would be held at once
            release_free_memory()
            self._loop = build_loop(self._obeyed.config, self._folder, self._obeyed.models, time.perf_counter)
        elif item.t - self._last_t > GAP:
            self._interrupt(self._loop)
        self._last_t = item.t
        self._time_sleep(self._loop.recogniser)
        began, recording = time.perf_counter(), self._recording
        self._loop.follow_all = recording is not None
        outcome = self._loop.step(item)
        if time.monotonic() - item.t > GAP:
            self._interrupt(self._loop)
            outcome = replace(outcome, events=())
        self._publish(self._loop, item, outcome, time.perf_counter() - began)
        self._camera.set_awake(self._loop.recogniser.attention.awake or self._loop.follow_all)
        for event in outcome.events:
            self._on_event(event)
        if outcome.sighting and recording is not None:
            recording.append(outcome.sighting)

    def _time_sleep(self, recogniser: Recogniser) -> None:
        wake = self._obeyed.config.wake
        stay_awake = wake.hold + BRIEF if self.brief_wakes else wake.stay_awake
        if recogniser.settings.stay_awake != stay_awake:
            recogniser.settings = replace(recogniser.settings, stay_awake=stay_awake)
        recogniser.keep_awake(self._used)

    def _publish(self, loop: Loop, item: Frame | Sighting, outcome: Outcome, seconds: float) -> None:
        before, totals = self.snapshot, self.snapshot.totals
        changes = [isinstance(event, Wake) for event in outcome.events if isinstance(event, Wake | Sleep)]
        self.snapshot = Snapshot(
            camera=self._camera.status,
            totals=LoopTotals(totals.frames + 1, totals.looks + bool(outcome.sighting), totals.busy_seconds + seconds),
            finished=time.monotonic(),
            frame=item if isinstance(item, Frame) else None,
            sighting=outcome.sighting or before.sighting,
            light="unknown" if loop.light is None else "too dark" if loop.too_dark else "good",
            brightness=None if loop.light is None else round(float(loop.light), 3),
            awake=changes[-1] if changes else before.awake,
            commanding=loop.recogniser.attention.hand,
            person=loop.recogniser.attention.person,
            wake_progress=loop.recogniser.wake_progress,
        )

    def _interrupt(self, loop: Loop) -> None:
        """Nobody knows what the hand did during a stall, and whoever made a gesture before it has given up."""
        loop.recogniser = build_recogniser(self._obeyed.config, self._obeyed.models)
        self._sleep(replace(self.snapshot, awake=False))

    def _forget(self, problem: str | None = None) -> None:
        """Start afresh at the next frame, so that nothing seen before a break can fire after it."""
        self._loop = None
        self._sleep(Snapshot(self._camera.status, self.snapshot.totals, problem, self.snapshot.finished))

    def _sleep(self, snapshot: Snapshot) -> None:
        was_awake, self.snapshot = self.snapshot.awake, snapshot
        self._camera.set_awake(False)
        if was_awake:
            self._on_event(Sleep(time.monotonic()))
