"""The measures that a table's columns give, each according to its role."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from postroom.warehouse.drafting.headers import Header, Sense, is_acronym, plural
from postroom.warehouse.drafting.meaning import Role, Strength
from postroom.warehouse.drafting.relations import RATES, Quotient
from postroom.warehouse.drafting.sources import Column
from postroom.warehouse.drafting.tables import Table
from postroom.warehouse.drafting.units import (
    Divider,
    currency_of,
    dividers_of,
    is_money,
    other_unit,
    stated_currencies,
    without_currency,
)
from postroom.warehouse.drafting.views import View, closing_rows, first_rows
from postroom.warehouse.files.spellings import literal

FIGURES = (Role.SUM, Role.MEAN, Role.LEVEL, Role.ONCE)
_AVERAGES = {"avg", "average", "mean"}
_MOST_PARTS = 60
_SHORT_REMARK = 2
_ABBREVIATIONS = {"conv": "conversion", "impr": "impressions", "amt": "amount", "avg": "average", "num": "number"}
_GUESSED_SUM = "It is a guess that the rows of {} can be added up."
_PLAIN_MEAN = "This is a plain average of the rows, in which each counts alike, however large or small."


class Undraftable(Exception):
    """Why no measure can be made of a column."""


@dataclass
class Measure:
    label: str
    table: Table
    keys: dict[str, Any]
    """The registry's, but for the label, the synonyms and the table."""
    synonyms: list[str] = field(default_factory=list)
    view: View | None = None
    """The rows that it reads, if not all of the table's."""
    column: Column | None = None
    cell: str = ""
    """One row's figure, in the measure's unit."""
    guess: str = ""
    parted_by: tuple[Column, ...] = ()
    """Set if it covers only the rows of one currency, unit or side."""


def measures_of(column: Column, role: Role, table: Table) -> list[Measure]:
    if len(currencies := stated_currencies(column)) > 1 or ("%" in column.signs and column.signs[1:]):
        mixed = " and ".join(sorted(currencies | {"%"}.intersection(column.signs)))
        raise Undraftable(f"its cells are formatted in {mixed}. Give each of them a column of its own")
    label, *synonyms = _names(column.name)
    keys = {"sql": f"sum({column.sql})", "unit": next(iter(currencies), None) or other_unit(column)}
    keys["better"] = "lower" if column.header.mentions("bad") else None
    measure = Measure(label, table, keys, synonyms, column=column, cell=column.sql)
    verdict = table.verdicts[column]
    measure.guess = f"{role.value}, since {verdict.because}"
    if role is Role.MEAN:
        measure = _averaged(measure, column)
    elif role is Role.LEVEL:
        keys["over_time"] = "first" if column.header.has("opening") else "last"
        measure.view = closing_rows(table, column) if column in table.relations.ledgers else None
    elif role is Role.ONCE:
        measure.view = first_rows(table, table.relations.repetitions[column].key, column)
    elif column.header.sense is Sense.PEOPLE:
        keys["caveat"] = f"The rows of {label} are added up, so someone who is in several of them counts in each."
    elif verdict.strength is Strength.NONE:
        keys["caveat"] = _GUESSED_SUM.format(label)
    elif _may_be_stock(column, table):
        keys["caveat"] = f"The {label} of all the dates is added up, which is wrong if it is a level such as stock."
        measure.guess += ". If it is a level, as the title suggests, set `over_time: last` in place of its `caveat`"
    measures = [measure]
    if role is Role.MEAN and _is_a_whole_price(column, table):
        measures.append(
            Measure(f"total {label}", table, {"sql": f"sum({column.sql})", "unit": keys["unit"]}, column=column)
        )
    return [part for each in measures for part in _divided(each, dividers_of(column, table.source))]


