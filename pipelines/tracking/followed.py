"""One followed hand: where it is expected, and whether it needs reading again."""

import math

import numpy as np

from pipelines.core.sighting import VISIBLE, Body, Floats, Motion
from pipelines.tracking.crops import Crop, crop_round, lean
from pipelines.tracking.finder import FOLLOWED_PRESENCE, PRESENCE, HandFinder
from pipelines.tracking.flow import carry
from pipelines.tracking.identity import AT_WRIST, REACH_RATE, LastSeen
from pipelines.tracking.scene import Scene

LEAD = 0.15  # palm lengths of pixel motion from which the crop moves along; under it the landmarks place it better
EMPTY = 0.05  # share of a place that differs from the room
RETRY_TIME = 0.3  # s for which a lost hand is looked for where nothing changes
# A slow hand keeps its landmarks for a look or two, unless its pixels show that it has set off.
REPEAT_TIME = 0.15  # s at most
REPEAT_ERROR = 0.14  # palm lengths that its fastest landmark may have moved meanwhile, at its last speed
REPEAT_SPEED = 1.0  # palm lengths a second that its pixels may move
SETTING_OFF = (1.5, 0.01)  # its crop's mean change is this many times what it was, plus this
MIN_REPEATED_SIDE = 16  # thumbnail px; in a smaller crop a finger's movement does not show


class FollowedHand:
    def __init__(self, points: Floats, trace: LastSeen, plain: bool) -> None:
        self.points = points  # as last read
        self.trace = trace
        self.crop = crop_round(points)  # where it is expected
        self.resting_since = math.inf
        self.motion: Motion | None = None  # since the look before
        self.lost = False
        self.plain = plain  # the last reading left no doubt, so the quick model may take the next
        self.read_at = trace.t
        self._settled = False  # it has been read since it came to rest
        self._speed = math.inf
        self._change = self._change_before = 0.0

    def drift(self, scene: Scene) -> None:
        """Go along with the pixels."""
        crop, trace = self.crop, self.trace
        change = scene.change[scene.box(crop.x, crop.y, crop.side / 2)]
        self._change_before, self._change = self._change, float(change.sum()) / max(change.size, 1)
        motion = self.motion = carry(scene, crop.x, crop.y, trace.length, self.motion)
        if motion and (self.lost or crop.distance(motion.x, motion.y) > LEAD * trace.length):
            dx, dy = motion.x - crop.x, motion.y - crop.y
            x, y = trace.led_to or (trace.x, trace.y)
            self.crop, trace.led_to = crop.moved(dx, dy), (x + dx, y + dy)

    @property
    def resting(self) -> bool:
        return self.resting_since < math.inf

    @property
    def owner(self) -> int | None:
        return self.trace.arm.body.id if self.trace.arm else None

    @property
    def _moving(self) -> bool:
        return self.motion is not None and self.motion.speed > REPEAT_SPEED * self.trace.length

    def has_left(self, body: Body) -> bool:
        """Whether its arm, just read, is seen to end somewhere else."""
        if (arm := self.trace.arm) is None or body.wrists[arm.side, 2] < VISIBLE:
            return False
        ends = (point[:2] for point in (*body.wrists, *body.knuckles))
        return min(self.crop.distance(*end) for end in ends) > AT_WRIST * self.trace.length

    def move_to(self, body: Body, side: int, seconds: float, pixels: Motion | None) -> None:
        """To the end of that arm, which then carries its path, unless it is too far to have gone in those seconds."""
        x, y, _ = body.knuckles[side].tolist()
        vx, vy = (self.motion.vx, self.motion.vy) if self.motion else (0.0, 0.0)
        path = Motion(x, y, vx + (x - self.crop.x) / seconds, vy + (y - self.crop.y) / seconds, self.trace.length)
        self.motion = path if path.speed < 2 * REACH_RATE * self.trace.length else pixels
        self.crop = Crop(x, y, self.crop.side, lean(body.elbows[side], body.knuckles[side]))
        self.trace.led_to = x, y

    def may_be_repeated(self, scene: Scene, t: float) -> bool:
        large = self.crop.side >= MIN_REPEATED_SIDE * scene.shrink
        if self._moving:
            return False
        age = t - self.read_at
        return not self.lost and (self.resting or (large and age < REPEAT_TIME and self._speed * age < REPEAT_ERROR))

    def worth_a_look(self, scene: Scene, thorough: bool) -> bool:
        """Not if it was lost, and all that is left in its place is the room, or what has been looked at already."""
        place = self.crop.x, self.crop.y, self.crop.side / 3
        there, lately = scene.foreground[scene.box(*place)], scene.frame.t - RETRY_TIME
        if there.size and self.lost and not (thorough or self.motion):
            return there.mean() > EMPTY and (self.read_at > lately or scene.changed_area(*place, lately) > 0)
        return there.size > 0

    def is_missing(self, scene: Scene, finder: HandFinder, thorough: bool = False) -> bool:
        return not (self.resting or finder.has_hand_in(self.crop)) and self.worth_a_look(scene, thorough)

    def follow(self, scene: Scene, finder: HandFinder, thorough: bool) -> bool:
        """Whether the hand is where it is expected."""
        if finder.has_hand_in(self.crop):
            return True
        setting_off = self._change > SETTING_OFF[0] * self._change_before + SETTING_OFF[1]
        if not (thorough or setting_off) and self.may_be_repeated(scene, scene.frame.t):
            finder.hands.append(self.points)
            return True
        if not self.worth_a_look(scene, thorough):
            return False
        needed, resting = (PRESENCE, False) if self.lost else (FOLLOWED_PRESENCE, self.trace.led_to is None)
        # The quick model misreads some palms with closed fingers, and a hand that slows down may be waking it.
        quick = self.plain and not self.lost and (self._moving or not finder.asleep)
        return finder.follow(self.crop, self.trace.length, needed, resting, quick)

    def glance(self, scene: Scene, finder: HandFinder) -> None:
        """A hand that is not in command keeps its landmarks while its pixels keep still, so the last are read well."""
        if self.lost or self.resting or finder.has_hand_in(self.crop):
            return
        if scene.changed_area(self.crop.x, self.crop.y, self.crop.side / 3, self.read_at):
            self._settled = False
            self.drift(scene)
            if not self.follow(scene, finder, thorough=False) and self.plain:
                finder.recover(self.crop, self.trace.length)
            return
        if self._settled or not finder.follow(self.crop, self.trace.length, PRESENCE, resting=True):
            finder.hands.append(self.points)
        self._settled = True

    def found(self, points: Floats, trace: LastSeen, plain: bool) -> None:
        if points is not self.points:
            furthest = float(np.linalg.norm((points - self.points)[:, :2], axis=1).max())
            self._speed = furthest / trace.length / (trace.t - self.read_at)
            self.points, self.read_at, self.plain = points, trace.t, plain
        self.trace, self.crop, self.lost = trace, crop_round(points), False
