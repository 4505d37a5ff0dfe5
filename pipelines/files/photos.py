"""Reading photos: upright, in colour, and whole."""

from pathlib import Path
from typing import cast

import cv2
import numpy as np

from pipelines.core.errors import InputError
from pipelines.core.frame import MAX_PIXELS, BadFrameError, check_size
from pipelines.core.sighting import Picture

_HEIF_BRANDS = frozenset({b"heic", b"heix", b"heim", b"heis", b"mif1"})
# FFmpeg would open some of these as a video, and give one tile or a thumbnail in place of the photo.
_NOT_READ = {".jxl": "JPEG XL", ".svg": "SVG", ".pdf": "PDF", ".psd": "Photoshop"} | dict.fromkeys(
    (".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".raf", ".rw2"), "raw photo"
)


def is_heif(path: Path) -> bool:
    """By its content: an iPhone's photo often arrives under another name."""
    with path.open("rb") as file:
        head = file.read(12)
    return head[4:8] == b"ftyp" and head[8:] in _HEIF_BRANDS


def refuse_unread_format(path: Path) -> None:
    if name := _NOT_READ.get(path.suffix.lower()):
        raise InputError(f"{path} is a {name} file, which is not read; save it as JPEG or PNG")


def read_photo(path: Path) -> Picture:
    """Turned as its EXIF data says."""
    try:
        picture = _read_heif(path) if is_heif(path) else cv2.imread(str(path))
        if picture is None:
            raise InputError(f"{path} cannot be read as a picture")
        check_size(picture.shape[1], picture.shape[0])
    except OSError as error:
        raise InputError(f"{path} cannot be read as a picture: {error.strerror}") from None
    except cv2.error:
        raise InputError(f"{path} is damaged, or over the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except BadFrameError as error:
        raise InputError(f"{path}: {error}") from None
    return cast(Picture, picture)


def _read_heif(path: Path) -> Picture:
    from pi_heif import open_heif

    try:
        photo = open_heif(path)
        check_size(*photo.size)
        pixels = np.asarray(photo)
    except (ValueError, EOFError, SyntaxError, RuntimeError):
        raise BadFrameError("the HEIC photo is damaged, or of a kind that is not read; save it as JPEG") from None
    return cast(Picture, cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR if pixels.ndim == 2 else cv2.COLOR_RGB2BGR))
