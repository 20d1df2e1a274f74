"""Measures that are defined over others, asked through every service, with the same right figures on every engine."""

from datetime import date

import pytest

from postroom.registry.ownership import is_visible, may_see_records
from postroom.registry.rules import Rules
from postroom.schemas.query import Query
from postroom.schemas.registry import Registry
from postroom.warehouse.access import Warehouse
from postroom.warehouse.engine import Statement
from postroom.warehouse.readable import readable_sql
from tests.support.asking import asking, plan_for, values_in
from tests.warehouse.shop import rows

JAN, FEB, MAR, APR = (date(2025, month, 1) for month in (1, 2, 3, 4))
SALES = rows(
    "sold land buyer amount",
    *[(JAN, "NO", 1, 1), (date(2025, 1, 30), "NO", 1, 2), (date(2025, 1, 31), "SE", 2, 4), (FEB, "NO", 1, 8)],
    *[(date(2025, 2, 28), "NO", 3, 16), (date(2025, 3, 31), "SE", 2, 32)],
)
MEASURES = {
    "revenue": {"table": "sales", "sql": "sum(amount)", "unit": "EUR"},
    "buyers": {"table": "sales", "sql": "count(distinct buyer)"},
    "costs": {"table": "bills", "sql": "sum(amount)", "unit": "EUR"},
    "held": {"table": "sales", "sql": "sum(amount)", "over_time": "last"},
    "held_by_each": {"table": "sales", "sql": "sum(amount)", "over_time": "last", "as_of_each": "buyer"},
    "profit": {"derived": "revenue - costs"},
    "known_profit": {"derived": "revenue - costs", "no_rows": "unknown"},
    "margin": {"derived": "round(profit / revenue, 2)", "unit": "percent"},
    "before": {"derived": "offset(revenue, 1 month)"},
    "rise": {"derived": "revenue - before"},
    "held_before": {"derived": "offset(held, 1 month)"},
    "opening": {"derived": "at_start(revenue, quarter)"},
    "so_far": {"derived": "cumulative(revenue)"},
    "this_month": {"derived": "to_date(revenue, month, first)"},
    "active": {"derived": "rolling(buyers, 3 days)"},
}


def company(connection, **measures):
    table = {"connection": "main", "time": "sold", "dimensions": {"land": "land"}}
    bills = rows("sold land amount", (JAN, "NO", 3), (date(2025, 3, 31), "NO", 10))
    return Registry(
        version=1,
        name="Shop",
        teams={"shop": {}, "depot": {}, "own": {"specialist": "external"}} if measures else {"shop": {}, "depot": {}},
        connections={"main": connection},
        tables={
            "sales": table | {"owner": "shop", "sql": SALES, "records": {"noun": "sale"}},
            "bills": table | {"owner": "depot", "sql": bills},
        },
        measures=MEASURES | measures,
    )


def unopened(**measures):
    return company({"engine": "duckdb", "database": "unopened.duckdb"}, **measures)


FIGURES = [
    ("profit", ["land"], (), {"NO": 14, "SE": 36}),
    ("known_profit", ["land"], (), {"NO": 14}),
    ("margin", [], (), {"": 0.79}),
    ("rise", ["month"], (), {"2025-02-01": 17, "2025-03-01": 8}),
    ("rise", ["land"], (MAR, APR), {"NO": -24, "SE": 32}),
    ("before", ["day"], (date(2025, 3, 29), date(2025, 3, 31)), {"2025-03-29": 16, "2025-03-30": 16}),
    ("held_before", [], (FEB, MAR), {"": 4}),
    ("held_by_each", ["land"], (), {"NO": 24, "SE": 32}),
    ("opening", ["month"], (FEB, APR), {"2025-02-01": 7, "2025-03-01": 7}),
    ("so_far", ["month"], (FEB, APR), {"2025-02-01": 31, "2025-03-01": 63}),
    ("so_far", ["land"], (FEB, MAR), {"NO": 27, "SE": 4}),
    ("this_month", ["month"], (JAN, MAR), {"2025-01-01": 1, "2025-02-01": 8}),
    ("this_month", [], (JAN, MAR), {"": 24}),
    ("active", ["day"], (FEB, date(2025, 2, 9)), {"2025-02-01": 2, "2025-02-02": 2, "2025-02-03": 1}),
    ("active", ["land"], (), {"SE": 1}),
]


