"""The spotter's policy, on given probabilities."""

import numpy as np
import pytest

from pipelines.classifiers.model import Evidence, Moment, StreamReader
from pipelines.core.events import Gesture, PassedOver
from pipelines.features.series import LandmarkSeries
from pipelines.spotting.preference import preferred
from pipelines.spotting.spotter import Criteria, Spotter
from pipelines.synthetic.performer import perform

RATE = 20


class Plain(StreamReader):
    def read(self, look):
        raise NotImplementedError


def spotted(*peaks, mapped=()):
    """Each peak is (time, motion, probability), and lasts 0.2 s. Gives (time, name or reason) for each event."""
    spotter, found = Spotter(Plain(), None, 0.0), []
    for t in np.arange(0, 5, 1 / RATE).tolist():
        motions = {name: 0.0 for _, name, _ in peaks} | {name: p for at, name, p in peaks if 0 <= t - at + 1e-6 < 0.2}
        trail = LandmarkSeries.plain(np.array([t]), np.zeros(1, bool), np.zeros((1, 21, 3))).measured()
        found += spotter.step(trail, Evidence([Moment(t, motions)], {}), Criteria(0.625, mapped))
    gestures = [(round(event.t, 1), event.name) for event in found if isinstance(event, Gesture)]
    return gestures, [(event.name, event.reason) for event in found if isinstance(event, PassedOver)]


def test_a_sure_motion_goes_at_once_and_a_doubtful_one_after_a_wait():
    assert spotted((1, "swipe_up", 0.9), (3, "push", 0.5)) == ([(1.0, "swipe_up"), (3.6, "push")], [])


def test_a_doubtful_motion_that_leads_into_a_surer_one_is_passed_over():
    wound_up = spotted((1, "swipe_right", 0.5), (1.4, "swipe_left", 0.9))
    assert wound_up == ([(1.4, "swipe_left")], [("swipe_right", "same_movement")])


@pytest.mark.parametrize(
    ("later", "name", "probability", "reason"),
    [
        (0.6, "swipe_right", 0.99, "return_stroke"),
        (0.6, "slide_right", 0.99, "return_stroke"),
        (1.2, "swipe_right", 0.7, "return_stroke"),
        (0.3, "push", 0.9, "same_movement"),
        (2.5, "push", 0.3, "unsure"),
    ],
)
def test_whatever_is_passed_over_gets_a_reason(later, name, probability, reason):
    seen = spotted((1, "swipe_left", 0.9), (1 + later, name, probability))
    assert seen == ([(1.0, "swipe_left")], [(name, reason)])


def test_an_emphatic_opposite_after_a_pause_counts():
    assert spotted((1, "swipe_left", 0.9), (2.2, "swipe_right", 0.95))[0] == [(1.0, "swipe_left"), (2.2, "swipe_right")]


def test_an_unmapped_motion_does_not_stand_in_the_way_of_a_mapped_one():
    assert spotted((1, "close", 0.9), (1.4, "open", 0.9), mapped={"open"})[0][-1] == (1.4, "open")


def test_a_doubtful_motion_during_a_held_pose_does_not_make_it_fire_again():
    hand = perform(["ok"], wake=False)[40].hands[0].points
    spotter, found = Spotter(Plain(), None, 0.0), []
    for t in np.arange(0, 3, 1 / RATE).tolist():
        trail = LandmarkSeries.plain(np.array([t]), np.ones(1, bool), hand[None] + 150 * (t > 1.5)).measured()
        evidence = Evidence([Moment(t, {"push": 0.5 * (1 < t < 1.2)})], {"ok": 0.9})
        found += spotter.step(trail, evidence, Criteria(0.625, {"ok", "push"}))
    assert [event.name for event in found if isinstance(event, Gesture)] == ["ok"]


def test_look_alikes_pool_their_probability_for_the_mapped_one():
    assert preferred({"swipe_up": 0.25, "slide_up": 0.5}, {"swipe_up"}) == {"swipe_up": 0.75}
    assert preferred({"swipe_up": 0.25, "slide_up": 0.5}, {"swipe_up", "slide_up"}) == {"slide_up": 0.75}
