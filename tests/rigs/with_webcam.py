"""`python -m tests.rigs.with_webcam FOLDER handcue ARGUMENTS` runs handcue with a stand-in /dev.

SIGUSR1 plugs a webcam in.
"""

import re
import runpy
import signal
import sys
from pathlib import Path

import pytest

from daemon.cameras import settings
from tests.rigs.video_nodes import VideoNode, VideoNodes

if __name__ == "__main__":
    _, folder, *sys.argv = sys.argv
    patch = pytest.MonkeyPatch()
    nodes = VideoNodes(Path(folder), patch)
    patch.setattr(settings, "_USB", re.compile(settings._USB.pattern.replace("/dev/", f"{nodes.dev}/")))
    signal.signal(signal.SIGUSR1, lambda *_: nodes.plug_in(0, VideoNode()))
    runpy.run_path(sys.argv[0], run_name="__main__")