@pytest.mark.system
@pytest.mark.parametrize("engine", ["duckdb", "postgres", "bigquery", "databricks"])
async def test_figures(request, engine):
    registry = company(request.getfixturevalue(f"on_{engine}"))
    async with asking(registry, team="shop") as ask:
        for measure, by, period, expected in FIGURES:
            answer = await ask(plan=plan_for(measure, by, *period))
            assert {"".join(key): value for key, value in values_in(answer, measure).items()} == expected, measure
    warehouse = Warehouse(registry, ["sales"])
    query = Query(measures=registry.parts_of("so_far"), filters={"land": ["NO"]}, period={"start": FEB, "end": MAR})
    [(_, pasted)] = warehouse.run(
        "sales", Statement(f"select 1, postroom_figure_0 from ({readable_sql(registry, query)}) x")
    )
    warehouse.close()
    assert pasted == 27


async def test_each_part_goes_to_its_owner_and_the_answer_says_what_it_took(on_duckdb):
    async with asking(company(on_duckdb), team="shop") as ask:
        profit, rise, active = [await ask(text=text) for text in ("profit", "rise by land", "active in February 2025")]
    assert (profit.route.label, profit.route.targets) == ("mixed", ["depot", "shop"])
    assert [(profit.facts[index].measure, profit.facts[index].team) for index in profit.facts[0].of] == [
        ("revenue", "shop"),
        ("costs", "depot"),
    ]
    assert "EUR 50" in profit.text
    assert (rise.status, rise.facts) == ("cannot", [])
    assert "needs a period or a trend" in rise.text
    assert "that of the last day with data" in active.text


def test_a_measure_is_closed_if_any_that_it_is_made_of_is():
    registry = unopened(before=MEASURES["before"] | {"owner": "shop", "visible_to": []})
    assert [is_visible(registry, "rise", team) for team in ("shop", "depot")] == [True, False]
    assert not may_see_records(registry, "sales", "depot")


@pytest.mark.parametrize(
    ("formula", "unit"),
    [("rise", "EUR"), ("2 * buyers * revenue", "EUR"), ("revenue / buyers", "EUR"), ("profit / costs", "ratio")],
)
def test_its_unit_follows_from_its_parts(formula, unit):
    assert unopened(odd={"derived": "other"}, other={"derived": formula}).measures["odd"].unit == unit


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("revenu - costs", "unknown measure revenu. Did you mean revenue?"),
        ("revenue -", "ends where a measure or a number should be"),
        ("revenue costs", 'has "costs" where an operator should be'),
        ("sum(revenue)", "unknown function sum"),
        ("nullif(revenue)", "too few arguments"),
        ("offset(revenue, 1 fortnight)", "day, week, month, quarter or year"),
        ("1 + 1", "at least one measure"),
        ("odd + 1", "goes round in a circle: odd needs odd"),
        ("(" * 199 + "revenue" + ")" * 199, "nested too deeply"),
        ("revenue - dollars", "adds or subtracts EUR and USD"),
        ("rolling(held, 7 days)", "is a level"),
        ("cumulative(before)", "Put the window inside"),
        ("offset(dollars, 1 day)", "the stock specialist"),
    ],
)
def test_a_fault_in_a_formula_is_one_problem(formula, message):
    [problem] = Rules(unopened(odd={"derived": formula}, dollars={"owner": "own", "unit": "USD"})).problems()
    assert problem.at == ("measures", "odd", "derived")
    assert message in problem.message