def _names(text: str) -> list[str]:
    """The label, then synonyms. A short remark in brackets may be a unit, as in Sales (thousands), and stays."""
    header = Header.of(text)
    label = without_currency(header.lead if len(header.words) - len(header.lead) > _SHORT_REMARK else header.words)
    in_full = tuple(_ABBREVIATIONS.get(word, word) for word in label)
    slashed = tuple("/" if word == "per" and "/" in text else word for word in label)
    names = dict.fromkeys(
        " ".join(each) or "amount" for each in (label, header.words, without_currency(header.lead), in_full, slashed)
    )
    return [" ".join(word.upper() if is_acronym(word, text) else word for word in label) or "amount", *list(names)[1:]]


def _may_be_stock(column: Column, table: Table) -> bool:
    """A title changes no meaning, but it can be a reason for a warning."""
    is_bare = column.header.has("count") and not column.header.has("flow")
    return is_bare and Header.of(table.source.title).has("level") and table.relations.is_snapshot


def _is_a_whole_price(column: Column, table: Table) -> bool:
    """That of a ticket or a parcel: each row is one sale, with no quantity."""
    has_quantity = any(each.header.has("count") for each in table.relations.figures)
    is_event = table.dating and not table.is_lookup and not table.relations.is_snapshot
    return (
        column.header.classes == ("price",)
        and column.header.words[0] == "price"
        and bool(is_event)
        and not has_quantity
    )


def counts_of(table: Table) -> Iterator[Measure]:
    """Of the things that its ids name, and of its rows."""
    counted = {tuple((table.subject or "").split()), table.row_key and table.row_key.header.subject}
    for column in [*table.columns(Role.KEY), *table.columns(Role.LABEL)]:
        header = column.header
        is_id = header.subject != header.words and (table.role(column) is Role.KEY or header.has("name"))
        is_countable = header.has("thing", "event") or header.words[-1:] == ("id",)
        is_first = header.subject not in counted and not header.has("line")
        if is_id and is_countable and header.subject and is_first:
            counted.add(header.subject)
            yield _distinct(column, table)
    if (key := table.parent_key) and not key.header.subject and table.titled:
        things = plural(table.titled)
        yield Measure(f"number of {things}", table, {"sql": f"count(distinct {key.sql})"}, [things])
    keys, others = {"sql": "count(*)"}, [] if table.is_lookup else ["rows", "records", "transactions", "entries"]
    if table.subject:
        yield Measure(plural(table.subject), table, keys, others)
    elif table.noun == table.titled:
        # Only the title says what a row is, and "payments came to 12" would pass for an amount.
        yield Measure(f"number of {plural(table.noun)}", table, keys, [plural(table.noun), *others])
    else:
        yield Measure("rows", table, keys, others)


def _distinct(column: Column, table: Table) -> Measure:
    things, keys = plural(" ".join(column.header.subject)), {"sql": f"count(distinct {column.sql})"}
    if column.header.has("event"):
        return Measure(things, table, keys)
    return Measure(f"distinct {things}", table, keys, [things])


def _averaged(measure: Measure, column: Column) -> Measure:
    """A rate whose two parts are in the table is the ratio of their sums."""
    header, keys, table = column.header, measure.keys, measure.table
    quotient = table.relations.quotients.get(column)
    is_share = header.has("share", "either") and not header.has("per", "price") and not keys["unit"]
    if quotient and _is_true_rate(column, quotient, table):
        above, below, scale = quotient
        is_percent = scale == 100 or (
            scale == 1 and ("%" in column.signs or header.has("percent") or (is_share and column.is_fraction))
        )
        keys["sql"] = f"{'1000 * ' * (scale == 1000)}sum({above.sql}) / sum({below.sql})"
        inherited = None if is_money(below) else next(iter(stated_currencies(above)), None)
        keys["unit"] = "percent" if is_percent else keys["unit"] or inherited
        measure.cell += " / 100" * (scale == 100)
        return replace(measure, guess=f"the sum of {above.name} over that of {below.name}, as it is in each row")
    if "%" in column.signs or (is_share and column.is_fraction and not header.has("percent")):
        keys["unit"] = "percent"
    elif header.has("percent") and max(column.high, -column.low) > 1:
        measure.cell, keys["unit"] = f"{column.sql} / 100", "percent"
    keys["sql"] = f"avg({measure.cell})"
    if header.sense is not Sense.GAUGE:
        keys["caveat"] = _PLAIN_MEAN
    if _AVERAGES & set(header.words):
        return measure
    return replace(measure, label=f"average {measure.label}", synonyms=[measure.label, *measure.synonyms])


