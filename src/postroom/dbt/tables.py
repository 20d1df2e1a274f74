"""A table for each semantic model, and a join wherever one model's entity is another's own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from postroom.dbt.artifacts import Dimension, Element, NotCarried, SemanticModel

_COLUMN = re.compile(r"(?i)(?!(true|false|null|current_\w+)$)[^\W\d]\w*|\"[^\".]+\"|`[^`.]+`")
COARSER_THAN_DAYS = ("week", "month", "quarter", "year")


class Link(NamedTuple):
    name: str
    entity: str
    there: "Table"
    partitions: list[str]
    """The partition dimensions that both have, which MetricFlow matches too."""


@dataclass(eq=False)
class Table:
    model: SemanticModel
    dialect: str
    links: list[Link] = field(default_factory=list)
    key: list[str] = field(default_factory=list)
    dimensions: dict[str, Any] = field(default_factory=dict)
    _computed: dict[str, str] = field(default_factory=dict)
    """SQL, to the name of the column that the table adds for it."""

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def has_history(self) -> bool:
        """Whether it has a row for each span of time in which something held, and so no unique key."""
        return any(any(each.type_params.validity_params.values()) for each in self.model.dimensions)

    def column(self, element: Element) -> str:
        """An expression gets a column in the table's own `sql`, where it runs by its engine's rules as in dbt."""
        sql = element.sql
        if isinstance(element, Dimension) and (grain := element.type_params.time_granularity) in COARSER_THAN_DAYS:
            sql = truncated(sql, grain, self.dialect)
        if _COLUMN.fullmatch(sql):
            return sql
        sql = plain_sql(sql, self.dialect)
        if sql not in self._computed:
            taken, name = self._computed.values(), f"dbt_{element.name}"
            self._computed[sql] = name if name not in taken else f"{name}_{len(taken)}"
        return self._computed[sql]

    def time(self, name: str = "") -> Dimension | None:
        return self.model.dimension(name or self.model.defaults.get("agg_time_dimension") or "")

    def matched(self, link: Link) -> list[str]:
        """Its columns in a join that starts or ends here."""
        elements = self.model.entity(link.entity), *map(self.model.dimension, link.partitions)
        return [self.column(each) for each in elements if each]

    def keys(self) -> dict[str, Any]:
        """Call it last, when every column has been asked for."""
        time = self.time()
        keys = {
            "key": _one_or_list(self.key),
            "joins": {link.name: self._join(link) for link in self.links},
            "time": time and self.column(time),
            "dimensions": self.dimensions,
        }
        columns = ", ".join(["*", *(f"{sql} AS {name}" for sql, name in self._computed.items())])
        return {"sql": f"SELECT {columns} FROM {self.model.node_relation.relation_name}"} | keys

    def _join(self, link: Link) -> Any:
        there = link.there.matched(link)
        join: dict[str, Any] = {"table": link.there.name} if link.name != link.there.name else {}
        join |= {"by": _one_or_list(self.matched(link))} | (
            {"to": _one_or_list(there)} if there != link.there.key else {}
        )
        return join if len(join) > 1 else join["by"]


def link_up(tables: list[Table]) -> Iterator[tuple[str, str]]:
    """Gives the tables their joins and keys, and says which joins are left out and why."""
    for here in tables:
        found = [
            (entity.name, there)
            for entity in here.model.entities
            for there in tables
            if there is not here and there.model.entity(entity.name) and entity.name in there.model.own_entities
        ]
        for entity, there in found:
            if there.has_history:
                why = "it matches by dates of validity, and a join here matches only equal keys"
                yield f"the join from {here.name} to {there.name}", why
                continue
            is_alone = sum(other is there for _, other in found) == 1
            shared = (there.model.dimension(each.name) for each in here.model.dimensions if each.is_partition)
            partitions = [each.name for each in shared if each and each.is_partition]
            link = Link(there.name if is_alone else f"{entity}_{there.name}", entity, there, partitions)
            try:
                here.matched(link)
                there.key = there.key or there.matched(link)
                there.matched(link)
            except NotCarried as why_not:
                yield f"the join from {here.name} to {there.name}", str(why_not)
            else:
                here.links.append(link)


def parsed(sql: str, dialect: str) -> exp.Expr:
    try:
        return parse_one(sql, dialect=dialect)
    except SqlglotError:
        raise NotCarried(f"Postroom cannot read its SQL: {' '.join(sql.split()):.80}") from None


def plain_sql(sql: str, dialect: str) -> str:
    """On one line, and without comments."""
    return parsed(sql, dialect).sql(dialect, comments=False)


def truncated(sql: str, grain: str, dialect: str) -> str:
    """The first day of its day, week, month, quarter or year."""
    day: exp.Expr = exp.cast(parsed(sql, dialect), "date")
    if grain in COARSER_THAN_DAYS:
        unit = "ISOWEEK" if (dialect, grain) == ("bigquery", "week") else grain.upper()
        day = exp.cast(exp.DateTrunc(this=day, unit=exp.var(unit)), "date")  # type: ignore[no-untyped-call]
    return day.sql(dialect, comments=False)


def _one_or_list(columns: list[str]) -> str | list[str]:
    return columns[0] if len(columns) == 1 else columns
