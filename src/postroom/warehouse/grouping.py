"""Answers several queries with one scan, by grouping sets, if they differ only in the dimension that they go by."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce

from sqlglot import exp

from postroom.schemas.axes import is_dimension
from postroom.schemas.query import Order, Query
from postroom.schemas.registry import Registry
from postroom.warehouse.compile import Compiler
from postroom.warehouse.engine import Row, Statement
from postroom.warehouse.joins import statement_of
from postroom.warehouse.shape import Shape, split

_SET, _NAME, _PLACE, _COUNT = "postroom_set", "postroom_name", "postroom_place", "postroom_rows"
_WHOLE = -1


class GroupingCompiler(Compiler):
    def __init__(self, registry: Registry, table: str) -> None:
        super().__init__(registry, table)
        self._sets_for = lru_cache(maxsize=256)(lambda shape: statement_of(self._sets(shape), self._dialect))
        self._key_of = lru_cache(maxsize=None)(lambda axis: self._terms.key(axis, None).sql())

    def batches(self, queries: Iterable[Query]) -> list[list[Query]]:
        """Those that can share a scan. Two dimensions that are one column cannot, since their rows would mingle."""
        alike: dict[str, dict[str, Query]] = defaultdict(dict)
        for query in filter(self._may_share, queries):
            alike[query.model_dump_json(exclude={"by"})].setdefault(self._key_of(query.by[0]), query)
        return [list(batch.values()) for batch in alike.values() if len(batch) > 1]

    def together(self, batch: Sequence[Query]) -> Statement:
        by = [query.by[0] for query in batch]
        shape, values = split(batch[0].model_copy(update={"by": by}), self._registry.tables[self._table])
        return self._sets_for(shape)._replace(values=values)

    def _may_share(self, query: Query) -> bool:
        """A level is that of each row's own last day, which takes a scan of its own. So do dates that are moved."""
        has_own_days = any(
            self._registry.measure(name).over_time != "sum" or name in self._registry.derivations.timed
            for name in query.needed_measures
        )
        is_plain = all(map(is_dimension, query.axes)) and not (
            query.having or query.per or query.offset or has_own_days
        )
        return len(query.by) == 1 and is_plain

    def _sets(self, shape: Shape) -> exp.Select:
        """Each row holds the number of its set, its name, the measures, and how many rows its set has."""
        figures = {name: f"postroom_figure_{index}" for index, name in enumerate(shape.measures)}
        alike: dict[tuple[str | None, str | None], list[str]] = defaultdict(list)
        for name in shape.measures:
            alike[self._registry.measure(name).where, self._registry.time_of(name)].append(name)
        scans: list[exp.Query] = [self._scan(shape, names, figures) for names in alike.values()]
        stacked = reduce(lambda upper, lower: exp.union(upper, lower, distinct=False, copy=False), scans)
        finite = (f"MAX(CASE WHEN ABS({each}) < 1e308 THEN {each} END) AS {each}" for each in figures.values())
        merged = exp.select(_SET, _NAME, *finite).from_(stacked.subquery("postroom", copy=False)).group_by("1", "2")

        columns = [_SET, _NAME, *figures.values()]
        order = self._order_in_a_set(shape.order or Order(measure=shape.measures[0], direction="desc"), figures)
        place = exp.Window(this=exp.RowNumber(), partition_by=[exp.column(_SET)], order=order)
        count = exp.Window(this=exp.Count(this=exp.Star()), partition_by=[exp.column(_SET)])
        placed = exp.select(*columns, exp.alias_(count, _COUNT), exp.alias_(place, _PLACE))
        placed = placed.from_(merged.subquery("postroom", copy=False), copy=False)
        placed = placed.where(f"NOT COALESCE({', '.join(figures.values())}, NULL) IS NULL", copy=False)
        rows = exp.select(*columns, _COUNT).from_(placed.subquery("postroom", copy=False), copy=False)
        rows = rows.where(f"{_PLACE} <= {shape.limit} OR {_SET} = {_WHOLE}", copy=False)
        return rows.order_by(_SET, _PLACE, copy=False).limit(len(shape.by) * shape.limit + 1, copy=False)

    def _order_in_a_set(self, order: Order, figures: dict[str, str]) -> exp.Order:
        name: exp.Expr = exp.column(_NAME)
        if self._dialect == "postgres":
            name = exp.Collate(this=name, expression=exp.to_identifier("C", quoted=True))
        keys = (exp.column(figures[order.measure]), order.direction == "desc"), (name, False)
        return exp.Order(expressions=[exp.Ordered(this=key, desc=down, nulls_first=False) for key, down in keys])

    def _scan(self, shape: Shape, names: list[str], figures: dict[str, str]) -> exp.Select:
        """Computes measures that share a filter and a date. The other measures' columns are null."""
        where, time = self._registry.measure(names[0]).where, self._registry.time_of(names[0])
        keys = [self._terms.key(axis, time) for axis in shape.by]
        which = exp.case()
        for index, key in enumerate(keys):
            which.when(exp.Grouping(expressions=[key.copy()]).eq(0), exp.convert(index), copy=False)
        formulas = (
            exp.cast(self._terms.formula(name) if name in names else exp.null(), "double").as_(alias)
            for name, alias in figures.items()
        )
        name = exp.Coalesce(this=keys[0].copy(), expressions=[key.copy() for key in keys[1:]])
        rows = exp.select(which.else_(exp.convert(_WHOLE)).as_(_SET), name.as_(_NAME), *formulas)
        sets = [*(exp.Tuple(expressions=[key]) for key in keys), exp.Tuple()]
        rows.set("group", exp.Group(expressions=[exp.GroupingSets(expressions=sets)]))
        rows = rows.where(*self._scope(shape, time), *([self._joins.expression(where)] if where else []), copy=False)
        return self._joins.reading(rows, self._source(shape)).having("COUNT(*) > 0", copy=False)


def apart(rows: Iterable[Row], count: int) -> tuple[list[list[Row]], list[Row]]:
    """The rows of each of so many queries, and those of their whole, as statements of their own would give them."""
    sets: dict[int, list[Row]] = defaultdict(list)
    for index, *row in rows:
        sets[index].append(tuple(row))
    return [sets[index] for index in range(count)], [row[1:] for row in sets[_WHOLE]]
