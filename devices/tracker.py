"""Sends commands and follows each to its result."""

from dataclasses import dataclass
from itertools import count

from devices.caution import offered
from devices.claims import Claim, Claims, key_of
from devices.clock import TOLERANCE, BridgeClock
from devices.commands import Setting
from devices.effects import Effect, Result, Status
from devices.messages import Message, Now
from devices.models import Device
from devices.offer import Offer
from devices.topics import Topics
from devices.transports.base import CommandRequest, State, Transport
from devices.transports.bridge import REFUSALS, Verdict

LATE = 1.0  # seconds after its gesture from which a command is not sent at all
ANSWER_WAIT = 5.0  # seconds
ACTION_WAIT = 10.0  # seconds for Home Assistant to finish what it has accepted
_TOO_LATE = "the broker was too slow, and it would have come late"


@dataclass(slots=True)
class Job:
    id: str
    gesture: str | None
    name: str
    device: Device
    command: str
    value: Setting
    at: Now
    deadline: float = 0.0
    sent: float = 0.0  # steady time
    ts: float = 0.0
    accepted: bool = False
    resent: bool = False

    @property
    def key(self) -> str:
        device = self.device
        return key_of(device.transport.identity(device.type, device.spellings[self.command]), self.value)

    def result(self, status: Status, detail: str = "", now: Now | None = None) -> Result:
        seconds = round(now.steady - self.at.steady, 4) if now else None
        return Result(self.id, self.gesture, self.name, self.command, status, detail, seconds)


