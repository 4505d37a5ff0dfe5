import subprocess
import sys
from contextlib import ExitStack
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from daemon.cameras import http, network, rtsp
from daemon.cameras.feed import CameraError
from daemon.cameras.mjpeg import JpegSplitter
from pipelines.core.frame import Frame
from tests.rigs.network_cameras import H264Camera, MjpegCamera, RtspCamera, empty_room, h264, jpeg, room
from tests.rigs.support import wait_for
from tests.rigs.watching import next_picture, problem

either = pytest.mark.parametrize("kind", [MjpegCamera, RtspCamera])


@either
@pytest.mark.parametrize("digest", [False, True])
def test_a_password_with_punctuation_logs_in_as_it_was_pasted(watch, kind, digest):
    with kind(login=("admin", "p@ss/w#rd"), digest=digest) as server:
        picture = next_picture(watch(server.url("admin:p@ss/w#rd@"))).picture()
    assert picture.shape == (240, 320, 3)
    assert np.abs(picture.astype(int) - room()).mean() < 8


@either
def test_a_wrong_password_is_named_and_shows_nowhere(watch, kind, caplog):
    with kind(login=("admin", "right")) as server:
        camera = watch(server.url("admin:hunter2@"))
        problem(camera, "password")
    assert "hunter2" not in f"{camera.status} {caplog.text}"


@either
def test_a_stream_that_hangs_is_noticed_and_reopened(watch, kind, monkeypatch):
    for module in (http, rtsp):
        monkeypatch.setattr(module, "READ_TIMEOUT_S", 1)
    monkeypatch.setattr(network, "ANOTHER_TRY_S", 0.3)
    with kind() as server:
        camera = watch(server.url())
        next_picture(camera)
        server.stall()
        wait_for(lambda: camera.status.state == "failed")
        server.recover()
        assert next_picture(camera)
        assert server.streams_opened >= 2


@either
def test_a_camera_that_is_switched_on_later_is_picked_up(watch, kind):
    server = kind()
    camera = watch(server.url())
    problem(camera, "Connection refused")
    with server:
        assert next_picture(camera)
        camera.stop()
        wait_for(lambda: server.watchers == 0, "the stream to be released")


@either
def test_a_change_of_size_comes_through(watch, kind):
    with kind() as server:
        camera = watch(server.url())
        next_picture(camera)
        server.pictures = empty_room((480, 272))
        wait_for(lambda: next_picture(camera).size == (480, 272))


@pytest.mark.parametrize(
    "offers",
    [
        ["algorithm=SHA-256"],
        ['algorithm=SHA-256, qop="auth"', 'algorithm=MD5, qop="auth"'],
        ["algorithm=SHA-512-256", "algorithm=MD5"],
        ["algorithm=md5"],
        ['qop="auth-int, auth",'],
    ],
    ids=" / ".join,
)
def test_each_kind_of_digest_logs_in(watch, offers):
    with MjpegCamera(login=("admin", "pw"), digest=offers) as server:
        assert next_picture(watch(server.url("admin:pw@") + "?size=1"))


def test_an_unknown_digest_is_named_and_the_password_stays_off_the_network(watch):
    with MjpegCamera(login=("admin", "pw"), digest=["algorithm=SHA-512-256"]) as server:
        problem(watch(server.url("admin:pw@")), "kind of Digest login")
    assert "authorization" not in str(server.requests).lower()


@either
def test_an_at_sign_in_the_query_calls_nobody_else(watch, kind):
    with kind(login=("admin", "pw")) as server, kind() as other:
        assert next_picture(watch(f"{server.url('admin:pw@')}?account=me@{other.url().partition('//')[2]}"))
    assert other.requests == []


def test_cameras_that_are_slow_to_start_are_waited_for(watch):
    key, *others = h264((320, 240))
    late_key = H264Camera(lambda number: key if number % 90 == 89 else others[number % 4], fps=10)  # after 9 s
    with ExitStack() as stack:
        servers = [stack.enter_context(each) for each in (RtspCamera(starts_s=7), MjpegCamera(starts_s=4.5), late_key)]
        cameras = [watch(server.url()) for server in servers]
        assert [next_picture(camera).size for camera in cameras] == [(320, 240)] * 3
        wait_for(lambda: servers[1].streams_opened == 2 and servers[1].watchers == 1, "the spare connection to close")


@either
def test_silence_is_not_blamed_on_the_password(watch, kind, monkeypatch):
    monkeypatch.setattr(network.NetworkFeed, "open_timeout_s", 0.3)
    with kind(starts_s=60) as server:
        assert "password" not in problem(watch(server.url()), "sent no picture")


def test_a_camera_that_is_switched_off_while_it_starts_is_not_called_again(watch):
    with MjpegCamera(starts_s=60) as server:
        camera = watch(server.url())
        capture = wait_for(lambda: server.requests and camera._capture)
        camera.stop()
        capture.join(10)
        assert not capture.is_alive()


@pytest.mark.parametrize("over_tcp", ["461 Unsupported Transport", "400 Bad Request", "200 OK"])
def test_a_camera_that_streams_over_udp_alone_works(watch, over_tcp, monkeypatch):
    monkeypatch.setattr(network, "ANOTHER_TRY_S", 0.3)
    with RtspCamera(over_tcp=over_tcp) as server:
        assert np.abs(next_picture(watch(server.url())).picture().astype(int) - room()).mean() < 8


