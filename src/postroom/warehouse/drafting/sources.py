"""A table of a data file, loaded, with the statistics of its columns."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import duckdb

from postroom.schemas.registry import DataFile
from postroom.warehouse.drafting.headers import Header
from postroom.warehouse.files import columns as typed
from postroom.warehouse.files.load import quoted
from postroom.warehouse.files.periods import Grain

_NUMBER_TYPE = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*\)")
_DATE_TYPE = re.compile(r"DATE|TIMESTAMP[\w ]*")


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    header: Header
    kind: typed.Kind
    type: str
    """DuckDB's."""
    filled: int
    distinct: int
    length: float
    """Of a value's text, on average."""
    signs: tuple[str, ...] = ()
    unreadable: str | None = None
    """Why a column that looks like numbers or dates was left as text."""
    low: float = 0
    high: float = 0
    variation: float = 0
    """The standard deviation over the mean."""
    is_whole: bool = False

    @property
    def sql(self) -> str:
        return quoted(self.name)

    @property
    def repeats(self) -> bool:
        return self.distinct < self.filled

    @property
    def is_fraction(self) -> bool:
        return self.kind == "number" and not self.is_whole and self.low >= -1 and self.high <= 1


@dataclass(eq=False)
class Source:
    database: duckdb.DuckDBPyConnection
    name: str
    """The table's, here and in the registry."""
    title: str
    """The file's or the sheet's name."""
    path: Path
    options: DataFile
    rows: int = 0
    columns: list[Column] = field(default_factory=list)
    grain_across: Grain | None = None
    """The kind of period that had a column each."""
    offsets: list[tuple[Any, int]] = field(default_factory=list)
    """Some of its moments, each with the seconds by which it was written ahead of UTC."""

    @property
    def sql(self) -> str:
        return quoted(self.name)

    @property
    def place(self) -> str:
        return f"{self.path}, sheet {self.options.sheet}" if self.options.sheet else str(self.path)

    @property
    def numbers(self) -> list[Column]:
        return [column for column in self.columns if column.kind == "number" and column.filled]

    def all(self, sql: str) -> list[tuple[Any, ...]]:
        return self.database.execute(sql).fetchall()

    def one(self, *aggregates: str) -> tuple[Any, ...]:
        return self.all(f"SELECT {', '.join(aggregates)} FROM {self.sql}")[0]

    def values(self, column: Column) -> list[Any]:
        """The commonest first."""
        rows = self.all(f"SELECT {column.sql} FROM {self.sql} GROUP BY ALL ORDER BY count(*) DESC, 1")
        return [value for (value,) in rows if value is not None]

    def is_unique(self, column: Column) -> bool:
        return column.distinct == self.rows

    def determines(self, key: Column, other: Column) -> bool:
        """Whether rows with the same key never differ in the other column."""
        groups = f"SELECT min({other.sql}) <> max({other.sql}) AS varies FROM {self.sql} WHERE {key.sql} NOTNULL"
        return not self.all(f"FROM ({groups} GROUP BY {key.sql}) WHERE varies LIMIT 1")

    def keep_as_code(self, column: Column) -> None:
        self.options = self.options.model_copy(update={"types": {column.name: "code", **self.options.types}})

    def measure_up(self, read: list[typed.Column]) -> None:
        """`read` says how the columns of a CSV file or a sheet were typed."""
        by_name = {column.name: column for column in read}
        [self.rows] = self.one("count(*)")
        described = self.all(f"DESCRIBE {self.sql}")
        self.columns = [self._column(name, sql_type, by_name.get(name)) for name, sql_type, *_ in described]

    def _column(self, name: str, sql_type: str, read: typed.Column | None) -> Column:
        cell = quoted(name)
        kind: typed.Kind = "number" if _NUMBER_TYPE.fullmatch(sql_type) else "text"
        kind = "date" if _DATE_TYPE.fullmatch(sql_type) else kind
        filled, distinct, length = self.one(
            f"count({cell})", f"count(DISTINCT {cell})", f"coalesce(avg(length({cell}::VARCHAR)), 0)"
        )
        signs, unreadable = read.signs if read else (), str(read.doubt()) if read and read.doubt else None
        column = Column(name, Header.of(name), kind, sql_type, filled, distinct, length, signs, unreadable)
        if kind != "number" or not filled:
            return column
        value = f"(CASE WHEN abs({cell}::DOUBLE) < 1e150 THEN {cell}::DOUBLE END)"
        spread = f"stddev_pop({value}) / greatest(abs(avg({value})), 1e-9)"
        found = self.one(f"min({value})", f"max({value})", spread, f"bool_and({value} = round({value}))")
        low, high, variation, is_whole = (each or 0 for each in found)
        return replace(column, low=low, high=high, variation=variation, is_whole=bool(is_whole))
