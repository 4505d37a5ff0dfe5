import shutil
import subprocess
from contextlib import closing
from copy import deepcopy

import pytest

from daemon.cameras import devices, v4l2
from daemon.cameras.controls import NOTE, BorrowedControls
from daemon.cameras.exposure import Exposure
from daemon.cameras.usb import list_cameras
from daemon.cameras.v4l2 import Control, Node
from tests.rigs.support import require, wait_for
from tests.rigs.video_nodes import M2M_MPLANE, META, VideoNode, VideoNodes, webcam_controls
from tests.rigs.watching import next_picture, problem


@pytest.fixture
def pi(tmp_path, monkeypatch):
    """The nodes that a Pi 4 has with no camera at all."""
    nodes = VideoNodes(tmp_path, monkeypatch)
    nodes.plug_in(10, VideoNode("bcm2835-codec-decode", "platform:codec", "bcm2835-codec", M2M_MPLANE))
    nodes.plug_in(14, VideoNode("bcm2835-isp", "platform:bcm2835-isp", "bcm2835-isp"))
    return nodes


def test_request_codes_and_constants_are_those_of_the_kernels_header():
    require(shutil.which("cc"), "there is no C compiler to read linux/videodev2.h")
    ours = {f"V4L2_CID_{control.name}": control.value for control in Control}
    for name, value in vars(v4l2).items():
        if isinstance(value, v4l2.Request):
            ours[f"VIDIOC_{name}"] = value.code
        elif isinstance(value, int):
            ours[f"V4L2_{name}".replace("V4L2_POWER", "V4L2_CID_POWER")] = value
    program = "#include <sys/time.h>\n#include <linux/videodev2.h>\n"
    program += "".join(f'_Static_assert({name} == {value}UL, "{name}");\n' for name, value in ours.items())
    compiled = subprocess.run(["cc", "-fsyntax-only", "-xc", "-"], input=program, capture_output=True, text=True)
    assert len(ours) > 15
    assert compiled.returncode == 0, compiled.stderr


def test_auto_passes_over_codec_metadata_and_busy_nodes(watch, pi):
    camera = watch("auto")
    problem(camera, "no camera found")
    pi.plug_in(0, VideoNode("Doorbell", "usb-1.2", busy=True))
    pi.plug_in(1, VideoNode(capabilities=META))
    pi.plug_in(20, VideoNode())
    assert next_picture(camera).size == (1280, 720)
    assert camera.status.name == "Webcam (MJPG 1280x720)"


def test_a_node_that_is_no_camera_is_named_with_the_one_to_try(watch, pi):
    pi.plug_in(0, VideoNode(), ["by-id/usb-Webcam-video-index0"])
    pi.plug_in(1, VideoNode(capabilities=META))
    assert problem(watch(1), "video1 is not a camera").endswith("by-id/usb-Webcam-video-index0")


def test_a_device_of_another_kind_is_not_even_opened(watch, pi, monkeypatch):
    opened = []
    monkeypatch.setattr(devices, "Node", lambda path: opened.append(path.name) or Node(path))
    (pi.dev / "null").symlink_to("/dev/null")
    problem(watch("/dev/null"), "null is not a camera")
    assert "null" not in opened


@pytest.mark.parametrize("source", ["auto", "0"])
@pytest.mark.parametrize("socket", ["usb-1.1", "usb-1.4"])
@pytest.mark.parametrize("other_model", ["Webcam", "Doorbell"])
def test_the_same_camera_is_found_again_after_renumbering(watch, pi, source, socket, other_model):
    own, other = pi.plug_in(0, VideoNode(level=200)), pi.plug_in(2, VideoNode(other_model, "usb-1.2", level=50))
    camera = watch(source, width=640, height=480)
    next_picture(camera)
    pi.unplug(2)
    pi.unplug(0)
    pi.plug_in(0, other)
    problem(camera, "Webcam has been unplugged")
    own.bus = socket
    pi.plug_in(4, own)
    assert next_picture(camera).picture().mean() > 150
    assert not other.streaming


def test_cameras_are_listed_by_stable_id_and_twins_by_socket(pi):
    pi.plug_in(0, VideoNode("Doorbell", "usb-1.3"), ["by-id/doorbell", "by-path/socket3"])
    pi.plug_in(2, VideoNode(bus="usb-1.1"), ["by-id/webcam", "by-path/socket1"])
    pi.plug_in(4, VideoNode(bus="usb-1.2"), ["by-id/webcam", "by-path/socket2"])
    listed = [(found.source.rpartition("v4l/")[2], found.name) for found in list_cameras()]
    assert next(iter(list_cameras())).source == "/dev/v4l/by-id/doorbell"
    assert listed == [("by-id/doorbell", "Doorbell"), ("by-path/socket1", "Webcam"), ("by-path/socket2", "Webcam")]


def test_a_listed_camera_opens_wherever_the_devices_are_mounted(watch, pi):
    pi.plug_in(0, VideoNode(), ["by-id/webcam"])
    assert next_picture(watch("/dev/v4l/by-id/webcam"))


def test_without_jpeg_the_frame_rate_counts_for_more_than_the_size(watch, pi):
    pi.plug_in(0, VideoNode(modes={"YUYV": {(320, 240): 30, (640, 480): 30, (1280, 720): 10}}))
    assert next_picture(watch()).picture().shape == (480, 640, 3)


