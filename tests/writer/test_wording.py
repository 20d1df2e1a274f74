"""Figures, periods and scopes in words."""

from datetime import date

import pytest

from postroom.language.describe import during
from postroom.language.display import display
from postroom.plans.describe import describe
from postroom.registry.catalog import Catalogs
from postroom.schemas.plan import Change
from postroom.schemas.task import Catalog
from postroom.services.writer.node import Writer
from tests.writer.pipeline import (
    FEBRUARY,
    JANUARY,
    clock,
    days,
    figures,
    scope,
    share,
    show,
)


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (1234567.89, "USD", "USD 1,234,568"),
        (10_200.5, "USD", "USD 10,201"),
        (9_999.5, "USD", "USD 9,999.50"),
        (1200, "USD", "USD 1,200"),
        (-12.5, "USD", "-USD 12.50"),
        (0.004, "USD", "USD 0.0040"),
        (-1e-15, "USD", "USD 0"),
        (0.874, "percent", "87.4%"),
        (0.8425000000000011, "percent", "84.3%"),
        (0.8424999999999989, "percent", "84.3%"),
        (0.84249999, "percent", "84.2%"),
        (5_000_000_000_000.25, "USD", "USD 5,000,000,000,000"),
        (0.0109, "percent", "1.09%"),
        (0.9997, "percent", "99.97%"),
        (0.031, "percentage points", "3.10 points"),
        (3.9, "points", "3.90 points"),
        (3, "ratio", "3.00"),
        (830, "count", "830"),
        (1, "units", "1 unit"),
        (4.25, "days", "4.25 days"),
    ],
)
def test_figures_are_formatted_by_unit(value, unit, text):
    assert display(value, unit) == text


@pytest.mark.parametrize(
    ("start", "end", "words"),
    [
        ("2024-07-01", "2024-10-01", "in Q1 FY2025"),
        ("2025-01-01", "2025-07-01", "in H2 FY2025"),
        ("2024-07-01", "2025-07-01", "in FY2025"),
        ("2024-01-01", "2025-01-01", "in 2024"),
        ("2024-03-15", "2024-04-03", "from 15 March to 2 April 2024"),
        ("2024-02-01", "2024-05-01", "from 1 February to 30 April 2024"),
        ("2024-12-30", "2025-01-06", "from 30 December 2024 to 5 January 2025"),
        ("2024-02-29", "2024-03-01", "on 29 February 2024"),
        ("1900-01-01", "2024-03-01", "up to 29 February 2024"),
    ],
)
def test_periods_follow_the_fiscal_year_and_name_their_last_day(shop, start, end, words):
    assert during(days(start, end), shop.registry) == words


def test_what_was_understood_holds_every_part_of_the_reading(shop):
    choice = {"exclude": {"product": ["Oolong"]}, "having": [("click_rate", ">=", 0.0125)], "country": ["UK", "Peru"]}
    column = Change(share("revenue", "product"), scope(JANUARY))
    asked = show(column, "product", FEBRUARY, bottom=5, rank="revenue", **choice)
    assert describe((asked,), shop.registry) == (
        "revenue in countries UK and Peru excluding product Oolong by product, "
        "February 2025 (2025-02-01 to 2025-02-28), with click rate of at least 1.25%, the 5 lowest by revenue, "
        "as a share of all products, compared with January 2025 (2025-01-01 to 2025-01-31)"
    )


@pytest.mark.parametrize(
    ("first", "last"), [(date(2025, 1, 1), date(2025, 2, 1)), (date(2025, 1, 31), date(2025, 2, 28))]
)
async def test_a_table_of_monthly_figures_covers_whole_months(shop, first, last):
    catalogs = Catalogs(shop.registry)
    catalogs.add("sales", Catalog(table="sales", first_date=first, last_date=last))
    findings = await shop.findings(figures(show("revenue", "month", days("2025-01-01", "2025-03-01"))))
    [draft] = await Writer(shop.registry, catalogs, None, clock)(findings)
    assert "covers only" not in draft.answer.text
