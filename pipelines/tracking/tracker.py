"""One look: people first, then the hands at the ends of their arms, then whatever else has changed."""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np

from pipelines.core import geometry
from pipelines.core.frame import Frame
from pipelines.core.sighting import VISIBLE, Attention, Floats, Hand, Motion, Sighting
from pipelines.tracking.arms import carry_arms, is_sweeping, look_at_arms, look_within_reach, raised_motions
from pipelines.tracking.crops import whole
from pipelines.tracking.finder import SMALL_CROP, HandFinder
from pipelines.tracking.followed import FollowedHand
from pipelines.tracking.identity import Identities, is_at_a_wrist
from pipelines.tracking.lone_hands import LoneHands
from pipelines.tracking.networks import Networks
from pipelines.tracking.people import People, Person
from pipelines.tracking.scene import Scene
from pipelines.tracking.search import GLANCE, PRECAUTION, Activity
from pipelines.tracking.settings import TrackingSettings

MAX_FOLLOWED = 4
REST_TIME = 0.7  # s that a hand is followed after it has come down
SEARCH_CALLS = 3  # of the networks, that one look for a new hand may take
STROKE_SPEED = 2.0  # palm lengths a second
MOVER_REACH = 3.0  # palm lengths; a lost hand that motion no longer carries may be a mover this near


