"""Reads one sheet of a workbook as rows of text."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from datetime import datetime, time
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from postroom.schemas.registry import DataFile
from postroom.warehouse.engine import WarehouseError
from postroom.warehouse.files.books import Book, Merge, opened

_CURRENCY_FORMAT = re.compile(r"\[\$([^-\]]+)(?:-([0-9A-Fa-f]+))?[^\]]*\]")
_LITERAL = re.compile(r'"([^"]*)"|\\(.)')
_UNSHOWN = re.compile(r"\[[^\]]*\]|[_*].")

_Rows = dict[int, dict[int, object]]


class Sheet(NamedTuple):
    positions: list[int]
    """The columns that hold anything, counted from 1. The rows have cells for these alone."""
    rows: list[tuple[int, list[str]]]
    signs: dict[int, dict[str, int]]
    """For each position, the signs that number formats show, and the last row with each."""


def data_sheets(path: Path) -> list[str]:
    with opened(path) as book:
        return _data_sheets(book)


def read_sheet(path: Path, options: DataFile) -> Sheet:
    rows: _Rows = {}
    signs: dict[int, dict[str, int]] = defaultdict(dict)
    with opened(path) as book:
        name = _chosen(book, path, options.sheet)
        if formula := book.uncalculated(name):
            remedy = "Open the file in a spreadsheet program and save it."
            raise WarehouseError(f"{path}: the formula in {formula} has never been calculated. {remedy}")
        for number, cells in book.rows(name):
            rows[number] = {cell.column: cell.value for cell in cells}
            for cell in cells:
                if isinstance(cell.value, int | float) and (sign := _sign(cell.number_format)):
                    signs[cell.column][sign] = number
        numbers = sorted(rows)
        for merge in book.merges(name):
            _fill_down(rows, numbers[bisect_left(numbers, merge.top) : bisect_right(numbers, merge.bottom)], merge)
    positions = sorted({at for row in rows.values() for at, value in row.items() if value is not None})
    lines = []
    for number in numbers:
        row = rows.pop(number)
        own = positions[: bisect_right(positions, max(row, default=0))]
        lines.append((number, [_text(row.get(at), options.decimal or ".") for at in own]))
    return Sheet(positions, lines, signs)


def _chosen(book: Book, path: Path, name: str | None) -> str:
    if name is not None and name in book.sheets:
        return name
    if name is None and len(filled := _data_sheets(book)) == 1:
        return filled[0]
    cause = f"there is no sheet {name}" if name else "several sheets hold data"
    visible = ", ".join(sheet for sheet, is_visible in book.sheets.items() if is_visible)
    raise WarehouseError(f"{path}: {cause}. Set `sheet` to one of: {visible}.")


def _data_sheets(book: Book) -> list[str]:
    """Beside a table, a single column is a sheet of notes."""
    widths = {sheet: _width(book, sheet) for sheet, is_visible in book.sheets.items() if is_visible}
    return [sheet for sheet, width in widths.items() if width >= min(max(widths.values()), 2)]


def _width(book: Book, sheet: str) -> int:
    rows = (cells for number, cells in islice(book.rows(sheet), 100) if number <= 100)
    return max((sum(cell.value is not None for cell in cells) for cells in rows), default=0)


def _fill_down(rows: _Rows, numbers: list[int], merge: Merge) -> None:
    """A label merged over several rows belongs to each. A figure does not, or it would count more than once."""
    if isinstance(label := rows.get(merge.top, {}).get(merge.column), str | datetime):
        for number in numbers:
            rows[number][merge.column] = label


@lru_cache(maxsize=1024)
def _sign(number_format: str) -> str:
    """What a format shows beside the digits: % or a currency. A locale's number may follow, as in $-1009."""
    positive = number_format.partition(";")[0]
    if currency := _CURRENCY_FORMAT.search(positive):
        return "-".join(filter(None, currency.groups())).strip()
    shown = _UNSHOWN.sub("", positive)
    if "%" in _LITERAL.sub("", shown):
        return "%"
    found = re.search(r"[A-Z]{0,2}[$€£¥₹]|\b[A-Z]{3}\b", _LITERAL.sub(r"\1\2", shown))
    return found[0] if found else ""


def _text(value: object, decimal: str) -> str:
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    if isinstance(value, float):
        # A fourth decimal keeps 1.234 from looking like a thousand.
        return re.sub(r"\.\d{3}$", r"\g<0>0", repr(value)).removesuffix(".0").replace(".", decimal)
    return "" if value is None else str(value)
