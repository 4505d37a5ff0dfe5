"""One look: the hand in command, then people and the hands within their reach, then whatever else has changed."""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np

from pipelines.core import geometry
from pipelines.core.frame import Frame
from pipelines.core.sighting import Attention, Hand, Motion, Sighting
from pipelines.tracking.arms import look_at_arms, look_within_reach
from pipelines.tracking.crops import whole
from pipelines.tracking.finder import HandFinder
from pipelines.tracking.followed import FollowedHand
from pipelines.tracking.identity import Identities, is_at_a_wrist
from pipelines.tracking.lone_hands import LoneHands
from pipelines.tracking.people import REACH, People, Person
from pipelines.tracking.scene import Scene
from pipelines.tracking.search import GLANCE, PRECAUTION, Activity
from pipelines.tracking.settings import TrackingSettings
from pipelines.tracking.strokes import carry_arms, follow_arms, in_stroke, is_arm_in_sight, raised_motions

MAX_FOLLOWED = 4
REST_TIME = 0.7  # s that a hand is followed after it has come down
MOVER_REACH = 3.0  # palm lengths; a lost hand that motion no longer carries may be a mover this near and this large


@dataclass(frozen=True, slots=True)
class Plan:
    """What one look is for."""

    attention: Attention
    exclusive: bool = False  # only the hand and person that it names may command
    allowance: float = math.inf  # network calls in this look
    hurried: bool = False  # one call takes about as long as a look should
    thorough: bool = False  # read every hand afresh, and go on looking where nothing moves

    def admits(self, person: int | None) -> bool:
        """Whether that person may command, or a hand with no body."""
        return self.attention.awake and (not self.exclusive or (person is not None and person == self.attention.person))


