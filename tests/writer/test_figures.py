"""Plain figures, breakdowns and rankings, from real SQL."""

import pytest

from postroom.schemas.memory import Memory
from tests.writer.pipeline import (
    FEBRUARY,
    JANUARY,
    MARCH,
    days,
    figures,
    lead,
    over,
    share,
    show,
    values,
)


async def test_one_figure_is_a_sentence_with_its_scope_and_the_dates_of_the_data(shop):
    answer = await shop.ask(show("revenue", period=FEBRUARY, product=["Sencha"], country=["Peru"]))
    assert answer.text == (
        "Revenue for Sencha in Peru came to USD 400 in February 2025.\n\nThe data runs to 9 March 2025."
    )
    assert answer.understood == "revenue for product Sencha in country Peru, February 2025 (2025-02-01 to 2025-02-28)"
    assert (answer.status, answer.written_by, answer.figure_check) == ("answered", "code", "not_needed")
    assert [fact.model_dump() for fact in answer.facts] == [
        {"kind": "value", "query": 0, "measure": "revenue", "value": 400, "unit": "USD", "by": {}, "team": "sales"}
    ]


async def test_an_average_rate_is_the_ratio_of_sums(shop):
    answer = await shop.ask(show(over("overall", "click_rate", "product"), period=JANUARY))
    assert values(answer, "average") == []
    assert "click rate stood at 1.09%" in answer.text
    assert "not a mean of the rows" in answer.text


@pytest.mark.parametrize("by", ["", "product", "week"])
async def test_no_data_is_not_zero_and_gives_the_dates_that_exist(shop, by):
    answer = await shop.ask(show("revenue orders", by=by, period=days("2024-05-01", "2024-06-01")))
    assert (answer.status, answer.facts) == ("answered", [])
    assert answer.text == (
        "There is no data on revenue or orders in May 2024.\n\nThe data runs from 20 December 2024 to 9 March 2025."
    )


async def test_a_true_zero_is_a_figure(shop):
    assert lead(await shop.ask(show("fines", period=JANUARY))) == "Fines came to USD 0 in January 2025."


async def test_a_measure_or_a_name_with_no_data_is_named(shop):
    answer = await shop.ask(show("revenue fines", product=["Rooibos"]))
    assert (
        lead(answer) == "Revenue for Rooibos came to USD 100 across all dates. There is no data on fines for Rooibos."
    )
    answer = await shop.ask(show("fines", by="product", product=["Rooibos", "Sencha"]))
    assert lead(answer).endswith("There is no data on fines for Rooibos.")


async def test_each_clause_keeps_its_own_scope(shop):
    answer = await shop.ask(show("revenue", period=JANUARY), show("fines", period=FEBRUARY, product=["Oolong"]))
    assert [(fact.query, fact.value, fact.team) for fact in answer.facts] == [(0, 400, "sales"), (1, 35, "finance")]


async def test_a_breakdown_is_a_table_under_its_leader_and_total(shop):
    answer = await shop.ask(show("revenue", by="country", period=FEBRUARY, exclude={"product": ["Rooibos"]}))
    assert answer.text.split("\n\n")[:2] == [
        "Peru had the highest revenue excluding Rooibos in February 2025, at USD 600. "
        "Overall, revenue excluding Rooibos came to USD 1,100.",
        "| Country | Revenue |\n| --- | ---: |\n| Peru | USD 600 |\n| UK | USD 500 |",
    ]


async def test_a_distinct_total_is_not_the_sum_of_the_rows(shop):
    answer = await shop.ask(show("orders", by="product"))
    assert sum(fact.value for fact in answer.facts if fact.kind == "value") == 8
    assert values(answer, "total") == [(7,)]
    assert lead(answer) == "Sencha had the most orders across all dates, at 4. Overall, there were 7 orders."
    assert "The rows overlap" in answer.text


async def test_a_level_is_the_last_days(shop):
    answer = await shop.ask(show("stock", period=FEBRUARY))
    assert lead(answer) == "Stock stood at 55 tins at the last count in February 2025."
    assert "the level on the last day with data" in answer.text


async def test_two_teams_spellings_of_a_name_are_one_row(shop):
    answer = await shop.ask(show("revenue freight", by="country"))
    assert values(answer) == [("UK", 1050), ("UK", 90), ("Peru", 750), ("Peru", 60)]
    assert answer.route.label == "mixed"


