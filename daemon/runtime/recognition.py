"""From a config to the models and the loop that `run`, `demo` and `replay` share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from daemon.config import Config
from daemon.gestures.learning import read_repertoire
from pipelines.classifiers.kath.model import KathModel
from pipelines.classifiers.model import Model
from pipelines.classifiers.taught.model import TaughtModel
from pipelines.classifiers.taught.repertoire import Repertoire
from pipelines.files.models import load_model
from pipelines.loop import Loop
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.tracking.settings import TrackingSettings


@dataclass(frozen=True)
class Models:
    model: Model
    repertoire: Repertoire  # what the user has taught it


def load_models(config: Config, folder: Path, *, taught: bool = True) -> Models:
    trained = load_model(folder / config.recognition.model) if config.recognition.model else KathModel.shipped()
    repertoire = read_repertoire(folder) if taught else Repertoire([])
    return Models(
        trained.adapted(lambda kath: TaughtModel(kath, repertoire) if repertoire.lessons else kath), repertoire
    )


def recogniser_settings(config: Config) -> RecogniserSettings:
    return RecogniserSettings(
        wake=config.wake.enabled,
        wake_gesture=config.wake.gesture,
        wake_hold=config.wake.hold,
        stay_awake=config.wake.stay_awake,
        sensitivity=config.recognition.sensitivity,
        mapped=config.gestures_in_use,
    )


def tracking_settings(config: Config, folder: Path) -> TrackingSettings:
    models = config.tracking.models
    return config.tracking.model_copy(update={"models": models and str(folder / models)})


def build_recogniser(config: Config, models: Models) -> Recogniser:
    return Recogniser(recogniser_settings(config), models.model)


def build_loop(
    config: Config, folder: Path, models: Models | None = None, timer: Callable[[], float] | None = None
) -> Loop:
    """A loop in a fresh state. With a `timer` it fits itself to the machine; without, it is deterministic."""
    recogniser = build_recogniser(config, models or load_models(config, folder))
    return Loop(recogniser, tracking_settings(config, folder), timer)
