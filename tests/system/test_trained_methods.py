"""Each picture method, trained small on drawn hands, as the pose recogniser of a real daemon with a real broker."""

import os

import pytest

from pipelines.classifiers.pictures.yolo import labelled_boxes
from pipelines.files.clips import track_examples
from pipelines.files.datasets import read_dataset
from pipelines.files.models import DEFAULT, METHODS, save_model
from pipelines.synthetic.painter import paint
from pipelines.training.methods import EXTRAS, train
from pipelines.training.options import Training
from pipelines.training.scoring.boxes import score_boxes
from tests.rigs.daemon import Daemon
from tests.rigs.pose_photos import photo, posed, write_film, write_photo_set

SMALL = {
    "yolo": Training(epochs=18, depth=0),
    "pca-bpnn": Training(epochs=40),
    "pcnn": Training(epochs=8),
    "acnn": Training(epochs=8),
    "lcnn": Training(epochs=8),
}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    clips = list(track_examples(read_dataset(write_photo_set(tmp_path_factory.mktemp("photos"))), pictures=True))
    models = {}

    def model_of(method):
        if method in EXTRAS:
            pytest.importorskip("torch").set_num_threads(1)  # threads that wait for each other crawl on a busy machine
        if method not in models:
            models[method] = train(method, clips, SMALL.get(method, Training()))
        return models[method]

    return model_of


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    return write_film(tmp_path_factory.mktemp("film") / "four.avi", ["four"], wake=False, seed=21)


@pytest.fixture(scope="module")
def base_install(tmp_path_factory):
    """An environment in which neither scipy nor anything of the extra `train` can be imported."""
    folder = tmp_path_factory.mktemp("base")
    (folder / "sitecustomize.py").write_text(
        "import sys; sys.modules.update(torch=None, sklearn=None, matplotlib=None, scipy=None)"
    )
    return {"PYTHONPATH": os.pathsep.join([str(folder), *filter(None, [os.environ.get("PYTHONPATH")])])}


@pytest.mark.parametrize("method", [method for method in METHODS if method != DEFAULT])
def test_a_trained_label_becomes_a_command(method, trained, film, base_install, broker, listener, tmp_path):
    save_model(trained(method), tmp_path / "model")
    sections = {
        "camera": {"source": film},
        "wake": {"enabled": False},
        "tracking": {"model_size": "full"},  # else a busy machine changes the landmarks
        "recognition": {"model": tmp_path / "model"},
        "devices": {"lamp": {"type": "switch", "mqtt": {"turn_on": {"topic": "lamp/set", "payload": "ON"}}}},
        "mappings": [{"gesture": "c", "device": "lamp", "command": "turn_on"}],
    }
    with Daemon(tmp_path / "daemon", broker.port, env=base_install, **sections):
        assert listener.wait("lamp/set", timeout=60).text == "ON"
        assert listener.wait("handcue/test/gesture").json["gesture"] == "c"


def test_yolo_finds_the_box_without_the_tracker(trained):
    pictures = []
    for seed in range(20, 26):
        sighting = posed("four", seed)
        pictures.append((labelled_boxes(photo("c", sighting), 160, 160), trained("yolo").detect(paint(sighting), 0.01)))
    assert score_boxes(pictures).mean_average_precision > 0.6
