"""Network cameras that serve MJPEG over HTTP.

The connection is `http.client`'s, which bears with cameras' sloppy headers, logs no address, and follows no redirect
or proxy: the password and the pictures pass between this camera and this machine alone.
"""

import re
import ssl
import time
from base64 import b64encode
from contextlib import ExitStack, closing, suppress
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from socket import socket

from daemon.cameras.address import CameraAddress
from daemon.cameras.feed import READ_TIMEOUT_S, START_TIMEOUT_S, CameraError
from daemon.cameras.mjpeg import JpegSplitter
from daemon.cameras.network import NetworkFeed, Pictures, RefusedError, no_first_picture, unreachable
from pipelines.core.frame import Frame, jpeg_size

CHUNK_BYTES = 1 << 18
_NOT_MJPEG = re.compile(r"(text|image|audio|video)/(?!.*m(otion-)?jpe?g)[\w.+-]+|application/[\w.-]*(mpegurl|json)")


class HttpFeed(NetworkFeed[bytes]):
    def _connect(self, transport: str) -> Pictures[bytes]:
        silence = no_first_picture()
        with ExitStack() as held:
            try:
                link, response = _get(self._address, {}, held)
                if response.status == 401 and self._address.login:
                    held.close()
                    link, response = _get(self._address, {"Authorization": _authorise(self._address, response)}, held)
                _check(response)
                pictures = JpegSplitter(partial(response.read1, CHUNK_BYTES))
                yield pictures.next()
                link.settimeout(READ_TIMEOUT_S)
                silence = CameraError(f"the camera sent nothing for {READ_TIMEOUT_S} seconds")
                while True:
                    yield pictures.next()
            except TimeoutError:
                raise silence from None
            except (OSError, HTTPException):
                raise CameraError("the camera's answer broke off, or is not HTTP") from None

    def _frame(self, picture: bytes) -> Frame:
        return Frame.of_jpeg(time.monotonic(), picture, self._mount.for_video(jpeg_size(picture), network=True))


def _get(address: CameraAddress, headers: dict[str, str], held: ExitStack) -> tuple[socket, HTTPResponse]:
    scheme, host, port = address.endpoint
    try:
        connection = (HTTPSConnection if scheme == "https" else HTTPConnection)(host, port, timeout=READ_TIMEOUT_S)
        held.enter_context(closing(connection)).connect()
    except ssl.SSLCertVerificationError as error:
        raise CameraError(f"the camera's certificate is not trusted: {error.verify_message}") from None
    except (OSError, UnicodeError) as error:
        raise unreachable(error) from None
    link = connection.sock
    link.settimeout(START_TIMEOUT_S)
    connection.request("GET", address.target, headers={"User-Agent": "handcue", **headers})
    return link, held.enter_context(connection.getresponse())


def _check(response: HTTPResponse) -> None:
    if response.status in (401, 403):
        raise RefusedError.login()
    if response.status != 200:
        raise CameraError(f"the camera answered HTTP {response.status}; check the path in camera.source")
    if "Content-Type" in response.headers and _NOT_MJPEG.fullmatch(kind := response.headers.get_content_type()):
        raise CameraError(f"that address gives {kind}, not an MJPEG stream; check its path, or use the rtsp:// one")


def _authorise(address: CameraAddress, refusal: HTTPResponse) -> str:
    """Digest if the camera offers it, as that keeps the password off the network; else Basic."""
    assert address.login
    offers = re.split(r",\s*(?=(?:digest|basic) )", refusal.getheader("WWW-Authenticate", ""), flags=re.IGNORECASE)
    if not (challenges := [offer.rstrip(", ") for offer in offers if offer.lower().startswith("digest ")]):
        return f"Basic {b64encode(':'.join(address.login).encode()).decode()}"
    import httpx

    for challenge in challenges:
        with suppress(LookupError, ValueError, NotImplementedError, httpx.ProtocolError):  # the next may be known
            flow = httpx.DigestAuth(*address.login).auth_flow(httpx.Request("GET", address.url()))
            answer = flow.send(httpx.Response(401, headers={"WWW-Authenticate": challenge}, request=next(flow)))
            return answer.headers["Authorization"]
    raise RefusedError("the camera's kind of Digest login is not supported; set it to MD5 or SHA-256")
