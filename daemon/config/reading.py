"""Turning nodes into data. The model's types decide what a value means, so `password: 007` stays "007"."""

import re
from collections.abc import Mapping
from typing import Any

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from daemon.config.problems import ConfigError, KeyPath, dotted
from daemon.config.shapes import Shape, unknown_key
from daemon.config.syntax import NULL, TEXT, line_of, parse
from daemon.spelling import folded

Data = dict[str, Any]

PREFIX = "HANDCUE_"
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,18})(\.[0-9]+(e[-+][0-9]+)?)?")  # a leading zero makes it text
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]{1,2}")  # three digits after it could be thousands


def at(data: Any, path: KeyPath, kind: type = object) -> Any:
    """The value at a place, if there is one of that kind."""
    for part in path:
        data = data.get(part) if isinstance(data, dict) else None
    return data if isinstance(data, kind) else None


def put(data: Any, path: KeyPath, value: Any) -> None:
    """None removes. A section that is no mapping is left for the models to refuse."""
    for part in path[:-1]:
        if isinstance(data, dict):
            data = data.get(part) if value is None else data.setdefault(part, {})
    if isinstance(data, dict) and value is None:
        data.pop(path[-1], None)
    elif isinstance(data, dict):
        data[path[-1]] = value


class NodeReader:
    """Notes in `places` where each value came from, and respells the nodes' keys to match the data."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self.places: dict[KeyPath, str] = {}

    def document(self, root: Node | None) -> Data:
        if isinstance(root, MappingNode):
            return self._mapping(root, self._shape, ())
        if root:
            raise ConfigError(f"{line_of(root)}: expected lines of the form 'key: value'")
        return {}

    def overrides(self, environment: Mapping[str, str]) -> dict[KeyPath, Any]:
        """The values of HANDCUE_SECTION__KEY variables. An empty one counts as unset."""
        found: dict[KeyPath, Any] = {}
        for variable, text in sorted(environment.items()):
            path = tuple(variable.removeprefix(PREFIX).lower().split("__"))
            if not (text and variable.startswith(PREFIX) and (len(path) > 1 or path[0] in self._shape.fields)):
                continue
            for depth, name in enumerate(path):
                _known(name, self._shape.at(*path[:depth]), path[:depth], variable)
            shape = self._shape.at(*path)
            try:
                is_yaml = shape.fields or shape.inner or text in ("~", "null", "Null", "NULL")
                found[path] = self._value(parse(text), shape, path) if is_yaml else _scalar(text, shape)
            except ConfigError as error:
                raise ConfigError(f"{variable}: {error}") from None
            self.places = {key: where for key, where in self.places.items() if key[: len(path)] != path}
            self.places[path] = variable
        return found

    def _value(self, node: Node | None, shape: Shape, path: KeyPath) -> Any:
        if node is None or node.tag == NULL:
            return None
        if isinstance(node, MappingNode):
            return self._mapping(node, shape, path)
        if isinstance(node, SequenceNode):
            self.places |= {(*path, index): line_of(item) for index, item in enumerate(node.value)}
            return [self._value(item, shape.at(0), (*path, index)) for index, item in enumerate(node.value)]
        return _scalar(node.value, shape, node.tag == TEXT)

    def _mapping(self, node: MappingNode, shape: Shape, path: KeyPath) -> Data:
        data: Data = {}
        seen: dict[str, str] = {}
        for key, value in node.value:
            where = line_of(key)
            if not isinstance(key, ScalarNode):
                raise ConfigError(f"{where}: a key must be a plain word; put quotes round a value with brackets")
            if key.value == "<<":
                for merged in value.value if isinstance(value, SequenceNode) else [value]:
                    data = self._mapping(merged, shape, path) | data if isinstance(merged, MappingNode) else data
                continue
            may_be_a_rest = node.flow_style and seen and value.tag == NULL and shape.fields  # of a password, too
            if may_be_a_rest and folded(re.split("[:=]", key.value)[0]) not in shape.fields:
                raise ConfigError(f"{where}: put quotes round a value that has a comma")
            name = key.value = _known(key.value, shape, path, where)
            if name in seen:
                raise ConfigError(f"{where}: duplicate key '{dotted((*path, name))}', first given on {seen[name]}")
            seen[name] = self.places[*path, name] = where
            if value.tag != NULL or not shape.fields:  # an empty section or value means the default
                data[name] = self._value(value, shape.at(name), (*path, name))
        return data


def _known(key: str, shape: Shape, path: KeyPath, where: str) -> str:
    if not shape.fields:
        return key
    if (name := folded(key)) in shape.fields:
        return name
    raise ConfigError(f"{where}: {unknown_key(key, shape, path)}")


def _scalar(text: str, shape: Shape, is_text: bool = False) -> Any:
    if shape.choices and folded(text) in shape.choices:
        return shape.choices[folded(text)]
    if bool in shape.scalars and text.lower() in _SWITCHES:
        return _SWITCHES[text.lower()]
    if float in shape.scalars and _DECIMAL_COMMA.fullmatch(text):
        return float(text.replace(",", "."))
    if is_text:
        return text
    if Any in shape.scalars and text.lower() in ("true", "false"):  # in a payload, ON and OFF are words
        return text.lower() == "true"
    if shape.scalars & {int, float, Any} and (number := _NUMBER.fullmatch(text)):
        return float(text) if number[2] else int(text)
    return text
