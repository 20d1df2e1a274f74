"""What keeps the number of statements down: grouping sets, shared runs and the cache. None may change a figure."""

import asyncio
import time

import pytest

from postroom.schemas.query import Query
from postroom.services.specialists.sharing import SharedRuns
from postroom.warehouse.access import Warehouse
from postroom.warehouse.engine import TimedOut
from tests.warehouse.shop import figures, reply_to, shop, task

ENGINES = ["duckdb", *(pytest.param(each, marks=pytest.mark.system) for each in ("postgres", "bigquery", "databricks"))]
SCOPES = [
    {"measures": ["revenue", "orders", "click_rate", "refunds", "weight:click_rate"]},
    {"measures": ["shipped_value", "revenue"], "period": {"start": "2025-01-01", "end": "2025-04-01"}},
    {"measures": ["orders"], "order": {"measure": "revenue", "direction": "asc"}, "limit": 2},
    {"measures": ["revenue"], "filters": {"region": ["UK", "North"]}, "exclude": {"product": ["jam"]}},
    {"measures": ["orders"], "period": {"start": "2020-01-01", "end": "2020-02-01"}},
]


@pytest.fixture
def statements(monkeypatch):
    """Those that reach the warehouse for an asker."""
    seen, run_for = [], Warehouse.run_for

    def noted(self, user, table, statement, seconds):
        seen.append(statement.sql)
        return run_for(self, user, table, statement, seconds)

    monkeypatch.setattr(Warehouse, "run_for", noted)
    return seen


async def replied(specialist, *queries):
    [reply] = await specialist(task().model_copy(update={"queries": list(queries)}))
    assert reply.failure is None
    return reply


@pytest.mark.parametrize("engine", ENGINES)
async def test_one_scan_gives_what_a_query_for_each_dimension_would(request, specialist_for, statements, engine):
    specialist = specialist_for(shop(request.getfixturevalue(f"on_{engine}")))
    for scope in SCOPES:
        queries = [Query(**scope, by=[axis]) for axis in ("region", "product")]
        statements.clear()
        together = await replied(specialist, *queries)
        assert ["GROUPING SETS" in sql for sql in statements] == [True]

        for index, query in enumerate(queries):
            alone = await replied(specialist, query)
            assert together.queries[index] == alone.queries[0]
            assert [
                fact.model_copy(update={"query": 0}) for fact in together.facts if fact.query == index
            ] == alone.facts


async def test_two_dimensions_that_are_one_column_keep_their_own_rows(specialist_for, on_duckdb):
    twins = {"sales": {"dimensions": {"product": "product", "item": "product", "region": "region"}}}
    specialist = specialist_for(shop(on_duckdb, twins))

    reply = await replied(specialist, *(Query(measures=["orders"], by=[axis]) for axis in twins["sales"]["dimensions"]))

    assert [query.total_rows for query in reply.queries] == [6, 6, 4]


async def test_the_weight_of_a_rate_is_its_denominator(specialist_for, on_duckdb):
    scaled = {"table": "sales", "sql": "100.0 * sum(clicks) / nullif(sum(views), 0)"}
    specialist = specialist_for(shop(on_duckdb, scaled=scaled, mean={"table": "sales", "sql": "avg(amount)"}))

    assert figures(await reply_to(specialist, "weight:scaled", "weight:mean")) == [(1200,), (7,)]


async def test_identical_queries_in_flight_share_one_run_and_later_ones_do_not(specialist_for, on_duckdb, statements):
    specialist = specialist_for(shop(on_duckdb, slow={"table": "sales", "sql": "sum(amount) + max(sleep_ms(40)::int)"}))

    await asyncio.gather(*(reply_to(specialist, "slow", user=user) for user in ("ana", "bo", "ana")))
    assert len(statements) == 1
    await reply_to(specialist, "slow")
    assert len(statements) == 2


async def test_a_result_is_kept_for_the_time_set(specialist_for, on_duckdb, statements):
    now = [time.time()]
    specialist = specialist_for(shop(on_duckdb | {"cache_s": 10}), clock=lambda: now[0])
    runs = []

    for seconds, region in [(0, "North"), (9, "North"), (0, "South"), (2, "North")]:
        now[0] += seconds
        reply = await reply_to(specialist, "revenue", filters={"region": [region]})
        runs.append((len(statements), *figures(reply)[0]))

    assert runs == [(1, 150.1), (1, 150.1), (2, 230), (3, 150.1)]


async def test_a_file_that_changed_is_not_answered_from_the_cache(specialist_for, tmp_path):
    file = tmp_path / "tickets.csv"
    registry = shop({"engine": "duckdb", "files": {"tickets": str(file)}, "cache_s": 600})
    only = {"tables": {"tickets": registry.tables["tickets"]}, "measures": {"fees": registry.measures["fees"]}}
    specialist = specialist_for(type(registry)(**dict(registry) | only))

    for fee in (1, 25):
        file.write_text(f"code,fee\na,{fee}\n")
        await specialist.catalog()
        assert figures(await reply_to(specialist, "fees")) == [(fee,)]


async def test_a_run_that_was_stopped_at_one_asker_s_deadline_is_made_again_for_another():
    now = [0]
    shared = SharedRuns(0, lambda: now[0])

    async def stopped():
        now[0] = 5
        raise TimedOut

    async def finished():
        return [(1,)]

    asked = shared.rows("same", 5, stopped), shared.rows("same", 60, finished)
    first, second = await asyncio.gather(*asked, return_exceptions=True)

    assert (type(first), second) == (TimedOut, [(1,)])
