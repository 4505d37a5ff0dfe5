"""`train`, `classify` and `evaluate`. They run in this process, since starting one costs more than most of them."""

import json
import subprocess
import sys

import cv2
import pytest

from daemon.cli import main
from pipelines.synthetic.painter import paint
from pipelines.synthetic.performer import perform
from tests.rigs.daemon import recording
from tests.rigs.pose_photos import posed, room, write_film, write_photo_set


@pytest.fixture
def handcue(monkeypatch, capsys):
    def run(*arguments):
        """What it printed, or the message with which it failed."""
        monkeypatch.setattr(sys, "argv", ["handcue", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        if ended.value.code:
            return Failure(f"{err}{ended.value.code}")
        return [json.loads(line) for line in out.splitlines()] if "--json" in arguments else out

    return run


class Failure(str):
    pass


def fails(result, cause):
    return isinstance(result, Failure) and cause in result


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return write_photo_set(tmp_path_factory.mktemp("photos"), each=4)


@pytest.fixture(scope="module")
def strokes(tmp_path_factory):
    """A folder of recordings for each label."""
    folder = tmp_path_factory.mktemp("strokes")
    for label, gesture in (("next", "swipe_left"), ("louder", "circle_cw")):
        for seed in range(4):
            recording(folder / label / f"{seed}.jsonl", [gesture], wake=False, seed=seed, fps=15)
    return folder


def test_a_trained_model_answers_with_the_sets_own_labels(handcue, strokes, tmp_path):
    """It is trained as on the base install."""
    program = "import sys; sys.modules.update(torch=None, sklearn=None, matplotlib=None); import daemon.__main__"
    command = [sys.executable, "-c", program, "train", strokes, "--out", tmp_path / "new" / "model"]
    assert "louder, next" in subprocess.check_output(command, text=True)
    source = f"{recording(tmp_path / 'x.jsonl', ['circle_cw'], wake=False, seed=9).parent}/./x.jsonl"
    [answer] = handcue("classify", source, "--model", tmp_path / "new" / "model", "--json")
    assert (answer["source"], answer["gesture"]) == (source, "louder")


def test_a_picture_method_judges_photos_and_videos_but_no_recording(handcue, photos, tmp_path):
    model = tmp_path / "model"
    handcue("train", photos, "--method", "anfis-knn", "--out", model)
    cv2.imwrite(str(tmp_path / "fist.jpg"), paint(posed("fist", 21, (640, 480), 150), room()))
    cv2.imwrite(str(tmp_path / "empty.jpg"), room())
    inputs = (tmp_path / "fist.jpg", tmp_path / "empty.jpg", write_film(tmp_path / "two.avi", ["two"], 5, wake=False))
    assert [line["gesture"] for line in handcue("classify", *inputs, "--model", model, "--json")] == ["a", None, "b"]
    assert fails(handcue("classify", recording(tmp_path / "x.jsonl"), "--model", model), "holds no pictures")

    (tmp_path / "config.yaml").write_text("recognition: {model: model}")
    swipe = recording(tmp_path / "swipe.jsonl", ["swipe_left"], wake=False)
    answers = handcue("classify", inputs[0], swipe, "--config", tmp_path / "config.yaml", "--json")
    assert [line["gesture"] for line in answers] == ["a", "swipe_left"]


def test_among_forces_a_choice_and_names_the_nearest_label(handcue, tmp_path):
    swipe, empty = recording(tmp_path / "a.jsonl", ["swipe_left"], wake=False), recording(tmp_path / "b.jsonl")
    forced, nothing = handcue("classify", swipe, empty, "--among", "Push, pull", "--json")
    assert forced["gesture"] in ("push", "pull")
    assert nothing["gesture"] is None
    assert fails(handcue("classify", swipe, "--among", "swipe_lfet"), "did you mean 'swipe_left'")


def test_evaluate_leaves_one_person_out_and_draws_the_confusion(handcue, photos, tmp_path):
    pytest.importorskip("matplotlib")
    [report] = handcue("evaluate", photos, "--method", "anfis-knn", "--plot", tmp_path / "c.png", "--json")
    assert (report["protocol"], report["examples"]) == ("leaving one person out (2 people)", 12)
    assert [score["label"] for score in report["classes"] if score["f1"] > 0.7] == ["a", "b", "c"]
    assert cv2.imread(str(tmp_path / "c.png")).std() > 10


def test_evaluate_never_trains_on_the_person_it_scores(handcue, photos, tmp_path):
    """The two people give the same poses opposite names."""
    rows = [f"{photos}/{pose}{n}.png,{'xy'[(pose == 'a') == n % 2]},p{n % 2}" for pose in "ac" for n in range(4)]
    (tmp_path / "index.csv").write_text("\n".join(["path,label,person", *rows]))
    assert handcue("evaluate", tmp_path, "--method", "anfis-knn", "--json")[0]["accuracy"] == 0


def test_evaluate_compares_kath_and_warns_of_a_set_without_people(handcue, strokes, caplog):
    pytest.importorskip("sklearn")
    text = handcue("evaluate", strokes, "--folds", 2)
    assert all(part in text for part in ("2 random folds", "decision tree", "neural network", "(8 of 8)"))
    assert "names no people" in caplog.text


def test_footage_of_none_is_played_as_a_stream_and_needs_waking(handcue, tmp_path):
    recording(tmp_path / "none" / "talk.jsonl", ["swipe_left"], wake=False)
    asleep, awake = (handcue("evaluate", tmp_path, *flag, "--json")[0]["stream"] for flag in ((), ["--no-wake"]))
    assert (asleep["false_events"], awake["false_events"]) == (0, 1)
    assert awake["false_per_hour"] == pytest.approx(3600 / awake["seconds"])


def test_a_continuous_ipn_video_is_scored_as_parts_and_as_a_stream(handcue, tmp_path):
    (tmp_path / "videos").mkdir()
    write_film(tmp_path / "videos" / "1CM1_1_R__1.avi", ["swipe_left", "swipe_right"], 15, wake=False)
    half = len(perform(["swipe_left"], wake=False))
    (tmp_path / "Annot_TestList.txt").write_text(
        f"1CM1_1_R__1,G05,8,20,45,26\n1CM1_1_R__1,G06,9,{half + 20},{half + 45},26"
    )
    assert handcue("evaluate", tmp_path, "--model", "shipped", "--json")[0]["right"] == 2
    stream = handcue("evaluate", tmp_path, "--stream", "--json")[0]["stream"]
    assert (stream["strokes"], stream["missed"], stream["opposite"]) == (2, 0, 0)
    assert (stream["levenshtein_accuracy"], stream["false_events"]) == (1, 0)
    assert abs(stream["median_delay"]) < 1


def test_training_a_network_shows_progress_and_plots_its_curves(handcue, photos, tmp_path, caplog):
    pytest.importorskip("torch").set_num_threads(1)
    caplog.set_level("INFO")
    handcue(
        "train", photos, "--method", "pca-bpnn", "--epochs", 3, "--out", tmp_path / "m", "--plot", tmp_path / "c.png"
    )
    assert "Epoch 3 of 3" in caplog.text
    assert cv2.imread(str(tmp_path / "c.png")).std() > 10


def test_a_missing_extra_is_named(handcue, photos, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert fails(handcue("train", photos, "--method", "lcnn", "--out", tmp_path / "m"), "extra 'train'")


@pytest.mark.parametrize("method", ["kath", "convexity"])
@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("a0.png,a", "only one class"),
        ("broken.jpg,b", "broken.jpg cannot be read"),
        ("wall.png,b", "No hand was found"),
    ],
)
def test_an_unusable_data_set_is_refused_and_the_old_model_kept(handcue, photos, tmp_path, method, second, cause):
    (tmp_path / "a0.png").write_bytes((photos / "a0.png").read_bytes())
    (tmp_path / "broken.jpg").write_bytes(b"\xff\xd8 not a picture")
    cv2.imwrite(str(tmp_path / "wall.png"), room())
    (tmp_path / "index.csv").write_text(f"path,label\n{photos}/a1.png,a\n{second}")
    (tmp_path / "model").write_text("old")
    assert fails(handcue("train", tmp_path, "--method", method, "--out", tmp_path / "model"), cause)
    assert (tmp_path / "model").read_text() == "old"


def test_a_misspelt_method_gets_the_nearest(handcue, photos, tmp_path):
    assert fails(handcue("train", photos, "--method", "yolov3", "--out", tmp_path / "m"), "did you mean 'yolo'")
