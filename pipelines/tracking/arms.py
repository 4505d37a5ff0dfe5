"""Looking for one person's hands: within their reach, and at the ends of their arms."""

from pipelines.core.sighting import VISIBLE, Body, Motion
from pipelines.tracking.crops import PALM_LENGTHS_PER_CROP, Crop, lean, tile
from pipelines.tracking.finder import FOLLOWED_PRESENCE, UPRIGHT, HandFinder
from pipelines.tracking.flow import carry
from pipelines.tracking.identity import arm_of
from pipelines.tracking.people import REACH, Person
from pipelines.tracking.scene import Scene
from pipelines.tracking.search import GLANCE, PRECAUTION

# Lengths are in shoulder spans.
LAP = 0.9  # under the shoulder, from which a hand is resting unless its forearm points up
PALM = 0.36  # a palm's length


def is_raised(body: Body, side: int) -> bool:
    """Whether that hand may be: a doubt is worth a look."""
    lowest = max(body.shoulders[side, 1] + LAP * body.span, body.elbows[side, 1])
    return bool(body.wrists[side, 2] > VISIBLE / 2 and body.knuckles[side, 1] < lowest)


def look_within_reach(person: Person, scene: Scene, finder: HandFinder, urgent: bool) -> None:
    """One call of the detector covers both arms, wherever they have gone since they were read, or under a blanket."""
    t, since = scene.frame.t, person.searched_at
    soon = urgent and not person.walking and t - since >= GLANCE and person.has_moved(scene, since, depth=LAP)
    if finder.exhausted or not (soon or (t - since >= PRECAUTION and person.has_moved(scene, since))):
        return
    person.searched_at = t

    def is_news(crop: Crop) -> bool:
        return _may_be_raised(crop, person) and scene.changed_area(crop.x, crop.y, crop.side / 4, since) > 0

    finder.discover(person.reach(scene.frame.size), wanted=is_news)


def look_at_arms(person: Person, scene: Scene, finder: HandFinder, in_stroke: bool) -> None:
    """At the end of each raised arm that has moved and has no hand yet, once for each reading of the arms.

    In a stroke the fingers are a blur, and the arm speaks for the hand as much as having just seen it would.
    """
    body = person.body
    for side in sorted(person.arms_owed, key=lambda side: body.knuckles[side, 1]):
        if finder.exhausted:
            return
        person.arms_owed.remove(side)
        x, y, _ = body.knuckles[side].tolist()
        taken = any((arm := arm_of(hand, [body])) and arm.sure and arm.side == side for hand in finder.hands)
        if taken or not is_raised(body, side) or not scene.changed_area(x, y, PALM * body.span, person.read_before):
            continue
        end = Crop(x, y, PALM_LENGTHS_PER_CROP * PALM * body.span, lean(body.elbows[side], body.knuckles[side]))
        in_sight = body.wrists[side, 2] > VISIBLE
        if in_stroke:
            if in_sight:
                finder.guess(end, FOLLOWED_PRESENCE)
        elif not (in_sight and abs(end.angle) < UPRIGHT and finder.guess(end)):
            closer = tile(x, y, REACH * body.span, *scene.frame.size)
            finder.discover(closer, wanted=lambda crop: _may_be_raised(crop, person))


def is_sweeping(person: Person, scene: Scene) -> bool:
    """Whether as much as a hand has just moved above the lap. It needs no reading of the arms, which may be stale."""
    return person.has_moved(scene, scene.frame.t, depth=LAP, size=PALM)


def carry_arms(person: Person, scene: Scene) -> None:
    """An arm says where its hand was, and the pixels how it moves: in a blur they err half as much as the arm."""
    for side, (x, y) in enumerate(person.ends):
        motion = person.motions[side] = carry(scene, x, y, PALM * person.body.span, person.motions[side])
        if motion:
            person.ends[side] = motion.x, motion.y


def raised_motions(person: Person) -> list[Motion]:
    lowest = person.body.neck[1] + LAP * person.body.span
    moving = ((side, motion) for side, motion in enumerate(person.motions) if motion)
    return [motion for side, motion in moving if motion.y < lowest or is_raised(person.body, side)]


def _may_be_raised(crop: Crop, person: Person) -> bool:
    return crop.y < person.body.neck[1] + LAP * person.body.span or abs(crop.angle) < UPRIGHT
