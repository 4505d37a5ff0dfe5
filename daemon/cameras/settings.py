"""The `camera` section of the config."""

import re
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator

from devices.errors import nearest
from pipelines.core.frame import Mount

Kind = Literal["usb", "picamera", "rtsp", "http", "file"]

_SCHEMES: dict[str, Kind] = {"rtsp": "rtsp", "rtsps": "rtsp", "http": "http", "https": "http"}
_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?:(?P<login>.*)@)?(?P<rest>.*)", re.IGNORECASE | re.DOTALL)
_PICAMERA = re.compile(r"picamera(:\d)?", re.IGNORECASE)
_USB = re.compile(r"auto|[0-9]{1,3}|/dev/(v4l/by-\w+/)?[^/]+", re.IGNORECASE)
_SECRET_PART = re.compile(r"(?<=[=?]).*|(?<=/)[A-Za-z0-9]{16,}.*", re.DOTALL)  # a value, a query or a key, and the rest


def split_login(source: str) -> tuple[str, str | None]:
    """A URL without its `user:password`, and that part. People paste passwords with `@`, `/` and `#` unescaped."""
    url = _URL.fullmatch(source)
    return (f"{url['scheme'].lower()}://{url['rest']}", url["login"]) if url else (source, None)


def redact(source: str) -> str:
    """A source that is safe to show. Cameras also take passwords and keys in a URL's path and query."""
    url = _URL.fullmatch(source)
    if url is None:
        return source
    login = url["login"]
    if login is not None and "=" in login and re.search("[/?]", login):  # the `@` may belong to a query's password
        return f"{url['scheme']}://***"
    return f"{url['scheme']}://{'' if login is None else '***@'}{_SECRET_PART.sub('***', url['rest'], count=1)}"


class CameraSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, coerce_numbers_to_str=True)

    source: str = Field(
        "auto",
        min_length=1,
        max_length=2000,
        repr=False,
        description="auto, a USB camera's path or index, picamera, an rtsp:// or http:// address, or a file.",
    )
    mirrored: bool = Field(False, description="The camera shows a mirror image, so that text reads backwards.")
    rotation: Literal[0, 90, 180, 270] = Field(
        0, description="Degrees to turn the picture clockwise to set it upright."
    )
    width: int = Field(1280, ge=160, le=3840, description="Pixels asked of a USB or Pi camera; the nearest is taken.")
    height: int = Field(720, ge=120, le=2160, description="Pixels asked of a USB or Pi camera; the nearest is taken.")
    fps: int = Field(30, ge=5, le=120, description="Frames a second asked of a USB or Pi camera.")
    short_exposure: bool = Field(
        True, description="Hold the frame rate, and shorten the exposure as the light allows, so that swipes blur less."
    )

    @field_validator("source")
    @classmethod
    def _can_be_opened(cls, source: str) -> str:
        source = source.strip()
        if not source or not source.isprintable():
            raise ValueError("must be one line of text, such as 'auto'")
        url = _URL.fullmatch(source)
        if url is None:
            if re.match(r"(rtsp|http)s?\W|[^/]*:[^/]*@", source, re.IGNORECASE):
                raise ValueError("an address must begin with rtsp:// or http://")
            return source
        if (scheme := url["scheme"].lower()) not in _SCHEMES:
            raise ValueError(f"a camera cannot be read over '{scheme}'{nearest(scheme, _SCHEMES)}")
        try:
            address = urlsplit(split_login(source)[0])
            usable = bool(address.hostname) and address.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise ValueError(f"the address must look like {scheme}://user:password@host:port/path")
        return source

    @property
    def kind(self) -> Kind:
        if url := _URL.fullmatch(self.source):
            return _SCHEMES[url["scheme"].lower()]
        if _PICAMERA.fullmatch(self.source):
            return "picamera"
        return "usb" if _USB.fullmatch(self.source) else "file"

    @property
    def mount(self) -> Mount:
        return Mount(mirrored=self.mirrored, rotation=self.rotation)
