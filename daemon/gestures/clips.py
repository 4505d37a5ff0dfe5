"""Examples as files: packed for keeping, and unpacked from whatever is sent."""

import gzip
import hashlib
import io
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from daemon.gestures.index import StoredClip
from pipelines.classifiers.taught.hands import HandPair
from pipelines.classifiers.taught.trimming import trimmed
from pipelines.core.errors import InputError
from pipelines.core.sighting import Sighting
from pipelines.files.recording import MAX_LINE, parse_recording, recording_lines

MAX_FRAMES = 4000  # of a recording that is sent: over a minute at 60 fps
MAX_SPAN = 600.0  # seconds from a clip's first frame to its last
_GZIP = b"\x1f\x8b"


class NoHandError(InputError):
    """The clip is readable, and shows nothing to learn from."""


@dataclass(frozen=True)
class Packed:
    clip: StoredClip
    data: bytes

    @property
    def shot(self) -> HandPair:
        return HandPair.of(unpack(self.data, self.clip.file))


def check_span(seconds: float, source: str) -> None:
    if seconds > MAX_SPAN:
        raise InputError(f"{source} is over the limit of {MAX_SPAN:g} s; an example is one gesture")


def pack(sightings: Iterable[Sighting], source: str) -> Packed:
    """The same clip always gets the same id, so that adding it again changes nothing."""
    whole = list(sightings)
    check_span(whole[-1].t - whole[0].t if whole else 0, source)
    if not (kept := trimmed(whole)):
        raise NoHandError(f"no hand was found in {source}")
    text = "".join(recording_lines(kept)).encode()
    clip = StoredClip(id=hashlib.sha256(text).hexdigest()[:16], seconds=round(kept[-1].t, 2))
    return Packed(clip, gzip.compress(text, mtime=0))


def unpack(data: bytes, source: str) -> list[Sighting]:
    """A recording, compressed or not."""
    stream = gzip.GzipFile(fileobj=io.BytesIO(data)) if data.startswith(_GZIP) else io.BytesIO(data)
    try:
        with io.TextIOWrapper(stream, "utf-8-sig") as file:
            lines = iter(lambda: file.readline(MAX_LINE + 1), "")
            sightings = list(parse_recording(islice(lines, MAX_FRAMES + 1), source))
            if next(lines, None):
                raise InputError(f"{source} is over the limit of {MAX_FRAMES:,} frames; an example is one gesture")
    except (UnicodeDecodeError, gzip.BadGzipFile, zlib.error, EOFError):
        raise InputError(f"{source} is damaged, or is not a recording (.jsonl or .jsonl.gz)") from None
    return sightings
