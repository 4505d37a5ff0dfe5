"""Decides whether each command goes, sends it, and follows it to its result.

What is written to a frozen broker waits in TCP's buffers and acts when it thaws. So a command is encoded, published and
remembered in one step, and only in answer to a message from the broker: its own claim, a round trip, or the result of
the command before it.
"""

from dataclasses import dataclass
from itertools import count

from devices.bridge_monitor import TOLERANCE, BridgeMonitor
from devices.claims import Claim, Claims
from devices.commands import Setting
from devices.effects import Effect, Result, RoundTrip, Status
from devices.messages import Message, Now
from devices.models import Device
from devices.state import ApplianceState, State
from devices.topics import Topics
from devices.transports.base import Answer, CommandRequest, Transport
from devices.transports.bridge import REFUSALS, Bridge, Verdict

MAX_AGE = 1.5  # seconds after the camera saw its gesture from which a command is not sent at all
BROKER_WAIT = 1.0  # seconds for the broker to show that it is listening
TURN_WAIT = 4.5  # seconds after its gesture that a command may wait while its appliance carries out the one before
ANSWER_WAIT = 5.0  # seconds
ACTION_WAIT = 10.0  # seconds for Home Assistant to finish what it has accepted
ECHO_WAIT = 0.3  # seconds that a drag waits for an appliance that may never answer
STALL = 1.0  # seconds without a call after which answers may be waiting unread, and get as long again
_NO_BROKER = "the broker did not answer in time"
_BUSY = "the appliance had not finished the command before"
_FAILED = Answer("failed", "Home Assistant could not carry it out; see its log")


@dataclass(frozen=True, slots=True)
class Order:
    """A command that is to go."""

    gesture: str | None  # None if it is sent by hand
    name: str  # of the device
    device: Device
    command: str
    value: Setting
    seen: Now  # when the camera saw the gesture
    repeat: bool = False  # of a hold, which must not run on after the hand has stopped
    size: float | None = None  # of a step, in place of the usual one
    origin: str | None = None  # the command that it is claimed as, if another camera would work out another value

    @property
    def claim_key(self) -> str:
        return (
            self.device.fingerprint(self.origin) if self.origin else self.device.fingerprint(self.command, self.value)
        )


@dataclass(slots=True)
class _Job:
    id: str
    order: Order
    deadline: float
    at_deadline: Answer  # its result if nothing else comes
    cleared: bool = False  # the broker has answered, and no other daemon has claimed it
    request: CommandRequest | None = None  # once it is sent
    sent: float = 0.0  # steady time
    accepted: bool = False
    resent: bool = False

    @property
    def transport(self) -> Transport:
        return self.order.device.transport

    def result(self, status: Status, detail: str = "", now: Now | None = None) -> Result:
        seconds = round(now.steady - self.order.seen.steady, 4) if now else None
        return Result(self.id, self.order.gesture, self.order.name, self.order.command, status, detail, seconds)


