import json

from postroom.schemas.keeper import Asked, Finished
from postroom.schemas.paths import Journey
from postroom.schemas.turn import Draft, Started, Turn
from postroom.services.front.keeper import Front
from tests.paths.office import DESK, HANDBOOK, HOLIDAY, by_model, calls, chooses, goes_to, offered_labels
from tests.support.model_server import Refusal

HAND_BACK = calls("hand_back")
LOOP = {
    "draft": HANDBOOK | {"model": "drafter", "next": {"review": "It is new.", "finish": "It was approved."}},
    "review": HANDBOOK | {"model": "reviewer", "next": {"draft": "It has faults.", "desk": "It is delicate."}},
    "desk": DESK,
}


async def test_a_path_hands_back_and_the_question_is_routed_without_it(office, server):
    paths = {"kitchen": HANDBOOK | {"model": "cook"}, "handbook": HANDBOOK | {"model": "clerk"}}
    server.script(chooses("kitchen"), chooses("handbook"), chooses("kitchen"), role="extract")
    server.script(by_model(cook=HAND_BACK, clerk="Ask your manager."), role="writer")
    async with office(paths) as desk:
        answer = await desk.ask(HOLIDAY)
        assert offered_labels(server.requests[2]) == ["handbook", "off-topic", "unknown"]
        insisted = await desk.ask(HOLIDAY)
        assert len(desk.records("answers")) == 2
    assert (answer.route.label, answer.usage.model_calls) == ("handbook", 4)
    assert answer.route.reason == "kitchen handed it back, and the small model chose handbook"
    assert insisted.status == "escalated"


async def test_a_named_path_can_hand_back_to_the_measures(office, server):
    server.script(HAND_BACK)
    async with office({"handbook": HANDBOOK}) as desk:
        answer = await desk.ask("What was revenue?", path="handbook")
    assert (answer.route.label, answer.facts[0].value, answer.usage.model_calls) == ("local", 2055, 1)


async def test_a_finished_part_is_kept_while_another_hops(office, server):
    server.script(chooses(measures="revenue in May", kitchen="holiday rules"), chooses("handbook"), role="extract")
    scripts = {"cook": HAND_BACK, "clerk": "Ask your manager."}
    server.script(lambda request: scripts[request.model], role="writer")
    async with office({"kitchen": HANDBOOK | {"model": "cook"}, "handbook": HANDBOOK | {"model": "clerk"}}) as desk:
        answer = await desk.ask("Revenue in May and holiday rules")
        assert len(desk.records("specialist.shop")) == 1
    assert (answer.status, answer.facts[0].value, answer.usage.model_calls) == ("answered", 855, 4)
    assert "Ask your manager." in answer.text


async def test_next_can_go_back_and_then_finish(office, server):
    server.script(goes_to("review"), goes_to("draft"), goes_to("finish"), role="extract")
    search = calls("search_documents", words="holiday")
    server.script(search, "You get 28 days.", "It says 28, and should not.", "You get 27 days.", role="writer")
    async with office(LOOP) as desk:
        answer = await desk.ask(HOLIDAY, path="draft")
    steps = json.loads(server.requests[-2].content)["steps"]
    assert [step["path"] for step in steps] == ["draft", "review"]
    assert (answer.status, answer.text, answer.figure_check) == ("answered", "You get 27 days.", "passed")
    assert answer.usage.model_calls == len(server.requests) == 7


async def test_an_earlier_steps_words_are_no_evidence(office, server):
    server.script(goes_to("review"), goes_to("draft"), goes_to("finish"), role="extract")
    server.script(calls("search_documents", words="holiday"), "You get 28 days.", role="writer")
    async with office(LOOP) as desk:
        answer = await desk.ask(HOLIDAY, path="draft")
    assert (answer.figure_check, "28" in answer.text) == ("replaced", False)


async def test_the_cap_ends_a_loop_that_the_model_would_not(office, server, monkeypatch):
    monkeypatch.setenv("POSTROOM_MAX_HOPS", "3")
    server.script(lambda request: goes_to("review" if "- review" in request.instructions else "draft"), role="extract")
    server.script("My best so far.", role="writer")
    async with office(LOOP) as desk:
        answer = await desk.ask(HOLIDAY, path="draft")
    assert [request.model for request in server.requests if request.role == "writer"] == [
        "drafter",
        "reviewer",
        "drafter",
    ]
    assert answer.status == "partial"
    assert "My best so far." in answer.text
    assert "limit of steps" in answer.text


async def test_next_may_lead_to_a_person_or_nowhere(office, server, tmp_path):
    server.script("A delicate matter.", role="writer")
    async with office(LOOP) as desk:
        server.script(goes_to("desk"), role="extract")
        assert (await desk.ask(HOLIDAY, path="review")).status == "escalated"
        assert [step.text for step in desk.escalations[0].steps] == ["A delicate matter."]
        (tmp_path / "paths.off").write_text("desk\n")
        for pick in (goes_to("desk"), goes_to("finish"), Refusal(400)):
            server.script(pick, role="extract")
            answer = await desk.ask(HOLIDAY, path="review")
            assert (answer.status, "A delicate matter." in answer.text) == ("partial", True)


def test_front_hops_once_for_a_repeated_draft_and_not_at_all_near_the_deadline():
    front = Front(3600, 3600)
    turn = Turn(id="t", question_id="q", conversation="c", text="?", today="2025-01-01", started=0, deadline=100)
    state, _ = front.on_message(None, Asked(turn=turn), 0)
    draft = Draft(turn=turn, answer=turn.answer("partial", "So far."), again=Journey(parts=[]))

    hopped, [started] = front.on_message(state, draft, 80)
    assert isinstance(started, Started)
    assert (started.turn.correlation, started.turn.deadline, started.turn.time_at(0.75)) == ("t.1", 100, 95)
    assert front.on_message(hopped, draft, 81) == (hopped, [])
    assert front.on_message(state, draft, 99.5)[1] == [Finished(turn=turn, answer=draft.answer)]
