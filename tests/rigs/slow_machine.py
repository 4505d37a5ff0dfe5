"""A slow machine with a live camera, on a clock of its own, so that nothing really waits."""

import time
from bisect import bisect_right
from unittest.mock import patch

from pipelines.loop import Loop
from pipelines.tracking.networks import Network


class SlowMachine:
    """Each network call takes `slowdown` times its CPU time, or else exactly `seconds`."""

    def __init__(self, recogniser, *, slowdown=1.0, seconds=None):
        self.now = 0.0
        self.lags = []  # from each frame that was looked at to the end of that look
        self._slowdown, self._seconds = slowdown, seconds
        self.loop = Loop(recogniser, timer=lambda: self.now)

    def watch(self, frames):
        """Each event with the time at which it came out. The camera always gives its newest frame."""
        run, times, taken = Network.run, [frame.t for frame in frames], -1
        in_networks = 0.0

        def slowed(network, picture):
            nonlocal in_networks
            began = time.process_time()
            result = run(network, picture)
            cost = time.process_time() - began
            in_networks += cost
            self.now += self._seconds or cost * self._slowdown
            return result

        self.now = times[0]
        with patch.object(Network, "run", slowed):
            while (taken := max(taken + 1, bisect_right(times, self.now) - 1)) < len(frames):
                frame = frames[taken].at(times[taken])
                self.now = max(self.now, frame.t)
                in_networks, began = 0.0, time.process_time()
                outcome = self.loop.step(frame)
                self.now += 0 if self._seconds else time.process_time() - began - in_networks
                if outcome.sighting:
                    self.lags.append(self.now - frame.t)
                yield from ((self.now, event) for event in outcome.events)
