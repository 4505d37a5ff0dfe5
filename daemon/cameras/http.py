"""Network cameras that serve MJPEG over HTTP."""

import ssl
import time
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from http.client import HTTPException, HTTPResponse
from urllib import request
from urllib.error import HTTPError, URLError

from daemon.cameras.feed import READ_TIMEOUT_S, CameraError, Feed
from daemon.cameras.mjpeg import JpegSplitter
from daemon.cameras.settings import CameraSettings
from pipelines.core.frame import Frame

CHUNK_BYTES = 1 << 18


class HttpFeed(Feed):
    def __init__(self, settings: CameraSettings) -> None:
        address = settings.address
        assert address
        self.name, self._url, self._login = address.shown, address.url(), address.login
        self._mount = settings.mount
        self._response: HTTPResponse | None = None
        self._pictures = JpegSplitter(bytes)

    def open(self) -> None:
        try:
            self._response = response = self._get()
        except HTTPError as error:
            error.close()
            if error.code in (401, 403):
                raise CameraError("the camera refused the user name or password in camera.source") from None
            raise CameraError(f"the camera answered HTTP {error.code}; check the path in camera.source") from None
        except (OSError, HTTPException, ValueError) as error:
            raise CameraError(_explain(error)) from None
        if response.headers.get_content_maintype() in ("text", "image", "video") and "Content-Type" in response.headers:
            raise CameraError("that address gives a page, a still or a video, not an MJPEG stream; check its path")
        self._pictures = JpegSplitter(partial(response.read1, CHUNK_BYTES))

    def _get(self) -> HTTPResponse:
        # No proxy and no redirect: the password and the pictures pass between this camera and this machine alone.
        opener = request.OpenerDirector()
        for handler in (request.HTTPHandler, request.HTTPErrorProcessor, request.HTTPDefaultErrorHandler):
            opener.add_handler(handler())
        if self._url.startswith("https"):
            opener.add_handler(request.HTTPSHandler())
        url = self._url
        get: Callable[[str | request.Request], HTTPResponse] = partial(opener.open, timeout=READ_TIMEOUT_S)
        try:
            return get(url)
        except HTTPError as refusal:
            if refusal.code != 401 or self._login is None:
                raise
            refusal.close()
            challenges = refusal.headers.get_all("WWW-Authenticate") or []
            return get(request.Request(url, headers={"Authorization": _authorise(url, self._login, challenges)}))

    def read(self, awake: bool) -> Frame:
        try:
            data = self._pictures.next()
        except (OSError, HTTPException) as error:
            raise CameraError(_explain(error)) from None
        return Frame.of_jpeg(time.monotonic(), data, self._mount)

    def close(self) -> None:
        if self._response:
            self._response.close()
        self._response = None


def _authorise(url: str, login: tuple[str, str], challenges: list[str]) -> str:
    """Digest if the camera offers it, as that keeps the password off the network; else Basic."""
    user, password = login
    for challenge in challenges:
        scheme, _, fields = challenge.partition(" ")
        if scheme.lower() == "digest":
            passwords = request.HTTPPasswordMgrWithDefaultRealm()
            passwords.add_password(None, url, user, password)
            parsed = request.parse_keqv_list([field for field in request.parse_http_list(fields) if "=" in field[:-1]])
            return f"Digest {request.HTTPDigestAuthHandler(passwords).get_authorization(request.Request(url), parsed)}"
    return f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"


def _explain(error: Exception) -> str:
    """In our own words: a library's message may quote the address, password and all."""
    cause = error.reason if isinstance(error, URLError) else error
    if isinstance(cause, TimeoutError):
        return f"the camera sent nothing for {READ_TIMEOUT_S} seconds"
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"the camera's certificate is not trusted: {cause.verify_message}"
    if isinstance(cause, OSError) and cause.strerror:
        return f"the camera cannot be reached: {cause.strerror}"
    return "the camera's answer broke off, or is not HTTP"
