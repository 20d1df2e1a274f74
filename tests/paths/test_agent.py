import json

import pytest

from postroom.errors import PostroomError
from tests.paths.office import ANALYST, HANDBOOK, HOLIDAY, calls, chooses, offered_tools, tool_results
from tests.support.model_server import Refusal, Says, over_quota

SEARCH = calls("search_documents", words="holiday")
SKILL = "---\nname: swap\ndescription: {}\n---\nSwaps need {} days' notice.\n"
TOOLS = '''
from datetime import date

def shifts(day: date, task, team: str = "ovens") -> dict:
    """Who works that day."""
    return {"asker": task.user, "day": day, "team": team, "hours": 37.5}

async def broken():
    raise ValueError("https://rota.example/?key=hunter2")
'''


async def test_a_path_has_its_own_prompt_model_and_tools(office, server):
    server.script(calls("search_documents", words="x"), calls("read_document", name="travel.md"), "EUR 0.23 a km.")
    path = HANDBOOK | {"prompt": "Be kind.", "model": "own-model", "tools": ["read_document"]}
    async with office({"handbook": path}) as desk:
        answer = await desk.ask("What is mileage?", path="handbook", conversation="c")
        how = await desk.ask("How did you get that?", conversation="c")
    last = server.requests[-1]
    assert (last.model, offered_tools(last)) == ("own-model", ["read_document", "hand_back"])
    assert "Be kind." in last.instructions
    assert tool_results(last)[0].startswith("Error")
    assert answer.figure_check == "passed"
    assert "travel.md" in how.text


async def test_it_works_through_an_openai_compatible_endpoint(office, server, monkeypatch):
    for name, value in server.environment("openai").items():
        monkeypatch.setenv(name, value)
    server.script(chooses("handbook"), SEARCH, "You get 27 days.")
    async with office({"handbook": HANDBOOK}) as desk:
        answer = await desk.ask(HOLIDAY)
    assert (answer.text, answer.figure_check) == ("You get 27 days.", "passed")


async def test_evidence_is_what_the_tools_returned(office, server):
    rejected = [
        "You get 45 days.",
        "You get &#52;&#53; days.",
        "You get 27 days. See https://elsewhere.example/45",
        "You get 27 days. See [this](//elsewhere.example/45).",
    ]
    async with office({"handbook": HANDBOOK}) as desk:
        for draft in rejected:
            server.script(Says("It is 45 days.", calls=[("search_documents", {"words": "holiday 45"})]), draft)
            answer = await desk.ask("Is my holiday 45 days?", path="handbook")
            assert (answer.status, answer.figure_check, answer.written_by) == ("answered", "replaced", "code")
            assert "45" not in answer.text
            assert "27 days of holiday" in answer.text

        server.script(calls("read_document", name="../wages.csv"), "You get 45 days.")
        nothing_found = await desk.ask(HOLIDAY, path="handbook")
        assert "41000" not in tool_results(server.requests[-1])[0]
        server.script("Usually 45 days.")
        nothing_tried = await desk.ask(HOLIDAY, path="handbook")
    assert (nothing_found.status, "45" in nothing_found.text) == ("cannot", False)
    assert (nothing_tried.figure_check, "Not checked" in nothing_tried.text) == ("unchecked", True)


async def test_the_turn_cap_and_the_context_budget_end_a_run(office, server):
    paths = {"capped": HANDBOOK | {"max_turns": 3}, "tight": HANDBOOK | {"context_tokens": 1000}}
    async with office(paths, files={"docs/long.md": "A line about nothing.\n" * 600 + "The code is 9182."}) as desk:
        server.script(SEARCH)
        capped = await desk.ask(HOLIDAY, path="capped")
        assert len(server.requests) == 3
        server.script(calls("read_document", name="long.md"), "The code is 9182.")
        tight = await desk.ask("What is the code?", path="tight")
    assert (capped.status, "cap of 3 turns" in capped.text, "27 days" in capped.text) == ("partial", True, True)
    last = server.requests[-1]
    assert len(last.instructions + last.content + tool_results(last)[0]) < 4_300
    assert "no more tools" in last.instructions
    assert tight.figure_check == "replaced"


async def test_a_model_that_fails_or_dawdles_still_gives_an_answer(office, server):
    async with office({"handbook": HANDBOOK | {"timeout_s": 0.3}}) as desk:
        server.script(Refusal(400))
        refused = await desk.ask(HOLIDAY, path="handbook")
        server.script(SEARCH, Says("Late.", delay_s=5))
        late = await desk.ask(HOLIDAY, path="handbook")
    assert (refused.status, late.status, late.usage.model_calls) == ("failed", "partial", 1)


