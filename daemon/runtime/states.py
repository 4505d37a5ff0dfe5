"""The states of the daemon's own entities in Home Assistant."""

import json
import threading

from daemon.mqtt.session import BrokerSession
from daemon.runtime.worker import FrameWorker

FPS_STEP = 0.2  # the share by which the frame rate must change to be published, to spare Home Assistant's database


class StateReporter:
    def __init__(self, worker: FrameWorker, broker: BrokerSession) -> None:
        self._worker, self._broker = worker, broker
        self._fps = 0
        self._lock = threading.Lock()

    def report(self) -> None:
        with self._lock:  # or one thread's older reading could be published after another's newer one
            seen, config, topics = self._worker.snapshot, self._worker.wanted.config, self._broker.presence.topics
            if abs(seen.camera.fps - self._fps) > FPS_STEP * self._fps:
                self._fps = round(seen.camera.fps)
            states = {
                topics.awake: "ON" if seen.awake else "OFF",
                topics.enabled: "ON" if config.enabled else "OFF",
                topics.locked: "ON" if self._broker.locked else "OFF",
                topics.sensitivity: str(config.recognition.sensitivity),
                topics.diagnostics: json.dumps({"camera": seen.camera.state, "light": seen.light, "fps": self._fps}),
            }
            self._broker.report(states)
