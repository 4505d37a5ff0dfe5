import time
from itertools import pairwise

import cv2
import pytest

from daemon.cameras import file
from daemon.cameras.drawn import DrawnFeed
from daemon.cameras.file import FileFeed
from pipelines.core.frame import Mount
from pipelines.core.sighting import Sighting
from pipelines.files.recording import write_recording
from tests.rigs.footage import write_avi
from tests.rigs.network_cameras import room
from tests.rigs.support import wait_for
from tests.rigs.watching import next_picture, problem


def write_video(path, levels, fps):
    write_avi(path, [room(level=level) for level in levels], fps)


def play(path, count, monkeypatch):
    """Without the waits, so that the times are exact however busy the machine is."""
    monkeypatch.setattr(file, "sleep_until", lambda t: None)
    monkeypatch.setattr(file, "MAX_BEHIND_S", 60)
    feed = FileFeed(path, Mount())
    feed.open()
    items = [feed.read(False) for _ in range(count)]
    feed.close()
    return items, [b.t - a.t for a, b in pairwise(items)]


def test_a_video_keeps_its_own_speed_and_loops(tmp_path, monkeypatch):
    write_video(tmp_path / "room.avi", [50, 100, 150], fps=10)
    frames, steps = play(tmp_path / "room.avi", 5, monkeypatch)
    assert [round(frame.picture()[:, 100:].mean(), -1) for frame in frames] == [50, 100, 150, 50, 100]
    assert steps == pytest.approx([0.1, 0.1, file.SEAM_S, 0.1], abs=1e-3)


def test_a_long_pause_in_a_recording_does_not_pass_for_a_hung_camera(tmp_path, monkeypatch):
    write_recording(tmp_path / "room.jsonl", [Sighting(100, 640, 480), Sighting(102.5, 640, 480)])
    assert play(tmp_path / "room.jsonl", 4, monkeypatch)[1] == pytest.approx([1, 1, 0.5])


def test_a_photo_is_shown_for_ever_and_no_frame_comes_early(watch, tmp_path):
    cv2.imwrite(str(tmp_path / "room.png"), room())
    camera = watch("room.png")
    assert all(next_picture(camera).t <= time.monotonic() for _ in range(4))


def test_a_file_that_goes_and_comes_back_is_like_a_replugged_camera(watch, tmp_path):
    write_video(tmp_path / "room.avi", [100] * 5, fps=30)
    camera = watch("room.avi")
    next_picture(camera)
    (tmp_path / "room.avi").rename(tmp_path / "away")
    problem(camera, "does not exist")
    (tmp_path / "away").rename(tmp_path / "room.avi")
    wait_for(lambda: camera.status.state == "streaming")


def test_a_file_that_is_no_video_is_named_and_not_quoted(watch, tmp_path):
    (tmp_path / "notes.avi").write_text("private notes\n" * 100)
    assert "private" not in problem(watch("notes.avi"), "notes.avi")


def test_the_drawn_hand_appears_on_request(watch):
    feed = DrawnFeed()
    camera = watch(open_feed=lambda: feed)
    empty = next_picture(camera).picture()
    feed.request(["thumb_up"])
    wait_for(lambda: (next_picture(camera).picture() != empty).mean() > 0.01, "the hand")
