"""Finding the people and hands in one picture, within an allowance of network calls."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pipelines.core.frame import Frame
from pipelines.core.sighting import Body, Floats
from pipelines.tracking.crops import Crop, crop_round, palm_centre, palm_length, tile
from pipelines.tracking.denoise import View
from pipelines.tracking.identity import is_another_part, is_at_a_wrist
from pipelines.tracking.networks import Figure, Networks, Palm, PoseReading, Reading
from pipelines.tracking.scene import Scene
from pipelines.tracking.settings import TrackingSettings

# How sure the networks must be. The less that speaks for a hand in a place, the surer.
FOLLOWED_PRESENCE = 0.4  # of a hand that was there a moment ago
PRESENCE = 0.6  # of a hand that is being looked for
GUESSED_PRESENCE = 0.85  # of a hand that the detector did not see
# A face or a shirt can pass all of those. But they stay put, so what looks like part of the room, and ends no arm,
# must do better.
ROOM_PRESENCE = 0.93
RESTING_PRESENCE = 0.7  # once it has, for as long as it rests there; or if the detector has no doubt
PART_OF_ROOM = 0.1  # the share of its landmarks that differ from the room is less than this
MIN_PALM_SCORE = 0.25
HELD_PALM_SCORE = 0.35  # the same, of a hand that is held up to be seen
SURE_PALM_SCORE = 0.55
PLAIN_PALM_SCORE = 0.75  # no shirt scores this
NEW_HAND_EVIDENCE = 1.15  # palm score plus presence
CERTAIN = 0.99
WORTH_REFRAMING = 0.15  # presence; below it the landmarks are too wild to place a better crop

UPRIGHT = math.radians(62)  # of lean; at twice this a hand hangs
PALMS_READ = 3  # from one region
WIDER = 1.4  # times; a looser crop still holds a hand that is not quite where it was expected
SURROUNDINGS = 2.5  # crop sides; the region in which the detector looks for a lost hand
MAX_RESIZE = 1.7  # times that a followed hand's palm may grow or shrink between looks
SAME_HAND = 0.7  # palm lengths between palms, under which two readings are of one hand
SMALL_CROP = 42.0  # px; a palm that cannot be read in a smaller crop is too far away
TINY_PALM = 7.0  # px; its fingers are a pixel wide, so whatever is read of them is a guess


@dataclass
class HandFinder:
    networks: Networks
    frame: Frame
    settings: TrackingSettings
    allowance: float = math.inf  # network calls
    hands: list[Floats] = field(default_factory=list)
    scene: Scene | None = None  # a photo has none
    bodies: Callable[[], Sequence[Body]] = tuple
    doubtful: list[Floats] = field(default_factory=list)  # those of the hands that an arm may overrule
    fresh: list[Body] = field(default_factory=list)  # the bodies that are just as they were read
    asleep: bool = False  # only a hand that is held up matters, and such a hand is sharp
    spent: int = 0
    saw_tiny_hand: bool = False
    _crops: dict[bytes, Crop] = field(default_factory=dict)

    @cached_property
    def view(self) -> View:
        return View(self.frame, self.settings.denoise)

    @property
    def exhausted(self) -> bool:
        return self.spent >= self.allowance

    def figures(self, region: Crop, min_score: float) -> list[Figure]:
        self.spent += 1
        return [each for each in self.networks.figures(self.view, region, min_score) if self._watched(*each.head)]

    def pose(self, crop: Crop) -> PoseReading:
        self.spent += 1
        return self.networks.pose(self.view, crop)

    def crop_of(self, hand: Floats) -> Crop:
        if (key := hand.tobytes()) not in self._crops:
            self._crops[key] = crop_round(hand)
        return self._crops[key]

    def hand_in(self, crop: Crop) -> Floats | None:
        placed = ((hand, self.crop_of(hand)) for hand in self.hands)
        return next(
            (hand for hand, own in placed if own.distance(crop.x, crop.y) < 0.3 * max(own.side, crop.side)), None
        )

    def has_hand_in(self, crop: Crop) -> bool:
        return self.hand_in(crop) is not None

    def is_sure_of(self, crop: Crop) -> bool:
        hand = self.hand_in(crop)
        return hand is not None and self.is_plain(hand)

    def is_plain(self, hand: Floats) -> bool:
        return all(hand is not other for other in self.doubtful)

    def vouch(self, body: Body) -> None:
        """This body is as it was read, so it overrules hands that are other parts of it."""
        self.fresh.append(body)
        self.hands[:] = [
            hand
            for hand in self.hands
            if is_at_a_wrist(hand, self.bodies()) or not is_another_part(hand, body, self.is_plain(hand))
        ]

    def withdraw(self, crop: Crop) -> None:
        hand = self.hand_in(crop)
        self.hands[:] = [other for other in self.hands if other is not hand]

    def follow(self, crop: Crop, length: float, needed: float, resting: bool, quick: bool = False) -> bool:
        """Look for a known hand, with a palm of `length` px, where it is expected."""
        reading = self._read(crop, quick)
        return reading is not None and reading.presence >= needed and self._add(reading, _as_long_as(length), resting)

    def recover(self, crop: Crop, length: float) -> bool:
        """Look round the place for a known hand that `follow` did not find."""
        fits = _as_long_as(length)
        last_call = self.spent + 1 >= self.allowance  # is better spent on the detector
        reading = None if last_call else self._read(crop.widened(WIDER))
        if reading is not None and reading.presence >= PRESENCE and self._add(reading, fits):
            return True
        return self.discover(tile(crop.x, crop.y, crop.side * SURROUNDINGS, *self.frame.size), fits)

    def discover(
        self,
        region: Crop,
        fits: Callable[[Floats], bool] | None = None,
        doubt: float = 0.0,
        wanted: Callable[[Crop], bool] = lambda crop: True,
    ) -> bool:
        """Run the detector on a region, and read the palms that are new. `doubt` asks for that much more evidence."""
        if self.exhausted:
            return False
        self.spent += 1
        palms = self.networks.palms(self.view, region, (HELD_PALM_SCORE if self.asleep else MIN_PALM_SCORE) + doubt)
        before = len(self.hands)
        palms = [palm for palm in palms if self._watched(palm.crop.x, palm.crop.y) and wanted(palm.crop)]
        palms = [palm for palm in palms if not self.asleep or abs(palm.crop.angle) < 2 * UPRIGHT]
        for palm in palms[:PALMS_READ]:
            if not self.has_hand_in(palm.crop):
                self._confirm(palm, fits, doubt)
        return len(self.hands) > before

    def guess(self, crop: Crop, needed: float = GUESSED_PRESENCE) -> bool:
        """Try the landmark network alone, on something that may be a hand too blurred or cut off for the detector."""
        reading = self._read(crop)
        if reading is None or reading.presence < needed or not self._watched(*palm_centre(reading.points)):
            return False
        return self._add(reading)

    def choose(self, crops: Iterable[Crop], needed: float) -> None:
        """Add one hand: the surest of those read in these crops."""
        best = Reading(np.empty(0, np.float32), needed)
        for crop in crops:
            if (reading := self._read(crop)) and reading.presence > best.presence:
                best = reading
            if best.presence >= CERTAIN:
                break
        if best.points.size:
            self._add(best)

    def _confirm(self, palm: Palm, fits: Callable[[Floats], bool] | None, doubt: float) -> None:
        self.allowance = max(self.allowance, self.spent + 1)  # a detection left unread would be wasted
        needed, sure = max(PRESENCE, NEW_HAND_EVIDENCE + doubt - palm.score), palm.score >= SURE_PALM_SCORE
        reading = self._read(palm.crop, quick=self.asleep)
        if reading and reading.presence < needed and sure:  # the box of a narrow hand is often too small
            self.allowance = max(self.allowance, self.spent + 1)
            reading = self._read(palm.crop.widened(WIDER))
        if reading and reading.presence >= needed:
            self._add(reading, fits, resting=palm.score >= PLAIN_PALM_SCORE)
        elif sure and palm.crop.side < SMALL_CROP:
            self.saw_tiny_hand = True

    def _read(self, crop: Crop, quick: bool = False) -> Reading | None:
        """A badly framed hand is read again, and so is one of which the quick model is unsure, by the other."""
        if self.exhausted:
            return None
        self.spent += 1
        quick = quick and self.networks.has_two_readers
        reading = self.networks.read(self.view, crop, quick)
        better, unsure = crop_round(reading.points), quick and reading.presence < ROOM_PRESENCE
        framed = _frames_alike(crop, better)
        if self.exhausted or reading.presence < WORTH_REFRAMING or (framed and not unsure):
            return reading
        self.spent += 1
        return self.networks.read(self.view, crop if framed else better, quick and not unsure)

    def _add(self, reading: Reading, fits: Callable[[Floats], bool] | None = None, resting: bool = False) -> bool:
        points, plain = reading.points, reading.presence >= ROOM_PRESENCE
        if not np.isfinite(points).all():
            return False
        if not is_at_a_wrist(points, self.bodies()):
            doubtful = reading.presence < (RESTING_PRESENCE if resting else ROOM_PRESENCE)
            in_room = doubtful and self.scene and self.scene.foreground_at(points) < PART_OF_ROOM
            if in_room or any(is_another_part(points, body, plain) for body in self.fresh):
                return False
        x, y = palm_centre(points)
        apart = (math.dist((x, y), palm_centre(other)) / palm_length(other) for other in self.hands)
        if (fits and not fits(points)) or any(gap < SAME_HAND for gap in apart):
            return False
        if self.scene and palm_length(points) < TINY_PALM:
            self.saw_tiny_hand = True
            return False
        points[:, 2] -= points[0, 2]
        self.hands.append(points)
        if not plain:
            self.doubtful.append(points)
        return True

    def _watched(self, x: float, y: float) -> bool:
        width, height = self.frame.size
        return self.settings.watches(x / width, y / height)


def _as_long_as(length: float) -> Callable[[Floats], bool]:
    return lambda points: 1 / MAX_RESIZE <= palm_length(points) / length <= MAX_RESIZE


def _frames_alike(used: Crop, better: Crop) -> bool:
    return (
        used.distance(better.x, better.y) < 0.15 * used.side
        and abs(math.remainder(used.angle - better.angle, math.tau)) < math.radians(35)
        and 0.7 < better.side / used.side < 1.3
    )
