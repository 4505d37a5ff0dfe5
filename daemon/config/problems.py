"""Pydantic's findings in the user's words. None repeats a value that could be a secret."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from daemon.config.reading import KeyPath, Shape, dotted, shape_of, unknown_key
from daemon.config.tree import ConfigError
from devices.errors import nearest

MAX_PROBLEMS = 10  # shown at once

Problem = tuple[KeyPath, str]


def refusal(problems: Iterable[Problem], places: Mapping[KeyPath, str]) -> ConfigError:
    lines, problems = [], list(islice(problems, MAX_PROBLEMS + 1))
    for path, message in problems:
        where = next((places[path[:n]] for n in range(len(path), 0, -1) if path[:n] in places), None)
        lines.append(": ".join(filter(None, (where, dotted(path)[:200], message))))
    return ConfigError("\n".join(lines[:MAX_PROBLEMS] + ["and more"] * (len(lines) > MAX_PROBLEMS)), problems)


def explain(finding: Mapping[str, Any], model: Any) -> Problem:
    """One of `ValidationError.errors()`."""
    path, kind = tuple(finding["loc"]), finding["type"]
    if kind == "extra_forbidden":
        return path[:-1], unknown_key(str(path[-1]), _shape_at(model, path[:-1]), ())
    shape = _shape_at(model, path)
    if kind == "literal_error" and shape.choices:
        given = str(finding["input"])[:60] if isinstance(finding["input"], str | int | float) else ""
        return path, f"'{given}' is not one of {finding['ctx']['expected']}{nearest(given, shape.choices)}"
    if kind in ("model_type", "model_attributes_type") and shape.fields:
        return path, f"expected keys under it, such as '{next(iter(shape.fields))}: ...' (a space follows each colon)"
    if kind == "dict_type":
        return path, "expected entries of the form 'name: ...'"
    if kind in ("list_type", "tuple_type"):
        return path, "expected a list, with '- ' before each entry"
    if kind == "missing":
        return path, "is missing"
    message = finding["msg"].removeprefix("Value error, ")
    return tuple(part for part in path if part != "[key]"), message.replace("Input should", "should", 1)


def _shape_at(model: Any, path: KeyPath) -> Shape:
    shape = shape_of(model)
    for part in path:
        shape = shape_of(*(shape.items if isinstance(part, int) else shape.fields.get(part, shape.values)))
    return shape
