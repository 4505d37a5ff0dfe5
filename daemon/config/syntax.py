"""YAML text as nodes, within limits. Messages never quote the text, which may hold a password.

The parser is libyaml. ruamel.yaml's own refuses a tab before a comment, and its C one `{source: rtsp://...}`.
"""

from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

import yaml
from yaml import Node

from daemon.config.problems import ConfigError

MAX_CONFIG_BYTES = 1_000_000  # 1,000 mappings take 70 kB
MAX_DEPTH = 20  # levels of nesting
MAX_VALUES = 100_000  # with every alias counted in full

TEXT, NULL = "tag:yaml.org,2002:str", "tag:yaml.org,2002:null"


def line_of(part: Any) -> str:
    return f"line {part.start_mark.line + 1}"


class _Composer(yaml.composer.Composer, yaml.CSafeLoader):
    """Refuses what would take a password's first symbol for a tag or an anchor."""

    def __init__(self, text: str) -> None:
        yaml.CSafeLoader.__init__(self, text)
        self.anchors, self._depth, self._values = {}, 0, 0

    def compose_node(self, parent: Node | None, index: Node | int | None) -> Node:
        event: Any = self.peek_event()
        self._values += 1
        _check_limits(event, self._depth, self._values)
        if not isinstance(event, yaml.AliasEvent):
            self.anchors.pop(event.anchor, None)  # YAML lets a name be given again
        elif event.anchor not in self.anchors:
            raise ConfigError(f"{line_of(event)}: no such anchor; put quotes round a value that starts with '*'")
        if event.anchor and getattr(event, "value", None) == "":
            raise ConfigError(f"{line_of(event)}: put quotes round a value that starts with '&'")
        if getattr(event, "tag", None) not in (None, TEXT):
            raise ConfigError(
                f"{line_of(event)}: tags such as !secret are not supported; put quotes round a value that starts "
                "with '!', or pass a secret in a HANDCUE_SECTION__KEY environment variable"
            )
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node


def parse(text: str) -> Node | None:
    """The one document in the text, if there is any."""
    try:
        documents: list[Node] = [root for root in yaml.compose_all(text, _Composer) if root.tag != NULL]
    except yaml.MarkedYAMLError as error:
        raise ConfigError(_syntax_problem(error, text)) from None
    except yaml.YAMLError:
        raise ConfigError("it holds a control character; save it as UTF-8 text") from None
    if len(documents) > 1:
        raise ConfigError(f"{line_of(documents[1])}: a second document starts here; remove the '---' above it")
    level, depth, values = documents, 0, 0
    while level := list(islice(chain.from_iterable(map(_children, level)), MAX_VALUES + 1)):  # through the aliases
        depth, values = depth + 1, values + len(level)
        _check_limits(level[-1], depth, values)
    return documents[0] if documents else None


def _children(node: Node) -> Iterable[Node]:
    if isinstance(node, yaml.MappingNode):
        return chain.from_iterable(node.value)
    return node.value if isinstance(node, yaml.SequenceNode) else ()


def _check_limits(part: Any, depth: int, values: int) -> None:
    if depth > MAX_DEPTH:
        raise ConfigError(f"{line_of(part)}: nested deeper than the limit of {MAX_DEPTH} levels")
    if values > MAX_VALUES:
        raise ConfigError(f"{line_of(part)}: more than the limit of {MAX_VALUES:,} values")


def _syntax_problem(error: yaml.MarkedYAMLError, text: str) -> str:
    mark, begun = error.problem_mark, error.context_mark
    assert mark is not None
    advice = "check the indentation, and put quotes round a value with any of : # { } [ ] , & * ! % @"
    if text[mark.index : mark.index + 1] == "\t":
        advice = "indent with spaces, not tabs"
    elif text.startswith("```", mark.index):
        advice = "remove the lines of backticks"
    since = f" {error.context} from line {begun.line + 1}" if begun and begun.line != mark.line else ""
    return f"line {mark.line + 1}: not valid YAML ({error.problem}{since}); {advice}"
