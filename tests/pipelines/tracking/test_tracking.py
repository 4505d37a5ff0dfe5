"""Whole clips and photos through the real hand models. The hand is drawn."""

import cv2
import numpy as np
import pytest

from pipelines.core.errors import InputError
from pipelines.core.frame import Frame
from pipelines.files.inputs import track_clip
from pipelines.tracking.crops import Crop, palm_length
from pipelines.tracking.denoise import View, measure_noise
from pipelines.tracking.scene import Scene
from pipelines.tracking.settings import TrackingSettings
from tests.rigs.room import film, noisy, palm, room, smeared


def hands_in(picture, **settings):
    return track_clip([Frame.of_picture(0, picture)], settings=TrackingSettings(**settings))[0].hands


def error(hand, truth):
    """In palm lengths."""
    return np.linalg.norm((hand.points - truth)[:, :2], axis=1).mean() / palm_length(truth)


@pytest.mark.parametrize(
    ("size", "hand"),
    [
        ((640, 360), palm(400, 170)),
        ((360, 640), palm(100, 400)),
        ((1280, 720), palm(1000, 200, 48)),
        ((2560, 1440), palm(900, 700, 900)),
        ((80, 80), palm(40, 40, 70)),
    ],
    ids=["landscape", "portrait", "far", "large", "close-up"],
)
def test_a_hand_is_found_in_a_photo(size, hand):
    (found,) = hands_in(noisy(room(hand, size=size)))
    assert error(found, hand) < 0.15
    assert found.points[0, 2] == 0


def test_a_photo_of_an_empty_room_has_no_hand():
    assert hands_in(noisy(room())) == ()


def test_both_hands_in_a_photo_are_found():
    assert len(hands_in(room(palm(150, 120), palm(480, 200)))) == 2


def test_denoising_finds_a_hand_that_noise_hides():
    hand = palm(400, 170, 90)
    picture = noisy(room(hand) // 2, sigma=30)
    assert hands_in(picture, denoise=False) == ()
    assert error(hands_in(picture)[0], hand) < 0.2


@pytest.mark.parametrize("sigma", [2, 8, 20])
def test_noise_is_measured(sigma):
    assert measure_noise(noisy(room(), sigma=sigma)) == pytest.approx(sigma, rel=0.15)


def test_the_median_follows_the_noise():
    def speck_survives(sigma):
        picture = noisy(np.full((360, 640, 3), 200, np.uint8), sigma=sigma)
        picture[180, 320] = 0
        return View(Frame.of_picture(0, picture)).cut(Crop(320, 180, 224), 224, cv2.BORDER_REPLICATE, 1).min() < 50

    assert speck_survives(1)
    assert not speck_survives(8)


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(InputError, match=r"palm_detection_full\.tflite"):
        hands_in(room(), models=str(tmp_path))


def poor_clip(across, seconds):
    """A hand at `across(t)`, as a poor webcam sees it: 100 px high, 12 fps, dim, and smeared when it moves."""
    scene = smeared(lambda t: room(palm(across(t), 52, 42), size=(176, 100)) // 2, exposure=1 / 12)
    return track_clip(film(scene, seconds, fps=12))


def travel(clip):
    return sum(sighting.motion.vx / 12 for sighting in clip if sighting.motion)


def test_a_hand_keeps_its_id_through_a_smear_and_pixel_motion_bridges_it():
    clip = poor_clip(lambda t: np.interp(t, [0.5, 0.75], [35, 140]), seconds=1.3)
    assert any(not sighting.hands for sighting in clip)
    assert [hand.id for hand in clip[0].hands] == [hand.id for hand in clip[-1].hands] == [0]
    assert travel(clip) == pytest.approx(105, rel=0.3)
    assert clip[2].motion is None


@pytest.mark.parametrize("way", [1, -1])
def test_a_hand_that_is_never_sharp_still_gives_its_motion(way):
    clip = poor_clip(lambda t: 88 + way * 400 * (t - 0.6), seconds=1.2)
    assert 100 < way * travel(clip) < 260


def test_a_clip_survives_a_corrupt_frame_and_a_change_of_size():
    data = cv2.imencode(".jpg", room())[1].tobytes()
    small, large = room(palm(160, 90), size=(320, 180)), room(palm(320, 180, 220))
    frames = [Frame(number / 10, source) for number, source in enumerate([small, data[:200], small, large, large])]
    assert [(each.width, len(each.hands)) for each in track_clip(frames)] == [(320, 1), (320, 1), (640, 1), (640, 1)]


def test_change_is_timed_when_the_first_frames_time_is_a_whole_number():
    scene = Scene(Frame.of_picture(0, room(palm(200, 180))))
    scene.advance(Frame.of_picture(0.1, room(palm(240, 180))))
    assert scene.changed_area(220, 180, 60, since=0.1) > 0
