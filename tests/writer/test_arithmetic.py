"""The arithmetic that code does on the teams' figures."""

import pytest

from postroom.schemas.plan import Along, Change, Measure
from tests.writer.pipeline import (
    FEBRUARY,
    JANUARY,
    MARCH,
    arithmetic,
    change,
    days,
    lead,
    over,
    scope,
    share,
    show,
    values,
)


def compared(measures, new=FEBRUARY, old=JANUARY, by="", *, relative=False, **options):
    return show(change(measures, old, relative=relative), by, new, **options)


STEPS = Along("change", Measure("revenue"))


async def test_a_change_points_at_its_operands(shop):
    answer = await shop.ask(compared("revenue"))
    assert (
        lead(answer) == "Revenue came to USD 1,200 in February 2025, up USD 800 (200.0%) from USD 400 in January 2025."
    )
    assert [(fact.kind, fact.value, fact.of) for fact in answer.facts] == [
        ("value", 1200, []),
        ("value", 400, []),
        ("change", 800, [0, 1]),
        ("change_pct", 2, [0, 1]),
    ]
    assert "differ in length" not in answer.text


async def test_a_rate_changes_by_points(shop):
    answer = await shop.ask(compared("click_rate"))
    assert "5.00% in February 2025, up 3.91 points from 1.09%" in lead(answer)
    assert values(answer, "change_pct") == []


async def test_periods_of_different_lengths_are_flagged(shop):
    answer = await shop.ask(compared("revenue", days("2025-03-01", "2025-03-11"), FEBRUARY))
    assert values(answer, "change") == [(-1050,)]
    assert "The periods differ in length: the data covers 1 to 9 March 2025 against 1 to 28 February" in answer.text
    assert "unfinished" in answer.text


async def test_a_change_from_zero_has_no_percentage(shop):
    answer = await shop.ask(compared("fines"))
    assert (values(answer, "change"), values(answer, "change_pct")) == ([(60,)], [])


async def test_nothing_changes_from_no_data(shop):
    answer = await shop.ask(compared("fines", FEBRUARY, days("2024-02-01", "2024-03-01")))
    assert lead(answer) == "Fines came to USD 60 in February 2025. There is no data on fines in February 2024."
    assert values(answer, "change") == []


@pytest.mark.parametrize(
    ("end", "relative", "row", "words"),
    [
        ("top", False, ("Peru", 500), "Peru had the largest rise in revenue"),
        ("bottom", True, ("UK", 300), "UK had the smallest percentage rise in revenue"),
    ],
)
async def test_rows_ranked_by_their_change(shop, end, relative, row, words):
    answer = await shop.ask(compared("revenue", by="country", relative=relative, **{end: 1}))
    assert values(answer, "change") == [(800,), row]
    assert {name for name, _ in values(answer)} == {row[0]}
    assert lead(answer).startswith(words)


async def test_the_top_rows_are_compared_with_the_same_rows_before(shop):
    answer = await shop.ask(compared("revenue", by="product", top=1, rank="revenue"))
    assert values(answer) == [("Sencha", 400), ("Sencha", 100)]


async def test_months_of_two_periods_are_matched_by_position(shop):
    answer = await shop.ask(
        compared("revenue", days("2025-02-01", "2025-04-01"), days("2024-12-01", "2025-02-01"), "month")
    )
    assert values(answer, "change") == [(900,), ("2025-02-01", 1150), ("2025-03-01", -250)]


async def test_rows_that_the_baseline_lacks_are_still_shown(shop):
    answer = await shop.ask(compared("revenue", by="product"))
    assert "| Rooibos | USD 100 | no revenue | +USD 100 | – |" in answer.text


async def test_why_checks_its_premise_and_offers_no_cause(shop):
    answer = await shop.ask(compared("revenue", by="country", premise="lower"))
    assert lead(answer).startswith("The figures do not show a fall in revenue.")
    assert "Peru had the largest rise, up USD 500" in lead(answer)
    assert "| Peru | USD 600 | USD 100 | +USD 500 | +500.0% |" in answer.text
    assert "what changed, not why" in answer.text
    assert "do not show" not in (await shop.ask(compared("revenue", MARCH, FEBRUARY, premise="lower"))).text


async def test_why_points_to_a_row_that_vanished(shop):
    answer = await shop.ask(compared("revenue", MARCH, FEBRUARY, "country", premise="lower"))
    assert lead(answer).endswith("Peru had the largest fall, down USD 600 (100.0%).")


async def test_steps_are_taken_between_full_months_only(shop):
    answer = await shop.ask(show(STEPS, by="month"))
    assert values(answer, "change") == [("2025-02-01", 800)]
    assert lead(answer).startswith("Revenue came to USD 1,200 in February 2025, up USD 800 (200.0%) from USD 400")


async def test_a_week_with_no_records_is_a_fall_to_nothing(shop):
    answer = await shop.ask(show(STEPS, by="week", period=FEBRUARY))
    assert values(answer, "change") == [("2025-02-10", -500), ("2025-02-17", -100)]
    assert "2025-02-17" not in dict(values(answer))


async def test_two_names_compared(shop):
    answer = await shop.ask(show(Change(Measure("revenue"), scope(product=["Sencha"]), scope(product=["Oolong"]))))
    assert lead(answer) == (
        "Revenue for Oolong came to USD 500 across all dates, USD 200 (28.6%) lower than the USD 700 for Sencha."
    )


