"""Exports as people have them give the right figure, or say what was left out."""

import re
from datetime import date, datetime
from random import Random

import duckdb
import pytest
import xlwt
from openpyxl import Workbook

from postroom.warehouse.checking import data_problems
from postroom.warehouse.drafting.meaning import Role
from postroom.warehouse.engine import WarehouseError
from tests.warehouse.exports import Drafted, day, write_csv

pytestmark = pytest.mark.system  # Each test loads its files into DuckDB several times.

FEBRUARY = date(2025, 2, 1), date(2025, 3, 1)


@pytest.fixture
def drafted(tmp_path):
    def drafted(header, rows, name="export.csv", ask=None):
        return Drafted(write_csv(tmp_path / name, header, rows), ask=ask)

    return drafted


@pytest.fixture
def workbook(tmp_path):
    def workbook(sheets, formats=()):
        book = Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        for cell in formats:
            book.active[cell].number_format = formats[cell]
        book.save(tmp_path / "book.xlsx")
        return Drafted(tmp_path / "book.xlsx")

    return workbook


def test_fractions_and_unit_figures_are_averaged(drafted):
    rows = [(0.1, 4, 2, 8, 40, 15), (0.3, 6, 3, 18, 50, 25), (0, 2, 7, 14, 60, 20)]
    draft = drafted("Discount applied|Cost|Qty|Amount|UNITPRICE|Margin (%)", rows)
    expected = {"discount_applied": 0.133333, "cost": 4, "unit_price": 50, "margin": 0.2}
    assert {name: draft.figure(f"average_{name}") for name in expected} == expected
    assert (draft.figure("qty"), draft.figure("amount")) == (12, 40)
    assert draft.measures["average_margin"].unit == "percent"
    assert "Cost: averaged, since it is Amount over Qty in each row." in draft.notes


@pytest.mark.parametrize(
    ("header", "rows", "kept"),
    [
        ("Qty|Price|Cost", [(3, 10, 6), (2, 25, 17)], ["qty", "average_price"]),
        ("Qty|Price|Cost", [(3, 10, 18), (2, 25, 34)], ["qty", "average_price", "cost"]),
        ("Sales|Margin", [(300, 31.2), (70, 44.7)], ["sales"]),
        ("Sales|Profit|Margin", [(300, 93, 31), (70, 31.3, 44.7)], ["sales", "profit", "margin"]),
        ("Sales|Returns", [(300, 0.02), (70, 0.11)], ["sales"]),
        ("Fare|Tax|Total", [(30, 0.5, 30.5), (7, 0.5, 7.5)], ["fare", "tax", "total"]),
        ("Visits|Watch time", [(30, 5), (7, 2)], ["visits", "average_watch_time", "total_watch_time"]),
        ("Spend|Result indicator", [(30, "purchase"), (7, "lead")], ["spend"]),
    ],
)
def test_the_other_columns_settle_what_a_header_leaves_open(drafted, header, rows, kept):
    assert list(drafted(header, rows).measures) == [*kept, "rows"]


