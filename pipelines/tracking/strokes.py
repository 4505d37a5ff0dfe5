"""Following somebody's arms through a stroke, in which the fingers blur."""

import math
from collections.abc import Iterable, Sequence

from pipelines.core.sighting import VISIBLE, Motion
from pipelines.tracking.arms import LAP, PALM, is_raised, unseen_hands
from pipelines.tracking.finder import FOLLOWED_PRESENCE, WIDER, HandFinder
from pipelines.tracking.flow import carry
from pipelines.tracking.followed import FollowedHand
from pipelines.tracking.people import People, Person
from pipelines.tracking.scene import Scene

STROKE_SPEED = 2.0  # palm lengths a second


def in_stroke(motions: Iterable[Motion | None]) -> bool:
    return any(motion and motion.speed > STROKE_SPEED * motion.radius for motion in motions)


def carry_arms(person: Person, scene: Scene, needed: bool) -> None:
    """An arm says where its hand was, and the pixels how it moves: in a blur they err half as much as the arm."""
    person.walking, person.ends_before = False, person.ends.copy()
    for side, (x, y) in enumerate(person.ends):
        motion = carry(scene, x, y, PALM * person.body.span, person.motions[side]) if needed else None
        person.motions[side] = motion
        if motion:
            person.ends[side] = motion.x, motion.y


def follow_arms(
    person: Person, hands: Sequence[FollowedHand], people: People, finder: HandFinder, scene: Scene
) -> None:
    """Read the arms at every look of a stroke, unless its hand is plainly seen, and look for a hand where each ends."""
    t = scene.frame.t
    if any(finder.is_sure_of(hand.crop) and not hand.resting for hand in hands):
        return
    missing = any(hand.is_missing(scene, finder) for hand in hands)
    moving = in_stroke([*person.motions, *(hand.motion for hand in hands)])
    if missing or moving or person.has_moved(scene, t, depth=LAP, size=PALM):  # the pixels may have lost the arm
        people.read(person, finder)
    if person.read_at != t:
        return
    _retrace(person, scene.interval)
    for hand in hands:
        if (arm := hand.trace.arm) and not finder.is_sure_of(hand.crop) and hand.has_left(person.body):
            finder.withdraw(hand.crop)  # it has stuck to a sleeve or a knee
            hand.move_to(person.body, arm.side, scene.interval, person.motions[arm.side])
    for end, in_sight in unseen_hands(person, scene, finder):
        # A wrist in sight speaks for the hand as much as having just seen it would. A smear is larger than its hand.
        if in_sight and not finder.guess(end, FOLLOWED_PRESENCE):
            finder.guess(end.widened(WIDER), FOLLOWED_PRESENCE)


def is_arm_in_sight(hand: FollowedHand, people: Iterable[Person], t: float) -> bool:
    """Whether its wrist was seen at this look, so that searching round its last place would add nothing."""
    arm, read = hand.trace.arm, (person.body for person in people if person.read_at == t)
    return any(arm and body.id == arm.body.id and body.wrists[arm.side, 2] > VISIBLE for body in read)


def raised_motions(person: Person) -> list[Motion]:
    lowest = person.body.neck[1] + LAP * person.body.span
    moving = ((side, motion) for side, motion in enumerate(person.motions) if motion)
    return [motion for side, motion in moving if motion.y < lowest or is_raised(person.body, side)]


def _retrace(person: Person, seconds: float) -> None:
    """Where the pixels have lost an arm, its motion is from where it was to where it has just been read."""
    length = PALM * person.body.span
    for side, ((x, y), (from_x, from_y)) in enumerate(zip(person.ends, person.ends_before, strict=True)):
        carried = (motion.x, motion.y) if (motion := person.motions[side]) else (from_x, from_y)
        if person.body.wrists[side, 2] > VISIBLE / 2 and math.dist((x, y), carried) > length:
            person.motions[side] = Motion(x, y, (x - from_x) / seconds, (y - from_y) / seconds, length)