class CommandTracker:
    def __init__(self, topics: Topics, run_id: str) -> None:
        self.topics = topics
        self.online = False
        self.offer: Offer | None = None
        self.claims = Claims()
        self.clock = BridgeClock()
        self._ids = (f"{run_id}-{number}" for number in count(1))
        self._claiming: dict[str, Job] = {}
        self._waiting: dict[str, Job] = {}  # oldest first
        self._following: list[Message] = []
        self._states: dict[str, State] = {}  # by address
        self._ping = ("", 0.0)  # id, steady time

    def start(
        self, gesture: str | None, name: str, device: Device, command: str, value: Setting, now: Now
    ) -> list[Effect]:
        """The first effect is the command's Result."""
        job = Job(next(self._ids), gesture, name, device, command, value, now)
        if not self.online:
            return [job.result("not_sent", "the broker is not connected")]
        if gesture is None or not self.claims.peers:
            return self._send(job, now)
        if not self.claims.heard_back:
            return [*self._send(job, now), self._probe()]
        job.deadline = now.steady + LATE
        self._claiming[job.id] = job
        return [job.result("pending"), Claim(id=job.id, by=self.topics.base, key=job.key).message]

    def follow(self, *messages: Message) -> list[Effect]:
        """Holds messages back until the commands before them have gone.

        Mosquitto by default sends a client nothing more until the last message is acknowledged (Nagle's algorithm),
        and Home Assistant acknowledges one that it does not answer only after 40 ms. No command may queue behind it.
        """
        self._following += messages
        if self._claiming:
            return []
        due, self._following = self._following, []
        return [*due]

    def ping(self, now: Now) -> Message:
        """Asks for Home Assistant's time, so that even the first command is stamped right."""
        self._ping = (next(self._ids), now.steady)
        return Message.of_json(self.topics.ping, {"id": self._ping[0]})

    def disconnect(self) -> list[Effect]:
        self.online = False
        self.claims = Claims()  # the peers' retained statuses come again with the next connection
        dropped, self._claiming, self._following = self._claiming, {}, []
        return [job.result("not_sent", "the broker went away") for job in dropped.values()]

    def tick(self, now: Now) -> list[Effect]:
        effects: list[Effect] = [job.result("not_sent", _TOO_LATE) for job in _expired(self._claiming, now)]
        for job in _expired(self._waiting, now):
            if job.accepted:
                effects.append(job.result("failed", "Home Assistant could not carry it out; see its log"))
            else:
                effects.append(job.result("no_answer", job.device.transport.silence or ""))
        return effects + self.follow()

    def on_peer(self, peer: str, online: bool) -> list[Effect]:
        alone = not self.claims.peers
        self.claims.note_status(peer, online)
        return [self._probe()] if alone and online and not self.claims.heard_back else []

    def on_claim(self, claim: Claim, now: Now) -> list[Effect]:
        owner = self.claims.settle(claim, now.steady)
        if claim.by != self.topics.base:
            return []
        self.claims.heard_back = True
        job = self._claiming.pop(claim.id, None)
        return self._after_claim(job, owner, now) + self.follow() if job else []

    def on_verdict(self, verdict: Verdict, now: Now) -> list[Effect]:
        if verdict.id == self._ping[0] and verdict.now:
            self.clock.learn(verdict.now, self._ping[1], now.steady)
        job = self._waiting.get(verdict.id)
        if job is None:
            return []
        timed = verdict.now is not None and self.clock.learn(verdict.now, job.sent, now.steady)
        if verdict.status == "accepted":
            job.accepted, job.deadline = True, now.steady + ACTION_WAIT
            return []
        del self._waiting[job.id]
        if verdict.status == "done":
            return [job.result("done", now=now)]
        misdated = timed and abs(self.clock.stamp(job.at) - job.ts) > TOLERANCE
        if verdict.status == "stale" and misdated and not job.resent and now.steady - job.at.steady < LATE:
            job.resent = True  # refused only for our clock, and so not carried out
            return self._send(job, now)[1:]
        return [job.result("refused", REFUSALS.get(verdict.status, verdict.status[:200]), now)]

    def on_report(self, transport: Transport, topic: str, payload: bytes, now: Now) -> list[Effect]:
        """A directly reached appliance has published something. Its answers carry no id, so they go by order."""
        answer, effects = transport.read(topic, payload), list[Effect]()
        waiting = [job for job in self._waiting.values() if job.device.transport.address == transport.address]
        if answer.status and waiting:
            job = self._waiting.pop(waiting.pop(0).id)
            effects.append(job.result(answer.status, answer.detail, now))
        if answer.state and not waiting:  # else it is the echo of an earlier step, and would undo the later ones
            self._states[transport.address] = answer.state
        return effects

    def _probe(self) -> Message:
        """A claim to nothing, to learn whether claims get through."""
        return Claim(id="", by=self.topics.base, key="").message

    def _after_claim(self, job: Job, owner: str, now: Now) -> list[Effect]:
        if owner != self.topics.base:
            return [job.result("duplicate", f"{owner.rpartition('/')[2][:100]} saw it too, and sent it")]
        if now.steady - job.at.steady > LATE:
            return [job.result("not_sent", _TOO_LATE)]
        result, *messages = self._send(job, now)
        return messages if job.id in self._waiting else [result, *messages]

    def _send(self, job: Job, now: Now) -> list[Effect]:
        device, transport = job.device, job.device.transport
        job.ts, job.sent, job.deadline = self.clock.stamp(job.at), now.steady, now.steady + ANSWER_WAIT
        entity, state = offered(device, self.offer), self._states.get(transport.address)
        command = device.spellings[job.command]
        if obstacle := transport.obstacle(command):
            return [job.result("not_sent", obstacle)]
        outgoing = transport.encode(
            CommandRequest(job.id, device.type, command, job.value, job.ts, self.topics, entity, state)
        )
        if outgoing.state:
            self._states[transport.address] = outgoing.state
        if transport.silence:
            self._waiting[job.id] = job
        return [job.result("pending" if transport.silence else "sent"), *outgoing.messages]


def _expired(jobs: dict[str, Job], now: Now) -> list[Job]:
    return [jobs.pop(job.id) for job in list(jobs.values()) if job.deadline <= now.steady]
