"""What every request passes first: encryption, the login, the limits on size and nesting, and safety headers."""

import re
from collections.abc import Callable

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse, RedirectResponse, Response
from pydantic_core import from_json
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from daemon.api.access import Doorkeeper
from daemon.config.models import HttpSettings, is_loopback

MAX_BODY_BYTES = 4_000_000
MAX_JSON_VALUES = 50_000  # 5,000 mappings with every field; a wrong value costs far more memory than its bytes
FOR_MACHINES = ("/health", "/blueprint.yaml")  # they need neither a login nor HTTPS

_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """A route is private unless it is named here, so a new one cannot be left open by accident."""

    def __init__(self, app: ASGIApp, doorkeeper: Doorkeeper, settings: Callable[[], HttpSettings]) -> None:
        self._app = app
        self._doorkeeper = doorkeeper
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, path = Request(scope, receive), scope["path"]
        public = request.method in ("GET", "HEAD") and (path in ("/", *FOR_MACHINES) or path.startswith("/static/"))

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in (_HEADERS | {"Cache-Control": "no-cache" if public else "no-store"}).items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            if path not in FOR_MACHINES and _lacks_tls(request, self._settings()):
                return await _to_https(request)(scope, receive, send_with_headers)
            if not public:
                self._doorkeeper.admit(request)
            unread: list[Message] = [] if public else [{"type": "http.request", "body": await _body(request)}]
        except HTTPException as refusal:
            return await _refused(request, refusal)(scope, receive, send_with_headers)
        except ClientDisconnect:
            return None

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send_with_headers)


def _lacks_tls(request: Request, http: HttpSettings) -> bool:
    is_local = request.client is not None and is_loopback(request.client.host)
    return http.encrypted and request.scope["scheme"] != "https" and (bool(http.certificate) or not is_local)


def _to_https(request: Request) -> Response:
    """A script is not redirected: it would follow, and go on sending its token in clear first."""
    if request.scope["path"] in ("/", "/login", "/docs") and "authorization" not in request.headers:
        return RedirectResponse(request.url.replace(scheme="https"))
    return JSONResponse({"detail": "this needs HTTPS: write https:// in place of http://, with the same port"}, 403)


def _refused(request: Request, refusal: HTTPException) -> Response:
    if request.scope["path"] == "/login" and "text/html" in request.headers.get("accept", ""):
        return RedirectResponse("./#login/refused", 303)
    return JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"the request is larger than the limit of {MAX_BODY_BYTES:,} bytes")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    if body and "json" in request.headers.get("content-type", "").lower():
        if body.count(b",") > MAX_JSON_VALUES and _JSON_STRING.sub(b"", body).count(b",") > MAX_JSON_VALUES:
            raise HTTPException(413, f"the request has more than the limit of {MAX_JSON_VALUES:,} values")
        try:  # unlike the parser behind the routes, this one refuses deep nesting, NaN and half characters
            from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
        except ValueError as error:
            raise HTTPException(422, f"the request is not valid JSON: {error}") from None
    return bytes(body)
