"""`python -m tests.rigs.with_webcam FOLDER handcue ARGUMENTS` runs handcue with a stand-in /dev.

SIGUSR1 plugs a webcam in.
"""

import runpy
import signal
import sys
from pathlib import Path

import pytest

from tests.rigs.video_nodes import VideoNode, VideoNodes

if __name__ == "__main__":
    _, folder, *sys.argv = sys.argv
    nodes = VideoNodes(Path(folder), pytest.MonkeyPatch())
    signal.signal(signal.SIGUSR1, lambda *_: nodes.plug_in(0, VideoNode(), ["by-id/usb-Webcam-video-index0"]))
    runpy.run_path(sys.argv[0], run_name="__main__")
