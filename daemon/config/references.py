"""The names that one part of the config gives to another: gestures, devices and mappings' ids."""

import hashlib
from collections.abc import Collection, Iterator
from pathlib import Path

from daemon.config.models import Config, StoredMapping
from daemon.config.problems import Problem
from daemon.gestures.index import read_index
from daemon.gestures.known import known_gestures
from daemon.spelling import folded
from devices.errors import MappingError, nearest
from devices.rules import check_mappings, gestures_used
from pipelines.core.errors import InputError
from pipelines.core.vocabulary import POSES, STEERING

MAX_ADVICE = 10  # unknown names for which the nearest is looked up


class _Names:
    def __init__(self, names: Collection[str]) -> None:
        self.names = names
        self._by_folded = {folded(name): name for name in names}

    def spelled(self, typed: str) -> str:
        return typed if typed in self.names else self._by_folded.get(folded(typed), typed)


def resolved(config: Config, folder: Path) -> tuple[Config, list[Problem]]:
    """The config with each name spelled as its owner spells it, and what is wrong with it."""
    try:
        read_index(folder)
    except (InputError, OSError) as error:
        return config, [((), str(error))]
    try:
        known = known_gestures(config.recognition.model, folder)
    except (InputError, OSError) as error:
        return config, [(("recognition", "model"), str(error))]
    gestures, problems = _Names(known), list[Problem]()
    poses = _Names([name for name, gesture in known.items() if gesture.held])
    wake = config.wake.model_copy(update={"gesture": poses.spelled(config.wake.gesture)})
    if wake.gesture not in poses.names:
        problem = f"'{wake.gesture}' is not a pose{nearest(wake.gesture, poses.names)}"
        problems.append((("wake", "gesture"), problem))
    mappings = _respelled(config, gestures)
    for index, mapping in enumerate(mappings):
        for field, name in (("gesture", mapping.gesture), ("confirm_with", mapping.confirm_with)):
            if name is not None and name not in known:
                advice = nearest(name, known) if len(problems) < MAX_ADVICE else ""
                problems.append((("mappings", index, field), f"unknown gesture '{name}'{advice}"))
    try:
        check_mappings(config.devices, mappings)
    except MappingError as error:
        problems.append((("mappings", error.index, error.field), str(error)))
    sections: dict[str, dict[str, object]] = {
        "recognition": {"in_use": [gestures.spelled(name) for name in config.recognition.in_use]},
        "lock": {"sequence": [poses.spelled(name) for name in config.lock.sequence]},
        "undo": {"gesture": config.undo.gesture and gestures.spelled(config.undo.gesture)},
    }
    respelled = {name: getattr(config, name).model_copy(update=keys) for name, keys in sections.items()}
    config = config.model_copy(update={"wake": wake, "mappings": mappings} | respelled)
    return config, [*problems, *_household_problems(config)]


def _household_problems(config: Config) -> Iterator[Problem]:
    poses, undo = config.household.poses, config.undo.gesture
    for name in config.lock.sequence:
        if name not in poses:
            why = "is the waking pose" if name in POSES else f"is not a built-in pose{nearest(name, sorted(poses))}"
            yield ("lock", "sequence"), f"'{name}' {why}"
    if undo in STEERING or (config.wake.enabled and undo == config.wake.gesture):
        yield ("undo", "gesture"), f"'{undo}' cannot undo, since it wakes or steers; choose another gesture"
    elif undo in gestures_used(config.mappings):
        yield ("undo", "gesture"), f"conflict: {undo} cannot both undo and have a mapping"


def _respelled(config: Config, gestures: _Names) -> list[StoredMapping]:
    devices = _Names(config.devices)
    given = {mapping.id for mapping in config.mappings}
    used, mappings = {""}, list[StoredMapping]()
    for mapping in config.mappings:
        names = {
            "gesture": gestures.spelled(mapping.gesture),
            "confirm_with": mapping.confirm_with and gestures.spelled(mapping.confirm_with),
            "device": devices.spelled(mapping.device),
        }
        mapping_id = mapping.id
        if mapping_id in used:  # it has none, or its line was copied: an id from its content is the same at each start
            mapping_id = _digest(mapping.model_dump_json(exclude_defaults=True))
            if mapping_id in used or mapping_id in given:
                mapping_id = _digest(f"{mapping_id}{len(mappings)}")
        used.add(mapping_id)
        mappings.append(mapping.model_copy(update=names | {"id": mapping_id}))
    return mappings


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
