"""The daemon without its HTTP server: camera, recognition, mappings and broker, following the config."""

import gc
import json
import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from daemon.cameras.feed import Feed
from daemon.config import Config, ConfigStore
from daemon.config.reading import Data
from daemon.errors import UserError
from daemon.gestures.known import gesture_files, known_gestures
from daemon.mqtt.session import BrokerSession
from daemon.runtime.journal import Journal
from daemon.runtime.recognition import load_models
from daemon.runtime.stream import EventStream
from daemon.runtime.worker import FrameWorker, WorkerConfig
from daemon.system.memory import release_free_memory, tune_allocator
from pipelines.core.errors import InputError
from pipelines.core.events import Event, Gesture, Held, PassedOver, Sleep, Wake

TICK = 0.1  # seconds between looks at time-outs and states
POLL = 0.25  # seconds between looks at the config file
TIDY = 2.0  # seconds between handing freed memory back
PRACTICE_LEASE = 10.0  # seconds that practice lasts unless it is asked for again
FPS_STEP = 0.2  # the share by which the frame rate must change to be published, to spare Home Assistant's database

log = logging.getLogger(__name__)


class Service:
    """`open_feed` replaces the camera that the config names."""

    def __init__(self, store: ConfigStore, open_feed: Callable[[], Feed] | None = None) -> None:
        config = store.config
        self.store = store
        self.stream = EventStream()
        self.journal = Journal(self.stream)
        self._files = config.recognition.model, gesture_files(config.recognition.model, store.folder)
        self.gestures = known_gestures(config.recognition.model, store.folder)
        orders = WorkerConfig(config, load_models(config, store.folder), config.enabled)
        self.worker = FrameWorker(orders, store.folder, self._on_event, open_feed)
        self.dispatcher = BrokerSession(config, self.gestures, store.path, self.journal.effect, self._on_request)
        self.started = time.monotonic()
        self._requests: dict[str, str] = {}
        self._practice_ends = self._hush_ends = self._next_tidy = 0.0
        self._simulation_ends: float | None = None
        self._fps = 0
        self._lock = threading.RLock()
        self._reporting = threading.Lock()
        self._stopping = threading.Event()
        self._nudge = threading.Event()
        store.on_change = self.apply

    @property
    def config(self) -> Config:
        return self.store.config

    @property
    def enabled(self) -> bool:
        return self.config.enabled

    @property
    def practising(self) -> bool:
        return time.monotonic() < max(self._practice_ends, self._hush_ends)

    def start(self) -> None:
        tune_allocator()
        release_free_memory()
        self._report()
        self.dispatcher.tick()
        self.worker.start()
        # The disk has a thread of its own, so that a slow SD card delays no time-out.
        for name, chore, pause in (("clock", self._tick, self._pause), ("files", self._tend_files, self._await_nudge)):
            threading.Thread(target=self._repeat, args=(chore, pause), name=name, daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        self.dispatcher.report({self.dispatcher.presence.topics.awake: "OFF"})
        self.dispatcher.stop()
        self.worker.stop()

    def apply(self) -> None:
        """Follow the config, and the files behind the gestures, as they are now."""
        with self._lock:
            config, models = self.config, self.worker.orders.models
            files = config.recognition.model, gesture_files(config.recognition.model, self.store.folder)
            if files != self._files:
                self._files = files
                try:
                    models = load_models(config, self.store.folder)
                    self.gestures = known_gestures(config.recognition.model, self.store.folder)
                except (InputError, OSError) as error:
                    log.error("Keeping the gestures as they were: %s", error)
            self.worker.orders = WorkerConfig(config, models, self.enabled)
            self.dispatcher.configure(config, self.gestures)
            if not self.enabled:
                self.dispatcher.sleep()
            self._report()
        self.stream.add("config", problem=self.store.problem)

    def switch(self, enabled: bool) -> None:
        self.store.switch(enabled)

    def practise(self, on: bool) -> None:
        """While practising, gestures are shown and nothing is sent. It lapses, so a closed page cannot leave it on."""
        self._practice_ends = time.monotonic() + PRACTICE_LEASE if on else 0.0

    def hush(self, seconds: float) -> None:
        """Send nothing for a while, as in practice, whoever starts or ends that meanwhile."""
        self._hush_ends = time.monotonic() + seconds

    def follow_files(self) -> None:
        """Once this returns, the gestures in use are those in the files."""
        with self._lock:
            model = self.config.recognition.model
            changed = (model, gesture_files(model, self.store.folder)) != self._files
        if changed:
            self.store.refresh(force=True)  # a mapping may have been waiting for this gesture
            self.apply()
            gc.collect()  # a taught gesture's parts refer to each other, so the old ones do not go by themselves
            release_free_memory()

    def simulate(self, gesture: str) -> None:
        self._simulation_ends = time.monotonic() + self.config.wake.stay_awake
        self._on_gesture(Gesture(time.monotonic(), gesture, 1.0), simulated=True)

    def _on_event(self, event: Event) -> None:
        match event:
            case Gesture():
                self._on_gesture(event, simulated=False)
            case Held() if self.enabled and not self.practising:
                self.dispatcher.held(event.name, time.monotonic() - event.t)
            case PassedOver():
                self.journal.passed_over(event.reason, event.name, event.confidence)
            case Wake() | Sleep():
                self._report()
                self.stream.add("wake" if isinstance(event, Wake) else "sleep")
                if isinstance(event, Sleep):
                    self.dispatcher.sleep()

    def _on_gesture(self, gesture: Gesture, simulated: bool) -> None:
        practice = self.practising
        self.journal.gesture(gesture, simulated, practice)
        if not self.enabled:
            self.journal.passed_over("switched_off", gesture.name, gesture.confidence)
        elif not practice:
            self.dispatcher.gesture(gesture.name, gesture.confidence, time.monotonic() - gesture.t)

    def _on_request(self, topic: str, payload: str) -> None:
        self._requests[topic] = payload  # only the newest counts, so a dragged slider is one write
        self._nudge.set()

    def _repeat(self, chore: Callable[[], None], pause: Callable[[], Any]) -> None:
        failed = False
        while not self._stopping.is_set():
            try:
                chore()
            except Exception:
                log.log(logging.DEBUG if failed else logging.ERROR, "A routine task failed", exc_info=True)
                failed = True
            pause()

    def _pause(self) -> None:
        time.sleep(TICK)

    def _await_nudge(self) -> None:
        self._nudge.wait(POLL)
        self._nudge.clear()

    def _tick(self) -> None:
        self.dispatcher.tick()
        self._report()
        if self._simulation_ends and time.monotonic() > self._simulation_ends:
            self._simulation_ends = None
            if not self.worker.awake:  # else a simulated selection would outlast any sleep
                self.dispatcher.sleep()

    def _tend_files(self) -> None:
        while self._requests:
            self._obey_request(*self._requests.popitem())
        self.store.refresh()
        self.follow_files()
        self.dispatcher.presence.save()
        if time.monotonic() > self._next_tidy:
            self._next_tidy = time.monotonic() + TIDY
            release_free_memory()

    def _obey_request(self, topic: str, payload: str) -> None:
        def set_sensitivity(data: Data, _: Config) -> None:
            data.setdefault("recognition", {})["sensitivity"] = float(payload)

        try:
            if topic == self.dispatcher.presence.topics.set_sensitivity:
                self.store.edit(set_sensitivity)
            elif payload.upper() in ("ON", "OFF"):
                self.switch(payload.upper() == "ON")
        except (UserError, OSError, ValueError) as error:
            log.warning("Cannot save what was asked on %s: %s", topic, error)

    def _report(self) -> None:
        with self._reporting:  # or one thread's older reading could be published after another's newer one
            camera, topics = self.worker.camera.status, self.dispatcher.presence.topics
            if abs(camera.fps - self._fps) > FPS_STEP * self._fps:
                self._fps = round(camera.fps)
            diagnostics = {"camera": camera.state, "light": self.worker.light, "fps": self._fps}
            states = {
                topics.awake: "ON" if self.worker.awake else "OFF",
                topics.enabled: "ON" if self.enabled else "OFF",
                topics.sensitivity: str(self.config.recognition.sensitivity),
                topics.diagnostics: json.dumps(diagnostics),
            }
            self.dispatcher.report(states)
