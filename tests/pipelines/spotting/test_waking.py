"""How still, and for how long, the waking pose is held."""

import numpy as np
import pytest

from pipelines.core.sighting import Hand
from pipelines.spotting.waking import WakePose, Waker
from pipelines.tracking.crops import palm_length
from tests.rigs.room import palm

POSE = WakePose("palm", 0.5, lambda hand: {"palm": 1.0})
LENGTH = palm_length(palm(0, 0))


def woken_at(hands_at, times):
    waker = Waker()
    return next((t for t in times if waker.step(t, hands_at(t), POSE)), None)


@pytest.mark.parametrize(("palms_a_second", "expected"), [(0, 0.5), (0.9, 0.5), (2, None)])
def test_a_palm_may_drift_but_not_sweep(palms_a_second, expected):
    assert woken_at(lambda t: [Hand(palm(100 + palms_a_second * LENGTH * t, 150))], np.arange(20) / 10) == expected


def test_half_the_gap_before_the_first_look_counts_toward_the_hold():
    times = [0.0, 0.2, *(np.arange(4, 20) / 10)]
    assert woken_at(lambda t: [Hand(palm(100, 150))] * int(t > 0.3), times) == 0.8


def test_a_long_gap_counts_no_more_than_a_short_one():
    assert woken_at(lambda t: [Hand(palm(100, 150))] * int(t > 1), [0.0, *(np.arange(50, 70) / 10)]) == 5.4
