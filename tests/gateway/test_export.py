"""More rows than one Answer holds."""

import csv
import io

import pytest

from postroom.registry.load import load_registry
from postroom.services.gateway.page import sheets
from tests.gateway.hosting import ask, open_site

pytestmark = pytest.mark.system

ROWS = 20_500
REGISTRY = """
version: 1
name: Shop
teams: {sales: {members: [ana]}}
connections: {files: {engine: duckdb, files: {sales: sales.csv}}}
tables: {sales: {connection: files, owner: sales, dimensions: {customer: customer}}}
measures:
  revenue: {owner: sales, table: sales, sql: sum(amount), unit: EUR}
  items: {owner: sales, table: sales, sql: sum(items)}
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Most figures are tied, and one row has no name."""
    folder = tmp_path_factory.mktemp("shop")
    lines = (f"{f'C{n}' if n else ''},{n % 7 + 1},2\n" for n in range(ROWS))
    (folder / "sales.csv").write_text("customer,amount,items\n" + "".join(lines))
    (folder / "semantic.yaml").write_text(REGISTRY)
    with open_site(load_registry(folder / "semantic.yaml")) as site, site.gateway() as http:
        yield http


def exported(http, text):
    file = http.post("/page/csv", json={"plan": ask(http, text).json()["plan"]}).json()
    return list(csv.reader(io.StringIO(file["csv"])))[1:], file["note"]


def test_every_row_is_there_once_with_the_figure_asked_for(shop):
    rows, note = exported(shop, "revenue divided by items by customer")

    assert (len(rows), note) == (ROWS, "")
    assert {row[0]: float(row[3]) for row in rows} == {f"C{n}" if n else "": (n % 7 + 1) / 2 for n in range(ROWS)}


def test_past_the_limit_the_cut_is_stated(shop, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_EXPORT_ROWS", 10_000)
    rows, note = exported(shop, "revenue by customer")

    assert len(rows) == 10_000 and note.startswith("The CSV has only 10,000 of the 20,500 rows.")


def test_a_later_page_says_nothing_of_its_own_highest_row(shop):
    answer = ask(shop, "revenue by customer", first_row=20_000).json()

    (sheet,) = answer["sheets"]
    assert (len(sheet["rows"]), sheet["query"]["total_rows"], answer["facts"]) == (500, ROWS, [])
    assert "EUR" not in answer["text"]
