"""Adds one item to a list in a YAML file, as a patch that leaves every other character where it was."""

import difflib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import yaml

from postroom.errors import PostroomError


def patch(path: Path, keys: Sequence[str], item: str) -> str:
    """A unified diff. Keys that the file lacks are added."""
    try:
        before = path.read_bytes().decode()
    except UnicodeDecodeError:
        raise PostroomError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    after = with_item(before, keys, item)
    if after is None:
        raise PostroomError(f"{path} shares {'.'.join(keys)} through an anchor, so add {item!r} there by hand.")
    name = (path.resolve().relative_to(Path.cwd()) if path.resolve().is_relative_to(Path.cwd()) else path).as_posix()
    old, new = (io.StringIO(text, newline="\n").readlines() for text in (before, after))
    lines = difflib.unified_diff(old, new, f"a/{name}", f"b/{name}")
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def with_item(text: str, keys: Sequence[str], item: str) -> str | None:
    """None if the edit would change anything else, as it does where an anchor shares the list."""
    start, end, inserted = _edit(_root(text), keys, item)
    edited = text[:start] + inserted.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[end:]
    try:
        return edited if _leaves(edited) == _leaves(text) | {(*keys, item)} else None
    except yaml.YAMLError:
        return None


def _edit(node: yaml.Node, keys: Sequence[str], item: str) -> tuple[int, int, str]:
    """The span of the text to replace, and what goes in its place."""
    if isinstance(node, yaml.MappingNode) and keys:
        for key, value in node.value:
            if key.value == keys[0]:
                return _edit(value, keys[1:], item)
    content: Any = [item]
    for key in reversed(keys):
        content = {key: content}
    whole = yaml.safe_dump(content, default_flow_style=True, allow_unicode=True, width=10_000).strip()
    if not (isinstance(node, yaml.CollectionNode) and node.value):
        is_blank = node.start_mark.index == node.end_mark.index
        return node.start_mark.index, node.end_mark.index, " " * is_blank + whole
    entry = whole[1:-1]
    if isinstance(node, yaml.MappingNode):
        first = node.value[0][0].start_mark
        return first.index, first.index, entry + (", " if node.flow_style else "\n" + " " * first.column)
    last = node.value[-1].end_mark.index
    if node.flow_style:
        return last, last, f", {entry}"
    return node.start_mark.index, node.start_mark.index, f"- {entry}\n" + " " * node.start_mark.column


def _leaves(text: str) -> set[tuple[str, ...]]:
    """Each scalar, under its keys."""

    def under(node: yaml.Node, keys: tuple[str, ...]) -> set[tuple[str, ...]]:
        if isinstance(node, yaml.MappingNode):
            yaml.constructor.SafeConstructor().flatten_mapping(node)
            pairs = {key.value: value for key, value in node.value}
            return {leaf for key, value in pairs.items() for leaf in under(value, (*keys, key))}
        if isinstance(node, yaml.SequenceNode):
            return {leaf for each in node.value for leaf in under(each, keys)}
        return set() if node.tag.endswith(":null") else {(*keys, node.value)}

    return under(_root(text), ())


def _root(text: str) -> yaml.Node:
    return cast(yaml.Node, yaml.compose(text, yaml.SafeLoader))
