"""Network cameras on loopback that speak real MJPEG over HTTP and real RTSP, and fail on request."""

import base64
import hashlib
import re
import socket
import socketserver
import struct
import threading
import time
from contextlib import suppress
from itertools import count
from urllib.request import parse_http_list, parse_keqv_list

import cv2
import numpy as np

from tests.rigs.support import LOOPBACK, free_port

QUALITY = 80


def jpeg(picture):
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()


def room(seed=0, size=(320, 240), level=120):
    """A wall with a dark door on the left, and sensor noise."""
    picture = np.random.default_rng(seed).normal(level, 4, (size[1], size[0], 3))
    picture[:, : size[0] // 4] *= 0.3
    return picture.clip(0, 255).astype(np.uint8)


def empty_room(size=(320, 240), level=120):
    """`pictures` for a camera: a function from a frame's number to its JPEG."""
    jpegs = [jpeg(room(seed, size, level)) for seed in range(7)]
    return lambda number: jpegs[number % len(jpegs)]


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True


class NetworkCamera:
    """Set `pictures` at any time. After `stall()` the connections made until `recover()` stay silent for ever.

    `digest` is True, or the further fields of each challenge. `starts_s` is how long each client waits for its stream.
    """

    def __init__(self, pictures=None, login=None, digest=False, fps=30, starts_s=0):
        self.pictures = pictures or empty_room()
        self.login, self.digest, self.fps = login, digest, fps
        self.starts_s, self.requests = starts_s, []
        self.port = free_port()
        self.streams_opened = self.watchers = 0
        self._stalled = False
        self._unplugged = threading.Event()

    def plug_in(self):
        camera, unplugged = self, threading.Event()

        class Handler(socketserver.StreamRequestHandler):
            disable_nagle_algorithm = True

            def handle(self):
                with suppress(OSError):
                    camera._serve(self, unplugged)

        self._unplugged, self._server = unplugged, _Server((LOOPBACK, self.port), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def unplug(self):
        self._unplugged.set()
        self._server.shutdown()
        self._server.server_close()

    def stall(self):
        self._stalled = True

    def recover(self):
        self._stalled = False

    def __enter__(self):
        return self.plug_in()

    def __exit__(self, *_):
        self.unplug()

    def _request(self, link, unplugged):
        """The first line's words, and the headers."""
        lines = []
        while line := link.rfile.readline().decode().strip():
            lines.append(line)
        if self._stalled:
            unplugged.wait()
        if not lines or unplugged.is_set():
            raise OSError("hung up")
        self.requests.append(lines)
        return lines[0].split(), {k.lower(): v for k, _, v in (line.partition(": ") for line in lines[1:])}

    def _challenge(self, method, headers):
        """The header that asks for a login, or nothing if this request may pass."""
        given = headers.get("authorization", "")
        if not self.login:
            return ""
        if not self.digest:
            right = "Basic " + base64.b64encode(":".join(self.login).encode()).decode()
            return "" if given == right else 'WWW-Authenticate: Basic realm="camera"\r\n'

        offers = [""] if self.digest is True else [f", {offer}" for offer in self.digest]
        fields = parse_keqv_list(parse_http_list(given[7:])) if given.startswith("Digest ") else {}

        def hashed(*parts):
            algorithm = fields.get("algorithm", "MD5").replace("-", "").lower()
            return hashlib.new(algorithm, ":".join(parts).encode()).hexdigest()

        counted = [fields[name] for name in ("nc", "cnonce", "qop")] if "qop" in fields else []
        secret, request = hashed(self.login[0], "camera", self.login[1]), hashed(method, fields.get("uri", ""))
        if fields.get("response") == hashed(secret, "n0nce", *counted, request):
            return ""
        return "".join(f'WWW-Authenticate: Digest realm="camera", nonce="n0nce"{offer}\r\n' for offer in offers)

    def _stream(self, send, unplugged):
        self.streams_opened += 1
        self.watchers += 1
        try:
            began, number = time.monotonic(), 0
            while not unplugged.wait(max(0, began + number / self.fps - time.monotonic())):
                if self._stalled:
                    unplugged.wait()
                    return
                send(number, self.pictures(number))
                number += 1
        finally:
            self.watchers -= 1


class MjpegCamera(NetworkCamera):
    def url(self, login=""):
        return f"http://{login}{LOOPBACK}:{self.port}/stream"

    def _serve(self, link, unplugged):
        (method, path, _), headers = self._request(link, unplugged)
        write = link.wfile.write
        if challenge := self._challenge(method, headers):
            write(f"HTTP/1.0 401 Unauthorized\r\n{challenge}\r\n".encode())
        elif path == "/":
            write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<h1>Camera</h1>")
        elif not path.startswith("/stream"):
            write(b"HTTP/1.0 404 Not Found\r\n\r\n")
        elif not unplugged.wait(self.starts_s):
            write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n")
            part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"
            self._stream(lambda _, data: write(part % (len(data), data)), unplugged)


class RtspCamera(NetworkCamera):
    """RTSP (RFC 2326) with JPEG over RTP (RFC 2435), interleaved in the TCP connection.

    Given `over_tcp` it streams over UDP alone, and meets a request for TCP with that status, then silence.
    """

    MEDIA = "m=video 0 RTP/AVP 26\r\n"

    def __init__(self, *args, over_tcp=None, **options):
        super().__init__(*args, **options)
        self.over_tcp = over_tcp

    def url(self, login=""):
        return f"rtsp://{login}{LOOPBACK}:{self.port}/stream"

    def _serve(self, link, unplugged):
        sdp = f"v=0\r\no=- 0 0 IN IP4 {LOOPBACK}\r\ns=camera\r\nt=0 0\r\n{self.MEDIA}a=control:video\r\n"
        method = udp_port = None
        while method != "PLAY":
            (method, url, _), headers = self._request(link, unplugged)
            status, rest = "200 OK", "\r\n"
            if challenge := self._challenge(method, headers):
                status, rest = "401 Unauthorized", f"{challenge}\r\n"
            elif method == "DESCRIBE" and "/stream" not in url:
                status = "404 Not Found"
            elif method == "DESCRIBE":
                unplugged.wait(self.starts_s)
                rest = f"Content-Type: application/sdp\r\nContent-Length: {len(sdp)}\r\n\r\n{sdp}"
            elif method == "SETUP":
                udp_port = re.search(r"client_port=(\d+)", headers["transport"])
                status = (status if self.over_tcp else "461 Unsupported") if udp_port else self.over_tcp or status
                rest = f"Session: 1\r\nTransport: {headers['transport']}\r\n\r\n"
            link.wfile.write(f"RTSP/1.0 {status}\r\nCSeq: {headers['cseq']}\r\n{rest}".encode())
        with socket.socket(type=socket.SOCK_DGRAM) as udp:
            udp.bind((LOOPBACK, 0))
            sequence = count()

            def send(number, data):
                *parts, last = self._payloads(data)
                for payload in (*parts, last):
                    kind = int(self.MEDIA.split()[3]) | (0x80 if payload is last else 0)
                    packet = struct.pack(">BBHII", 0x80, kind, next(sequence) % 2**16, number * 90_000 // self.fps, 1)
                    if udp_port:
                        udp.sendto(packet + payload, (LOOPBACK, int(udp_port[1])))
                    elif not self.over_tcp:
                        link.wfile.write(struct.pack(">cBH", b"$", 0, len(packet + payload)) + packet + payload)

            self._stream(send, unplugged)

    def _payloads(self, data):
        """One picture in one packet, which TCP allows up to 64 kB."""
        height, width = struct.unpack_from(">HH", data, data.index(b"\xff\xc0") + 5)
        scan = data[re.search(rb"\xff\xda\x00\x0c.{10}", data, re.DOTALL).end() : -2]
        return [struct.pack(">IBBBB", 0, 1, QUALITY, width // 8, height // 8) + scan]


class H264Camera(RtspCamera):
    """H.264 over RTP (RFC 6184), a unit to a packet. `pictures` gives encoded frames, as from `h264`."""

    MEDIA = "m=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"

    def _payloads(self, data):
        return re.split(b"\0?\0\0\1", data)[1:]


def h264(size, frames=5, pixel_aspect=None):
    """A key frame of the room, then frames that build on it."""
    import av

    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt = *size, "yuv420p"
    encoder.options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "35", "x264-params": "scenecut=0"}
    if pixel_aspect:
        encoder.sample_aspect_ratio = pixel_aspect
    pictures = [av.VideoFrame.from_ndarray(room(seed, size), "bgr24") for seed in range(frames)]
    return [bytes(packet) for picture in (*pictures, None) for packet in encoder.encode(picture)]