@pytest.mark.parametrize("default_mode", [3, 0], ids=["honest", "reports a mode that it lacks"])
def test_the_camera_is_left_as_it_was_found(watch, pi, tmp_path, default_mode):
    webcam = pi.plug_in(0, VideoNode())
    webcam.controls[Control.EXPOSURE_AUTO][2] = default_mode
    found = deepcopy(webcam.controls)
    camera = watch(width=640, height=480, mains_hz=50)
    wait_for(lambda: webcam.value(Control.EXPOSURE_AUTO_PRIORITY) == 0, "a constant frame rate")
    camera.set_awake(True)
    wait_for(lambda: webcam.value(Control.EXPOSURE_ABSOLUTE) == 100, "a 10 ms exposure")
    camera.stop()
    wait_for(lambda: not webcam.streaming)
    assert webcam.controls == found
    assert not (tmp_path / NOTE).exists()


@pytest.mark.parametrize(
    ("default", "value", "zone", "setting", "exposure"),
    [
        (2, 2, "Europe/Berlin", None, 100),
        (2, 2, "America/Argentina/Salta", None, 100),
        (1, 1, "America/Chicago", None, 83),
        (1, 2, "UTC", None, 83),
        (2, 2, "Asia/Tokyo", 60, 83),
    ],
)
def test_the_exposure_fits_the_homes_mains_not_the_factorys(
    watch, pi, monkeypatch, default, value, zone, setting, exposure
):
    monkeypatch.setenv("TZ", zone)
    webcam = pi.plug_in(0, VideoNode())
    webcam.controls[Control.POWER_LINE_FREQUENCY] = [0, 2, default, value]
    watch(width=640, height=480, mains_hz=setting).set_awake(True)
    wait_for(lambda: webcam.value(Control.EXPOSURE_ABSOLUTE) == exposure)


def live_through(pi, webcam, needed, phases):
    """A sensor in a light that takes `needed` x 0.1 ms without gain. Exposure time and brightness after each phase."""

    def brightness():
        exposure = min(needed, 666 if webcam.value(Control.EXPOSURE_AUTO_PRIORITY) else 333)
        if webcam.value(Control.EXPOSURE_AUTO) == v4l2.EXPOSURE_MANUAL:
            gain = webcam.value(Control.GAIN) if Control.GAIN in webcam.controls else 0
            exposure = webcam.value(Control.EXPOSURE_ABSOLUTE) * (1 + gain / 64)
        return min(255, 120 * (exposure / needed) ** 0.7)

    pi.plug_in(0, webcam)
    with closing(Node(pi.dev / "video0")) as node:
        exposure, t = Exposure(BorrowedControls(node, node.identity(), pi.dev.parent), 30, 50), 1000.0
        for seconds, awake in phases:
            for _ in range(round(seconds * 30)):
                exposure.observe(t := t + 1 / 30, awake, brightness)
            manual = webcam.value(Control.EXPOSURE_AUTO) == v4l2.EXPOSURE_MANUAL
            yield webcam.value(Control.EXPOSURE_ABSOLUTE) if manual else "automatic", brightness()


@pytest.mark.parametrize(
    ("needed", "has_gain", "awake_exposure"),
    [(300, True, 100), (300, False, 200), (20, True, "automatic"), (1500, True, "automatic")],
    ids=["lamp", "lamp without gain", "daylight", "dim"],
)
def test_awake_the_exposure_is_as_short_as_the_light_allows(pi, needed, has_gain, awake_exposure):
    controls = {name: values for name, values in webcam_controls().items() if has_gain or name != Control.GAIN}
    phases = [(1, False), (2, True), (0.1, False)]
    before, awake, after = live_through(pi, VideoNode(controls=controls), needed, phases)
    assert (before[0], awake[0], after) == ("automatic", awake_exposure, before)
    assert 0.6 <= awake[1] / before[1] <= 1.25


def test_in_near_darkness_the_camera_may_slow_down(pi):
    (_, held), (_, slowed), (_, later) = live_through(pi, VideoNode(), 2500, [(1, False), (5, False), (25, False)])
    assert held < 35 < slowed == later


@pytest.mark.parametrize("short_exposure", [True, False])
def test_what_a_killed_daemon_changed_is_put_back(watch, pi, short_exposure):
    webcam = VideoNode()
    webcam.controls[Control.GAIN][3] = 20
    found = deepcopy(webcam.controls)
    assert [exposure for exposure, _ in live_through(pi, webcam, 300, [(1, False), (2, True)])] == ["automatic", 100]
    camera = watch(width=640, height=480, short_exposure=short_exposure)
    next_picture(camera)
    assert webcam.value(Control.EXPOSURE_AUTO) == 3
    camera.stop()
    wait_for(lambda: not webcam.streaming)
    assert webcam.controls == found


def test_an_exposure_set_by_hand_is_left_alone(pi):
    webcam = VideoNode()
    webcam.controls[Control.EXPOSURE_AUTO][3] = v4l2.EXPOSURE_MANUAL
    phases = [(1, False), (2, True), (1, False)]
    assert [exposure for exposure, _ in live_through(pi, webcam, 300, phases)] == [250] * 3


def test_a_camera_without_controls_just_works(watch, pi):
    pi.plug_in(0, VideoNode(controls={}))
    camera = watch(width=640, height=480)
    camera.set_awake(True)
    assert [next_picture(camera).size for _ in range(3)] == [(640, 480)] * 3
