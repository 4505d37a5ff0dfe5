"""What the models allow at each place of the config, and pydantic's findings in the user's words."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, JsonValue

from daemon.config.problems import KeyPath, Problem, dotted
from daemon.spelling import folded
from devices.errors import nearest


@dataclass
class Shape:
    """A union has the forms of all its members."""

    fields: dict[str, Any] = field(default_factory=dict)
    inner: Any = None  # a list's items, or the values of a mapping whose keys the user chooses
    choices: dict[str, Any] = field(default_factory=dict)
    scalars: set[Any] = field(default_factory=set)

    def at(self, *path: str | int) -> "Shape":
        return shape_of(self.fields.get(str(path[0]), self.inner)).at(*path[1:]) if path else self


@cache
def shape_of(model: Any) -> Shape:
    shape, pending = Shape(), [model]
    for annotation in pending:
        origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
        if annotation in (Any, JsonValue):
            return Shape(inner=Any, scalars={Any})
        if origin in (Annotated, Union, UnionType):
            pending += arguments[:1] if origin is Annotated else arguments
        elif origin is Literal:
            shape.choices |= {folded(str(choice)): choice for choice in arguments}
        elif origin in (dict, Mapping, list, tuple, frozenset):
            shape.inner = arguments[origin in (dict, Mapping)]
        elif isinstance(origin, type) and issubclass(origin, BaseModel):
            shape.fields |= {name: info.annotation for name, info in origin.model_fields.items()}
        else:
            shape.scalars.add(annotation)
    return shape


def unknown_key(key: str, shape: Shape, path: KeyPath) -> str:
    name = re.split(r"[:=\s]", key, maxsplit=1)[0]
    if name != key and (":" in key or folded(name) in shape.fields):  # what follows the name may be a password
        return f"write '{name[:60]}: ...', with a colon and a space"
    homes = [section for section in shape.fields if folded(key) in shape.at(section).fields]
    if homes and not path:
        return f"unknown key '{key}'; indent it under '{homes[0]}'"
    return f"unknown key '{dotted((*path, key[:60]))}'{nearest(key, shape.fields)}"


def explain(finding: Mapping[str, Any], model: Any) -> Problem:
    """One of `ValidationError.errors()`."""
    path, kind = tuple(finding["loc"]), finding["type"]
    if kind == "extra_forbidden":
        return path[:-1], unknown_key(str(path[-1]), shape_of(model).at(*path[:-1]), ())
    shape = shape_of(model).at(*path)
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