def _is_true_rate(column: Column, quotient: Quotient, table: Table) -> bool:
    """The average price of a product is not what a unit sold for on average."""
    is_price = (
        column.header.sense not in (Sense.RATE, Sense.PERCENT) and not column.is_fraction and "%" not in column.signs
    )
    is_price &= column.header.sense is not Sense.AMOUNT_OR_RATE and "per" not in column.header.words
    return not is_price and table.role(quotient.above) is table.role(quotient.below) is Role.SUM


def _divided(measure: Measure, dividers: list[Divider]) -> list[Measure]:
    """One measure for each currency or unit. They share a synonym, so that the asker is asked which she means."""
    assert measure.column
    source, column = measure.table.source, measure.column

    def found(*among: Divider) -> list[tuple[Any, ...]]:
        cells = ", ".join(map(_cell, among))
        return source.all(
            f"SELECT {cells} FROM {source.sql} WHERE {column.sql} NOTNULL GROUP BY ALL ORDER BY min(rowid)"
        )

    varying = []
    for divider in dividers:
        # Blanks beside a single currency, as on the further lines of an order, are in that currency.
        values = [value for (value,) in found(divider) if value]
        if values[1:]:
            varying.append(divider)
        elif values and divider.gives == "currency" and is_money(column):
            measure.keys["unit"] = currency_of(values[0])
    if not varying:
        return [measure]
    parts, by = found(*varying), " and ".join(each.column.name for each in varying)
    if len(parts) > _MOST_PARTS:
        raise Undraftable(f"it is another figure for each {by}. Write a measure with a `where` for each that you need")
    measure.guess = measure.guess and f"{measure.guess}, but apart for each {by}"
    return [_part(measure, dict(zip(varying, values, strict=True))) for values in parts]


def _part(whole: Measure, values: dict[Divider, str | None]) -> Measure:
    tests = (f"{_cell(each)} {f'= {literal(value)}' if value else 'IS NULL'}" for each, value in values.items())
    part = replace(
        whole, keys=whole.keys | {"where": " AND ".join(tests)}, parted_by=tuple(each.column for each in values)
    )
    for divider, value in values.items():
        _rename(part, divider, value)
    return part


def _cell(divider: Divider) -> str:
    return f"{'upper' if divider.gives == 'currency' else 'lower'}({divider.column.sql})"


def _rename(part: Measure, divider: Divider, value: str | None) -> None:
    bare = [part.label, *part.synonyms]
    if value is None:
        part.label, part.synonyms = f"{part.label} with no {' '.join(divider.column.header.words)}", bare
    elif divider.gives == "measure":
        header = Header.of(value)
        part.label, *part.synonyms = _names(value)
        part.keys["caveat"] = None if header.sense else _GUESSED_SUM.format(part.label)
        if part.column and (header.sense in (*RATES, Sense.GAUGE, Sense.EXTREME) or header.words[-1:] == ("margin",)):
            part.keys |= {"sql": f"avg({part.column.sql})", "unit": None, "caveat": _PLAIN_MEAN}
        elif header.sense is Sense.LEVEL and part.table.dating:
            part.keys |= {"over_time": "last"}
    elif divider.gives == "side":
        part.label, part.synonyms = f"{value} {part.label}", bare
    else:
        part.label, part.synonyms = f"{part.label} in {value}", bare
        part.keys["unit"] = value if divider.gives == "unit" else currency_of(value)
