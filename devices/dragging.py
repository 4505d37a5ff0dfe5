"""A drag's distance, turned into commands at a pace that the appliance can take.

One command is under way at a time, and the next carries the newest value, so nothing queues. The user is shown one
result for the whole drag.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from devices.effects import Effect, Result, Unused
from devices.levels import dial_of
from devices.messages import Now
from devices.models import Device, Mapping
from devices.tracker import TURN_WAIT, CommandTracker, Order

Phase = Literal["start", "move", "end", "cancel"]

PRESS_PACE = 0.05  # seconds between steps through Home Assistant, which tells when each is done
DIRECT_PACE = 0.2  # seconds between commands to an appliance that is reached directly, by radio or infrared
GROUP_PACE = 1.0  # a Zigbee network carries about one broadcast a second
RUN_ON = 0.3  # seconds after the hand has stopped from which the steps that it is still owed are forgotten
_HARMLESS = ("pending", "sent", "done", "duplicate")


@dataclass(frozen=True, slots=True)
class Reading:
    """Where a drag has put a level, for whoever shows it."""

    device: str
    command: str
    value: float
    relative: bool  # the level itself is not known, and `value` is the change
    text: str
    percent: int | None  # between the level's limits, unless it is relative


class _Adjustment:
    """One mapping's part in one drag."""

    def __init__(self, mapping: Mapping, device: Device, tracker: CommandTracker, now: Now) -> None:
        self.mapping, self.device, self._tracker = mapping, device, tracker
        self.dial = dial = dial_of(device, mapping.command, tracker)
        if dial.level.key == "volume" and dial.present is not None:
            self.dial = dial = replace(dial, high=min(dial.high, dial.present + device.max_rise))
        self.first: Result | None = None
        self.last: Result | None = None
        self.over = False  # the hand has let go, or is lost
        self._start = (dial.present or 0.0) if dial.settable else 0.0
        self._presses = not dial.settable and self.can_go and not device.commands[dial.level.up].sized
        self._pace = self._chosen_pace()
        self._sent = self._start  # the value that the appliance has been brought to
        self._distance = self._forgiven = self._way = 0.0
        self._moved, self._sent_at = now.steady, -math.inf

    @property
    def can_go(self) -> bool:
        return self.dial.settable or {self.dial.level.up, self.dial.level.down} <= self.device.commands.keys()

    @property
    def reading(self) -> Reading:
        level, value, relative = self.dial.level, self._sent if self._presses else self._wanted, not self.dial.settable
        text = f"{level.title} {value:{'+' if relative else ''}g}{level.unit}"
        percent = None if relative else self.dial.percent(value)
        return Reading(self.mapping.device, self.mapping.command, value, relative, text, percent)

    @property
    def is_settled(self) -> bool:
        return self.over and self._wanted == self._sent and not (self.last and self.last.status == "pending")

    def move(self, phase: Phase, distance: float, t: float) -> None:
        change = distance - self._distance
        if self._presses and change * self._way < 0:
            self._forgive()
        self._distance, self.over = distance, phase in ("end", "cancel")
        if change:
            self._moved, self._way = t, change
        if phase == "cancel" and self._pace is None:
            self._distance = 0.0
        elif phase == "end" and not self._presses:
            self._moved = t

    def order(self, now: Now) -> Order | None:
        """The command that is due now."""
        t, level, last = now.steady, self.dial.level, self.last
        if t - self._moved > (RUN_ON if self._presses else TURN_WAIT) and (self._presses or self.over):
            self._forgive()
        owed = self._wanted - self._sent
        due = self.over if self._pace is None else t - self._sent_at >= self._pace
        if not (owed and due) or (last and self._tracker.is_under_way(last.id, now)):
            return None
        order = Order(self.mapping.gesture, self.mapping.device, self.device, self.dial.command, self._wanted, now)
        step = replace(order, command=level.up if owed > 0 else level.down, value=None)
        if self._presses and owed > 0 and self._is_at_its_highest():
            self._forgive()
            return None
        self._sent_at = t
        self._sent = self._sent + math.copysign(self.dial.press, owed) if self._presses else self._wanted
        if self.dial.settable:
            return replace(order, origin=order.command)
        return step if self._presses else replace(step, size=abs(owed))

    def give_up(self) -> None:
        self.over = True
        self._forgive()

    @property
    def _wanted(self) -> float:
        dial, grain = self.dial, self.dial.press if self._presses else self.dial.level.grain
        value = self._start + grain * round((dial.per_palm * self._distance - self._forgiven) / grain)
        if dial.settable:
            return self._sent if self._forgiven else value if value == self._start else dial.within(value)
        return min(value, grain * max(self.device.max_rise // grain, 1)) if dial.level.key == "volume" else value

    def _forgive(self) -> None:
        if self._wanted != self._sent:
            self._forgiven = self.dial.per_palm * self._distance - (self._sent - self._start)

    def _is_at_its_highest(self) -> bool:
        """Some televisions tell a volume that cannot be set."""
        present = dial_of(self.device, self.dial.command, self._tracker).present
        return self.dial.level.key == "volume" and present is not None and present >= self.dial.high

    def _chosen_pace(self) -> float | None:
        device, usual = self.device, PRESS_PACE if self._presses else self.dial.level.pace
        if usual is None or device.pace:
            return usual and device.pace
        entity = device.entity_in(self._tracker.bridge.offer)
        return GROUP_PACE if entity and entity.group else usual if device.entity_id else max(usual, DIRECT_PACE)


class Drags:
    def __init__(self, tracker: CommandTracker) -> None:
        self._tracker = tracker
        self._adjustments: list[_Adjustment] = []
        self._hidden: set[str] = set()  # the ids of their commands that have no final result yet

    @property
    def readings(self) -> list[Reading]:
        return [it.reading for it in self._adjustments if not it.over]

    def begin(self, mapping: Mapping, device: Device, now: Now) -> list[Effect]:
        adjustment = _Adjustment(mapping, device, self._tracker, now)
        if not adjustment.can_go:
            reason = mapping.command in device.commands and device.why_unable(
                mapping.command, self._tracker.bridge.offer
            )
            return [self.refusal(mapping, reason or f"it has not told its {adjustment.dial.level.title.lower()}")]
        for earlier in self._adjustments:
            if (earlier.device, earlier.mapping.command) == (device, mapping.command):
                earlier.give_up()
        self._adjustments.append(adjustment)
        return []

    def refusal(self, mapping: Mapping, reason: str) -> Result:
        return Result(self._tracker.new_id(), mapping.gesture, mapping.device, mapping.command, "not_sent", reason)

    def move(self, phase: Phase, distance: float, now: Now) -> None:
        for adjustment in self._adjustments:
            if not adjustment.over:
                adjustment.move(phase, distance, now.steady)

    def stop(self) -> None:
        """Whatever the hand still holds stays where it was last sent."""
        for adjustment in self._adjustments:
            if not adjustment.over:
                adjustment.give_up()

    def sifted(self, effects: Iterable[Effect]) -> list[Effect]:
        """Without the results of drags' commands, which it takes in."""
        return [effect for effect in effects if not self._absorbs(effect)]

    def after(self, effects: Iterable[Effect], now: Now) -> list[Effect]:
        """The effects sifted, and then what has become due."""
        passed = self.sifted(effects)
        for adjustment in list(self._adjustments):
            if order := adjustment.order(now):
                result, *rest = self._tracker.start(order, now)
                assert isinstance(result, Result)
                if adjustment.first is None:
                    adjustment.first = replace(result, command=adjustment.mapping.command, status="pending", detail="")
                    passed.append(adjustment.first)
                adjustment.last = result
                self._hidden.add(result.id)
                self._absorbs(result)
                passed += rest
            if adjustment.is_settled:
                self._adjustments.remove(adjustment)
                passed.append(_outcome(adjustment))
        return passed

    def _absorbs(self, effect: Effect) -> bool:
        if not isinstance(effect, Result) or effect.id not in self._hidden:
            return False
        if effect.status != "pending":
            self._hidden.remove(effect.id)
        for adjustment in self._adjustments:
            if adjustment.last and adjustment.last.id == effect.id:
                adjustment.last = effect
                if effect.status not in _HARMLESS and effect.status != "no_answer":
                    adjustment.give_up()
        return True


def _outcome(adjustment: _Adjustment) -> Result | Unused:
    first, last, mapping = adjustment.first, adjustment.last, adjustment.mapping
    if first and last:
        return replace(first, status=last.status, detail=last.detail or adjustment.reading.text, seconds=last.seconds)
    why = "the hand was lost before it opened, moved too little, or met a limit"
    return Unused(mapping.gesture, "no_change", f"{mapping.device} was left as it was: {why}")
