"""A small bakery with paths, and the replies that its scripted models give."""

import json
from contextlib import asynccontextmanager
from dataclasses import dataclass

import yaml

from postroom import Client, Question
from postroom.deployment import Blueprint, in_process
from postroom.registry.load import load_registry
from postroom.schemas.paths import Escalation
from tests.support.model_server import Says

BAKERY = """
version: 1
name: Crumb Bakery
calendar: {today: 2025-06-15}
teams:
  shop: {members: [ana], contact: "#shop"}
  people: {members: [ben], contact: "#people"}
connections:
  till: {engine: duckdb, files: {sales: sales.csv, wages: wages.csv}}
tables:
  sales: {connection: till, owner: shop, time: day, dimensions: {product: product}}
  wages: {connection: till, owner: shop}
measures:
  revenue: {table: sales, sql: sum(amount), unit: EUR}
  loaves: {table: sales, sql: count(*)}
  takings_per_loaf: {ratio: {numerator: revenue, denominator: loaves}, unit: EUR}
  payroll: {table: wages, sql: sum(pay), unit: EUR, visible_to: [shop]}
"""
FILES = {
    "sales.csv": "day,product,amount\n2025-04-03,Rye,1200\n2025-05-02,Rye,340\n2025-05-20,Bagel,515\n",
    "wages.csv": "name,pay\nana,41000\n",
    "docs/leave.md": "# Leave\n\nStaff get 27 days of holiday a year.\n\n# Sickness\n\nCall in before 07:00.\n",
    "docs/travel.md": "Mileage is paid at EUR 0.23 a kilometre.\n",
    "templates/memo.md": "# {{title}}\n\nRevenue: {{revenue}}\n",
}

HANDBOOK = {"kind": "agent", "owner": "people", "description": "Staff rules.", "documents": "docs"}
DESK = {"kind": "human", "owner": "people", "description": "Grievances."}
ANALYST = {"kind": "agent", "owner": "shop", "description": "Analysis."}
HOLIDAY = "How much holiday do I get?"


def write_registry(folder, paths, files=None):
    for name, text in (FILES | (files or {})).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "semantic.yaml").write_text(BAKERY + yaml.safe_dump({"paths": paths}, sort_keys=False))
    return folder / "semantic.yaml"


@dataclass
class Desk:
    process: object
    client: Client

    async def ask(self, text, **fields):
        return await self.client.ask(Question(text=text, **{"user": "ana", "deadline_s": 20} | fields))

    def records(self, topic):
        return self.process.transport.topics[f"postroom.{topic}"].records

    @property
    def escalations(self):
        return [Escalation.model_validate_json(record.value) for record in self.records("escalations")]

    @property
    def everything(self):
        """All that crossed the log."""
        return b"".join(each.value or b"" for topic in self.process.transport.topics.values() for each in topic.records)


@asynccontextmanager
async def open_office(folder, paths, files=None):
    blueprint = Blueprint(load_registry(write_registry(folder, paths, files)))
    async with in_process(blueprint) as process, Client(process.transport) as client:
        yield Desk(process, client)


def chooses(label=None, **split):
    parts = [{"label": each, "words": words} for each, words in split.items()]
    return json.dumps({"label": parts[0]["label"], "parts": parts} if parts else {"label": label})


def goes_to(target):
    return json.dumps({"next": target})


def calls(tool, /, **arguments):
    return Says(calls=[(tool, arguments)])


def offered_labels(request):
    schema = request.body["generationConfig"]["responseJsonSchema"]
    return schema["properties"]["label"]["enum"]


def offered_tools(request):
    return [tool["name"] for tool in request.body["tools"][0]["functionDeclarations"]]


def tool_results(request):
    parts = (part for content in request.body["contents"] for part in content["parts"])
    return [part["functionResponse"]["response"]["output"] for part in parts if "functionResponse" in part]


def by_model(**scripts):
    """A reply for each model's name."""
    return lambda request: scripts[request.model]


REVENUE = calls(
    "query_measures", plan={"steps": [{"id": "m", "op": "measure", "name": "revenue"}], "show": [{"columns": ["m"]}]}
)
