import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import httpx2
import pytest

from postroom.runtime.transport import TransportError
from postroom.schemas.answer import Answer
from postroom.schemas.question import Question
from postroom.schemas.record import Record
from postroom.services.gateway import exchange
from postroom.settings import Settings
from tests.gateway.hosting import CTR, LATER, as_user, ask, events, open_site, problem, until

JSON = {"Content-Type": "application/json"}


def test_a_question_gets_the_answer_that_is_on_the_topic(http, site):
    answer = ask(http).json()
    assert (answer["status"], answer["user"], answer["route"]["label"]) == ("answered", "maria", "local")
    assert answer == site.messages("answers")[-1] == http.get(f"/v1/questions/{answer['id']}").json()


def test_a_caller_who_will_not_wait_is_told_where_to_look(http, site, name):
    with site.specialists_held():
        accepted = ask(http, id=name, headers=LATER)
        location = accepted.headers["location"]
        assert (accepted.status_code, accepted.json()) == (202, {"id": name, "conversation": name})
        assert http.get(location).status_code == ask(http, id=name, headers={"Prefer": "wait=0"}).status_code == 202
        assert "no Answer yet" in problem(http.post(f"{location}/feedback", json={"rating": "up"}), 409)
    assert http.get(location, headers={"Prefer": "wait=30"}).json()["status"] == "answered"


def test_progress_arrives_while_the_question_is_open_and_again_for_a_late_listener(http, site, name):
    with site.specialists_held():
        ask(http, id=name, headers=LATER)
        response = http.send(http.build_request("GET", f"/v1/questions/{name}/events"), stream=True)
        stream = events(response)
        seen = [next(stream), next(stream)]
        assert [(note["stage"], note["teams"]) for _, note in seen] == [("understood", []), ("asked", ["marketing"])]
    seen += stream
    assert [data.get("stage", kind) for kind, data in seen[2:]] == ["replied", "writing", "answer"]
    assert list(events(http.get(f"/v1/questions/{name}/events"))) == seen


def test_retries_at_once_or_on_a_new_copy_get_the_one_answer(http, site, name):
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: ask(http, id=name).json(), range(4))
    with site.gateway() as copy:
        assert [*others, ask(copy, id=name).json()] == [first] * 4
        assert copy.get(f"/v1/conversations/{name}").json()["turns"] == [{"id": name, "text": CTR, "answer": first}]
    assert [answer["id"] for answer in site.messages("answers")].count(name) == 1


def test_an_id_never_fetches_the_answer_to_a_different_question(http, name):
    ask(http, id=name)
    assert "another text" in problem(ask(http, "What was Verde's spend last month?", id=name), 409)


@pytest.mark.parametrize("suffix", ["a/b/events", "é ?#%41", "%2F"])
def test_any_id_can_be_fetched(http, name, suffix):
    ask(http, "/help", id=name + suffix)
    assert http.get(f"/v1/questions/{quote(name + suffix, safe='')}").json()["id"] == name + suffix


def test_a_conversation_lists_its_turns_in_order(http, name):
    texts = [CTR, "How did you get that?"]
    answers = [ask(http, text, conversation=name).json() for text in texts]
    turns = http.get(f"/v1/conversations/{name}").json()["turns"]
    assert [(turn["text"], turn["answer"]) for turn in turns] == list(zip(texts, answers, strict=True))
    assert "marketing team computed CTR" in answers[1]["text"]


def test_feedback_reaches_its_topic_with_the_trace(http, site, name):
    answer = ask(http, id=name).json()
    assert http.post(f"/v1/questions/{name}/feedback", json={"rating": "down", "comment": "Low"}).status_code == 204
    address = {field: answer[field] for field in ("version", "id", "user", "conversation", "trace_id")}
    about = (record := site.messages("feedback")[-1]).pop("about")
    assert record == address | {"rating": "down", "comment": "Low"}
    assert (about["question"], about["plan"], about["owners"]) == (CTR, answer["plan"], ["marketing"])


def test_a_trace_is_continued_and_a_broken_one_replaced(http):
    trace = "4bf92f3577b34da6a3ce929d0e0e4736"
    assert ask(http, headers={"traceparent": f"00-{trace}-00f067aa0ba902b7-01"}).json()["trace_id"] == trace
    assert len(ask(http, headers={"traceparent": "nonsense"}).json()["trace_id"]) == 32


def test_an_answer_too_large_for_memory_is_read_again_and_one_gone_from_the_log_is_409(site, name):
    with site.gateway(cache_mb=0.0001) as http:
        first = ask(http, "/help", id=name).json()
        assert ask(http, "/help", id=name).json() == first
        topic = site.transport.topics["postroom.answers"]
        topic.start, topic.records = topic.end, []
        assert "new id" in problem(ask(http, "/help", id=name), 409)


