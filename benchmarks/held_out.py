"""The data sets, tracked once, and the shipped recipe trained without the people who are then scored."""

import pickle
import zlib
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from benchmarks.poor_webcam import add_noise, poor_webcam
from pipelines.classifiers.kath.model import KathModel
from pipelines.core.frame import Frame
from pipelines.core.sighting import Floats, Sighting
from pipelines.features.raised import raised_track
from pipelines.files.datasets import Example, read_dataset
from pipelines.files.inputs import open_input, track_clip
from pipelines.files.models import load_model, save_model
from pipelines.files.photos import read_photo
from pipelines.files.recording import is_recording, read_recording, write_recording
from pipelines.training import recipe
from pipelines.training.corpus import Corpus, load_corpus

HALVED = ("shrec17", "shrec21", "leap", "hagrid", "everyday", "rooms")
WHOLE = {"A": ("flick-clips", "ipn-clips"), "B": ("webcam25",), "C": ("shrec17", "shrec21")}


def lacks(fold: str, source: str, person: str) -> bool:
    """Folds A and B each lack half the people of the larger sets too. Thresholds are chosen on A's alone."""
    return source in WHOLE[fold] or (source in HALVED and fold == "AB"[zlib.crc32(person.encode()) % 2])


class HeldOut:
    """Empty the cache after changing the tracker or the recipe."""

    def __init__(self, data: Path, kept: Path) -> None:
        self.data, self.kept = data, kept
        self.examples = cache(lambda name: read_dataset(data / name))
        self.tracked, self.model = cache(self._tracked), cache(self._model)

    def _tracked(self, source: Path, spoiled: str = "") -> list[Sighting]:
        if is_recording(source):
            return list(read_recording(source))
        path = self.kept / f"{spoiled or 'clean'}/{source.relative_to(self.data)}.jsonl"
        if not path.exists():
            frames = open_input(source)
            if spoiled == "poor":
                frames = poor_webcam(frames)
            elif spoiled == "noisy":
                frames = [Frame.of_picture(0, add_noise(read_photo(source), 20, np.random.default_rng(0)))]
            path.parent.mkdir(parents=True, exist_ok=True)
            write_recording(path, track_clip(frames))
        return list(read_recording(path))

    @cached_property
    def corpus(self) -> Corpus:
        if not (path := self.kept / "corpus.pickle").exists():
            path.write_bytes(pickle.dumps(load_corpus(self.data, self._tracked)))
        return pickle.loads(path.read_bytes())

    def corpus_of(self, fold: str) -> Corpus:
        return self.corpus.without(lambda take: lacks(fold, take.source, take.person))

    def _model(self, fold: str) -> KathModel:
        if fold == "shipped":
            return KathModel.shipped()
        if not (path := self.kept / f"{fold}.npz").exists():
            save_model(recipe.train_shipped(self.corpus_of(fold)), path)
        return load_model(path)

    def unseen(self, name: str, fold: str) -> list[Example]:
        """The examples of a set that a fold's model has not learnt from. No model has learnt from `nvgesture`."""
        if name == "nvgesture":
            return [one for one in self.examples(name) if fold in ("shipped", "BA"[int(one.person[2:]) % 2])]
        return [one for one in self.examples(name) if fold in WHOLE and lacks(fold, name, self._person(name, one))]

    def _person(self, name: str, example: Example) -> str:
        by_path = name in ("hagrid", "everyday", "rooms")
        return example.path.relative_to(self.data / name).as_posix() if by_path else example.person or example.path.stem

    def hands(self, pose: str, fold: str) -> list[Floats]:
        """Real hands in a pose, from photos."""
        photos = self.examples("hagrid") if fold not in "AB" else self.unseen("hagrid", fold)
        tracks = (raised_track(self.tracked(one.path)) for one in photos if one.label == pose)
        return [track.points[0] for track in tracks if track.seen.any()]