def test_h264_that_changes_size_is_not_stretched(watch):
    narrow = h264((320, 240))
    with H264Camera(lambda number: narrow[number % 5]) as server:
        camera = watch(server.url())
        assert next_picture(camera).picture().shape == (240, 320, 3)
        wide = h264((480, 272))
        server.pictures = lambda number: wide[number % 5]
        wait_for(lambda: next_picture(camera).picture().shape == (272, 480, 3))
        assert server.streams_opened == 1


def test_the_pixel_aspect_that_a_stream_states_is_undone(watch):
    frames = h264((160, 240), pixel_aspect=Fraction(2))
    with H264Camera(lambda number: frames[number % 5]) as server:
        assert next_picture(watch(server.url())).picture().shape == (240, 320, 3)


@either
@pytest.mark.parametrize(
    ("size", "aspect", "seen"),
    [((352, 288), "auto", (512, 288)), ((352, 288), "square", (352, 288)), ((320, 240), "16:9", (427, 240))],
)
def test_a_squeezed_sub_stream_gets_its_true_shape(watch, kind, size, aspect, seen):
    with kind(empty_room(size)) as server:
        frame = next_picture(watch(server.url(), aspect=aspect))
    assert frame.size == frame.picture().shape[1::-1] == seen


def test_pictures_without_an_end_marker_are_used(watch):
    with MjpegCamera(lambda number: jpeg(room(number % 7))[:-2]) as server:
        assert np.abs(next_picture(watch(server.url())).picture().astype(int) - room()).mean() < 8


EXITS_WHILE_OPENING = """
import sys, time
from pathlib import Path
from daemon.cameras.camera import Camera
from daemon.cameras.settings import CameraSettings
for _ in range(12):  # so that the exit finds them at every stage of opening
    Camera(CameraSettings(source=sys.argv[1]), Path()).start()
    time.sleep(0.08)
"""


def test_an_exit_while_rtsp_cameras_are_opening_is_clean():
    with RtspCamera(starts_s=0.3) as server:
        assert subprocess.run([sys.executable, "-c", EXITS_WHILE_OPENING, server.url()]).returncode == 0
        assert server.requests


def timely(monkeypatch, waits_s, decodes_s):
    """A stream whose clock says 30 pictures a second, on simulated time. How late each picture that passes is."""
    clock = SimpleNamespace(wall=0.0, cpu=0.0)

    def frames():
        for number in range(300):
            clock.wall, clock.cpu = clock.wall + waits_s + decodes_s, clock.cpu + decodes_s
            yield Frame.of_picture(number / 30, None)

    monkeypatch.setattr(rtsp, "time", SimpleNamespace(monotonic=lambda: clock.wall, thread_time=lambda: clock.cpu))
    return (clock.wall - frame.t for frame in rtsp.timely(frames()))


def test_a_stream_that_decodes_too_slowly_gives_no_late_picture_and_says_so(monkeypatch):
    delays = []
    with pytest.raises(CameraError, match="falling behind"):
        delays.extend(timely(monkeypatch, waits_s=0, decodes_s=0.05))
    assert 0.9 < max(delays) < 1.1


def test_a_camera_whose_clock_runs_slow_is_not_taken_to_be_behind(monkeypatch):
    assert len(list(timely(monkeypatch, waits_s=0.09, decodes_s=0.01))) == 300


@pytest.mark.parametrize(
    ("kind", "path", "words"),
    [(MjpegCamera, "/", "text/html, not an MJPEG"), (MjpegCamera, "/wrong", "404"), (RtspCamera, "/wrong", "no such")],
)
def test_an_address_that_is_not_the_stream_is_explained(watch, kind, path, words):
    with kind() as server:
        assert "path" in problem(watch(server.url().replace("/stream", path)), words)


def test_the_mount_is_undone(watch):
    with MjpegCamera() as server:
        picture = next_picture(watch(server.url(), rotation=90, mirrored=True)).picture()
    assert np.abs(picture.astype(int) - cv2.flip(np.rot90(room(), -1), 1)).mean() < 8


SMALL = [jpeg(room(seed, (16, 16))) for seed in range(3)]
WITH_THUMBNAIL = SMALL[0][:2] + b"\xff\xe1" + (len(SMALL[1]) + 2).to_bytes(2) + SMALL[1] + SMALL[0][2:]


@given(
    st.lists(st.sampled_from([*SMALL, WITH_THUMBNAIL]), min_size=1, max_size=4),
    st.sampled_from([b"", b"\r\n--frame\r\n\r\n", b"\xff\xd9\xff"]),
    st.integers(1, 3000),
)
def test_whole_pictures_are_cut_from_any_stream(pictures, between, chunk):
    stream = between + between.join(pictures)
    chunks = iter([stream[at : at + chunk] for at in range(0, len(stream), chunk)])
    splitter = JpegSplitter(partial(next, chunks, b""))
    assert [splitter.next() for _ in pictures] == pictures
    with pytest.raises(CameraError, match="ended"):
        splitter.next()


def test_a_picture_that_was_cut_short_does_not_spoil_the_next():
    splitter = JpegSplitter(partial(next, iter([SMALL[0][:-9] + SMALL[1]]), b""))
    assert [splitter.next(), splitter.next()] == [SMALL[0][:-9], SMALL[1]]


@pytest.mark.parametrize("endless", [b"\0" * 65536, b"\xff" * 65536], ids=["0", "ff"])
def test_a_stream_without_a_whole_picture_is_refused_at_the_limit(endless):
    with pytest.raises(CameraError, match="8 MB"):
        JpegSplitter(lambda: endless).next()
