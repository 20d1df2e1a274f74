"""Columns of joined tables, and the joins that a query needs for those that it uses.

Every join is a LEFT JOIN to a unique key, so it neither drops a row nor repeats one. The joined table shows only the
columns in use, under names of their own, so that a bare name in a formula always means the formula's own table.
"""

import re
from collections import defaultdict
from typing import NamedTuple
from zlib import crc32

from sqlglot import exp

from postroom.schemas.join_graph import Path, Place
from postroom.schemas.registry import Registry
from postroom.schemas.tables import Keyed
from postroom.warehouse import fragments
from postroom.warehouse.engine import Statement

_NEED, _KEY = "postroom_need", "postroom_key"
_LONGEST_NAME = 54
"""PostgreSQL cuts a name at 63 bytes, and a digest may follow."""


class _Name(NamedTuple):
    """A keyed dimension's name for each member."""

    key: str
    label: str


class Joins:
    """Each method gives a new tree. A column of another table remembers what must be joined for it."""

    def __init__(self, registry: Registry, table: str) -> None:
        self._registry, self._graph, self._table = registry, registry.joins, table
        self._dialect = fragments.dialect_of(registry, table)

    def column(self, reference: str) -> exp.Column:
        return self.at(self._graph.locate(self._table, reference))

    def at(self, place: Place) -> exp.Column:
        if not place.path:
            return fragments.column(place.column, self._dialect)
        return _needing(place, *place.path, fragments.identifier(place.column, self._dialect).name)

    def member(self, origin: str | Keyed) -> exp.Column:
        """A dimension's value."""
        if isinstance(origin, str):
            return self.column(origin)
        return _needing(_Name(origin.key, origin.label), *origin.label.split("."), "by", origin.key)

    def expression(self, sql: str) -> exp.Expr:
        """A formula or a fixed filter. A subquery within it names its own tables."""
        tree = fragments.expression(sql, self._dialect)
        for column in list(tree.find_all(exp.Column)):
            *path, last = column.parts
            name = f'"{last.name}"' if last.args.get("quoted") else last.name
            place = self._graph.locate(self._table, ".".join([*(step.name for step in path), name]))
            if path and len(place.path) == len(path) and not column.find_ancestor(exp.Select):
                column.replace(self.at(place))
        return tree

    def reading(self, select: exp.Select, source: exp.Expr | None = None, *also: exp.Expr) -> exp.Select:
        """Gives a SELECT its FROM clause, with the joins that it needs and that any further terms do."""
        select.set("joins", [*self.needed_by(select, *also), *(select.args.get("joins") or ())] or None)
        return select.from_(source or fragments.source(self._registry, self._table), copy=False)

    def statement(self, select: exp.Select) -> Statement:
        return statement_of(self.reading(select), self._dialect)

    def needed_by(self, *trees: exp.Expr) -> list[exp.Join]:
        columns = (column for tree in trees for column in tree.find_all(exp.Column) if is_joined(column))
        needs = dict.fromkeys(column.meta[_NEED] for column in columns)
        names = [need for need in needs if isinstance(need, _Name)]
        places = [need for need in needs if isinstance(need, Place)]
        places += [self._graph.locate(self._table, name.key) for name in names]
        shown: dict[Path, list[str]] = defaultdict(list)
        for path, column in places:
            shown[path].append(column)
            for depth, join in enumerate(path):
                here = self._graph.follow(self._table, path[:depth])
                shown[path[:depth]] += self._registry.tables[here].joins[join].by
        paths = sorted(filter(None, shown), key=len)
        return [*(self._join(path, shown[path]) for path in paths), *map(self._join_names, names)]

    def _join(self, path: Path, shown: list[str]) -> exp.Join:
        here = self._graph.follow(self._table, path[:-1])
        key = self._graph.targets(here)[path[-1]]
        aliases = {self.at(Place(path, column)).name: column for column in (*key.columns, *shown)}
        columns = [fragments.column(column, self._dialect).as_(alias, quoted=True) for alias, column in aliases.items()]
        rows = exp.select(*columns).from_(fragments.source(self._registry, key.table), copy=False)
        pairs = zip(self._registry.tables[here].joins[path[-1]].by, key.columns, strict=True)
        on = exp.and_(*(self.at(Place(path[:-1], near)).eq(self.at(Place(path, far))) for near, far in pairs))
        join = exp.Join(this=rows.subquery(_alias("to", *path), copy=False), on=on, side="LEFT")
        join.meta[_KEY] = key
        return join

    def _join_names(self, name: _Name) -> exp.Join:
        """The label, with the key after it where several members share it. They are named before any filter."""
        origin = Keyed(key=name.key, label=name.label)
        holder, there = self._graph.holder(self._table, origin)
        assert isinstance(there, Keyed)
        joins, alias = Joins(self._registry, holder), self.member(origin).name
        last_label = exp.Max(this=fragments.as_text(joins.column(there.label)))
        members = exp.select(fragments.as_text(joins.column(there.key)).as_("id"), last_label.as_("label"))
        keyed = members.where(fragments.as_text(joins.column(there.key)).is_(exp.null()).not_()).group_by("1")
        named = (
            "CASE WHEN label IS NULL THEN id"
            " WHEN COUNT(*) OVER (PARTITION BY LOWER(COALESCE(label, id))) = 1 THEN label"
            " ELSE label || ' (' || id || ')' END"
        )
        its_key = exp.column(_alias(alias, "id"))
        rows = exp.select(exp.column("id").as_(its_key.this), exp.alias_(named, alias, quoted=True))
        rows = rows.from_(joins.reading(keyed).subquery("members", copy=False), copy=False)
        on = exp.cast(self.column(name.key), "text").eq(its_key)
        return exp.Join(this=rows.subquery(_alias("to", alias), copy=False), on=on, side="LEFT")


def is_joined(column: exp.Column) -> bool:
    return _NEED in column.meta


def statement_of(select: exp.Select, dialect: str) -> Statement:
    keys = frozenset(join.meta[_KEY] for join in select.find_all(exp.Join) if _KEY in join.meta)
    return Statement(select.sql(dialect, comments=False, copy=False), keys=keys)


def _needing(need: Place | _Name, *words: str) -> exp.Column:
    column = exp.column(_alias(*words))
    column.meta[_NEED] = need
    return column


def _alias(*words: str) -> exp.Identifier:
    """A name that every engine takes, and that no other words give."""
    whole = "__".join(words)
    plain = re.sub(r"^\d|[^a-z0-9_]", "_", whole.lower())[:_LONGEST_NAME]
    return exp.to_identifier(plain if plain == whole else f"{plain}_{crc32(whole.encode()):08x}", quoted=True)
