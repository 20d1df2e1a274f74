"""Every rendered container as a local process, on a secured Kafka, watched by Jaeger and Prometheus."""

import json
import re
import signal

import httpx2
import pytest

from postroom.runtime.kafka.transport import KafkaTransport
from postroom.schemas.plan import Measure
from tests.deploy.installation import installed
from tests.deploy.tools import CHART, PATH, ROOT, program, run, until
from tests.deploy.viewers import prometheus
from tests.extract.proposing import CANNOT, plan, reply
from tests.observe.cast import DELEGATE, MIXED
from tests.support.kafka import read_all
from tests.support.model_server import Refusal

pytestmark = [pytest.mark.system, pytest.mark.kafka, pytest.mark.timeout(400)]

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"
WRONG_DRAFT = "The stockouts cost EUR 99,999."


@pytest.fixture(scope="module")
def postroom(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("pods")) as installation:
        yield installation


def tags(span):
    return {tag["key"]: tag["value"] for tag in span["tags"]}


def test_an_auditor_finds_the_question_in_jaeger_by_its_route(postroom):
    postroom.model.script(WRONG_DRAFT, role="writer")
    postroom.model.script(CANNOT, role="extract")  # Code guesses what "cost us" means, and so wants a second opinion.
    answer = postroom.ask(MIXED, traceparent=f"00-{TRACE}-00f067aa0ba902b7-01")
    assert (answer["status"], answer["trace_id"], answer["figure_check"]) == ("answered", TRACE, "replaced")

    def search():
        query = {"service": "postroom-route", "tags": json.dumps({"route_label": "mixed"})}
        found = httpx2.get(f"{postroom.jaeger}/api/traces", params=query).json()["data"] or []
        return [trace for trace in found if trace["traceID"] == TRACE and len(trace["spans"]) >= 12]

    [trace] = until(search, 60)
    spans = {span["spanID"]: span for span in trace["spans"]}

    def service(span):
        return trace["processes"][span["processID"]]["serviceName"].removeprefix("postroom-")

    def lineage(span):
        parent = spans.get(span["references"][0]["spanID"])
        return [*(lineage(parent) if parent else []), service(span)]

    before = ["gateway", "front", "front", "extract", "route"]
    lineages = sorted(map(lineage, spans.values()), key=len)
    lineages.remove([*before[:4], "extract"])
    assert lineages[:5] == [before[:length] for length in range(1, 6)]
    assert sorted(lineages[5:7]) == [[*before, "specialist-marketing"], [*before, "specialist-supply"]]
    assert sorted(each[6:] for each in lineages[7:]) == [
        ["join"],
        ["join", "writer"],
        ["join", "writer", "front"],
        ["join", "writer", "writer"],
    ]
    for span in (span for span in spans.values() if "route" in lineage(span)):
        assert tags(span).items() >= {"route_label": "mixed", "route_reason": answer["route"]["reason"]}.items()
    calls = [tags(span) for span in spans.values() if span["operationName"].startswith("generate_content")]
    assert sum(int(call["gen_ai.usage.input_tokens"]) for call in calls) == answer["usage"]["input_tokens"] > 0
    assert not re.search("Refill Launch|99,999|maria", json.dumps(trace))


def test_every_panel_of_the_dashboard_has_data_in_prometheus(postroom, tmp_path):
    def traffic():
        postroom.model.script(WRONG_DRAFT, role="writer")
        postroom.model.script(reply(plan(Measure("churn"))), role="extract")
        for text in (DELEGATE, MIXED, "How much dosh did we blow on Verde spend, give or take?", "/feedback good"):
            postroom.ask(text)

    panels = json.loads((CHART / "files/dashboard.json").read_text())["panels"]
    expressions = [target["expr"] for panel in panels for target in panel.get("targets", [])]
    expressions = [re.sub(r"\$\w+", ".*", each.replace("$__rate_interval", "1m")) for each in expressions]
    with prometheus(tmp_path, [pod.address("health") for pod in postroom.pods.values()]) as query:
        until(lambda: len(query("count_over_time(up[1m]) > 1")) == len(postroom.pods))
        for _ in range(2):
            traffic()
            [scrapes] = query("min(count_over_time(up[1h]))")
            until(lambda seen=scrapes["value"][1]: query(f"min(count_over_time(up[1h])) > {seen} + 1"))

        assert [expression for expression in expressions if not query(expression)] == []
        assert query("up == 0") == query('ALERTS{severity="critical"}') == []


def test_logs_are_json_and_hold_no_secret(postroom):
    key = postroom.secrets["gemini"]["GEMINI_API_KEY"]
    postroom.model.reset()
    postroom.model.script(Refusal(404, f"No such model for the key {key}."), role="writer")
    answer = postroom.ask(MIXED)

    assert answer["trace_id"] in [entry.get("trace_id") for entry in postroom.pods["writer"].entries()]
    for pod in postroom.pods.values():
        assert any(entry["message"].startswith("ready: ") for entry in pod.entries())
        assert not re.search(rf"{key}|password-\d", pod.log.read_text())


async def test_the_documented_erasure_leaves_none_of_the_users_words_in_the_state(postroom):
    async def remembered():
        records = await read_all(KafkaTransport(postroom.broker.address), "postroom.front.state")
        latest = {record.key: record.value or b"" for record in records}
        return {json.loads(key)[0] for key, value in latest.items() if b"Acme Pure" in value}

    for user in ("maria", "sam"):
        postroom.post("/v1/questions", {"text": DELEGATE, "conversation": "c"}, **{"X-User": user})
    assert await remembered() == {"maria", "sam"}

    [commands] = re.findall(r"```sh\n( *kcat .*?)```", (ROOT / "docs/operations.md").read_text(), re.DOTALL)
    for needed in ("kcat", "jq"):
        program(needed)
    run("bash", "-o", "pipefail", "-c", commands, env={"PATH": PATH, "POSTROOM_KAFKA": postroom.broker.address})
    assert await remembered() == {"sam"}


def test_each_pod_fits_its_memory_request(postroom):
    for name, pod in postroom.pods.items():
        requested = int(pod.container["resources"]["requests"]["memory"].removesuffix("Mi")) * 2**20
        assert pod.peak_memory() < requested, name


def test_a_broker_outage_fails_readiness_and_never_liveness(postroom):
    postroom.broker.stop()
    try:
        for pod in postroom.pods.values():
            until(lambda pod=pod: pod.probe("readiness").status_code == 503)
        assert all(pod.probe("liveness").is_success for pod in postroom.pods.values())
    finally:
        postroom.broker.start()
    postroom.wait_until_ready()
    assert postroom.ask(DELEGATE)["status"] == "answered"


def test_sigterm_ends_every_pod_cleanly_with_its_last_spans_sent(postroom):
    answer = postroom.ask(DELEGATE)
    for pod in postroom.pods.values():
        pod.process.send_signal(signal.SIGTERM)

    assert {pod.process.wait(pod.spec["terminationGracePeriodSeconds"]) for pod in postroom.pods.values()} == {0}
    assert postroom.collector.trace(answer["trace_id"])[-1].attributes["postroom.status"] == "answered"
