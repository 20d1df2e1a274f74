"""Figures as people read them: rounded, grouped and with their unit."""

import math
import re

from postroom.schemas.measures import RATES as RATES
from postroom.schemas.measures import is_currency as is_currency

PERCENTAGE_POINTS = "percentage points"
"""A difference of percentages. A measure whose unit is `points` is a score, and no fraction."""
_FRACTIONS = ("percent", PERCENTAGE_POINTS)
_CENTS_BELOW = 10_000

_MOST_DECIMALS = 12
_SUMMING_ERROR = 1e-12
"""A warehouse adds floats in parallel, so their last digits differ from one run to the next."""
_REGULAR_NOUNS = ("units", "points", "days", "hours", "minutes", "seconds", "items", "orders")


def display(value: float, unit: str, *, signed: bool = False, exact: bool = False) -> str:
    """A figure such as "EUR 51,331", "87.4%" or "15,011 units". Percentages and their differences are fractions.

    `signed` marks a rise with a plus. `exact` keeps every digit, for a number that the asker gave.
    """
    size = abs(value) * (100 if unit in _FRACTIONS else 1)
    decimals = _exact_decimals(size) if exact else _decimals(size, unit)
    if size % 1 and not exact:
        # A half goes up, as in a spreadsheet, even if the warehouse's sum fell just short of it this time.
        size += max(min(size * _SUMMING_ERROR, 10.0**-decimals / 1_000), math.ulp(size))
    digits = f"{size:,.{decimals}f}"
    sign = "" if not round(size, decimals) else "-" if value < 0 else "+" if signed else ""
    if is_currency(unit):
        return f"{sign}{unit} {digits}"
    if unit == "percent":
        return f"{sign}{digits}%"
    if unit == PERCENTAGE_POINTS:
        return f"{sign}{digits} points"
    if unit in ("count", "ratio", ""):
        return sign + digits
    return f"{sign}{digits} {unit.removesuffix('s') if digits == '1' and unit in _REGULAR_NOUNS else unit}"


def _decimals(size: float, unit: str) -> int:
    """At least three significant digits from 1 up and two below, so that nothing small is shown as zero."""
    if size < 10**-_MOST_DECIMALS:
        return 0
    if size < 0.1:
        return min(1 - math.floor(math.log10(size)), _MOST_DECIMALS)
    if unit in _FRACTIONS:
        # 99.97% is not 100.0%: to its reader the difference is whether anything went wrong.
        return 2 if size < 10 or 99.95 <= size < 99.995 else 1
    if is_currency(unit):
        return 2 if size < _CENTS_BELOW and round(size, 2) % 1 else 0
    if size >= 100 or (unit != "ratio" and math.isclose(size, round(size))):
        return 0
    return 2 if size < 10 or unit == "ratio" else 1


def _exact_decimals(size: float) -> int:
    fits = (places for places in range(_MOST_DECIMALS) if math.isclose(size, round(size, places), rel_tol=1e-14))
    return next(fits, _MOST_DECIMALS)


def capital(text: str) -> str:
    """A first word with a capital of its own, such as "eCPM", keeps its spelling."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def listing(words: list[str], conjunction: str = "and") -> str:
    """The words as "a, b and c"."""
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def plural(noun: str) -> str:
    """Of a dimension's label."""
    if " of " in noun:
        head, _, rest = noun.partition(" of ")
        return f"{plural(head)} of {rest}"
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    if re.search(r"(ss|us|x|ch|sh)$", noun):
        return noun + "es"
    return noun if noun.endswith("s") else noun + "s"
