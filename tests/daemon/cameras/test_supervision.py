import itertools
import logging
import threading
import time

import pytest

from daemon.cameras import camera as supervision
from daemon.cameras import monitor
from daemon.cameras.feed import Feed
from pipelines.core.frame import Frame
from tests.rigs.network_cameras import empty_room, jpeg, room
from tests.rigs.support import wait_for
from tests.rigs.watching import next_picture, problem


class ScriptedFeed(Feed):
    frozen_after_s = 0.2

    def __init__(self, pictures=None):
        self.pictures = pictures or empty_room()
        self.opened = self.closed = 0
        self.sent = []
        self.numbers = itertools.count()

    def open(self):
        self.opened += 1

    def read(self, awake):
        time.sleep(0.002)
        data = self.pictures(next(self.numbers))
        self.sent.append(Frame.of_jpeg(time.monotonic(), data))
        return self.sent[-1]

    def close(self):
        self.closed += 1


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(monitor, "COMPARE_EVERY_S", 0.02)
    monkeypatch.setattr(monitor, "READ_TIMEOUT_S", 0.2)


def test_a_slow_reader_gets_the_newest_frame_and_no_backlog(watch):
    feed = ScriptedFeed()
    camera = watch(open_feed=lambda: feed)
    wait_for(lambda: len(feed.sent) > 50)
    sent = len(feed.sent)
    assert feed.sent.index(next_picture(camera)) >= sent - 2


def test_a_frame_from_before_a_stall_is_not_handed_out_late(watch, monkeypatch):
    monkeypatch.setattr(supervision, "STALE_S", 0.05)
    resumed, picture = threading.Event(), jpeg(room())
    feed = ScriptedFeed(lambda number: picture if number == 0 or resumed.wait() else None)
    camera = watch(open_feed=lambda: feed)
    wait_for(lambda: camera.status.state == "streaming")
    time.sleep(0.1)
    assert camera.next(0) is None
    resumed.set()


def test_switching_off_releases_the_camera_and_on_takes_it_again(watch):
    feed = ScriptedFeed()
    camera = watch(open_feed=lambda: feed)
    next_picture(camera)
    camera.stop()
    wait_for(lambda: feed.closed == feed.opened)
    assert (camera.status.state, camera.status.ok, camera.next(0)) == ("off", True, None)
    camera.start()
    assert next_picture(camera)


def test_a_read_that_never_returns_is_left_behind_and_the_camera_reopened(watch, monkeypatch):
    monkeypatch.setattr(supervision, "HUNG_READING_S", 0.2)
    released, pictures = threading.Event(), empty_room()
    hanging = ScriptedFeed(lambda number: pictures(number) if number < 3 or released.wait() else None)
    feeds = [hanging]
    camera = watch(open_feed=lambda: feeds.pop() if feeds else ScriptedFeed())
    wait_for(lambda: next_picture(camera) not in hanging.sent)
    assert hanging.closed == 0
    released.set()
    wait_for(lambda: hanging.closed == 1, "the hung feed to be released once it returns")


def test_a_camera_that_always_hangs_does_not_pile_up_threads(watch, monkeypatch):
    monkeypatch.setattr(supervision, "HUNG_OPENING_S", 0.01)
    monkeypatch.setattr(ScriptedFeed, "open_timeout_s", 0)
    released, feeds = threading.Event(), []

    def open_feed():
        feeds.append(ScriptedFeed(lambda _: released.wait() and jpeg(room())))
        return feeds[-1]

    camera = watch(open_feed=open_feed)
    problem(camera, "keeps hanging")
    assert len(feeds) == supervision.MAX_HUNG_THREADS + 1
    released.set()
    assert next_picture(camera)


def test_a_frozen_picture_is_reported_and_reopened_until_it_moves(watch):
    still = jpeg(room())
    feed = ScriptedFeed(lambda _: still)
    camera = watch(open_feed=lambda: feed)
    problem(camera, "frozen")
    wait_for(lambda: feed.opened >= 3)
    assert not camera.status.ok
    feed.pictures = empty_room()
    wait_for(lambda: camera.status.state == "streaming")


def test_a_covered_lens_is_not_taken_for_a_frozen_camera(watch):
    black = jpeg(room(level=-100))
    feed = ScriptedFeed(lambda _: black)
    camera = watch(open_feed=lambda: feed)
    wait_for(lambda: feed.sent and feed.sent[-1].t - feed.sent[0].t > 3 * feed.frozen_after_s)
    assert (camera.status.state, feed.opened) == ("streaming", 1)


def test_damaged_pictures_are_passed_over_and_named_when_nothing_else_comes(watch):
    good = empty_room()
    feed = ScriptedFeed(lambda number: good(number) if number % 2 else b"\xff\xd8 damaged")
    camera = watch(open_feed=lambda: feed)
    assert [next_picture(camera).size for _ in range(10)] == [(320, 240)] * 10
    feed.pictures = lambda _: b"\xff\xd8 damaged"
    problem(camera, "cannot be used")


def test_the_log_never_ends_on_a_fault_that_is_over(watch, caplog):
    feed = ScriptedFeed()
    with caplog.at_level(logging.INFO):
        camera = watch(open_feed=lambda: feed)
        next_picture(camera)
        feed.pictures = lambda _: b"damaged"
        problem(camera, "cannot be used")
        feed.pictures = empty_room()
        wait_for(lambda: camera.status.state == "streaming")
    assert [record.levelname for record in caplog.records] == ["INFO", "WARNING", "INFO"]


def test_a_lasting_fault_is_logged_once_and_without_a_librarys_words(watch, caplog):
    def fail(_):
        raise RuntimeError("cannot open rtsp://me:hunter2@camera.test")

    feed = ScriptedFeed(fail)
    with caplog.at_level(logging.INFO):
        camera = watch(open_feed=lambda: feed)
        wait_for(lambda: feed.opened > 3)
    assert len(caplog.records) == 1
    assert "hunter2" not in caplog.text + camera.status.problem
