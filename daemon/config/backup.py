"""The backup: a zip laid out as the config's folder, with the exported config and the taught gestures."""

import io
import zipfile

from daemon.config import transfer
from daemon.config.problems import ConfigError
from daemon.config.reading import Data, at, put
from daemon.config.remote import FILE_ONLY
from daemon.config.store import ConfigStore
from daemon.errors import UserError
from daemon.gestures import archive
from daemon.gestures.index import FOLDER, INDEX, parse_index
from daemon.gestures.library import Library
from daemon.spelling import folded

CONFIG = "config.yaml"


def make_backup(store: ConfigStore, library: Library) -> bytes:
    data = io.BytesIO(archive.exported(library, library.entries, f"{FOLDER}/"))
    with zipfile.ZipFile(data, "a", zipfile.ZIP_DEFLATED) as backup:
        backup.writestr(CONFIG, transfer.exported(store.document))
    return data.getvalue()


def restore_backup(
    store: ConfigStore, library: Library, data: bytes, *, everything: bool, mappings_only: bool = False
) -> transfer.ImportSummary:
    """All of it or nothing. A zip of the folder itself serves too. Gestures taught since the backup stay."""
    config, has_gestures = _opened(data)
    for path in FILE_ONLY:
        put(config, path, None)
    with library.undone_on_error():
        imported = archive.import_into(library, data, "keep_both") if has_gestures else []
        _rename(config, {folded(one.exported_as): one.entry.name for one in imported})
        if mappings_only:
            report = transfer.import_mappings(store, config)
        else:
            report = transfer.import_config(store, config, everything=everything)
    report.gestures = len(imported)
    return report


def _opened(data: bytes) -> tuple[Data, bool]:
    """The config, and whether there are gestures too."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as backup:
            names = [name.rpartition("/")[2] for name in backup.namelist()]
            if names.count(CONFIG) != 1:
                raise UserError(f"a backup of handcue holds one {CONFIG}, and this zip has {names.count(CONFIG)}")
            reader = archive.ArchiveReader(backup)
            has_gestures = INDEX in names and bool(parse_index(reader.read(INDEX), INDEX).gestures)
            return transfer.read_import(reader.read(CONFIG)), has_gestures
    except archive.DAMAGE:
        raise UserError("this is not a backup of handcue, or it is damaged") from None
    except ConfigError as error:
        raise ConfigError(f"the backup's {CONFIG}: {error}") from None


def _rename(config: Data, names: dict[str, str]) -> None:
    """A gesture may have another name here: it was renamed since, or its name is taken."""
    places = [
        (mapping, key) for mapping in at(config, ("mappings",), list) or () for key in ("gesture", "confirm_with")
    ]
    for section, key in (*places, (config.get("wake"), "gesture"), (config.get("undo"), "gesture")):
        if (name := at(section, (key,), str)) and folded(name) in names:
            put(section, (key,), names[folded(name)])
    if in_use := at(config, ("recognition", "in_use"), list):
        put(config, ("recognition", "in_use"), [names.get(folded(str(name)), name) for name in in_use])
