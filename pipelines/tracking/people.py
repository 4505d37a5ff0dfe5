"""The people in view: found where the picture changes, and read again only when they move."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from pipelines.core.sighting import VISIBLE, Body, Floats, Motion
from pipelines.tracking.crops import Crop, tile
from pipelines.tracking.finder import HandFinder
from pipelines.tracking.flow import carry
from pipelines.tracking.networks import PERSON_SIDE, PoseReading
from pipelines.tracking.scene import Scene
from pipelines.tracking.search import PRECAUTION, Activity, Ration, Search

MAX_PEOPLE = 4
MIN_FIGURE_SCORE = 0.65  # a cushion scores up to about this
PRESENCE = 0.7  # of a body
MEMORY = 10.0  # s for which somebody who is lost, and then found in the same place, is the same person
LEAST_REGION = 0.4  # picture widths

# Lengths are in shoulder spans.
WALKING = 0.8  # a second, of both shoulders
SAME_PERSON = 0.6  # between two heads
REACH = 2.25  # from the neck, of a raised hand
STIR = 0.15  # the side of a square as large as what must change for somebody to have moved


class Person:
    def __init__(self, known: int, reading: PoseReading, t: float) -> None:
        self.body = Body(reading.points, known)
        self.read_at = self.read_before = t
        self.crop = reading.crop
        self.ends = [(x, y) for x, y, _ in self.body.knuckles.tolist()]  # of the arms, carried on since the reading
        self.ends_before = self.ends.copy()  # at the look before
        self.motions: list[Motion | None] = [None, None]  # of those, at this look
        self.walking = False  # at this look
        self.ration = Ration()  # of readings
        self.misses = 0  # readings in a row that showed nobody
        self.arms_owed = [0, 1]  # the sides that have not been looked at since the reading
        self.searched_at = -math.inf  # when all within reach was last looked at

    def found(self, reading: PoseReading, t: float) -> None:
        self.read_before = self.read_at
        self.body, self.read_at = Body(reading.points, self.body.id), t
        self.crop, self.misses, self.arms_owed = reading.crop, 0, [0, 1]
        read = zip(self.body.knuckles.tolist(), self.ends, strict=True)
        self.ends = [(x, y) if seen > VISIBLE / 2 else carried for (x, y, seen), carried in read]

    @property
    def established(self) -> bool:
        """A hand or a cushion may pass for a body once. It seldom does so twice."""
        return self.read_before < self.read_at

    def drift(self, scene: Scene) -> None:
        """Go along with the pixels, if both shoulders are under way. Nobody holds a hand still meanwhile."""
        span, shifts = self.body.span, []
        self.walking = False
        for x, y, _ in self.body.shoulders.tolist():
            if (motion := carry(scene, x, y, span / 2, None)) is None or motion.speed < WALKING * span:
                return
            shifts.append((motion.x - x, motion.y - y, 0))
        left, right = np.array(shifts, np.float32)
        if left @ right > 0:
            shift = (left + right) / 2
            self.body, self.crop = Body(self.body.points + shift, self.body.id), self.crop.moved(*shift[:2].tolist())
            self.walking = self.established

    def has_moved(self, scene: Scene, since: float, depth: float = REACH, size: float = STIR) -> bool:
        """Whether a square of that `size` has changed within reach, down to `depth`. The face does not count."""
        (x, y), span = self.body.neck, self.body.span
        rows, columns = scene.box(x, y, REACH * span)
        changed = scene.changed_at >= since
        changed[scene.box(self.body.nose[0], self.body.nose[1], span / 4)] = False
        stirred = changed[rows.start : scene.box(x, y, depth * span)[0].stop, columns]
        return int(np.count_nonzero(stirred)) * scene.shrink**2 > (size * span) ** 2

    def reach(self, size: tuple[int, int]) -> Crop:
        return tile(*self.body.neck, 2 * REACH * self.body.span, *size)

    def places(self, scene: Scene, width: float) -> Iterator[tuple[slice, slice]]:
        """What their movement stirs: a column that many spans to each side, from over the head down, and the arms."""
        rows, columns = scene.box(*self.body.neck, width * self.body.span)
        yield slice(scene.box(0, float(self.body.nose[1]), self.body.span)[0].start, None), columns
        yield rows, columns
        for x, y, _ in self.body.points[3:].tolist():
            yield scene.box(x, y, self.body.span / 2)


class People:
    def __init__(self, scene: Scene, activity: Activity, ids: "count[int]") -> None:
        self._scene, self._ids = scene, ids
        self.present: list[Person] = []
        self._lost: list[Person] = []
        self._search = Search(scene, activity, LEAST_REGION, PERSON_SIDE)

    def bodies(self) -> tuple[Body, ...]:
        return tuple(person.body for person in self.present)

    def sweep(self) -> None:
        self._search.start_sweep()

    def update(self) -> None:
        self._search.update()

    def read(self, person: Person, finder: HandFinder, rationed: bool = False) -> None:
        """Read their pose, if they have moved."""
        t = self._scene.frame.t
        due = t > person.read_at and not (rationed and t < person.ration.due) and person in self.present
        if not due or finder.exhausted or not person.has_moved(self._scene, person.read_at):
            return
        if rationed:
            person.ration.spend(t, PRECAUTION)
        reading = finder.pose(person.crop)
        if _shows_somebody(reading) and not any(
            _is_at(other, reading.points) for other in self.present if other is not person
        ):
            person.found(reading, t)
            finder.vouch(person.body)
            return
        person.misses += 1
        if person.misses > 1:
            self.present.remove(person)
            self._lost.append(person)
            self._search.sweep.append(person.reach(self._scene.frame.size))

    def search(self, finder: HandFinder, wanted: bool) -> None:
        """One look for somebody new, if any is owed. It stays owed while it is not `wanted`."""
        search = self._search
        hands = [finder.crop_of(hand) for hand in finder.hands]
        self.present[:] = [each for each in self.present if not any(_is_inside(each.body, hand) for hand in hands)]
        for person in self.present:
            for place in person.places(self._scene, 1.0):
                search.explain(place)
        if not wanted or finder.exhausted or len(self.present) == MAX_PEOPLE:
            return
        regions = search.regions(PRECAUTION * (1 + len(self.present)))
        if region := search.sweep.popleft() if search.sweep else next(regions, None):
            self.discover(region, finder)

    def discover(self, region: Crop, finder: HandFinder) -> None:
        t = self._scene.frame.t
        self._lost = [person for person in self._lost if t - person.read_at < MEMORY]
        for figure in finder.figures(region, MIN_FIGURE_SCORE)[:MAX_PEOPLE]:
            known = any(math.dist(figure.head, each.nose[:2]) < SAME_PERSON * each.span for each in self.bodies())
            if known or len(self.present) == MAX_PEOPLE:
                continue
            reading = finder.pose(figure.crop)
            if not _shows_somebody(reading) or any(_is_at(person, reading.points) for person in self.present):
                continue
            if person := next((each for each in self._lost if _is_at(each, reading.points, 2 * SAME_PERSON)), None):
                self._lost.remove(person)
                person.found(reading, t)
            self.present.append(person or Person(next(self._ids), reading, t))
            self._search.sweep.clear()  # whoever else is there will be found when they move


def _is_inside(body: Body, crop: Crop) -> bool:
    """Fingers close to the lens pass for a little person."""
    return body.span < crop.side / 3 and crop.distance(*body.neck) < crop.side / 2


def _shows_somebody(reading: PoseReading) -> bool:
    return reading.presence >= PRESENCE


def _is_at(person: Person, points: Floats, within: float = SAME_PERSON) -> bool:
    return math.dist(person.body.nose[:2], points[0, :2]) < within * person.body.span
