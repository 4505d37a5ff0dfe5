"""Looking for a hand with no body in view: close to the lens, or of somebody who is not recognised as a person."""

from collections.abc import Sequence
from itertools import cycle

from pipelines.core.sighting import Motion
from pipelines.tracking.crops import PALM_LENGTHS_PER_CROP, Crop, tile
from pipelines.tracking.finder import UPRIGHT, HandFinder
from pipelines.tracking.flow import main_mover
from pipelines.tracking.networks import DETECTOR_SIDE
from pipelines.tracking.people import REACH, Person
from pipelines.tracking.scene import Scene
from pipelines.tracking.search import Activity, Search

LEAST_REGION = 0.2  # picture widths
SWEPT_AT_ONCE = 4  # regions in one look
TILE_PER_MOVER = 9.0  # palm lengths; the side of the detector's look at what moves


class LoneHands:
    def __init__(self, scene: Scene, activity: Activity) -> None:
        self._scene, self._activity = scene, activity
        self.search = Search(scene, activity, LEAST_REGION, DETECTOR_SIDE)
        self.mover: Motion | None = None
        self._angles = cycle((0.0, UPRIGHT, 0.0, -UPRIGHT))

    def chase(self, finder: HandFinder, wanted: bool) -> None:
        """Measure what moves most, which may be a hand too blurred for the networks, and try them on it."""
        scene = self._scene
        mover = self.mover = main_mover(scene, self._activity.watched, self.mover) if wanted else None
        if mover and not finder.discover(tile(mover.x, mover.y, TILE_PER_MOVER * mover.radius, *scene.frame.size)):
            finder.guess(Crop(mover.x, mover.y, PALM_LENGTHS_PER_CROP * mover.radius, next(self._angles)))

    def look(self, finder: HandFinder, people: Sequence[Person], interval: float) -> None:
        """At what has changed, away from those people and from the hands that are known."""
        search, scene = self.search, self._scene
        for person in (each for each in people if each.established):
            for place in person.places(scene, REACH):
                search.explain(place)
        for crop in map(finder.crop_of, finder.hands):
            rows, columns = scene.box(crop.x, crop.y, 0.7 * crop.side)
            search.explain((slice(rows.start, None), columns))  # with the arm under it
        for region in () if finder.exhausted else search.regions(interval):
            if finder.discover(region) or finder.exhausted:
                break
        for _ in range(SWEPT_AT_ONCE):
            if people or any(finder.crop_of(hand).side > LEAST_REGION * max(scene.frame.size) for hand in finder.hands):
                search.sweep.clear()
            if search.sweep and not finder.exhausted:
                finder.discover(search.sweep.popleft())
