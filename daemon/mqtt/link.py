"""One connection to the broker, kept up for ever. A message is sent at once or never."""

import logging
import socket
import ssl
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from daemon.config.models import MqttSettings
from devices.messages import Message

KEEPALIVE = 5  # seconds; a silent broker is given up after twice this
RETRY = 2  # seconds between attempts, at most
MAX_PAYLOAD = 1_000_000  # bytes read from the broker; an offer of 3,000 entities fits

log = logging.getLogger(__name__)


class Peer(Protocol):
    """The link's user. Calls come from the link's thread."""

    def connected(self, link: "Link") -> None: ...
    def disconnected(self, link: "Link") -> None: ...
    def received(self, link: "Link", message: Message) -> None: ...
    def answered(self, link: "Link", trip: str) -> None: ...


def new_client(settings: MqttSettings, folder: Path, client_id: str) -> Client:
    """A client with the config's login and TLS. Raises OSError if a certificate cannot be read."""
    client = Client(CallbackAPIVersion.VERSION2, client_id)
    if settings.username:
        client.username_pw_set(settings.username, settings.password.get_secret_value() if settings.password else None)
    if settings.tls:
        context = ssl.create_default_context(cafile=settings.ca_file and folder / settings.ca_file)
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Python 3.13's default refuses most home-made authorities
        if settings.certificate:
            context.load_cert_chain(folder / settings.certificate, settings.key and folder / settings.key, lambda: b"")
        if not settings.verify:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        client.tls_set_context(context)
    return client


def why_unreachable(error: BaseException | None) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message}); for a private authority set mqtt.ca_file"
    if isinstance(error, ssl.SSLError):
        return f"TLS failed ({error.reason}); check mqtt.tls, mqtt.port and the certificates"
    return f"cannot connect ({getattr(error, 'strerror', None) or error}); check mqtt.host and mqtt.port"


def why_refused(reason: ReasonCode) -> str:
    if str(reason) in ("Not authorized", "Bad user name or password"):
        return f"it refused the login ({reason}); check mqtt.username and mqtt.password"
    return f"it refused the connection ({reason})"


class Link:
    def __init__(self, settings: MqttSettings, folder: Path, client_id: str, will: Message, peer: Peer) -> None:
        self.settings = settings
        self.will = will
        self.connected = False
        self.problem: str | None = "connecting"
        self._folder, self._client_id, self._peer = folder, client_id, peer
        self._client: Client | None = None
        self._refused = self._stopping = False
        self._lock = threading.Lock()
        self._trips: dict[int | None, str] = {}  # by packet number

    def start(self) -> None:
        """Begin connecting. Does nothing if already begun, so call it again while a certificate is unreadable."""
        if self._client or self._stopping:
            return None
        try:
            client = new_client(self.settings, self._folder, self._client_id)
        except OSError as error:
            return self._report(f"cannot read mqtt.ca_file, mqtt.certificate or mqtt.key ({error.strerror})")
        client.will_set(self.will.topic, self.will.payload, retain=True)
        client.reconnect_delay_set(1, RETRY)
        client.suppress_exceptions = True  # else one ends the network thread, with the client still "connected"
        client.on_log = lambda _c, _u, _level, text: log.error(text) if text.startswith("Caught exception") else None
        client.on_socket_open = _send_without_delay
        client.on_connect = self._on_connect
        client.on_connect_fail = lambda *_: self._report(why_unreachable(sys.exception()))
        client.on_disconnect = self._on_disconnect
        client.on_message = self._on_message
        client.on_unsubscribe = self._on_unsubscribe
        client.connect_async(self.settings.host, self.settings.port, KEEPALIVE)
        self._client = client
        client.loop_start()
        return None

    def stop(self) -> threading.Thread:
        """Disconnect, without waiting: a dead network would hold the caller up. Join the result to wait."""
        self._stopping, self.connected = True, False
        if self._client:
            self._client.disconnect()
        closing = threading.Thread(target=self._client.loop_stop if self._client else None, daemon=True)
        closing.start()
        return closing

    def publish(self, message: Message) -> None:
        if self._client and self.connected:  # QoS 0: paho would keep any other and send it late
            self._client.publish(message.topic, message.payload, retain=message.retain)

    def subscribe(self, topics: Iterable[str]) -> None:
        if self._client and self.connected and (wanted := [(topic, 0) for topic in sorted(topics)]):
            self._client.subscribe(wanted)

    def unsubscribe(self, topics: Iterable[str]) -> None:
        if self._client and self.connected and (unwanted := sorted(topics)):
            self._client.unsubscribe(unwanted)

    def round_trip(self, trip: str) -> None:
        """An unsubscription needs no permission, and no other client sees it. The peer is told of its answer."""
        with self._lock:
            if self._client and self.connected:
                self._trips[self._client.unsubscribe("handcue/proof")[1]] = trip

    def _on_unsubscribe(self, _client: Client, _user: Any, number: int, *_: Any) -> None:
        with self._lock:
            trip = self._trips.pop(number, None)
        if trip:
            self._peer.answered(self, trip)

    def _on_connect(self, client: Client, _user: Any, _flags: Any, reason: ReasonCode, _properties: Any) -> None:
        self._refused = reason.is_failure
        if self._stopping:
            client.disconnect()
        elif reason.is_failure:
            self._report(why_refused(reason))
        else:
            self.connected, self.problem = True, None
            log.info("Broker %s:%d: connected", self.settings.host, self.settings.port)
            self._peer.connected(self)

    def _on_disconnect(self, *_: Any) -> None:
        was_connected, self.connected = self.connected, False
        self._trips = {}
        if was_connected:
            self._report("the connection was lost")
            self._peer.disconnected(self)
        elif not self._refused:
            self._report("it does not answer as an MQTT broker; check mqtt.port and mqtt.tls")
        self._refused = False

    def _on_message(self, _client: Client, _user: Any, message: MQTTMessage) -> None:
        if len(message.payload) <= MAX_PAYLOAD:
            self._peer.received(self, Message(message.topic, message.payload.decode(errors="replace"), message.retain))

    def _report(self, problem: str) -> None:
        if problem != self.problem and not self._stopping:
            log.warning("Broker %s:%d: %s. Trying again.", self.settings.host, self.settings.port, problem)
        self.problem = problem


def _send_without_delay(_client: Client, _user: Any, connection: Any) -> None:
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
