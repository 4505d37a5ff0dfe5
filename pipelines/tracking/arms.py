"""Looking for one person's hands: within their reach, and at the ends of their arms."""

from collections.abc import Iterator

from pipelines.core.sighting import VISIBLE, Body
from pipelines.tracking.crops import PALM_LENGTHS_PER_CROP, Crop, lean, tile
from pipelines.tracking.finder import UPRIGHT, HandFinder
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


def look_at_arms(person: Person, scene: Scene, finder: HandFinder) -> None:
    """The detector goes by the colour of skin, so in poor light it misses a hand that an upright forearm gives away."""
    for end, in_sight in unseen_hands(person, scene, finder):
        if not (in_sight and abs(end.angle) < UPRIGHT and finder.guess(end)):
            closer = tile(end.x, end.y, REACH * person.body.span, *scene.frame.size)
            finder.discover(closer, wanted=lambda crop: _may_be_raised(crop, person))


def unseen_hands(person: Person, scene: Scene, finder: HandFinder) -> Iterator[tuple[Crop, bool]]:
    """The end of each raised arm that has moved and has no hand yet, and whether its wrist is in sight.

    Each comes once for each reading of the arms, and only while there are calls to spare.
    """
    body = person.body
    for side in sorted(person.arms_owed, key=lambda side: body.knuckles[side, 1]):
        if finder.exhausted:
            return
        person.arms_owed.remove(side)
        x, y, _ = body.knuckles[side].tolist()
        taken = any((arm := arm_of(hand, [body])) and arm.sure and arm.side == side for hand in finder.hands)
        if not taken and is_raised(body, side) and scene.changed_area(x, y, PALM * body.span, person.read_before):
            angle = lean(body.elbows[side], body.knuckles[side])
            yield Crop(x, y, PALM_LENGTHS_PER_CROP * PALM * body.span, angle), body.wrists[side, 2] > VISIBLE


def _may_be_raised(crop: Crop, person: Person) -> bool:
    return crop.y < person.body.neck[1] + LAP * person.body.span or abs(crop.angle) < UPRIGHT
