import json

import cv2
import pytest

from daemon.cli import COMMANDS
from pipelines.files.recording import read_recording
from tests.rigs.daemon import handcue, recording


def events(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_help_lists_every_command():
    listed = handcue("--help").stdout
    assert all(name in listed for name in COMMANDS)


def test_check_accepts_a_good_config_and_writes_nothing(tmp_path):
    (config := tmp_path / "config.yaml").write_text("name: Salle à manger\n")
    done = handcue("check", "--config", config)
    assert (done.returncode, list(tmp_path.iterdir())) == (0, [config])
    assert "handcue/salle_a_manger" in done.stdout


@pytest.mark.parametrize("command", ["check", "run"])
def test_a_mistake_in_the_config_is_one_line_with_no_traceback(tmp_path, command):
    (config := tmp_path / "config.yaml").write_text("\nmqt: {}\n")
    done = handcue(command, "--config", config)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == f"handcue: {config}: line 2: unknown key 'mqt'; did you mean 'mqtt'?\n"


def test_replay_starts_afresh_for_each_input_and_goes_on_past_an_unreadable_one(tmp_path):
    woken = recording(tmp_path / "woken.jsonl", ["swipe_left"])
    unwoken = recording(tmp_path / "unwoken.jsonl", ["thumb_up"], wake=False)
    (text := tmp_path / "notes.mp4").write_text("not a video")
    done = handcue("replay", woken, unwoken, text, f"{tmp_path}/./woken.jsonl", "--json")
    told = [(event["source"], event["event"], event["gesture"]) for event in events(done) if event["event"] != "sleep"]
    assert told == [
        (source, *event)
        for source in (str(woken), f"{tmp_path}/./woken.jsonl")
        for event in (("wake", None), ("gesture", "swipe_left"))
    ]
    assert done.returncode == 1
    assert "notes.mp4: it cannot be read" in done.stderr


def test_replay_without_waking_renders_a_video_at_the_inputs_speed(tmp_path):
    source = recording(tmp_path / "thumb.jsonl", ["thumb_up"], wake=False, fps=12)
    done = handcue("replay", source, "--no-wake", "--json", "--render", tmp_path / "out.mp4")
    assert [event["gesture"] for event in events(done)] == ["thumb_up"]
    video = cv2.VideoCapture(str(tmp_path / "out.mp4"))
    seconds = video.get(cv2.CAP_PROP_FRAME_COUNT) / video.get(cv2.CAP_PROP_FPS)
    assert seconds == pytest.approx(list(read_recording(source))[-1].t, abs=0.2)
    assert video.read()[1].max() > 100


def test_replay_never_renders_over_its_input(tmp_path):
    (video := tmp_path / "clip.mp4").write_text("precious")
    assert "would overwrite" in handcue("replay", video, "--render", video).stderr
    assert video.read_text() == "precious"


def test_record_saves_what_the_camera_sees_and_nothing_without_a_camera(tmp_path):
    config, out = tmp_path / "config.yaml", tmp_path / "out.jsonl.gz"
    config.write_text("camera: {source: hand.jsonl}")
    failed = handcue("record", "--config", config, "--out", out)
    assert (failed.returncode, out.exists()) == (1, False)
    assert "hand.jsonl" in failed.stderr
    recording(tmp_path / "hand.jsonl", ["wave"])
    assert handcue("record", "--config", config, "--out", out, "--seconds", 2).returncode == 0
    saved = list(read_recording(out))
    assert saved[0].t == 0 < saved[-1].t <= 2
    assert any(sighting.hands for sighting in saved)
