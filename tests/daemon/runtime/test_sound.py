"""Sounds, through ALSA's file device."""

import os
import time

import numpy as np
import pytest

from daemon.config import load_config
from daemon.doctor.sound import check_sound
from daemon.sound.tones import RATE, tone
from devices.feedback import KINDS, Feedback
from tests.rigs.daemon import Daemon, config_text, recording
from tests.rigs.mosquitto import Listener, Mosquitto
from tests.rigs.support import wait_for

BELL = {"type": "button", "confirm": False, "mqtt": {"press": {"topic": "bell", "payload": "ON"}}}
MAPPINGS = [{"gesture": "thumb_up", "device": "bell", "command": "press"}]


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    (folder / "alsa.conf").write_text(
        f'pcm.default {{ type file; slave.pcm {{ type null }}; file "{folder}/sound.raw"; truncate false }}\n'
    )
    with Mosquitto(folder / "broker") as broker, Listener(broker.port) as listener:
        env = {"ALSA_CONFIG_PATH": str(folder / "alsa.conf")}
        with Daemon(folder / "d", broker.port, env=env, devices={"bell": BELL}, mappings=MAPPINGS) as daemon:
            yield daemon.wait_healthy(), listener, folder


def played(folder):
    return b"".join(path.read_bytes() for path in sorted(folder.glob("sound.raw*")))


def kinds(listener):
    return [message.json["kind"] for message in listener.on("handcue/test/feedback")]


def watch(daemon, source, **wake):
    daemon.config.write_text(daemon.config_text.replace("empty-room.jsonl", source.name) + f"wake: {wake}\n")


def test_each_sound_is_short_quiet_and_unlike_the_others():
    sounds = [np.frombuffer(tone(Feedback(kind, ""), 0.5), "<i2") / 32768 for kind in KINDS]
    assert all(0.02 < len(it) / RATE < 0.3 and 0.05 < abs(it).max() < 0.15 and abs(it[-1]) < 0.001 for it in sounds)
    padded = np.array([np.pad(it, (0, RATE - len(it))) / np.linalg.norm(it) for it in sounds])
    assert np.triu(abs(padded @ padded.T), 1).max() < 0.8


def test_gestures_made_while_asleep_make_no_sound_and_those_made_awake_one_each(house):
    daemon, listener, folder = house
    watch(daemon, recording(daemon.folder / "unwoken.jsonl", ["thumb_up"], wake=False))
    wait_for(lambda: daemon.history("passed_over"), "the thumb to be seen")
    time.sleep(1)
    assert (kinds(listener), played(folder)) == ([], b"")

    watch(daemon, recording(daemon.folder / "woken.jsonl", ["thumb_up", "ok"]), stay_awake=4)
    wait_for(lambda: "missed" in kinds(listener))
    daemon.config.write_text(daemon.config_text)
    wait_for(lambda: "sleep" in kinds(listener))
    assert kinds(listener) == ["wake", "done", "missed", "sleep"]
    assert not any(message.retained for message in listener.on("handcue/test/feedback"))
    expected = b"".join(tone(Feedback(kind, ""), 0.5) for kind in kinds(listener))
    wait_for(lambda: len(played(folder)) >= len(expected))
    assert played(folder) == expected


def test_quiet_hours_silence_the_speaker_and_no_other_channel(house):
    daemon, listener, folder = house
    after, before = (time.strftime("%H:%M", time.localtime(time.time() + shift)) for shift in (-600, 600))
    quiet = {"quiet_after": after, "quiet_before": before, "awtrix": "awtrix_1"}
    daemon.api.patch("/api/settings", json={"feedback": quiet}).raise_for_status()
    sounds = played(folder)
    assert daemon.api.post("/api/feedback/test").json() == {"sound_problem": "these are the quiet hours"}
    assert listener.wait("awtrix_1/notify").json["text"] == "handcue is here"
    daemon.api.patch("/api/settings", json={"feedback": None}).raise_for_status()
    assert played(folder) == sounds


def test_the_network_cannot_name_the_sound_device(house):
    answer = house[0].api.patch("/api/settings", json={"feedback": {"sound_device": "null"}})
    assert (answer.status_code, "only in the config file" in answer.text) == (422, True)


def test_a_speaker_that_hangs_delays_no_command_and_the_lock_lasts_through_a_restart(house):
    daemon, listener, folder = house
    for path in folder.glob("sound.raw*"):
        path.unlink()
    os.mkfifo(folder / "sound.raw")  # which nobody reads, so opening it never returns
    rung = len(listener.on("bell"))
    for times in (1, 2, 3):
        daemon.simulate("thumb_up")
        wait_for(lambda times=times: len(listener.on("bell")) == rung + times, timeout=5)
    listener.publish("handcue/test/locked/set", "ON")
    listener.wait("handcue/test/locked", lambda message: message.text == "ON")
    assert daemon.stop() == 0
    daemon.start().wait_healthy().simulate("thumb_up")
    wait_for(lambda: kinds(listener)[-1] == "locked")
    assert (len(listener.on("bell")), daemon.status()["locked"]) == (rung + 3, True)


@pytest.mark.parametrize(("device", "verdict"), [("null", "ok"), ("absent", "warning")])
def test_the_doctor_says_whether_there_is_a_speaker(tmp_path, device, verdict):
    (tmp_path / "config.yaml").write_text(config_text(tmp_path, 1, 1, feedback={"sound_device": device}))
    finding = check_sound(load_config(tmp_path / "config.yaml"))
    assert (finding.verdict, f"'{device}'" in finding.detail) == (verdict, True)