async def test_twenty_rows_of_six_hundred_are_shown_and_shares_use_them_all(shop):
    draft = await shop.draft(figures(show(share("loyalty_points", "client"), by="client")))
    answer = draft.answer
    assert "Showing 20 of 600 rows." in answer.text
    assert answer.text.count("| Client ") == 21
    assert (len(values(answer)), answer.queries[0].total_rows, values(answer, "total")) == (600, 600, [(180_300,)])
    assert values(answer, "share")[0] == ("Client 600", 600 / 180_300)
    assert len(Memory.model_validate_json(draft.memory).rows) == 20


async def test_an_answer_holds_a_thousand_rows_at_most(shop):
    answer = await shop.ask(show("hits", by="page"))
    assert (len(values(answer)), values(answer, "total")) == (1000, [(10_001,)])
    assert "Showing 20 of 10,001 rows." in answer.text


async def test_nothing_is_worked_out_from_rows_that_were_cut_off(shop):
    answer = await shop.ask(show(over("mean", "hits", "page")))
    assert (answer.status, values(answer), values(answer, "average")) == ("partial", [(10_001,)], [])
    assert "too many rows" in answer.text


async def test_a_threshold_on_another_teams_measure_comes_before_the_ranking(shop):
    answer = await shop.ask(show("revenue", by="product", bottom=1, having=[("freight", ">=", 50)]))
    assert values(answer) == [("Oolong", 500)]
    assert lead(answer).startswith("Of the products with freight of at least USD 50, Oolong had the lowest revenue")


async def test_rows_are_ranked_by_a_measure_that_is_not_shown(shop):
    assert values(await shop.ask(show("revenue", by="product", top=1, rank="fines"))) == [("Oolong", 500)]


@pytest.mark.parametrize("measures", ["revenue", "revenue freight"])
async def test_the_rows_with_no_name_do_not_win_a_ranking(shop, measures):
    answer = await shop.ask(show(measures, by="product", period=FEBRUARY, top=1))
    assert {row[0] for row in values(answer)} == {"Sencha"}
    assert "Rows with no product are not ranked." in answer.text


async def test_the_rows_with_no_name_stay_in_a_breakdown(shop):
    answer = await shop.ask(show("revenue", by="product", period=FEBRUARY))
    assert lead(answer).startswith("Leaving out rows with no product, Sencha had the highest revenue")
    assert "| (no product) | USD 500 |" in answer.text


async def test_a_tie_at_the_last_place_is_said(shop):
    answer = await shop.ask(show("revenue", by="country", period=FEBRUARY, top=1))
    assert "tied for the highest revenue" in lead(answer)
    assert "The last place is a tie" in answer.text


@pytest.mark.parametrize("measures", ["revenue", "revenue fines"])
async def test_a_ranking_within_each_group(shop, measures):
    answer = await shop.ask(show(measures, by="country product", top=1, per="country"))
    assert [(*fact.by.values(), fact.value) for fact in answer.facts if fact.by and fact.measure == "revenue"] == [
        ("Peru", "Sencha", 550),
        ("UK", "Oolong", 300),
    ]


async def test_a_threshold_that_no_row_passes(shop):
    answer = await shop.ask(show("revenue", by="product", having=[("revenue", ">", 5000)]))
    assert lead(answer).startswith("There were no products with revenue above USD 5,000 across all dates.")
    assert values(answer) == []


async def test_a_trend_is_in_time_order_and_its_range_leaves_out_short_months(shop):
    answer = await shop.ask(show("revenue", by="month"))
    assert values(answer) == [("2024-12-01", 50), ("2025-01-01", 400), ("2025-02-01", 1200), ("2025-03-01", 150)]
    assert lead(answer) == (
        "Revenue came to USD 1,800 across all dates. "
        "By full month, revenue ranged from USD 400 in January 2025 to USD 1,200 in February 2025."
    )
    assert "December 2024 covers only 20 to 31 December 2024. March 2025 is unfinished." in answer.text


async def test_a_bucket_cut_short_by_the_question_is_not_passed_off_as_whole(shop):
    answer = await shop.ask(show("revenue", by="year", period=FEBRUARY))
    assert lead(answer) == "Revenue came to USD 1,200 in February 2025."
    assert "2025 covers only 1 to 28 February 2025." in answer.text


async def test_an_unfinished_period_is_flagged(shop):
    assert "March 2025 is unfinished." in (await shop.ask(show("revenue", period=MARCH))).text
    assert "unfinished" not in (await shop.ask(show("revenue", period=FEBRUARY))).text


async def test_each_tables_freshness_is_given(shop):
    answer = await shop.ask(show("revenue fines", period=FEBRUARY))
    assert answer.text.endswith("The data runs to 9 March 2025 for revenue, and to 5 March 2025 for fines.")
    answer = await shop.ask(show("freight_rate"))
    assert "from 1 January 2025 to 9 March 2025 for freight, and from 20 December 2024 to" in answer.text
