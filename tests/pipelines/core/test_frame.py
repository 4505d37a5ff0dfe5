import cv2
import numpy as np
import pytest

from pipelines.core.frame import BadFrameError, Frame, Mount
from tests.rigs.room import palm, room


def jpeg(picture, *options):
    return cv2.imencode(".jpg", picture, options)[1].tobytes()


def differ(one, other):
    return np.abs(one.astype(int) - other).mean()


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_any_mount_gives_the_upright_unmirrored_picture(rotation, mirrored):
    upright = room(palm(150, 120), size=(640, 352))
    as_filmed = np.ascontiguousarray(np.rot90(upright[:, ::-1] if mirrored else upright, rotation // 90))
    frame = Frame.of_jpeg(0, jpeg(as_filmed), Mount(mirrored, rotation))
    assert frame.size == (640, 352)
    assert differ(frame.thumbnail(), Frame.of_picture(0, upright).thumbnail()) < 1
    assert differ(frame.picture(), upright) < 1


@pytest.mark.parametrize("size", [(176, 100), (641, 363), (1280, 720), (2563, 1441), (4000, 9)])
def test_a_thumbnail_is_alike_whether_decoded_or_shrunk(size):
    data = jpeg(room(size=size), cv2.IMWRITE_JPEG_PROGRESSIVE, 1)
    decoded, shrunk = Frame.of_jpeg(0, data), Frame.of_jpeg(0, data)
    shrunk.picture()
    assert decoded.size == size
    assert differ(decoded.thumbnail(), shrunk.thumbnail()) < 1


def test_a_deferred_picture_is_made_once_and_only_when_looked_at():
    made = []
    frame = Frame.deferred(0, lambda: made.append(1) or room()).at(5)
    assert (frame.t, made) == (5, [])
    frame.thumbnail(), frame.picture()
    assert made == [1]


def test_a_jpeg_that_claims_a_huge_size_is_refused_undecoded():
    data = jpeg(room())
    at = data.index(b"\xff\xc0") + 5
    with pytest.raises(BadFrameError, match="60000x60000 is over the limit"):
        Frame.of_jpeg(0, data[:at] + (60000).to_bytes(2) * 2 + data[at + 4 :])


def test_what_is_no_jpeg_is_refused():
    with pytest.raises(BadFrameError, match="not a JPEG"):
        Frame.of_jpeg(0, b"<html>401 Unauthorized</html>")


@pytest.mark.parametrize("picture", [room(), np.full((240, 320, 3), 128, np.uint8)], ids=["room", "plain grey"])
def test_a_jpeg_without_its_end_marker_is_whole(picture):
    data = jpeg(picture)
    assert np.array_equal(Frame.of_jpeg(0, data[:-2]).picture(), Frame.of_jpeg(0, data).picture())


@pytest.mark.parametrize("look", [Frame.picture, Frame.thumbnail])
def test_half_a_jpeg_is_refused(look):
    data = jpeg(room())
    with pytest.raises(BadFrameError, match="cut short"):
        look(Frame.of_jpeg(0, data[: len(data) * 2 // 3]))


def test_a_squeezed_picture_is_stretched_before_it_is_turned_at_every_scale():
    data, mount = jpeg(room(size=(704, 576))), Mount(rotation=90, aspect=16 / 9)
    decoded, shrunk = Frame.of_jpeg(0, data, mount), Frame.of_jpeg(0, data, mount)
    assert shrunk.picture().shape[1::-1] == shrunk.size == (576, 1024)
    assert differ(decoded.thumbnail(), shrunk.thumbnail()) < 2
