"""The ways in which a column's text may spell numbers or dates, each as DuckDB SQL that is null where it fails."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from sqlglot import exp

from postroom.warehouse.files.periods import month_names, months_by_name

INTEGER = r"0|-?[1-9]\d{0,17}"
ISO_DATE = r"\d{4}-\d\d?-\d\d?"
CURRENCY_CODES = {"USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN"}
CURRENCY_CODES |= {"BRL", "MXN", "ZAR", "SGD", "HKD", "CZK", "HUF", "KRW", "AED", "ILS", "THB", "IDR", "MYR", "NGN"}
"""Those that are known on sight. Some other codes are words too, such as ALL and TOP."""
_SIGNS = "[$€£¥₹]"

_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_ORDERS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%Y", "%d-%b-%y")
_DAYS = (
    *(order.replace("-", mark) for order in _ORDERS for mark in "/.- "),
    *("%y-%m-%d", "%b %d, %Y", "%b %d %Y", "%d. %b %Y"),
)
_MONTHS = ("%Y-%m", "%Y/%m", "%m/%Y", "%b %Y", "%b-%Y", "%Y%m%d", "%m.%Y", "%m-%Y", "%Y%m")
"""These might as well be labels or codes, so they are tried only for a column that must be dates."""


class Spelling(NamedTuple):
    option: str
    """The file option that selects it."""
    sql: str


def literal(text: str) -> str:
    return exp.convert(text).sql("duckdb")


def currency(is_wanted: bool) -> str:
    """A pattern. Letters count only where numbers are wanted, since a table's `sql` may take such cells for text."""
    return f"(?:{'|'.join(sorted(CURRENCY_CODES))}|[A-Z]{{1,2}}[$]|kr[.]?|zł|{_SIGNS})" if is_wanted else _SIGNS


def number(cell: str, decimal: str, is_wanted: bool) -> Spelling:
    """With thousands marks, a currency, a percent sign, or an accountant's brackets or trailing sign for a minus."""
    group = "[, '’]" if decimal == "." else "[. '’]"
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{3}})+" + (r"|[1-9]\d?(,\d\d)+,\d{3}" if decimal == "." else "")
    pattern = rf"[-+]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d\d?)?"
    bare = f"regexp_replace(replace({cell}, '−', '-'), ' ?{currency(is_wanted)} ?| ?%$', '')"
    signed = rf"regexp_replace({bare}, '^\((.*)\)$', '-\1')"
    signed = rf"regexp_replace({signed}, '^(.*\d)-$', '-\1')" if is_wanted else signed
    digits = f"replace(regexp_replace({signed}, {literal(group)}, '', 'g'), ',', '.')"
    scale = f"CASE WHEN suffix({cell}, '%') THEN 100 ELSE 1 END"
    # Most cells are plain, and need none of the rewriting.
    plain = r"-?\d+(\.\d+)?" if decimal == "." else r"-?\d+"
    return Spelling(
        f'decimal: "{decimal}"',
        f"CASE WHEN regexp_full_match({cell}, '{plain}') THEN TRY_CAST({cell} AS DOUBLE) "
        f"WHEN regexp_full_match({signed}, {literal(pattern)}) THEN TRY_CAST({digits} AS DOUBLE) / {scale} END",
    )


def code(cell: str) -> str:
    """A program that keeps ids as floats writes 17850 as 17850.0."""
    return rf"regexp_replace({cell}, '^(\d+)[.,]0+$', '\1')"


def iso_moment(cell: str, must_be_dates: bool) -> Spelling:
    """A time with no offset is in the session's time zone.

    An offset after a space counts only where dates are wanted, since a table's `sql` may take such a column for text.
    """
    if must_be_dates:
        cell = rf"regexp_replace({cell}, ' (?:UTC|GMT)?([-+]\d\d(:?\d\d)?)$', '\1')"
    with_seconds = rf"regexp_replace({cell}, '([ T]\d\d?:\d\d)(Z|[-+].*)$', '\1:00\2')"
    sql = f"CASE WHEN regexp_full_match({cell}, '{ISO_DATE}([ T].*)?') THEN TRY_CAST({with_seconds} AS TIMESTAMPTZ) END"
    return Spelling('date_format: "%Y-%m-%d"', sql)


def in_english(cell: str) -> str:
    """With its month's name in English, and without a zone's name, so that the time is taken as it was written."""
    local = rf"regexp_replace({cell}, '(:\d\d( ?[AaPp][Mm])?) ([A-Z]{{1,3}}T|UTC)([-+][\d:]+)?$', '\1')"
    months = months_by_name()
    english = [month_names()[0][month - 1] for month in months.values()]
    name = rf"{english}[list_position({list(months)}, lower(regexp_extract({local}, '\pL{{3,}}')))]"
    return rf"coalesce(regexp_replace({local}, '(de )?\pL{{3,}}\.?( de)?', {name}), {local})"


def moment(cell: str, date_format: str) -> Spelling:
    if date_format == "excel":
        serial = f"TRY_CAST(replace({cell}, ',', '.') AS DOUBLE)"
        seconds = f"CASE WHEN {serial} BETWEEN 61 AND 110000 THEN round({serial} * 86400) END"
        return Spelling("date_format: excel", f"(TIMESTAMP '1899-12-30' + to_seconds({seconds}))")
    parsed = f"try_strptime({cell}, [{', '.join(map(literal, _variants(date_format)))}])"
    # DuckDB takes 24 for a four-digit year.
    return Spelling(f'date_format: "{date_format}"', f"CASE WHEN year({parsed}) >= 1000 THEN {parsed} END")


def likely_formats(samples: Iterable[str], must_be_dates: bool) -> list[str]:
    dated = [sample for sample in samples if 6 <= len(sample) <= 40 and sum(map(str.isdigit, sample)) >= 3]
    formats = [each for each in _DAYS + (_MONTHS if must_be_dates else ()) if each != "%Y-%m-%d"]
    return [each for each in formats if any(_fits(sample, each) for sample in dated)]


def _variants(date_format: str) -> list[str]:
    clocks = ("",) if "%M" in date_format else _CLOCKS
    return [day + clock for day in dict.fromkeys([date_format, date_format.replace("%b", "%B")]) for clock in clocks]


def _fits(sample: str, date_format: str) -> bool:
    day = " ".join(sample.split()[: date_format.count(" ") + 1])
    for each in {date_format, date_format.replace("%b", "%B")}:
        # Checked first because Python keeps only a few formats compiled.
        if all(mark in day for mark in each if mark in "/.-,"):
            with suppress(ValueError):
                return bool(datetime.strptime(day, each))
    return False
