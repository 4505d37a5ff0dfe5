"""Following hands from look to look: by their landmarks while they are sharp, by pixel motion while they are not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from pipelines.core.frame import Frame
from pipelines.core.sighting import Floats, Hand, Motion, Sighting
from pipelines.tracking.crops import PALM_LENGTHS_PER_CROP, Crop, crop_round, tile
from pipelines.tracking.finder import HandFinder
from pipelines.tracking.flow import main_mover
from pipelines.tracking.followed import FollowedHand
from pipelines.tracking.identity import Identities, LastSeen
from pipelines.tracking.networks import Networks
from pipelines.tracking.scene import Scene
from pipelines.tracking.search import Search
from pipelines.tracking.settings import TrackingSettings

MAX_FOLLOWED = 3
TRIAL_TIME = 0.35  # s that a hand nobody asked for is followed, in case it is opening into the wake pose
MOVER_REACH = 3.0  # palm lengths; a lost hand that motion no longer carries may be a mover this near
TILE_PER_MOVER = 9.0  # palm lengths; the side of the detector's look at what moves
SEARCH_CALLS = 3  # of the networks, that one look for a new hand may take
ASLEEP_DOUBT = 0.15  # a hand held up to wake it is easy to detect, and reading every faint palm is dear
HANGING = math.radians(125)  # from upright; such a hand is waking nothing
ELSEWHERE = 1.2  # palm lengths between two places of a hand
ALREADY_THERE = 0.15  # share of a palm that changed; with less, it cannot have just arrived
GUESS_ANGLES = (0.0, 1.0, -1.0)  # radians


@dataclass(frozen=True, slots=True)
class Plan:
    """What one look is for."""

    awake: bool  # follow through gaps and report pixel motion
    hand: int | None = None  # the one that matters most
    exclusive: bool = False  # no other may command
    both: bool = False  # but one beside it is part of some gestures
    search_rate: float = 0.0  # network calls a second, on average, for new and lost hands
    allowance: float = math.inf  # network calls in this look
    thorough: bool = False  # read every hand afresh, and keep looking for lost ones


class Tracker:
    """For frames of one size, with times that rise."""

    def __init__(self, networks: Networks, settings: TrackingSettings) -> None:
        self._networks = networks
        self.calls = 0  # of the networks, in the latest look
        self.saw_tiny_hand = False  # in it
        self._settings = settings
        self._identities = Identities()
        self._tracks: dict[int, FollowedHand] = {}
        self._room: Floats | None = None
        self._started: tuple[Scene, Search] | None = None
        self._shrink: int | None = None  # of the picture that the networks last needed
        self._mover: Motion | None = None
        self._commander: LastSeen | None = None  # where the one hand that may command was last seen

    @property
    def scene(self) -> Scene | None:
        return self._started[0] if self._started else None

    @property
    def stirring(self) -> bool:
        """Whether the latest look saw movement, other than of a screen, a fan or the like."""
        return self._started is not None and self._started[1].stirring

    def sees(self, hand: int | None = None) -> bool:
        """Whether the latest look found that hand, or any."""
        return any(not track.lost and hand in (None, known) for known, track in self._tracks.items())

    def restart(self, room: Floats | None = None) -> None:
        """Start on another view, with the room as `Scene` takes it. Hands that have not moved keep their ids."""
        self._started = self._shrink = self._mover = self._commander = None
        self._room = room
        self._tracks.clear()

    def look(self, frame: Frame, plan: Plan, known: Sequence[Floats] = ()) -> Sighting:
        """`known` are hands that have been found in this frame already."""
        scene, search = self._take_in(frame, plan)
        finder = HandFinder(self._networks, frame, self._settings, plan.allowance, list(known), scene)
        named = self._keep_wanted(frame.t, plan)
        for track in self._tracks.values():
            track.drift(scene)
        missing = [track for track in self._tracks.values() if not track.follow(scene, finder, plan.thorough)]
        if plan.awake:
            explained = finder.hands or scene.is_cut or any(track.motion for track in self._tracks.values())
            self._mover = None if explained else main_mover(scene, search.watched, self._mover)
        else:
            missing = [track for track in missing if track is named]
        paid = finder.spent if plan.awake or named else 0  # following a hand that was asked for is not searching
        self._search(scene, search, finder, missing, plan, paid)
        search.spend(finder.spent - paid)
        self.calls, self.saw_tiny_hand = finder.spent, finder.saw_tiny_hand
        self._shrink = finder.view.least_shrink or self._shrink
        motion = self._motion(named) if plan.awake else None
        return Sighting(frame.t, *frame.size, self._name(scene, finder.hands, plan), motion)

    def _take_in(self, frame: Frame, plan: Plan) -> tuple[Scene, Search]:
        if self._started is None:
            scene = Scene(frame, self._room)
            self._started = scene, Search(scene, self._settings)
            return self._started
        scene, search = self._started
        reading = any(not (track.lost or track.may_be_repeated(scene, frame.t)) for track in self._tracks.values())
        if self._shrink and (reading or (self.calls and scene.moved and not self._tracks)):
            frame.shrunk(self._shrink)  # it will probably be needed again, and then the thumbnail is nearly free
        scene.advance(frame, [(track.crop.x, track.crop.y, track.crop.side / 2) for track in self._tracks.values()])
        search.update(plan.search_rate)
        if scene.is_cut:  # following through it would make up a movement
            self._tracks.clear()
            self._identities.traces.clear()
        return self._started

    def _keep_wanted(self, t: float, plan: Plan) -> FollowedHand | None:
        """Drop the tracks that the plan has no use for, put the rest in order of importance, and give its own."""
        tracks = {known: track for known, track in self._tracks.items() if known in self._identities.traces}
        named = None if plan.hand is None else tracks.get(plan.hand)
        for track in tracks.values():
            if track is named or (not plan.awake and track.rising):
                track.wanted_at = t
        self._commander = None if not plan.exclusive else named.trace if named else self._commander
        if not plan.awake or (plan.exclusive and named and not plan.both):
            on_trial = [track for track in tracks.values() if not track.lost and t - track.wanted_at <= TRIAL_TIME]
            tracks = {known: track for known, track in tracks.items() if track is named or track in on_trial}
        ordered = sorted(tracks.items(), key=lambda item: (item[1] is not named, item[1].lost, item[1].crop.y))
        self._tracks = dict(ordered[:MAX_FOLLOWED])
        return named

    def _search(
        self, scene: Scene, search: Search, finder: HandFinder, missing: list[FollowedHand], plan: Plan, paid: int
    ) -> None:
        """Spend the budget on lost hands first, then on new ones."""

        def spare() -> float:
            return 0 if finder.exhausted else search.budget + paid - finder.spent

        for track in missing:
            if track.worth_a_look(scene, plan.thorough) and (not track.lost or spare() >= 1):
                finder.recover(track.crop, track.trace.length)
        busy = plan.hand is not None and bool(finder.hands) and not plan.both
        for points in finder.hands:
            search.explain(crop_round(points), with_arm=busy and points is finder.hands[0])
        if busy and finder.allowance - finder.spent < SEARCH_CALLS:
            return  # a slow machine has time for one hand only
        before, mover = len(finder.hands), None if finder.hands else self._mover
        eager = plan.awake and not (finder.hands and (plan.hand is not None or plan.thorough))
        if not (eager or plan.thorough):  # resting hands must not use up the budget, time after time
            finder.worth_reading = lambda crop: search.is_news(crop) and (plan.awake or abs(crop.angle) < HANGING)
        regions = search.regions(spare, eager)
        if mover and spare() >= 1:
            regions = chain([tile(mover.x, mover.y, TILE_PER_MOVER * mover.radius, *scene.frame.size)], regions)
        doubt = 0 if plan.awake else ASLEEP_DOUBT
        if not any(finder.discover(region, doubt=doubt) for region in regions) and mover:
            side = PALM_LENGTHS_PER_CROP * mover.radius
            any(spare() >= 1 and finder.guess(Crop(mover.x, mover.y, side, angle)) for angle in GUESS_ANGLES)
        for points in finder.hands[before:]:
            search.explain(crop_round(points))

    def _motion(self, named: FollowedHand | None) -> Motion | None:
        if named and (mover := self._mover):
            return mover if named.crop.distance(mover.x, mover.y) <= MOVER_REACH * named.trace.length else None
        if named:
            return named.motion
        motions = [track.motion for track in self._tracks.values() if track.motion]
        return max(motions, key=lambda motion: math.hypot(motion.vx, motion.vy), default=self._mover)

    def _name(self, scene: Scene, found: list[Floats], plan: Plan) -> tuple[Hand, ...]:
        t = scene.frame.t
        hands = self._identities.name(t, found, lambda old, new: _already_there(scene, old, new))
        traces = self._identities.traces
        if (commander := self._commander) and all(hand.id != plan.hand for hand in hands):
            # Out of sight of the commander, somebody else's hand could be taken for it coming back.
            hands = tuple(hand for hand in hands if not _already_there(scene, commander, traces[hand.id]))
        for track in self._tracks.values():
            track.lost = True
        for hand in hands:
            if hand.id in self._tracks:
                self._tracks[hand.id].found(hand.points, traces[hand.id])
            else:
                self._tracks[hand.id] = FollowedHand(hand.points, traces[hand.id])
        return hands


def _already_there(scene: Scene, old: LastSeen, new: LastSeen) -> bool:
    """A hand that has kept still since the old one was seen somewhere else is another hand."""
    elsewhere = math.dist((old.x, old.y), (new.x, new.y)) > ELSEWHERE * max(old.length, new.length)
    return elsewhere and scene.share_changed(new.x, new.y, new.length / 2, new.t - old.t) < ALREADY_THERE
