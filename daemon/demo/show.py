"""Keeps the drawn hand performing, by itself until someone asks it for a gesture."""

import itertools
import threading
import time
from collections import deque

from daemon.cameras.drawn import DrawnFeed
from daemon.runtime.journal import JournalEvent, Recognised, Woke
from daemon.runtime.service import Service

# Volume, temperature and vacuum end where they began, so it can go on for ever. None waits until it has slept.
PROGRAMME = (
    *("thumb_up", "circle_cw", "ok", None),
    *("one", "swipe_right", None),
    *("thumb_down", "circle_ccw", "three", "swipe_down", None),
)
LOOK = 0.05  # seconds between looks at whether the hand is free
LEAD = 2.5  # seconds from the hand's first move until its gesture is recognised, at most
MAX_WAITING = 8  # requests


class Show:
    def __init__(self) -> None:
        self.feed = DrawnFeed()
        self.autoplay = True
        self._requests: deque[str] = deque(maxlen=MAX_WAITING)
        self._used = 0.0  # when the daemon last woke or saw a gesture

    @property
    def busy(self) -> bool:
        return bool(self._requests) or self.feed.busy

    def request(self, gesture: str) -> None:
        self.autoplay = False
        self._requests.append(gesture)

    def start(self, service: Service) -> None:
        service.journal.observers.append(self._note)
        threading.Thread(target=self._play, args=(service,), name="show", daemon=True).start()

    def _note(self, event: JournalEvent) -> None:
        if isinstance(event, Woke | Recognised):
            self._used = time.monotonic()

    def _play(self, service: Service) -> None:
        programme = itertools.cycle(PROGRAMME)
        upcoming = next(programme)
        while True:
            time.sleep(LOOK)
            if self.feed.busy or service.dispatcher.controller.offer is None:
                continue
            if self._requests:
                self._perform(self._requests[0], service)
                self._requests.popleft()  # only now, so that `busy` has no gap
            elif self.autoplay and not service.router.practising:
                if upcoming:
                    self._perform(upcoming, service)
                elif service.config.wake.enabled and service.worker.snapshot.awake:
                    continue
                upcoming = next(programme)

    def _perform(self, gesture: str, service: Service) -> None:
        """Like a person, it shows the waking palm only when that is needed."""
        wake = service.config.wake
        still_awake = service.worker.snapshot.awake and time.monotonic() - self._used + LEAD < wake.stay_awake
        self.feed.request(gesture, wake=wake.enabled and not still_awake)
