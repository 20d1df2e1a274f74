"""A metric's filters, whose Jinja names dimensions by way of entities, as a measure's `where`."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlglot import exp

from postroom.dbt.artifacts import Dimension, Element, NotCarried
from postroom.dbt.tables import COARSER_THAN_DAYS, Table, parsed, truncated

_ARGUMENTS = {
    "Dimension": ("name", "entity_path"),
    "TimeDimension": ("time_dimension_name", "time_granularity_name", "entity_path"),
    "Entity": ("entity_name", "entity_path"),
}
_GRAINS = ("day", *COARSER_THAN_DAYS)
_FINER_GRAINS = ("nanosecond", "microsecond", "millisecond", "second", "minute", "hour")


class _Reference(NamedTuple):
    is_entity: bool
    links: list[str]
    name: str
    grain: str


class Where:
    """All of some filters, on a table whose rows are dated by `time`."""

    def __init__(self, templates: Iterable[str], table: Table, time: Dimension | None) -> None:
        self._table, self._time = table, time
        self.is_on_its_time = False
        filled = (re.sub(r"\{\{(.*?)\}\}", self._column, each, flags=re.DOTALL) for each in templates)
        conditions = [parsed(each, table.dialect) for each in filled]
        self.sql = exp.and_(*conditions).sql(table.dialect, comments=False) if conditions else ""

    def _column(self, jinja: re.Match[str]) -> str:
        reference = _read(jinja[1].strip())
        found = list(_follow(self._table, reference, reference.links))
        if reference.name == "metric_time" and self._time:
            found = [("", self._table, self._time)]
        if len(found) != 1:
            raise NotCarried(f"no one chain of joins leads to {'__'.join([*reference.links, reference.name])}")
        [(path, table, element)] = found
        self.is_on_its_time |= element is self._time
        column = path + table.column(element)
        if not isinstance(element, Dimension) or element.type != "time":
            return column
        own = element.type_params.time_granularity
        if (grain := reference.grain or own) not in _GRAINS:
            raise NotCarried(f"its filter takes {element.name} by {grain}, and only days and longer units are carried")
        return truncated(column, grain, table.dialect)


def _follow(table: Table, wanted: _Reference, links: list[str]) -> Iterator[tuple[str, Table, Element]]:
    """Each place that the entities lead to. A model's own entity leads to the model itself."""
    element = table.model.entity(wanted.name) if wanted.is_entity else table.model.dimension(wanted.name)
    if element and (not links or (len(links) == 1 and links[0] in table.model.own_entities)):
        yield "", table, element
        return
    for link in (link for link in table.links if links[:1] == [link.entity]):
        for path, there, found in _follow(link.there, wanted, links[1:]):
            yield f"{link.name}.{path}", there, found


def _read(jinja: str) -> _Reference:
    try:
        return _reference(ast.parse(jinja, mode="eval").body)
    except (SyntaxError, ValueError, LookupError):
        what = "tests another metric" if jinja.startswith("Metric") else f"has Jinja that only dbt can run: {jinja:.80}"
        raise NotCarried(f"its filter {what}") from None


def _reference(call: ast.expr) -> _Reference:
    match call:
        case ast.Call(func=ast.Attribute(value=inner, attr="grain"), args=[grain]):
            return _reference(inner)._replace(grain=str(ast.literal_eval(grain)).lower())
        case ast.Call(func=ast.Name(id=kind), args=args, keywords=keywords):
            names = _ARGUMENTS[kind]
            given = dict(zip(names[: len(args)], args, strict=True)) | {each.arg or "": each.value for each in keywords}
            values = {name: ast.literal_eval(node) for name, node in given.items()}
            if values.keys() <= set(names):
                steps = [step.lower() for step in (*values.get("entity_path", ()), *values[names[0]].split("__"))]
                is_a_grain = len(steps) > 1 and kind == "TimeDimension" and steps[-1] in (*_GRAINS, *_FINER_GRAINS)
                unit = steps.pop() if is_a_grain else values.get("time_granularity_name") or ""
                return _Reference(kind == "Entity", steps[:-1], steps[-1], unit.lower())
    raise ValueError(call)
