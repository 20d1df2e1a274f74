import json
import subprocess
import sys

import pytest

from postroom.deployment.switches import switch_record
from postroom.schemas.paths import Switch
from postroom.topology import topology
from tests.paths.office import ANALYST, DESK, HANDBOOK, HOLIDAY, calls, chooses, offered_labels
from tests.support.kafka import eventually
from tests.support.model_server import Refusal, Says, wrong_key

PATHS = {"handbook": HANDBOOK, "desk": DESK}
LOOK_UP = calls("search_documents", words="holidays"), "You get 27 days."


async def test_the_callers_path_comes_first_then_code_then_the_model(office, server):
    server.script(chooses("handbook"), role="extract")
    server.script(*LOOK_UP, role="writer")
    async with office(PATHS) as desk:
        named = await desk.ask("What was revenue?", path="desk")
        measured = await desk.ask("What was revenue?")
        assert server.requests == []
        chosen = await desk.ask(HOLIDAY)

    assert (named.status, named.route.reason) == ("escalated", "the caller named desk")
    assert (measured.route.label, measured.facts[0].value) == ("local", 2055)
    assert (chosen.status, chosen.text, chosen.figure_check) == ("answered", "You get 27 days.", "passed")
    assert (chosen.route.label, chosen.route.targets) == ("handbook", ["people"])
    assert [source.title for source in chosen.sources] == ["leave.md"]
    assert chosen.usage.model_calls == 3
    assert offered_labels(server.requests[0]) == ["handbook", "desk", "off-topic", "unknown"]
    assert "Staff rules." in server.requests[0].instructions


async def test_declining_costs_one_call(office, server):
    server.script(chooses("off-topic"))
    async with office(PATHS) as desk:
        answer = await desk.ask("Tell me a joke")
        assert not desk.escalations
    assert (answer.status, answer.route.label, answer.usage.model_calls) == ("declined", "off-topic", 1)
    assert len(server.requests) == 1


async def test_what_cannot_be_placed_goes_to_a_person_with_the_conversation(office, server, tmp_path):
    server.script(chooses("unknown"), chooses("payroll_admin"), chooses("desk"), role="extract")
    server.script(*LOOK_UP, role="writer")
    async with office(PATHS) as desk:
        await desk.ask(HOLIDAY, path="handbook", conversation="c")
        answers = [await desk.ask("Can I sell some of it?", conversation="c") for _ in range(3)]
        escalations = desk.escalations

    assert [answer.route.label for answer in answers if answer.status == "escalated"] == ["unknown", "unknown", "desk"]
    assert "not on the list" in answers[1].route.reason
    assert "payroll_admin" not in answers[1].model_dump_json()
    for answer, escalation in zip(answers, escalations, strict=True):
        assert (escalation.id, escalation.route, answer.route.targets) == (answer.id, answer.route, ["people"])
        assert all(words in answer.text for words in ("people team", escalation.id, "reply will come from", "#people"))
    assert [(each.question, each.reply) for each in escalations[0].earlier] == [(HOLIDAY, "You get 27 days.")]
    kept = (tmp_path / "data/postroom/escalations.jsonl").read_text().splitlines()
    assert kept == [each.model_dump_json() for each in escalations]


async def test_with_no_path_for_people_a_hand_over_promises_no_team(office, server):
    server.script(chooses("unknown"))
    async with office({"handbook": HANDBOOK}) as desk:
        answer = await desk.ask("Can I sell my holiday?", id="Q-17")
    assert (answer.status, answer.route.targets) == ("escalated", [])
    assert "the team that runs this service. Your reference is Q-17." in answer.text


async def test_a_chooser_that_is_down_or_talks_junk_says_so_and_troubles_no_person(office, server):
    junk = [chooses(), "not JSON", Refusal(400), Refusal(503, retry_after_s=60), wrong_key]
    server.script(*junk, role="extract")
    async with office(PATHS) as desk:
        *passing, misconfigured = [await desk.ask("Tell me a joke") for _ in junk]
        half_read = await desk.ask("What is our policy on revenue?")
        assert not desk.escalations
    for answer in passing:
        assert (answer.status, "is unavailable" in answer.text, "ask again" in answer.text) == ("failed", True, True)
    assert ("API" in misconfigured.text, "ask again" in misconfigured.text) == (True, False)
    assert "needs a model, which is unavailable" in half_read.text


