import random
from datetime import date, timedelta

import pytest

from postroom.language.calendar import DAY, Calendar
from postroom.language.periods import find_periods
from postroom.language.words import split
from postroom.services.extract.meaning.periods import before

TODAY = date(2025, 8, 20)


def found(text, today=TODAY, fiscal_year_starts=1):
    mentions = find_periods(split(text), Calendar(today, fiscal_year_starts))
    return ", ".join(f"{each.period.start} {each.period.end - DAY}" if each.period else "none" for each in mentions)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("this month", "2025-08-01 2025-08-31"),
        ("so far this month", "2025-08-01 2025-08-20"),
        ("ytd", "2025-01-01 2025-08-20"),
        ("October", "2024-10-01 2024-10-31"),
        ("last three months", "2025-05-01 2025-07-31"),
        ("past 7 days", "2025-08-13 2025-08-19"),
        ("the month before last", "2025-06-01 2025-06-30"),
        ("wk 1 2025", "2024-12-30 2025-01-05"),
        ("Q4", "2024-10-01 2024-12-31"),
        ("Q1'24", "2024-01-01 2024-03-31"),
        ("Jan '24", "2024-01-01 2024-01-31"),
        ("Mar-24", "2024-03-01 2024-03-31"),
        ("March 24", "2025-03-24 2025-03-24"),
        ("second half of 2024", "2024-07-01 2024-12-31"),
        ("from 15 March to 2 April", "2025-03-15 2025-04-02"),
        ("November to February", "2024-11-01 2025-02-28"),
        ("between March and May 2023", "2023-03-01 2023-05-31"),
        ("since June", "2025-06-01 2025-08-20"),
        ("the last week of February 2024", "2024-02-23 2024-02-29"),
        ("first 10 days of last month", "2025-07-01 2025-07-10"),
        ("first half of June", "2025-06-01 2025-06-15"),
        ("25/03/2025", "2025-03-25 2025-03-25"),
        ("Q1 and Q2 2023", "2023-01-01 2023-03-31, 2023-04-01 2023-06-30"),
        ("May vs May 2024", "2025-05-01 2025-05-31, 2024-05-01 2024-05-31"),
        ("May, June and July 2023", "2023-05-01 2023-05-31, 2023-06-01 2023-06-30, 2023-07-01 2023-07-31"),
        ("so far last year", "2024-01-01 2024-08-20"),
        ("last month to date", "2025-07-01 2025-07-20"),
        ("last ytd", "2024-01-01 2024-08-20"),
        ("the 12 months to June", "2024-07-01 2025-06-30"),
        ("year ended March 2024", "2023-04-01 2024-03-31"),
        ("from May 2024 on", "2024-05-01 2025-08-20"),
        ("from May on average", "2025-05-01 2025-05-31"),
        ("03/04/2025", "none"),
        ("30 February", "none"),
        ("may I see the top 5", ""),
    ],
)
def test_periods_as_people_write_them(text, days):
    assert found(text) == days


@pytest.mark.parametrize(
    ("text", "days"),
    [("Q1", "2025-07-01 2025-09-30"), ("FY2025", "2024-07-01 2025-06-30"), ("last year", "2024-01-01 2024-12-31")],
)
def test_quarters_follow_the_fiscal_year_and_years_the_calendar(text, days):
    assert found(text, fiscal_year_starts=7) == days


def test_last_and_this_meet_on_any_day():
    chance = random.Random(1)
    for _ in range(100):
        calendar = Calendar(date(2020, 1, 1) + timedelta(chance.randrange(2000)), chance.randint(1, 12))
        unit = chance.choice(["week", "month", "quarter", "year", "fiscal year"])
        last, this = (each.period for each in find_periods(split(f"last {unit} and this {unit}"), calendar))
        assert last.end == this.start <= calendar.today < this.end
        assert before(this, calendar) == last
