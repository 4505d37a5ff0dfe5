"""Short runs of the checks in tests/long."""

from tests.long.kills import kill_repeatedly
from tests.long.soak import growth, soak

MAX_GROWTH_MB = 2  # less than a day is allowed, so that a leak of 300 bytes a frame shows in a quarter of an hour


def test_kills_during_edits_and_teaching_break_no_file_and_lose_no_edit(tmp_path):
    assert all(kill_repeatedly(tmp_path, kills=3))


def test_memory_threads_and_descriptors_stay_flat(tmp_path):
    samples, commands = soak(tmp_path, hours=0.25, pause=0.1)
    megabytes, threads, descriptors = growth(samples)
    assert commands >= 2
    assert (megabytes < MAX_GROWTH_MB, threads <= 0, descriptors <= 0) == (True, True, True), samples
