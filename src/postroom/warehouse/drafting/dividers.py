"""Columns whose rows must not be added to one another: of currencies, of debit and credit, and the like."""

from enum import Enum, auto
from typing import NamedTuple

from postroom.warehouse.drafting.headers import RATES, Header, Sense
from postroom.warehouse.drafting.sources import Column, Source
from postroom.warehouse.drafting.units import is_money, names_a_currency
from postroom.warehouse.files.spellings import CURRENCY_CODES

_SIDES = (
    {"debit", "credit", "dr", "cr", "d", "c"},
    {"s", "h", "soll", "haben"},
    {"af", "bij"},
    {"in", "out", "inflow", "outflow", "incoming", "outgoing", "transfer"},
    {"income", "revenue", "expense", "expenses", "cost", "costs", "transfer", "einnahme", "ausgabe"},
    {"deposit", "withdrawal", "transfer"},
)
_SCENARIOS = {"actual", "actuals", "budget", "forecast", "plan", "target", "ist"}
_BARE = {"value", "amount", "wert", "valeur", "valor", "obs"}
_MOST_LINES = 200


class Division(Enum):
    CURRENCY = auto()
    UNIT = auto()
    SIDE = auto()
    SCENARIO = auto()
    MEASURE = auto()
    """Each row names its own figure, as under the header Metric."""
    LINE = auto()
    """The lines of an income statement, where a profit is made of the lines above it."""


class Divider(NamedTuple):
    column: Column
    division: Division


def find_dividers(source: Source) -> list[Divider]:
    labels = (each for each in source.columns if each.type == "VARCHAR" and each.filled and not each.unreadable)
    return [Divider(column, division) for column in labels if (division := _division(column, source))]


def dividing(figure: Column, dividers: list[Divider], source: Source) -> list[Divider]:
    """Those that apply to the figure."""
    sense = figure.header.sense
    applies = {
        Division.UNIT: is_bare(figure, source) or sense in (Sense.COUNT, Sense.LEVEL),
        # Figures that carry their own signs add up.
        Division.SIDE: figure.low >= 0 and sense not in (*RATES, Sense.GAUGE, Sense.LEVEL),
        Division.SCENARIO: True,
        Division.MEASURE: is_bare(figure, source),
        Division.LINE: is_bare(figure, source) or is_money(figure),
    }
    chosen = [each for each in dividers if applies.get(each.division)]
    currencies = [each for each in dividers if each.division is Division.CURRENCY]
    may_be_money = is_money(figure) or (sense is None and not figure.is_fraction and not figure.signs)
    # A sheet's sign is often just its template's, so only the header can overrule a column of currencies.
    if currencies and may_be_money and not names_a_currency(figure):
        chosen.append(max(currencies, key=lambda each: _affinity(figure, each.column, source)))
    return chosen


def is_bare(figure: Column, source: Source) -> bool:
    """Whether it has no header of its own that says what it measures."""
    return figure.name == source.options.unpivot or set(figure.header.lead) <= _BARE


def _affinity(figure: Column, currency: Column, source: Source) -> tuple[int, int]:
    """Converted Amount goes with Converted Currency. With no word in common, the nearest column does."""
    shared = set(figure.header.words) & set(currency.header.without("currency", "key"))
    return len(shared), -abs(source.columns.index(figure) - source.columns.index(currency))


def _division(column: Column, source: Source) -> Division | None:
    header = column.header
    values = {value.lower() for value in source.values(column)} if column.distinct <= _MOST_LINES else set()
    if header.has("currency") or (values and {value.upper() for value in values} <= CURRENCY_CODES):
        return Division.CURRENCY
    if column.distinct < 2:
        return None
    if values and any(values <= sides for sides in _SIDES):
        return Division.SIDE
    if "scenario" in header.words or (values and values <= _SCENARIOS):
        return Division.SCENARIO
    named = [Header.of(value) for value in values]
    is_unit = header.has("unit", "count") and any(each.has("size", "count") and not each.words[1:] for each in named)
    if is_unit or header.has("uom"):
        return Division.UNIT
    if header.has("metric") and not header.has("key"):
        return Division.MEASURE
    figures = [each for each in named if each.has("money", "either")]
    return (
        Division.LINE if len(figures) * 2 >= len(named) and any(each.mentions("result") for each in figures) else None
    )
