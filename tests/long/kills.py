"""Kills the daemon in the middle of config edits and teaching, again and again.

python -m tests.long.kills [--kills 200]. Fails if a file is left broken, or an acknowledged edit is lost.
"""

import argparse
import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from pipelines.files.recording import parse_recording, recording_lines
from tests.rigs.daemon import Daemon
from tests.rigs.signs import sign

COMMENT = "# a comment of the user's own\n"
KEPT = 4  # items; beyond it the oldest is deleted, so that deleting is interrupted too


class Ledger:
    """What the daemon has acknowledged. The one request that a kill interrupts may or may not have taken effect."""

    def __init__(self, api):
        self.api, self.items, self.acknowledged = api, [], 0
        self._adding, self._deleting = False, None

    def edit_until_killed(self):
        with suppress(httpx.TransportError):
            while True:
                if len(self.items) > KEPT:
                    self._deleting = self.items[0]
                    self.delete(self._deleting).raise_for_status()
                    self.items, self._deleting = self.items[1:], None
                else:
                    self._adding = True
                    self.items.append(self.add())
                    self._adding = False
                self.acknowledged += 1

    def audit(self):
        found = self.listed()
        assert set(self.items) - set(found) <= {self._deleting}, f"lost some of {self.items}; found {found}"
        assert len(set(found) - set(self.items)) <= self._adding, f"expected {self.items}; found {found}"
        self.items, self._adding, self._deleting = found, False, None


class Devices(Ledger):
    numbers = itertools.count()

    def add(self):
        name = f"lamp{next(self.numbers)}"
        self.api.put(f"/api/devices/{name}", json={"type": "light", "entity_id": f"light.{name}"}).raise_for_status()
        return name

    def delete(self, name):
        return self.api.delete(f"/api/devices/{name}")

    def listed(self):
        return [device["name"] for device in self.api.get("/api/devices").raise_for_status().json()]


class Examples(Ledger):
    seeds = itertools.count()

    def add(self):
        recording = "".join(recording_lines(sign("zigzag", seed=next(self.seeds))))
        lesson = self.api.post("/api/taught/upload?name=zigzag", content=recording).raise_for_status().json()
        return self._paths(lesson)[-1]

    def delete(self, path):
        return self.api.delete(path)

    def listed(self):
        paths = [
            path for lesson in self.api.get("/api/taught").raise_for_status().json() for path in self._paths(lesson)
        ]
        for path in paths:
            assert list(parse_recording(self.api.get(path).raise_for_status().text.splitlines(), path))
        return paths

    def _paths(self, lesson):
        return [f"/api/taught/{lesson['id']}/examples/{example['id']}" for example in lesson["examples"]]


def await_change(look, editing):
    before = look()
    while look() == before and not any(edits.done() for edits in editing):
        time.sleep(0.002)


def kill_repeatedly(folder, kills):
    """Returns how many config edits and how many edits of taught examples were acknowledged."""
    daemon, rng = Daemon(folder / "daemon"), random.Random(0)
    daemon.config.write_text(COMMENT + daemon.config_text)
    ledgers = Devices(daemon.api), Examples(daemon.api)
    with ThreadPoolExecutor() as pool, daemon:
        for number in range(kills):
            editing = [pool.submit(ledger.edit_until_killed) for ledger in ledgers]
            if number % 2:  # teaching spends little of its time writing, so half of the kills are aimed at that
                await_change(lambda: sorted(daemon.folder.glob("gestures/**/*")), editing)
                time.sleep(rng.uniform(0, 0.005))
            else:
                await_change(lambda: ledgers[1].acknowledged, editing)
                time.sleep(rng.uniform(0, 0.15))
            daemon.kill()
            for edits in editing:
                edits.result()
            daemon.start()
            for ledger in ledgers:
                ledger.audit()
            assert daemon.config.read_text().startswith(COMMENT)
            assert "ERROR" not in daemon.log
        daemon.log_file.write_text("")
    return [ledger.acknowledged for ledger in ledgers]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    kills = parser.parse_args().kills
    with TemporaryDirectory() as scratch:
        edits, lessons = kill_repeatedly(Path(scratch), kills)
    print(f"{kills} kills, {edits} config edits and {lessons} teaching edits acknowledged: none lost, no file broken")
