"""Looking for one person's hands where their arms are."""

from pipelines.core.sighting import VISIBLE, Body, Motion
from pipelines.tracking.crops import PALM_LENGTHS_PER_CROP, Crop, lean, tile
from pipelines.tracking.finder import HANGING, HandFinder
from pipelines.tracking.flow import carry
from pipelines.tracking.identity import arm_of
from pipelines.tracking.people import Person
from pipelines.tracking.scene import Scene

# Lengths are in shoulder spans.
LAP = 0.9  # under the shoulder, from which a hand is resting unless its forearm points up
PALM = 0.33  # a palm's length
HAND_REGION = 2.2  # the side of the detector's look at the end of an arm


def is_raised(body: Body, side: int) -> bool:
    """Whether that hand may be: a doubt is worth a look."""
    lowest = max(body.shoulders[side, 1] + LAP * body.span, body.elbows[side, 1])
    return bool(body.wrists[side, 2] > VISIBLE / 2 and body.knuckles[side, 1] < lowest)


def look_at_arms(person: Person, scene: Scene, finder: HandFinder, eager: bool) -> None:
    """At the end of each raised arm that has moved and has no hand yet.

    A hand too blurred or dim for the detector is tried all the same, if the forearm is upright or the look is `eager`.
    """
    body = person.body
    for side in sorted(person.arms_owed, key=lambda side: body.knuckles[side, 1]):
        if finder.exhausted:
            return
        person.arms_owed.remove(side)
        x, y, _ = body.knuckles[side].tolist()
        taken = any((arm := arm_of(hand, [body])) and arm.sure and arm.side == side for hand in finder.hands)
        if (
            taken
            or not is_raised(person.body, side)
            or not scene.changed_area(x, y, PALM * body.span, person.read_before)
        ):
            continue
        region = tile(x, y, HAND_REGION * body.span, *scene.frame.size)
        angle = lean(body.elbows[side], body.knuckles[side])
        held_up = abs(angle) < HANGING / 2 and body.wrists[side, 2] > VISIBLE
        if not finder.discover(region, wanted=lambda crop: _may_be_raised(crop, person)) and (eager or held_up):
            finder.guess(Crop(x, y, PALM_LENGTHS_PER_CROP * PALM * body.span, angle))


def look_within_reach(person: Person, scene: Scene, finder: HandFinder, interval: float) -> None:
    """The pose network misplaces some arms, and takes no notice of a hand out from under a blanket."""
    t, since = scene.frame.t, person.searched_at
    if finder.exhausted or t - since < interval or not person.has_moved(scene, since):
        return
    person.searched_at = t

    def is_news(crop: Crop) -> bool:
        return _may_be_raised(crop, person) and scene.changed_area(crop.x, crop.y, crop.side / 4, since) > 0

    finder.discover(person.reach(scene.frame.size), wanted=is_news)


def arm_motion(person: Person, side: int, scene: Scene) -> Motion | None:
    """The arm says where the hand was, and the pixels how it moved: in a blur they err half as much as the arm."""
    if person.read_at != scene.frame.t or not is_raised(person.body, side):
        return None
    just_read = person.read_before == scene.frame_before.t
    x, y, _ = (person.body_before if just_read else person.body).knuckles[side].tolist()
    return carry(scene, x, y, PALM * person.body.span, None)


def _may_be_raised(crop: Crop, person: Person) -> bool:
    low = crop.y > person.body.neck[1] + LAP * person.body.span
    return not low or abs(crop.angle) < HANGING / 2
