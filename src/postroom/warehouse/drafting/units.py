"""What a column's figures are in, and the columns that change this from row to row."""

import locale
import re
from functools import cache
from typing import Literal, NamedTuple

from babel.numbers import get_territory_currencies

from postroom.warehouse.drafting.headers import Header, Sense
from postroom.warehouse.drafting.sources import Column, Source
from postroom.warehouse.files.spellings import CURRENCY_CODES

_SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "¥": "JPY", "zł": "PLN", "R$": "BRL", "US$": "USD", "$": "USD"}
_SIGNS |= {"A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "NZ$": "NZD", "HK$": "HKD"}
_MEASURED_IN = ("kg", "km", "miles", "tonnes", "litres", "liters", "hours", "minutes", "seconds", "days")
_SIDES = (
    {"debit", "credit", "dr", "cr", "d", "c"},
    {"s", "h", "soll", "haben"},
    {"af", "bij"},
    {"in", "out", "inflow", "outflow", "incoming", "outgoing", "transfer"},
    {"income", "revenue", "expense", "expenses", "cost", "costs", "transfer", "einnahme", "ausgabe"},
    {"deposit", "withdrawal", "transfer"},
    {"actual", "actuals", "budget", "forecast", "plan", "target"},
)
_RESULTS = {"profit", "margin", "ebit", "ebitda", "net"}
_MOST_LINES = 200


class Divider(NamedTuple):
    """A column whose rows must not be added to one another."""

    column: Column
    gives: Literal["currency", "unit", "side", "measure"]


def stated_currencies(column: Column) -> set[str]:
    """By the cells' signs and formats, unless the header has a code."""
    named = {word.upper() for word in column.header.words} & CURRENCY_CODES
    signs = [sign for sign in column.signs if sign != "%"] or [sign for sign in "€£₹¥$" if sign in column.name]
    shown = {code for sign in signs if (code := currency_of(sign))}
    return named if len(named) == 1 and len(shown) < 2 else shown


def currency_of(written: str) -> str | None:
    """A sheet's format may name its locale, which tells one dollar or krona from another."""
    sign, _, number = written.partition("-")
    if re.fullmatch("[A-Za-z]{3}", sign):
        return sign.upper()
    if number and sign not in ("€", "£", "US$") and (name := locale.windows_locale.get(int(number, 16) & 0xFFFF)):
        return next(iter(get_territory_currencies(name.rpartition("_")[2])), None)
    return _SIGNS.get(sign)


def is_money(column: Column) -> bool:
    header = column.header
    if "%" in column.signs or header.sense in (Sense.PERCENT, Sense.COUNT):
        return False
    if header.sense is Sense.AMOUNT_OR_RATE:
        return not column.is_fraction
    is_named = header.sense in (Sense.MONEY, Sense.PLAN, Sense.PRICE) or header.mentions("cash")
    return is_named or bool(stated_currencies(column)) or (header.has("money") and not header.has("share", "ratio"))


def other_unit(column: Column) -> str | None:
    words = column.header.words
    return next((word for word in words[1:] if word in _MEASURED_IN and "per" not in words), None)


def without_currency(words: tuple[str, ...]) -> tuple[str, ...]:
    kept = tuple(word for word in words if word.upper() not in CURRENCY_CODES)
    return (kept[:-1] if kept != words and kept[1:] and kept[-1] == "in" else kept) or words


def dividers_of(column: Column, source: Source) -> list[Divider]:
    found = _dividers(source)
    may_be_money = is_money(column) or (column.header.sense is None and not column.is_fraction and not column.signs)
    applies = {
        "unit": not is_money(column) or column.header.words in (("value",), ("amount",)),
        "side": column.low >= 0 and column.header.sense is not Sense.LEVEL and not _is_rate(column),
        "measure": column.header.sense in (Sense.MONEY, None) or column.name == source.options.unpivot,
    }
    chosen = [each for each in found if applies.get(each.gives)]
    # A sheet's sign is often just its template's, so only the header can overrule a column of currencies.
    is_stated = without_currency(column.header.words) != column.header.words or any(
        each in column.name for each in _SIGNS
    )
    if may_be_money and not is_stated and (currencies := [each for each in found if each.gives == "currency"]):
        chosen.append(max(currencies, key=lambda each: _affinity(column, each.column, source)))
    return chosen


def _is_rate(column: Column) -> bool:
    return column.header.sense in (Sense.RATE, Sense.PRICE, Sense.PERCENT, Sense.GAUGE)


def _affinity(figure: Column, currency: Column, source: Source) -> tuple[int, int]:
    """Converted Amount goes with Converted Currency. With no word in common, the nearest column does."""
    shared = set(figure.header.words) & set(currency.header.without("currency", "key"))
    return len(shared), -abs(source.columns.index(figure) - source.columns.index(currency))


@cache
def _dividers(source: Source) -> list[Divider]:
    labels = (each for each in source.columns if each.kind == "text" and each.filled and not each.unreadable)
    return [divider for column in labels if (divider := _divider(column, source))]


def _divider(column: Column, source: Source) -> Divider | None:
    header = column.header
    if header.has("currency") and not header.has("price", "share"):
        return Divider(column, "currency")
    if header.has("gauged") and not header.has("key") and column.distinct > 1:
        return Divider(
            column,
            "unit"
            if header.has("gauged") and {"uom", "unit", "einheit"} & set(header.words)
            else "side"
            if "scenario" in header.words
            else "measure",
        )
    if column.distinct > _MOST_LINES:
        return None
    values = {str(value) for value in source.values(column)}
    if {value.upper() for value in values} <= CURRENCY_CODES:
        return Divider(column, "currency")
    if len(values) < 2:
        return None
    named = [Header.of(value) for value in values]
    if header.words in (("unit",), ("units",)) and any(each.has("size", "count") for each in named):
        return Divider(column, "unit")
    lower = {value.lower() for value in values}
    is_telling = header.has("money", "thing") or len(min(lower, key=len)) > 1 or len(lower) == 2
    if is_telling and any(lower <= sides for sides in _SIDES):
        return Divider(column, "side")
    # The lines of an income statement: a profit is made of the lines above it.
    has_result = any(_RESULTS & set(each.words) and each.has("money", "either") for each in named)
    is_statement = has_result and sum(each.has("money", "either") for each in named) * 2 >= len(named)
    return Divider(column, "measure") if is_statement else None
