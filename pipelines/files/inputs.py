"""The files that commands take as input: videos, photos, folders of frames and recordings."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import cast

import cv2

from pipelines.core.errors import InputError
from pipelines.core.frame import MAX_PIXELS, UPRIGHT, BadFrameError, Frame, Mount, check_size
from pipelines.core.sighting import Picture, Sighting
from pipelines.files.datasets.example import is_photo, visible
from pipelines.files.recording import is_recording, read_recording
from pipelines.tracking.clip import track_frames
from pipelines.tracking.settings import TrackingSettings

DEFAULT_FPS = 30.0  # of a folder of frames, and of a video that states none
MAX_FPS = 1000.0


def open_input(path: Path | str, fps: float | None = None, mount: Mount = UPRIGHT) -> Iterator[Frame | Sighting]:
    """At least one item, or InputError at once. `fps` is for a folder of frames; a recording is upright already."""
    path = Path(path)
    items: Iterator[Frame | Sighting]
    if path.is_dir():
        items = _folder_frames(path, fps or DEFAULT_FPS, mount)
    elif not path.is_file():
        raise InputError(f"{path} is not a file or folder" if path.exists() else f"{path} does not exist")
    elif is_recording(path):
        items = read_recording(path)
    elif is_photo(path):
        items = iter([Frame.of_picture(0.0, read_photo(path), mount)])
    else:
        items = _video_frames(path, mount)
    for first in items:
        return chain[Frame | Sighting]([first], items)
    raise InputError(f"{path} holds no frames")


def track_clip(
    source: Path | str | Iterable[Frame | Sighting],
    fps: float | None = None,
    mount: Mount = UPRIGHT,
    settings: TrackingSettings | None = None,
) -> list[Sighting]:
    """Every hand in a whole clip or photo, sparing no effort. A recording comes back as it is."""
    items = iter(open_input(source, fps, mount) if isinstance(source, Path | str) else source)
    if (first := next(items, None)) is None:
        return []
    if isinstance(first, Sighting):
        return [first, *cast(Iterator[Sighting], items)]
    return track_frames(chain([first], cast(Iterator[Frame], items)), settings or TrackingSettings())


def read_photo(path: Path) -> Picture:
    """In colour, and turned as its EXIF data says."""
    try:
        picture = cv2.imread(str(path))
        if picture is None:
            raise InputError(f"{path} cannot be read as a picture")
        check_size(picture.shape[1], picture.shape[0])
    except cv2.error:
        raise InputError(f"{path} is damaged, or over the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except BadFrameError as error:
        raise InputError(f"{path}: {error}") from None
    return cast(Picture, picture)


def _folder_frames(folder: Path, fps: float, mount: Mount) -> Iterator[Frame]:
    def by_number(path: Path) -> list[str]:  # 2.jpg comes before 10.jpg
        return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.name.lower())]

    for number, path in enumerate(sorted(filter(is_photo, visible(folder)), key=by_number)):
        yield Frame.deferred(number / fps, partial(read_photo, path), mount)


def _video_frames(path: Path, mount: Mount) -> Iterator[Frame]:
    # An absolute path cannot be taken for one of FFmpeg's protocols. Its decoding threads cost more than they save.
    video = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    try:
        codec = int(video.get(cv2.CAP_PROP_FOURCC)).to_bytes(8, "little", signed=True)[:4].upper()
        if not video.isOpened() or codec == b"ANSI":  # FFmpeg plays any text file, as terminal art
            raise InputError(f"{path} cannot be read as a video, a photo (.jpg, .png) or a recording (.jsonl)")
        check_size(int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        turned = video.get(cv2.CAP_PROP_ORIENTATION_META)
        undecoded = codec == b"MJPG" and not turned and video.set(cv2.CAP_PROP_FORMAT, -1)
        fps = video.get(cv2.CAP_PROP_FPS)
        step = 1 / (fps if 0 < fps < MAX_FPS else DEFAULT_FPS)
        t = -step
        for number in count():
            has_more, data = video.read()
            if not has_more:
                return
            # A phone's frames are unevenly spaced, so the stamps count where there are any.
            stamp = number * step if undecoded else video.get(cv2.CAP_PROP_POS_MSEC) / 1000
            t = stamp if stamp > t else t + step
            if not undecoded:
                yield Frame.of_picture(t, cast(Picture, data), mount)
                continue
            with suppress(BadFrameError):  # a camera's stream has the odd damaged frame
                yield Frame.of_jpeg(t, data.tobytes(), mount)
    except BadFrameError as error:
        raise InputError(f"{path}: {error}") from None
    finally:
        video.release()
