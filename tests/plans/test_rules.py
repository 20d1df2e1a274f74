"""The rules for empty rows, shares, levels and large tables, on figures that can be checked by eye."""

import asyncio
from datetime import date

import pytest
from pytest import approx

from postroom.schemas import plan
from postroom.schemas.plan import (
    All,
    Along,
    Arith,
    Change,
    Measure,
    Names,
    Number,
    Over,
    Scope,
    Share,
    Show,
    Top,
    Where,
    Within,
)
from postroom.schemas.query import Period
from tests.plans.company import Company, months

REGISTRY = """
version: 1
name: Bakery
calendar: {today: 2024-09-10, fiscal_year_starts: 3}
teams: {sales: {members: [ana]}}
connections: {till: {engine: duckdb, files: {till: till.csv}}}
tables:
  till:
    connection: till
    owner: sales
    time: day
    dimensions: {cake: cake, range: range, receipt: receipt}
    records: {noun: receipt, key: receipt}
measures:
  takings: {table: till, sql: sum(takings), unit: EUR}
  cost: {table: till, sql: sum(cost), unit: EUR}
  large_orders: {table: till, sql: count(*), where: takings > 100}
  trays: {table: till, sql: sum(trays), unit: trays, over_time: last}
  tips: {table: till, sql: sum(tip), unit: EUR}
"""
TILL = [
    ("2024-01-01", "Scone", "Plain", 30, 10, 5, 0.1),
    ("2024-01-15", "Bun", "Plain", 60, 10, 4, 0.2),
    ("2024-01-31", "Torte", "Fancy", 120, 50, 3, -0.3),
    ("2024-02-10", "Scone", "Plain", 40, 10, 2, 7),
    ("2024-02-29", "Torte", "Fancy", 80, 90, 1, 0),
    ("2024-05-31", "Scone", "Plain", 20, 10, 6, 0),
    (None, "Bun", "Plain", 1000, 0, 0, 0),
]
TAKINGS, COST, TRAYS = Measure("takings"), Measure("cost"), Measure("trays")
CAKES, MONTHS, CLIENTS, PAGES = All(("cake",)), All(("month",)), All(("client",)), All(("page",))
JANUARY, FEBRUARY = Scope(period=months(1)), Scope(period=months(2))


@pytest.fixture(scope="module")
def bakery(tmp_path_factory):
    columns = "receipt", "day", "cake", "range", "takings", "cost", "trays", "tip"
    till = [dict(zip(columns, (f"R{number}", *row), strict=True)) for number, row in enumerate(TILL)]
    started = asyncio.run(Company(tmp_path_factory.mktemp("bakery"), REGISTRY, {"till": till}).start())
    yield started
    started.close()


def only(axis, *names, period=None):
    return Scope(keep=(Names(axis, names),), period=period)


def where(rows, left, comparator, right):
    return Where(rows, plan.Test(left, comparator, Number(right) if isinstance(right, int) else right))


@pytest.mark.parametrize(
    ("figure", "scope", "expected"),
    [
        pytest.param(Over("mean", MONTHS, TAKINGS), Scope(), 350 / 5, id="empty months count"),
        pytest.param(Over("mean", MONTHS, TAKINGS), Scope(period=months(1, 9)), 350 / 5, id="not beyond the data"),
        pytest.param(Over("mean", MONTHS, Arith("-", TAKINGS, COST)), Scope(), 170 / 5, id="for a difference too"),
        pytest.param(Over("mean", MONTHS, Along("change", TAKINGS)), Scope(), -190 / 4, id="and for a change"),
        pytest.param(Over("mean", CAKES, TAKINGS), FEBRUARY, 120 / 2, id="a name with no records does not"),
        pytest.param(Over("mean", CAKES, TRAYS), FEBRUARY, 3 / 2, id="a level with no records is missing"),
        pytest.param(
            Over("mean", All(("day",)), Within(only("date:weekday", "Monday"), TAKINGS)),
            JANUARY,
            90 / 5,
            id="a Tuesday is no Monday without takings",
        ),
    ],
)
async def test_what_an_average_counts(bakery, figure, scope, expected):
    assert await bakery.rows(Show((figure,), scope)) == {(): [approx(expected)]}


@pytest.mark.parametrize(
    ("figure", "fall"),
    [(TAKINGS, -60), (Arith("+", TAKINGS, COST), -70), (Over("mean", All(("day",)), TAKINGS), -60 / 31)],
    ids=["a sum", "two sums", "a daily average"],
)
async def test_a_row_that_fell_to_nothing_takes_its_place_in_a_ranking(bakery, figure, fall):
    change = Change(figure, JANUARY)

    assert await bakery.rows(Show((change,), FEBRUARY, Top(CAKES, change, "low", 1))) == {("Bun",): [approx(fall)]}


async def test_an_empty_month_is_below_average(bakery):
    rows = await bakery.rows(Show((TAKINGS,), rows=where(MONTHS, TAKINGS, "<", Over("mean", MONTHS, TAKINGS))))

    assert rows == {("2024-03-01",): [0], ("2024-04-01",): [0], ("2024-05-01",): [20]}


