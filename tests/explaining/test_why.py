"""A "why" from its words to its Answer, on data with a known cause."""

import re
from datetime import date

import pytest
from pytest import approx

from postroom.language.display import display
from postroom.plans.explaining.survey import MOST_QUERIES
from postroom.schemas.plan_json import decode
from postroom.services.specialists.sql import SqlSpecialist
from tests.explaining.shop import STORES, all_of, facts, in_june, opening, shop

pytestmark = pytest.mark.system

WHY = "why did revenue drop in June?"
NAMES = [*STORES, *STORES.values(), "Tea", "Jam", "Rye", "Web"]
FIGURE = re.compile(r"USD [\d,.]*\d|[\d,.]*\d(?:%| points)")


def assert_sound(answer):
    """Its parts add up to its change, and every figure in its text is a fact."""
    assert answer.status == "answered", answer.text
    unit = next(fact.unit for fact in answer.facts if fact.kind == "contribution")
    change = next(fact for fact in answer.facts if (fact.kind, fact.unit) == ("change", unit))
    assert sum(fact.value for fact in answer.facts if fact.kind == "contribution") == approx(change.value, rel=1e-9)
    units = {"points": "percentage points"}
    known = {display(abs(fact.value), units.get(fact.unit, fact.unit)) for fact in answer.facts}
    assert set(FIGURE.findall(answer.text)) <= known


async def test_a_small_row_that_fell_is_named_and_a_big_one_in_step_is_not(tmp_path):
    async with shop(tmp_path, in_june({"revenue": 0.2}, since=10, region="South")) as ask:
        answer = await ask(WHY)
        closer = await ask("1")

    assert_sound(answer)
    assert "The fall lies in region South, which fell by" in opening(answer)
    assert "North" not in answer.text
    assert "The fall began around 10 June 2025." in answer.text
    assert "not what caused it" in answer.text
    assert answer.choices[0].label == "Within South, by store"
    assert set(facts(closer, "contribution")) == {("Cedar",), ("Dune",)}


async def test_a_pair_is_named_where_neither_name_alone_is_right(tmp_path):
    async with shop(tmp_path, in_june({"revenue": 0.1}, region="North", product="Jam")) as ask:
        answer = await ask(WHY)

    assert_sound(answer)
    assert {frozenset(row) for row in facts(answer, "contribution")} == {frozenset({"North", "Jam"}), frozenset()}


async def test_two_causes_that_overlap_are_not_counted_twice(tmp_path):
    async with shop(tmp_path, all_of(in_june(None, store="Elm"), in_june({"revenue": 0.3}, product="Rye"))) as ask:
        answer = await ask(WHY)

    assert_sound(answer)
    assert "Rye" in opening(answer) and " outside " in opening(answer)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (in_june(None, product="Rye"), "product Rye, which vanished"),
        (lambda row: None if row["product"] == "Rye" and row["day"].month == 5 else {}, "product Rye, which is new"),
    ],
)
async def test_a_row_that_vanished_or_appeared_is_named(tmp_path, change, words):
    async with shop(tmp_path, change) as ask:
        answer = await ask("why did revenue change in June?")

    assert_sound(answer)
    assert words in opening(answer)


async def test_a_change_that_is_alike_everywhere_names_no_row(tmp_path):
    async with shop(tmp_path, in_june({"revenue": 0.8})) as ask:
        answer, wrong = await ask(WHY), await ask("why did revenue rise in June?")

    assert "much alike everywhere" in opening(answer)
    assert [name for name in NAMES if name in answer.text] == []
    assert opening(wrong).startswith("The figures do not show a rise in revenue.")


async def test_a_shorter_month_is_said_to_be_one(tmp_path):
    async with shop(tmp_path, in_june({})) as ask:
        answer = await ask(WHY)

    assert facts(answer, "change_per_day")[()] == approx(0, abs=0.005)
    assert "The periods differ in length, and per day revenue" in answer.text


async def test_a_rate_that_fell_overall_and_rose_in_every_group_is_put_down_to_the_mix(tmp_path):
    change = all_of(in_june({"orders": 1.1}), in_june({"visits": 4, "orders": 4.4}, channel="Web"))
    async with shop(tmp_path, change) as ask:
        answers = [await ask(f"why did {name} fall in June?") for name in ("conversion", "hit rate", "yield")]
        outsider = await ask("why did hit rate fall in June?", user="omar")

    for answer in answers:
        assert_sound(answer)
        assert "The fall lies in the mix of channels. Channel Web went from" in opening(answer)
        assert "rose within every channel" in opening(answer)
        assert re.search("Orders rose by .* and visits rose by", opening(answer))
        # The weights go from a half to four fifths, and the rates are about 10.5% and 52.5%.
        assert facts(answer, "mix")[()] == approx(0.3 * (0.105 - 0.525), abs=0.003)
        assert facts(answer, "rate")[()] == approx(0.65 * 0.01 + 0.35 * 0.05, abs=0.003)
    assert "visits" not in outsider.text and "its denominator" in outsider.text
    assert {fact.measure for fact in outsider.facts} == {"hit_rate"}


async def test_a_rate_that_fell_in_one_row_is_put_down_to_that_row(tmp_path):
    async with shop(tmp_path, in_june({"orders": 0.5}, product="Jam")) as ask:
        answer = await ask("why did conversion fall in June?")

    assert_sound(answer)
    assert "The fall lies in product Jam" in opening(answer)


