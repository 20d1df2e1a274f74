"""Periods as people write them above a column or in a cell: Jan 2026, 2026-01, Q1 26, März, 2026."""

import re
from calendar import monthrange
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Literal, NamedTuple

from babel.dates import get_month_names

_LANGUAGES = ("en", "de", "de_AT", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "pl")
_YEAR = r"(?P<year>(19|20)\d\d)"
_SHORT_YEAR = r"'?(?P<year>(19|20)?\d\d)"
_MONTH = r"(?P<month>0?[1-9]|1[0-2])"
_NAME = r"(?P<name>[^\W\d_]{3,})\.?"
_QUARTER = "[qt](?P<quarter>[1-4])"
_GAP = "[-/._ ]"
_FORMS = (
    rf"{_YEAR}-{_MONTH}-(?P<day>\d\d)",
    f"{_YEAR}({_GAP}|m){_MONTH}",
    f"{_MONTH}{_GAP}{_YEAR}",
    f"{_NAME}({_GAP}?{_SHORT_YEAR})?",
    f"{_YEAR}{_GAP}{_NAME}",
    f"{_QUARTER}({_GAP}?{_SHORT_YEAR})?",
    f"{_YEAR}{_GAP}?{_QUARTER}",
    rf"{_YEAR}( \[yr\d+\])?",
)

Grain = Literal["day", "month", "quarter", "year"]


class Span(NamedTuple):
    grain: Grain
    year: int | None
    month: int
    day: int = 1

    @property
    def start(self) -> date | None:
        return date(self.year, self.month, self.day) if self.year else None


def span_of(text: str) -> Span | None:
    for form in _FORMS:
        if found := re.fullmatch(form, text.strip().lower()):
            with suppress(KeyError, ValueError):
                return _span(found.groupdict())
    return None


def period_columns(names: Iterable[str]) -> dict[str, Span]:
    """The headers that are periods of the commonest kind. Among months, a quarter or a year is a total."""
    spans = {name: span for name in names if (span := span_of(name))}
    if all(span.day in (1, monthrange(span.year or 1, span.month)[1]) for span in spans.values()):
        spans = {
            name: span._replace(grain="month", day=1) if span.grain == "day" else span for name, span in spans.items()
        }
    kinds = Counter((span.grain, bool(span.year)) for span in spans.values())
    commonest = max(kinds, key=kinds.__getitem__, default=None)
    return {name: span for name, span in spans.items() if (span.grain, bool(span.year)) == commonest}


@cache
def month_names() -> list[list[str]]:
    """The twelve names, in each language and length, in lower case and with no full stop."""
    return [
        [names[month].lower().rstrip(".") for month in range(1, 13)]
        for language in _LANGUAGES
        for names in (get_month_names(width, "stand-alone", language) for width in ("abbreviated", "wide"))
    ]


@cache
def months_by_name() -> dict[str, int]:
    usual = {name: month for names in reversed(month_names()) for month, name in enumerate(names, start=1)}
    return {"mrz": 3, "sept": 9, **usual}


def _span(parts: dict[str, str | None]) -> Span:
    year = int(written) + 2000 * (len(written) == 2) if (written := parts.get("year")) else None
    if quarter := parts.get("quarter"):
        return Span("quarter", year, int(quarter) * 3 - 2)
    month = months_by_name()[name] if (name := parts.get("name")) else int(parts.get("month") or 0)
    if day := parts.get("day"):
        return Span("day", year, month, date(year or 1, month, int(day)).day)
    return Span("month", year, month) if month else Span("year", year, 1)
