from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from pipelines.core.errors import InputError
from pipelines.files.inputs import footage_seconds, open_input, track_clip
from tests.rigs.network_cameras import h264, room

TILED = Path(__file__).with_name("tiled.heic")  # the drawn hand, stored on its side in six tiles


def film(path, size, codec="libx264", frames=3, fps=10, turned=0, **settings):
    with av.open(path, "w") as video:
        stream = video.add_stream(codec, fps, options={"preset": "ultrafast"} if codec == "libx264" else {})
        stream.width, stream.height, stream.pix_fmt = *size, "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for name, value in settings.items():
            setattr(stream.codec_context, name, value)
        if turned:
            stream.set_display_rotation(turned)
        picture = cv2.resize(room(size=(64, 48)) * np.array([1, 0, 1], np.uint8), size)
        for _ in range(frames):
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        video.mux(stream.encode())
    return path


def grey(level):
    return np.full((48, 64, 3), level, np.uint8)


def timeline(frames):
    return [(round(frame.t, 3), round(frame.picture().mean() / 50)) for frame in frames]


@pytest.mark.parametrize(("name", "codec"), [("clip.avi", "MJPG"), ("my clip é.mp4", "mp4v")])
def test_a_video_gives_its_frames_on_its_own_clock(tmp_path, name, codec):
    video = cv2.VideoWriter(str(tmp_path / name), cv2.VideoWriter.fourcc(*codec), 8, (64, 48))
    for level in (50, 100, 150):
        video.write(grey(level))
    video.release()
    assert timeline(open_input(tmp_path / name)) == [(0, 1), (0.125, 2), (0.25, 3)]


def test_a_folders_frames_come_in_numerical_order_without_the_litter(tmp_path):
    for name, level in (("f1.png", 50), ("f2.JPG", 100), ("f10.png", 150), (".f0.png", 250)):
        cv2.imwrite(str(tmp_path / name), grey(level))
    (tmp_path / "Thumbs.db").write_text("x")
    assert timeline(open_input(tmp_path, fps=10)) == [(0, 1), (0.1, 2), (0.2, 3)]


def test_a_phone_photo_is_turned_as_its_exif_says(tmp_path):
    data = cv2.imencode(".jpg", grey(100))[1].tobytes()
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"  # orientation 6
    (tmp_path / "p.jpg").write_bytes(data[:2] + b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif + data[2:])
    assert next(open_input(tmp_path / "p.jpg")).size == (48, 64)


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.mp4", "cannot be read as a video"), ("a.txt", "cannot be read as a video"), ("a.png", "as a picture")],
)
def test_an_unreadable_file_is_named_at_once(tmp_path, name, message):
    (tmp_path / name).write_text("only words\n" * 2000)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        open_input(tmp_path / name)


@pytest.mark.parametrize(("name", "kind"), [("a.DNG", "raw photo"), ("a.jxl", "JPEG XL"), ("a.heic", "HEIC")])
def test_a_format_that_is_not_read_is_refused_by_name(tmp_path, name, kind):
    (tmp_path / name).write_bytes(TILED.read_bytes()[:200] if kind == "HEIC" else b"II*\0")
    with pytest.raises(InputError, match=f"{kind}.*not read"):
        open_input(tmp_path / name)


def test_a_missing_file_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.mp4 does not exist"):
        open_input(tmp_path / "gone.mp4")
    with pytest.raises(InputError, match="holds no frames"):
        open_input(tmp_path)


@pytest.mark.parametrize("name", ["IMG_1.HEIC", "IMG_1.jpg", "IMG_1"])
def test_a_tiled_heic_photo_is_read_whole_and_upright_under_any_name(tmp_path, name):
    (tmp_path / name).write_bytes(TILED.read_bytes())
    (seen,) = track_clip(tmp_path / name)
    (hand,) = seen.hands
    assert (seen.width, seen.height) == (640, 480)
    assert hand.points[9, 1] < hand.points[0, 1]


@pytest.mark.parametrize(
    "settings", [{}, {"colorspace": 1}, {"turned": 90}, {"turned": 180}, {"codec": "mpeg4"}], ids=str
)
def test_an_ordinary_video_gives_the_pixels_that_opencv_does(tmp_path, settings):
    path = film(tmp_path / "a.mp4", (128, 96), **settings)
    assert np.array_equal(next(open_input(path)).picture(), cv2.VideoCapture(str(path)).read()[1])


@pytest.mark.parametrize(
    ("name", "size", "settings", "seen"),
    [
        ("a.mp4", (64, 96), {"sample_aspect_ratio": Fraction(2)}, (128, 96)),
        ("a.mp4", (128, 48), {"sample_aspect_ratio": Fraction(1, 2), "turned": 90}, (96, 128)),
        ("a.avi", (64, 96), {"sample_aspect_ratio": Fraction(2), "codec": "mjpeg"}, (128, 96)),
        ("a.mp4", (704, 576), {}, (1024, 576)),
        ("a.mp4", (704, 576), {"sample_aspect_ratio": Fraction(12, 11)}, (768, 576)),
        ("a.avi", (640, 720), {"codec": "mjpeg"}, (1280, 720)),
        ("a.mp4", (720, 480), {}, (720, 480)),
    ],
)
def test_a_video_gets_its_true_shape(tmp_path, name, size, settings, seen):
    frame = next(open_input(film(tmp_path / name, size, **settings)))
    assert frame.size == frame.picture().shape[1::-1] == seen


def test_h264_that_changes_size_is_followed(tmp_path):
    (tmp_path / "a.h264").write_bytes(b"".join(h264((320, 240), 3) + h264((480, 272), 3)))
    assert [frame.picture().shape[:2] for frame in open_input(tmp_path / "a.h264")] == [(240, 320)] * 3 + [
        (272, 480)
    ] * 3


def test_a_clip_in_4k_is_tracked_at_full_hd_and_a_photo_whole(tmp_path):
    frames = list(open_input(film(tmp_path / "a.mp4", (3840, 2160), frames=2)))
    assert [(seen.width, seen.height) for seen in track_clip(frames)] == [(1920, 1080)] * 2
    assert track_clip(frames[:1])[0].width == 3840


def test_the_length_of_footage_is_told_without_tracking_it(tmp_path):
    assert footage_seconds(film(tmp_path / "a.mkv", (16, 16), frames=661, fps=1)) == pytest.approx(660)