async def test_a_path_and_a_measure_are_answered_side_by_side(office, server):
    def writer(request):
        return Says("Revenue was EUR 855." if "findings" in request.content else "Ask your manager.", delay_s=0.1)

    server.script(chooses(measures="What was revenue in May", handbook="how do I book holiday?"), role="extract")
    server.script(writer, role="writer")
    async with office(PATHS) as desk:
        answer = await desk.ask("What was revenue in May, and how do I book holiday?")

    assert (answer.status, answer.route.label, answer.route.targets) == ("answered", "mixed", ["shop", "people"])
    assert [fact.value for fact in answer.facts] == [855]
    assert answer.text.index("EUR 855") < answer.text.index("Ask your manager.")
    assert (answer.figure_check, answer.usage.model_calls) == ("unchecked", len(server.requests))


async def test_two_paths_of_one_team_run_at_once_and_both_count(office, server):
    server.script(chooses(handbook="holiday rules", kitchen="oven rules", desk="my boss shouts"), role="extract")
    server.script(lambda request: Says(f"On {json.loads(request.content)['part']}.", delay_s=0.1), role="writer")
    async with office(PATHS | {"kitchen": HANDBOOK}) as desk:
        answer = await desk.ask("Holiday rules and oven rules? Also my boss shouts")
        assert [each.part for each in desk.escalations] == ["my boss shouts"]
    assert "On holiday rules." in answer.text
    assert "On oven rules." in answer.text
    assert (answer.status, [each.what for each in answer.missing], server.most_in_flight) == ("partial", ["desk"], 2)


@pytest.mark.parametrize(
    ("words", "stolen"), [("What was revenue", ""), ("What was revenue in April", ""), ("What was revenue", "in May")]
)
async def test_a_split_that_changes_the_question_gives_no_figure_for_another_scope(office, server, words, stolen):
    server.script(chooses(measures=words, handbook=f"{stolen} how do I book holiday"), Refusal(400), role="extract")
    server.script("Ask your manager.", role="writer")
    async with office(PATHS) as desk:
        answer = await desk.ask("What was revenue in May, and how do I book holiday?")
    assert (answer.status, answer.facts) == ("partial", [])


async def test_a_follow_up_after_a_path_is_not_taken_for_one_on_older_figures(office, server):
    server.script(chooses("handbook"), role="extract")
    server.script("Here it is.", role="writer")
    async with office(PATHS) as desk:
        await desk.ask("What was revenue in May?", conversation="c")
        await desk.ask("Which days are we closed in May?", conversation="c")
        follow_up = await desk.ask("And in April?", conversation="c")
        context = json.loads(server.requests[-1].content)["conversation"]
        whole = await desk.ask("What was revenue in April?", conversation="c")
    assert follow_up.route.label == "handbook"
    assert context[-1]["question"] == "Which days are we closed in May?"
    assert (whole.facts[0].value, whole.usage.model_calls) == (1200, 0)


async def test_without_a_model_a_question_that_needs_one_is_told_so(office, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "")
    panel = ANALYST | {"kind": "panel", "models": ["one", "two"]}
    async with office(PATHS | {"panel": panel}) as desk:
        told = [await desk.ask(HOLIDAY, path=path) for path in (None, "handbook", "panel")]
        assert not desk.escalations
        assert "needs a model" in (await desk.ask("What is our policy on revenue?")).text
        assert (await desk.ask("What was revenue?")).status == "answered"
        assert (await desk.ask("Help", path="desk")).status == "escalated"
        unknown = await desk.ask("Help", path="dsek")
    assert all(answer.status == "cannot" and "needs a model" in answer.text for answer in told)
    assert unknown.status == "failed"
    assert "handbook, desk, panel" in unknown.text


async def test_an_operator_switches_a_path_off_and_on(office, server):
    server.script(chooses("handbook"), role="extract")
    server.script("Ask your manager.", role="writer")
    async with office(PATHS) as desk:
        producer, switches = await desk.process.transport.producer(), desk.process.loops["switches"]
        await producer.send([switch_record("postroom", Switch(path="handbook", on=False))])
        await eventually(switches.off)
        named, chosen = await desk.ask(HOLIDAY, path="handbook"), await desk.ask(HOLIDAY)
        assert "handbook" not in offered_labels(server.requests[-1])
        await producer.send([switch_record("postroom", Switch(path="handbook", on=True))])
        await eventually(lambda: not switches.off())
        again = await desk.ask(HOLIDAY)
    assert (named.status, chosen.status, again.status) == ("cannot", "escalated", "answered")
    assert "switched off" in named.text


def test_a_registry_with_no_paths_gains_no_topic(acme):
    assert not {"postroom.paths", "postroom.escalations"} & {topic.name for topic in topology(acme).topics}


@pytest.mark.system
def test_a_registry_with_no_paths_imports_none_of_their_code():
    command = [sys.executable, "-X", "importtime", "-c", "from postroom.cli.main import main; main()", "ask", "spend"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    ours = {name for name in modules if name.startswith("postroom.") and ("path" in name or "postroom.files" in name)}
    assert ours == {"postroom.schemas.paths", "postroom.cli.paths"}
