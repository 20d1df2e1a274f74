"""What must hold for joins and hierarchies. No data is needed to check it."""

import re
from collections.abc import Collection, Iterator

from postroom.registry.document import Note, Problem, nearest
from postroom.registry.ownership import can_read
from postroom.schemas.registry import Registry
from postroom.schemas.tables import columns_of


def join_problems(registry: Registry, table: str, name: str) -> Iterator[Problem]:
    at, here = ("tables", table, "joins", name), registry.tables[table]
    join = here.joins[name]
    if not (there := registry.tables.get(target := join.table or name)):
        return
    if not re.fullmatch(r"[^.\s]+", name):
        yield Problem(at, "a join's name cannot hold a dot or a space. Choose another, and name the other `table`.")
    if there.connection != here.connection:
        yield Problem(at, f"{target} is on the connection {there.connection}. A join stays within one connection.")
    elif not (columns := join.to or there.key):
        yield Problem(at, f"{target} has no `key`. Give it the column that differs in each of its rows.")
    elif len(columns) != len(join.by):
        yield Problem(at, f"cannot match {', '.join(join.by)} with {', '.join(columns)}. Name as many on each side.")
    for reached in registry.joins.reached(target):
        if here.owner in registry.teams and not can_read(registry, here.owner, reached):
            yield Problem(at, f"{here.owner} cannot read {reached}. Add {here.owner} to its `shared_with`.")


def hierarchy_problems(registry: Registry, dimensions: Collection[str]) -> Iterator[Problem]:
    for name, levels in registry.hierarchies.items():
        at = ("hierarchies", name)
        if len(levels) < 2 or len(set(levels)) < len(levels):
            yield Problem(at, "should list two or more dimensions, each once, from the widest to the narrowest.")
        for index, level in enumerate(levels):
            if level not in dimensions:
                yield Problem((*at, index), f"no table has the dimension {level}. {nearest(level, sorted(dimensions))}")


def ambiguities(registry: Registry) -> Iterator[Note]:
    """The dimensions that a table does not take, since two joins offer them, unless it has chosen among them."""
    for name, table in registry.tables.items():
        chosen = list(table.dimensions.values())
        for dimension, origins in registry.joins.nearest(name).items():
            references = [columns_of(origin)[-1] for origin in origins]
            parts_here = len({each.partition(".")[0] for each in references}) > 1
            if parts_here and not any(origin in chosen for origin in origins):
                places = " and ".join(references)
                remedy = "Add those that you want to this table's `dimensions`."
                yield Note(("tables", name, "joins"), f"{dimension} is not taken, as it is both {places}. {remedy}")