async def test_two_measures_compared_only_in_one_unit(shop):
    assert "Fines minus freight came to -USD 85 across all dates. Fines came to USD 65, and" in lead(
        await shop.ask(show(arithmetic("fines - freight")))
    )
    assert values(await shop.ask(show(arithmetic("fines - duty"))), "change") == []


async def test_a_shares_whole_covers_every_name(shop):
    answer = await shop.ask(show(share("revenue", product=["Sencha"]), period=FEBRUARY, country=["Peru"]))
    assert lead(answer) == (
        "Revenue for Sencha made up 66.7% of the total in Peru in February 2025 (USD 400 of USD 600)."
    )
    assert [(fact.kind, fact.query, fact.of) for fact in answer.facts] == [
        ("value", 0, []),
        ("total", 1, []),
        ("share", 0, [0, 1]),
    ]


async def test_a_share_in_each_month_is_of_that_months_whole(shop):
    answer = await shop.ask(show(share("revenue", product=["Oolong"]), by="month"))
    assert values(answer, "share") == [
        (500 / 1800,),
        ("2024-12-01", 0),
        ("2025-01-01", 0.75),
        ("2025-02-01", 1 / 6),
        ("2025-03-01", 0),
    ]
    assert lead(answer).startswith(
        "Revenue for Oolong made up 27.8% of the total across all dates (USD 500 of USD 1,800)."
    )
    assert "Each share is of the total across all products for its month." in answer.text


async def test_the_top_rows_share_is_of_all_rows(shop):
    answer = await shop.ask(show(share("revenue", "product"), by="product", top=1, rank="revenue"))
    assert values(answer, "share") == [("Sencha", 700 / 1800)]
    assert lead(answer).startswith("Sencha had the highest revenue across all dates, at USD 700 (38.9% of the total).")


@pytest.mark.parametrize(("measure", "by"), [("click_rate", "product"), ("best_sale", "product"), ("stock", "month")])
async def test_what_does_not_add_up_has_no_share(shop, measure, by):
    answer = await shop.ask(show(share(measure, by), by=by))
    assert values(answer, "share") == []
    assert "No share is given" in answer.text


async def test_a_ratio_across_two_owners(shop):
    answer = await shop.ask(show(arithmetic("fines % revenue"), period=FEBRUARY))
    assert lead(answer) == ("Fines came to 5.00% of revenue in February 2025 (USD 60 of USD 1,200).")
    assert (answer.facts[2].kind, answer.facts[2].value, answer.facts[2].of) == ("ratio", 0.05, [0, 1])


async def test_a_ratio_for_each_row(shop):
    answer = await shop.ask(show(arithmetic("fines % revenue"), by="product"))
    assert values(answer, "ratio")[:3] == [(65 / 1800,), ("Oolong", 40 / 500), ("Sencha", 25 / 700)]
    assert lead(answer).startswith(
        "Oolong had the highest fines as a percentage of revenue across all dates, at 8.00%."
    )
    assert "| Rooibos | no fines | USD 100 | 0% |" in answer.text


async def test_money_per_thing_is_money(shop):
    answer = await shop.ask(show(arithmetic("freight / orders")))
    assert lead(answer).startswith("Freight per order was USD 21.43 across all dates, with freight of USD 150 and 7")


async def test_a_divisor_with_no_data_did_not_come_to_zero(shop):
    answer = await shop.ask(show(arithmetic("revenue / fines"), period=FEBRUARY, product=["Rooibos"]))
    assert lead(answer) == (
        "Revenue divided by fines for Rooibos in February 2025 cannot be worked out. "
        "Revenue for Rooibos came to USD 100 in February 2025. There is no data on fines for Rooibos in February 2025."
    )
    assert "zero" not in answer.text


async def test_nothing_is_divided_by_zero_or_across_currencies(shop):
    answer = await shop.ask(show(arithmetic("revenue / fines"), period=JANUARY))
    assert values(answer, "ratio") == []
    assert "Revenue cannot be divided by fines, which came to zero." in answer.text
    answer = await shop.ask(show(arithmetic("duty / fines")))
    assert (answer.status, values(answer, "ratio")) == ("partial", [])


async def test_a_ratio_measure_is_ranked_after_its_parts_are_divided(shop):
    answer = await shop.ask(show("freight_rate", by="product", top=2))
    assert values(answer) == [("Rooibos", 0.3), ("Oolong", 0.1)]
    assert [answer.facts[index].measure for index in answer.facts[0].of] == ["freight", "revenue"]


async def test_an_average_and_a_count_are_of_the_named_rows(shop):
    assert values(await shop.ask(show(over("mean", "revenue", "product"))), "average") == [(1300 / 3,)]
    answer = await shop.ask(show(over("count", "revenue", "product", having=[("revenue", ">=", 500)])))
    assert lead(answer).startswith("There were 2 products with revenue of at least USD 500 across all dates.")


async def test_an_average_leaves_out_the_months_that_lack_days(shop):
    answer = await shop.ask(show(over("mean", "revenue", "month")))
    assert lead(answer).startswith("Revenue averaged USD 800 per month, over the 2 full months with data.")


async def test_a_count_covers_the_rows_that_were_not_fetched(shop):
    assert values(await shop.ask(show(over("count", "hits", "page"))), "count") == [(10_001,)]


async def test_a_place_leads_with_the_row_that_holds_it(shop):
    answer = await shop.ask(show("revenue", by="product", top=1, skip=1))
    assert lead(answer).startswith("Oolong had the second highest revenue across all dates, at USD 500.")
    answer = await shop.ask(show("revenue", by="product", top=1, skip=20))
    assert lead(answer).startswith("No product came 21st across all dates.")
