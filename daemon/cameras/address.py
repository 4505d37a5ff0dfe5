"""What a network camera's address means: whom to call, with which login, and how much of it may be shown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Literal
from urllib.parse import quote, unquote

from devices.errors import nearest

HIDDEN = "***"
DEFAULT_PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443}
MAX_PLAIN_LENGTH = 15  # characters of one step in a path; a longer one may be a key
MAX_PLAIN_WORDS = 4  # words and short numbers in it; a random key falls into more

_QUOTES = "\"'`<>\u00ab\u00bb\u2018\u2019\u201a\u201c\u201d\u201e\u2039\u203a"
_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?P<body>.*)", re.IGNORECASE | re.DOTALL)
_PLACE = re.compile(r"(?P<host>\[[0-9a-fA-F:.]+\]|[\w.-]+)(?::(?P<port>[0-9]{0,5}))?(?P<path>[/?#].*)?", re.DOTALL)
_MEANT_AS_ADDRESS = re.compile(
    r"""  .*:// | (rtsp|http)s?\s*[:;/\\]                             # a scheme, misplaced or mistyped
        | /{0,2}[^/]*:.*@ | .*\?.*= | .*(pass(word|wd)?|pwd)=         # a login, in front or behind
        | (?!picamera:)[\w.-]+:[^/.]+$                                # one that YAML has cut short at a ' #'
        | (//)?([^/]*@)?( [0-9]{1,3}(\.[0-9]{1,3}){3} | \[[0-9a-f:]+\] | localhost | [\w.-]+:[0-9]{2,5}
                        | [\w.-]+\.(local|lan|home|arpa|internal|box|com|net|org) )(:[0-9]+)?([/?]|$)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class CameraAddress:
    scheme: str
    host: str  # an IPv6 address keeps its brackets
    port: int | None
    path: str = field(repr=False)  # with the query, as typed; cameras take passwords and keys in both
    login: tuple[str, str] | None = field(repr=False)  # user and password

    @property
    def protocol(self) -> Literal["rtsp", "http"]:
        return "rtsp" if self.scheme.startswith("rtsp") else "http"

    @property
    def endpoint(self) -> tuple[str, str, int]:
        """Scheme, host and port. The secrets were entered for these, and may go to no others."""
        return self.scheme, self.host.strip("[]").lower(), self.port or DEFAULT_PORTS[self.scheme]

    @property
    def target(self) -> str:
        """The path and query as a request names them."""
        return quote(self.path if self.path.startswith("/") else f"/{self.path}", safe="%/:?&=+,;@[]!$'()*")

    def url(self, with_login: bool = False) -> str:
        """Escaped so that no library can read it another way. Never for showing."""
        login = ":".join(quote(part, safe="") for part in self.login) + "@" if with_login and self.login else ""
        return self._written(login, self.path and self.target)

    @property
    def shown(self) -> str:
        """Without anything that may be a secret: the login, the query, and a path from where it stops being plain."""
        path, mark, query = self.path.partition("?")
        steps = path.split("/")
        secret = next((at for at, step in enumerate(steps) if not _is_plain(step)), None)
        path = path + mark + (query and HIDDEN) if secret is None else "/".join([*steps[: secret or 1], HIDDEN])
        return self._written(f"{HIDDEN}@" if self.login else "", path)

    def _written(self, login: str, path: str) -> str:
        return f"{self.scheme}://{login}{self.host}{f':{self.port}' if self.port else ''}{path}"


def unquoted(source: str) -> str:
    """Without the quotation marks that a word processor, a chat or a manual put round it."""
    source = source.strip()
    inner = source.strip(_QUOTES).strip()
    quoted = source[:1] in _QUOTES and (source[-1:] in _QUOTES or _MEANT_AS_ADDRESS.match(inner))
    return inner if quoted else source


def parse_address(source: str) -> CameraAddress | None:
    """None for a device or a file. ValueError, with no secret in it, for an address that is mistyped or ambiguous."""
    source = unquoted(source)
    if (url := _URL.fullmatch(source)) is None:
        if not source.startswith("/dev/") and _MEANT_AS_ADDRESS.match(source):
            raise ValueError("a camera's address must begin with rtsp:// or http://; its manual says which")
        return None
    if (scheme := url["scheme"].lower()) not in DEFAULT_PORTS:
        raise ValueError(f"a camera cannot be read over '{scheme}'{nearest(scheme, DEFAULT_PORTS)}")
    if not (readings := list(_readings(scheme, url["body"]))):
        raise ValueError(f"the address must look like {scheme}://user:password@host:port/path")
    return _intended(readings)


def redact(source: str) -> str:
    """Any `camera.source`, valid or not, as it may be shown. It comes back unchanged if it holds no secret."""
    try:
        address = parse_address(source)
    except ValueError:
        return HIDDEN
    return address.shown if address and HIDDEN in address.shown else source


def _readings(scheme: str, body: str) -> Iterator[CameraAddress]:
    """People paste passwords with `@`, `/` and `#` unescaped, so the login may end at any `@`, or at none."""
    for start in [0, *(at.end() for at in re.finditer("@", body))]:
        user, _, password = body[: max(start - 1, 0)].partition(":")
        place = _PLACE.fullmatch(body, start)
        if place is None or re.search("[/?#]", user) or place["host"].isdigit():
            continue
        port, path = int(place["port"]) if place["port"] else None, place["path"] or ""
        if port is None or 0 < port < 1 << 16:
            login = (unquote(user), unquote(password)) if start else None
            yield CameraAddress(scheme, place["host"], port, path, login)


def _intended(readings: list[CameraAddress]) -> CameraAddress:
    """A wrong choice would send the password to a stranger, so a close call is left to the user."""
    first, *later = readings
    between = first.path.partition("@")[0]
    if not later or _certainty(first) == 2 or re.search(r"\w=" if _certainty(first) else r"^/.*\?\w+=", between):
        return first
    second = _intended(later)
    if "#" in between or (not _certainty(first) and _certainty(second) + bool(second.path) >= 2):
        return second
    raise ValueError("it is unclear which @ ends the login; write each of the others as %40")


def _certainty(address: CameraAddress) -> int:
    """That its host is not a piece of a password: 2 for sure, 1 for a dotted name, 0 for a bare word."""
    try:
        ip_address(address.host.strip("[]"))
    except ValueError:
        return 2 if address.host == "localhost" or (address.login and address.port) else int("." in address.host)
    return 2


def _is_plain(step: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+", step)
    harmless = re.fullmatch(r"[\w.-]*", step) and not re.search("[0-9]{5}", step)
    return bool(harmless) and len(step) <= MAX_PLAIN_LENGTH and len(words) <= MAX_PLAIN_WORDS
