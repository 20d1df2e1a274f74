"""Parts of the date, single records and their fields, with the same right figures on every engine."""

import time
from collections import Counter
from datetime import date
from decimal import Decimal

import pytest

from postroom.schemas.axes import CYCLES
from postroom.schemas.query import Query
from postroom.services.specialists.sql import SqlSpecialist
from postroom.warehouse.access import Warehouse
from postroom.warehouse.checking import data_problems
from postroom.warehouse.compile import Compiler
from postroom.warehouse.engine import Statement
from postroom.warehouse.readable import readable_sql
from tests.warehouse.parcels import MEASURES, NET, RECORD, ROWS, SCOPES, TABLE, TABLES, measures_for, reckoned, where
from tests.warehouse.shop import figures, reply_to, shop

OTHER_ENGINES = ["postgres", "bigquery", "databricks"]


@pytest.fixture(
    scope="module", params=["duckdb", *(pytest.param(name, marks=pytest.mark.system) for name in OTHER_ENGINES)]
)
def connection(request):
    return request.getfixturevalue(f"on_{request.param}")


@pytest.fixture(scope="module")
def registry(connection):
    return shop(connection, TABLES, **MEASURES)


@pytest.fixture(scope="module")
def specialist(registry):
    specialist = SqlSpecialist(registry, "shop", time.time)
    yield specialist
    specialist.close()


@pytest.fixture(scope="module")
def pasted(registry):
    """Runs SQL as an analyst would, and gives each row's keys, as text, to its figure."""
    warehouse = Warehouse(registry, ["parcels"])

    def text(key):
        if isinstance(key, int | float | Decimal):
            return f"{(Decimal(str(key)) + 0).normalize():f}"
        return key.isoformat() if isinstance(key, date) else key

    def pasted(sql):
        rows = warehouse.run("parcels", Statement(sql))
        return {tuple(map(text, keys)): float(figure) for *keys, figure in rows if figure is not None}

    yield pasted
    warehouse.close()


def found(reply, name, kind="value"):
    assert reply.failure is None
    facts = [fact for fact in reply.facts if (fact.measure, fact.kind) == (name, kind)]
    rows = {tuple(fact.by.values()): fact.value for fact in facts}
    assert len(rows) == len(facts)
    return rows


@pytest.mark.parametrize("scope", SCOPES)
async def test_figures_totals_and_readable_sql_agree_with_plain_python(registry, specialist, pasted, scope):
    query = Query(measures=[], **SCOPES[scope])
    reply = await reply_to(specialist, *measures_for(query), **SCOPES[scope])
    assert reply.queries[0].model_copy(update={"measures": [], "total_rows": None}) == query
    assert reply.facts or scope == "no such week"
    for name in measures_for(query):
        assert found(reply, name) == pytest.approx(reckoned(name, query)), name
        if query.by:
            assert found(reply, name, "total") == pytest.approx(reckoned(name, query.model_copy(update={"by": []})))
        sql = readable_sql(registry, query.model_copy(update={"measures": [name]}))
        assert "\n" not in sql
        assert pasted(sql) == pytest.approx(found(reply, name)), sql


async def test_cycles_and_bands_come_in_their_own_order(specialist):
    for axis, values in [*CYCLES.items(), (f"{NET}/5", ("-15", "-10", "-5", "0", "5"))]:
        keys = [key for key, _ in figures(await reply_to(specialist, "items", by=[axis]))]
        assert len(keys) > 1
        assert keys == [value for value in values if value in keys]


@pytest.mark.parametrize("per", ["date:weekday", "date:fiscal_year", f"{NET}/5"])
async def test_the_top_record_in_each_group(specialist, per):
    top = {"per": per, "limit": 1, "order": {"measure": "items", "direction": "desc"}}
    best = {}
    rows = reckoned("items", Query(measures=[], by=[per, RECORD]))
    for (group, record), items in sorted(rows.items(), key=lambda row: (-row[1], row[0][1])):
        best.setdefault(group, (group, record, items))
    assert set(figures(await reply_to(specialist, "items", by=[per, RECORD], **top))) == set(best.values())


