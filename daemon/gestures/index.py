"""The list of taught gestures. Names stand only in here; the files are named for what is in them."""

import json
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from daemon.system.files import Stamp, stamp
from pipelines.core.errors import InputError
from pipelines.core.vocabulary import NONE

VERSION = 1
FOLDER, INDEX = "gestures", "index.json"
MAX_NAME = 40  # characters
MAX_GESTURES = 100
MAX_CLIPS = 20  # examples of one gesture, and as many mistakes
MAX_SECONDS = 720.0  # of all clips together, which bounds the memory that they take and the size of an export
MAX_INDEX_BYTES = 1_000_000

Kind = Literal["motion", "pose"]
Id = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]


def clean_name(typed: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f"a gesture's name has 1 to {MAX_NAME} characters")
    if not name.replace("\N{ZERO WIDTH JOINER}", "").replace("\N{ZERO WIDTH NON-JOINER}", "").isprintable():
        raise InputError("a gesture's name cannot hold control characters")
    if name.casefold() == NONE:
        raise InputError(f"'{NONE}' means no gesture; choose another name")
    return name


class StoredClip(BaseModel, frozen=True, extra="forbid"):
    id: Id
    seconds: float = Field(ge=0, le=MAX_SECONDS)

    @property
    def file(self) -> str:
        return f"{self.id}.jsonl.gz"


class StoredGesture(BaseModel, frozen=True, extra="forbid"):
    id: Id
    name: Annotated[str, AfterValidator(clean_name)]
    kind: Kind
    kind_chosen: bool = False  # by the user; otherwise it follows the examples
    examples: tuple[StoredClip, ...] = ()
    mistakes: tuple[StoredClip, ...] = ()

    @property
    def clips(self) -> tuple[StoredClip, ...]:
        return self.examples + self.mistakes


class Index(BaseModel, frozen=True, extra="forbid"):
    handcue_gestures: int = VERSION
    gestures: tuple[StoredGesture, ...] = ()

    @property
    def files(self) -> set[str]:
        return {clip.file for entry in self.gestures for clip in entry.clips}

    def check_limits(self) -> None:
        """For additions. A full library must still be readable, and renaming holds one gesture twice for a moment."""
        if len(self.gestures) > MAX_GESTURES:
            raise InputError(f"the limit is {MAX_GESTURES} gestures; delete one first")
        for entry in self.gestures:
            if max(len(entry.examples), len(entry.mistakes)) > MAX_CLIPS:
                raise InputError(f"'{entry.name}' can have at most {MAX_CLIPS} examples, and as many mistakes")
        if sum(clip.seconds for entry in self.gestures for clip in entry.clips) > MAX_SECONDS:
            raise InputError(f"the limit is {MAX_SECONDS:g} s of examples and mistakes in all; delete some first")

    def as_bytes(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"


def parse_index(raw: bytes, source: str) -> Index:
    try:
        if len(raw) > MAX_INDEX_BYTES:
            raise InputError(f"over the limit of {MAX_INDEX_BYTES:,} bytes")
        data = json.loads(raw)
        if not isinstance(data, dict) or not isinstance(version := data.get("handcue_gestures"), int):
            raise InputError("not a list of handcue's gestures")
        if version > VERSION:
            raise InputError(f"gestures format version {version} is newer than this handcue's ({VERSION}): upgrade it")
        return Index.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{source}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except (InputError, ValueError, RecursionError) as error:
        raise InputError(f"{source}: {error}") from None


def index_path(config_folder: Path) -> Path:
    return config_folder / FOLDER / INDEX


def read_index(config_folder: Path) -> Index:
    path = index_path(config_folder)
    return _read(path, stamp(path))


@lru_cache(maxsize=1)
def _read(path: Path, _: Stamp | None) -> Index:
    try:
        with path.open("rb") as file:
            return parse_index(file.read(MAX_INDEX_BYTES + 1), str(path))
    except (FileNotFoundError, NotADirectoryError):
        return Index()
