"""The `camera` section of the config."""

import re
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from daemon.cameras.address import CameraAddress, parse_address, unquoted
from pipelines.core.frame import MAX_ASPECT, Mount

Kind = Literal["usb", "picamera", "rtsp", "http", "file"]

_PICAMERA = re.compile(r"picamera(:\d)?", re.IGNORECASE)
_USB = re.compile(r"auto|[0-9]{1,3}|/dev/(v4l/by-\w+/)?[^/]+", re.IGNORECASE)
_RATIO = re.compile(r"([1-9][0-9]{0,3}) ?[:/x] ?([1-9][0-9]{0,3})")


def _ratio(aspect: str) -> float | Literal["auto", "square"]:
    if aspect in ("auto", "square"):
        return "auto" if aspect == "auto" else "square"
    if (sides := _RATIO.fullmatch(aspect)) and 1 / MAX_ASPECT <= (ratio := int(sides[1]) / int(sides[2])) <= MAX_ASPECT:
        return ratio
    raise ValueError("must be auto, square, or the picture's width to its height, such as '16:9' or '4:3'")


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
    aspect: str = Field(
        "auto",
        description="The true shape of a squeezed picture before it is turned, such as 16:9; or 'square' pixels.",
    )
    width: int = Field(1280, ge=160, le=3840, description="Pixels asked of a USB or Pi camera; the nearest is taken.")
    height: int = Field(720, ge=120, le=2160, description="Pixels asked of a USB or Pi camera; the nearest is taken.")
    fps: int = Field(30, ge=5, le=120, description="Frames a second asked of a USB or Pi camera.")
    short_exposure: bool = Field(
        True, description="Hold the frame rate, and shorten the exposure as the light allows, so that swipes blur less."
    )
    mains_hz: Literal[50, 60] | None = Field(
        None, description="Of the lamps' flicker, which a short exposure must match. Left out, the time zone tells."
    )

    @field_validator("source")
    @classmethod
    def _can_be_opened(cls, source: str) -> str:
        source = unquoted(source)
        if not source or not source.isprintable():
            raise ValueError("must be one line of text, such as 'auto'")
        parse_address(source)
        return source

    @field_validator("aspect")
    @classmethod
    def _is_a_shape(cls, aspect: str) -> str:
        _ratio(aspect := unquoted(aspect).lower())
        return aspect

    @property
    def address(self) -> CameraAddress | None:
        """Of a network camera."""
        return parse_address(self.source)

    @property
    def kind(self) -> Kind:
        if address := self.address:
            return address.protocol
        if _PICAMERA.fullmatch(self.source):
            return "picamera"
        return "usb" if _USB.fullmatch(self.source) else "file"

    @property
    def mount(self) -> Mount:
        return Mount(mirrored=self.mirrored, rotation=self.rotation, aspect=_ratio(self.aspect))