class CommandTracker:
    def __init__(self, topics: Topics, run_id: str) -> None:
        self.topics = topics
        self.online = False
        self.bridge = BridgeMonitor()
        self._run_id = run_id
        self._ids = (f"{run_id}-{number}" for number in count(1))
        self._claims = Claims()
        self._claims_return = False  # one of our own has, so no ACL swallows them
        self._jobs: dict[str, _Job] = {}  # oldest first
        self._news: dict[str, tuple[float, Message]] = {}  # with its deadline, by round trip
        self._states: dict[str, ApplianceState] = {}  # by address
        self._last_expiry = 0.0

    def new_id(self) -> str:
        return next(self._ids)

    def connect(self) -> list[Effect]:
        self.online = True
        self.bridge.reconnected()
        return [self._probe()]

    def disconnect(self) -> list[Effect]:
        self.online = self._claims_return = False
        self._claims, self._news = Claims(), {}
        unsent = [job for job in self._jobs.values() if not job.request]
        return [self._jobs.pop(job.id).result("not_sent", "the broker went away") for job in unsent]

    def start(self, order: Order, now: Now) -> list[Effect]:
        """The first effect is the command's Result."""
        device = order.device
        job = _Job(self.new_id(), order, _broker_deadline(order.seen, now), Answer("not_sent", _NO_BROKER))
        if not self.online:
            return [job.result("not_sent", "the broker is not connected")]
        if obstacle := device.transport.obstacle(device.spellings[order.command], self.bridge.offer):
            return [job.result("not_sent", obstacle)]
        self._jobs[job.id] = job
        if order.gesture is None:
            return [job.result("pending"), RoundTrip(job.id)]
        claim = Claim(id=job.id, by=self.topics.base, key=order.claim_key)
        return [job.result("pending"), claim.message, *([] if self._claims_return else [RoundTrip(job.id)])]

    def tell(self, news: Message, seen: Now, now: Now) -> list[Effect]:
        """Users' automations act on news, so it too goes at once or never. Call this after starting the commands.

        Mosquitto by default sends a client nothing more until the last message is acknowledged (Nagle's algorithm),
        and Home Assistant acknowledges one that it does not answer only after 40 ms. No command may queue behind it.
        """
        if not self.online:
            return []
        trip = RoundTrip(self.new_id())
        self._news[trip.id] = (_broker_deadline(seen, now), news)
        return [trip]

    def ping(self, now: Now) -> Message:
        return self.bridge.ping(self.topics, self.new_id(), now.steady)

    def expire(self, now: Now) -> list[Effect]:
        """Call it before anything else at a new time: the process may have been stalled."""
        self._news = {trip: news for trip, news in self._news.items() if now.steady < news[0]}
        stalled, self._last_expiry = now.steady - self._last_expiry > STALL, now.steady
        effects: list[Effect] = []
        for job in list(self._jobs.values()):
            if stalled and job.request:
                job.deadline = max(job.deadline, now.steady + STALL)
            if now.steady < job.deadline:
                continue
            effects += self._finish(job, job.at_deadline, now, timed=False)
            if not job.cleared and self._claims_return:  # or an ACL that came later would stop every command
                self._claims_return = False
                effects.append(self._probe())
        return effects

    def on_round_trip(self, trip: str, now: Now) -> list[Effect]:
        if trip in self._news:
            return [self._news.pop(trip)[1]]
        if job := self._jobs.get(trip):
            job.cleared = True
        return self._advance(now)

    def on_claim(self, claim: Claim, now: Now) -> list[Effect]:
        if not claim.key and claim.run != self._run_id:
            self._claims.welcome(claim.run)
        job = self._jobs.get(claim.id)
        winner = self._claims.settle(claim, job.order.seen.steady if job else now.steady)
        self._claims_return |= claim.run == self._run_id
        if job is None or job.cleared:
            return []
        if winner is not claim:
            duplicate = Answer("duplicate", f"{winner.by.rpartition('/')[2][:100]} saw it first")
            return self._finish(job, duplicate, now, timed=False) + self._advance(now)
        return self.on_round_trip(job.id, now)

    def on_verdict(self, verdict: Verdict, now: Now) -> list[Effect]:
        job = self._jobs.get(verdict.id)
        timed = self.bridge.hear(verdict.id, verdict.now, job.sent if job and job.request else None, now.steady)
        if job is None or job.request is None:
            return []
        if verdict.status == "accepted":
            job.accepted, job.deadline, job.at_deadline = True, now.steady + ACTION_WAIT, _FAILED
            self._state_of(job.transport).hear(verdict.state)
            self._state_of(job.transport).ask(job.id, verdict.asked, now.steady)
            return self._advance(now)
        misdated = timed and abs(self.bridge.stamp(job.order.seen) - job.request.ts) > TOLERANCE
        if verdict.status == "stale" and misdated and not job.resent and now.steady - job.order.seen.steady < MAX_AGE:
            job.resent = True  # refused only for our clock, and so not carried out
            return self._send(job, now)
        refusal = Answer("refused", REFUSALS.get(verdict.status, verdict.status[:200]))
        answer = {"done": Answer("done"), "failed": _FAILED}.get(verdict.status, refusal)
        return self._finish(job, answer, now) + self._advance(now)

    def on_state(self, entity_id: str, state: State) -> None:
        if entity_id in self._states or (self.bridge.offer and entity_id in self.bridge.offer.by_id):
            self._state_of(Bridge(entity_id=entity_id)).hear(state)

    def expected(self, transport: Transport) -> State:
        return self._state_of(transport).expected(self._last_expiry)

    def on_its_way(self, device: Device, command: str) -> float | None:
        """The newest value of such a command that has no result yet."""
        orders = (job.order for job in reversed(self._jobs.values()))
        value = next((it.value for it in orders if (it.command, it.device) == (command, device)), None)
        return None if isinstance(value, str) else value

    def is_under_way(self, command_id: str, now: Now) -> bool:
        """Whether another command now would only wait behind that one."""
        if (job := self._jobs.get(command_id)) is None:
            return False
        answers = job.order.device.entity_id and self.bridge.offer
        return not job.request or job.accepted or now.steady - job.sent < (MAX_AGE if answers else ECHO_WAIT)

    def is_busy(self, transport: Transport) -> bool:
        """Whether Home Assistant is still carrying out a command for it."""
        return any(job.accepted and job.transport.address == transport.address for job in self._jobs.values())

    def on_report(self, transport: Transport, message: Message, now: Now) -> list[Effect]:
        """A directly reached appliance has published something. It answers the oldest command that it fits."""
        state, report = self._state_of(transport), transport.read(message)
        before, expected = dict(state.reported), state.expected(now.steady)
        if report.sender:
            if report.sender != self._run_id:
                state.ask(report.sender, report.state, now.steady)
            return []
        state.hear(report.state, report.overrules)
        if message.retain:  # about the past, so it answers nothing
            return []
        effects: list[Effect] = [*transport.restore(report, expected)]
        if state.expected(now.steady) != expected:
            effects += transport.share(state.expected(now.steady), self._run_id)
        for job in self._jobs.values():
            if job.request and job.transport.address == transport.address:
                answer = transport.judge(job.request, report, before)
                if answer and answer.final:
                    return effects + self._finish(job, answer, now)
                job.at_deadline = answer or job.at_deadline
        return effects

    def _probe(self) -> Message:
        """A claim to nothing, which greets other daemons and shows whether claims get through."""
        return Claim(id=f"{self._run_id}-0", by=self.topics.base, key="").message

    def _state_of(self, transport: Transport) -> ApplianceState:
        return self._states.setdefault(transport.address, ApplianceState(transport.patience))

    def _advance(self, now: Now) -> list[Effect]:
        """Sends each command whose turn has come."""
        effects: list[Effect] = []
        ahead: dict[str, _Job] = {}  # by address, the command that later ones wait for
        for job in list(self._jobs.values()):
            address = job.transport.address
            if job.cleared and not job.request:
                if address not in ahead:
                    effects += self._send(job, now)
                elif job.order.command == "stop":
                    effects += self._overtake(job, now) + self._send(job, now)
                else:
                    job.at_deadline = Answer("not_sent", _BUSY)
                    patient = ahead[address].accepted and not job.order.repeat
                    job.deadline = max(job.deadline, job.order.seen.steady + (TURN_WAIT if patient else MAX_AGE))
            if job.id in self._jobs and self._holds_up_others(job, now):
                ahead.setdefault(address, job)
        return effects

    def _holds_up_others(self, job: _Job, now: Now) -> bool:
        """The broker keeps the order of what it is given, but the blueprint runs commands side by side."""
        if not job.request:
            return True
        parallel = job.order.device.entity_id and self.bridge.offer and self.bridge.offer.runs_in_parallel
        return bool(parallel) and (job.accepted or now.steady - job.sent < MAX_AGE)

    def _overtake(self, stop: _Job, now: Now) -> list[Effect]:
        effects: list[Effect] = []
        for job in list(self._jobs.values()):
            if job is stop:
                break
            if not job.request and job.transport.address == stop.transport.address:
                effects += self._finish(job, Answer("not_sent", "stop came before it had gone"), now, timed=False)
        return effects

    def _send(self, job: _Job, now: Now) -> list[Effect]:
        order, transport, state = job.order, job.transport, self._state_of(job.transport)
        job.request = CommandRequest(
            id=job.id,
            type=order.device.type,
            command=order.device.spellings[order.command],
            value=order.value,
            ts=self.bridge.stamp(order.seen),
            waited=now.steady - order.seen.steady,
            topics=self.topics,
            offer=self.bridge.offer,
            reported=dict(state.reported),
            unreported=state.unreported(now.steady),
            size=order.size,
        )
        outgoing = transport.encode(job.request)
        state.ask(job.id, outgoing.asks, now.steady)
        if order.device.entity_id:
            self.bridge.expect_answer(now.steady)
        effects: list[Effect] = [outgoing.message, *transport.share(state.expected(now.steady), self._run_id)]
        if outgoing.silence is None:
            return effects + self._finish(job, Answer("sent"), now, timed=False)
        job.sent, job.deadline, job.at_deadline = now.steady, now.steady + ANSWER_WAIT, outgoing.silence
        return effects

    def _finish(self, job: _Job, answer: Answer, now: Now, timed: bool = True) -> list[Effect]:
        del self._jobs[job.id]
        result = job.result(answer.status, answer.detail, now if timed else None)
        state = self._state_of(job.transport)
        if not job.request or answer.status in ("done", "sent") or answer.may_have_acted:
            return [result]
        state.withdraw(job.id)
        return [result, *job.transport.share(state.expected(now.steady), self._run_id)]


def _broker_deadline(seen: Now, now: Now) -> float:
    return min(seen.steady + MAX_AGE, now.steady + BROKER_WAIT)
