"""What is wrong with a config, and where. No message repeats a value that could be a secret."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from daemon.errors import UserError

MAX_PROBLEMS = 10  # shown at once

KeyPath = tuple[str | int, ...]
Problem = tuple[KeyPath, str]


class ConfigError(UserError):
    """A config, or an edit of one, is not valid. `problems` has each path apart from its words."""

    def __init__(self, message: str, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = problems


def dotted(path: KeyPath) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")


def refusal(problems: Iterable[Problem], places: Mapping[KeyPath, str]) -> ConfigError:
    lines, problems = [], list(islice(problems, MAX_PROBLEMS + 1))
    for path, message in problems:
        where = next((places[path[:n]] for n in range(len(path), 0, -1) if path[:n] in places), None)
        lines.append(": ".join(filter(None, (where, dotted(path)[:200], message))))
    return ConfigError("\n".join(lines[:MAX_PROBLEMS] + ["and more"] * (len(lines) > MAX_PROBLEMS)), problems)
