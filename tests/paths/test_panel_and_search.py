import json

import pytest

from postroom.cli.files import suggestion_lines
from tests.paths.office import ANALYST, HANDBOOK, by_model, calls, chooses, tool_results
from tests.support.model_server import Raw, Refusal, Says

pytestmark = pytest.mark.system

PANEL = ANALYST | {"kind": "panel", "models": ["one", "two", "openai:three"], "model": "judge"}
QUESTION = "Should we open on Sundays?"
WEB = {"kind": "search", "owner": "shop", "description": "News."}
FOUND = "Wheat is at **$5,432.10** a lot.\n\n* says the exchange  \n"
SUGGESTIONS = '<style>.chip{color:red}</style><a class="chip" href="https://search.example/?q=a&amp;b">wheat price</a>'
GROUNDED = {
    "candidates": [
        {
            "content": {"role": "model", "parts": [{"text": FOUND}]},
            "finishReason": "STOP",
            "groundingMetadata": {
                "groundingChunks": [{"web": {"uri": "https://grain.example/today", "title": "grain.example"}}],
                "searchEntryPoint": {"renderedContent": SUGGESTIONS},
            },
        }
    ]
}


async def test_members_answer_apart_and_at_once_and_a_judge_writes_one_answer(office, server):
    members = {
        name: Says(f"View {letter}.", delay_s=0.4) for name, letter in [("one", "x"), ("two", "y"), ("three", "z")]
    }
    server.script(by_model(**members, judge="Open on Sundays."))
    async with office({"review": PANEL}) as desk:
        answer = await desk.ask(QUESTION, path="review")
    *asked, judged = server.requests
    assert server.most_in_flight == 3
    assert all("View" not in json.dumps(request.body) for request in asked)
    assert json.loads(judged.content)["drafts"] == ["View x.", "View y.", "View z."]
    assert (answer.status, answer.text.partition("\n")[0]) == ("answered", "Open on Sundays.")
    assert (answer.usage.model_calls, answer.usage.input_tokens, answer.usage.output_tokens) == (4, 400, 40)


async def test_a_slow_or_failing_member_does_not_sink_it(office, server):
    server.script(by_model(one="Yes.", two=Says("Late.", delay_s=30), three=Refusal(400), judge="Open on Sundays."))
    async with office({"review": PANEL | {"timeout_s": 1}}) as desk:
        answer = await desk.ask(QUESTION, path="review")
    assert (answer.status, answer.missing) == ("answered", [])
    assert json.loads(server.requests[-1].content)["drafts"] == ["Yes."]


@pytest.mark.parametrize(
    ("verdict", "check", "shown"),
    [
        ("Staff get 27 days.", "passed", "Staff get 27 days."),
        ("Staff get 28 days, on average.", "replaced", "27 days of holiday"),
        ("The panel agrees on 27 days.", "passed", "It is 27 days."),
        ("Draft 2 is right: 27 days.", "passed", "It is 27 days."),
        (Refusal(400), "passed", "It is 27 days."),
    ],
)
async def test_the_judge_is_held_to_the_evidence_and_never_mentions_the_panel(office, server, verdict, check, shown):
    def reply(request):
        if request.model != "judge" and not tool_results(request):
            return calls("search_documents", words="holiday")
        return {"one": "It is 29 days.", "two": "It is 27 days.", "judge": verdict}[request.model]

    server.script(reply)
    async with office({"review": PANEL | {"models": ["one", "two"], "documents": "docs"}}) as desk:
        answer = await desk.ask("How much holiday is fair?", path="review")
    assert (answer.figure_check, shown in answer.text) == (check, True)
    assert not any(word in answer.text for word in ("panel", "Draft 2", "28", "29"))


async def test_a_search_goes_out_unmodified_and_is_not_remembered(office, server):
    server.script(Raw(GROUNDED), "Ask your manager.")
    async with office({"web": WEB, "handbook": HANDBOOK}) as desk:
        await desk.ask("What was revenue?", conversation="c")
        answer = await desk.ask("What does wheat cost?", path="web", conversation="c")
        await desk.ask("Can I buy some?", path="handbook", conversation="c")
        kept = b"".join(record.value or b"" for record in desk.records("front.state"))
    search, later = server.requests
    assert search.body["tools"] == [{"googleSearch": {}}]
    assert "revenue" not in json.dumps(search.body)
    assert answer.text == f"From the web, through Google Search. Nothing in it has been checked.\n\n{FOUND}"
    assert (answer.figure_check, answer.search_suggestions) == ("unchecked", SUGGESTIONS)
    assert [source.url for source in answer.sources] == ["https://grain.example/today"]
    assert suggestion_lines(answer) == ["Google Search: wheat price https://search.example/?q=a&b"]
    assert b"What does wheat cost?" in kept
    assert not any(word in text for word in ("5,432", "grain.example") for text in (kept.decode(), str(later.body)))


async def test_a_reply_with_no_grounding_says_that_no_search_was_made(office, server):
    fruitless = GROUNDED["candidates"][0] | {"groundingMetadata": {"webSearchQueries": ["wheat price"]}}
    server.script("Wheat is dear.", Raw({"candidates": [fruitless]}))
    async with office({"web": WEB}) as desk:
        recalled = await desk.ask("What does wheat cost?", path="web", conversation="c")
        how = await desk.ask("How did you get that?", conversation="c")
        searched = await desk.ask("What does wheat cost?", path="web")
    assert recalled.text.startswith("No search was made") and recalled.text.endswith("Wheat is dear.")
    assert (recalled.figure_check, "search of the web" in how.text) == ("unchecked", False)
    assert searched.text.startswith("From the web")


async def test_a_search_is_never_merged(office, server):
    server.script(chooses(measures="revenue in May", web="wheat price"), role="extract")
    server.script("Revenue was EUR 855.", role="writer")
    async with office({"web": WEB}) as desk:
        answer = await desk.ask("Revenue in May and wheat price")
    assert (answer.status, [each.what for each in answer.missing]) == ("partial", ["web"])
    assert not any("tools" in request.body for request in server.requests)
