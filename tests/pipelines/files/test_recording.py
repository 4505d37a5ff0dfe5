import gzip
import json

import numpy as np
import pytest

from pipelines.core.errors import InputError
from pipelines.core.sighting import Hand, Motion, Sighting
from pipelines.files.recording import read_recording, write_recording
from tests.rigs.room import palm

HEADER = '{"handcue_recording": 1, "width": 1000, "height": 1000}'


def line(t, *places, length=100):
    return json.dumps({"t": t, "hands": [{"landmarks": (palm(x, 500, length) / 1000).tolist()} for x in places]})


def read(tmp_path, *lines):
    (path := tmp_path / "r.jsonl").write_text("\n".join(lines))
    return list(read_recording(path))


def ids(tmp_path, *lines):
    return [[hand.id for hand in sighting.hands] for sighting in read(tmp_path, HEADER, *lines)]


@pytest.mark.parametrize("name", ["r.jsonl", "r.jsonl.gz"])
def test_landmarks_ids_and_motion_survive_a_round_trip(tmp_path, name):
    hand, motion = Hand(palm(200, 100), id=7), Motion(200, 100, -640, 90, 32)
    write_recording(tmp_path / name, [Sighting(0, 640, 360), Sighting(0.5, 640, 360, (hand,), motion)])
    empty, seen = read_recording(tmp_path / name)
    assert empty == Sighting(0, 640, 360)
    assert (seen.t, seen.hands[0].id) == (0.5, 7)
    np.testing.assert_allclose(seen.hands[0].points, hand.points, atol=0.01)
    assert (seen.motion.x, seen.motion.vx, seen.motion.vy, seen.motion.radius) == pytest.approx((200, -640, 90, 32))


def test_an_interrupted_recording_keeps_what_it_has(tmp_path):
    def interrupted():
        yield from (Sighting(0, 640, 360), Sighting(1, 640, 360))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_recording(tmp_path / "r.jsonl.gz", interrupted())
    assert len(list(read_recording(tmp_path / "r.jsonl.gz"))) == 2


def test_a_recording_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "w.jsonl").write_bytes(f"\ufeff{HEADER}\r\n\r\n{line(0, 300)}\r\n\r\n".encode())
    (windows,), (plain,) = read_recording(tmp_path / "w.jsonl"), read(tmp_path, HEADER, line(0, 300))
    np.testing.assert_array_equal(windows.hands[0].points, plain.hands[0].points)


def test_hands_keep_their_ids_when_the_file_lists_them_in_another_order(tmp_path):
    assert ids(tmp_path, line(0, 200, 700), line(0.03, 705, 205)) == [[0, 1], [1, 0]]


def test_a_hand_keeps_its_id_through_a_short_gap_only(tmp_path):
    assert ids(tmp_path, line(0, 200), line(0.9, 400), line(3, 400)) == [[0], [0], [1]]


def test_a_hand_far_off_or_of_another_size_is_somebody_elses(tmp_path):
    assert ids(tmp_path, line(0, 200), line(0.5, 800), line(0.6, 200, length=30)) == [[0], [1], [2]]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "is empty"),
        ([line(0)], "line 1: a recording starts with"),
        ([HEADER.replace(": 1,", ": 2,")], "version 2 is newer"),
        ([HEADER.replace("1000", "0")], "'width' must be"),
        ([HEADER, '{"t": 0, "hands": ['], "line 2: not JSON"),
        ([HEADER, '{"t": NaN}'], "'t' must be"),
        ([HEADER, line(1), line(0.5)], "line 3: time runs backward"),
        ([HEADER, '{"t": 0, "hands": [{"landmarks": [[0, 0, 0]]}]}'], "must be 21 points"),
        ([HEADER, line(0, 500_000)], "fractions of the picture"),
        ([HEADER, line(0, *[500] * 17)], "at most 16"),
        ([HEADER, "[" * 50_000], "nested too deeply"),
    ],
)
def test_a_bad_recording_is_refused_by_line_and_cause(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, *lines)


@pytest.mark.parametrize(
    ("data", "message"),
    [(gzip.compress(b" " * 20_000_000), "characters in a line"), (gzip.compress(HEADER.encode())[:-6], "cut short")],
    ids=["bomb", "truncated"],
)
def test_a_bad_archive_is_refused(tmp_path, data, message):
    (tmp_path / "r.jsonl.gz").write_bytes(data)
    with pytest.raises(InputError, match=message):
        list(read_recording(tmp_path / "r.jsonl.gz"))
