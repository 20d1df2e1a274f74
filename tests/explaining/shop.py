"""A shop whose every day is the same but for a little noise, until a test changes June."""

import csv
from contextlib import asynccontextmanager
from datetime import date, timedelta
from itertools import product
from random import Random

import yaml

from postroom.registry.load import load_registry
from tests.support.asking import asking

STORES = {"Alder": "North", "Birch": "North", "Cedar": "South", "Dune": "South", "Elm": "West", "Fern": "East"}
SIZES = {"Alder": 6, "Birch": 4, "Cedar": 2, "Dune": 1, "Elm": 2, "Fern": 2, "Tea": 3, "Jam": 2, "Rye": 1}
RATES = {"Web": 0.1, "Shop": 0.5}

REGISTRY = """
version: 1
name: Shop
calendar: {today: 2025-07-10}
teams: {sales: {members: [ana]}, depot: {members: [omar]}}
connections: {main: {engine: duckdb, files: {sales: sales.csv}}}
tables:
  sales:
    connection: main
    owner: sales
    time: day
    dimensions: {channel: channel, product: product, region: region, store: store}
hierarchies: {places: [region, store]}
measures:
  revenue: {table: sales, sql: sum(revenue), unit: USD}
  visits: {table: sales, sql: sum(visits)}
  orders: {table: sales, sql: sum(orders)}
  conversion: {ratio: {numerator: orders, denominator: visits}, unit: percent}
  hit_rate: {table: sales, sql: "sum(orders) / nullif(sum(visits), 0)", unit: percent}
  yield: {derived: orders / visits, unit: percent}
  buyers: {table: sales, sql: count(distinct buyer)}
  freight: {owner: depot, table: sales, sql: sum(freight), unit: USD, better: lower}
  wages: {owner: depot, table: sales, sql: sum(freight) * 3, unit: USD, visible_to: [depot]}
"""


def records(change, first, last):
    """`change` gives the factors on a record's figures, or None to leave it out."""
    random = Random(1)
    days = (first + timedelta(each) for each in range((last - first).days + 1))
    for day, store, item, channel in product(days, STORES, ("Tea", "Jam", "Rye"), RATES):
        row = {"day": day, "store": store, "region": STORES[store], "product": item, "channel": channel}
        visits = 100 * SIZES[store] * SIZES[item]
        figures = {"revenue": visits / 10, "visits": visits, "orders": visits * RATES[channel], "freight": 5}
        if (factors := change(row)) is not None:
            noisy = {name: each * factors.get(name, 1) * random.uniform(0.95, 1.05) for name, each in figures.items()}
            yield row | {name: round(each, 2) for name, each in noisy.items()} | {"buyer": f"{store} {day.day}"}


def in_june(factors, since=1, **names):
    """A change to the records with these names, from that day of June on."""

    def change(row):
        is_hit = row["day"] >= date(2025, 6, since) and all(row[axis] == name for axis, name in names.items())
        return factors if is_hit else {}

    return change


def all_of(*changes):
    def change(row):
        factors = [each(row) for each in changes]
        return None if None in factors else {name: value for each in factors for name, value in each.items()}

    return change


@asynccontextmanager
async def shop(folder, change, first=date(2025, 5, 1), last=date(2025, 6, 30), edit=None):
    """Yields `ask`, which takes a text. `edit` changes the registry's content in place."""
    rows, content = list(records(change, first, last)), yaml.safe_load(REGISTRY)
    with (folder / "sales.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    content["tables"]["sales"]["shared_with"] = ["depot"]
    if edit:
        edit(content)
    (folder / "semantic.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
    async with asking(load_registry(folder / "semantic.yaml"), user="ana", conversation="c") as ask:
        yield lambda text, **fields: ask(text=text, **fields)


def opening(answer):
    return answer.text.partition("\n")[0]


def facts(answer, kind):
    return {tuple(fact.by.values()): fact.value for fact in answer.facts if fact.kind == kind}
