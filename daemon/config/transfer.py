"""A whole config going out as an export, and coming back: from this room, from another, or from the history."""

import copy
from dataclasses import dataclass, field

from daemon.config.loading import Document, decoded, read_data
from daemon.config.models import VERSION, Config, slug
from daemon.config.problems import ConfigError, KeyPath, Problem, dotted
from daemon.config.reading import Data, at, put
from daemon.config.remote import FILE_ONLY, locks
from daemon.config.rewriting import rendered
from daemon.config.secrets import PASSWORD, SOURCE, broker, masked, missing_secrets, unmask
from daemon.config.store import ConfigStore
from daemon.config.zones import ZONES, turn_zones

NAME, ENABLED, CAMERA, MQTT = ("name",), ("enabled",), ("camera",), ("mqtt",)


@dataclass
class ImportSummary:
    kept: list[str] = field(default_factory=list)  # this daemon's own, where the import had others
    missing: list[Problem] = field(default_factory=list)  # secrets that neither has
    gestures: int = 0  # that came with it, in a backup


def exported(document: Document) -> str:
    """The file's data without its secrets and without what belongs to this machine."""
    data = masked(document.data)
    for path in FILE_ONLY:
        put(data, path, None)
    data.pop("name", None)  # the one in force is written, so that an import knows whose it is
    sections = {key: value for key, value in data.items() if value != {}}
    return rendered({"version": VERSION, "name": document.config.name} | sections)


def read_import(raw: bytes) -> Data:
    if not (data := read_data(decoded(raw))[1]):
        raise ConfigError("the imported config is empty")
    return data


def is_of_this_room(imported: Data, config: Config) -> bool:
    """A list of keys that has neither a name nor a version was written for this daemon."""
    name = imported.get("name", Config().name if "version" in imported else config.name)
    return slug(str(name)) == slug(config.name)


def import_config(store: ConfigStore, imported: Data, *, everything: bool) -> ImportSummary:
    """Unless `everything`, the name, the camera and the broker stay this daemon's."""
    report = ImportSummary()

    def change(data: Data, config: Config) -> None:
        new, old = copy.deepcopy(imported), store.document
        own: list[KeyPath] = [] if everything else [NAME, CAMERA, MQTT]
        if not everything and not is_of_this_room(imported, config):
            own.append(ZONES)
        unsaid = [path for path in (NAME, ENABLED, *FILE_ONLY) if at(new, path) is None or not everything]
        report.kept = [dotted(path) for path in own if at(new, path) not in (None, at(data, path))]
        if not everything:
            turn_zones(new, at(new, CAMERA), at(data, CAMERA))
        _keep(new, data, [*own, *unsaid, *old.overrides])
        report.missing = _mend_gaps(new, data, old)
        data.clear()
        data.update(new)

    store.edit(change, gaps=True)
    return report


def import_mappings(store: ConfigStore, imported: Data) -> ImportSummary:
    """Only the devices and the mappings are replaced, as for a second camera on the same appliances."""
    report = ImportSummary()

    def change(data: Data, _: Config) -> None:
        shown = copy.deepcopy(data)
        _keep(data, copy.deepcopy(imported), [("devices",), ("mappings",)])
        _keep(data, shown, list(store.document.overrides))
        report.missing = _mend_gaps(data, shown, store.document)

    store.edit(change, gaps=True)
    return report


def _mend_gaps(new: Data, shown: Data, old: Document) -> list[Problem]:
    """Let no mask be taken for a password, and no password go to another broker. Says what is to be typed again."""
    whole = copy.deepcopy(new)
    unmask(whole, {key: value for key, value in old.data.items() if key != "mqtt" or broker(new) == broker(shown)})
    missing = []
    for path, _ in missing_secrets(whole):
        advice = "is secret, so the export leaves it out; type it in again"
        if path == SOURCE:
            advice = f"was {at(new, SOURCE)}, of which the export hides a part; type it in again"
            _keep(new, shown, [SOURCE])
        elif path == PASSWORD:  # a broker that works is not given up for one that cannot yet
            _keep(new, shown, [MQTT if old.config.mqtt.password else PASSWORD])
        missing.append((path, advice))
    return missing


def revert(store: ConfigStore, raw: bytes) -> None:
    """Go back to an earlier file, but for the switch and what cannot be edited from the network."""

    def change(data: Data, _: Config) -> None:
        new = read_data(decoded(raw))[1]
        _keep(new, data, [ENABLED, *locks(store.document)])
        data.clear()
        data.update(new)

    store.edit(change, layout=raw, gaps=True)


def _keep(new: Data, old: Data, paths: list[KeyPath]) -> None:
    for path in paths:
        put(new, path, at(old, path))
