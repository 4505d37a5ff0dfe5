"""The API token, which is the config's own or is generated into a private file beside it, and the login link."""

import fcntl
import secrets
import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

from daemon.config import Config
from daemon.config.models import HttpSettings
from daemon.system.files import write_atomically

TOKEN_FILE = "token"
_SIOCGIFADDR = 0x8915  # netdevice(7)


def api_token(config: Config, folder: Path) -> str:
    if config.http.token:
        return config.http.token.get_secret_value()
    path = folder / TOKEN_FILE
    if path.exists() and (token := path.read_text("utf-8-sig", "replace").strip()):
        return token
    token = secrets.token_urlsafe(32)
    write_atomically(path, f"{token}\n".encode())
    return token


def page_host(http: HttpSettings) -> str:
    """Where a browser finds the page: from a phone too, if it is open to the home network."""
    if http.host in ("0.0.0.0", "::"):
        return _home_address() or f"{socket.gethostname()}.local"
    return http.host


def page_address(config: Config, *, plain: bool = False) -> str:
    """`plain` is for the blueprint, as Home Assistant does not fetch from a certificate that it cannot check."""
    host = page_host(config.http)
    host = f"[{host}]" if ":" in host else host
    return f"{'https' if config.http.encrypted and not plain else 'http'}://{host}:{config.http.port}"


def login_link(config: Config, folder: Path) -> str:
    return f"{page_address(config)}/login?{urlencode({'token': api_token(config, folder)})}"


def _home_address() -> str | None:
    """This machine's address on the interface of its default route, found without sending anything."""
    with suppress(OSError, StopIteration), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        routes = (line.split() for line in Path("/proc/net/route").read_text().splitlines())
        interface = next(route[0] for route in routes if route[1] == "00000000")
        return socket.inet_ntoa(fcntl.ioctl(probe, _SIOCGIFADDR, interface.encode().ljust(40, b"\0"))[20:24])
    return None
