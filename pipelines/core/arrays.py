"""A trained model on disk: named arrays in a zip (.npz), with a format version and the method's name. No pickle."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipelines.core.errors import InputError

Arrays = dict[str, NDArray[Any]]

VERSION = 1
MAX_BYTES = 1 << 30  # unpacked; Darknet-53 at full size takes a quarter of this
MAX_ARRAYS = 10_000
_VERSION_KEY = "handcue_model"
_METHOD_KEY = "handcue_method"


def save_arrays(path: Path, method: str, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Writes exactly `path`. A failure leaves any earlier file there whole."""
    header = {_VERSION_KEY: np.array(VERSION), _METHOD_KEY: np.array(method)}
    draft = path.parent / f".{path.name}.draft"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                np.savez_compressed(file, allow_pickle=False, **header, **arrays)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write the model {path}: {error.strerror}") from error


def load_arrays(path: Path, ending: tuple[str, ...] = ("",)) -> tuple[str, Arrays]:
    """The method's name and its arrays, or only those whose names have such an `ending`."""
    unusable = InputError(f"{path} is not a handcue model, or is damaged. `handcue train` makes one")
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > MAX_ARRAYS or sum(member.file_size for member in members) > MAX_BYTES:
                raise InputError(f"{path} is too large for a model: over {MAX_BYTES >> 20} MB or {MAX_ARRAYS} arrays")
            arrays = {
                member.filename.removesuffix(".npy"): np.lib.format.read_array(archive.open(member))
                for member in members
                if member.filename.removesuffix(".npy").endswith((_VERSION_KEY, _METHOD_KEY, *ending))
            }
        version, method = int(arrays.pop(_VERSION_KEY)), str(arrays.pop(_METHOD_KEY))
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, MemoryError, RuntimeError, TypeError, ValueError):
        raise unusable from None
    if version > VERSION:
        raise InputError(f"{path} is a version {version} model and this handcue reads version {VERSION}. Upgrade it")
    return method, arrays
