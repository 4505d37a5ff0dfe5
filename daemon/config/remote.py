"""What may be changed from the network. Whoever has the token must gain no file and no secret by it."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from daemon.cameras.settings import CameraSettings
from daemon.config.loading import Document
from daemon.config.models import HttpSettings
from daemon.config.problems import MAX_PROBLEMS, ConfigError, KeyPath, Problem, dotted, refusal
from daemon.config.reading import PREFIX, Data, at
from daemon.config.secrets import PASSWORD, SOURCE, broker, missing_secrets

# Paths of files, and everything that guards the API itself.
FILE_ONLY: tuple[KeyPath, ...] = (
    *(("http", key) for key in HttpSettings.model_fields),
    ("mqtt", "ca_file"),
    ("mqtt", "certificate"),
    ("mqtt", "key"),
    ("feedback", "sound_device"),  # ALSA's names can write to a file or run a program
    ("recognition", "model"),
    ("tracking", "models"),
)


def locks(document: Document) -> dict[KeyPath, str]:
    """The keys that cannot be edited, each with the reason."""
    variables = {path: PREFIX + "__".join(map(str, path)).upper() for path in document.overrides}
    overridden = {path: f"is set by the environment variable {variable}" for path, variable in variables.items()}
    return dict.fromkeys(FILE_ONLY, "can be changed only in the config file") | overridden


def vet_edit(old: Document, password_given: bool, new: Data, *, gaps: bool = False) -> None:
    """With `gaps`, a payload may stay masked. Its command then sends nothing."""
    problems: list[Problem] = [(path, why) for path, why in locks(old).items() if at(old.data, path) != at(new, path)]
    if at(new, SOURCE) != at(old.data, SOURCE) and _names_a_file(at(new, SOURCE)):
        problems.append((SOURCE, "can name a file only in the config file; give a camera or an address"))
    if not gaps:
        problems += sorted(set(missing_secrets(new)) - set(missing_secrets(old.data)))
    if problems:
        raise ConfigError("\n".join(f"{dotted(path)} {words}" for path, words in problems[:MAX_PROBLEMS]), problems)
    if old.config.mqtt.password and not password_given and broker(old.data) != broker(new):
        if PASSWORD in old.overrides:
            raise refusal([(PASSWORD, "is set by the environment, so change the broker in the config file")], {})
        if at(new, PASSWORD):
            problem = PASSWORD, "is needed again when the broker's host, port or TLS changes"
            raise ConfigError("give mqtt.password again when changing the broker's host, port or TLS", [problem])


def _names_a_file(source: Any) -> bool:
    with suppress(ValidationError):  # reported later, with every other problem
        return CameraSettings.model_validate({"source": source}).kind == "file"
    return False


def merge(data: Data, patch: Data, shown: Any) -> None:
    """Apply a JSON merge patch (RFC 7386). A value that is as it was `shown` is not written."""
    for key, value in patch.items():
        if value is None:
            data.pop(key, None)
        elif isinstance(value, dict):
            section = at(data, (key,), dict) or {}
            merge(section, value, at(shown, (key,)))
            if section or key in data or at(shown, (key,), dict) is None:
                data[key] = section
        elif value != at(shown, (key,)):
            data[key] = value
