"""The config's keys, their types and their defaults."""

import hashlib
import re
import unicodedata
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from daemon.cameras.settings import CameraSettings
from devices.conditions import Condition, TimeOfDay
from devices.household import Household
from devices.lock import LONGEST_SEQUENCE
from devices.models import Device, Mapping
from devices.rules import gestures_used
from devices.transports.base import Topic
from pipelines.core.vocabulary import POSES
from pipelines.tracking.settings import TrackingSettings

VERSION = 1
MAX_DEVICES = 1000
MAX_MAPPINGS = 5000

_HOST_NAME = re.compile(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?", re.ASCII)
_UNACCENTED = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "\u0131": "i"})


def _host(host: str) -> str:
    host = host.strip()
    with suppress(ValueError):
        return str(ip_address(host.strip("[]")))
    if not _HOST_NAME.fullmatch(host):
        raise ValueError("must be a host name or an IP address alone, with no mqtt:// before it and no :port after it")
    return host


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _one_line(text: str) -> str:
    if any(unicodedata.category(character) in ("Cc", "Zl", "Zp") for character in text):
        raise ValueError("must be one line of text")
    return text


Host = Annotated[str, Field(max_length=253), AfterValidator(_host)]
Port = Annotated[int, Field(ge=1, le=65535)]
Line = Annotated[str, Field(max_length=200), AfterValidator(_one_line)]
Secret = Annotated[SecretStr, Field(max_length=4096), WithJsonSchema({"type": "string", "format": "password"})]


