"""Every recognition method by name, and their model files. A method's module is imported only when it is used."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from pipelines.core.arrays import Arrays, load_arrays, save_arrays
from pipelines.core.errors import InputError
from pipelines.core.vocabulary import MEANT, NONE

if TYPE_CHECKING:
    from pipelines.classifiers.kath.model import KathModel
    from pipelines.classifiers.pictures.model import PictureModel

TrainedModel: TypeAlias = "KathModel | PictureModel"

DEFAULT = "kath"
METHODS = {
    DEFAULT: "pipelines.classifiers.kath.model.KathModel",
    "convexity": "pipelines.classifiers.pictures.convexity.Convexity",
    "yolo": "pipelines.classifiers.pictures.yolo.Yolo",
    "pca-bpnn": "pipelines.classifiers.pictures.pca_bpnn.PcaBpnn",
    "pcnn": "pipelines.classifiers.pictures.cnn.Pcnn",
    "acnn": "pipelines.classifiers.pictures.cnn.Acnn",
    "lcnn": "pipelines.classifiers.pictures.cnn.Lcnn",
    "anfis-knn": "pipelines.classifiers.pictures.anfis_knn.AnfisKnn",
}


def model_class(method: str) -> type[TrainedModel]:
    module, _, name = METHODS[method].rpartition(".")
    found: type[TrainedModel] = getattr(import_module(module), name)
    return found


def _read(path: Path, ending: tuple[str, ...] = ("",)) -> tuple[str, Arrays]:
    method, arrays = load_arrays(path, ending)
    if method not in METHODS:
        raise InputError(f"{path} is a model of the method {method[:40]!r}, which this handcue lacks. Upgrade it")
    return method, arrays


def model_labels(path: Path) -> dict[str, set[str]]:
    """What a model answers with, read without its weights or its code: by KATH's head, or under `classes`."""
    arrays = _read(path, ("labels", "classes"))[1]
    return {
        key.partition(".")[0]: {str(label) for label in labels.flat} - {NONE, MEANT} for key, labels in arrays.items()
    }


def load_model(path: Path) -> TrainedModel:
    method, arrays = _read(path)
    try:
        return model_class(method).from_arrays(arrays)
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a whole {method} model. Train it again") from error


def save_model(model: TrainedModel, path: Path) -> None:
    save_arrays(path, model.method, model.arrays())


def require_extra(module: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise InputError(
            f"{purpose} needs {module}, which comes with the extra 'train'. "
            "In handcue's folder, run: pip install '.[train]'"
        )
