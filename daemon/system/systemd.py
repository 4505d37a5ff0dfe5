"""Telling systemd that the daemon is ready and alive. Does nothing when something else started it."""

import os
import socket
import time
from contextlib import suppress

BEATS_PER_WATCHDOG_PERIOD = 4


class Notifier:
    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        self._interval_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 / BEATS_PER_WATCHDOG_PERIOD
        self._next_beat = 0.0

    def ready(self) -> None:
        self._send(b"READY=1")

    def alive(self) -> None:
        """Call as often as convenient, from the loop whose hanging should cause a restart."""
        if self._interval_s and (now := time.monotonic()) >= self._next_beat:
            self._next_beat = now + self._interval_s
            self._send(b"WATCHDOG=1")

    def stopping(self) -> None:
        self._send(b"STOPPING=1")

    def _send(self, message: bytes) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.setblocking(False)
                channel.sendto(message, self._address)
