"""Any "why" or overview of data with gaps, losses and nameless rows is answered, and its parts add up."""

from random import Random

import pytest
from pytest import approx

from postroom.schemas.plan import All, Arith, Change, Field, Measure, Names, Scope, Show
from tests.plans.company import NAMES, months
from tests.plans.conftest import company as company

pytestmark = pytest.mark.system

FIGURES = [
    *map(Measure, ("revenue", "profit", "refunds", "buyers", "margin", "stock", "freight", "freight_rate")),
    *(Field(aggregate, "sales", "amount") for aggregate in ("mean", "median", "max")),
    Arith("-", Measure("revenue"), Measure("freight")),
    Arith("/", Measure("revenue"), Measure("buyers")),
]


def random_table(random):
    def named(axis):
        return (Names(axis, (random.choice(NAMES[axis]),)),)

    old, new = map(months, sorted(random.sample(range(1, 10), 2)))
    scope = Scope(**random.choice([{}, {}, {"keep": named("store")}, {"drop": named("product")}]), period=new)
    if random.random() < 0.2:
        return Show(tuple(random.sample(FIGURES, 4)), scope, explain="overview")
    teas = [Scope(keep=(Names("category", (name,)),)) for name in NAMES["category"]]
    change = Change(random.choice(FIGURES), *random.choice([[Scope(period=old)]] * 3 + [teas]))
    rows = random.choice([None, None, All((random.choice(list(NAMES)),))])
    return Show((change,), scope, rows, premise=random.choice([None, "lower"]), explain="why")


@pytest.mark.parametrize("seed", range(40))
async def test_it_is_answered_and_its_parts_add_up(company, seed):
    answer = await company.answer(random_table(Random(seed)))

    assert answer.status == "answered", answer.text
    assert "None" not in answer.text and not answer.text.startswith("\n")
    if shares := [fact.value for fact in answer.facts if fact.kind == "share" and len(fact.of) == 2]:
        parts = [fact for fact in answer.facts if fact.kind == "contribution"]
        assert sum(shares[: len(parts)]) == approx(1)
