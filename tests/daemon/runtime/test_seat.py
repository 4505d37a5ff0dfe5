"""What the check from the seat says of one look."""

import numpy as np
import pytest

from daemon.runtime.seat import judge_seat
from pipelines.core.sighting import Body, Hand, Sighting
from tests.rigs.room import palm


def sitting(span, wrist_height):
    """With the neck in the middle of the picture. The height is in spans above it."""
    arms = [(0.5, 0), (-0.5, 0), (0.6, 0.8), (-0.6, 0.8), *[(0.7, -wrist_height), (-0.4, 1.4)] * 2]
    places = np.array([(0, -0.5), *arms, (0.3, 3), (-0.3, 3)]) * span + (640, 360)
    return (Body(np.column_stack([places, np.ones(11)]).astype(np.float32)),)


@pytest.mark.parametrize(
    ("hand", "bodies", "commanding", "too_dark", "stage"),
    [
        (None, (), None, False, "nobody"),
        (None, (), None, True, "too_dark"),
        (None, sitting(90, -1.4), None, False, "no_hand"),
        (None, sitting(90, 0.2), None, False, "unread"),
        (None, sitting(30, 0.2), None, False, "too_far"),
        (palm(700, 300, 60), (), None, False, "not_held"),
        (palm(700, 300, 20), (), 0, False, "small"),
        (palm(1260, 300, 60), (), 0, False, "at_edge"),
        (palm(700, 300, 60), (), 0, False, "seen"),
    ],
)
def test_it_says_how_far_it_got_and_advises_unless_all_is_well(hand, bodies, commanding, too_dark, stage):
    hands = () if hand is None else (Hand(hand),)
    seat = judge_seat(Sighting(0, 1280, 720, hands, bodies=bodies), commanding, too_dark)
    assert (seat.stage, bool(seat.advice)) == (stage, stage != "seen")
