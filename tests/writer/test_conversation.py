"""What a turn leaves behind: its memory and its provenance. And the answers that need no figures."""

import pytest

from postroom.schemas.answer import Choice
from postroom.schemas.memory import Memory
from postroom.schemas.reading import Reading
from tests.writer.pipeline import FEBRUARY, JANUARY, change, days, figures, show

EARLIER = Memory(rows=[{"product": "Oolong"}])


async def remembered(shop, *shows):
    return Memory.model_validate_json((await shop.draft(figures(*shows), memory=EARLIER)).memory).rows


async def test_rows_are_remembered_in_the_order_shown(shop):
    assert await remembered(shop, show("revenue", by="product", bottom=2)) == [
        {"product": "Rooibos"},
        {"product": "Oolong"},
    ]
    falls = show(change("revenue", JANUARY), "country", FEBRUARY, bottom=2)
    assert await remembered(shop, falls) == [{"country": "UK"}, {"country": "Peru"}]


async def test_one_figure_keeps_the_last_rows_and_an_empty_breakdown_clears_them(shop):
    assert await remembered(shop, show("revenue")) == EARLIER.rows
    assert await remembered(shop, show("revenue", "product", days("2020-01-01", "2021-01-01"))) == []


async def test_provenance_gives_the_reading_the_route_and_the_formula(shop):
    assert (await shop.draft(figures(show("late_parcels", country=["UK"])))).provenance.splitlines() == [
        "- I read the question as: late parcels in country UK, all dates.",
        "- The route was federated, because shipping publishes the formula for late parcels "
        "and shares its table with sales.",
        "- The sales team computed late parcels as `sum(late)`, on the table `parcels`. "
        "Its dates are those of the column `day`. Questions about it go to shipping at #shipping.",
        "- In SQL: `SELECT SUM(late) AS late_parcels FROM parcels WHERE LOWER(CAST(country AS TEXT)) IN ('uk', 'gb')`",
        "- Code wrote the answer.",
    ]


@pytest.mark.parametrize("measure", ["freight", "freight_rate"])
@pytest.mark.parametrize("home", ["sales", "finance", None, "shipping"])
async def test_only_its_owner_sees_an_unpublished_formula(shop, home, measure):
    draft = await shop.draft(figures(show(measure)), home=home)
    everything = draft.model_dump_json()
    assert draft.answer.status == "answered"
    assert {each in everything for each in ("4711", "late < 999", "FROM parcels")} == {home == "shipping"}
    assert "Its dates are those of the column `day`." in draft.provenance


async def test_provenance_credits_no_team_that_did_not_answer(shop):
    provenance = (await shop.draft(figures(show("revenue fines")), teams={"finance": None})).provenance
    assert "finance team computed" not in provenance
    assert "The finance team did not reply in time." in provenance


@pytest.mark.parametrize(
    ("kind", "status"), [("reply", "replied"), ("off-topic", "declined"), ("cannot", "cannot"), ("clarify", "clarify")]
)
async def test_a_turn_with_no_figures_keeps_the_memory_and_the_last_provenance(shop, kind, status):
    draft = await shop.draft(Reading(kind=kind, text="Words."), memory=EARLIER)
    assert (draft.answer.status, draft.answer.text, draft.provenance) == (status, "Words.", None)
    assert Memory.model_validate_json(draft.memory) == EARLIER


async def test_choices_are_numbered(shop):
    choices = [Choice(id="1", label="freight"), Choice(id="2", label="fines")]
    answer = (await shop.draft(Reading(kind="clarify", text="Which cost?", choices=choices))).answer
    assert (answer.text, answer.choices, answer.route) == ("Which cost?\n\n1. freight\n2. fines", choices, None)


async def test_what_a_model_took_her_words_to_mean_opens_the_answer_and_is_said_once(shop):
    taken = 'I took "takings" to mean revenue.'
    text = (await shop.draft(figures(show("revenue"), read_by="model", notes=[taken]))).answer.text
    assert text.startswith(f"{taken}\n\nRevenue came to")
    assert text.count(taken) == 1


async def test_an_assumption_comes_first_and_corrections_and_warnings_are_kept(shop):
    reading = figures(show("revenue"), assumption='I took "takings" for revenue.', notes=['I read "Pru" as Peru.'])
    blocks = (await shop.draft(reading, warnings=["The key was rejected."])).answer.text.split("\n\n")
    assert blocks[:2] == ['I took "takings" for revenue.', "Revenue came to USD 1,800 across all dates."]
    assert blocks[2].startswith('I read "Pru" as Peru.')
    assert blocks[3] == "The key was rejected."
