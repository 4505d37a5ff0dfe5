import os
import socket

import pytest

from daemon.system.systemd import Notifier


@pytest.mark.parametrize("abstract", [False, True])
def test_systemd_hears_ready_and_one_beat_for_many_turns_of_the_loop(tmp_path, monkeypatch, abstract):
    address = f"@handcue-test-{os.getpid()}" if abstract else str(tmp_path / "notify")
    monkeypatch.setenv("NOTIFY_SOCKET", address)
    monkeypatch.setenv("WATCHDOG_USEC", "60000000")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address.replace("@", "\0"))
        notifier = Notifier()
        notifier.ready()
        for _ in range(100):
            notifier.alive()
        notifier.stopping()
        assert [systemd.recv(100) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"STOPPING=1"]