class Lookout:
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
        self._palm = math.inf  # px; the length of the last commanding one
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
        self._drift(chief, plan)
        self._follow(chief, wanted, finder, plan)
        self._ask_whose(finder)
        if plan.hurried and (attention.awake or named):  # it has time for one hand, or for one try at finding one
            finder.allowance = min(finder.allowance, 1)
        for hand in self.followed.values():
            if hand not in chief:
                hand.glance(scene, finder)
        self._look_at_people(finder, plan)
        self._look_elsewhere(chief, wanted, finder, plan)
        self._ask_whose(finder)
        self._called_at = scene.frame.t if finder.spent else self._called_at
        hands = self._name(finder)
        motion = self._motion(named, wanted, plan) if attention.awake and not scene.is_cut else None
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

    def _commanding(self, plan: Plan) -> list[Person]:
        return [person for person in self.people.present if plan.admits(person.body.id)]

    def _raised(self, person: Person) -> list[FollowedHand]:
        """Their hands that were found at the last look, and were not resting."""
        theirs = (hand for hand in self.followed.values() if hand.owner == person.body.id)
        return [hand for hand in theirs if not (hand.lost or hand.resting)]

    def _drift(self, chief: list[FollowedHand], plan: Plan) -> None:
        """Move what is known along with the pixels, which takes no network."""
        for hand in chief:
            hand.drift(self.scene)
        for person in self.people.present:
            if plan.admits(person.body.id):
                carry_arms(person, self.scene, needed=not any(hand.plain for hand in self._raised(person)))
            else:
                person.drift(self.scene)

    def _follow(self, chief: list[FollowedHand], wanted: list[FollowedHand], finder: HandFinder, plan: Plan) -> None:
        """Each hand where it is expected; failing that at the end of its arm, or else round about."""
        scene, commanding = self.scene, self._commanding(plan)
        if plan.hurried and plan.attention.awake and not commanding and in_stroke(hand.motion for hand in wanted):
            # The stroke would be over before a search was, so the pixels alone carry a hand that has no arm.
            finder.allowance = any(not hand.lost for hand in wanted) or scene.frame.t - self._called_at > PRECAUTION
        for hand in chief:
            if not (plan.hurried and (hand.resting or (hand.lost and hand.owner is not None))):
                hand.follow(scene, finder, plan.thorough)
        if plan.hurried and commanding:
            finder.allowance = finder.spent + 2  # the arms, and one try at a hand
        for person in commanding:
            follow_arms(person, [hand for hand in wanted if hand.owner == person.body.id], self.people, finder, scene)
        for hand in wanted if not plan.attention.both else chief:
            by_arm = is_arm_in_sight(hand, self.people.present, scene.frame.t)
            outranked = any(each.crop.y < hand.crop.y and finder.is_sure_of(each.crop) for each in wanted)
            skipped = by_arm or (outranked and not plan.attention.both) or (plan.hurried and commanding)
            if not skipped and hand.is_missing(scene, finder, plan.thorough):
                finder.recover(hand.crop, hand.trace.length)

    def _ask_whose(self, finder: HandFinder) -> None:
        """Read the arms of all who could have put a new hand where no arm is known to end."""
        for points in finder.hands.copy():
            crop = finder.crop_of(points)
            near = (hand for hand in self.followed.values() if hand.crop.distance(crop.x, crop.y) < crop.side / 2)
            known = next((hand for hand in near if not hand.lost), None)
            if (known and known.owner is not None) or is_at_a_wrist(points, self.people.bodies()):
                continue
            for person in self.people.present.copy():
                if crop.distance(*person.body.neck) < 1.5 * REACH * person.body.span:
                    self.people.read(person, finder, rationed=known is not None)

    def _look_at_people(self, finder: HandFinder, plan: Plan) -> None:
        """A hand within reach is looked for first. The arms are read now and then, to show one that was missed."""
        scene, people = self.scene, self.people
        for person in sorted(people.present, key=lambda each: each.searched_at):
            busy = bool(self._raised(person)) if plan.admits(person.body.id) else plan.attention.hand in self.followed
            look_within_reach(person, scene, finder, urgent=not busy)
            known_well = person.established and scene.frame.t - person.read_at < PRECAUTION
            if not (known_well and (busy or person.walking)):
                people.read(person, finder, rationed=True)
        people.search(finder, wanted=not any(map(self._raised, self._commanding(plan))))
        for person in people.present:
            if person.searched_at == -math.inf:
                look_within_reach(person, scene, finder, urgent=True)
            if not person.walking:
                look_at_arms(person, scene, finder)

    def _look_elsewhere(
        self, chief: list[FollowedHand], wanted: list[FollowedHand], finder: HandFinder, plan: Plan
    ) -> None:
        """For a hand with no body in view. It is pressing only if nothing else could command."""
        scene, commanding = self.scene, self._commanding(plan)
        pressing = plan.attention.awake and not (commanding or any(finder.has_hand_in(hand.crop) for hand in wanted))
        self._lone.chase(finder, pressing and not (finder.hands or scene.is_cut or any(hand.motion for hand in chief)))
        interval = PRECAUTION if any(each.established for each in self.people.present) and not pressing else 2 * GLANCE
        self._lone.look(finder, self.people.present, 0.0 if pressing and not self._lone.mover else interval)
        if plan.thorough and not finder.hands and scene.frame.t - self._searched_at >= GLANCE:
            self._searched_at = scene.frame.t  # a hand that keeps still, and was missed, gives no other cue
            finder.discover(commanding[0].reach(scene.frame.size) if commanding else whole(*scene.frame.size))

    def _name(self, finder: HandFinder) -> tuple[Hand, ...]:
        t = self.scene.frame.t
        hands = self._identities.name(t, finder.hands, self.people.bodies(), finder.fresh)
        for each in self.followed.values():
            each.lost = True
        for hand in hands:
            seen = self._identities.last_seen[hand.id]
            plain = finder.is_plain(hand.points)
            followed = self.followed.setdefault(hand.id, FollowedHand(hand.points, seen, plain))
            followed.found(hand.points, seen, plain)
            followed.resting_since = min(followed.resting_since, t) if geometry.is_resting(hand) else math.inf
        return hands

    def _motion(self, named: FollowedHand | None, hands: list[FollowedHand], plan: Plan) -> Motion | None:
        """Of the hand that is wanted or, if there is none or it lies still, of an arm that may be taking its place."""
        self._palm = named.trace.length if named else self._palm
        mover = self._lone.mover
        if mover and plan.exclusive and mover.radius > MOVER_REACH * self._palm:
            mover = None  # it is the commander walking away, and not their hand
        if named and mover:
            return mover if named.crop.distance(mover.x, mover.y) <= MOVER_REACH * named.trace.length else None
        motions = [hand.motion for hand in hands if hand.motion and not hand.resting]
        if not motions and all(hand.lost or hand.resting for hand in hands):
            motions = [motion for person in self._commanding(plan) for motion in raised_motions(person)]
        motions = motions or [hand.motion for hand in hands if hand.motion and not hand.lost]
        return max(motions, key=lambda motion: motion.speed, default=mover)
