"""The amounts that a free text states, in its sentences and in tables of cells separated by bars or tabs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from postroom.language.currencies import Currencies
from postroom.language.numbers import Figure, Unit, find_figures
from postroom.services.writer.check.headings import NO_HEADING, Heading, read_heading
from postroom.services.writer.check.units import unit_after
from postroom.services.writer.check.written import is_year, plain, readings, without_dates

_CELLS = re.compile(r"[|\t]")
_BRACKETED = re.compile(r"\( ?(\d[\d,.]{0,30}) ?\)")
_THOUSANDS = re.compile(r"\D*000\D*")
_WORD = re.compile(r"[^\W\d]{3}")
_FALL = re.compile(r"\b(?:decreas|declin|down|drop|f[ae]ll|loss|lost|lower|reduc|deficit|outflow|used)", re.IGNORECASE)
_RATE = re.compile(r"\b(?:rate|margin|growth|yield|ratio|volatility|change)s?\b", re.IGNORECASE)
_UNSCALED = re.compile(r"\b(?:per|shares|number|price|units|options|employees|eps|average)\b", re.IGNORECASE)
_COUNTED = re.compile(r" (?!(?:in|for|of|on|at|to|from|and|or|as|by|was|were|is|with|last|this|compared)\b)[a-z]{2}")
_NUMBERED = re.compile(
    r"(?:^[ #>]*|\b(?:section|clause|article|step|page|chapter|rule|item|table|note|version|no\.) |[#§] ?)\Z",
    re.IGNORECASE,
)
_NEARBY = 40

NO_UNIT = "none"


class Kind(NamedTuple):
    """What an amount may be quoted as."""

    unit: Unit = ""
    currencies: Currencies | None = frozenset()
    """None where the text gives no way to tell."""
    signs: str = "+"
    verbatim: bool = False
    """It may be repeated but not rounded or rescaled: a cell without the scale of its heading."""
    measured_in: str = ""
    """The unit that follows it, such as "day". `NO_UNIT` for a number that plainly has none."""


Amount = tuple[Kind, float]


class _Cell(NamedTuple):
    """One cell of a table, or one line of prose."""

    text: str
    figures: list[Figure]
    bracketed: frozenset[int]
    """The positions of the numbers that stood in brackets, which in accounts means negative."""
    words: str

    @property
    def is_numeric(self) -> bool:
        return any(not is_year(figure) for figure in self.figures) and not _WORD.search(self.words)


def amounts_in(texts: Sequence[str]) -> Iterator[Amount]:
    """A heading holds until the next one or the end of its text. One that is a text of its own holds for the next."""
    heading = NO_HEADING
    for text in filter(None, texts):
        rows = [[_read_cell(cell) for cell in _CELLS.split(line)] for line in plain(text).splitlines()]
        cells = [cell for row in rows for cell in row]
        whole = read_heading(" ; ".join([cell.words for cell in cells]))
        stated = whole.currencies
        used = stated.union(
            *(each.currencies for cell in cells for each in cell.figures if not each.currencies & stated)
        )
        stated, used = stated or heading.currencies, used or heading.currencies
        # A scale given only in a note under the table still applies to it.
        lines = [row[0].words for row in rows if len(row) == 1]
        powers = {words: (whole if len(cells) == 1 else read_heading(words)).powers for words in lines}
        heading = Heading(heading.powers or next(filter(None, powers.values()), frozenset()), stated)
        for is_table, block in groupby(rows, key=lambda row: len(row) > 1):
            if is_table:
                yield from _table_amounts(list(block), heading._replace(currencies=used))
                continue
            for (line,) in block:
                heading = Heading(powers[line.words] or heading.powers, stated)
                yield from _prose_amounts(line, heading, used)
        if any(not is_year(figure) for cell in cells for figure in cell.figures):
            heading = NO_HEADING


def _read_cell(text: str) -> _Cell:
    bracketed = {found.end() - 1 for found in _BRACKETED.finditer(text)}
    # Blanking the brackets joins "$(5.1) million" into one figure, and keeps every position.
    text = _BRACKETED.sub(lambda found: found[1].rjust(len(found[0])), text) if bracketed else text
    found = [figure for figure in find_figures(text) if not _THOUSANDS.fullmatch(figure.text)]
    edges = [0, *(edge for figure in found for edge in (figure.start, figure.end)), len(text)]
    words = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    negative = (
        figure.start
        for figure in found
        if text[figure.start - 1 : figure.start] == "(" or not bracketed.isdisjoint(range(figure.start, figure.end))
    )
    return _Cell(text, without_dates(text, found), frozenset(negative), words)


def _signs(cell: _Cell, figure: Figure, label: str) -> str:
    if figure.sign:
        return figure.sign
    return "+-" if figure.start in cell.bracketed or _FALL.search(label) else "+"


def _prose_amounts(line: _Cell, heading: Heading, used: Currencies) -> Iterator[Amount]:
    for meanings in readings(line.text, line.figures):
        for figure in meanings:
            signs = _signs(line, figure, line.text[max(0, figure.start - _NEARBY) : figure.end + _NEARBY // 2])
            if is_year(figure):
                yield Kind(verbatim=True), figure.amount
                continue
            counts_things = _COUNTED.match(line.text, figure.end)
            currencies = _narrow(figure.currencies, heading.currencies) or (
                frozenset() if counts_things else used or None
            )
            is_a_label = _NUMBERED.search(line.text, max(0, figure.start - _NEARBY), figure.start)
            has_no_unit = counts_things or (is_a_label and line.text.strip() != figure.text)
            measured_in = unit_after(line.text, figure) or (NO_UNIT if has_no_unit else "")
            kind = Kind(figure.unit, currencies, signs, measured_in=measured_in)
            yield from _scaled(figure, kind, heading.powers, or_unscaled=True)
            if not (figure.unit or figure.currencies or figure.power or counts_things) and figure.amount_step < 1:
                yield Kind("percent", signs=signs), figure.amount * 100


def _table_amounts(rows: list[list[_Cell]], table: Heading) -> Iterator[Amount]:
    """A cell takes its scale and currency from its row, else its column, else the table."""
    columns: dict[int, Heading] = defaultdict(Heading)
    titles: dict[int, bool] = defaultdict(bool)
    in_body = False
    for row in rows:
        label = " ; ".join(cell.words for cell in row if not cell.is_numeric)
        own = read_heading(label)
        for cell in row:
            if not cell.is_numeric:
                yield from _prose_amounts(cell, NO_HEADING, table.currencies)
        if not any(cell.is_numeric for cell in row):
            if own.powers:
                table = table._replace(powers=own.powers if in_body else table.powers | own.powers)
                columns = defaultdict(Heading) if in_body else columns
            in_body = in_body and not own.powers
            table = table._replace(percent=table.percent or (own.percent and not own.powers))
            for index, cell in enumerate(row):
                columns[index] |= read_heading(cell.words)
                titles[index] |= bool(_UNSCALED.search(cell.words))
            continue
        in_body = True
        is_rate, unscaled = own.percent or bool(_RATE.search(label)), bool(_UNSCALED.search(label))
        falls = found[0] if (found := _FALL.search(label)) else ""
        for index, cell in enumerate(row):
            for figure in cell.figures if cell.is_numeric else ():
                columns[index] |= Heading(percent=figure.unit == "percent")
                column = columns[index]
                heading = Heading(
                    own.powers | column.powers or table.powers,
                    own.currencies or column.currencies or table.currencies,
                    is_rate or column.percent or (table.percent and not column.powers and not table.powers),
                )
                yield from _cell_amounts(figure, _signs(cell, figure, falls), heading, unscaled or titles[index])


def _cell_amounts(figure: Figure, signs: str, heading: Heading, or_unscaled: bool) -> Iterator[Amount]:
    currencies = _narrow(figure.currencies, heading.currencies) or heading.currencies or None
    yield from _scaled(figure, Kind(figure.unit, currencies, signs), heading.powers, or_unscaled)
    unmarked = not (figure.unit or figure.currencies or figure.power)
    if figure.unit == "percent" or (unmarked and heading.percent):
        # A column of changes writes points with a percent sign.
        yield Kind("percent", signs=signs), figure.amount
        yield Kind("points", signs=signs), figure.amount
    if unmarked and not heading.powers and figure.amount < 1:
        yield Kind("percent", signs=signs), figure.amount * 100
    if unmarked and figure.amount_step < 1:
        yield Kind("times", signs=signs), figure.amount


def _scaled(figure: Figure, kind: Kind, powers: frozenset[int], or_unscaled: bool) -> Iterator[Amount]:
    if figure.unit or figure.power or not powers:
        yield kind, abs(figure.value)
        return
    yield kind._replace(verbatim=not or_unscaled), figure.amount
    for power in powers:
        yield kind, figure.amount * 10.0**power


def _narrow(own: Currencies, stated: Currencies) -> Currencies:
    return own & stated or own
