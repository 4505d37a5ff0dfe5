"""The loop with the real hand models and recogniser. The hand is drawn."""

from functools import partial

import cv2
import numpy as np
import pytest

from pipelines.core.events import Gesture, PassedOver, Wake
from pipelines.core.frame import Frame
from pipelines.core.sighting import Hand, Sighting
from pipelines.loop import Loop
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.synthetic.painter import paint
from pipelines.synthetic.performer import perform
from pipelines.tracking.settings import TrackingSettings, Zone
from tests.rigs.room import SIZE, film, noisy, palm, room
from tests.rigs.slow_machine import SlowMachine

HD = (1280, 720)
SCREEN = np.s_[40:200, 360:620]


def new_loop(*zones, wake=True):
    return Loop(Recogniser(RecogniserSettings(wake=wake)), TrackingSettings(zones=zones))


def looks(loop, frames):
    return [outcome for frame in frames if (outcome := loop.step(frame)).sighting]


def events(loop, frames, kind):
    return [event for outcome in looks(loop, frames) for event in outcome.events if isinstance(event, kind)]


def reasons(loop, frames):
    return [event.reason for event in events(loop, frames, PassedOver)]


def raising(hand, at, size=SIZE):
    empty, shown = room(size=size), room(hand, size=size)
    return lambda t: shown if t >= at else empty


def performance(gestures, size=SIZE, hand_px=120):
    def shoot(sighting):
        return noisy(room(*(hand.points for hand in sighting.hands), size=size), sighting.t)

    return [Frame.deferred(each.t, partial(shoot, each)) for each in perform(gestures, size=size, hand_px=hand_px)]


def lying(x, y):
    """An open hand on its side, which wakes nothing."""
    return (palm(0, 0) @ [[0, 1, 0], [-1, 0, 0], [0, 0, 1]] + [x, y, 0]).astype(np.float32)


def television(t):
    picture = room()
    blocks = np.random.default_rng(round(t * 10)).integers(0, 255, (5, 8, 3), np.uint8)
    picture[SCREEN] = cv2.resize(blocks, (260, 160), interpolation=cv2.INTER_CUBIC)
    return picture


def bands(t):
    return (room() * (1 + 0.1 * np.sin(np.arange(SIZE[1]) / 25 + 17 * t))[:, None, None]).astype(np.uint8)


def flicker(t):
    return cv2.convertScaleAbs(room(), alpha=1 + 0.12 * np.sin(17 * t))


@pytest.mark.parametrize(
    "scene",
    [lambda t: room(), flicker, bands, raising(lying(300, 150), at=0)],
    ids=["empty", "flicker", "rolling bands", "resting hand"],
)
def test_a_quiet_room_costs_no_network_calls_and_few_decodes(calls, scene):
    """Field failure 16."""
    decoded = []
    loop, frames = new_loop(), film(lambda t: decoded.append(t) or scene(t), 10)
    looks(loop, frames[:180])
    calls.clear(), decoded.clear()
    looks(loop, frames[180:])
    assert not calls
    assert len(decoded) == pytest.approx(3.4 * 4, abs=1)
    assert loop.rate == pytest.approx(3.4, abs=0.1)


@pytest.mark.parametrize("x", [150, 490], ids=["beside it", "in front of it"])
def test_a_playing_tv_neither_keeps_it_busy_nor_hides_a_palm(calls, x):
    def scene(t):
        picture = television(t)
        return paint(Sighting(t, *SIZE, (Hand(palm(x, 120, 90)),)), picture) if t >= 12 else picture

    loop, frames = new_loop(), film(scene, 15)
    looks(loop, frames[:180])
    calls.clear()
    looks(loop, frames[180:360])
    assert len(calls) / 6 < 2
    assert events(loop, frames[360:], Wake)


def test_resting_hands_are_not_read_again_when_somebody_else_raises_a_palm(calls):
    resting = [lying(150, 250), lying(300, 250)]
    loop, frames = new_loop(), film(lambda t: room(*resting, *[palm(500, 120)] * (t >= 7)), 8.5)
    looks(loop, frames[:209])
    calls.clear()
    seen = looks(loop, frames[209:220])
    assert len(calls) <= len(seen) + 3
    assert events(loop, frames[220:], Wake)


@pytest.mark.parametrize("at", [0, 2], ids=["there from the start", "raised later"])
def test_a_palm_on_the_sofa_wakes_it(at):
    """Field failure 11. In 720p, 50 px is a hand at 3.3 m."""
    (wake,) = events(new_loop(), film(raising(palm(930, 410, 50), at, HD), at + 2), Wake)
    assert wake.t - at < 1.5


def test_a_swipe_from_the_sofa_is_recognised():
    """Field failure 11."""
    assert [event.name for event in events(new_loop(), performance(["swipe_left"], HD, 50), Gesture)] == ["swipe_left"]


def test_the_same_frames_give_the_same_landmarks():
    def landmarks():
        outcomes = looks(new_loop(), performance([]))
        return [hand.points.tolist() for outcome in outcomes for hand in outcome.sighting.hands]

    assert landmarks() == landmarks() != []


