"""Headers and periods as exports write them."""

import pytest

from postroom.warehouse.drafting.headers import Header, Sense
from postroom.warehouse.drafting.meaning import Clue, Role, Strength, weigh
from postroom.warehouse.files.periods import Span, period_columns, span_of

SENSES = {
    Sense.KEY: "customerid|ORDERNUMBER|InvoiceNo|Kundennummer|N° client|#|Unnamed: 0|Cost Center|Store|id_cliente",
    Sense.PRICE: "UnitPrice|unitcost|Cost per unit|Cost/unit|Einzelpreis|Prix unitaire HT|Hourly rate|Lineitem price",
    Sense.RATE: "Cost / conv.|Avg. CPC|Bounce rate|Pages per session|ROAS|Steuersatz|median_income",
    Sense.PERCENT: "Margin (%)|% of total|bonus_pct",
    Sense.MONEY: "Total price|Gesamtpreis|amountpaid|Conv. value|Profit/Loss|Discount amount|Balance due|Net Sales (€)",
    Sense.COUNT: "Number of orders|No. of guests|num_orders|Units sold|UnitsOnOrder|QUANTITYORDERED|Visits|Stückzahl",
    Sense.LEVEL: "Closing balance|UnitsInStock|Qty on hand|Saldo|Lagerbestand|Cumulative sales",
    Sense.AMOUNT_OR_RATE: "Discount|discount_applied|VAT",
    Sense.GAUGE: "days_to_ship|Customer age|YearsAtCompany",
    Sense.PERIOD: "Year|Fiscal Year|Week",
    None: "valid|Corporate|Coverage|casino|date/time",
}


@pytest.mark.parametrize("sense", SENSES)
def test_a_header_s_sense(sense):
    headers = SENSES[sense].split("|")
    assert {header: Header.of(header).sense for header in headers} == dict.fromkeys(headers, sense)


def test_the_strongest_clues_decide_and_leave_a_doubt_if_they_disagree():
    hint, name = Clue(Strength.HINT, (Role.MEAN,), "a"), Clue(Strength.NAME, (Role.SUM,), "b")
    assert weigh([hint, name]) == name
    assert weigh([hint, name, name._replace(because="c")]) == name
    assert weigh([name, hint._replace(strength=Strength.NAME)]) == Clue(
        Strength.NAME, (Role.SUM, Role.MEAN), "b, and a"
    )


def test_periods_in_headers():
    march = ["Mar 2026", "mar-26", "2026-03", "03/2026", "März 2026", "mars 2026", "2026M03"]
    assert set(map(span_of, march)) == {Span("month", 2026, 3)}
    assert span_of("Q2 '26") == span_of("2026-Q2") == Span("quarter", 2026, 4)
    assert [span_of(each) for each in ("Total", "2026-02-30", "1200", "Market")] == [None] * 4
    assert list(period_columns(["Team", "Jan 26", "Feb 26", "Mar 26", "Q1 26", "2026"])) == [
        "Jan 26",
        "Feb 26",
        "Mar 26",
    ]
