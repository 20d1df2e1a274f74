"""What becomes of the plans that a model proposes. Today is 20 August 2025."""

from dataclasses import replace
from random import Random

import pytest

from postroom.plans.describe import describe
from postroom.schemas.plan import All, Arith, Change, Measure, Number, Scope, Test, Top, Where, Within
from postroom.schemas.plan_json import decode, encode
from postroom.services.extract.proposals.dates import uncut
from postroom.services.extract.proposals.prompt import Proposal, Proposals
from postroom.services.extract.proposals.verdict import judge
from postroom.services.extract.proposals.vetting import audited
from postroom.services.extract.reader import Reader
from tests.extract.corrupting import corruptions
from tests.extract.domain import DOMAINS, Conversation, Domain
from tests.extract.proposing import days, drop, keep, plan, refunds, reply, revenue

Test.__test__ = False
APRIL, MAY, JULY = days("2025-04-01", "2025-05-01"), days("2025-05-01", "2025-06-01"), days("2025-07-01", "2025-08-01")
GLOBEX, FRANCE, BRAZIL = keep("customer", "Globex"), keep("country", "France"), keep("country", "Brazil")
NOT_BRAZIL = drop("country", "Brazil")
AGENTS, PRODUCTS, csat = All(("agent",)), All(("product",)), Measure("csat")


@pytest.fixture(scope="module")
def propose(helpdesk):
    vocabulary = helpdesk.vocabulary()

    def propose(turns, *plans, **quotes):
        """As if the grammar had no reading of the last turn."""
        conversation, (*before, text) = Conversation(vocabulary), turns.split(" | ")
        for each in before:
            conversation.ask(each)
        reader = Reader(vocabulary, conversation.calendar, conversation.memory)
        first = reader.read(text)
        first = replace(first, reading=first.reading.model_copy(update={"plan": None}))
        return judge(reader, first, Proposals.model_validate_json(reply(*plans, **quotes)))

    return propose


@pytest.mark.parametrize(
    ("text", "proposed", "quotes", "opening"),
    [
        ("Globex takings in May", plan(revenue, GLOBEX | MAY), {"takings": "revenue"}, '"takings" to mean revenue'),
        ("revenue by territory", plan(revenue, {}, All(("country",))), {"territory": "country"}, "to mean country"),
        ("csat of the standout agent", plan(csat, {}, Top(AGENTS, csat, limit=1)), {"standout": "top"}, "highest CSAT"),
        ("revenue in SA", plan(revenue, keep("country", "South Africa")), {"SA": "South Africa"}, "South Africa"),
        ("Tabulate the corresponding May revenue", plan(revenue, MAY), {}, "this to ask for revenue, May 2025"),
        ("Globex revenue in May | and the clawbacks?", plan(refunds, GLOBEX | MAY), {"clawbacks": "refunds"},
         "refunds, and kept customer Globex and May 2025 from before"),
        ("top 3 products by revenue | recompute for the second one", plan(revenue, keep("product", "Ledger")), {},
         "revenue for product Ledger"),
        ("how's July tracking?", plan(None, JULY, explain="overview"), {}, "an overview of"),
    ],
)  # fmt: skip
def test_a_plan_that_passes_is_answered_and_opens_with_what_was_taken(propose, text, proposed, quotes, opening):
    verdict = propose(text, proposed, **quotes)
    assert (verdict.event, verdict.reasons, verdict.outcome.reading.read_by) == ("accepted", (), "model")
    assert opening in verdict.outcome.reading.assumption


def test_code_cuts_an_unfinished_period_like_for_like(propose, helpdesk):
    proposed = plan(Change(revenue, Scope(**JULY)), days("2025-08-01", "2025-09-01"))
    for text, old in (("last month", "2025-07-01 to 2025-07-20"), ("all of last month", "July 2025")):
        reading = propose(f"takings this month vs {text}", proposed, takings="revenue").outcome.reading
        assert f"compared with {old}" in describe(decode(reading.plan), helpdesk.registry)


@pytest.mark.parametrize(
    "text",
    [
        "wholesale revenue", "revenue in spain", "revenue for Acme", "revenue from renewals", "recurring revenue",
        "repeat revenue", "lunch revenue", "covered revenue",
        "revenue by colour", "revenue by manager", "revenue that was disputed",
        "revenue we deferred", "revenue, wholesale only", "revenue before tax", "revenue per head", "average revenue",
        "revenue excluding trials", "revenue by product", "lowest revenue", "monthly revenue", "revenue growth",
    ],
)  # fmt: skip
@pytest.mark.parametrize("is_quoted", [False, True])
def test_a_word_that_could_narrow_the_question_is_never_let_go(propose, text, is_quoted):
    verdict = propose(text, plan(revenue), **({text: "revenue"} if is_quoted else {}))
    assert (verdict.event, verdict.outcome.reading.kind) == ("offered", "clarify")
    assert verdict.outcome.reading.choices[0].label == "revenue, all dates"