@dataclass(frozen=True, slots=True)
class Plan:
    """What one look is for."""

    attention: Attention
    exclusive: bool = False  # only the hand and person that it names may command
    allowance: float = math.inf  # network calls in this look
    hurried: bool = False  # one call takes about as long as a look should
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
        finder.asleep = not plan.attention.awake
        sighting = view.look(finder, plan)
        near = any(body.span > SMALL_CROP for body in sighting.bodies)  # and so are their hands
        self.calls, self.saw_tiny_hand = finder.spent, finder.saw_tiny_hand and not near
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
        self._searched_at = self._called_at = scene.frame.t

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
        wanted = [named] if named else chief
        commanding = [person for person in self.people.present if plan.admits(person.body.id)]
        for hand in chief:
            hand.drift(scene)
        for person in self.people.present:
            if person in commanding:
                carry_arms(person, scene)
            else:
                person.drift(scene)
        if plan.hurried and attention.awake:
            finder.allowance = self._calls_to_spare(wanted, commanding, finder.allowance)
        for hand in chief:
            if not (plan.hurried and hand.resting):
                hand.follow(scene, finder, plan.thorough)
        for person in commanding:
            self._attend(person, [hand for hand in wanted if hand.owner == person.body.id], finder, plan)
        for hand in chief:
            if self._is_missing(hand, finder, plan) and not self._arm_was_tried(hand):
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
        interval = PRECAUTION if any(each.established for each in self.people.present) and not eager else 2 * GLANCE
        self._lone.look(finder, self.people.present, 0.0 if eager and not self._lone.mover else interval)
        if plan.thorough and not finder.hands and scene.frame.t - self._searched_at >= GLANCE:
            self._searched_at = scene.frame.t  # a hand that keeps still, and was missed, gives no other cue
            finder.discover(commanding[0].reach(scene.frame.size) if commanding else whole(*scene.frame.size))
        self._called_at = scene.frame.t if finder.spent else self._called_at
        hands = self._name(finder)
        motion = self._motion(named, wanted, commanding) if attention.awake and not scene.is_cut else None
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

    def _calls_to_spare(self, hands: list[FollowedHand], people: list[Person], allowance: float) -> float:
        """A stroke would be over before a slow machine had searched for its hand, so the pixels alone carry it."""
        if not _in_stroke(hands, people):
            return allowance
        in_sight = any(not (hand.lost or hand.resting) for hand in hands)
        return 1 if in_sight or self.scene.frame.t - self._called_at > PRECAUTION else 0

    def _is_missing(self, hand: FollowedHand, finder: HandFinder, plan: Plan) -> bool:
        return not (hand.resting or finder.has_hand_in(hand.crop)) and hand.worth_a_look(self.scene, plan.thorough)

    def _arm_was_tried(self, hand: FollowedHand) -> bool:
        """Whether its wrist was seen at this look, so that searching round its last place would add nothing."""
        arm, t = hand.trace.arm, self.scene.frame.t
        read = (person.body for person in self.people.present if person.read_at == t)
        return any(arm and body.id == arm.body.id and body.wrists[arm.side, 2] > VISIBLE for body in read)

    def _attend(self, person: Person, hands: list[FollowedHand], finder: HandFinder, plan: Plan) -> None:
        """Somebody who may command. Their arms are read at every look of a stroke, unless its hand is plainly seen."""
        person.walking = False
        if any(finder.is_sure_of(hand.crop) and not hand.resting for hand in hands):
            return
        missing = any(self._is_missing(hand, finder, plan) for hand in hands)
        if not (missing or _in_stroke(hands, [person]) or is_sweeping(person, self.scene)):
            return
        self.people.read(person, finder)
        for hand in hands:
            arm = hand.trace.arm
            just_read = person.read_at == self.scene.frame.t
            if arm and just_read and not finder.is_sure_of(hand.crop) and hand.has_left(person.body):
                finder.withdraw(hand.crop)  # it has stuck to a sleeve or a knee
                hand.move_to(person.body, arm.side, self.scene.interval, person.motions[arm.side])
        look_at_arms(person, self.scene, finder, in_stroke=True)

    def _look_at_people(self, finder: HandFinder, plan: Plan) -> None:
        """A hand within reach is looked for first. The arms are read to say whose it is, or to show a missed one."""
        scene = self.scene
        for person in sorted(self.people.present, key=lambda each: each.searched_at):
            known, admitted = len(finder.hands), plan.admits(person.body.id)
            in_use = (hand.owner for hand in self.followed.values() if not (hand.lost or hand.resting))
            busy = person.body.id in in_use if admitted else plan.attention.hand in self.followed
            look_within_reach(person, scene, finder, urgent=not busy)
            unowned = any(not is_at_a_wrist(hand, self.people.bodies()) for hand in finder.hands[known:])
            if unowned or not (busy or person.walking) or scene.frame.t - person.read_at >= PRECAUTION:
                self.people.read(person, finder, rationed=not unowned)
        self.people.search(finder)
        for person in self.people.present:
            if person.searched_at == -math.inf:
                look_within_reach(person, scene, finder, urgent=True)
            if not person.walking:
                look_at_arms(person, scene, finder, in_stroke=False)

    def _name(self, finder: HandFinder) -> tuple[Hand, ...]:
        t = self.scene.frame.t
        hands = self._identities.name(t, finder.hands, self.people.bodies(), finder.fresh)
        for each in self.followed.values():
            each.lost = True
        for hand in hands:
            seen = self._identities.last_seen[hand.id]
            plain = all(hand.points is not other for other in finder.doubtful)
            followed = self.followed.setdefault(hand.id, FollowedHand(hand.points, seen, plain))
            followed.found(hand.points, seen, plain)
            followed.resting_since = min(followed.resting_since, t) if geometry.is_resting(hand) else math.inf
        return hands

    def _motion(self, named: FollowedHand | None, hands: list[FollowedHand], people: list[Person]) -> Motion | None:
        """Of the hand that is wanted or, if there is none or it lies still, of an arm that may be taking its place."""
        if named and (mover := self._lone.mover):
            return mover if named.crop.distance(mover.x, mover.y) <= MOVER_REACH * named.trace.length else None
        motions = [hand.motion for hand in hands if hand.motion and not hand.resting]
        if not motions and all(hand.lost or hand.resting for hand in hands):
            motions = [motion for person in people for motion in raised_motions(person)]
        motions = motions or [hand.motion for hand in hands if hand.motion]
        return max(motions, key=lambda motion: motion.speed, default=self._lone.mover)


def _in_stroke(hands: list[FollowedHand], people: list[Person]) -> bool:
    motions = [hand.motion for hand in hands] + [motion for person in people for motion in person.motions]
    return any(motion and motion.speed > STROKE_SPEED * motion.radius for motion in motions)
