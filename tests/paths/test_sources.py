"""`sources` lists what the answer drew on."""

import pytest

from postroom.services.specialists.paths.attribution import drawn_on
from tests.paths.office import HANDBOOK, calls

PASSAGES = {
    "delivery.md": "Orders ship within 2 working days. Delivery is free above EUR 50. Damaged parcels are replaced.",
    "care/returns.md": "Unopened goods may be returned within 30 days of delivery. Refunds go to the original card.",
    "funding.md": "A campaign above EUR 50,000 needs the director's approval within 10 working days.",
}


@pytest.mark.parametrize(
    ("answer", "used"),
    [
        ("You can return unopened goods within 30 days of delivery.", {"care/returns.md"}),
        ("The refund goes back to your original card.", {"care/returns.md"}),
        ("Returns take 30 days, and delivery is free above EUR 50.", {"care/returns.md", "delivery.md"}),
        ("It needs approval from EUR 50000.", {"funding.md"}),
        ("1. Pack it.\n2. Get a refund.", {"care/returns.md"}),
        ("See returns.md.", {"care/returns.md"}),
        ("Sie haben 30 Tage Zeit.", {"care/returns.md"}),
        ("I found nothing on parking.", set()),
    ],
)
def test_a_document_counts_if_the_answer_took_something_from_it(answer, used):
    assert drawn_on(answer, PASSAGES) == used


async def test_a_search_hit_is_no_source_unless_it_is_used_or_quoted(office, server):
    async with office({"handbook": HANDBOOK}) as desk:
        for draft, sources in [("You get 27 days.", ["leave.md"]), ("You get 45 days.", ["leave.md", "travel.md"])]:
            server.script(calls("search_documents", words="holiday mileage"), draft)
            answer = await desk.ask("How much holiday do I get?", path="handbook")
            assert [source.title for source in answer.sources] == sources