async def test_a_distinct_count_has_parts_only_where_its_rows_add_up(tmp_path):
    async with shop(tmp_path, in_june(None, store="Dune")) as ask:
        by_store = await ask("why did buyers fall in June?")
        by_product = await ask("which product is responsible for the fall in buyers in June?")

    assert facts(by_store, "contribution") == {("Dune",): -31, (): -5}
    assert facts(by_product, "contribution") == {}
    assert "All others" not in by_product.text and "cannot be added up" in by_product.text


async def test_a_gap_between_two_names_is_explained_too(tmp_path):
    async with shop(tmp_path, in_june({"revenue": 0.3}, store="Elm", product="Tea")) as ask:
        answer = await ask("why is revenue in Elm lower than in Fern in June?")

    assert_sound(answer)
    assert "The gap lies in product Tea, which is lower by" in opening(answer)


async def test_a_month_that_the_data_has_not_finished_is_compared_like_for_like(tmp_path):
    async with shop(tmp_path, in_june({"revenue": 1.1}), last=date(2025, 6, 12)) as ask:
        answer = await ask(WHY)

    assert opening(answer).startswith("The figures do not show a fall in revenue.")
    assert facts(answer, "change_pct")[()] == approx(0.1, abs=0.01)


@pytest.mark.parametrize(("last_june", "is_seasonal"), [(1, False), (0.7, True)])
async def test_history_says_whether_the_move_is_usual_and_whether_it_came_last_year(tmp_path, last_june, is_seasonal):
    def change(row):
        if row["product"] != "Tea" or row["channel"] != "Web":
            return None
        return {"revenue": {2024: last_june, 2025: 0.7}[row["day"].year]} if row["day"].month == 6 else {}

    async with shop(tmp_path, change, first=date(2024, 1, 1)) as ask:
        answer = await ask(WHY)

    assert ("may be seasonal" in answer.text) == is_seasonal
    assert is_seasonal or "A move of this size is unusual" in answer.text


@pytest.mark.parametrize(
    ("options", "lack"),
    [
        ({"first": date(2025, 6, 1)}, "There is no data on revenue in May 2025."),
        ({"edit": lambda it: it["tables"]["sales"].pop("time")}, "has no dates"),
        ({"edit": lambda it: (it["tables"]["sales"].pop("dimensions"), it.pop("hierarchies"))}, "has no dimension"),
    ],
)
async def test_what_the_data_lacks_is_said(tmp_path, options, lack):
    async with shop(tmp_path, in_june({"revenue": 0.5}, region="North"), **options) as ask:
        assert lack in (await ask(WHY)).text


async def test_the_queries_are_capped_and_the_dimensions_left_out_are_named(tmp_path, monkeypatch):
    asked, compute = [], SqlSpecialist.__call__
    monkeypatch.setattr(SqlSpecialist, "__call__", lambda self, task: asked.extend(task.queries) or compute(self, task))

    def with_many(content):
        columns = {f"extra{n}": f"hash(store, product, {n}) % 3" for n in range(10)} | {
            "serial": "row_number() over ()"
        }
        table = content["tables"]["sales"]
        table["sql"] = f"select *, {', '.join(f'{sql} as {name}' for name, sql in columns.items())} from sales"
        table["dimensions"] = {"serial": "serial"} | table["dimensions"] | {name: name for name in columns}

    async with shop(tmp_path, in_june({"revenue": 0.3}, channel="Web"), first=date(2025, 1, 1), edit=with_many) as ask:
        answer = await ask("why did revenue drop in Q2?")

    assert "channel Web" in opening(answer)
    assert 50 < len(asked) <= MOST_QUERIES
    assert "I did not search by serial, for having too many values." in answer.text
    assert "or store, since one question searches at most 12 dimensions." in answer.text


async def test_with_no_second_hop_the_single_dimensions_still_answer(tmp_path, monkeypatch):
    monkeypatch.setenv("POSTROOM_MAX_HOPS", "1")
    async with shop(tmp_path, in_june({"revenue": 0.2}, region="South")) as ask:
        answer = await ask(WHY)

    assert_sound(answer)
    assert "no time to search pairs" in answer.text


async def test_it_is_routed_by_ownership_and_its_plan_gives_the_same_facts(tmp_path):
    async with shop(tmp_path, in_june({"freight": 3}, store="Elm")) as ask:
        answer = await ask("why did freight go up in June?")
        again = await ask("", plan=answer.plan)
        hidden = await ask("why did wages go up in June?", conversation="other")

    assert (answer.route.label, answer.route.targets) == ("delegate", ["depot"])
    assert decode(answer.plan)[0].explain == "why" and again.facts == answer.facts
    assert (hidden.status, hidden.facts) == ("cannot", [])


async def test_drilling_follows_the_hierarchy(tmp_path):
    async with shop(tmp_path, in_june({"revenue": 0.2}, region="South")) as ask:
        await ask(WHY)
        deeper = await ask("drill down")
        await ask("revenue by region in June", conversation="plain")
        plain = await ask("drill into North", conversation="plain")

    assert deeper.understood.startswith("what drove the change in revenue in region South by store")
    assert set(facts(plain, "value")) == {("Alder",), ("Birch",)}