def test_a_ratio_of_two_columns_is_the_ratio_of_their_sums(drafted):
    rows = [
        (1000, 50, "5.00%", 120, 4, "30.00", 120),
        (30, 7, "23.33%", 10, 3, "3.33", 333.33),
        (70, 3, "4.29%", 5, 0, "--", 71.43),
    ]
    draft = drafted("Impr.|Clicks|CTR|Cost|Conversions|Cost / conv.|CPM", rows)
    assert [draft.figure(name) for name in ("ctr", "cost_per_conv", "cpm")] == [0.054545, 19.285714, 122.727273]
    assert draft.measures["ctr"].caveat is None


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
def test_a_running_balance_gives_each_account_s_closing_figure(drafted, order):
    random, balances, rows = Random(1), {"007": 500, "008": 9000}, []
    for number in range(36):
        account, amount = random.choice(list(balances)) if number < 24 else "007", random.randint(-99, 99)
        balances[account] += amount
        rows.append((day(number // 3 * 4), account, max(-amount, 0), max(amount, 0), balances[account]))
    draft = drafted("Date|Account No|Debit|Credit|Balance", rows[::order])
    assert draft.by("balance", "account_no") == balances
    assert draft.figure("balance", *FEBRUARY) == sum(balances.values())


def test_a_balance_that_no_rows_explain_is_left_out(drafted):
    draft = drafted("Date|Payee|Amount|Balance", [(day(0), "A", 5, 90), (day(0), "A", 7, 60), (day(1), "B", 2, 10)])
    assert list(draft.measures) == ["amount", "rows"]
    assert "Balance, since it is named like a level" in draft.notes


def test_an_order_s_total_on_each_of_its_lines_counts_once(drafted):
    rows = [
        (1, day(0), "UK", "Mug", 10, 35),
        (1, day(0), "UK", "Cap", 20, 35),
        (2, day(1), "FR", "Mug", 10, 52),
        (2, day(1), "FR", "Tee", 40, 52),
    ]
    draft = drafted("Order No|Date|Country|Item|Line amount|Order total", rows)
    assert draft.by("order_total", "country") == {"UK": 35, "FR": 52}
    assert draft.registry.dimensions_of("order_total") == ["country"]
    assert (draft.figure("line_amount"), draft.figure("orders")) == (80, 2)


def test_a_customer_s_own_figure_beside_each_sale_is_not_summed_but_a_subscription_is(drafted):
    rows = [(day(n), f"C{n % 4}", (n % 4 + 1) * 1000, 3 * n + 7) for n in range(24)]
    assert "annual_revenue" not in drafted("Date|Account|Annual revenue|Amount", rows).measures
    assert drafted("Date|Account|Amount", [row[:3] for row in rows]).figure("amount") == 60_000


@pytest.mark.parametrize(
    ("header", "marks", "expected"),
    [
        ("Currency", ["usd", "JPY", "USD"], {"amount_in_usd": 130, "amount_in_jpy": 9000}),
        ("Type", ["debit", "credit", "debit"], {"debit_amount": 130, "credit_amount": 9000}),
        ("Version", ["Actual", "Budget", "Actual"], {"actual_amount": 130, "budget_amount": 9000}),
        ("Metric", ["Refunds", "Revenue", "Refunds"], {"refunds": 130, "revenue": 9000}),
    ],
)
def test_rows_that_must_not_be_added_together_get_a_measure_each(drafted, header, marks, expected):
    draft = drafted(f"Amount|{header}", zip([100, 9000, 30], marks, strict=True))
    assert {name: draft.figure(name) for name in draft.measures if name != "rows"} == expected
    assert draft.registry.tables["export"].records.fields == {}


def test_a_currency_is_the_unit_wherever_it_is_stated(drafted):
    rows = [("CHF 1,200.50", "5.00-", 3, "sek", 4), ("CHF 10.00", "7.00", 4, "", 5)]
    draft = drafted("Fee|Sales (£)|Cost|Currency|Units", rows)
    assert [measure.unit for measure in draft.measures.values()] == ["SEK", "GBP", "SEK", "count", "count"]
    assert (draft.figure("fee"), draft.figure("sales")) == (1210.5, 2)


def test_cents_and_thousands_do_not_pass_for_the_currency(drafted):
    draft = drafted("amount_cents|Sales ($000)|Currency", [(1250, 3, "USD"), (90, 8, "USD")])
    assert [(each.label, each.unit) for each in draft.measures.values()][:2] == [
        ("amount cents", "count"),
        ("sales 000", "count"),
    ]


DOUBTFUL = "Date|Sales|Discount", [(day(n), 100 + 17 * n, n % 3 * 5) for n in range(6)]


def test_each_line_that_is_offered_for_a_doubtful_column_works(drafted):
    draft = drafted(*DOUBTFUL)
    assert list(draft.measures) == ["sales", "rows"]
    lines = re.findall(r"(?m)^    (\w+: \{.*)$", draft.notes)
    assert all(line in draft.draft.text for line in lines)
    draft.rewrite(draft.draft.text + "".join(f"  {line}\n" for line in lines))
    assert (draft.figure("average_discount"), draft.figure("discount")) == (5, 30)


def test_a_doubt_is_asked_where_there_is_someone_to_ask(drafted):
    asked = []
    draft = drafted(*DOUBTFUL, ask=lambda doubt: asked.append(doubt) or Role.MEAN)
    assert [(doubt.column, doubt.roles) for doubt in asked] == [("Discount", (Role.MEAN, Role.SUM))]
    assert (draft.figure("average_discount"), "Left out" in draft.notes) == (5, False)


def test_a_column_with_an_unknown_name_is_never_summed_in_silence(drafted):
    random = Random(2)
    columns = {
        "Ka": lambda n: n + 1,
        "Kb": lambda n: n % 5 + 1,
        "Kc": lambda n: random.uniform(36, 38),
        "Kd": lambda n: n * n + 3,
        "Ke": lambda n: random.choice([100, 200, 700]),
        "Kf": lambda n: random.randint(1980, 2020),
        "Kh": lambda n: random.uniform(8, 60),
        "Kg1": lambda n: random.lognormvariate(3, 1),
    }
    draft = drafted(
        "|".join(["Date", *columns]), [[day(n), *(each(n) for each in columns.values())] for n in range(20)]
    )
    assert list(draft.measures) == ["kg1", "rows"]
    assert "is a guess" in draft.measures["kg1"].caveat
    assert all(name in draft.notes for name in columns)


@pytest.mark.parametrize(
    ("header", "rows", "grain"),
    [
        ("Year|Month|Sales", [(2025, 1, 1), (2025, 2, 20)], "month"),
        ("Jahr|Monat|Sales", [(2025, "Januar", 1), (2025, "Februar", 20)], "month"),
        ("Year|Month|Day|Sales", [(2025, 1, 31, 1), (2025, 2, 28, 20)], None),
        ("Period|Sales", [(202501, 1), (202502, 20)], "month"),
        ("Team|Jan-25|Feb-25|Total", [("A", 1, 15, 16), ("B", "", 5, 5)], "month"),
        ("Team|Year|Jan|Feb", [("A", 2025, 1, 20), ("A", 2024, 3, 4)], "month"),
        ("Team|Jan|Feb", [("A", 1, 20)], "month"),
        ("Booked|Sales", [("31. Januar 2025", 1), ("14. Februar 2025", 20)], None),
        ("When|Sales", [("Jan 31, 2025 11:30:00 PM PST", 1), ("Feb 1, 2025 1:02:03 AM PST", 20)], None),
        ("Created at|Sales", [("2025-01-31 22:00:00 -0500", 1), ("2025-02-28 21:00:00 -0500", 20)], None),
    ],
)
def test_rows_are_dated_however_their_dates_are_laid_out(drafted, header, rows, grain):
    draft = drafted(header, rows, "Sales 2025.csv")
    assert (draft.figure("sales", *FEBRUARY), draft.registry.grain_of("sales")) == (20, grain)
    assert list(draft.measures) == ["sales", "rows"]


def test_a_year_dates_the_rows_only_if_it_is_theirs(drafted):
    rows = [(2024, 5), (2025, 7)]
    assert drafted("Year|Sales", rows).by("sales", "year") == {date(2024, 1, 1): 5, date(2025, 1, 1): 7}
    assert drafted("Year built|Sales", rows).by("sales", "year_built") == {"2024": 5, "2025": 7}


def test_the_questions_of_a_survey_are_no_quarters(drafted):
    draft = drafted("Q1|Q2|Q3", [(n % 5 + 1, n * 2 % 5 + 1, 5 - n % 2 * n // 3) for n in range(10)])
    assert draft.figure("average_q1") == 3


def test_ids_and_names_stay_whole(drafted):
    rows = [
        (1, 7001, "17850.0", "Oslo", "Lamp", 1),
        (2, 7001, "17850.0", "OSLO", "Lamp", 2),
        (3, 7002, "", "Oslo", "A very long name " * 12, 4),
        (4, "70B", "13047.0", "Bergen", "Desk", 8),
    ]
    draft = drafted("#|StockCode|customerid|City|Product Name|Quantity", rows)
    assert draft.by("quantity", "stock_code") == {"7001": 3, "7002": 4, "70B": 8}
    assert draft.by("quantity", "customer") == {"17850": 3, None: 4, "13047": 8}
    assert draft.by("quantity", "city") == {"Oslo": 7, "Bergen": 8}
    assert draft.by("quantity", "product")["Lamp"] == 3
    assert data_problems(draft.registry, None) == []
    draft.rewrite(re.sub(r"aliases: .*", "aliases: {}", draft.draft.text))
    [note] = data_problems(draft.registry, None)
    assert note.message.startswith('"OSLO" and "Oslo" differ only in case.')


def test_parquet_with_float_ids_and_dates_as_text(tmp_path):
    path = tmp_path / "export.parquet"
    rows = "(17850.0::DOUBLE, '2025-02-03', 5), (17850.0, '2025-03-01', 6)"
    duckdb.sql(f"FROM (VALUES {rows}) AS t (customer_id, sold, amount)").write_parquet(str(path))
    assert Drafted(path).rows("amount", "customer", start=FEBRUARY[0], end=FEBRUARY[1]) == {("17850",): 5}


@pytest.mark.parametrize("name", ["Sales and stock.csv", "budget.csv", "prices.csv"])
def test_a_file_s_name_changes_no_measure(drafted, name):
    def meanings(draft):
        return {name: each.model_dump(exclude={"table"}) for name, each in draft.measures.items()}

    table = "Date|Shop|Sales|Stock", [(day(n // 2), "AB"[n % 2], n + 1, 50 - n * n) for n in range(6)]
    draft = drafted(*table, name)
    assert (draft.figure("sales"), draft.figure("stock")) == (21, 59)
    assert meanings(draft) == meanings(drafted(*table))


def test_no_two_measures_share_a_label(drafted):
    draft = drafted(
        "Row ID|Order ID|Orders|Rows|Fee (EUR)|Fee (USD)|fee|FEE", [(1, 5, 2, 3, 1, 2, 3, 4), (2, 5, 7, 9, 5, 3, 8, 1)]
    )
    labels = [draft.registry.measure_label(name).lower() for name in draft.measures]
    assert len(set(labels)) == len(labels) == 8


def test_lines_are_not_counted_as_the_orders_that_the_file_is_named_after(drafted):
    rows = [("#1", day(0), "Mug", 2), ("#1", day(0), "Cap", 1), ("#2", day(1), "Mug", 5)]
    draft = drafted("Name|Created at|Lineitem name|Lineitem quantity", rows, "orders_export.csv")
    assert (draft.figure("number_of_orders"), draft.figure("rows")) == (2, 3)


@pytest.mark.parametrize(
    ("name", "header", "label"),
    [
        ("transactions.csv", "Shop|Amount", "number of transactions"),
        ("transactions.csv", "Shop|Transaction count", "rows"),
        ("orders by shop.csv", "Shop|Amount", "rows"),
        ("budget.csv", "Shop|Amount", "rows"),
    ],
)
def test_a_title_names_the_rows_only_if_each_is_one_such_thing(drafted, name, header, label):
    *_, rows = drafted(header, [("A", 5), ("B", 70)], name).measures.values()
    assert (rows.label, "transactions" in rows.synonyms) == (label, "count" not in header)


def test_files_that_share_keys_are_one_team_with_joins(tmp_path):
    files = {
        "customers": (
            "id|name|country|signed_up",
            [(1, "Ann", "UK", day(0)), (2, "Ann", "FR", day(1)), (3, "Bo", "UK", day(2))],
        ),
        "products": ("sku|name|country|price", [("M-1", "Mug", "CN", 4), ("C-1", "Cap", "PT", 9)]),
        "orders": ("order_id|customer_id|date", [(10, "1.0", day(3)), (11, "2.0", day(40)), (12, "", day(41))]),
        "lines": ("order_id|sku|amount", [(10, "M-1", 1), (10, "C-1", 2), (11, "M-1", 4), (12, "M-1", 8)]),
        "weather": ("id|rainfall", [(1, 20), (2, 35)]),
    }
    draft = Drafted(*(write_csv(tmp_path / f"{name}.csv", *table) for name, table in files.items()))
    assert list(draft.registry.teams) == ["lines", "weather"]
    assert draft.by("amount", "customer") == {"Ann (1)": 3, "Ann (2)": 4, None: 8}
    assert draft.by("amount", "customer_country") == {"UK": 3, "FR": 4, None: 8}
    assert draft.by("amount", "product_country") == {"CN": 13, "PT": 2}
    assert draft.figure("amount", *FEBRUARY) == 12
    assert [problem.message[:26] for problem in data_problems(draft.registry, None)] == ["1 of 3 rows match nothing "]


def test_a_name_that_a_lookup_lacks_is_kept(tmp_path):
    sales = write_csv(tmp_path / "sales.csv", "Region|Amount", [("North", 1), ("North", 2), ("South", 4)])
    draft = Drafted(sales, write_csv(tmp_path / "staff.csv", "Region|Manager", [("North", "Ann"), ("West", "Bo")]))
    assert draft.by("amount", "region") == {"North": 3, "South": 4}
    assert draft.by("amount", "manager") == {"Ann": 3, None: 4}


def test_the_main_sheet_is_never_left_out_for_want_of_an_option(workbook):
    with pytest.raises(WarehouseError, match=r"(?s)sheet Sales, row 2: .*date_format.*--set"):
        workbook({"Sales": [("Date", "Amount"), ("01/02/2025", 1), ("03/02/2025", 2)], "Key": [("a", "b"), ("c", "d")]})


def test_files_of_one_shape_are_not_joined(tmp_path):
    rows = [(1, "Mug", 5), (2, "Cap", 7)]
    draft = Drafted(*(write_csv(tmp_path / f"{name}.csv", "order_id|item|amount", rows) for name in ("north", "south")))
    assert [table.joins for table in draft.registry.tables.values()] == [{}, {}]
    assert draft.figure("north_amount") == 12


def test_a_sheet_s_formats_give_the_unit(workbook):
    formats = {"A2": "0%", "A3": "0.0%", "B2": "#,##0\\ [$€-407]", "C2": "[$$-1009]0", "D2": '"$"0', "D3": '"£"0'}
    draft = workbook({"Data": [("Reached", "Net", "Fee", "Landed"), (1.5, 30, 2, 1), (0.5, 12, 5, 1)]}, formats)
    assert [(name, each.unit) for name, each in draft.measures.items()][:-1] == [
        ("average_reached", "percent"),
        ("net", "EUR"),
        ("fee", "CAD"),
    ]
    assert draft.figure("average_reached") == 1
    assert "Landed, since its cells are formatted in GBP and USD" in draft.notes


def test_data_sheets_become_tables_and_summaries_do_not(workbook):
    draft = workbook(
        {
            "Sales": [("Product", "Amount"), ("Mug", 5), ("Cap", 7), ("Mug", 30)],
            "Products": [("Product", "Category"), ("Mug", "Home"), ("Cap", "Wear")],
            "Plan": [("Targets for the year",), ("Team", datetime(2025, 1, 31), datetime(2025, 2, 28)), ("A", 1, 2)],
            "Pivot": [(), ("Row Labels", "Sum of Amount"), ("Mug", 35)],
            "By product": [("Product", "Amount"), ("Mug", 35), ("Cap", 7)],
        }
    )
    assert (list(draft.registry.teams), list(draft.registry.tables)) == (["book"], ["sales", "products", "plan"])
    assert draft.by("amount", "category") == {"Home": 35, "Wear": 7}
    assert draft.figure("plan", *FEBRUARY) == 2
    assert "sheet Pivot: it is a pivot table" in draft.notes
    assert "sheet By product: it sums up the sheet Sales" in draft.notes


def test_formatted_empty_cells_make_no_columns_or_rows(workbook):
    draft = workbook({"Data": [("Shop", "Sales"), ("A", 5)]}, {"XFD1": "0.0", "XFD2": "0.0", "A1048576": "0.0"})
    assert (draft.figure("sales"), draft.figure("rows"), "Left out" in draft.notes) == (5, 1, False)


def test_an_old_workbook(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    styles = [xlwt.easyxf(num_format_str=each) for each in ("DD/MM/YY", "General", '"£"0', "0%")]
    for number, row in enumerate(
        [("Date", "Shop", "Sales", "Met"), (day(0), None, 5, 1.5), (day(33), None, 7.125, 0.5)]
    ):
        for column, value in enumerate(row):
            if value is not None:
                sheet.write(number, column, value, styles[column])
    sheet.write_merge(1, 2, 1, 1, "Leeds")
    book.save(tmp_path / "old.xls")
    draft = Drafted(tmp_path / "old.xls")
    assert draft.rows("sales", "shop", start=FEBRUARY[0], end=FEBRUARY[1]) == {("Leeds",): 7.125}
    assert (draft.measures["sales"].unit, draft.figure("average_met")) == ("GBP", 1)


def test_text_that_is_called_xls_is_still_read(tmp_path):
    assert Drafted(write_csv(tmp_path / "report.xls", "Shop|Sales", [("A", 5)], "\t")).figure("sales") == 5


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("schema.yml", b"version: 2\nmodels: []\n", "is YAML.*--dbt DIR"),
        ("book.ods", b"PK", "Save it as xlsx"),
        ("cut.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "no xls workbook"),
    ],
)
def test_a_file_of_another_kind_gets_its_cause_and_remedy(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(WarehouseError, match=message):
        Drafted(tmp_path / name)
