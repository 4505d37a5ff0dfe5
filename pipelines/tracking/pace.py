"""Fitting the work to the machine, from the time that its looks take."""

import os
from collections import deque
from statistics import median
from typing import NamedTuple

from pipelines.tracking.networks import ModelSize, Readers
from pipelines.tracking.settings import TrackingSettings

# Times are seconds for one network call, with its share of the rest of a look.
USUAL_CALL = 0.006  # on a desktop; files are always replayed as if it held
THREADS_CALL = 0.025  # from which a second thread is used, where there are cores for it
LITE_CALL = 0.075  # from which only the lite landmark model is: the full one is too slow for a stroke
FAST_SHARE = 0.3  # of the time that made it change, under which it changes back...
RETRY_TIME = 120.0  # ...after this long
SAMPLES = 5  # looks whose median decides, so that one stall does not
CORES_FOR_THREADS = 4  # with fewer, a second thread would starve the camera and the broker
MAX_LOOK = {True: 0.085, False: 0.2}  # s that a look may take, with a hand to follow and without
MIN_CALLS, MAX_CALLS = 2, 12  # in a look; with one, a lost hand would never get a second try


class Profile(NamedTuple):
    landmarks: ModelSize
    threads: int


def profiles(settings: TrackingSettings) -> list[Profile]:
    """From the most accurate to the fastest."""
    sizes: list[ModelSize] = ["full", "lite"] if settings.model_size == "auto" else [settings.model_size]
    if len(os.sched_getaffinity(0)) < CORES_FOR_THREADS:
        return [Profile(size, 1) for size in sizes]
    return [Profile(sizes[0], 1), *(Profile(size, 2) for size in sizes)]


class Pace:
    def __init__(self, settings: TrackingSettings) -> None:
        self._profiles = profiles(settings)
        self._setting = settings.model_size
        self._step = 0
        self._retry_at = 0.0
        self._times: deque[float] = deque(maxlen=SAMPLES)
        self.call_time = USUAL_CALL

    @property
    def profile(self) -> Profile:
        return self._profiles[self._step]

    @property
    def readers(self) -> Readers:
        """Unless the user has asked for the full model alone, the lite one takes the easy hands from it."""
        return self._setting if self.profile.landmarks == "full" else "lite"

    @property
    def hurried(self) -> bool:
        return MIN_CALLS * self.call_time > MAX_LOOK[True]

    def allowance(self, following: bool) -> int:
        """Network calls in one look."""
        return min(max(int(MAX_LOOK[following] / self.call_time), MIN_CALLS), MAX_CALLS)

    def record(self, now: float, seconds: float, calls: int) -> None:
        """Take in that a look which ended at `now` made that many network calls in that time."""
        self._times.extend([max(seconds, 1e-6) / calls] * min(calls, SAMPLES // 2))
        self.call_time = median(self._times)
        if len(self._times) < SAMPLES:
            return
        if self._step + 1 < len(self._profiles) and self.call_time > self._limit(self._step):
            self._step += 1
        elif self._step and self.call_time < FAST_SHARE * self._limit(self._step - 1) and now > self._retry_at:
            self._step -= 1
        else:
            return
        self._retry_at = now + RETRY_TIME
        self._times.clear()

    def _limit(self, step: int) -> float:
        """The call time from which the next profile is better."""
        return THREADS_CALL if self._profiles[step + 1].landmarks == self._profiles[step].landmarks else LITE_CALL
