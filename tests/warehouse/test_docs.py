import re
import shlex
from pathlib import Path
from textwrap import indent

import pytest
import yaml
from pydantic import TypeAdapter
from typer.testing import CliRunner

from postroom.cli.main import app
from postroom.schemas import registry as model

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def postroom(command):
    return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False).stdout


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_ten_minutes():
    Path("sales.csv").write_text(*blocks("own-data.md", "csv"))
    steps = re.findall(r"\$ postroom (.*)\n(.*)", *blocks("own-data.md", "console"))
    assert [output in postroom(command) for command, output in steps] == [True] * 3


def test_the_documented_registry_answers():
    Path("semantic.yaml").write_text(blocks("registry.md", "yaml")[0] + indent(blocks("registry.md", "yaml")[2], "  "))
    Path("orders.csv").write_text(
        "order_id,ordered_on,refunded_on,country,status,amount\n"
        "A1,2026-01-05,,UK,paid,75\nA2,2026-01-06,2026-02-01,GB,refunded,25\nA3,2026-01-07,,NO,paid,900\n"
    )
    Path("counts.csv").write_text("counted_on,depot_country,damaged,units\n2026-01-05,GB,false,3\n")
    assert "No problems" in postroom("check")
    assert "NOK 975" in postroom("ask profit")
    assert "25.0%" in postroom("ask 'refund rate in Britain'")


def test_the_documented_joins_answer():
    Path("semantic.yaml").write_text(blocks("registry.md", "yaml")[1])
    Path("lines.csv").write_text("order_id,amount\n1,10\n1,20\n2,400\n3,5000\n9,60000\n")
    Path("orders.csv").write_text("order_id,ordered_on,customer_id\n1,2026-01-05,17\n2,2026-01-06,42\n3,2025-01-06,7\n")
    Path("customers.csv").write_text("id,name,country,city\n17,Ann Lee,Norway,Oslo\n42,Ann Lee,UK,York\n7,Bo,UK,Ely\n")
    checked = postroom("check")
    assert '1 of 5 rows match nothing in orders (order_id), such as "9"' in checked
    assert "No problems" in checked
    assert "| Ann Lee (42) | NOK 400 |\n| Ann Lee (17) | NOK 30 |" in postroom("ask 'revenue by customer in 2026'")
    assert "NOK 5,400" in postroom("ask 'exports'")


def test_the_documented_connections_are_valid():
    connections = [
        TypeAdapter(model.Connection).validate_python(yaml.safe_load(each)) for each in blocks("warehouses.md", "yaml")
    ]
    assert {connection.engine for connection in connections} == {"duckdb", "postgres", "bigquery", "databricks"}


@pytest.mark.parametrize(
    ("page", "sections"),
    [
        ("registry.md", "Registry Calendar Team Table Records RecordField Dimension Measure MeasureRatio"),
        ("own-data.md", "DataFile"),
        (
            "warehouses.md",
            "DuckDBConnection PostgresConnection BigQueryConnection DatabricksConnection AsRole WithToken",
        ),
    ],
)
def test_every_key_is_documented(page, sections):
    fields = (field for section in sections.split() for field in getattr(model, section).model_fields.items())
    text = (DOCS / page).read_text()
    assert [name for name, field in fields if not re.search(rf"\b{field.alias or name}[`:]", text)] == []
