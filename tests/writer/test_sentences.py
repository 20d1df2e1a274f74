"""How each shape of plan opens its answer."""

from dataclasses import replace

import pytest

from postroom.schemas import plan
from postroom.schemas.axes import WEEKDAY
from postroom.schemas.plan import Along, Field, Measure, Number, Scope, Show, Within
from postroom.schemas.query import Condition
from postroom.services.writer.labels import things
from tests.writer.pipeline import FEBRUARY, JANUARY, MARCH, arithmetic, change, days, lead, over, rows, scope, show

REVENUE, SALES = Measure("revenue"), Field("count", "sales")
YEAR = days("2025-01-01", "2026-01-01")
[GROWTH], [GROWTH_IN_PERCENT] = change("revenue", FEBRUARY), change("revenue", FEBRUARY, relative=True)


def whether(asked, comparator, number):
    return replace(asked, whether=plan.Test(asked.columns[0], comparator, Number(number)))


OPENINGS = {
    "Rating was 3.90 points in February 2025.": show("rating", period=FEBRUARY),
    "Yes. Revenue came to USD 1,800 across all dates. That is above USD 1,000.": whether(show("revenue"), ">", 1000),
    "No. Revenue came to USD 1,800 across all dates. That is not at most USD 1,000.": whether(
        show("revenue"), "<=", 1000
    ),
    "No. Revenue came to USD 150 so far in March 2025, down USD 1,050": whether(show(GROWTH, period=MARCH), ">", 0),
    "No. There is no record of fines for Rooibos.": whether(show("fines", product=["Rooibos"]), ">", 0),
    "Peru had the second highest revenue across all dates, at USD 750.": show("revenue", "country", top=1, skip=1),
    "The median of revenue was USD 500 per product across all dates, over the 3 products": show(
        over("median", "revenue", "product")
    ),
    "There were 3 products with data on revenue across all dates.": show(over("count", "revenue", "product")),
    "The running total of revenue in 2025 had reached USD 1,750 by March 2025.": show(
        Along("running", REVENUE), "month", YEAR
    ),
    "The 2-month rolling average of revenue stood at USD 800 in February 2025.": show(
        Along("rolling", REVENUE, 2), "month", YEAR
    ),
    "There were 2 products with revenue above the average revenue per product across all dates: Sencha and Oolong. "
    "For the rows shown together, revenue came to USD 1,700. "
    "The average revenue per product was USD 433.33, over the 3 products with data.": show(
        "revenue", "product", having=[("revenue", ">", over("mean", "revenue", "product"))]
    ),
    "There was 1 country with revenue above USD 0 in February 2025 and no revenue in March 2025: Peru": show(
        "revenue", "country", FEBRUARY, having=[("revenue", ">", 0), (Within(scope(MARCH), REVENUE), "=", 0)]
    ),
    "There were 2 countries where revenue fell in March 2025 compared with February 2025:": show(
        GROWTH, "country", MARCH, having=[(GROWTH, "<", 0)]
    ),
    "There was 1 country where revenue fell by more than 80% in March 2025 compared with February 2025: Peru": show(
        GROWTH, "country", MARCH, having=[(GROWTH_IN_PERCENT, "<", -0.8)]
    ),
    "By country, the product with the highest revenue across all dates was Sencha in Peru (USD 550) and": show(
        "revenue", "country product", top=1, per="country"
    ),
    "The 2 products with the highest revenue in February 2025 were Sencha (USD 400) and Oolong (USD 200). "
    "For the 2 products together, revenue came to USD 600.": show("revenue", "product", FEBRUARY, top=2),
    "The 2 countries with the largest falls in revenue in March 2025, compared with February 2025, were "
    "Peru (down USD 600) and UK (down USD 450).": show(GROWTH, "country", MARCH, bottom=2),
    "Peru and UK tied for the highest revenue in February 2025, at USD 600 each.": show("revenue", "country", FEBRUARY),
    "Sencha had the highest revenue in February 2025, with 1 order.": show(
        "orders", "product", FEBRUARY, top=1, rank="revenue"
    ),
    "There was 1 order for Rooibos in February 2025.": show("orders", period=FEBRUARY, product=["Rooibos"]),
    "Stock stood at 20 tins at the last count.": show("stock"),
    "There is no data on fines for Rooibos. Revenue for Rooibos came to": show("fines revenue", product=["Rooibos"]),
    "Average revenue per product from 24 February to 2 March 2025 cannot be worked out.": show(
        over("mean", "revenue", "product"), period=days("2025-02-24", "2025-03-03")
    ),
    "Monday had the highest revenue across all dates, at USD 900.": show("revenue", WEEKDAY),
    "There were 3 sales with price above USD 250 across all dates.": Show(
        (SALES,), Scope(where=(Condition(table="sales", field="price", op=">", value=250),))
    ),
    "Median price was USD 175 across all dates.": show(Field("median", "sales", "price")),
    "Sale 6 had the highest price across all dates, at USD 500.": show(
        Field("max", "sales", "price"), "record:sales.", top=1
    ),
    "Of the sales with price below USD 250, sale 4 had the highest price across all dates, at USD 200.": replace(
        show(Field("max", "sales", "price"), "record:sales.", top=1),
        scope=Scope(where=(Condition(table="sales", field="price", op="<", value=250),)),
    ),
    "Best sale divided by orders came to": show(arithmetic("best_sale / orders")),
    "The most common value of views across all dates was 100, with 6 sales.": show(SALES, "record:sales.views"),
}


@pytest.mark.parametrize("opening", OPENINGS)
async def test_the_first_sentence_is_the_answer(shop, opening):
    assert lead(await shop.ask(OPENINGS[opening]))[: len(opening)] == opening


@pytest.mark.parametrize(
    ("label", "one", "many"),
    [
        ("late deliveries", "late delivery", "late deliveries"),
        ("number of boxes", "box", "boxes"),
        ("total cases", "case", "cases"),
        ("items sold", "item sold", "items sold"),
        ("movies", "movie", "movies"),
        *((label, None, None) for label in ["headcount", "days to settle", "average orders", "status", "ROAS"]),
    ],
)
def test_only_the_name_of_things_follows_a_number(label, one, many):
    assert (things(label, 1), things(label)) == (one, many)


async def test_a_rolling_average_does_not_show_how_far_back_it_reached(shop):
    text = (await shop.ask(show(Along("rolling", REVENUE, 2), "month", YEAR))).text
    assert "| Month | Revenue | 2-month rolling average of revenue |" in text
    assert "2025 is unfinished." in text


async def test_a_nested_step_takes_a_second_hop(shop):
    best_in_january = rows("product", top=1, rank=Within(scope(JANUARY), REVENUE))
    answer = await shop.ask(Show((Measure("fines"),), Scope(period=FEBRUARY, among=(best_in_january,))))
    assert (answer.status, lead(answer)) == ("answered", "Fines for Oolong came to USD 35 in February 2025.")


async def test_a_nested_step_whose_team_is_silent_gives_no_figure(shop):
    asked = Show((Measure("fines"),), Scope(among=(rows("product", top=1, rank="revenue"),)))
    answer = await shop.ask(asked, teams={"sales": None})
    assert (answer.status, answer.facts) == ("failed", [])