@pytest.mark.parametrize(
    ("axis", "scope", "expected"),
    [
        pytest.param("cake", FEBRUARY, ["Scone", "Bun"], id="a name with no records is under any bar"),
        pytest.param("cake", only("range", "Fancy", period=months(2)), [], id="but only in its own range"),
        pytest.param("receipt", FEBRUARY, ["R3"], id="and another month's receipt is not"),
    ],
)
async def test_which_names_are_under_a_threshold(bakery, axis, scope, expected):
    rows = await bakery.rows(Show((TAKINGS,), scope, where(All((axis,)), TAKINGS, "<", 50)))

    assert [name for (name,) in rows] == expected


async def test_a_rare_measure_does_not_hide_the_names_that_never_had_it(bakery):
    large = Measure("large_orders")

    rows = await bakery.rows(Show((large,), only("range", "Plain", period=months(1)), where(CAKES, large, "=", 0)))

    assert rows == {("Bun",): [0], ("Scone",): [0]}


async def test_a_count_of_rows_before_the_data_starts_is_no_base_for_a_rise(bakery):
    before = Scope(period=Period(start=date(2023, 12, 1), end=date(2024, 1, 1)))

    assert await bakery.rows(Show((Change(Over("count", CAKES, TAKINGS), before),), JANUARY)) == {(): [None]}


async def test_records_with_no_date_are_in_no_running_total(bakery):
    rows = await bakery.rows(Show((Along("running", TAKINGS),), rows=MONTHS))

    assert [total for [total] in rows.values() if total] == [210, 330, 330, 330, 350]


async def test_fiscal_years_start_in_the_registrys_month(bakery):
    rows = await bakery.rows(Show((TAKINGS,), Scope(period=months(1, 5)), All(("date:fiscal_year",))))

    assert rows == {("2023-03-01",): [330], ("2024-03-01",): [20]}


async def test_a_base_that_is_zero_but_for_residue_has_no_change_in_percent(bakery):
    changes = Change(Measure("tips"), JANUARY), Change(Measure("tips"), JANUARY, relative=True)

    assert await bakery.rows(Show(changes, FEBRUARY)) == {(): [approx(7), None]}


@pytest.mark.parametrize(
    ("figure", "scope", "why"),
    [
        (Measure("tips"), JANUARY, "the whole of tips is zero"),
        (Arith("-", COST, TAKINGS), JANUARY, "the whole of cost minus takings is negative"),
        (Arith("-", TAKINGS, COST), FEBRUARY, "some of the figures for takings minus cost are negative"),
        (TRAYS, JANUARY, "the rows of trays were last counted on different days"),
    ],
)
@pytest.mark.parametrize("rows", [CAKES, Top(CAKES, COST, "low", 1)], ids=["all rows", "one row"])
async def test_some_wholes_have_no_shares_and_the_answer_says_why(bakery, figure, scope, why, rows):
    answer = await bakery.answer(Show((Share(figure, across=("cake",)),), scope, rows))

    assert [fact for fact in answer.facts if fact.kind == "share"] == []
    assert why in answer.text


async def test_the_whole_of_a_share_keeps_the_tables_own_filter(bakery):
    show = Show((Share(TAKINGS, across=("cake",)),), only("cake", "Bun", "Scone", period=months(1)), CAKES)

    assert await bakery.rows(show) == {("Bun",): [approx(60 / 90)], ("Scone",): [approx(30 / 90)]}


async def test_a_level_has_a_total_only_where_its_rows_agree_with_it(bakery):
    columns = Within(Scope(period=months(5)), TRAYS), Within(JANUARY, TRAYS)

    [result] = (await bakery.analyse(Show(columns, rows=CAKES))).results

    assert [total.at(()).value for total in result.table.totals] == [6]


async def test_two_picked_sets_of_one_dimension_both_apply(bakery):
    scope = Scope(period=months(1), among=(Top(CAKES, TAKINGS, "high", 2), Top(CAKES, TAKINGS, "low", 2)))

    assert await bakery.rows(Show((TAKINGS,), scope, CAKES)) == {("Bun",): [60]}


async def test_a_loss_far_down_the_ranking_leaves_the_winners_no_shares(company):
    balance = Measure("balance")

    rows = await company.rows(Show((Share(balance, across=("client",)),), rows=Top(CLIENTS, balance, "high", 1)))

    assert rows == {("Client 1200",): [None]}


async def test_an_average_takes_all_rows_though_another_table_needs_only_the_first_thousand(company):
    points = Measure("points")
    is_small = plan.Test(Over("mean", CLIENTS, points), "<", Number(601))

    [_, result] = (await company.analyse(Show((points,), rows=CLIENTS), Show((points,), whether=is_small))).results

    assert result.sides[0].at(()).value == 600.5


async def test_a_column_with_too_many_rows_is_asked_for_again_for_the_winners(company):
    likes = Within(Scope(drop=(Names("page", ("Page 0",)),)), Measure("likes"))

    rows = await company.rows(Show((likes,), rows=Top(PAGES, Measure("hits"), "high", 2)))

    assert rows == {("Page 10001",): [5], ("Page 10000",): [4]}


async def test_a_share_is_never_taken_of_the_winners_alone(company):
    share = Share(Measure("hits"), Scope(drop=(Names("page", ("Page 0",)),)), ("page",))

    answer = await company.answer(Show((share,), rows=Top(PAGES, Measure("hits"), "high", 2)))

    assert [fact for fact in answer.facts if fact.kind == "share" and fact.by] == []
    assert "too many rows by page" in answer.text
