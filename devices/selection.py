"""Which appliance is selected: by a gesture, else by Home Assistant, else by what is on."""

from collections.abc import Sequence

from devices.commands import SELECT
from devices.conditions import OFF, Situation
from devices.effects import Selected
from devices.models import Mapping
from devices.rules import Devices


class Selection:
    """Each method returns the change, if there is one."""

    def __init__(self) -> None:
        self.device: str | None = None
        self.gestures: dict[str, str] = {}  # that selects each device
        self.chosen = False  # by a gesture or by hand, until it sleeps
        self._pinned: str | None = None  # by Home Assistant, until it says otherwise
        self._defaults: list[tuple[Mapping, str | None]] = []  # with the device's entity

    def configure(self, devices: Devices, mappings: Sequence[Mapping]) -> list[Selected]:
        selectors = [mapping for mapping in mappings if mapping.command == SELECT]
        self.gestures = {mapping.device: mapping.gesture for mapping in selectors}
        self._defaults = [(it, devices[it.device].entity_id) for it in selectors if it.at_wake]
        self._pinned = self._pinned if self._pinned in devices else None
        return [] if self.chosen and self.device in self.gestures else self.reset()

    def choose(self, device: str) -> list[Selected]:
        self.device, self.chosen = device, True
        return [Selected(device)]

    def pin(self, device: str | None) -> list[Selected]:
        self._pinned = device
        return self.reset()

    def reset(self) -> list[Selected]:
        self.chosen = False
        return self._become(self._pinned)

    def follow(self, situation: Situation) -> list[Selected]:
        """One that has been switched off stays selected, so that it can be switched on again."""
        if self.chosen or self._pinned:
            return []
        ranks = {it.device: _rank(it, situation.status(entity)) for it, entity in self._possible(situation)}
        best = max(ranks, key=lambda device: (ranks[device], device == self.device), default=None)
        return self._become(best) if best and ranks[best] else []

    def _possible(self, situation: Situation) -> list[tuple[Mapping, str | None]]:
        return [(mapping, entity) for mapping, entity in self._defaults if not situation.why_not(mapping.when)]

    def _become(self, device: str | None) -> list[Selected]:
        changed, self.device = device != self.device, device
        return [Selected(device, automatic=True)] if changed else []


def _rank(mapping: Mapping, status: str | None) -> int:
    """An infrared television tells no state, and may well be on."""
    if mapping.at_wake == "when_on" and status in (None, *OFF):
        return 1 if status is None else 0
    return 4 if status in ("playing", "paused") else 3 if mapping.at_wake == "when_on" else 2
