"""Past each stated limit, the answer is a refusal that says which."""

import pytest

from postroom.plans.check import MAX_SHOWS
from postroom.services.extract import readings
from postroom.services.extract.grammar import chart
from postroom.services.extract.meaning.clause import MOST_CHOICES
from postroom.services.extract.reader import MOST_WORDS
from tests.extract.domain import DOMAINS, Conversation, Domain


def test_a_question_may_have_so_many_words_and_no_more(maria):
    longest = "please " * (MOST_WORDS - 1) + "spend"
    assert maria.ask(longest).kind == "figures"
    refusal = maria.ask(f"please {longest}")
    assert refusal.kind == "cannot" and f"{MOST_WORDS} words" in refusal.text


def test_one_endless_word_is_too_long_as_well(maria):
    assert "too long" in maria.ask("spend for " + "x" * 100_000).text


def test_a_question_that_is_too_long_leaves_the_conversation_as_it_was(maria):
    maria.ask("Verde spend in May")
    before = maria.memory.plans
    maria.ask("spend " * 300)
    assert maria.memory.plans == before


@pytest.mark.parametrize(("module", "limit"), [(chart, "MAX_STEPS"), (readings, "MAX_PARSES")])
def test_a_search_that_is_cut_short_gives_no_figures(maria, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 0)
    reading = maria.ask("top 3 campaigns by spend in May")
    assert (reading.kind, reading.text) == ("cannot", readings.TOO_MANY)


def test_a_question_may_ask_for_so_many_tables_and_no_more(maria):
    years = [str(year) for year in range(2000, 2001 + MAX_SHOWS)]
    assert len(maria.ask(f"spend in {', '.join(years[1:])}").queries) == MAX_SHOWS
    refusal = maria.ask(f"spend in {', '.join(years)}")
    assert refusal.kind == "cannot" and f"more than {MAX_SHOWS}" in refusal.text


def test_a_word_of_many_names_offers_only_a_few():
    domain = Domain.load(DOMAINS / "helpdesk.yaml")
    domain.values["agent"] += [f"Tom {letter}ann" for letter in "BCDFGHJKLMNP"]
    reading = Conversation(domain.vocabulary()).ask("tickets for Tom")
    assert reading.kind == "clarify" and len(reading.choices) <= MOST_CHOICES
