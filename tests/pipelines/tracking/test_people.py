"""People and their hands, through the real networks and the loop. The people are drawn."""

from itertools import pairwise

import cv2
import numpy as np
import pytest

from pipelines.core.events import Wake
from pipelines.loop import Loop
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.tracking.crops import palm_centre
from tests.rigs.figures import LAP, Sitter, seated
from tests.rigs.room import SIZE, film, smeared
from tests.rigs.slow_machine import SlowMachine

UP = (0.9, -0.1)
RESTING, SHOWING = Sitter(320), Sitter(320, hands=(UP, LAP))


def watch(scene, seconds, loop=None, fps=10, sigma=3):
    loop = loop or Loop(Recogniser(RecogniserSettings()))
    return [outcome for frame in film(scene, seconds, fps, sigma) if (outcome := loop.step(frame)).sighting]


def wakes(outcomes):
    return [event.t for outcome in outcomes for event in outcome.events if isinstance(event, Wake)]


def under_a_blanket(picture, t):
    return cv2.rectangle(picture.copy(), (180, 190), (470, 360), (60, 60, 140), -1)


def refocusing(picture, t):
    return cv2.convertScaleAbs(cv2.blur(picture, (7, 7)), alpha=1.3) if 1.2 < t < 1.8 else picture


def test_somebody_who_sits_still_costs_no_calls_and_is_not_forgotten(calls):
    spent = {}

    def scene(t):
        spent[t] = len(calls)
        return seated(RESTING)

    outcomes = watch(scene, 30)
    assert [len(outcome.sighting.bodies) for outcome in outcomes] == [1] * len(outcomes)
    assert {count for t, count in spent.items() if t > 2} == {len(calls)}


def test_four_people_are_told_apart():
    places = [85, 240, 395, 550]
    bodies = watch(lambda t: seated(*(Sitter(x + 4 * (t % 0.4 > 0.1), span=75) for x in places)), 4)[-1].sighting.bodies
    assert sorted(body.neck[0] for body in bodies) == pytest.approx(places, abs=20)
    assert len({body.id for body in bodies}) == 4


def test_somebody_lying_down_is_found():
    lying = cv2.warpAffine(
        seated(RESTING), cv2.getRotationMatrix2D((320, 180), 70, 1), SIZE, borderMode=cv2.BORDER_REPLICATE
    )
    (body,) = watch(lambda t: lying, 1)[-1].sighting.bodies
    assert body.neck == pytest.approx((273, 163), abs=25)


@pytest.mark.parametrize(
    "camera",
    [
        lambda picture, t: picture,
        under_a_blanket,
        refocusing,
        lambda picture, t: cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR),
        lambda picture, t: cv2.multiply(picture, (0.15, 0.3, 0.9, 0)),
    ],
    ids=["plain", "blanket", "refocusing", "grey", "red lamp"],
)
def test_a_raised_palm_wakes_it_in_time_and_has_an_owner_and_a_shoulder(camera):
    outcomes = watch(lambda t: camera(seated(SHOWING if t > 2.05 else RESTING), t), 3, sigma=5)
    assert wakes(outcomes) == [pytest.approx(2.7, abs=0.2)]
    last = outcomes[-1].sighting
    hand = min(last.hands, key=lambda each: each.points[9, 1])
    assert [hand.owner] == [body.id for body in last.bodies]
    assert hand.shoulder == pytest.approx(SHOWING.at(0.5, 0.1), abs=20)


def test_after_a_rest_the_other_hand_commands_and_a_neighbours_does_not():
    def scene(t):
        own = (UP, LAP) if t < 1 else (LAP, UP) if t > 2.5 else (LAP, LAP)
        return seated(Sitter(190, hands=own), Sitter(450, hands=(LAP, UP if 1.3 < t < 1.9 else LAP)))

    loop, commanding = Loop(Recogniser(RecogniserSettings())), {}
    for frame in film(scene, 3.2, fps=10):
        if sighting := loop.step(frame).sighting:
            for hand in (each for each in sighting.hands if each.id == loop.recogniser.attention.hand):
                commanding[frame.t] = palm_centre(hand.points)[0]
    assert commanding[0.9] == pytest.approx(270, abs=20)
    assert max(commanding.values()) < 300
    assert commanding[3.1] == pytest.approx(110, abs=20)


def swiping(t):
    """Wakes it, and from 1.5 s carries the hand 1.4 spans toward the picture's left."""
    return seated(Sitter(320, hands=((float(np.interp(t, (1.5, 1.9), (1.2, -0.2))), 0.25), LAP)))


def blurred(t):
    return smeared(swiping, exposure=1 / 10)(t) if 1.4 < t < 2 else swiping(t)


def travel(sightings):
    steps = pairwise(sightings)
    return sum(now.motion.vx * (now.t - before.t) for before, now in steps if now.motion)


def test_the_path_of_a_blurred_stroke_is_carried():
    outcomes = watch(blurred, 2.3, fps=12)
    assert wakes(outcomes)
    assert travel([outcome.sighting for outcome in outcomes]) == pytest.approx(-1.4 * 90, rel=0.3)


def test_a_slow_machine_carries_the_path_too():
    machine, sightings = SlowMachine(Recogniser(RecogniserSettings()), seconds=0.1), []
    step = machine.loop.step
    machine.loop.step = lambda frame: (outcome := step(frame), sightings.append(outcome.sighting))[0]
    assert [event for _, event in machine.watch(film(blurred, 2.6, fps=15)) if isinstance(event, Wake)]
    assert travel([each for each in sightings if each]) == pytest.approx(-1.4 * 90, rel=0.4)


def test_somebody_who_walks_is_kept_up_with_for_few_calls(calls):
    spent = {}

    def scene(t):
        spent[t] = len(calls)
        return seated(Sitter(80 + 120 * t))

    (body,) = watch(scene, 4)[-1].sighting.bodies
    assert body.neck[0] == pytest.approx(80 + 120 * max(spent), abs=30)
    assert len(calls) - spent[min(t for t in spent if t > 1.7)] <= 12
