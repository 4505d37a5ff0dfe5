"""Against a stand-in for rpicam-vid that takes its options and writes JPEG pictures to its output as it does."""

import os
from pathlib import Path

import pytest

from daemon.cameras.usb import FoundCamera, list_cameras
from tests.rigs.network_cameras import jpeg, room
from tests.rigs.support import wait_for
from tests.rigs.watching import next_picture, problem

LISTING = """Available cameras
-----------------
0 : imx708 [4608x2592 10-bit RGGB] (/base/imx708@1a)
    Modes: 'SRGGB10_CSI2P' : 1536x864 [120.13 fps - (768, 432)/3072x1728 crop]
                             2304x1296 [56.03 fps - (0, 0)/4608x2592 crop]
                             4608x2592 [14.35 fps - (0, 0)/4608x2592 crop]

1 : imx219 [3280x2464 10-bit RGGB] (/base/imx219@10)
    Modes: 'SRGGB10_CSI2P' : 640x480 [206.65 fps - (1000, 752)/1280x960 crop]
                             1640x1232 [41.85 fps - (0, 0)/3280x2464 crop]
                             1920x1080 [47.57 fps - (680, 692)/1920x1080 crop]
                             3280x2464 [21.19 fps - (0, 0)/3280x2464 crop]
           'SRGGB8' : 640x480 [206.65 fps - (1000, 752)/1280x960 crop]
                      1640x1232 [83.70 fps - (0, 0)/3280x2464 crop]
"""
STAND_IN = """#!/bin/sh
cd "$(dirname "$0")"
if [ "$1" = --list-cameras ]; then
    cat listing
    exit
fi
echo "$$ $*" > started
[ -e attached ] || { echo 'ERROR: *** no cameras available ***' >&2; exit 255; }
while cat picture.jpg; do echo '#1 (30.00 fps)' >&2; sleep 0.03; done
"""


@pytest.fixture
def programs(tmp_path, monkeypatch):
    (tmp_path / "rpicam-vid").write_text(STAND_IN)
    (tmp_path / "rpicam-vid").chmod(0o755)
    (tmp_path / "listing").write_text(LISTING)
    (tmp_path / "picture.jpg").write_bytes(jpeg(room()))
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    return tmp_path


def test_the_pi_camera_module_has_a_source_of_its_own(watch, programs):
    assert FoundCamera("picamera", "Pi camera module (imx708)") in list_cameras()
    camera = watch("picamera")
    problem(camera, "rpicam-vid stopped: no cameras available")
    (programs / "attached").touch()
    assert next_picture(camera).size == (320, 240)
    process, options = (programs / "started").read_text().split(" ", 1)
    assert "--codec mjpeg" in options
    assert "--width 1280 --height 720 --framerate 30" in options
    camera.stop()
    wait_for(lambda: not Path("/proc", process).exists(), "rpicam-vid to end")


@pytest.mark.parametrize(
    ("source", "settings", "options"),
    [
        ("picamera", {}, "--framerate 30 --mode 2304:1296:10 "),
        ("picamera", {"fps": 60}, "--framerate 56 --mode 2304:1296:10 "),
        ("picamera:1", {}, "--mode 1640:1232:10 "),
        ("picamera:1", {"width": 640, "height": 480}, "--mode 1640:1232:10 "),
    ],
)
def test_the_sensor_sees_the_whole_room(watch, programs, source, settings, options):
    (programs / "attached").touch()
    next_picture(watch(source, **settings))
    assert options in (programs / "started").read_text()


def test_a_missing_rpicam_vid_is_named_with_its_package(watch, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    problem(watch("picamera"), "apt install rpicam-apps-lite")
