"""Where a registry's joins lead. It also copes with joins that lead nowhere, as the rules that report them use it."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import takewhile
from typing import NamedTuple

from postroom.schemas.tables import Keyed, Table, columns_of

Path = tuple[str, ...]
"""The names of the joins to follow, one after another."""
_MOST_PATHS = 8
"""To one table. Their number can double with each hop, and two already show that there is a choice."""


class Key(NamedTuple):
    table: str
    columns: tuple[str, ...]


class Place(NamedTuple):
    path: Path
    column: str


class JoinGraph:
    def __init__(self, tables: Mapping[str, Table]) -> None:
        self._tables = tables
        self._dimensions: dict[str, dict[str, str | Keyed]] = {}
        self._reached: dict[str, list[str]] = {}

    def target(self, table: str, join: str) -> Key | None:
        """What the join matches, or None unless the table has a sound join of this name."""
        here = self._tables[table]
        if join not in here.joins:
            return None
        entry = here.joins[join]
        there = self._tables.get(name := entry.table or join)
        if not there or there.connection != here.connection or len(columns := entry.to or there.key) != len(entry.by):
            return None
        return Key(name, tuple(columns))

    def targets(self, table: str) -> dict[str, Key]:
        return {join: key for join in self._tables[table].joins if (key := self.target(table, join))}

    def follow(self, table: str, path: Path) -> str:
        for join in path:
            table = self.targets(table)[join].table
        return table

    def reached(self, table: str) -> list[str]:
        """The table itself, then all that it joins, the nearest first."""
        if table not in self._reached:
            found = [table]
            for each in found:
                found += dict.fromkeys(key.table for key in self.targets(each).values() if key.table not in found)
            self._reached[table] = found
        return self._reached[table]

    def matched_columns(self, table: str) -> list[tuple[str, str]]:
        """The pairs of columns that those joins compare."""
        return [
            pair
            for each in self.reached(table)
            for join, key in self.targets(each).items()
            for pair in zip(self._tables[each].joins[join].by, key.columns, strict=True)
        ]

    def locate(self, table: str, reference: str) -> Place:
        """Splits `JOIN.JOIN.column`. A dot that follows no join's name is part of the column's."""
        join, _, rest = reference.partition(".")
        if not rest or not (key := self.target(table, join)):
            return Place((), reference)
        path, column = self.locate(key.table, rest)
        return Place((join, *path), column)

    def holder(self, table: str, origin: str | Keyed) -> tuple[str, str | Keyed]:
        """The farthest table that has all of a dimension's columns, and how that table names them."""
        paths = [self.locate(table, column).path for column in columns_of(origin)]
        shared = tuple(step[0] for step in takewhile(lambda step: len(set(step)) == 1, zip(*paths, strict=False)))
        return self.follow(table, shared), _moved(origin, old="".join(f"{join}." for join in shared))

    def dimensions(self, table: str) -> Mapping[str, str | Keyed]:
        """The table's own, then those that it takes from its joins."""
        if table not in self._dimensions:
            nearest = self.nearest(table).items()
            self._dimensions[table] = {name: origins[0] for name, origins in nearest if len(origins) == 1}
        return self._dimensions[table]

    def nearest(self, table: str) -> dict[str, list[str | Keyed]]:
        """Each dimension within reach, with every place where it is found in the fewest hops."""
        found: dict[str, list[str | Keyed]] = {}
        seen, level = {table}, {table: [""]}
        while level:
            offers: dict[str, list[str | Keyed]] = defaultdict(list)
            beyond: dict[str, list[str]] = defaultdict(list)
            for here, prefixes in level.items():
                for name, origin in self._tables[here].dimensions.items():
                    offers[name] += (_moved(origin, new=prefix) for prefix in prefixes)
                for join, key in self.targets(here).items():
                    beyond[key.table] += (f"{prefix}{join}." for prefix in prefixes)
            found |= {name: origins for name, origins in offers.items() if name not in found}
            level = {there: prefixes[:_MOST_PATHS] for there, prefixes in beyond.items() if there not in seen}
            seen.update(level)
        return found


def _moved(origin: str | Keyed, old: str = "", new: str = "") -> str | Keyed:
    first, *others = (new + column.removeprefix(old) for column in columns_of(origin))
    return Keyed(key=first, label=others[0]) if others else first
