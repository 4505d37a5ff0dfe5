import pytest
from hypothesis import given
from hypothesis import strategies as st

from daemon.cameras.address import parse_address, redact


@pytest.mark.parametrize(
    ("source", "host", "port", "login", "path"),
    [
        ("rtsp://camera.test/live", "camera.test", 554, None, "/live"),
        ("\u201crtsp://admin:pw@host/x\u201d", "host", 554, ("admin", "pw"), "/x"),
        ("<HTTPS://admin:pw@[2001:db8::7]:8443>", "2001:db8::7", 8443, ("admin", "pw"), ""),
        ("http://admin:pw@camera/video?to=me@other.test", "camera", 80, ("admin", "pw"), "/video?to=me@other.test"),
        ("http://a:b@192.0.2.7:81/v?to=me@192.0.2.8:82/v", "192.0.2.7", 81, ("a", "b"), "/v?to=me@192.0.2.8:82/v"),
        ("http://camera.test/stream.cgi?usr=a&pwd=Sun@2024", "camera.test", 80, None, "/stream.cgi?usr=a&pwd=Sun@2024"),
        ("http://camera:88/s.cgi?pwd=Sun@day.test", "camera", 88, None, "/s.cgi?pwd=Sun@day.test"),
        ("rtsp://nvr.test:554/user=a_password=b@c", "nvr.test", 554, None, "/user=a_password=b@c"),
        ("rtsp://admin:pw@192.0.2.7/live@main", "192.0.2.7", 554, ("admin", "pw"), "/live@main"),
        ("rtsp://admin:p@ss@camera/live", "camera", 554, ("admin", "p@ss"), "/live"),
        ("rtsp://admin:p@ss/w#rd@camera", "camera", 554, ("admin", "p@ss/w#rd"), ""),
        ("rtsp://admin:p@ss/word@camera.test/live", "camera.test", 554, ("admin", "p@ss/word"), "/live"),
        ("rtsp://admin:1234/a=?@192.0.2.7", "192.0.2.7", 554, ("admin", "1234/a=?"), ""),
        ("rtsp://me@mail.test:100%25@camera.test/live", "camera.test", 554, ("me@mail.test", "100%"), "/live"),
    ],
)
def test_the_host_that_is_called_is_the_one_that_was_meant(source, host, port, login, path):
    address = parse_address(source)
    assert (address.endpoint[1:], address.login, address.path) == ((host, port), login, path)
    assert parse_address(address.url(with_login=True)).endpoint == address.endpoint


@given(
    st.sampled_from(
        [
            "rtsp://admin:{}@camera.test:554/live",
            "rtsp://admin:{}@camera/live",
            "\u201crtsp://admin:{}@192.0.2.7/live\u201d",
            "admin:{}@camera.test/live",
            "see rtsp://admin:{}@camera.test/live",
            "http://camera.test/video.cgi?user=admin&pwd={}",
            "http://admin:x@camera:81/video.cgi?user=admin&pwd={}",
            "camera/video.cgi?pwd={}",
            "rtsp://camera.test/user=admin_password={}_channel=1",
        ]
    ),
    st.text("@/:#?=%&x ", max_size=4),
)
def test_no_password_is_shown_or_called_however_it_is_typed(address, punctuation):
    source = address.format(f"SE{punctuation}CRET")
    told = redact(source)
    try:
        parsed = parse_address(source)
        told += repr(parsed)
        assert parsed.host in ("camera", "camera.test", "192.0.2.7")
    except ValueError as refusal:
        told += str(refusal)
    assert "SE" not in told
    assert "CRET" not in told


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("rtsp://admin:pw@camera.test:554/h264/ch1", "rtsp://***@camera.test:554/h264/ch1"),
        ("rtsps://camera.test:7441/aB3dE5gH7jK9mN1p?enableSrtp", "rtsps://camera.test:7441/***"),
        ("rtsp://camera.test/live/123e4567-e89b-12d3-a456-426614174000/sub", "rtsp://camera.test/live/***"),
        ("rtsp://camera.test/3f9a2c1b", "rtsp://camera.test/***"),
        ("http://camera.test/video.cgi?pwd=x", "http://camera.test/video.cgi?***"),
        ("RTSP://camera.test/Streaming/Channels/102", "RTSP://camera.test/Streaming/Channels/102"),
        ("/dev/video0", "/dev/video0"),
    ],
)
def test_what_is_shown_tells_cameras_apart_and_holds_no_key(source, shown):
    assert redact(source) == shown
