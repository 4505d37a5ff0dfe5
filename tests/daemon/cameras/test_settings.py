import pytest
from pydantic import ValidationError

from daemon.cameras.settings import CameraSettings


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("auto", "usb"),
        ("Auto", "usb"),
        (0, "usb"),
        ("/dev/video2", "usb"),
        ("/dev/v4l/by-id/usb-Vendor_Inc._Webcam_1.0-video-index0", "usb"),
        ("/dev/v4l/by-path/platform-fd500000.pcie-pci-0000:01:00.0-usb-0:1.1:1.0-video-index0", "usb"),
        ("PiCamera", "picamera"),
        ("picamera:1", "picamera"),
        ("RTSP://camera.test/live", "rtsp"),
        (" http://user:p@ss/w#rd@camera.test:81/stream ", "http"),
        ("\u201crtsp://me:pw@camera.test/live\u201d", "rtsp"),
        ("\u2018auto\u2019", "usb"),
        ("room.avi", "file"),
        ("clips.old/me@home 10:30.avi", "file"),
        ("'90s.avi", "file"),
        ("/dev/shm/room.avi", "file"),
        ("/dev/../home/room.avi", "file"),
        ("/dev/fd/3", "file"),
    ],
)
def test_each_source_is_of_the_kind_that_its_user_meant(source, kind):
    assert CameraSettings(source=source).kind == kind


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("rstp://me:hunter2@camera.test/live", "did you mean 'rtsp'"),
        ("rtsp:/me:hunter2@camera.test/live", "must begin with rtsp://"),
        ("me:hunter2@camera.test/live", "must begin with rtsp://"),
        ("me:hunter2/x@camera.test/live", "must begin with rtsp://"),
        ("192.0.2.7/video?pwd=hunter2", "must begin with rtsp:// or http://"),
        ("192.0.2.7", "must begin with rtsp:// or http://"),
        ("camera:8080/video", "must begin with rtsp:// or http://"),
        ("camera.local/video", "must begin with rtsp:// or http://"),
        ("URL: rtsp://me:hunter2@camera.test/live", "must begin with rtsp://"),
        ("rtsp://me:hunter2@camera.test/live@main", "unclear which @"),
        ("rtsp://me:hunter2@camera/me@other.test", "unclear which @"),
        ("rtsp://me:hunter2", "must look like"),
        ("http://", "must look like"),
        ("auto\0", "one line"),
    ],
)
def test_a_mistyped_address_is_refused_without_repeating_its_password(source, advice):
    with pytest.raises(ValidationError, match=advice) as refusal:
        CameraSettings(source=source)
    assert "hunter2" not in str(refusal.value)
