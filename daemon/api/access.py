"""Who may use the API: the holder of the token, or the page with its login cookie."""

import hashlib
import hmac
import secrets
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.requests import HTTPConnection

MAX_FAILURES = 20  # failed logins from one address in a window
WINDOW = 60.0  # seconds
UNGUESSABLE = 24  # characters: a token this long is safe at any rate, so others' failures never lock its owner out
MAX_ADDRESSES = 1000  # remembered at once
MAX_LOGOUTS = 1000  # likewise
_SIGNATURE = 64  # characters at the end of a cookie


@dataclass
class _Failures:
    since: float
    count: int = 0
    guesses: set[int] = field(default_factory=set)  # one stale token, tried again and again, is one guess


def cookie_name(request: HTTPConnection) -> str:
    """Cookies ignore the port, and one machine may run several daemons."""
    return f"handcue_{request.scope['server'][1]}"


def _cookie_value(request: HTTPConnection, token: str, login: str) -> str:
    """`login` tells one browser from another. A cookie that crossed the network in clear is no use over HTTPS."""
    use = "login cookie over TLS" if request.scope.get("scheme") == "https" else "login cookie"
    return login + hmac.new(token.encode(), f"{use}{login}".encode(), hashlib.sha256).hexdigest()


def _from_own_page(request: HTTPConnection) -> bool:
    """SameSite is not enough: it counts another port of the same host as the same site."""
    if site := request.headers.get("sec-fetch-site"):
        return site in ("same-origin", "none")
    sender = request.headers.get("origin") or request.headers.get("referer")
    try:
        return sender is None or urlsplit(sender).netloc == request.headers.get("host")
    except ValueError:
        return False


class Doorkeeper:
    def __init__(self, token: Callable[[], str], clock: Callable[[], float] = time.monotonic) -> None:
        self._token = token
        self._clock = clock
        self._failures: dict[str, _Failures] = {}
        self._logged_out: deque[str] = deque(maxlen=MAX_LOGOUTS)
        self._logouts = 0

    def new_cookie(self, request: HTTPConnection) -> str:
        return _cookie_value(request, self._token(), secrets.token_hex(8))

    def log_out(self, request: HTTPConnection) -> None:
        self._logged_out.append(request.cookies.get(cookie_name(request), ""))
        self._logouts += 1

    def watch(self, request: HTTPConnection) -> Callable[[], bool]:
        """Tells whether an open stream may go on. A browser that has not logged out simply connects again."""
        token, logouts, has_cookie = self._token(), self._logouts, cookie_name(request) in request.cookies
        return lambda: self._token() == token and not (has_cookie and self._logouts != logouts)

    def admit(self, request: HTTPConnection) -> None:
        """Raise HTTPException unless the request carries the token or the cookie."""
        token = self._token()
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        cookie = request.cookies.get(cookie_name(request))
        if request.scope["path"] == "/login" and "token" in request.query_params:
            self._compare(request, request.query_params["token"].strip(), token)
        elif scheme.lower() == "bearer":
            self._compare(request, bearer.strip(), token)
        elif cookie and cookie not in self._logged_out and _from_own_page(request):
            self._compare(request, cookie, _cookie_value(request, token, cookie[:-_SIGNATURE]))
        else:
            raise _unauthorised("send the token as 'Authorization: Bearer TOKEN', or open the link from `handcue link`")

    def _compare(self, request: HTTPConnection, given: str, expected: str) -> None:
        now, address = self._clock(), request.client.host if request.client else ""
        failures = self._failures.get(address)
        if failures is None or now - failures.since > WINDOW:
            failures = _Failures(now)
        guessing = len(failures.guesses) >= MAX_FAILURES
        locked = guessing and len(self._token()) < UNGUESSABLE
        if not locked and hmac.compare_digest(given.encode(), expected.encode()):
            return
        failures.count += 1
        if not guessing:
            failures.guesses.add(hash(given))
        self._failures[address] = failures
        if len(self._failures) > MAX_ADDRESSES:
            del self._failures[next(iter(self._failures))]
        if failures.count <= MAX_FAILURES:
            raise _unauthorised("wrong token")
        wait = int(failures.since + WINDOW - now) + 1
        raise HTTPException(429, f"too many failed logins; try again in {wait} s", {"Retry-After": str(wait)})


def _unauthorised(reason: str) -> HTTPException:
    return HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})
