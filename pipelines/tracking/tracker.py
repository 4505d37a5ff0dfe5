"""Frames in, sightings out."""

from itertools import count

from pipelines.core.frame import Frame
from pipelines.core.sighting import Floats, Sighting
from pipelines.tracking.finder import SMALL_CROP, HandFinder
from pipelines.tracking.identity import Identities
from pipelines.tracking.lookout import Lookout, Plan
from pipelines.tracking.networks import Networks
from pipelines.tracking.scene import Scene
from pipelines.tracking.settings import TrackingSettings


class Tracker:
    """For frames with times that rise."""

    def __init__(self, networks: Networks, settings: TrackingSettings) -> None:
        self._networks, self._settings = networks, settings
        self._identities, self._person_ids = Identities(), count()
        self._lookout: Lookout | None = None
        self._room: Floats | None = None
        self._shrink: int | None = None  # of the picture that the networks last needed
        self.calls = 0  # of the networks, in the latest look
        self.saw_tiny_hand = False  # in it

    @property
    def scene(self) -> Scene | None:
        return self._lookout.scene if self._lookout else None

    @property
    def stirring(self) -> bool:
        """Whether the latest look saw movement, other than of a screen, a fan or the like, or left work undone."""
        return self._lookout is not None and self._lookout.stirring

    @property
    def occupied(self) -> bool:
        return bool(self._lookout and self._lookout.people.present)

    def sees(self) -> bool:
        """Whether the latest look found a hand."""
        return self._lookout is not None and any(not hand.lost for hand in self._lookout.followed.values())

    def restart(self, room: Floats | None = None) -> None:
        """Start on another view, with the room as `Scene` takes it. Hands that have not moved keep their ids."""
        self._lookout, self._shrink, self._room = None, None, room

    def look(self, frame: Frame, plan: Plan) -> Sighting:
        if self.scene and self.scene.frame.size != frame.size:
            self.restart()
        if self._lookout is None:
            self._lookout = Lookout(Scene(frame, self._room), self._settings, self._identities, self._person_ids)
        else:
            if self._shrink and self.calls and (plan.attention.awake or self.stirring):
                frame.shrunk(self._shrink)  # it will probably be needed again, and then the thumbnail is nearly free
            self._lookout.advance(frame)
        lookout = self._lookout
        finder = HandFinder(
            self._networks, frame, self._settings, plan.allowance, [], lookout.scene, lookout.people.bodies
        )
        finder.asleep = not plan.attention.awake
        sighting = lookout.look(finder, plan)
        near = any(body.span > SMALL_CROP for body in sighting.bodies)  # and so are their hands
        self.calls, self.saw_tiny_hand = finder.spent, finder.saw_tiny_hand and not near
        self._shrink = finder.view.least_shrink or self._shrink
        return sighting
