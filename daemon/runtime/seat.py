"""Whether somebody who holds up the waking pose is seen from where they sit, and what to change if not."""

from dataclasses import dataclass
from typing import Literal

from pipelines.core import geometry
from pipelines.core.sighting import Hand, Sighting
from pipelines.tracking.arms import PALM, is_raised

LEAST_PALM = 14.0  # px; a palm at about four and a half metres in 720p
MARGIN = 1.5  # palm lengths that a hand needs to each side, to swipe in

Stage = Literal["nobody", "too_dark", "no_hand", "unread", "too_far", "not_held", "small", "at_edge", "seen"]


@dataclass(frozen=True, slots=True)
class Seat:
    stage: Stage
    woke: bool  # the waking pose was accepted
    detail: str
    advice: str = ""


_CLOSER = "Move the camera closer, or raise camera.width and camera.height."
SEATS = (  # from the least that can be seen to the most
    Seat("nobody", False, "nobody is in view", "Sit where you usually do, and aim the camera at your head and arms."),
    Seat("too_dark", False, "it is too dark to see a hand", "Light the seat with a lamp, or uncover the lens."),
    Seat("no_hand", False, "you are in view, but no raised hand is", "Hold a hand up beside your shoulder."),
    Seat(
        "unread",
        False,
        "your arm is raised, but its fingers cannot be made out",
        "Keep the hand inside the picture and clear of your face. Light it from the front, not from behind.",
    ),
    Seat("too_far", False, "your hand is too small in the picture to read", _CLOSER),
    Seat(
        "not_held",
        False,
        "your hand is seen, but not the waking pose",
        "Hold the pose upright and still, facing the camera.",
    ),
    Seat("small", True, "the waking pose is seen, but the hand is so small that gestures will be missed", _CLOSER),
    Seat(
        "at_edge",
        True,
        "the waking pose is seen, but at the side of the picture",
        "Turn the camera toward you, to leave room for a swipe.",
    ),
    Seat("seen", True, "the waking pose is seen"),
)
NOBODY = SEATS[0]


def judge_seat(sighting: Sighting | None, commanding: int | None, too_dark: bool) -> Seat:
    """Of one look. `commanding` is the id of the hand that has woken it."""
    stage = _stage(sighting, commanding, too_dark) if sighting else "nobody"
    return next(seat for seat in SEATS if seat.stage == stage)


def _stage(sighting: Sighting, commanding: int | None, too_dark: bool) -> Stage:
    raised = [hand for hand in sighting.hands if not geometry.is_resting(hand)]
    if hand := next((hand for hand in raised if hand.id == commanding), None):
        x = float(geometry.centre(hand.points)[0])
        if _length(hand) < LEAST_PALM:
            return "small"
        room = min(MARGIN * _length(hand), sighting.width / 5)  # a hand close to the lens fills the picture anyway
        return "at_edge" if min(x, sighting.width - x) < room else "seen"
    if raised:
        return "too_far" if max(map(_length, raised)) < LEAST_PALM else "not_held"
    if too_dark:
        return "too_dark"
    if spans := [body.span for body in sighting.bodies if is_raised(body, 0) or is_raised(body, 1)]:
        return "too_far" if PALM * max(spans) < LEAST_PALM else "unread"
    return "no_hand" if sighting.bodies else "nobody"


def _length(hand: Hand) -> float:
    return float(geometry.palm_length(hand.points))