def test_darkness_is_reported_once_and_ends_with_the_light():
    """Field failure 13."""
    loop, frames = new_loop(), film(lambda t: room() // 16 if t < 4 else room(), 5, sigma=1)
    assert reasons(loop, frames[:120]) == ["too_dark"]
    assert loop.too_dark
    assert loop.light < 0.05
    assert reasons(loop, frames[120:]) == []
    assert not loop.too_dark


@pytest.mark.parametrize(
    "camera",
    [lambda picture: cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), lambda picture: picture // 4],
    ids=["infrared", "dim"],
)
def test_grey_and_dim_pictures_work(camera):
    """Field failure 13."""
    frames = [Frame.deferred(each.t, lambda each=each: camera(each.picture())) for each in performance(["swipe_left"])]
    loop, drawn = new_loop(), {each.t: each.hands for each in perform(["swipe_left"], size=SIZE, hand_px=120)}
    sightings = [outcome.sighting for outcome in looks(loop, frames) if drawn[outcome.sighting.t]]
    errors = [abs(each.hands[0].points - drawn[each.t][0].points)[:, :2].mean() for each in sightings if each.hands]
    assert loop.recogniser.attention.awake
    assert sum(error < 6 for error in errors) > 0.85 * len(sightings)


def test_a_hand_too_small_to_read_is_reported_and_one_coming_into_view_is_not():
    assert reasons(new_loop(), performance([], (320, 240), 11)) == ["too_far"]
    assert "too_far" not in reasons(new_loop(), performance([]))


@pytest.mark.parametrize(
    ("zone", "wakes"),
    [
        (Zone(kind="ignore", left=0.5), False),
        (Zone(kind="ignore", right=0.5), True),
        (Zone(kind="watch", left=0.5), True),
        (Zone(kind="watch", right=0.5), False),
    ],
)
def test_zones_decide_where_a_palm_counts_in_pictures_and_recordings(zone, wakes):
    hand = palm(480, 150)
    recorded = [Sighting(number / 15, *SIZE, (Hand(hand),)) for number in range(20)]
    for items in (film(raising(hand, at=0.3), 1.6), recorded):
        assert bool(events(new_loop(zone), items, Wake)) == wakes


def test_a_still_hand_is_read_less_often_than_a_moving_one(calls):
    def cost(sway):
        loop, frames = new_loop(), film(lambda t: room(palm(320 + sway * np.sin(6 * t) * (t > 1), 180)), 3)
        looks(loop, frames[:30])
        calls.clear()
        assert sum(bool(outcome.sighting.hands) for outcome in looks(loop, frames[30:])) == 30
        return len(calls)

    assert cost(sway=0) <= 17
    assert cost(sway=60) >= 24


@pytest.mark.parametrize("fps", [8, 12, 15, 25, 30, 60])
def test_awake_it_looks_at_every_frame_up_to_fifteen_a_second(fps):
    frames = film(lambda t: room(palm(320, 180)), 1, fps)
    assert len(looks(new_loop(wake=False), frames)) == pytest.approx(min(fps, 15), abs=1 if fps > 15 else 0)


def test_a_neighbours_hand_does_not_inherit_the_command_when_the_commander_drops():
    def scene(t):
        return room(*[palm(240, 180)] * (t < 2), *[palm(420, 190)] * (t > 1))

    loop, frames = new_loop(), film(scene, 3)
    assert events(loop, frames[:58], Wake)
    commander = loop.recogniser.attention.hand
    later = [hand.id for outcome in looks(loop, frames[62:]) for hand in outcome.sighting.hands]
    assert commander not in later
    assert loop.recogniser.attention.hand == commander


def test_it_goes_on_after_corrupt_frames_a_new_size_and_a_long_gap():
    corrupt = cv2.imencode(".jpg", room())[1].tobytes()[:200]
    frames = [
        *film(lambda t: room(size=(320, 240)), 1),
        *(Frame.of_jpeg(1 + number / 30, corrupt) for number in range(20)),
        *(frame.at(2 + frame.t) for frame in film(lambda t: room(size=(16, 900)), 1)),
        *(frame.at(1e6 + frame.t) for frame in film(lambda t: room(palm(320, 180)), 1)),
    ]
    assert events(new_loop(), frames, Wake)


@pytest.mark.parametrize(("call", "landmarks"), [(0.004, "full"), (0.06, "full"), (0.13, "lite")])
def test_a_slow_machine_stays_prompt_and_picks_its_model(call, landmarks):
    machine = SlowMachine(Recogniser(RecogniserSettings()), seconds=call)
    frames = film(lambda t: room(palm(320 + 60 * np.sin(4 * (t - 7)) * (t > 7), 180)) if t >= 5 else room(), 11)
    (woke,) = (now for now, event in machine.watch(frames) if isinstance(event, Wake))
    assert woke - 5 < 1 + 8 * call
    assert max(machine.lags[-20:]) < 3 * call + 0.04
    assert machine.loop.pace.profile.landmarks == landmarks


def test_a_cut_to_another_view_is_not_a_movement():
    before, after = room(palm(240, 180)), np.ascontiguousarray(room(palm(250, 180))[:, ::-1])
    sightings = [
        outcome.sighting for outcome in looks(new_loop(wake=False), film(lambda t: after if t > 0.6 else before, 1))
    ]
    assert not any(sighting.motion for sighting in sightings)
    assert sightings[0].hands[0].id != sightings[-1].hands[0].id
