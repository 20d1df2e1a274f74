"""Lists a table's dimension values, dates and features for the catalog."""

import json
import logging
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from functools import partial
from hashlib import sha256
from zoneinfo import ZoneInfo

from postroom.schemas.axes import DATE_PARTS, HOURS, RECORDS
from postroom.schemas.registry import Registry
from postroom.schemas.tables import Keyed
from postroom.schemas.task import Catalog
from postroom.warehouse.access import Warehouse
from postroom.warehouse.compile import Compiler
from postroom.warehouse.engine import Row, Statement, WarehouseError

log = logging.getLogger(__name__)

MAX_VALUES = 500_000
MAX_VALUE_CHARACTERS = 1_000
"""Longer values are prose, which nobody asks for by name."""
CHUNK_BYTES = 256 * 1024
_SAMPLED_TIMES = 1_000


def list_table(registry: Registry, warehouse: Warehouse, name: str) -> list[Catalog]:
    table = registry.tables[name]
    # Everyone meets the catalog, so where rights differ by user it holds only what is declared public.
    as_user = registry.connections[table.connection].as_user
    origins = registry.joins.dimensions(name)
    # A name in a question must mean one member, and not all those who share it.
    labels = {origin.label for origin in origins.values() if isinstance(origin, Keyed)}
    dimensions = [each for each, origin in origins.items() if isinstance(origin, Keyed) or origin not in labels]
    dimensions = [each for each in dimensions if not as_user or each in as_user.public_dimensions]
    values = {dimension: _values(warehouse, name, dimension) for dimension in dimensions}
    days: list[date | None] = [None, None]
    has_hours = False
    if table.time:
        run, compiler = partial(warehouse.run, name), warehouse.compilers[name]
        try:
            [extremes] = run(compiler.extremes(table.time))
            has_hours = holds_times(run, compiler, table.time, extremes, registry.calendar.timezone)
        except WarehouseError as error:
            if not as_user:
                raise
            log.info("Table %s offers no hours, as its connection cannot itself read the times: %s", name, error)
        if not as_user:
            days = [day_of(moment, table.time, registry.calendar.timezone) for moment in extremes]
    features = [DATE_PARTS, *([HOURS] if has_hours else []), RECORDS]
    edition = sha256(json.dumps([values, days, features], default=str).encode()).hexdigest()[:16]
    chunks = _chunks(values)
    return [
        Catalog(
            table=name,
            edition=edition,
            chunk=index,
            chunks=len(chunks),
            values=chunk,
            first_date=days[0],
            last_date=days[1],
            features=features,
        )
        for index, chunk in enumerate(chunks)
    ]


def holds_times(
    run: Callable[[Statement], list[Row]], compiler: Compiler, column: str, extremes: Row, timezone: str
) -> bool:
    """Whether a column has times of day. Its first and last value usually show it, and spare a second scan."""
    if not isinstance(extremes[0], datetime):
        return False
    if any(_is_time_of_day(moment, timezone) for moment in extremes):
        return True
    return any(_is_time_of_day(moment, timezone) for (moment,) in run(compiler.times_of_day(column, _SAMPLED_TIMES)))


def _is_time_of_day(moment: datetime, timezone: str) -> bool:
    """Dates that were stored as timestamps are at midnight, either here or in UTC."""
    readings = [moment.astimezone(ZoneInfo(timezone)), moment.astimezone(UTC)] if moment.tzinfo else [moment]
    return all(reading.time() != time.min for reading in readings)


def day_of(moment: object, column: str, timezone: str) -> date | None:
    if isinstance(moment, datetime):
        return (moment.astimezone(ZoneInfo(timezone)) if moment.tzinfo else moment).date()
    if moment is None or isinstance(moment, date):
        return moment
    raise WarehouseError(f'The time column {column} is no date: it holds "{moment}". Convert it in the table\'s `sql`.')


def _values(warehouse: Warehouse, table: str, dimension: str) -> list[str]:
    rows = warehouse.run(table, warehouse.compilers[table].values(dimension, MAX_VALUES + 1))
    if len(rows) > MAX_VALUES:
        raise WarehouseError(f"{dimension} has over {MAX_VALUES:,} values. Take it out of the table's `dimensions`.")
    return sorted(value for (value,) in rows if value and len(value) <= MAX_VALUE_CHARACTERS)


def _chunks(values: dict[str, list[str]]) -> list[dict[str, list[str]]]:
    chunks: list[dict[str, list[str]]] = [{dimension: [] for dimension in values}]
    size = 0
    for dimension, names in values.items():
        for name in names:
            if size > CHUNK_BYTES:
                chunks.append({})
                size = 0
            chunks[-1].setdefault(dimension, []).append(name)
            size += len(json.dumps(name)) + 1
    return chunks
