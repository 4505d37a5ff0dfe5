"""Changing a YAML text entry by entry. Every comment stays, and so does every line that was not edited.

A round trip through ruamel.yaml indents the whole file anew, and drops the comments that follow a removed entry.
"""

import json
import re
from difflib import SequenceMatcher
from itertools import pairwise
from textwrap import indent
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from daemon.config.reading import Data

_WORD = re.compile(r"(?!(null|true|false|yes|no|on|off)$)[a-z_/][\w./-]*", re.IGNORECASE | re.ASCII)
_COMMENT = re.compile(r" *#[^\n]*")


def rewritten(text: str, root: Node | None, old: Data, new: Data) -> str:
    """`text`, whose nodes are `root` and whose data is `old`, changed to say `new`. It must end in a line feed."""
    if root is None:
        return text.removesuffix("...\n") + rendered(new)
    if _in_brackets(root):
        return _replaced(text, "", rendered(new))
    return _edited(text, 0, root.end_mark.index, root, old, new) + text[root.end_mark.index :]


def rendered(value: Data | list[Any], in_brackets: bool = True) -> str:
    """A list's items take a line each. So does an entry that holds only scalars, if `in_brackets`."""
    if isinstance(value, list):
        return "".join(f"- {_inline(item)}\n" for item in value)
    text = ""
    for key, entry in value.items():
        parts = entry.values() if isinstance(entry, dict) else entry if isinstance(entry, list) else ()
        below = any(isinstance(part, dict | list) or not in_brackets for part in parts)
        text += f"{_inline(key)}:\n{indent(rendered(entry), '  ')}" if below else f"{_inline(key)}: {_inline(entry)}\n"
    return text


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(key)}: {_inline(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, str) and _WORD.fullmatch(value):
        return value
    text = "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in json.dumps(value, ensure_ascii=False))
    return text.replace("e", ".0e") if isinstance(value, float) and "." not in text else text  # YAML's 1e-05 is text


def _edited(text: str, start: int, end: int, node: Node, old: Any, new: Any) -> str:
    """The lines from `start` to `end`, which hold a block of entries. Each owns the comments below it."""
    if isinstance(node, SequenceNode):
        return _edited_list(text, start, end, node, old, new)
    starts = [text.rfind("\n", 0, key.start_mark.index) + 1 for key, _ in node.value]
    result = text[start : starts[0]]
    for (key, value), (top, bottom) in zip(node.value, pairwise([*starts, end]), strict=True):
        name, margin = key.value, text[top : key.start_mark.index]
        if repr(old.get(name, ...)) == repr(new.get(name, ...)):  # True == 1, but not in a payload
            result += text[top:bottom]
        elif _stays_a_block(value, top, new.get(name)):
            result += _edited(text, top, bottom, value, old[name], new[name])
        elif name in new:
            result += _replaced(text[top:bottom], margin, rendered({name: new[name]}, _in_brackets(value)))
        else:  # a section keeps its heading, for the commented lines that may stand under it
            is_section = not margin and not isinstance(value, ScalarNode)
            result += _replaced(text[top:bottom], margin, f"{name}:\n" if is_section else "")
    written = {key.value for key, _ in node.value}
    added = {name: value for name, value in new.items() if name not in written and old.get(name, ...) != value}
    return _extended(result, node.value[0][0].start_mark.column, rendered(added))


def _edited_list(text: str, start: int, end: int, node: Node, old: list[Any], new: list[Any]) -> str:
    dashes = list(re.compile(r"(?m)^( *)-\s").finditer(text, start, end))
    margin = dashes[0][1]
    starts = [dash.start() for dash in dashes if dash[1] == margin] + [end]
    result = text[start : starts[0]]
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)))
    for _, first, last, new_first, new_last in matcher.get_opcodes():
        fresh = new[new_first:new_last]
        for index in range(first, last):
            top, bottom, item = starts[index], starts[index + 1], node.value[index]
            becomes = fresh[index - first : index - first + 1]
            if repr(becomes) == repr([old[index]]):
                result += text[top:bottom]
            elif becomes and _stays_a_block(item, top, becomes[0]) and _keeps_its_dash(item, becomes[0]):
                result += _edited(text, top, bottom, item, old[index], becomes[0])
            else:
                result += _replaced(text[top:bottom], margin, rendered(becomes))
        result = _extended(result, len(margin), rendered(fresh[last - first :]))
    return result


def _in_brackets(node: Node) -> bool:
    return bool(getattr(node, "flow_style", False))


def _stays_a_block(node: Node, top: int, new: Any) -> bool:
    is_alias, kind = node.start_mark.index < top, dict if isinstance(node, MappingNode) else list
    return not (isinstance(node, ScalarNode) or _in_brackets(node) or is_alias) and isinstance(new, kind) and bool(new)


def _keeps_its_dash(item: Node, new: Any) -> bool:
    """The dash stands on the line of an item's first key."""
    return isinstance(item, MappingNode) and item.value[0][0].value in new


def _split(lines: str) -> tuple[str, str]:
    """Entries, and the comments and empty lines below them."""
    end = len(lines)
    while end and lines[(start := lines.rfind("\n", 0, end - 1) + 1) : end].lstrip()[:1] in ("", "#"):
        end = start
    return lines[:end], lines[end:]


def _extended(lines: str, column: int, added: str) -> str:
    entries, below = _split(lines)
    return entries + indent(added, " " * column) + below


def _replaced(lines: str, margin: str, new: str) -> str:
    """`new` in place of an entry, with the comments that stood in it. `margin` is what stands before its key."""
    entry, below = _split(lines)
    scalars: list[Any] = [part for part in yaml.parse(entry, yaml.CSafeLoader) if isinstance(part, yaml.ScalarEvent)]
    edges = [0, *(mark.index for scalar in scalars for mark in (scalar.start_mark, scalar.end_mark)), len(entry)]
    comments = [found for gap in zip(edges[::2], edges[1::2], strict=True) for found in _COMMENT.finditer(entry, *gap)]
    if new and comments and 0 < comments[0].start() < entry.index("\n"):
        new = new.replace("\n", f"{comments.pop(0)[0]}\n", 1)
    spaces = " " * len(margin)
    above = "".join(f"{spaces}{comment[0].lstrip()}\n" for comment in comments)
    return above + indent(new, spaces).replace(spaces, margin, 1) + below