def slug(name: str) -> str:
    """The name as Home Assistant's ids allow. Names in other scripts stay distinct through a hash."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    bare = bare.translate(_UNACCENTED)
    words = re.findall("[a-z0-9]+", bare)
    if not words or any(c.isalnum() and not c.isascii() for c in bare):
        words.append(hashlib.sha256(bare.encode()).hexdigest()[:8])
    return "_".join(words)


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, allow_inf_nan=False)


class MqttSettings(Section):
    host: Host = Field(default="localhost", description="The broker's host name or address.")
    port: Port = Field(default=1883, description="The broker's port; 8883 by default with TLS.")
    username: Line | None = Field(default=None, description="The login at the broker.")
    password: Secret | None = Field(default=None, description="The login's password.")
    tls: bool = Field(default=False, description="Encrypt the connection.")
    verify: bool = Field(default=True, description="With TLS, check the broker's certificate and its name.")
    ca_file: Path | None = Field(default=None, description="The certificate of a private authority to trust, in PEM.")
    certificate: Path | None = Field(
        default=None, description="A client certificate in PEM, if the broker asks for one."
    )
    key: Path | None = Field(default=None, description="The client certificate's key, unless it is in the same file.")
    discovery_prefix: str = Field(
        default="homeassistant", pattern=r"^[A-Za-z0-9_/-]{1,100}$", description="Home Assistant's discovery prefix."
    )

    @model_validator(mode="before")
    @classmethod
    def _port_follows_tls(cls, data: Any) -> Any:
        return {"port": 8883} | data if isinstance(data, dict) and data.get("tls") is True else data

    @model_validator(mode="after")
    def _nothing_is_ignored(self) -> Self:
        if self.password and not self.username:
            raise ValueError("a password needs a username")
        if (self.ca_file or self.certificate) and not self.tls:
            raise ValueError("certificates need 'tls: true'")
        return self


class HttpSettings(Section):
    host: Host = Field(
        default="127.0.0.1", description="The address to listen on; 0.0.0.0 opens it to the home network."
    )
    port: Port = Field(default=8484, description="The port of the page and the API.")
    token: Secret | None = Field(default=None, description="The API token; generated at first start unless given.")
    picture: bool = Field(default=True, description="Offer the camera's picture on the page. Off leaves the skeleton.")
    tls: bool = Field(default=True, description="Serve HTTPS beyond this machine. Off is for use behind a proxy.")
    certificate: Path | None = Field(default=None, description="A certificate in PEM, in place of the generated one.")
    key: Path | None = Field(default=None, description="The certificate's key, unless it is in the same file.")

    @field_validator("token")
    @classmethod
    def _fits_in_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        if token and not re.fullmatch("[!-~]([ -~]*[!-~])?", token.get_secret_value()):
            raise ValueError("must be ASCII text with no space at either end")
        return token

    @model_validator(mode="after")
    def _key_has_a_certificate(self) -> Self:
        if self.key and not self.certificate:
            raise ValueError("a key needs a certificate")
        if self.certificate and not self.tls:
            raise ValueError("a certificate needs 'tls: true'")
        return self

    @property
    def encrypted(self) -> bool:
        return self.tls and bool(self.certificate or not is_loopback(self.host))


class WakeSettings(Section):
    enabled: bool = Field(default=True, description="Obey gestures only after the waking pose.")
    gesture: Line = Field(default="palm", description="The pose that wakes it.")
    hold: float = Field(default=0.5, ge=0.1, le=10, description="Seconds that the waking pose is held.")
    stay_awake: float = Field(default=6.0, ge=1, le=3600, description="Idle seconds before it sleeps again.")


class RecognitionSettings(Section):
    sensitivity: float = Field(
        default=0.5, ge=0, le=1, description="Higher accepts sloppier gestures, and more mistakes."
    )
    model: Path | None = Field(default=None, description="A model from `handcue train`: KATH, or a method for poses.")
    in_use: list[Line] = Field(default=[], max_length=200, description="Gestures that only your automations act on.")


def _hours(after: str | None, before: str | None) -> Condition | None:
    if after and after == before:
        raise ValueError("the hours begin and end at the same time")
    return Condition(after=after, before=before) if after or before else None


class FeedbackSettings(Section):
    sound: bool = Field(default=True, description="Play short sounds from this machine's speaker.")
    volume: float = Field(default=0.5, ge=0, le=1, description="Of those sounds.")
    sound_device: Line = Field(default="default", min_length=1, description="ALSA's name for the speaker.")
    quiet_after: TimeOfDay | None = Field(default=None, description="No sound from this time of day.")
    quiet_before: TimeOfDay | None = Field(default=None, description="Until this one, which may be on the next day.")
    awtrix: Topic | None = Field(default=None, description="The MQTT prefix of an AWTRIX 3 display.")

    @property
    def quiet_hours(self) -> Condition | None:
        return _hours(self.quiet_after, self.quiet_before)

    @model_validator(mode="after")
    def _hours_make_sense(self) -> Self:
        _hours(self.quiet_after, self.quiet_before)
        return self


class LockSettings(Section):
    after: TimeOfDay | None = Field(default=None, description="The child lock closes each day at this time.")
    before: TimeOfDay | None = Field(default=None, description="And opens at this one, which may be on the next day.")
    sequence: list[Line] = Field(
        default=[], max_length=LONGEST_SEQUENCE, description="Built-in poses that, one after another, open it."
    )
    open_for: float = Field(default=120, ge=5, le=86_400, description="Seconds for which they open it.")

    @model_validator(mode="after")
    def _hours_make_sense(self) -> Self:
        _hours(self.after, self.before)
        return self


class UndoSettings(Section):
    gesture: Line | None = Field(default=None, description="The gesture that puts back what the last one changed.")


class HistorySettings(Section):
    enabled: bool = Field(default=False, description="Keep a week of hits and misses on the disk, with no pictures.")


class StoredMapping(Mapping):
    id: str = Field(default="", pattern=r"^[A-Za-z0-9_-]{0,40}$", description="Names the mapping in the API.")


class Config(Section):
    version: Literal[1] = Field(default=1, description="The file's format.")
    name: Line = Field(default="living_room", pattern=r"\S", max_length=60, description="This camera on MQTT.")
    enabled: bool = Field(default=True, description="Off releases the camera. Home Assistant's switch sets this.")
    camera: CameraSettings = CameraSettings.model_validate({})
    mqtt: MqttSettings = MqttSettings()
    http: HttpSettings = HttpSettings()
    wake: WakeSettings = WakeSettings()
    recognition: RecognitionSettings = RecognitionSettings()
    tracking: TrackingSettings = TrackingSettings.model_validate({})
    feedback: FeedbackSettings = FeedbackSettings()
    lock: LockSettings = LockSettings()
    undo: UndoSettings = UndoSettings()
    history: HistorySettings = HistorySettings()
    devices: dict[Annotated[Line, Field(pattern=r"^[^/]*[^/.\s][^/]*$")], Device] = Field(
        default={}, max_length=MAX_DEVICES
    )
    mappings: list[StoredMapping] = Field(default=[], max_length=MAX_MAPPINGS)

    @property
    def base_topic(self) -> str:
        return f"handcue/{slug(self.name)}"

    @property
    def gestures_in_use(self) -> frozenset[str]:
        """Those that do something, by a mapping or otherwise."""
        others = filter(None, (*self.recognition.in_use, *self.lock.sequence, self.undo.gesture))
        return gestures_used(self.mappings).union(others)

    @property
    def household(self) -> Household:
        return Household(
            locked_hours=_hours(self.lock.after, self.lock.before),
            sequence=tuple(self.lock.sequence),
            poses=frozenset(POSES) - ({self.wake.gesture} if self.wake.enabled else set()),
            open_for=self.lock.open_for,
            undo=self.undo.gesture,
            in_use=frozenset(self.recognition.in_use),
        )
