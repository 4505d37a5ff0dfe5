"""YAML text as a tree that remembers where each part stands, so that errors name lines and edits touch nothing else."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import yaml

from daemon.errors import UserError

MAX_CONFIG_BYTES = 1_000_000  # 1,000 mappings take 70 kB
MAX_DEPTH = 20  # levels of nesting
MAX_VALUES = 100_000  # with every alias counted in full


class ConfigError(UserError):
    """A config, or an edit of one, is not valid. `problems` has each path apart from its words."""

    def __init__(self, message: str, problems: Sequence[tuple[tuple[str | int, ...], str]] = ()) -> None:
        super().__init__(message)
        self.problems = problems

    def without_lines(self) -> "ConfigError":
        return ConfigError(re.sub(r"(?m)^line \d+: ", "", str(self)), self.problems)


@dataclass(slots=True)
class Node:
    """A scalar (`text`), a mapping (`pairs`) or a list (`items`). `start` and `end` are offsets in the text."""

    where: str  # a line, or an environment variable
    start: int = 0
    end: int = 0
    text: str | None = None
    pairs: list[tuple["Node", "Node"]] | None = None
    items: list["Node"] | None = None
    quoted: bool = False
    flow: bool = False  # written in brackets
    alias: bool = False
    size: int = field(default=1, repr=False)
    depth: int = field(default=0, repr=False)

    @property
    def empty(self) -> bool:
        return not self.quoted and self.text in ("", "~", "null", "Null", "NULL")

    @property
    def children(self) -> list["Node"]:
        return self.items or [node for pair in self.pairs or () for node in pair]


def parse(text: str) -> Node:
    """The tree of one YAML document. Messages never quote the text, which may hold a password."""
    if len(text) > MAX_CONFIG_BYTES:
        raise ConfigError(f"it is larger than the limit of {MAX_CONFIG_BYTES:,} bytes")
    try:
        events = yaml.parse(text, Loader=yaml.CBaseLoader)
        documents = [_node(next(events), events, {}, 0) for e in events if isinstance(e, yaml.DocumentStartEvent)]
    except yaml.MarkedYAMLError as error:
        raise ConfigError(_syntax_problem(error, text)) from None
    except yaml.YAMLError:
        raise ConfigError("it holds a control character; save it as UTF-8 text") from None
    documents = [document for document in documents if not document.empty]
    if len(documents) > 1:
        raise ConfigError(f"{documents[1].where}: a second document starts here; remove the '---' above it")
    return documents[0] if documents else Node("line 1", len(text), len(text), text="")


def _syntax_problem(error: yaml.MarkedYAMLError, text: str) -> str:
    mark = error.problem_mark
    assert mark is not None
    advice = "check the indentation, and put quotes round a value with any of : # { } [ ] , & * ! % @"
    if text[mark.index : mark.index + 1] == "\t":
        advice = "indent with spaces, not tabs"
    elif text.startswith("```", mark.index):
        advice = "remove the lines of backticks"
    begun = error.context_mark
    since = f" {error.context} from line {begun.line + 1}" if begun and begun.line != mark.line else ""
    return f"line {mark.line + 1}: not valid YAML ({error.problem}{since}); {advice}"


def _node(event: yaml.Event, events: Iterator[yaml.Event], anchors: dict[str, Node], depth: int) -> Node:
    assert event.start_mark is not None
    assert event.end_mark is not None
    assert isinstance(event, yaml.NodeEvent)
    node = Node(f"line {event.start_mark.line + 1}", event.start_mark.index, event.end_mark.index)
    if isinstance(event, yaml.AliasEvent):
        _copy_anchored(node, anchors.get(event.anchor or ""))
    if depth + node.depth > MAX_DEPTH:
        raise ConfigError(f"{node.where}: nested deeper than the limit of {MAX_DEPTH} levels")
    if node.alias:
        return node
    if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
        raise ConfigError(
            f"{node.where}: tags such as !secret are not supported; put quotes round a value that starts with '!', "
            "or pass a secret in a HANDCUE_SECTION__KEY environment variable"
        )
    if isinstance(event, yaml.ScalarEvent):
        node.text, node.quoted = event.value, bool(event.style or event.tag)
        if event.anchor and not event.value:
            raise ConfigError(f"{node.where}: put quotes round a value that starts with '&'")
    else:
        _fill_collection(node, event, events, anchors, depth)
    if event.anchor:
        anchors[event.anchor] = node
    return node


def _copy_anchored(node: Node, anchored: Node | None) -> None:
    if anchored is None:
        raise ConfigError(f"{node.where}: no such anchor; put quotes round a value that starts with '*'")
    node.text, node.pairs, node.items, node.quoted = anchored.text, anchored.pairs, anchored.items, anchored.quoted
    node.size, node.depth, node.alias = anchored.size, anchored.depth, True


def _fill_collection(
    node: Node, opening: yaml.Event, events: Iterator[yaml.Event], anchors: dict[str, Node], depth: int
) -> None:
    assert isinstance(opening, yaml.CollectionStartEvent)
    children = []
    while not isinstance(event := next(events), yaml.CollectionEndEvent):
        children.append(child := _node(event, events, anchors, depth + 1))
        node.size += child.size
        node.depth = max(node.depth, child.depth + 1)
        if node.size > MAX_VALUES:
            raise ConfigError(f"{child.where}: more than the limit of {MAX_VALUES:,} values")
    assert event.end_mark is not None
    node.flow = bool(opening.flow_style)
    node.end = event.end_mark.index if node.flow else children[-1].end  # a block's own mark is past its comments
    if isinstance(opening, yaml.MappingStartEvent):
        node.pairs = list(zip(children[::2], children[1::2], strict=True))
    else:
        node.items = children