@pytest.mark.parametrize(
    ("text", "proposed", "quotes"),
    [
        ("revenue in Spain", plan(revenue, FRANCE), {"Spain": "France"}),
        ("revenue in Franconia", plan(revenue, FRANCE), {"Franconia": "France"}),
        ("revenue in North Africa", plan(revenue, keep("country", "South Africa")), {"North_Africa": "South Africa"}),
        ("revenue for Globex Ultra", plan(revenue, GLOBEX), {"Globex_Ultra": "Globex"}),
        ("revenue in spain", plan(revenue, {}, All(("country",))), {"spain": "country"}),
        ("revenue in spain", plan(revenue, MAY), {"spain": "2025-05-01/2025-06-01"}),
        ("revenue in spain", plan(Arith("-", revenue, refunds)), {"spain": "refunds"}),
        ("revenue in May | and in spain?", plan(revenue, MAY), {"spain": "revenue"}),
        ("revenue in the spring", plan(revenue, days("2025-03-01", "2025-06-01")), {"spring": "2025-03-01/2025-06-01"}),
        ("revenue by product", plan(revenue, {}, All(("plan",))), {"product": "plan"}),
        ("the best agent by csat", plan(csat, {}, Top(AGENTS, csat, "low", 1)), {"best": "top"}),
        ("refunds divided by revenue", plan(Arith("/", revenue, refunds)), {}),
        ("what share of revenue is refunds", plan(Arith("%", revenue, refunds)), {}),
        ("revenue in May and refunds in April", (*plan(revenue, APRIL), *plan(refunds, MAY)), {}),
        ("revenue in May vs April", plan(Change(revenue, Scope(**MAY)), APRIL), {}),
        ("revenue in France in May | by product", plan(revenue, MAY, PRODUCTS), {}),
        ("revenue in France in May | by product", plan(revenue, FRANCE, PRODUCTS), {}),
        ("revenue in France | refunds in May", plan(refunds, FRANCE | MAY), {}),
        ("top 3 products by revenue | just the second one", plan(revenue, keep("product", "Payroll Pro")), {}),
        ("revenue in Spain | by product", plan(revenue, {}, PRODUCTS), {}),
    ],
)
def test_what_code_cannot_confirm_is_only_offered(propose, text, proposed, quotes):
    verdict = propose(text, proposed, **quotes)
    assert (verdict.event, verdict.outcome.reading.plan) == ("offered", None)
    assert verdict.outcome.memory.open.offers[0].plan == encode(proposed)


@pytest.mark.parametrize(("comparator", "event"), [("<", "accepted"), (">", "offered")])
def test_a_yes_or_no_keeps_the_direction_of_her_words(propose, comparator, event):
    change = Change(revenue, Scope(**APRIL))
    proposed = plan(change, MAY, whether=Test(change, comparator, Number(0)))
    assert propose("was April's revenue higher than May's?", proposed).event == event


RANKED = "top 3 products by takings for Globex excluding Brazil in May, with refunds over 100"


def ranked(scope=GLOBEX | NOT_BRAZIL | MAY, limit=3, bound=(">", 100), tested=refunds):
    return plan(revenue, scope, Top(Where(PRODUCTS, Test(tested, bound[0], Number(bound[1]))), revenue, limit=limit))


@pytest.mark.parametrize(
    "proposed",
    [
        ranked(NOT_BRAZIL | MAY),
        ranked(GLOBEX | MAY),
        ranked(GLOBEX | NOT_BRAZIL),
        ranked(GLOBEX | NOT_BRAZIL | APRIL),
        ranked(GLOBEX | drop("country", "Brazil", "France") | MAY),
        ranked(keep("customer", "Initech") | NOT_BRAZIL | MAY),
        ranked(BRAZIL | drop("customer", "Globex") | MAY),
        ranked(limit=5),
        ranked(limit=100, bound=(">", 3)),
        ranked(bound=("<", 100)),
        ranked(tested=revenue),
        ranked(tested=Within(Scope(**FRANCE), refunds)),
        ranked(tested=Measure("salaries")),
    ],
)
def test_a_plan_that_loses_or_makes_up_something_certain_is_not_even_offered(propose, proposed):
    assert propose(RANKED, ranked(), takings="revenue").event == "accepted"
    verdict = propose(RANKED, proposed, takings="revenue")
    assert (verdict.event, verdict.outcome.reading.unread) == ("rejected", ["takings"])


def test_a_model_that_would_ask_has_its_readings_offered_in_codes_words(propose):
    reading = propose(
        "our damage for Globex", plan(revenue, GLOBEX), plan(refunds, GLOBEX), damage="refunds"
    ).outcome.reading
    assert [each.label.split()[0] for each in reading.choices] == ["revenue", "refunds"]
    assert reading.text == 'I am not sure about "damage". Which do you mean?'


def test_no_corrupted_plan_passes_for_a_question_that_names_everything_itself():
    random, tried = Random(1), 0
    for name in ("freight", "hotels"):
        domain = Domain.load(DOMAINS / f"{name}.yaml")
        conversation = Conversation(domain.vocabulary())
        reader = Reader(conversation.vocabulary, conversation.calendar)
        for line in random.sample([each for each in domain.lines if not each.startswith(">")], 25):
            outcome = reader.read(line.split(" => ")[0])
            right = uncut(decode(outcome.reading.plan), reader.calendar) if outcome.reading.plan else ()
            for kind, wrong, _ in corruptions(right, reader.vocabulary, random) if right else ():
                found = audited(Proposal(plan=encode(wrong)), outcome.lattice, reader.context).audit
                assert found.faults or found.doubts or found.taken, (kind, line, describe(wrong, domain.registry))
                tried += 1
    assert tried > 150
