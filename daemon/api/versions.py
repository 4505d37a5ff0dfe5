"""`ETag` and `If-Match` for every route that shows or edits the config, so that no edit undoes one it has not seen."""

import hmac
import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from daemon.config.loading import Document
from daemon.config.secrets import holds_secrets
from daemon.config.store import ConfigStore, precondition
from daemon.errors import UserError

_ROUTE = re.compile(r"/api/(settings|config|backup|mappings|devices|taught)(?:/([^/]+).*)?")
_SALT = secrets.token_bytes(16)  # or a short password could be guessed from the tag of the part that holds it


class StaleEditError(UserError):
    """What the edit was based on has changed since."""


def _part(document: Document, section: str, name: str | None) -> tuple[str, object]:
    """What a route is about, in words and as it is now. One item has a version of its own."""
    config, data = document.config, document.data
    if section == "mappings" and name:
        return "this mapping", next((mapping for mapping in config.mappings if mapping.id == name), None)
    if section == "devices" and name:
        return "this appliance", data.get("devices", {}).get(name, config.devices.get(name))
    if section == "settings":
        return "a setting", {key: data[key] for key in data if key not in ("version", "devices", "mappings")}
    return "the config", document.text


def _tag(document: Document, section: str = "config", name: str | None = None) -> str | None:
    """None for what does not exist."""
    if (part := _part(document, section, name)[1]) is None:
        return None
    salted = section != "mappings" or not name
    key = _SALT if salted and holds_secrets(document.data) else b""
    return f'"{hmac.digest(key, repr(part).encode(), "sha256").hex()[:16]}"'


def _require(headers: Headers, document: Document, section: str, name: str | None) -> None:
    what, tag = _part(document, section, name)[0], _tag(document, section, name)
    if headers.get("if-none-match") == "*" and name and tag:
        raise StaleEditError(f"there is already one named '{name[:60]}'; choose another name")
    if (condition := headers.get("if-match")) is None:
        return
    if tag is None:
        raise StaleEditError(f"{what} was removed or renamed elsewhere after you opened it, so nothing was saved")
    given = {'"{}"'.format(word.strip().removeprefix("W/").strip('"')) for word in condition.split(",")}
    if not given & {'"*"', tag, _tag(document)}:
        raise StaleEditError(f"{what} was changed elsewhere after you opened it, so nothing was saved; reload it")


class VersionMiddleware:
    def __init__(self, app: ASGIApp, store: ConfigStore) -> None:
        self._app = app
        self._store = store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (route := _ROUTE.fullmatch(scope["path"])):
            return await self._app(scope, receive, send)
        section, name, before = route[1], route[2], self._store.document

        async def send_with_tag(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] < 300:
                # A reader's tag is never newer than what it has read.
                document = before if scope["method"] == "GET" else self._store.document
                MutableHeaders(scope=message)["ETag"] = _tag(document, section, name) or _tag(document) or ""
            await send(message)

        reset = precondition.set(lambda document: _require(Headers(scope=scope), document, section, name))
        try:
            return await self._app(scope, receive, send_with_tag)
        finally:
            precondition.reset(reset)