async def test_a_path_has_all_its_time_and_outlives_a_garbled_call_and_a_free_key(office, server, monkeypatch):
    monkeypatch.setenv("POSTROOM_MODEL_TIMEOUT_S", "0.01")
    server.script(over_quota(0), role="writer")
    server.script(Says(finish="garbled"), SEARCH, Says("You get 27 days.", delay_s=0.05), role="extract")
    async with office({"handbook": HANDBOOK}) as desk:
        answer = await desk.ask(HOLIDAY, path="handbook")
    assert (answer.status, answer.figure_check, answer.usage.model_calls) == ("answered", "passed", 3)
    assert answer.text.startswith("You get 27 days.") and answer.text.count("billing") == 1


async def test_skills_load_on_demand_and_edits_show_on_the_next_turn(office, server, tmp_path):
    files = {"skills/swap/SKILL.md": SKILL.format("Swapping shifts.", 14), "skills/bad/SKILL.md": "No front matter."}
    async with office({"handbook": HANDBOOK | {"skills": "skills"}}, files=files) as desk:
        server.script(calls("load_skill", name="swap"), "Give 14 days' notice.")
        assert (await desk.ask("Can I swap?", path="handbook")).figure_check == "passed"
        assert "swap: Swapping shifts." in server.requests[0].instructions
        assert "notice" not in json.dumps(server.requests[0].body)

        edited = SKILL.format("Trading shifts.", 21).replace("\n", "\r\n")
        (tmp_path / "skills/swap/SKILL.md").write_bytes(edited.encode("utf-8-sig"))
        (tmp_path / "docs/leave.md").write_text("Holiday is now 31 days.")
        server.script(calls("load_skill", name="swap"), SEARCH, "Done.")
        await desk.ask("Can I swap?", path="handbook")
    assert "swap: Trading shifts." in server.requests[-1].instructions
    assert tool_results(server.requests[-1]) == [
        "Swaps need 21 days' notice.",
        "From leave.md:\nHoliday is now 31 days.",
    ]


async def test_sql_gives_evidence_but_cannot_launder_the_models_own_figure(office, server):
    async with office({"analyst": ANALYST | {"tables": ["sales"]}}) as desk:

        async def checked(sql, draft):
            server.script(calls("run_sql", sql=sql), draft)
            return (await desk.ask("What was the largest sale?", path="analyst")).figure_check

        assert await checked("SELECT max(amount) AS largest FROM sales", "It was 1,200.") == "passed"
        assert "sales (duckdb): amount, day, product" in server.requests[0].instructions
        assert await checked("SELECT 7777.0 AS largest FROM sales", "It was 7,777.") == "replaced"
        assert await checked('SELECT amount AS "7777" FROM sales', "It was 7,777.") == "replaced"
        assert await checked("SELECT pay FROM wages", "It was 41,000.") == "replaced"
        assert await checked("SELECT price FROM sales", "I could not tell.") == "passed"
        assert "amount, day, product" in tool_results(server.requests[-1])[0]


async def test_a_python_function_is_a_tool(office, server):
    attempts = [("shifts", {"day": "2025-06-16"}), ("shifts", {"day": "soon"}), ("broken", {})]
    attempts.append(("shifts", {"day": "2025-06-16", "task": {"user": "ben"}}))
    server.script(Says(calls=attempts), "You work 37.5 hours.")
    path = ANALYST | {"tools": ["rota.py:shifts", "rota.py:broken"]}
    async with office({"rota": path}, files={"rota.py": TOOLS}) as desk:
        answer = await desk.ask("When do I work?", path="rota")
    declared = server.requests[0].body["tools"][0]["functionDeclarations"][0]
    found, *errors = tool_results(server.requests[-1])
    assert declared["description"] == "Who works that day."
    assert "task" not in json.dumps(declared)
    assert json.loads(found) == {"asker": "ana", "day": "2025-06-16", "team": "ovens", "hours": 37.5}
    assert all(error.startswith("Error") and "hunter2" not in error for error in errors)
    assert answer.figure_check == "passed"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [({"documents": "nowhere"}, "no folder"), ({"tools": ["rota.py:shift"]}, "shifts"), ({"model": "a b"}, "name")],
)
async def test_a_path_that_cannot_work_stops_the_start(office, keys, cause):
    with pytest.raises(PostroomError, match=f"Path rota: .*{cause}"):
        async with office({"rota": ANALYST | keys}, files={"rota.py": TOOLS}):
            pass