async def test_a_row_number_means_one_record_in_every_query(registry, specialist, pasted):
    scope = {"by": ["record:keyless."]}
    every = found(await reply_to(specialist, "max:keyless.net", **scope), "max:keyless.net")
    assert set(every) == {(str(number + 1),) for number in range(len(ROWS))}
    assert Counter(round(net, 6) for net in every.values()) == Counter(float(r["price"] - r["cost"]) for r in ROWS)
    scope |= where("net", "<", 0, "keyless")
    losses = found(await reply_to(specialist, "max:keyless.net", **scope), "max:keyless.net")
    assert losses == {number: net for number, net in every.items() if net < 0}
    assert pasted(readable_sql(registry, Query(measures=["max:keyless.net"], **scope))) == pytest.approx(losses)


async def test_a_median_of_decimals_keeps_its_last_half(specialist):
    reply = await reply_to(specialist, "median:parcels.weight", filters={RECORD: list(two_lightest())})
    assert [(fact.value, fact.unit) for fact in reply.facts] == [(0.015, "kg")]


def two_lightest():
    for weight in ("0.01", "0.02"):
        yield next(row["code"] for row in ROWS if row["code"] and row["weight"] == Decimal(weight))


async def test_hours_are_listed_only_where_there_are_times_of_day(specialist_for, connection):
    moment = "datetime" if connection["engine"] == "bigquery" else "timestamp"
    zoned = "timestamptz" if connection["engine"] in ("duckdb", "postgres") else "timestamp"
    midnights = f"select cast(arrived as {moment}) as t from parcels"
    tables = {
        "dates": {"sql": "select arrived as t from parcels"},
        "midnights": {"sql": midnights},
        "one_time": {"sql": f"{midnights} union all select cast('2025-02-10 09:00:00' as {moment})"},
    }
    if connection["engine"] != "databricks":  # Its stand-in returns no time zones.
        tables["utc_midnights"] = {"sql": f"select cast('2025-02-10 00:00:00+00' as {zoned}) as t"}
    registry = shop(connection, {name: table | {"time": "t"} for name, table in tables.items()})
    listed = {chunk.table: set(chunk.features) for chunk in await specialist_for(registry).catalog()}
    assert {table for table, features in listed.items() if "hours" in features} == {"sales", "stock", "one_time"}
    assert all(features >= {"date_parts", "records"} for features in listed.values())


async def test_a_measure_whose_own_dates_have_no_hours_is_not_put_at_midnight(specialist):
    reply = await reply_to(specialist, "items", "arrived", by=["date:hour"])
    assert (reply.facts, reply.failure) == ([], "The data for arrived has dates but no times of day.")


def test_values_are_bound(registry):
    filters = {RECORD: ["P77"], NET: ["71.5"], "month": ["2031-01-01"], "date:hour": ["kumquat"]}
    statement = Compiler(registry, "parcels").figures(
        Query(measures=["items"], filters=filters, **where("net", ">", 63))
    )
    assert statement.values == ("P77", 71.5, date(2031, 1, 1), "kumquat", pytest.approx(63))
    assert not any(value in statement.sql for value in ("P77", "71.5", "2031", "kumquat", "63"))


def test_check_finds_each_bad_key_and_field(connection):
    fields = {"total": "sum(items)", "place": "row_number() over (order by items)", "one": "1", "typo": "itms"}
    fields |= {"word": "region", "day": "arrived", "sound": "items / boxes -- in each"}
    records = {"noun": "parcel", "key": "boxes", "fields": {name: {"sql": sql} for name, sql in fields.items()}}
    tables = TABLES | {
        "bad": TABLE | {"sql": "select * from parcels", "records": records},
        "lost": {"sql": "select * from parcels", "records": {"noun": "parcel", "key": "cod"}},
    }
    expected = {
        "bad.records.key": "is not unique",
        "bad.records.fields.total.sql": "is an aggregate",
        "bad.records.fields.place.sql": "is an aggregate",
        "bad.records.fields.one.sql": "names no column",
        "bad.records.fields.typo.sql": "itms",
        "bad.records.fields.word.sql": "is not a number",
        "bad.records.fields.day.sql": "is not a number",
        "lost.records.key": "cod",
    }
    problems = {".".join(each.at[1:]): each.message for each in data_problems(shop(connection, tables), None)}
    assert problems.keys() == expected.keys()
    assert [at for at, words in expected.items() if words not in problems[at]] == []
    assert "not a number" not in problems["bad.records.fields.typo.sql"]
