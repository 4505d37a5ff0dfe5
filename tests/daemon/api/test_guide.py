import numpy as np
import pytest

from pipelines.core.vocabulary import GESTURES, STEERING
from pipelines.files.recording import recording_lines
from tests.rigs.signs import sign


def frames_of(api, gesture):
    return np.array(api.get("/api/animation", params={"gesture": gesture}).json()["frames"])


def test_every_built_in_gesture_is_animated_within_its_square(api):
    for gesture in GESTURES | STEERING:
        frames = frames_of(api, gesture)
        assert frames.shape[1:] == (21, 3), gesture
        assert 0 <= frames[..., :2].min() < frames[..., :2].max() <= 1, gesture
        assert np.ptp(frames, axis=0).max() > 0.02, gesture


def test_swipe_left_moves_toward_the_right_of_the_unmirrored_picture(api):
    wrist = frames_of(api, "swipe_left")[:, 0]
    assert wrist[-1, 0] - wrist[0, 0] > 0.3


def test_taught_gesture_is_animated_from_its_example(api):
    name, example = "down / across", "".join(recording_lines(sign("hook")))
    assert api.get("/api/animation", params={"gesture": name}).status_code == 404
    api.post("/api/taught/upload", params={"name": name}, content=example).raise_for_status()
    wrist = frames_of(api, name)[:, 0]
    assert (wrist[-1] - wrist[0])[:2].min() > 0.2


@pytest.mark.parametrize("kind", ["pose", "motion"])
def test_example_of_a_single_look_is_animated_too(api, kind):
    glimpse = "".join(recording_lines(sign("pinky")[45:46]))
    api.post("/api/taught/upload", params={"name": "brief", "kind": kind}, content=glimpse).raise_for_status()
    assert np.isfinite(frames_of(api, "brief")).all()
