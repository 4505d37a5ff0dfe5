"""The daemon without its HTTP server: puts the parts together, starts and stops them, and hands them the config."""

import gc
import threading
import time
from collections.abc import Callable

from daemon.cameras.feed import Feed
from daemon.config import Config, ConfigStore
from daemon.gestures.known import GestureInfo
from daemon.mqtt.session import BrokerSession
from daemon.runtime.journal import ConfigChanged, Journal
from daemon.runtime.loaded import LoadedGestures
from daemon.runtime.requests import SettingRequests
from daemon.runtime.router import EventRouter
from daemon.runtime.states import StateReporter
from daemon.runtime.week import WeekHistory
from daemon.runtime.worker import FrameWorker, WorkerConfig
from daemon.sound.speaker import Speaker
from daemon.system.chore import Chore
from daemon.system.memory import release_free_memory, tune_allocator
from devices.feedback import Feedback
from pipelines.core.events import Event, Sleep, Wake

TICK = 0.1  # seconds between looks at time-outs and states
POLL = 0.25  # seconds between looks at the config file
TIDY = 2.0  # seconds between handing freed memory back


class Service:
    """`open_feed` replaces the camera that the config names."""

    def __init__(self, store: ConfigStore, open_feed: Callable[[], Feed] | None = None) -> None:
        self.store = store
        self.started = time.monotonic()
        self.journal = Journal()
        self.feedback = Journal()  # apart, so that a drag's levels push nothing out of the history
        self.week = WeekHistory(store.folder, self.journal)
        self._speaker = Speaker()
        self.loaded = LoadedGestures(store)
        self._requests = SettingRequests(store)
        self.broker = BrokerSession(
            store.config, self.gestures, store.path, self.journal.add, self._on_request, self._on_feedback
        )
        self.router = EventRouter(store, self.journal, self.broker)
        wanted = WorkerConfig(store.config, self.loaded.models)
        self.worker = FrameWorker(wanted, store.folder, self._on_event, open_feed)
        self._states = StateReporter(self.worker, self.broker)
        self._files = Chore("files", self._tend_files, POLL)  # apart, so that a slow SD card delays no time-out
        self._chores = Chore("clock", self._tick, TICK), self._files, Chore("memory", release_free_memory, TIDY)
        self._lock = threading.RLock()
        store.on_change = self._apply

    @property
    def config(self) -> Config:
        return self.store.config

    @property
    def gestures(self) -> dict[str, GestureInfo]:
        return self.loaded.known

    def start(self) -> None:
        tune_allocator()
        self._states.report()
        for thread in (self.worker, self._speaker, *self._chores):
            thread.start()

    def stop(self) -> None:
        for chore in self._chores:
            chore.stop()
        self._speaker.stop()
        self.broker.save()
        self.broker.report({self.broker.presence.topics.awake: "OFF"})
        self.broker.stop()
        self.worker.stop()
        self._follow_week()
        self.week.write()

    def follow_files(self) -> None:
        """Once this returns, the gestures in use are those in the files."""
        with self._lock:
            stale = self.loaded.stale
        if stale:
            self.store.refresh(force=True)  # a mapping may have been waiting for this gesture
            self._apply()
            gc.collect()  # a taught gesture's parts refer to each other, so the old ones do not go by themselves

    def why_muted(self) -> str | None:
        settings = self.config.feedback
        if not (settings.sound and settings.volume):
            return "the sounds are turned off"
        return (
            "these are the quiet hours"
            if (hours := settings.quiet_hours) and hours.covers(self.broker.minute)
            else None
        )

    def _on_feedback(self, feedback: Feedback) -> None:
        if not self.why_muted():
            self._speaker.say(feedback, self.config.feedback.sound_device, self.config.feedback.volume)
        self.feedback.add(feedback)

    def _apply(self) -> None:
        with self._lock:
            self.loaded.refresh()
            config = self.config
            self.worker.wanted = WorkerConfig(config, self.loaded.models)
            self.broker.configure(config, self.gestures)
            if not config.enabled:
                self.broker.sleep()
            self._states.report()
        self.journal.add(ConfigChanged(self.store.problem))

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Wake | Sleep):
            self._states.report()
        self.router.route(event)

    def _on_request(self, topic: str, payload: str) -> None:
        self._requests.add(topic, payload)
        self._files.nudge()

    def _tick(self) -> None:
        self.broker.tick()
        self._states.report()
        self.worker.brief_wakes = self.router.practice.of_waking
        self.router.tick(self.worker.snapshot.awake)

    def _tend_files(self) -> None:
        self._requests.obey()
        self.store.refresh()
        self.follow_files()
        self.broker.save()
        self._follow_week()

    def _follow_week(self) -> None:
        wanted = self.config.history.enabled and not self.router.practice.on
        self.week.follow(wanted, self.worker.snapshot.brightness)
