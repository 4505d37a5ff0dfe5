"""One look: people first, then the hands at the ends of their arms, then whatever else has changed."""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np

from pipelines.core import geometry
from pipelines.core.frame import Frame
from pipelines.core.sighting import Attention, Floats, Hand, Motion, Sighting
from pipelines.tracking.arms import arm_motion, look_at_arms, look_within_reach
from pipelines.tracking.crops import whole
from pipelines.tracking.finder import HandFinder
from pipelines.tracking.followed import FollowedHand
from pipelines.tracking.identity import Identities
from pipelines.tracking.lone_hands import LoneHands
from pipelines.tracking.networks import Networks
from pipelines.tracking.people import People, Person
from pipelines.tracking.scene import Scene
from pipelines.tracking.search import Activity
from pipelines.tracking.settings import TrackingSettings

MAX_FOLLOWED = 4
REST_TIME = 0.7  # s that a hand is followed after it has come down
GLANCE = 0.18  # s between looks at a person or a place that is not in command
PRECAUTION = 0.55  # s between looks that will probably show nothing new
SEARCH_CALLS = 3  # of the networks, that one look for a new hand may take
MOVER_REACH = 3.0  # palm lengths; a lost hand that motion no longer carries may be a mover this near


@dataclass(frozen=True, slots=True)
class Plan:
    """What one look is for."""

    attention: Attention
    exclusive: bool = False  # only the hand and person that it names may command
    allowance: float = math.inf  # network calls in this look
    thorough: bool = False  # read every hand afresh

    def admits(self, person: int | None) -> bool:
        """Whether that person may command, or a hand with no body."""
        return self.attention.awake and (not self.exclusive or (person is not None and person == self.attention.person))


class Tracker:
    """For frames with times that rise."""

    def __init__(self, networks: Networks, settings: TrackingSettings) -> None:
        self._networks, self._settings = networks, settings
        self._identities, self._person_ids = Identities(), count()
        self._view: _View | None = None
        self._room: Floats | None = None
        self._shrink: int | None = None  # of the picture that the networks last needed
        self.calls = 0  # of the networks, in the latest look
        self.saw_tiny_hand = False  # in it

    @property
    def scene(self) -> Scene | None:
        return self._view.scene if self._view else None

    @property
    def stirring(self) -> bool:
        """Whether the latest look saw movement, other than of a screen, a fan or the like, or left work undone."""
        return self._view is not None and self._view.stirring

    @property
    def occupied(self) -> bool:
        return bool(self._view and self._view.people.present)

    def sees(self) -> bool:
        """Whether the latest look found a hand."""
        return self._view is not None and any(not hand.lost for hand in self._view.followed.values())

    def restart(self, room: Floats | None = None) -> None:
        """Start on another view, with the room as `Scene` takes it. Hands that have not moved keep their ids."""
        self._view, self._shrink, self._room = None, None, room

    def look(self, frame: Frame, plan: Plan) -> Sighting:
        if self.scene and self.scene.frame.size != frame.size:
            self.restart()
        if self._view is None:
            self._view = _View(Scene(frame, self._room), self._settings, self._identities, self._person_ids)
        else:
            if self._shrink and self.calls and plan.attention.awake:
                frame.shrunk(self._shrink)  # it will probably be needed again, and then the thumbnail is nearly free
            self._view.advance(frame)
        view = self._view
        finder = HandFinder(self._networks, frame, self._settings, plan.allowance, [], view.scene, view.people.bodies)
        sighting = view.look(finder, plan)
        self.calls, self.saw_tiny_hand = finder.spent, finder.saw_tiny_hand
        self._shrink = finder.view.least_shrink or self._shrink
        return sighting


