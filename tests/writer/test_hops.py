"""A nested plan through every service."""

from postroom import Client, Question
from postroom.deployment import Blueprint, in_process
from postroom.schemas.plan import Measure, Scope, Show, Within
from postroom.schemas.plan_json import encode
from tests.writer.pipeline import FEBRUARY, JANUARY, lead, rows, scope

BEST_IN_JANUARY = rows("product", top=1, rank=Within(scope(JANUARY), Measure("revenue")))
ITS_FINES = Show((Measure("fines"),), Scope(period=FEBRUARY, among=(BEST_IN_JANUARY,)))


async def test_a_nested_plan_is_answered_once_and_the_conversation_goes_on_from_it(shop):
    async with in_process(Blueprint(shop.registry)) as process, Client(process.transport) as client:
        first, explanation, follow_up = [
            await client.ask(Question(user="ana", conversation="c", **asked))
            for asked in ({"plan": encode((ITS_FINES,))}, {"text": "How did you get that?"}, {"text": "And in March?"})
        ]
    assert (first.read_by, first.plan) == ("caller", encode((ITS_FINES,)))
    assert lead(first) == "Fines for Oolong came to USD 35 in February 2025."
    assert "the product with the highest revenue in January 2025" in explanation.text
    assert lead(follow_up) == "Fines for Oolong came to USD 5 so far in March 2025."
