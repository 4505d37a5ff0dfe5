import cv2

from pipelines.classifiers.kath.model import KathModel
from pipelines.core import geometry
from pipelines.core.vocabulary import GESTURES
from pipelines.features.raised import raised_track
from pipelines.files.datasets import Example
from pipelines.files.inputs import track_clip
from pipelines.synthetic.painter import paint
from pipelines.synthetic.performer import perform
from pipelines.training import recipe


def test_a_short_recipe_gives_a_model_of_every_gesture(tmp_path, monkeypatch):
    photo = tmp_path / "two.png"
    cv2.imwrite(str(photo), paint(perform(["two"], wake=False)[40]))
    photos = recipe.load_tracks([Example(photo, "two")], lambda example: track_clip(example.path))
    palms = [float(geometry.palm_length(track.points[0])) for _, track in photos]
    assert min(palms) < 35 < 70 < max(palms)

    for name, rounds in (("POSE_ROUNDS", 12), ("CLIP_ROUNDS", 10), ("STREAM_ROUNDS", 10)):
        monkeypatch.setattr(recipe, name, rounds)
    clips = [("swipe_left", raised_track(perform(["swipe_left"], wake=False)))]
    model = KathModel.from_arrays(recipe.train_shipped({"hagrid": photos, "webcam25": clips}).arrays())
    assert set(model.labels) == set(GESTURES)
    assert model.judge(perform(["swipe_left"], wake=False, seed=1), ["swipe_left", "swipe_right"])[0] == "swipe_left"
