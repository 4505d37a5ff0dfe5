import platform

import numpy as np
import psutil
import pytest

from daemon.system.memory import release_loaded_files
from pipelines.core.frame import Frame
from pipelines.files.inputs import track_clip
from pipelines.synthetic.painter import paint
from pipelines.synthetic.performer import perform


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_released_libraries_and_models_take_less_memory_and_work_as_before():
    picture = paint(max(perform(["palm"], wake=False), key=lambda s: -s.hands[0].points[0, 1] if s.hands else -np.inf))

    def landmarks():
        return track_clip([Frame.of_picture(0.0, picture)])[0].hands[0].points

    before, held = landmarks(), psutil.Process().memory_info().shared
    release_loaded_files()
    assert psutil.Process().memory_info().shared < held - 10e6
    assert np.array_equal(landmarks(), before)
