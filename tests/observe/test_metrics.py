import re
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from postroom.runtime.observe.metrics import Metrics
from postroom.schemas.record import Record
from tests.observe.cast import LOCAL, MIXED, Scripted, maria
from tests.support.kafka import eventually

DOCS = Path(__file__).parents[2] / "docs"


def scrape(process, name, *labels):
    """The metric's samples that are not zero, summed by these labels."""
    found = {}
    for family in text_string_to_metric_families(process.observer.metrics.render(process.loops).decode()):
        for sample in family.samples:
            if sample.name == f"postroom_{name}" and sample.value:
                key = " ".join(sample.labels[label] for label in labels)
                found[key] = found.get(key, 0) + sample.value
    return found


async def test_answers_are_counted_by_route_team_and_status(postroom):
    async with postroom({"supply": "failing"}, health_port=0) as (process, client):
        for text in (LOCAL, LOCAL, MIXED, "/help"):
            await client.ask(maria(text))
        await client.ask(maria(LOCAL, team="a team that is not in the registry"))
        await eventually(lambda: scrape(process, "answers_total") == {"": 5}, 5)

        assert scrape(process, "answers_total", "route", "home_team", "status") == {
            "local marketing answered": 2,
            "mixed marketing partial": 1,
            "none marketing replied": 1,
            "none none failed": 1,
        }
        assert scrape(process, "answer_seconds_count", "route") == {"local": 2, "mixed": 1, "none": 2}
        assert scrape(process, "routed_total", "route") == {"local": 2, "mixed": 1}
        assert scrape(process, "replies_total", "route", "team", "outcome") == {
            "local marketing replied": 2,
            "mixed marketing replied": 1,
            "mixed supply failed": 1,
        }
        assert scrape(process, "stage_seconds_count", "stage")["specialist.marketing"] == 3
        assert scrape(process, "ready", "stage").keys() == process.loops.keys()


async def test_a_partial_join_and_its_silent_team_are_counted(postroom):
    async with postroom({"supply": "silent"}, health_port=0) as (process, client):
        await client.ask(maria(MIXED, deadline_s=1))
        assert scrape(process, "replies_total", "team", "outcome") == {"marketing replied": 1, "supply silent": 1}
        assert scrape(process, "events_total", "route", "event", "value")["mixed join partial"] == 1


async def test_model_calls_tokens_and_replaced_drafts_are_counted(postroom):
    async with postroom(writer=Scripted("The stockouts cost EUR 99,999."), health_port=0) as (process, client):
        await client.ask(maria(MIXED))
        assert scrape(process, "model_calls_total", "stage", "route", "model", "outcome") == {
            "writer mixed gemini-test ok": 1
        }
        assert scrape(process, "model_tokens_total", "type") == {"input": 412, "output": 38}
        assert scrape(process, "events_total", "route", "event", "value")["mixed figure_check replaced"] == 1


async def test_a_dead_letter_is_counted(postroom):
    async with postroom(health_port=0) as (process, _):
        producer = await process.transport.producer()
        await producer.send([Record("postroom.questions", None, b"not JSON")])
        assert await eventually(lambda: scrape(process, "dead_letters_total", "stage"), 5) == {"admission": 1}


def test_the_docs_list_every_metric():
    exported = re.findall(r"# TYPE (postroom_\w+)", Metrics([]).render({}).decode())
    assert re.findall(r"^\| `(postroom_\w+)`", (DOCS / "observability.md").read_text(), re.MULTILINE) == exported
