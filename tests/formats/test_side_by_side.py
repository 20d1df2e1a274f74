"""The code of version 1 beside ours, in every mix of the services."""

from itertools import product

import pytest

from tests.formats.rollout import SERVICES, Rollout, catalogs_of, figures, only

pytestmark = pytest.mark.system

FOR_BOTH = [
    "What was Verde's CTR last month?",
    "Verde spend and service penalties by region in Q2 2026 vs Q1 2026",
    "Verde's share of spend in 2025",
    "spend by month in 2025, month over month",
    "Lumo vs Verde spend in 2025",
    "spend per click by brand",
    "average monthly spend in 2025",
    "how many campaigns had spend over 100k",
    "which brand grew most in spend in Q2 2026 vs Q1 2026",
    "top 2 campaigns by spend in each region",
    "brands with spend over 1m and stockouts over 100",
]
ONLY_NEW = [
    "running total of spend by month in 2026",
    "spend on weekends",
    "median monthly spend in 2025",
    "brands with above average spend",
    "spend by region for the top campaign by clicks",
    "which campaigns fell in spend in Q2 2026 vs Q1 2026",
    "spend YTD vs last year",
]


def mixes(old, new):
    """The catalogs are the new specialists', so that the old ones are sent all that they do not know."""
    for steps in product([old, new], repeat=len(SERVICES)):
        yield Rollout(dict(zip(SERVICES, steps, strict=True)), catalogs_of(new))


@pytest.mark.parametrize("text", FOR_BOTH)
def test_what_version_1_could_answer_has_the_same_figures_in_every_mix(old, new, text):
    expected = figures(only(old).ask(text))

    assert expected and {tuple(figures(rollout.ask(text))) for rollout in mixes(old, new)} == {tuple(expected)}


@pytest.mark.parametrize("text", [*FOR_BOTH[:3], *ONLY_NEW])
def test_a_plan_gets_its_own_figures_or_none_in_every_mix(old, new, text):
    answer = only(new).ask(text)

    read = [rollout.ask(text) for rollout in mixes(old, new) if rollout.steps["extract"] is new]
    given = [rollout.follow("Lumo clicks in 2025", {"plan": answer["plan"]}) for rollout in mixes(old, new)]

    assert {tuple(figures(each)) for each in [*read, *given] if each["facts"]} == {tuple(figures(answer))}
    assert all(each["status"] != "answered" for each in [*read, *given] if not each["facts"])


@pytest.mark.parametrize(
    "questions",
    [
        ["Verde spend in 2025", "by region"],
        ["spend by brand in Q2 2026 vs Q1 2026", "and for Nordics?"],
        ["top 3 campaigns by spend in 2025", "clicks for the second one"],
    ],
    ids=" / ".join,
)
def test_version_1_follows_on_from_a_plan_that_it_can_express(old, new, questions):
    assert figures(handed_back(old, new, *questions)) == figures(only(new).follow(*questions)) != []


@pytest.mark.parametrize(
    "questions",
    [
        ["Verde spend on weekends in 2025", "and clicks?"],
        ["Lumo spend in 2024", "Verde spend on weekends in 2025", "by region"],
        ["What was Verde's cost in 2025?", "spend"],
        ["Lumo spend in 2024", "What was Verde's cost in 2025?", "and by region"],
        ["top 3 campaigns by spend in 2025", "What was Verde's cost in 2024?", "the second one"],
    ],
    ids=" / ".join,
)
def test_version_1_asks_back_where_it_would_lose_the_thread(old, new, questions):
    assert handed_back(old, new, *questions)["status"] == "clarify"


def handed_back(old, new, *questions):
    """The Answer of version 1 to the last question of a conversation that this release began."""
    rollout = only(new)
    rollout.follow(*questions[:-1])
    rollout.steps = dict.fromkeys(SERVICES, old)
    return rollout.ask(questions[-1])
