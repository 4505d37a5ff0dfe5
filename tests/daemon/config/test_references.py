from pathlib import Path

import pytest

from daemon.config import ConfigError, load_config
from pipelines.files import models

MODELS = sorted((Path(__file__).parents[2] / "fixtures/release-0.1.0/models").iterdir())
TEXT = """\
recognition: {{model: {}}}
devices: {{tv: {{type: tv, entity_id: media_player.tv}}}}
mappings: [{{gesture: {}, device: tv, command: mute}}]
"""


@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)
def test_a_models_labels_are_checked_without_loading_it(tmp_path, monkeypatch, model):
    labels, path = models.load_model(model).labels, tmp_path / "config.yaml"
    monkeypatch.delattr(models, "model_class")
    assert set().union(*models.model_labels(model).values()) == set(labels)
    path.write_text(TEXT.format(model, labels[-1]))
    assert load_config(path).mappings[0].gesture == labels[-1]
    path.write_text(TEXT.format(model, "no_such_label"))
    with pytest.raises(ConfigError, match="unknown gesture"):
        load_config(path)
