"""Settings that are valid and can never work. They are not refused, so that a config which once loaded still does."""

from collections.abc import Mapping as Table

from daemon.config.models import Config
from daemon.gestures.known import GestureInfo
from devices.commands import SELECT
from devices.conditions import Condition
from devices.confirmation import KnownDoors, is_guarded, needs_confirming, why_never_dragged
from devices.errors import nearest
from devices.models import Mapping
from devices.offer import Offer

MOST_NAMED = 3  # mappings in a summary


class DeadMappings:
    def __init__(
        self,
        config: Config,
        known: Table[str, GestureInfo],
        offer: Offer | None = None,
        doors: KnownDoors = frozenset(),
    ) -> None:
        self._config, self._offer, self._doors = config, offer, doors
        self._selectable = {mapping.device for mapping in config.mappings if mapping.command == SELECT}
        self._dead = {name: f"recognition.model does not recognise {name}" for name, it in known.items() if not it.seen}
        named = filter(None, (config.undo.gesture, *config.recognition.in_use))
        self._unknown = [f"'{name}'{nearest(name, known)}" for name in named if name not in known][:MOST_NAMED]
        self._wake_problem = None
        if (wake := config.wake).enabled:
            self._dead[wake.gesture] = f"{wake.gesture} is the waking pose, so showing it only wakes handcue"
            if wake.gesture in known and not known[wake.gesture].wakes:
                self._wake_problem = f"'{wake.gesture}' can never wake it; choose a built-in or a taught pose"

    def why(self, mapping: Mapping) -> str | None:
        if problem := self._dead.get(mapping.gesture) or (self._offer and self.why_unknown(mapping.when)):
            return problem
        if mapping.command == SELECT:
            return None
        if mapping.when_selected and mapping.device not in self._selectable:
            return f"no gesture selects {mapping.device}"
        device = self._config.devices[mapping.device]
        if self._offer and device.entity_id and not device.entity_in(self._offer):
            return f"{device.entity_id} is not among the entities picked in the handcue automation"
        if mapping.is_drag:
            unknown_cover = device.entity_id and not self._offer  # Home Assistant may yet say that it is a blind
            door = None if unknown_cover else why_never_dragged(mapping, device, self._offer, self._doors)
            return door or device.why_undraggable(mapping.command, self._offer)
        if (problem := self._dead.get(mapping.confirming_gesture)) and needs_confirming(
            mapping, device, is_guarded(mapping.device, device, self._offer, self._doors)
        ):
            return f"it cannot be confirmed: {problem}"
        return device.why_unable(mapping.command, self._offer)

    def why_unknown(self, condition: Condition | None) -> str | None:
        if not (condition and (entity := condition.entity_id)):
            return None
        if self._offer:
            return self._offer.why_unwatched(entity)
        if any(device.entity_id == entity for device in self._config.devices.values()):
            return None
        return f"{entity} is unknown: it is no device's entity, and Home Assistant has not told of any others"

    def problems(self) -> dict[str, str]:
        """By part, as the status lists them."""
        found = {"Waking": self._wake_problem} if self._wake_problem else {}
        if self._unknown:
            found["Gestures"] = f"undo.gesture or recognition.in_use has the unknown gesture {' '.join(self._unknown)}"
        dead = [(mapping, why) for mapping in self._config.mappings if (why := self.why(mapping))]
        if dead:
            named = [f"{it.gesture} for {it.device} {it.command} cannot work: {why}" for it, why in dead[:MOST_NAMED]]
            more = [f"and {len(dead) - MOST_NAMED} more"] if len(dead) > MOST_NAMED else []
            found["Mappings"] = "; ".join(named + more)
        return found
