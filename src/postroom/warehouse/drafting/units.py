"""What a column's figures are in."""

import locale
import re

from babel.numbers import get_territory_currencies

from postroom.warehouse.drafting.headers import Sense
from postroom.warehouse.drafting.sources import Column
from postroom.warehouse.files.spellings import CURRENCY_CODES

_SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "¥": "JPY", "zł": "PLN", "R$": "BRL", "US$": "USD", "$": "USD"}
_SIGNS |= {"A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "NZ$": "NZD", "HK$": "HKD"}
_MEASURED_IN = ("kg", "km", "miles", "tonnes", "litres", "liters", "hours", "minutes", "seconds", "days")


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


def names_a_currency(column: Column) -> bool:
    return without_currency(column.header.words) != column.header.words or any(sign in column.name for sign in _SIGNS)
