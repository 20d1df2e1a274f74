"""`postroom init` and `postroom check`, as someone with her own files meets them."""

import json
import os
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
from openpyxl import Workbook
from typer.testing import CliRunner

from postroom.cli.main import app
from postroom.cli.suggesting import working_questions
from postroom.errors import PostroomError
from postroom.examples.acme import REGISTRY
from postroom.registry.load import load_registry
from postroom.warehouse.drafting.suggestions import Suggestion

SALES = """\
Order ID;Order Date;Customer Name;Region;Net Sales (€);Unit Price;Quantity;Year
1;31.01.2025;Ana;North;1.200,50;2,5;4;2025
1;31.01.2025;Ana;South;100;3,5;1;2025
2;03.02.2025;Bo;North;50;6;2;2025
"""

BROKEN = """\
version: 1
name: Shop
teams: {shop: {}}
connections:
  files: {engine: duckdb, files: {sales: sales.csv}}
  lost: {engine: duckdb, files: {gone: gone.csv}}
tables:
  sales:
    connection: files
    owner: shop
    dimensions: {region: Regio}
  dated: {connection: files, owner: shop, sql: select 'soon' as due from sales, time: due}
  sale: {connection: files, owner: shop}
  gone: {connection: lost, owner: shop}
measures:
  bare: {table: sales, sql: Quantity}
  unknown: {table: sales, sql: sum(Quantit)}
  unclosed: {table: sales, sql: sum(Quantity}
  filtered: {table: sales, sql: sum(Quantity), where: Stat = 'paid'}
  stray: {table: sales, sql: sum(Quantity), owner: shopp}
  typo: {table: sales, sql: sum(Quantity), unti: EUR}
  sound: {table: sales, sql: sum(Quantity)}
"""


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sales.csv").write_text(SALES, "utf-8")


def postroom(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def values(question):
    return [
        fact["value"]
        for fact in json.loads(postroom("ask", "--json", question).stdout)["facts"]
        if fact["kind"] == "value"
    ]


def test_a_draft_passes_the_check_and_answers_straight_away():
    book = Workbook()
    for row in [("Day", "Region", "On hand"), (date(2025, 1, 30), "North", 9), (date(2025, 1, 31), "North", 7)]:
        book.active.append(row)
    book.save("stock.xlsx")
    assert "postroom ask 'net sales by customer'" in postroom("init", "sales.csv", "stock.xlsx").stdout
    assert postroom("check").exit_code == 0
    assert values("net sales by customer") == [1300.5, 50]
    assert values("orders, average unit price and on hand in January 2025") == [1, 3, 7]
    registry = load_registry(Path("semantic.yaml"))
    assert (list(registry.teams), registry.measures["net_sales"].unit) == (["sales", "stock"], "EUR")


@pytest.mark.system
def test_answers_say_what_the_draft_cannot_know():
    Path("plan.csv").write_text("Team,Jan 2025,Feb 2025\nA,10,25\n")
    Path("visits.csv").write_text("Page,Bounce rate\nHome,0.2\nShop,0.6\n")
    Path("stock.csv").write_text("Day,Units\n2025-01-30,9\n2025-01-31,7\n")
    postroom("init", "plan.csv", "visits.csv", "stock.csv")
    expected = {
        "plan in February 2025": "came to 25 in February 2025.\n\nThe data runs to 28 February 2025",
        "plan by week": "is for whole months",
        "plan on 1 February 2025": "is for whole months",
        "plan from 1 January to 10 February 2025": "the last month counts in full",
        "bounce rate": "40.0%.\n\nThis is a plain average",
        "units": "wrong if it is a level",
    }
    assert [question for question, text in expected.items() if text not in postroom("ask", question).stdout] == []
    assert values("how many transactions for Home?") == [1]


@pytest.mark.system
def test_a_question_that_would_not_work_is_not_suggested():
    Path("sales.csv").write_text("Region,Amount\nNorth,5\nSouth,6\n")
    postroom("init", "sales.csv")
    tries = [Suggestion("amount by planet", "amount"), Suggestion("rows", "amount"), Suggestion("amount", "amount")]
    assert working_questions(Path("semantic.yaml"), [tries, tries[:2]]) == ["amount"]


@pytest.mark.system
def test_a_terminal_is_asked_about_a_doubtful_column():
    pty = pytest.importorskip("pty")
    Path("sales.csv").write_text("Sales,Discount\n100,5\n250,10\n")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"9\n1\n")
    command = [sys.executable, "-c", "from postroom.cli.main import main; main()", "init", "sales.csv"]
    subprocess.run(command, stdin=terminal, stderr=terminal, stdout=subprocess.DEVNULL, check=True)
    shown = os.read(keyboard, 10_000).decode()
    for end in (keyboard, terminal):
        os.close(end)
    assert "Discount holds 5, 10" in shown
    assert "Give a number from 1 to 3." in shown
    assert values("discount") == [7.5]


