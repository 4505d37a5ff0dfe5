import signal
import subprocess
import sys

PADDED_FRAMES_THEN_A_CRASH = """
import ctypes, resource, sys, cv2, numpy as np
from daemon.system.stderr import filter_native_errors

filter_native_errors()
jpeg = cv2.imencode(".jpg", np.zeros((16, 16, 3), np.uint8))[1].tobytes()
for padding in range(20, 320):
    assert cv2.imdecode(np.frombuffer(jpeg[:-2] + bytes(padding) + jpeg[-2:], np.uint8), 1) is not None
    print("Python's own line", file=sys.stderr)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
getattr(ctypes.CDLL(None), "__assert_fail")(b"the last words", b"library.c", 1, b"function")
"""


def test_a_crash_has_its_say_and_padded_frames_do_not_fill_the_log():
    done = subprocess.run([sys.executable, "-c", PADDED_FRAMES_THEN_A_CRASH], capture_output=True, text=True)
    assert done.returncode == -signal.SIGABRT
    assert "the last words" in done.stderr
    assert 1 <= done.stderr.count("Corrupt JPEG data") <= 3
    assert done.stderr.count("Python's own line") == 300
