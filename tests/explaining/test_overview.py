"""An overview from its words to its Answer, and both kinds of question through a team's own specialist."""

import asyncio
from datetime import date

import pytest

from postroom.services.specialists.sql import SqlSpecialist
from tests.explaining.shop import in_june, opening, shop
from tests.specialists.asking import EXAMPLES, asking

pytestmark = pytest.mark.system

JUNE = "how did we do in June?"
SALES = {"revenue", "visits", "orders", "conversion", "hit_rate", "buyers"}


def measures(answer):
    return {fact.measure for fact in answer.facts}


def few_records(change):
    return lambda row: change(row) if (row["product"], row["channel"]) == ("Tea", "Web") else None


async def test_what_moved_unusually_comes_first_and_why_explains_it(tmp_path):
    change = few_records(in_june({"freight": 3}, store="Elm"))
    async with shop(tmp_path, change, first=date(2024, 1, 1)) as ask:
        answer = await ask("give me an overview of everything for June")
        why = await ask("Why?")

    assert opening(answer).startswith("Freight came to")
    assert "That is worse. A move of this size is unusual" in opening(answer)
    assert "| Measure | June 2025 | May 2025 | Change on May 2025 | June 2024 | Change on June 2024 |" in answer.text
    assert answer.text.count("| unusual |") == 1
    assert (answer.route.label, measures(answer) >= SALES, "wages" in measures(answer)) == ("mixed", True, False)
    assert why.understood.startswith("what drove the change in freight, June 2025")
    assert "Elm" in opening(why) or "West" in opening(why)


async def test_each_asker_gets_her_team_s_measures_or_its_headline(tmp_path):
    def with_a_headline(content):
        content["teams"]["depot"]["headline"] = ["freight", "orders"]

    async with shop(tmp_path, in_june({}), edit=with_a_headline) as ask:
        ana, omar, nobody = [await ask(JUNE, user=user) for user in ("ana", "omar", "zed")]

    assert measures(ana) >= SALES and "freight" not in measures(ana)
    assert measures(omar) == {"freight", "orders"}
    assert measures(nobody) >= {*SALES, "freight"} and "wages" not in measures(nobody)
    assert "too little history" in ana.text and "does not reach back to the year before" in ana.text


async def test_a_late_team_leaves_a_partial_overview(tmp_path, monkeypatch):
    compute = SqlSpecialist.__call__

    async def late_in_the_depot(self, task):
        return await (asyncio.sleep(0, []) if task.team == "depot" else compute(self, task))

    monkeypatch.setattr(SqlSpecialist, "__call__", late_in_the_depot)
    async with shop(tmp_path, in_june({})) as ask:
        await ask("revenue in June")  # So that the files are loaded before the clock runs.
        answer = await ask(JUNE, user="zed", deadline_s=4)

    assert (answer.status, [each.what for each in answer.missing]) == ("partial", ["depot"])
    assert measures(answer) >= SALES and "Freight" not in answer.text


async def test_a_table_that_lags_is_compared_on_its_own_days(tmp_path):
    def with_a_lag(content):
        late = "select * from sales where day < '2025-07-05'"
        content["tables"]["late"] = content["tables"]["sales"] | {"sql": late}
        content["measures"]["visits"]["table"] = "late"
        content["teams"]["sales"]["headline"] = ["revenue", "visits"]

    async with shop(tmp_path, in_june({}), last=date(2025, 7, 9), edit=with_a_lag) as ask:
        answer = await ask("how are we doing this month?")

    assert [abs(fact.value) < 0.02 for fact in answer.facts if fact.kind == "change_pct"] == [True, True]
    assert "| Visits (to 4 July 2025, against the same days) |" in answer.text


@pytest.mark.parametrize(
    ("options", "lack"),
    [
        ({"first": date(2025, 6, 1)}, "There is no data for the period before"),
        ({"edit": lambda it: it["tables"]["sales"].pop("time")}, "The data has no dates"),
    ],
)
async def test_with_nothing_to_compare_the_figures_are_given_and_the_lack_is_said(tmp_path, options, lack):
    async with shop(tmp_path, in_june({}), **options) as ask:
        answer = await ask("how are we doing?")

    assert lack in answer.text and measures(answer) >= SALES


async def test_a_specialist_that_knows_no_trends_serves_both():
    async with asking(EXAMPLES / "python-specialist" / "semantic.yaml") as ask:
        overview, why = await ask("how did we do in Q1 2026?"), await ask("why did rebates rise in Q1 2026?")

    assert (overview.status, why.status) == ("answered", "answered")
    assert "| Rebates | EUR 9,500 | EUR 800 |" in overview.text
    assert "retailer Hyperhall, which is new, with EUR 9,000" in opening(why)