def test_a_registry_is_never_overwritten():
    Path("semantic.yaml").write_text("mine")
    with pytest.raises(PostroomError, match="never overwrites"):
        postroom("init", "sales.csv")
    assert Path("semantic.yaml").read_text() == "mine"


def test_an_ambiguity_stops_the_draft_until_an_option_settles_it():
    Path("sales.csv").write_text(SALES.replace("31.01", "01.01"), "utf-8")
    with pytest.raises(PostroomError, match=r"(?s)line 4: .*date_format.*--set sales.csv:OPTION=VALUE"):
        postroom("init", "sales.csv")
    postroom("init", "sales.csv", "--set", "sales.csv:date_format=%d.%m.%Y")
    assert values("quantity in February 2025") == [2]


def test_awkward_names_make_a_sound_draft():
    Path("1: née #2.csv").write_text(
        'month,select,"a: ""b"" #c",null,数量,size\n2025-01,x,1,y,2,3\n2025-02,x,1,y,2,4\n2025-02,x,1,y,2,XL\n', "utf-8"
    )
    assert 'line 4: column size holds "XL"' in postroom("init", "1: née #2.csv").stderr
    assert postroom("check").exit_code == 0
    [table] = load_registry(Path("semantic.yaml")).tables.values()
    assert (table.time, list(table.dimensions)) == ("month", ["select", "null"])


@pytest.mark.parametrize(
    ("content", "message"), [("a,b\n", "no rows"), ("2025-01-01,North,5\n2025-01-02,South,6\n", "Add a header")]
)
def test_a_file_that_is_no_table_drafts_nothing(content, message):
    Path("sales.csv").write_text(content)
    with pytest.raises(PostroomError, match=message):
        postroom("init", "sales.csv")
    assert not Path("semantic.yaml").exists()


def test_check_reports_every_problem_at_once_with_its_line():
    Path("semantic.yaml").write_text(BROKEN)
    result = postroom("check")
    expected = [
        (6, "gone.csv: No such file"),
        (11, '"Regio" not found'),
        (12, "due is no date"),
        (13, "no file named sale. Did you mean sales?"),
        (16, "is no aggregate"),
        (17, '"Quantit" not found'),
        (18, "not valid duckdb SQL"),
        (19, 'where: Binder Error: Referenced column "Stat"'),
        (20, "unknown team shopp"),
        (21, "Did you mean unit?"),
    ]
    *lines, summary = result.stdout.splitlines()
    assert (result.exit_code, summary) == (1, "10 problems.")
    for line, (number, cause) in zip(lines, expected, strict=True):
        assert line.startswith(f"semantic.yaml, line {number}: ")
        assert cause in line


def test_the_example_is_sound():
    assert postroom("check", "--registry", str(REGISTRY)).stdout.startswith("No problems")


@pytest.mark.kafka
def test_check_finds_what_a_deployment_lacks(kafka, prefix):
    postroom("init", "sales.csv")
    result = postroom("check", "--kafka", kafka, "--prefix", prefix)
    assert result.exit_code == 1
    assert f"{prefix}.questions" in result.stdout
    assert "No copy of specialist:sales is running" in result.stdout
