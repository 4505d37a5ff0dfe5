"""Stalls and sleep. The worker's turns are taken by hand, on a clock that the test sets."""

import signal
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from daemon.config import load_config
from daemon.runtime import worker as worker_module
from daemon.runtime.recognition import load_models
from daemon.runtime.worker import FrameWorker, WorkerConfig
from pipelines.core.events import Gesture, PassedOver, Sleep, Wake
from pipelines.core.sighting import Sighting
from pipelines.files.recording import write_recording
from pipelines.synthetic.performer import perform
from tests.rigs.daemon import Daemon
from tests.rigs.signs import joined
from tests.rigs.support import wait_for


@pytest.fixture
def play(tmp_path, monkeypatch):
    """The events of sightings, each of which reaches the worker `late(sighting)` seconds after it was taken."""
    clock = SimpleNamespace(monotonic=lambda: clock.now, perf_counter=time.perf_counter, now=0.0)
    monkeypatch.setattr(worker_module, "time", clock)

    def events(sightings, wake=True, late=lambda _: 0.0, brief_wakes=False):
        config, told = load_config(None), []
        config = config.model_copy(update={"wake": config.wake.model_copy(update={"enabled": wake})})
        worker = FrameWorker(WorkerConfig(config, load_models(config, tmp_path)), tmp_path, told.append, None)
        worker.brief_wakes = brief_wakes
        for sighting in sightings:
            clock.now = sighting.t + late(sighting)
            worker._step(sighting)
        return told

    return events


def fired(events):
    return [event for event in events if isinstance(event, Gesture)]


@pytest.mark.parametrize("wake", [True, False])
@pytest.mark.parametrize("gesture", ["fist", "thumb_up", "swipe_left"])
def test_a_gesture_that_a_stall_cut_short_never_fires(play, gesture, wake):
    clip = perform([gesture], wake=wake, fps=15)
    [whole] = fired(play(clip, wake))
    before = [sighting for sighting in clip if sighting.t < whole.t - 0.1]
    for seconds in (2, 6):
        empty_room = [Sighting(whole.t + seconds + look / 15, 640, 480) for look in range(30)]
        still_there = [replace(sighting, t=sighting.t + seconds) for sighting in clip[len(before) :][:3]]
        for after in (empty_room, still_there):
            seen = [type(event) for event in play(before + after, wake) if not isinstance(event, PassedOver)]
            assert seen == ([Wake, Sleep] if wake else []), seconds


def test_a_frame_that_a_stall_held_up_gives_no_gesture(play):
    clip = perform(["thumb_up"], fps=15)
    [whole] = fired(play(clip))
    assert fired(play(clip, late=lambda sighting: 6.0 * (sighting.t == whole.t))) == []


def test_a_slow_camera_is_no_stall(play):
    assert [event.name for event in fired(play(perform(["thumb_up"], fps=4)))] == ["thumb_up"]


def test_each_try_at_the_waking_pose_counts_once_while_that_is_practised(play):
    tries = joined(*[perform([], fps=15)] * 3, perform(["palm"], wake=False, fps=15))
    events = play(tries, brief_wakes=True)
    assert sum(isinstance(event, Wake) for event in events) == 4
    assert not fired(events)


def test_a_process_stopped_during_a_held_fist_sends_nothing_when_it_resumes(tmp_path, broker, listener):
    """The camera shows the fist until it could fire on being lowered, and then an empty room."""
    fist = perform(["fist"], fps=15)
    held = [sighting for sighting in fist if sighting.t < 4.3]
    write_recording(source := tmp_path / "fist.jsonl", held + [Sighting(4.3 + n / 15, 640, 480) for n in range(900)])
    tv = {"tv": {"type": "tv", "entity_id": "media_player.tv"}}
    mappings = [{"gesture": "fist", "device": "tv", "command": "power"}]
    with Daemon(tmp_path / "d", broker.port, camera={"source": source}, devices=tv, mappings=mappings) as daemon:

        def looks():
            return daemon.api.get("/api/diagnostics").json()["loop"]["looks"]

        with daemon.api.stream("GET", "/api/events?live=true") as stream:
            lines = stream.iter_lines()
            for awaited in ('"event":"wake"', '"hands":[]', '"points"', '"hands":[]'):  # up, down, and up again
                next(line for line in lines if awaited in line)
            daemon.process.send_signal(signal.SIGSTOP)
        stopped = time.time()
        time.sleep(2)  # the stall itself
        daemon.process.send_signal(signal.SIGCONT)
        resumed = looks()
        wait_for(lambda: looks() > resumed + 5)
        assert not [event for event in daemon.history("command") if event["ts"] > stopped]
        assert daemon.history("sleep")
