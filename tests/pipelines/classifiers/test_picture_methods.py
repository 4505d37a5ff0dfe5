"""The parts of the picture methods. Each is trained whole and run in the daemon in tests/system."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from pipelines.classifiers.model import Photo
from pipelines.classifiers.pictures.anchors import suppress
from pipelines.classifiers.pictures.anfis_knn import AnfisKnn
from pipelines.classifiers.pictures.cnn import Acnn, Lcnn, Pcnn
from pipelines.classifiers.pictures.convexity import Convexity, Outline
from pipelines.classifiers.pictures.darknet import yolov3
from pipelines.classifiers.pictures.layers import NumpyLayers
from pipelines.classifiers.pictures.skin import cut_out
from pipelines.classifiers.pictures.window import Window
from pipelines.core.errors import InputError
from pipelines.core.sighting import Hand
from pipelines.synthetic.painter import WALL, paint
from pipelines.training.methods import train_on_photos
from pipelines.training.options import Training
from pipelines.training.pictures.anfis_knn import improved, start_anfis
from pipelines.training.pictures.convexity import choose_settings
from tests.rigs.pose_photos import POSE_OF, photo, posed, room


@pytest.fixture(scope="module")
def photos():
    return [photo(label, posed(pose, seed)) for label, pose in POSE_OF.items() for seed in range(8)]


@pytest.mark.parametrize(
    "network",
    [Pcnn.network, Acnn.network, Lcnn.network, lambda net, x, classes: yolov3(net, x, classes, 0.3, 0.1)],
    ids=["pcnn", "acnn", "lcnn", "yolo"],
)
def test_numpy_runs_a_network_as_pytorch_does(network):
    torch = pytest.importorskip("torch")
    from pipelines.training.pictures.torch_layers import TorchLayers

    torch.manual_seed(0)
    batch, layers = torch.randn(4, 32, 64, 3), TorchLayers(lambda net, x: network(net, x, 3))
    for _ in range(30):  # until batch normalisation has statistics worth folding
        layers(batch)
    weights = layers.weights()
    expected = layers(batch)[0].detach().numpy()
    np.testing.assert_allclose(network(NumpyLayers(weights), batch[0].numpy(), 3), expected, atol=1e-3)


def test_at_full_size_the_detector_is_yolov3():
    torch = pytest.importorskip("torch")
    from pipelines.training.pictures.torch_layers import TorchLayers

    layers = TorchLayers(lambda net, x: yolov3(net, x, 80, 1, 1))
    with torch.device("meta"):
        assert layers(torch.empty(2, 416, 416, 3)).shape == (2, 10647, 85)
    assert sum(weights.numel() for weights in layers.parameters()) == 61_949_149  # as for COCO's 80 classes


def test_anchors_settle_on_the_sizes_that_boxes_have():
    pytest.importorskip("torch")
    from pipelines.training.pictures.yolo import cluster_anchors

    sizes = np.array([(10 + 9 * n, 14 + 12 * n) for n in range(9)], np.float32)
    np.testing.assert_allclose(cluster_anchors(np.repeat(sizes, 20, axis=0)), sizes[::-1], rtol=1e-4)


def test_suppression_keeps_the_best_box_of_each_hand():
    boxes = np.array([(10, 10, 8, 8), (11, 10, 8, 8), (40, 10, 8, 8)], np.float32)
    assert suppress(boxes, np.array([0.6, 0.9, 0.7]), 0.3, 10) == [1, 2]


def test_each_epoch_of_anfis_lowers_the_error_on_a_curved_boundary():
    x = np.random.default_rng(0).normal(size=(400, 3))
    wanted = np.eye(2)[(np.hypot(x[:, 0] - 0.5, x[:, 1]) < 1).astype(int)]
    anfis, errors = start_anfis(x, wanted), []
    for _ in range(5):
        errors.append(((anfis(x) - wanted) ** 2).mean())
        anfis = improved(anfis, x, wanted)
    assert (np.diff(errors) < 0).all()
    assert (anfis(x).argmax(axis=1) == wanted.argmax(axis=1)).mean() > 0.95


@pytest.mark.parametrize(
    ("tone", "wall"),
    [((1, 1, 1), (90, 130, 60)), ((0.25, 0.3, 0.38), (150, 185, 215)), ((1.4, 0.9, 0.6), (40, 40, 40))],
    ids=["light skin", "dark skin on a wall the colour of light skin", "blue lamp"],
)
def test_the_mask_finds_any_skin_and_leaves_the_gaps_between_fingers(tone, wall):
    sighting = posed("four", 3)
    plain = paint(sighting)
    is_hand = (plain != WALL).any(axis=2)
    picture = np.where(is_hand[..., None], plain * np.array(tone), wall).clip(0, 255).astype(np.uint8)
    points = sighting.hands[0].points
    _, mask = cut_out(picture, Window(80, 80, 160), sighting.hands[0], 160)
    above_wrist = slice(int(points[0, 1]) - 10)
    assert (is_hand & (mask > 0))[above_wrist].sum() > 0.8 * (is_hand | (mask > 0))[above_wrist].sum()
    outline = Outline.of(mask)
    assert outline.gaps(80, 0.4 * outline.radius).sum() >= 2


def test_a_window_past_the_edge_does_not_draw_out_what_touches_it():
    picture = np.zeros((40, 40, 3), np.uint8)
    picture[:20, 18:22] = 255
    assert not Window(20, 20, 80).cut(picture, 80)[:18].any()


@pytest.mark.parametrize("method", [Convexity, AnfisKnn])
def test_a_model_of_studio_photos_reads_a_small_hand_in_a_room_and_rejects_an_unknown_pose(method, photos):
    model = train_on_photos(method, photos, Training())

    def read(pose):
        seen = photo("", posed(pose, 21, (640, 480), 110), room())
        return model.read(seen.picture(), seen.hand)[0]

    assert [read(pose) for pose in (*POSE_OF.values(), "rock", "call")] == [*POSE_OF, None, None]


def test_among_forces_a_choice_but_not_without_a_hand(photos):
    model = train_on_photos(AnfisKnn, photos, Training())
    unknown = [photo("", posed("rock", 0))]
    assert model.judge((), photos=unknown)[0] is None
    assert model.judge((), photos=unknown, among=["a", "c"])[0] in ("a", "c")
    assert model.judge((), photos=[Photo(room, None)], among=["a", "c"]) == (None, 0)


def test_the_other_hand_is_learned_unless_a_mirror_changes_the_label():
    def pointing(label, seed):
        sighting = posed("one", seed)
        points = sighting.hands[0].points[:, [1, 0, 2]].copy()
        points[:, 0] = 160 - points[:, 0] if label == "right" else points[:, 0]
        return photo(label, replace(sighting, hands=(Hand(points),)))

    sided = train_on_photos(
        AnfisKnn, [pointing(label, seed) for label in ("left", "right") for seed in range(6)], Training()
    )
    assert {sided.judge((), photos=[pointing("left", seed)])[0] for seed in range(10, 16)} == {"left"}
    one_sided = [pointing("left", seed) for seed in range(6)] + [photo("up", posed("one", seed)) for seed in range(6)]
    assert train_on_photos(AnfisKnn, one_sided, Training()).judge((), photos=[pointing("right", 10)])[0] == "left"


def test_the_label_none_is_learned_and_never_answered(photos):
    model = train_on_photos(
        AnfisKnn, [replace(one, label="none") if one.label == "a" else one for one in photos], Training()
    )
    fist = photo("", posed("fist", 21))
    assert (model.labels, model.judge((), photos=[fist])[0], model.read(fist.picture(), fist.hand)[0]) == (
        ("b", "c"),
        None,
        None,
    )


def test_a_label_whose_pictures_show_no_hand_is_named(photos):
    with pytest.raises(InputError, match=r"No hand .* labelled wall"):
        train_on_photos(Convexity, [*photos, Photo(room, None, "wall")], Training())


@pytest.mark.parametrize("telling", [0, 2])
def test_convexity_keeps_the_limits_under_which_the_training_hands_differ(telling):
    rng, targets = np.random.default_rng(0), np.repeat([0, 1, 2], 40)
    counts, measures = rng.integers(5, size=(120, 4)), rng.normal(size=(120, 4, 3))
    counts[:, telling] = targets
    assert choose_settings(counts, measures, targets, 3)[0].tolist() == [telling]


def test_convexity_averages_limits_that_err_on_different_hands_and_says_what_it_chose(photos, caplog):
    rng, targets = np.random.default_rng(0), np.repeat([0, 1], 100)
    measures = rng.normal(size=(200, 4, 3)) + targets[:, None, None] * np.array([1, 1, 0, 1])[:, None]
    assert choose_settings(np.zeros((200, 4), int), measures, targets, 2)[0].tolist() == [0, 1, 3]
    with caplog.at_level("INFO"):
        limits = train_on_photos(Convexity, photos, Training()).arrays()["limits"]
    assert caplog.messages[-1].endswith("; ".join(f"{angle:g}, {depth:g}" for angle, depth in limits))


def test_convexity_learns_from_one_picture_of_each_label(photos):
    model = train_on_photos(Convexity, photos[::8], Training())
    assert [model.judge((), photos=[one])[0] for one in photos[::8]] == list(POSE_OF)


@pytest.mark.parametrize("literal", [True, False])
def test_labels_are_smoothed_except_with_the_papers_settings(photos, monkeypatch, literal):
    torch = pytest.importorskip("torch")
    from pipelines.training.pictures import cnn

    monkeypatch.setattr(cnn, "fit_network", lambda network, batches, examples, loss, *_: {"loss": loss})
    loss_of = train_on_photos(Acnn, photos[::8], Training(literal=literal)).arrays()["loss"]
    sure_and_right, _ = loss_of(30 * torch.eye(3), torch.eye(3))
    assert sure_and_right.item() == pytest.approx(0 if literal else 1, abs=1e-6)


def test_the_papers_own_rules_count_fingers():
    model = train_on_photos(Convexity, [photo(digit, posed("fist", 0)) for digit in "012345"], Training(literal=True))
    picture = cv2.circle(np.zeros((300, 300, 3), np.uint8), (150, 220), 60, (120, 160, 220), cv2.FILLED)
    as_drawn = [Photo(picture.copy, posed("fist", 0).hands[0])]
    answers = [model.judge((), photos=as_drawn)[0]]
    for x in (30, 90, 150, 210, 270):
        cv2.line(picture, (150, 240), (x, 20 + (x - 150) ** 2 // 200), (120, 160, 220), 18)
        answers.append(model.judge((), photos=as_drawn)[0])
    assert answers == list("012345")