class _View:
    """What is known of one camera's view at one size."""

    def __init__(self, scene: Scene, settings: TrackingSettings, identities: Identities, ids: "count[int]") -> None:
        self.scene, self._identities = scene, identities
        height, width = scene.change.shape
        watched = np.ones((height, width), np.bool_)
        if settings.zones:
            watched[:] = [
                [settings.watches((x + 0.5) / width, (y + 0.5) / height) for x in range(width)] for y in range(height)
            ]
        self._activity = Activity(watched)
        self.people = People(scene, self._activity, ids)
        self.followed: dict[int, FollowedHand] = {}
        self._lone = LoneHands(scene, self._activity)
        self._searched_at = scene.frame.t

    @property
    def stirring(self) -> bool:
        return self._activity.stirring or bool(self._lone.search.sweep)

    def advance(self, frame: Frame) -> None:
        scene = self.scene
        scene.advance(frame, [(hand.crop.x, hand.crop.y, hand.crop.side / 2) for hand in self.followed.values()])
        self._activity.update(scene)
        self._lone.search.update()
        self.people.update()
        if scene.is_cut:  # following through it would make up a movement
            self.followed.clear()
            self._identities.last_seen.clear()
            self.people.sweep()

    def look(self, finder: HandFinder, plan: Plan) -> Sighting:
        """The work comes in order of importance, as a slow machine does not get to the end of it."""
        scene, attention = self.scene, plan.attention
        self.followed = self._worth_following(attention)
        named = None if attention.hand is None else self.followed.get(attention.hand)
        chief = [hand for hand in self.followed.values() if hand is named or plan.admits(hand.owner) or attention.both]
        for hand in chief:
            hand.drift(scene)
            hand.follow(scene, finder, plan.thorough)
        wanted = [named] if named else chief
        for person in [person for person in self.people.present if plan.admits(person.body.id)]:
            self._attend(person, [hand for hand in wanted if hand.owner == person.body.id], finder, plan)
        for hand in chief:
            if not finder.has_hand_in(hand.crop) and hand.worth_a_look(scene, plan.thorough) and not hand.resting:
                finder.recover(hand.crop, hand.trace.length)
        if named and not attention.both and finder.allowance - finder.spent < SEARCH_CALLS:
            finder.allowance = (
                finder.spent if finder.hands else finder.allowance
            )  # a slow machine has time for one hand
        for hand in self.followed.values():
            if hand not in chief:
                hand.glance(scene, finder)
        self._look_at_people(finder, plan)
        commanding = [person for person in self.people.present if plan.admits(person.body.id)]
        eager = attention.awake and not commanding and not any(finder.has_hand_in(hand.crop) for hand in wanted)
        self._lone.chase(finder, eager and not (finder.hands or scene.is_cut or any(hand.motion for hand in chief)))
        self._lone.look(finder, self.people.present, 0.0 if eager else GLANCE)
        if plan.thorough and not finder.hands and scene.frame.t - self._searched_at >= GLANCE:
            self._searched_at = scene.frame.t  # a hand that keeps still, and was missed, gives no other cue
            finder.discover(commanding[0].reach(scene.frame.size) if commanding else whole(*scene.frame.size))
        hands = self._name(finder)
        motion = self._motion(named, wanted, commanding) if attention.awake else None
        return Sighting(scene.frame.t, *scene.frame.size, hands, motion, self.people.bodies())

    def _worth_following(self, attention: Attention) -> dict[int, FollowedHand]:
        """In order of importance."""
        kept = [
            (known, hand)
            for known, hand in self.followed.items()
            if (attention.awake or known == attention.hand or not hand.lost)
            and known in self._identities.last_seen
            and self.scene.frame.t - hand.resting_since < REST_TIME
        ]
        kept.sort(key=lambda item: (item[0] != attention.hand, item[1].lost, item[1].crop.y))
        return dict(kept[:MAX_FOLLOWED])

    def _attend(self, person: Person, hands: list[FollowedHand], finder: HandFinder, plan: Plan) -> None:
        """Somebody who may command. Their arms are read at every look, unless a raised hand plainly ends one."""
        plain = any(finder.is_sure_of(hand.crop) and not (hand.resting or hand.has_left(person.body)) for hand in hands)
        self.people.read(person, finder, PRECAUTION if plain else 0.0)
        for hand in hands:
            arm = hand.trace.arm
            just_read = person.read_at == self.scene.frame.t
            if arm and just_read and not finder.is_sure_of(hand.crop) and hand.has_left(person.body):
                finder.withdraw(hand.crop)  # it has stuck to a sleeve or a knee
                hand.move_to(person.body, arm.side)
                hand.motion = arm_motion(person, arm.side, self.scene)
        look_at_arms(person, self.scene, finder, eager=not plain)

    def _look_at_people(self, finder: HandFinder, plan: Plan) -> None:
        interval = GLANCE if plan.attention.hand is None else PRECAUTION
        for person in sorted(self.people.present, key=lambda each: each.read_at):
            if not plan.admits(person.body.id):
                self.people.read(person, finder, interval)
                look_at_arms(person, self.scene, finder, eager=False)
        self.people.search(finder)
        for person in self.people.present:
            look_at_arms(person, self.scene, finder, eager=plan.admits(person.body.id))  # of somebody new
            look_within_reach(person, self.scene, finder, PRECAUTION)

    def _name(self, finder: HandFinder) -> tuple[Hand, ...]:
        t = self.scene.frame.t
        hands = self._identities.name(t, finder.hands, self.people.bodies(), finder.fresh)
        for each in self.followed.values():
            each.lost = True
        for hand in hands:
            seen = self._identities.last_seen[hand.id]
            followed = self.followed.setdefault(hand.id, FollowedHand(hand.points, seen))
            followed.found(hand.points, seen)
            followed.resting_since = min(followed.resting_since, t) if geometry.is_resting(hand) else math.inf
        return hands

    def _motion(self, named: FollowedHand | None, hands: list[FollowedHand], people: list[Person]) -> Motion | None:
        """Of the hand that is wanted or, if there is none or it lies still, of an arm that may be taking its place."""
        if named and (mover := self._lone.mover):
            return mover if named.crop.distance(mover.x, mover.y) <= MOVER_REACH * named.trace.length else None
        motions = [hand.motion for hand in hands if hand.motion and not hand.resting]
        if not motions and all(hand.lost or hand.resting for hand in hands):
            motions = [
                motion for person in people for side in (0, 1) if (motion := arm_motion(person, side, self.scene))
            ]
        motions = motions or [hand.motion for hand in hands if hand.motion]
        return max(motions, key=lambda motion: math.hypot(motion.vx, motion.vy), default=self._lone.mover)
