"""Photos and films of the drawn hand, for training small models without outside data."""

import cv2
import numpy as np

from pipelines.classifiers.model import Photo
from pipelines.core.sighting import Hand, Sighting
from pipelines.synthetic.painter import paint
from pipelines.synthetic.performer import perform

# Labels that no built-in gesture has, so that an answer can come only from the trained model.
POSE_OF = {"a": "fist", "b": "two", "c": "four"}


def posed(pose, seed, size=(160, 160), hand_px=90.0):
    """The hand in the middle of holding a pose, tilted a little."""
    seen = [
        sighting
        for sighting in perform([pose], wake=False, fps=5, seed=seed, size=size, hand_px=hand_px)
        if sighting.hands
    ]
    points = seen[len(seen) // 2].hands[0].points.copy()
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), np.random.default_rng(seed).uniform(-12, 12), 1)
    points[:, :2] = points[:, :2] @ turn[:, :2].T + turn[:, 2]
    return Sighting(0, *size, (Hand(points),))


def photo(label, sighting, background=None):
    """With the true landmarks, so no tracker runs."""
    picture = paint(sighting, background)
    return Photo(lambda: picture, sighting.hands[0], label)


def room(size=(640, 480), seed=0):
    """Shelves of dull colours."""
    blocks = np.random.default_rng(seed).integers(30, 130, (size[1] // 60, size[0] // 40, 3), np.uint8)
    return cv2.resize(blocks, size, interpolation=cv2.INTER_NEAREST)


def write_photo_set(folder, each=8):
    """index.csv, with two people."""
    rows = ["path,label,person"]
    folder.mkdir(exist_ok=True)
    for label, pose in POSE_OF.items():
        for seed in range(each):
            cv2.imwrite(str(folder / f"{label}{seed}.png"), paint(posed(pose, seed)))
            rows.append(f"{label}{seed}.png,{label},p{seed % 2}")
    (folder / "index.csv").write_text("\n".join(rows))
    return folder


def write_film(path, gestures, fps=10, size=(320, 240), **options):
    """An MJPEG AVI of the hand in a room."""
    film, background = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), fps, size), room(size)
    for sighting in perform(gestures, fps=fps, size=size, hand_px=size[1] * 0.42, **options):
        film.write(paint(sighting, background))
    film.release()
    return path
