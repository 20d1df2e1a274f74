"""Finds the table in a CSV file or a sheet: its separator, its header and its rows, all still text."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from postroom.schemas.registry import DataFile
from postroom.warehouse.engine import WarehouseError
from postroom.warehouse.files.periods import period_columns

if TYPE_CHECKING:
    from postroom.warehouse.files.workbook import Sheet


Line = tuple[int, list[str]]
"""A row's number, as an editor shows it, and its cells."""

_HEAD_ROWS = 60
_NAME = re.compile(r"[^\W\d_]{2}|^[^\W\d_]")


def is_workbook(path: Path) -> bool:
    """Many programs export delimited text under the name .xls."""
    if path.suffix.lower() != ".xls":
        return path.suffix.lower() in (".xlsx", ".xlsm")
    with path.open("rb") as file:
        return file.read(4) in (b"\xd0\xcf\x11\xe0", b"PK\x03\x04")


class Grid:
    def __init__(self, path: Path, options: DataFile, sheet: "Sheet | None" = None) -> None:
        if sheet:
            self._sheet = sheet
        self.path = path
        self.options = options
        self.is_sheet = is_workbook(path)
        self.header_line, self._header = self._find_header()
        positions = self._sheet.positions if self.is_sheet else range(1, len(self._header) + 1)
        self._positions = positions[: len(self._header)]
        self.names = _distinct(dict(zip(self._positions, self._header, strict=True)))

    def with_options(self, options: DataFile) -> "Grid":
        """The same cells, with the header found afresh. A sheet is not read again."""
        return Grid(self.path, options, self._sheet if self.is_sheet else None)

    def shown_signs(self, column: int) -> list[str]:
        """The currency and percent signs that a sheet's formats put on the column's numbers."""
        signs = self._sheet.signs.get(self._positions[column], {}) if self.is_sheet else {}
        return [sign for sign, last_row in signs.items() if last_row > self.header_line]

    @cached_property
    def delimiter(self) -> str:
        """The one that splits the most rows alike. DuckDB's own guess may skip rows or settle on a single column."""

        def fit(delimiter: str) -> tuple[int, int]:
            with suppress(csv.Error):
                widths = Counter(len(cells) for _, cells in islice(self._split(delimiter, strict=False), _HEAD_ROWS))
                return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))
            return 0, 0

        return self.options.delimiter or max(",;\t|", key=fit)

    @property
    def is_plain(self) -> bool:
        """Whether the file is nothing but a header and rows in UTF-8."""
        special = self.options.encoding or self.options.data_row or self.options.footer_rows
        return not (self.is_sheet or special) and self.header_line == 1

    def rows(self) -> Iterator[Line]:
        """The data rows that hold anything, each as wide as the header."""
        first, width = self.options.data_row or self.header_line + 1, len(self.names)
        named = max(index + 1 for index, name in enumerate(self._header) if name.strip())
        footer: deque[Line] = deque()
        for line in self._lines():
            if line[0] >= first and any(map(str.strip, line[1])):
                footer.append(line)
            if len(footer) <= self.options.footer_rows:
                continue
            number, cells = footer.popleft()
            if not self.is_sheet and (len(cells) < named or any(map(str.strip, cells[width:]))):
                raise self.error(
                    f"this row has {len(cells)} cells, and the header on line {self.header_line} has {named}. Mend the "
                    "row, or set `header_row`, `delimiter` or, for notes below the data, `footer_rows`.",
                    number,
                )
            yield number, cells[:width] + [""] * (width - len(cells))

    def error(self, message: str, line: int | None = None) -> WarehouseError:
        place = f", {'row' if self.is_sheet else 'line'} {line}" if line else ""
        sheet = f", sheet {self.options.sheet}" if self.is_sheet and self.options.sheet else ""
        return WarehouseError(f"{self.path}{sheet}{place}: {message}")

    def line_of(self, text: str, column: int | None = None) -> int | None:
        """Where a cell first holds the text. This reads the file again, so it is for messages only."""
        words = text.split()
        for number, cells in self.rows():
            if any(cell.split() == words for cell in (cells if column is None else [cells[column]])):
                return number
        return None

    def _find_header(self) -> Line:
        """The first row with the most names: a title has fewer, and so has a row with figures."""
        wanted = self.options.header_row
        head = (line for line in islice(self._lines(), wanted or _HEAD_ROWS) if wanted in (None, line[0]))
        head = (line for line in head if wanted or not self.is_sheet or line[0] <= _HEAD_ROWS)
        filled = [line for line in head if any(map(str.strip, line[1]))]
        if not filled:
            raise self.error(f"row {wanted} is empty. Correct `header_row`." if wanted else "the file is empty.")
        return max(filled, key=lambda line: len(self._names_among(line[1])))

    def _names_among(self, cells: list[str]) -> set[str]:
        return {*filter(_NAME.search, cells), *(period_columns(cells) if self.options.unpivot else ())}

    def _lines(self) -> Iterator[Line]:
        return iter(self._sheet.rows) if self.is_sheet else self._split(self.delimiter, strict=True)

    @cached_property
    def _sheet(self) -> "Sheet":
        from postroom.warehouse.files.workbook import read_sheet

        return read_sheet(self.path, self.options)

    def _split(self, delimiter: str, strict: bool) -> Iterator[Line]:
        encoding, number = self.options.encoding or "utf-8-sig", 1
        try:
            with self.path.open(encoding=encoding, newline="") as file:
                reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)
                for cells in reader:
                    yield number, cells
                    number = reader.line_num + 1
        except (UnicodeError, LookupError) as error:
            raise self.error(
                f"this is not {self.options.encoding or 'UTF-8'} text. Save it as CSV UTF-8, xlsx or Parquet, or set "
                "`encoding`, for example to cp1252 or utf-16."
            ) from error
        except csv.Error as error:
            if strict:
                raise self.error(
                    f"a quotation mark is not closed, or is in the wrong place ({error}).", number
                ) from error
            raise


def _distinct(header: dict[int, str]) -> list[str]:
    """Names for the columns. Each of two that share a name gets a number, so that neither is read for the other."""
    names = {at: " ".join(cell.split()) or f"column_{at}" for at, cell in header.items()}
    counts = Counter(name.lower() for name in names.values())
    return [f"{name}_{at}" if counts[name.lower()] > 1 else name for at, name in names.items()]
