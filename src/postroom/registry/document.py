"""A YAML file that people write by hand, read into a pydantic model with every problem on its line."""

import copy
import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeVar, Union, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError

from postroom.errors import PostroomError

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

Model = TypeVar("Model", bound=BaseModel)
Location = tuple[str | int, ...]

MAX_NODES = 500_000
"""Anchors can make a small file stand for a huge one."""

_EXPECTED = {
    "missing": "is required",
    "list_type": "should be a list, as in [one, two]",
    "dict_type": "should be a mapping, as in {{key: value}}",
    "model_type": "should be a mapping, as in {{key: value}}",
    "string_type": "should be text; put it in quotes",
    "date_from_datetime_parsing": "should be a date, as in 2026-09-15",
    "date_parsing": "should be a date, as in 2026-09-15",
    "union_tag_not_found": "needs the key {discriminator}",
    "union_tag_invalid": "{discriminator} is '{tag}', and should be one of {expected_tags}",
}
_PASTED = {
    r"[ -]*(\w+: *)?\xa0": "has a no-break space where YAML needs a plain one. Replace all of them with spaces.",
    r"```": "has a Markdown fence. Remove the lines of ```.",
}


class Problem(NamedTuple):
    at: Location
    message: str


class Note(Problem):
    """Worth knowing, but no fault."""


