import numpy as np
import pytest

from pipelines.core import arrays as model_file
from pipelines.core.arrays import load_arrays, save_arrays
from pipelines.core.errors import InputError
from pipelines.files.models import METHODS, load_model


@pytest.fixture
def path(tmp_path):
    save_arrays(tmp_path / "my.model", "lcnn", {"weights": np.arange(2000.0), "labels": np.array(["é", "3"])})
    return tmp_path / "my.model"


def test_arrays_come_back_from_exactly_the_path_given(path):
    method, arrays = load_arrays(path)
    assert (method, arrays["labels"].tolist(), arrays["weights"].sum()) == ("lcnn", ["é", "3"], 1999000)
    assert list(path.parent.iterdir()) == [path]


def test_a_failed_save_leaves_the_earlier_model_whole(path):
    with pytest.raises(ValueError, match="pickle"):
        save_arrays(path, "yolo", {"bad": np.array([object()])})
    assert load_arrays(path)[0] == "lcnn"
    assert list(path.parent.iterdir()) == [path]


def test_a_newer_version_is_refused_by_name(path, monkeypatch):
    monkeypatch.setattr(model_file, "VERSION", 0)
    with pytest.raises(InputError, match="version 1 model"):
        load_arrays(path)


def test_the_limit_is_on_the_unpacked_size(path, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_BYTES", path.stat().st_size)
    with pytest.raises(InputError, match="too large"):
        load_arrays(path)


def test_pickled_objects_are_never_loaded(tmp_path):
    np.savez(tmp_path / "m.npz", handcue_model=1, handcue_method="kath", code=np.array([print]))
    with pytest.raises(InputError, match="not a handcue model"):
        load_arrays(tmp_path / "m.npz")


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_cut_off_file_is_named_as_damaged(path, kept):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(InputError, match="damaged"):
        load_arrays(path)


@pytest.mark.parametrize("method", [*METHODS, "from-the-future"])
def test_arrays_that_make_no_model_are_refused(tmp_path, method):
    save_arrays(tmp_path / "m", method, {"classes": np.array(["a", "b"])})
    with pytest.raises(InputError, match=method):
        load_model(tmp_path / "m")
