"""Excel's two file formats behind one interface, which gives only the cells that a sheet has."""

import io
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol
from zipfile import BadZipFile

import xlrd
from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import WorkSheetParser
from xlrd.biffh import XLRDError
from xlrd.compdoc import CompDocError

from postroom.warehouse.engine import WarehouseError

_MERGED = re.compile(rb'<mergeCell ref="(\w+:\w+)"')
_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')


class Cell(NamedTuple):
    column: int
    value: object
    number_format: str


class Merge(NamedTuple):
    column: int
    top: int
    bottom: int


class Book(Protocol):
    """Rows and columns count from 1."""

    sheets: dict[str, bool]
    """Each name, and whether the sheet is visible."""

    def rows(self, sheet: str) -> Iterator[tuple[int, list[Cell]]]: ...
    def merges(self, sheet: str) -> list[Merge]: ...
    def uncalculated(self, sheet: str) -> str | None:
        """The address of a formula that was saved with no result."""

    def close(self) -> None: ...


@contextmanager
def opened(path: Path) -> Iterator[Book]:
    kind = "xls" if path.suffix.lower() == ".xls" else "xlsx"
    damaged = (BadZipFile, LookupError, ValueError, SyntaxError, struct.error, XLRDError, CompDocError)
    try:
        # openpyxl warns of styles and extensions that it would lose on saving.
        with warnings.catch_warnings(action="ignore"), closing(_Xls(path) if kind == "xls" else _Xlsx(path)) as book:
            yield book
    except damaged as error:
        remedy = "Open it in a spreadsheet program and save it as xlsx."
        raise WarehouseError(f"{path}: this is no {kind} workbook, or it has a password. {remedy}") from error


class _Xlsx:
    def __init__(self, path: Path) -> None:
        self._book: Any = load_workbook(path, read_only=True, data_only=True)
        self.sheets = {sheet.title: sheet.sheet_state == "visible" for sheet in self._book.worksheets}

    def rows(self, sheet: str) -> Iterator[tuple[int, list[Cell]]]:
        """Uses openpyxl's parser directly, because `iter_rows` makes up every cell left of a row's last."""
        book, source = self._book, self._book[sheet]
        formats: dict[int, str] = {}
        with source._get_source() as xml:
            dates = book.epoch, book._date_formats, book._timedelta_formats
            for number, cells in WorkSheetParser(xml, source._shared_strings, True, *dates).parse():
                for cell in cells:
                    if cell["style_id"] not in formats:
                        formats[cell["style_id"]] = self._number_format(ReadOnlyCell(source, **cell))
                yield number, [Cell(cell["column"], cell["value"], formats[cell["style_id"]]) for cell in cells]

    def merges(self, sheet: str) -> list[Merge]:
        bounds = (range_boundaries(cells.decode()) for cells in _MERGED.findall(self._xml(sheet)))
        return [Merge(left or 1, top or 1, bottom or 1) for left, top, _, bottom in bounds]

    def uncalculated(self, sheet: str) -> str | None:
        formula = _UNCALCULATED.search(self._xml(sheet))
        return formula[1].decode() if formula else None

    def close(self) -> None:
        self._book.close()

    @staticmethod
    def _number_format(cell: ReadOnlyCell) -> str:
        with suppress(IndexError):  # Some programs write a style's number and not the style.
            return cell.number_format
        return ""

    def _xml(self, sheet: str) -> bytes:
        with self._book[sheet]._get_source() as xml:
            return bytes(xml.read())


class _Xls:
    def __init__(self, path: Path) -> None:
        self._book = xlrd.open_workbook(str(path), io.StringIO(), formatting_info=True, ragged_rows=True)
        self.sheets = {sheet.name: not sheet.visibility for sheet in self._book.sheets()}
        formats = {key: each.format_str or "" for key, each in self._book.format_map.items()}
        self._formats = [formats.get(style.format_key, "") for style in self._book.xf_list]

    def rows(self, sheet: str) -> Iterator[tuple[int, list[Cell]]]:
        for number, row in enumerate(self._book.sheet_by_name(sheet).get_rows(), start=1):
            cells = enumerate(row, start=1)
            yield number, [Cell(at, self._value(cell), self._formats[cell.xf_index or 0]) for at, cell in cells]

    def merges(self, sheet: str) -> list[Merge]:
        ranges = self._book.sheet_by_name(sheet).merged_cells
        return [Merge(left + 1, top + 1, bottom) for top, bottom, left, _ in ranges]

    def uncalculated(self, sheet: str) -> str | None:
        return None

    def close(self) -> None:
        self._book.release_resources()

    def _value(self, cell: Any) -> object:
        match cell.ctype:
            case xlrd.XL_CELL_DATE:
                moment = xlrd.xldate_as_datetime(cell.value, self._book.datemode)
                return moment.time() if cell.value < 1 else moment
            case xlrd.XL_CELL_BOOLEAN:
                return bool(cell.value)
            case xlrd.XL_CELL_ERROR:
                return xlrd.error_text_from_code[cell.value]
        return None if cell.value == "" else cell.value
