"""A small shop whose rows sit on every edge that engines disagree about. Its SQL is valid in all four dialects."""

import time
from datetime import date

import duckdb

from postroom.schemas.answer import Route
from postroom.schemas.query import Query
from postroom.schemas.registry import Registry
from postroom.schemas.task import Task
from tests.warehouse import parcels

DATA = r"""
create table sales (
    sold timestamptz, shipped date, region text, product text, status text,
    order_id integer, amount decimal(12, 2), clicks integer, views integer
);
insert into sales values
    ('2024-12-29 12:00-05', '2025-01-02', 'North', 'tea',        'paid',     1, 100.00,  1,   10),
    ('2024-12-30 00:30-05', '2025-01-02', 'North', 'jam',        'paid',     1,  50.10, 10, 1000),
    ('2025-02-01 09:00-05', null,         'South', 'tea',        'refunded', 2,  30.00,  0,    0),
    ('2025-03-31 18:00-04', '2025-04-03', 'South', 'jam',        'paid',     3, 200.00,  2,   40),
    ('2025-04-01 02:30+00', '2025-04-03', 'GB',    'Zest',       'paid',     4,  20.20,  3,   50),
    ('2025-04-01 00:00-04', '2025-04-05', 'UK',    'apple',      'paid',     5,  20.20,  4,  100),
    ('2025-05-10 10:00-04', '2025-05-11', null,    '5% O''Neil?', 'paid',    6,   7.00,  0,    0),
    (null,                  null,         '',      'rye',        'paid',     7,   null,  0,    0);

create table stock (counted timestamp, region text, units integer);
insert into stock values
    ('2025-03-01 06:00', 'North', 10), ('2025-03-01 06:00', 'South', 1),
    ('2025-03-15 06:00', 'North', 20), ('2025-03-15 06:00', 'South', 2),
    ('2025-03-31 23:30', 'North', 60), ('2025-03-31 23:30', 'South', 6),
    ('2025-04-01 00:30', 'North', 70), ('2025-04-01 00:30', 'gb', 7);

create table tickets as select n as code, 0.1::float8 as fee from generate_series(1, 1200) as numbers(n);
"""
DATA += parcels.DATA

MEASURES = {
    "revenue": {"table": "sales", "sql": "sum(amount)", "unit": "USD", "published_formula": True},
    "orders": {"table": "sales", "sql": "count(distinct order_id)"},
    "click_rate": {"table": "sales", "sql": "sum(clicks) / sum(views)", "unit": "percent"},
    "refunds": {"table": "sales", "sql": "sum(amount)", "where": "status like 'ref%' or status = 'void'"},
    "shipped_value": {"table": "sales", "sql": "sum(amount)", "time": "shipped"},
    "margin": {"table": "sales", "sql": "sum(amount) * 0.3", "visible_to": []},
    "closing": {"table": "stock", "sql": "sum(units)", "over_time": "last"},
    "opening": {"table": "stock", "sql": "sum(units)", "over_time": "first"},
    "typical": {"table": "stock", "sql": "sum(units)", "over_time": "average"},
    "fees": {"table": "tickets", "sql": "sum(fee)"},
}


def shop(connection, tables=(), **measures):
    """The shop's registry on a connection, with any further tables and measures."""
    sales = {"time": "sold", "dimensions": {"region": "region", "product": "product"}, "shared_with": ["depot"]}
    stock = {"time": "counted", "dimensions": {"region": "region"}, "sql": "select * from stock -- daily counts"}
    tables = {"sales": sales, "stock": stock, "tickets": {"dimensions": {"code": "code"}}, **dict(tables)}
    return Registry(
        version=1,
        name="Shop",
        calendar={"timezone": "America/New_York", "fiscal_year_starts": 2},
        teams={"shop": {"members": ["ana", "bo"]}, "depot": {"members": ["cy"]}},
        connections={"main": connection},
        tables={name: {"connection": "main", "owner": "shop", **table} for name, table in tables.items()},
        dimensions={"region": {"aliases": {"UK": ["GB", "Britain"]}}},
        measures=MEASURES | measures,
    )


def rows(columns, *values):
    """A SELECT of these rows."""

    def cell(value):
        return "null" if value is None else f"date '{value}'" if isinstance(value, date) else repr(value)

    selects = (", ".join(map("{} as {}".format, map(cell, row), columns.split())) for row in values)
    return " union all ".join(f"select {each}" for each in selects)


def write_database(path):
    with duckdb.connect(path) as database:
        database.execute(DATA)
    return path


def task(*measures, team="shop", home="shop", user="ana", seconds=30, **scope):
    return Task(
        token="t",
        team=team,
        user=user,
        home_team=home,
        queries=[Query(measures=list(measures), **scope)],
        today=date(2025, 6, 1),
        deadline=time.time() + seconds,
        route=Route(label="local", reason=""),
    )


async def reply_to(specialist, *measures, **options):
    [reply] = await specialist(task(*measures, **options))
    return reply


def figures(reply, kind="value"):
    """Each fact's keys and then its value."""
    assert reply.failure is None
    return [(*fact.by.values(), fact.value) for fact in reply.facts if fact.kind == kind]
