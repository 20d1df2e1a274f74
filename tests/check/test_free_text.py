import doctest
from pathlib import Path
from random import Random

import pytest

from postroom import ungrounded_numbers

TABLE = """($ in thousands, except per share) | 2024 | 2023
Sales | 5,687 | 5,120
Other | (168) | 40
Per share | 1.25 | 1.10"""


@pytest.mark.parametrize(
    "figure", ["$5,687 thousand", "$5.7M", "5.69 million dollars", "5,687", "-168", "$(168) thousand", "$1.25"]
)
def test_a_cell_may_be_rounded_and_rescaled(figure):
    assert ungrounded_numbers(f"It was {figure}.", [TABLE]) == []


@pytest.mark.parametrize("figure", ["$5.8M", "$5.7 billion", "€5.7M", "5,687%", "-5,687", "567", "9%", "nine million"])
def test_another_value_scale_unit_or_currency_is_returned_as_written(figure):
    assert ungrounded_numbers(f"It was {figure}, yes, {figure}.", [TABLE]) == [figure]


def test_the_question_counts_only_when_it_is_passed():
    assert ungrounded_numbers("Yes, 90,000.", []) == ["90,000"]
    assert ungrounded_numbers("Yes, 90,000.", [], question="Was it 90000?") == []


def test_a_range_shares_its_scale():
    assert ungrounded_numbers("$3 to 4 million", ["from $3,000,000 to $4,000,000"]) == []
    assert ungrounded_numbers("$3 to 4 million", ["from $2,000,000 to $4,000,000"]) == ["$3"]


def test_dates_and_list_numbers_are_no_figures():
    assert ungrounded_numbers("14. On 30 June 2024, 12 of them (2024-06-30), in week 26 at 14:30.", []) == []


@pytest.mark.parametrize(
    ("draft", "source", "missing"),
    [
        ("Return it within 7 days.", "Returns are taken within 30 days.", ["7"]),
        ("Return it within seven working days.", "Returns are taken within 30 days.", ["seven"]),
        ("There is a 7-day limit.", "Returns are taken within 30 days.", ["7"]),
        ("It takes 5-7 days.", "It takes 3 to 7 days.", ["5"]),
        ("It may weigh 5kg.", "The limit is 23 kg.", ["5"]),
        ("We sold 9 units.", "Units sold came to 90.", ["9"]),
        ("Within 7 days.", "Within 7 weeks.", ["7"]),
        ("Within 30 weeks.", "Within 30 days.", ["30"]),
        ("Within 7 days.", "Within 30 days, as section 7 of the terms says.", ["7"]),
        ("Within 7 days.", "7. Returns are taken within 30 days.", ["7"]),
        ("Within 7 days.", "Our 7 stores take returns within 30 days.", ["7"]),
        ("Within 7 days.", "Within seven (7) calendar days.", []),
        ("Within one week.", "A 1-week limit applies.", []),
        ("It takes 5 to 7 days.", "Allow 5-7 business days.", []),
        ("Notice is 2 weeks.", "Grade | Notice in weeks\nA | 2", []),
        ("Notice is 2 weeks.", '{"notice_weeks": 2}', []),
        ("We sold 9 units.", "Units sold came to 9 in May.", []),
        ("It is 40 hours.", "A week has 40 contracted hours.", []),
        ("There are 3 steps, and two of them are yours.", "Ask, wait and collect.", []),
    ],
)
def test_a_small_number_with_a_unit_is_a_figure(draft, source, missing):
    assert ungrounded_numbers(draft, [source]) == missing


@pytest.mark.parametrize(("power", "suffix"), [(0, ""), (3, "k"), (6, " million")])
def test_every_rounding_passes_and_its_neighbours_do_not(power, suffix):
    random = Random(power)
    for _ in range(40):
        value, decimals = random.uniform(1e6, 1e9), random.randint(1, 2)
        for steps in (0, -1, 1):
            figure = f"USD {round(value / 10**power, decimals) + steps / 10**decimals:,.{decimals}f}{suffix}"
            assert bool(ungrounded_numbers(figure, [f"${value}"])) == bool(steps), (value, figure)


def test_any_jumble_gets_a_verdict():
    random = Random(1)
    words = f"{TABLE} 7 days section to - 5kg 12% €3m half a week 1e99 {'9' * 400} ( ) 31 February İ ½".split(" ")
    for _ in range(150):
        draft, other = (" ".join(random.sample(words, random.randint(1, 12))) for _ in range(2))
        assert set(ungrounded_numbers(draft, [other, TABLE])) <= set(ungrounded_numbers(draft, [])), draft
        assert ungrounded_numbers("It took 7 days.", [other, "It took 7 days."]) == []


def test_the_manual():
    page = Path(__file__).parents[2] / "docs" / "figure-check.md"
    result = doctest.testfile(str(page), module_relative=False)
    assert (result.failed, result.attempted > 0) == (0, True)


@pytest.mark.parametrize(
    ("heading", "figure"),
    [("Sales in m", "57 million"), ("Sales ( k )", "57,000"), ("Sales in kEUR", "€57k"), ("Sales, per cent", "57%")],
)
def test_a_heading_may_rest_on_a_word_that_says_nothing_alone(heading, figure):
    assert ungrounded_numbers(figure, [f"Shop | {heading}\nLeeds | 57"]) == []
    assert ungrounded_numbers(figure, ["Shop | Sales\nLeeds | 57"]) == [figure]
