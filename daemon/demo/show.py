"""Keeps the drawn hand performing, by itself until someone asks it for a gesture."""

import itertools
import threading
import time
from collections import deque

from daemon.cameras.drawn import DrawnFeed
from daemon.config import ConfigStore
from daemon.errors import UserError
from daemon.runtime.service import Service
from pipelines.core.vocabulary import POSES
from pipelines.synthetic.performer import Waking

# The levels and the vacuum end about where they began, so it can go on for ever. None waits until it has slept.
PROGRAMME = (
    *("drag_vertical", "pad_right", "pad_ok", None),
    *("two", "drag_vertical", "three", "thumb_up", None),
    *("drag_down", "ok", "two", "drag_down", "three", "thumb_down", None),
)
LOOK = 0.05  # seconds between looks at whether the hand is free
SPARE = 0.4  # seconds for which the waking pose is held beyond what the config asks
MAX_WAITING = 8  # requests


class Show:
    def __init__(self, store: ConfigStore) -> None:
        self.autoplay = True
        self._store = store
        self._feed = DrawnFeed()
        self._requests: deque[str] = deque(maxlen=MAX_WAITING)

    @property
    def busy(self) -> bool:
        return bool(self._requests) or self._feed.busy

    @property
    def _can_wake(self) -> bool:
        return not self._store.config.wake.enabled or self._store.config.wake.gesture in POSES

    def open_feed(self) -> DrawnFeed:
        """The daemon asks again whenever the camera's settings have changed."""
        self._feed.mount = self._store.config.camera.mount
        return self._feed

    def request(self, gesture: str) -> None:
        if not self._can_wake:
            raise UserError("the drawn hand cannot make a waking pose that you taught; choose a built-in one")
        self.autoplay = False
        self._requests.append(gesture)

    def start(self, service: Service) -> None:
        threading.Thread(target=self._play, args=(service,), name="show", daemon=True).start()

    def _play(self, service: Service) -> None:
        programme = itertools.cycle(PROGRAMME)
        upcoming = next(programme)
        while True:
            if self.busy:  # the hand takes seconds to get there, and a selection must last until it has
                service.worker.keep_awake()
            time.sleep(LOOK)
            if self._feed.busy or service.broker.controller.offer is None or not self._can_wake:
                continue
            awake = service.worker.snapshot.awake
            if self._requests:
                self._perform(self._requests[0], awake)
                self._requests.popleft()  # only now, so that `busy` has no gap
            elif self.autoplay and not service.router.practice.on:
                if upcoming:
                    self._perform(upcoming, awake)
                elif awake:
                    continue
                upcoming = next(programme)

    def _perform(self, gesture: str, awake: bool) -> None:
        """Like a person, it shows the waking pose only when that is needed."""
        wake = self._store.config.wake
        if awake or not wake.enabled:
            self._feed.request([gesture])
        else:
            self._feed.request([] if gesture == wake.gesture else [gesture], Waking(wake.gesture, wake.hold + SPARE))