class Document:
    """Every scalar is read as text, and the model gives it a type. So a country NO is not false, nor is 007 seven."""

    def __init__(self, path: Path) -> None:
        """Raises PostroomError when the file cannot be read as YAML at all."""
        self.path = path
        self.problems: list[Problem] = []
        self.dropped: set[Location] = set()
        """The invalid parts that `salvage` left out."""
        self._lines: dict[Location, int] = {}
        try:
            root = yaml.compose(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
            self._content = self._read(root, ()) if root else {}
        except OSError as error:
            raise PostroomError(f"Cannot read {path}: {error.strerror}.") from error
        except yaml.MarkedYAMLError as error:
            raise PostroomError("\n".join(_pasting_faults(path)) or _syntax_error(path, error)) from error
        except yaml.YAMLError as error:
            raise PostroomError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
        except RecursionError as error:
            raise PostroomError(f"{path} is nested too deeply, or has an anchor that contains itself.") from error

    def load(self, model: type[Model]) -> Model:
        """The whole document, or a PostroomError that lists every problem."""
        loaded = self.salvage(model)
        if loaded is None or self.problems:
            raise PostroomError(self.report())
        return loaded

    def salvage(self, model: type[Model]) -> Model | None:
        """Notes what is invalid and returns the rest, so that later checks can add their problems to one report."""
        content = copy.deepcopy(self._content)
        while True:
            try:
                return model.model_validate(content)
            except ValidationError as failure:
                errors = failure.errors()
            if not self.dropped:
                self.problems += [self._problem(model, error) for error in errors]
            invalid = {self._written(error["loc"]) for error in errors}
            # A part that cannot do without a dropped value goes too.
            invalid = {at[:-1] if at in self.dropped else at for at in invalid}
            invalid = {_drop(content, at) for at in sorted(invalid, key=len, reverse=True)}
            self.dropped |= invalid
            if () in invalid:
                return None

    def report(self) -> str:
        """One line for each problem, in the file's order."""
        lines = self.lines(self.problems)
        return "\n".join(lines and (_pasting_faults(self.path) or lines))

    def lines(self, problems: Iterable[Problem]) -> list[str]:
        found = sorted((self.line_of(at), ".".join(map(str, at)), message) for at, message in set(problems))
        return [f"{self.path}, line {line}: {at or 'the file'}: {message}" for line, at, message in found]

    def line_of(self, at: Location) -> int:
        return self._lines.get(self._written(at), 1)

    def _written(self, at: Location) -> Location:
        """The steps that stand in the file: not a key that is missing, nor pydantic's name for a union's member."""
        path: Location = ()
        for step in at:
            if (*path, step) in self._lines:
                path = (*path, step)
        return path

    def _problem(self, model: type[BaseModel], error: "ErrorDetails") -> Problem:
        at, kind = self._written(error["loc"]), error["type"]
        if kind == "extra_forbidden":
            known = [key for each in _types_at(model, error["loc"][:-1]) for key in _fields(each)]
            return Problem(at, f"unknown key. {nearest(str(at[-1]), known)}")
        message = _EXPECTED[kind].format_map(error.get("ctx", {})) if kind in _EXPECTED else error["msg"]
        # A key with nothing after it stands in the file, and is missing all the same.
        at = (*self._written(error["loc"][:-1]), error["loc"][-1]) if kind == "missing" else at
        return Problem(at, message.removeprefix("Input ").removeprefix("Value error, ") + ".")

    def _read(self, node: yaml.Node, at: Location) -> Any:
        if len(self._lines) > MAX_NODES:
            raise PostroomError(f"{self.path} holds more than {MAX_NODES:,} values.")
        self._lines.setdefault(at, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self._read(item, (*at, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._read_mapping(node, at)
        if node.tag.endswith(":null"):
            return None
        # YAML trims only plain spaces, so a pasted [ana, bo] could name nobody.
        return node.value if getattr(node, "style", None) else node.value.strip("\xa0 ")

    def _read_mapping(self, node: yaml.MappingNode, at: Location) -> dict[str, Any]:
        own = {key for key, _ in node.value}
        yaml.constructor.SafeConstructor().flatten_mapping(node)
        mapping: dict[str, Any] = {}
        first_lines: dict[str, int] = {}
        for key, value in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in first_lines:
                self.problems.append(Problem((*at, name), f"appears twice; the other is on line {first_lines[name]}."))
            elif key in own:
                first_lines[name] = line
            self._lines[*at, name] = line
            mapping[name] = self._read(value, (*at, name))
        return mapping


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known name, or else lists them."""
    names = {each.lower(): each for each in known}
    if close := get_close_matches(name.lower(), names, n=1):
        return f"Did you mean {names[close[0]]}?"
    return f"Known here: {', '.join(names.values())}." if names else "None is declared."


def _pasting_faults(path: Path) -> list[str]:
    """What a copy from a web page or a chat leaves behind. The parser's own complaints would point elsewhere."""
    lines = list(enumerate(path.read_text("utf-8-sig", errors="replace").split("\n"), 1))
    return [
        f"{path}, line {number}: {remedy}"
        for pattern, remedy in _PASTED.items()
        for number in [number for number, line in lines if re.match(pattern, line)][:1]
    ]


def _syntax_error(path: Path, error: yaml.MarkedYAMLError) -> str:
    line = error.problem_mark.line if error.problem_mark else 0
    began = f" ({error.context} on line {error.context_mark.line + 1})" if error.context_mark else ""
    tabbed = b"\t" in b"".join(path.read_bytes().splitlines()[line : line + 1])
    remedy = "Indent with spaces, not tabs" if tabbed else "Check the indentation, and quote text that holds : # [ or {"
    return f"{path}, line {line + 1}: not valid YAML: {error.problem}{began}. {remedy}."


def _drop(content: Any, at: Location) -> Location:
    """Removes a value, or the list that it is in, and returns where that was."""
    if not at or not isinstance(content, dict):
        return ()
    inner = _drop(content.get(at[0]), at[1:])
    if not inner:
        content.pop(at[0], None)
    return (at[0], *inner)


def _fields(annotation: Any) -> dict[str, Any]:
    return {field.alias or name: field.annotation for name, field in getattr(annotation, "model_fields", {}).items()}


def _types_at(annotation: Any, at: Location) -> list[Any]:
    """Follows an error's location through a model's annotations."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _types_at(arguments[0], at)
    if origin in (Union, UnionType):
        return [found for member in arguments for found in _types_at(member, at)]
    if not at:
        return [annotation]
    if origin in (dict, list):
        return _types_at(arguments[-1], at[1:])
    fields = _fields(annotation)
    if at[0] in fields:
        return _types_at(fields[str(at[0])], at[1:])
    is_tag = any(at[0] in get_args(field) for field in fields.values())
    return _types_at(annotation, at[1:]) if is_tag else []
