"""Plans that are refused, and the words that the asker gets."""

from datetime import date

import pytest

from postroom.plans.check import Unsound, check_from_caller, gap
from postroom.schemas import plan
from postroom.schemas.plan import (
    All,
    Along,
    Arith,
    Change,
    Field,
    Measure,
    Names,
    Number,
    Over,
    Scope,
    Share,
    Show,
    Top,
    Where,
)
from postroom.schemas.query import Period, Query
from tests.plans.company import months

REVENUE, MARGIN, STOCK, BUYERS = map(Measure, ["revenue", "margin", "stock", "buyers"])
STORES, MONTHS = All(("store",)), All(("month",))


def figure(expr, rows=None):
    return Show((expr,), rows=rows)


def scoped(**fields):
    return Show((REVENUE,), Scope(**fields))


def nested(depth):
    return Scope(among=(Top(STORES, plan.Within(nested(depth - 1), REVENUE), limit=1),)) if depth else Scope()


REFUSED = [
    (Show(()), "from 1 to 20 columns"),
    (figure(Measure("luck")), 'no measure "luck"'),
    (figure(Measure("max:sales.amount")), "no measure"),
    (figure(Field("max", "parcels", "freight")), "no measure"),
    (figure(Number(1)), "needs a measure"),
    (figure(REVENUE, All(("colour",))), 'no dimension "colour"'),
    (figure(REVENUE, All(("record:parcels.",))), "no field"),
    (figure(REVENUE, All(("store", "store"))), "different dimensions"),
    (figure(REVENUE, All(("week", "month"))), "one unit of time"),
    (scoped(keep=(Names("store", ("Oak",)),)), 'no store "Oak"'),
    (scoped(keep=(Names("store", ()),)), "from 1 to 1,000 names"),
    (scoped(keep=(Names("store", ("Elm",)), Names("store", ("Dune",)))), "each dimension once"),
    (scoped(keep=(Names("month", ("2024-02-02",)),)), "no month"),
    (scoped(keep=(Names("date:weekday", ("Funday",)),)), "Funday"),
    (scoped(keep=(Names("record:sales.amount", ("many",)),)), "many"),
    (scoped(period=Period(start=date(2024, 3, 1), end=date(2024, 3, 1))), "ends after it starts"),
    (scoped(among=(STORES,)), "need a figure to be picked by"),
    (scoped(among=(Top(All(("store", "product")), REVENUE, limit=1),)), "not pairs"),
    (Show((REVENUE,), nested(4)), "more than 3 steps"),
    (figure(REVENUE, Top(STORES, REVENUE, limit=0)), "from 1 to 10,000 rows"),
    (figure(REVENUE, Top(STORES, REVENUE, skip=1)), "A place in a ranking"),
    (figure(REVENUE, Top(STORES, REVENUE, limit=1, per="store")), "needs two dimensions"),
    (figure(REVENUE, Where(STORES, plan.Test(REVENUE, ">", MARGIN))), "cannot be compared"),
    (figure(Arith("+", REVENUE, STOCK)), "cannot be added or subtracted"),
    (figure(Arith("-", REVENUE, REVENUE)), "Both sides"),
    (figure(Change(REVENUE, Scope())), "Both sides"),
    (figure(Share(REVENUE, across=("product",)), STORES), "dimensions of its own rows"),
    (figure(Over("sum", STORES, MARGIN)), "cannot be added up"),
    (figure(Over("sum", STORES, BUYERS)), "cannot be added up"),
    (figure(Over("sum", MONTHS, STOCK)), "cannot be added up"),
    (figure(Over("overall", Top(STORES, REVENUE, limit=1), REVENUE)), "for all rows"),
    (figure(Along("running", REVENUE), STORES), "needs a trend"),
    (figure(Along("running", STOCK), MONTHS), "no running total"),
    (figure(Along("running", BUYERS), MONTHS), "no running total"),
    (figure(Along("running", Over("count", STORES, REVENUE)), MONTHS), "no running total"),
    (figure(Along("rolling", REVENUE, 367), MONTHS), "from 1 to 366"),
    (figure(Along("rolling", Along("rolling", REVENUE, 2), 2), MONTHS), "not smoothed"),
    (figure(Along("rolling", Change(REVENUE, Scope(period=months(1))), 2), MONTHS), "depends on the whole period"),
    (figure(Along("rolling", Share(REVENUE, across=("month",)), 2), MONTHS), "depends on the whole period"),
]


@pytest.mark.parametrize(("show", "why"), REFUSED, ids=[why for _, why in REFUSED])
def test_an_unsound_table_is_refused_with_the_reason(company, show, why):
    with pytest.raises(Unsound, match=why):
        company.check(show)


def test_a_plan_has_at_most_twelve_tables(company):
    company.check(*[figure(REVENUE)] * 12)

    with pytest.raises(Unsound, match="more than 12"):
        company.check(*[figure(REVENUE)] * 13)


@pytest.mark.parametrize("name", ["wages", "luck"])
def test_a_caller_cannot_tell_a_closed_measure_from_one_that_does_not_exist(company, name):
    with pytest.raises(Unsound) as refusal:
        check_from_caller((figure(Measure(name)),), company.registry, "sales", lambda dimension: ())

    assert str(refusal.value) == f'There is no measure "{name}" that is open to you.'


@pytest.mark.parametrize(
    ("name", "fields", "why"),
    [
        ("revenue", {"by": ["store"]}, None),
        ("points", {"filters": {"store": ["Elm"]}}, "the data for points has no store"),
        ("points", {"period": months(1)}, "the data for points has no dates"),
        ("freight", {"by": ["record:sales."]}, "freight is not made of single sale records"),
    ],
)
def test_a_filter_that_a_measure_lacks_is_a_gap_and_is_never_dropped(company, name, fields, why):
    assert gap(name, Query(measures=[name], **fields), company.registry, "sales") == why
