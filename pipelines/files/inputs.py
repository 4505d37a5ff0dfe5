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
from pipelines.core.frame import UPRIGHT, BadFrameError, Frame, Mount, check_size, jpeg_size
from pipelines.core.sighting import Sighting
from pipelines.files.datasets.example import is_photo, visible
from pipelines.files.photos import is_heif, read_photo, refuse_unread_format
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
    elif is_photo(path) or is_heif(path):
        items = iter([Frame.of_picture(0.0, read_photo(path), mount)])
    else:
        refuse_unread_format(path)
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


def footage_seconds(path: Path, fps: float | None = None) -> float:
    """How long a video or a folder of frames lasts, told without decoding it. 0 for anything else."""
    if path.is_dir():
        return (sum(map(is_photo, visible(path))) - 1) / (fps or DEFAULT_FPS)
    if not path.is_file() or is_recording(path) or is_photo(path):
        return 0.0
    from pipelines.files.video import count_frames

    try:
        frames, seconds = count_frames(path)
    except InputError:  # opening it will say what is wrong
        return 0.0
    return seconds or (frames - 1) / DEFAULT_FPS


def _folder_frames(folder: Path, fps: float, mount: Mount) -> Iterator[Frame]:
    def by_number(path: Path) -> list[str]:  # 2.jpg comes before 10.jpg
        return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.name.lower())]

    for number, path in enumerate(sorted(filter(is_photo, visible(folder)), key=by_number)):
        yield Frame.deferred(number / fps, partial(read_photo, path), mount)


def _video_frames(path: Path, mount: Mount) -> Iterator[Frame]:
    # An absolute path cannot be taken for one of FFmpeg's protocols.
    video = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    codec = int(video.get(cv2.CAP_PROP_FOURCC)).to_bytes(8, "little", signed=True)[:4].upper()
    fps = video.get(cv2.CAP_PROP_FPS)
    step = 1 / (fps if 0 < fps < MAX_FPS else DEFAULT_FPS)
    try:
        if not video.isOpened() or codec == b"ANSI":  # FFmpeg plays any text file, as terminal art
            raise InputError("it cannot be read as a video, a photo (.jpg, .png, .heic) or a recording (.jsonl)")
        check_size(int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        if codec == b"MJPG" and not video.get(cv2.CAP_PROP_ORIENTATION_META) and video.set(cv2.CAP_PROP_FORMAT, -1):
            yield from _jpeg_frames(video, step, mount)
            return
        video.release()
        from pipelines.files.video import decoded_frames

        t = -step
        for frame in decoded_frames(path, mount):
            t = frame.t if frame.t > t else t + step  # a phone's frames are unevenly spaced, so its stamps count
            yield frame.at(t)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    finally:
        video.release()


def _jpeg_frames(video: cv2.VideoCapture, step: float, mount: Mount) -> Iterator[Frame]:
    """Undecoded, as from a USB camera."""
    pixel_aspect = video.get(cv2.CAP_PROP_SAR_NUM) / (video.get(cv2.CAP_PROP_SAR_DEN) or 1)
    for number in count():
        has_more, packet = video.read()
        if not has_more:
            return
        with suppress(BadFrameError):  # a camera's stream has the odd damaged frame
            data = packet.tobytes()
            yield Frame.of_jpeg(number * step, data, mount.for_video(jpeg_size(data), pixel_aspect))
