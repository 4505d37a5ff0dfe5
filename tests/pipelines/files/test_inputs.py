import cv2
import numpy as np
import pytest

from pipelines.core.errors import InputError
from pipelines.files.inputs import open_input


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


def test_a_missing_file_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.mp4 does not exist"):
        open_input(tmp_path / "gone.mp4")
    with pytest.raises(InputError, match="holds no frames"):
        open_input(tmp_path)
