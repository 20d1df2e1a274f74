"""Seeded sales with one planted cause, or none. Each trial is two months of records, made in DuckDB.

Every dimension's sizes are skewed as by Zipf's law, and amounts are log-normal. Stores lie within regions and products
within categories, and the channel follows the segment in seven records of ten. Every name also drifts a little.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from zlib import crc32

from duckdb import DuckDBPyConnection

NAMES = {"region": 5, "store": 40, "category": 8, "product": 1000, "segment": 4, "channel": 4, "payment": 3, "plan": 2}
Row = dict[str, str]


@dataclass(frozen=True)
class Cause:
    """What happens in the second month."""

    rows: list[Row] = field(default_factory=list)
    """None for a trial with no cause."""
    volume: float = 1
    """The factor on those rows' number of records. Infinity makes them new."""
    rate: float = 1
    """The factor on their chance of a sale."""
    trend: float = 1
    """The factor on everything that is measured."""


def fill(database: DuckDBPyConnection, seed: int, records: int, *, days: int = 30, drift: float = 0.015) -> None:
    """Makes the table `drawn`, from which `plant` keeps about so many records for each of two months."""

    def uniform(number: str, salt: str) -> str:
        start = crc32(f"{seed} {salt}".encode()) << 24
        return f"(((hash({start} + {number}) >> 32)::double + 0.5) / {2**32})"

    def own(salt: str) -> str:
        return uniform("n", salt)

    def normal(draw: Callable[[str], str], salt: str) -> str:
        return f"(sqrt(-2 * ln({draw(f'{salt}1')})) * cos(2 * pi() * {draw(f'{salt}2')}))"

    def zipf(name: str) -> str:
        return f"floor(pow({NAMES[name] + 1}, {own(name)}))::int"

    def of_name(name: str) -> Callable[[str], str]:
        return lambda salt: uniform(name, f"{name} {salt}")

    drifts = " + ".join(normal(of_name(name), "drift") for name in NAMES)
    database.execute(f"""
        create or replace temp table drawn as
        with numbered as (
            select n, {zipf("store")} as store, {zipf("product")} as product, {zipf("segment")} as segment,
                {zipf("payment")} as payment, {zipf("plan")} as plan, {zipf("channel")} as stray
            from range({4 * records}) numbers(n)
        ), nested as (
            select *, (store - 1) % {NAMES["region"]} + 1 as region,
                (product - 1) % {NAMES["category"]} + 1 as category,
                case when {own("follows")} < 0.7 then segment else stray end as channel
            from numbered
        )
        select {", ".join(f"'{name.title()} ' || {name} as {name}" for name in NAMES)}, n % 2 = 1 as is_later,
            date '2025-06-01' + (n % 2 - 1)::int * {days} + floor({own("day")} * {days})::int as day,
            round(exp(3 + 0.8 * {normal(own, "amount")}), 2) as amount,
            {own("kept")} as lot, {own("sold")} as luck, exp({drift} * ({drifts})) as drift,
            0.6 / segment as chance
        from nested
    """)


def plant(database: DuckDBPyConnection, trial: int, cause: Cause, *, is_of_rate: bool) -> None:
    """Adds the trial's records to the table `sales`. Half of those drawn are kept, so a row has room to double."""
    inside = " or ".join(map(_condition, cause.rows)) or "false"
    is_new = cause.volume == float("inf")
    volume, trend = 1 if is_new else cause.volume, f"{cause.trend} * drift"
    database.execute(f"""
        create table if not exists sales as
        select '' as trial, {", ".join(NAMES)}, day, amount, 0 as sold from drawn limit 0;
        insert into sales
        select '{trial}', {", ".join(NAMES)}, day, amount, (luck < chance * case when not is_later then 1
            else {trend if is_of_rate else 1} * case when {inside} then {cause.rate} else 1 end end)::int
        from drawn
        where lot < 0.5 * case
            when not is_later then (not ({is_new} and ({inside})))::int
            else {1 if is_of_rate else trend} * case when {inside} then {volume} else 1 end end
    """)


def pick(database: DuckDBPyConnection, random: Random, axes: list[str], least: float, most: float) -> list[Row]:
    """The rows of these dimensions that hold between the two shares of all records, shuffled."""
    found = database.execute(f"""
        select {", ".join(axes)} from drawn group by all
        having count(*) / (select count(*) from drawn) between {least} and {most} order by all
    """).fetchall()
    random.shuffle(found)
    return [dict(zip(axes, names, strict=True)) for names in found]


def _condition(row: Row) -> str:
    return "(" + " and ".join(f"{axis} = '{name}'" for axis, name in row.items()) + ")"