def test_a_repeat_that_was_pushed_out_of_memory_is_409_and_does_not_wait(site, name):
    with site.gateway(cache_mb=0.0001) as http:
        for number in range(4):
            ask(http, "/help", id=f"{name}-{number}")
        assert "new id" in problem(ask(http, "/help", id=f"{name}-0"), 409)
        assert ask(http, "/whoami", id=f"{name}-0", headers=as_user("sam")).json()["user"] == "sam"


def test_past_the_window_an_id_is_unknown_and_may_be_used_again(acme, name):
    with open_site(acme, services=["front"], settings=Settings(repeat_window_s=0.3)) as site, site.gateway() as http:
        first = ask(http, "/help", id=name).json()
        time.sleep(0.35)
        problem(http.get(f"/v1/questions/{name}"), 404)
        assert ask(http, "/help", id=name).json()["trace_id"] != first["trace_id"]


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        (b'{"text": ', JSON, 400, "not JSON"),
        (b'{"text": "caf\xe9"}', JSON, 400, "UTF-8"),
        (b"[" * 100_000, JSON, 400, "JSON"),
        (b'{"text": "hi"}', {"Content-Type": "text/plain"}, 415, "application/json"),
        (b"", JSON, 422, "body: Field required"),
        (b'{"text": " "}', JSON, 422, "text: The question is empty"),
        (b'{"text": "\\ud800"}', JSON, 422, "text:"),
        (b'{"text": "hi", "deadline_s": NaN}', JSON, 422, "deadline_s:"),
        (b'{"text": "%s"}' % (b"a" * 8_001), JSON, 422, "at most 8000"),
        (b" " * 200_000, JSON, 413, "131,072 bytes"),
        ([b" " * 70_000] * 2, JSON, 413, "131,072 bytes"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_bad_body_is_refused_with_its_cause(http, body, headers, status, cause):
    assert cause in problem(http.post("/v1/questions", content=body, headers=headers), status)


def test_a_body_saved_with_a_byte_order_mark_is_read(http):
    assert http.post("/v1/questions", content=b'\xef\xbb\xbf{"text": "/help"}', headers=JSON).status_code == 200


def test_unknown_routes_and_methods_are_problems_too(http):
    problem(http.get("/v2/questions"), 404)
    problem(http.delete("/v1/questions"), 405)
    problem(http.get("/static/..%2Froutes.py"), 404)


def test_each_user_has_a_rate_of_her_own(site):
    with site.gateway(rate_per_minute=2) as http:
        assert [ask(http, "/help").status_code for _ in range(2)] == [200, 200]
        assert "2 requests a minute" in problem(refused := ask(http, "/help"), 429)
        assert 0 < int(refused.headers["retry-after"]) <= 30
        assert ask(http, "/help", headers=as_user("sam")).status_code == 200


def test_a_write_that_kafka_does_not_confirm_is_503_and_can_be_retried(site, name, monkeypatch):
    async def down(transactional_id=None):
        raise TransportError("no broker")

    with site.gateway() as http:
        with monkeypatch.context() as patch:
            patch.setattr(site.transport, "producer", down)
            patch.setattr(exchange, "KAFKA_WAIT_S", 0.02)
            assert "same id" in problem(ask(http, id=name), 503)
        problem(http.get(f"/v1/questions/{name}"), 404)
        assert ask(http, id=name).json()["status"] == "answered"


def test_draining_finishes_open_requests_and_takes_no_others(site, name):
    def is_closed():
        try:
            http.get("/healthz")
        except httpx2.TransportError:
            return True

    with site.gateway() as http, ThreadPoolExecutor() as pool:
        with site.specialists_held():
            waiting = pool.submit(ask, http, id=name)
            until(lambda: http.get(f"/v1/questions/{name}").status_code == 202)
            draining = site.portal.start_task_soon(http.process.drain, 30)
            until(is_closed)
            assert not draining.done()
        assert waiting.result().json()["status"] == "answered"
        draining.result()


def test_probes_and_metrics(http):
    assert http.get("/healthz").text == http.get("/readyz").text == "ok\n"
    assert "postroom_" in http.get("/metrics").text


def test_addresses_follow_the_public_url(site, name):
    with site.gateway(public_url="https://tools.example/ask/") as http, site.specialists_held():
        assert ask(http, id=name, headers=LATER).headers["location"] == f"/ask/v1/questions/{name}"
        assert http.get("/.well-known/agent-card.json").json()["url"] == "https://tools.example/ask/a2a"


def test_a_question_stamped_in_the_future_does_not_hide_its_answer(site, name):
    answer = Answer(id=name, user="maria", conversation=name, status="replied", text="Hello.")
    question = Question(text="Hello?", id=name, user="maria")
    with site.gateway() as http:
        for topic, message, stamp in [("answers", answer, time.time()), ("questions", question, time.time() + 86_400)]:
            record = Record(f"postroom.{topic}", None, message.model_dump_json().encode(), timestamp=stamp)
            site.portal.call(http.process.loops["gateway"]._take, record)
        assert http.get(f"/v1/questions/{name}", headers=as_user("maria")).status_code == 200
