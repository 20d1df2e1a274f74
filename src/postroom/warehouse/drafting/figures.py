"""The measures that a table's columns give, each according to its role."""

from dataclasses import replace

from postroom.warehouse.drafting.headers import Header, Sense
from postroom.warehouse.drafting.meaning import Role, Strength
from postroom.warehouse.drafting.measures import GUESSED_SUM, PLAIN_MEAN, Measure, Undraftable, names_of
from postroom.warehouse.drafting.parts import in_parts
from postroom.warehouse.drafting.relations import Quotient
from postroom.warehouse.drafting.sources import Column
from postroom.warehouse.drafting.tables import Table
from postroom.warehouse.drafting.units import is_money, other_unit, stated_currencies
from postroom.warehouse.drafting.views import closing_rows, first_rows

FIGURES = (Role.SUM, Role.MEAN, Role.LEVEL, Role.ONCE)
_AVERAGES = {"avg", "average", "mean"}


def measures_of(column: Column, role: Role, table: Table) -> list[Measure]:
    if len(currencies := stated_currencies(column)) > 1 or ("%" in column.signs and column.signs[1:]):
        mixed = " and ".join(sorted(currencies | {"%"}.intersection(column.signs)))
        raise Undraftable(f"its cells are formatted in {mixed}. Give each of them a column of its own")
    label, *synonyms = names_of(column.name)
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
        keys["caveat"] = GUESSED_SUM.format(label)
    elif _may_be_stock(column, table):
        keys["caveat"] = f"The {label} of all the dates is added up, which is wrong if it is a level such as stock."
        measure.guess += ". If it is a level, as the title suggests, set `over_time: last` in place of its `caveat`"
    measures = [measure]
    if role is Role.MEAN and _has_a_total(column, table):
        total = {"sql": f"sum({column.sql})", "unit": keys["unit"]}
        measures.append(Measure(f"total {label}", table, total, column=column))
    parts = [part for each in measures for part in in_parts(each)]
    is_scaled = column.header.mentions("scaled") and is_money(column) and "per" not in column.header.words
    for part in parts if is_scaled else ():
        part.keys["unit"] = None  # It is in cents or in thousands, as its label says.
    return parts


def _may_be_stock(column: Column, table: Table) -> bool:
    """A title changes no meaning, but it can be a reason for a warning."""
    is_bare = column.header.has("count") and not column.header.has("flow")
    return is_bare and Header.of(table.source.title).has("level") and table.relations.is_snapshot


def _has_a_total(column: Column, table: Table) -> bool:
    """A duration has, and so has the price of a ticket or a parcel, where each row is one sale with no quantity."""
    if column.header.sense is Sense.GAUGE:
        return column.header.mentions("lasting")
    has_quantity = any(each.header.has("count") for each in table.relations.figures)
    is_event = table.dating and not table.is_lookup and not table.relations.is_snapshot
    return column.header.lead == ("price",) and bool(is_event) and not has_quantity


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
        keys["caveat"] = PLAIN_MEAN
    if _AVERAGES & set(header.words):
        return measure
    return replace(measure, label=f"average {measure.label}", synonyms=[measure.label, *measure.synonyms])


def _is_true_rate(column: Column, quotient: Quotient, table: Table) -> bool:
    """The average price of a product is not what a unit sold for on average."""
    is_named = column.header.sense in (Sense.RATE, Sense.PERCENT, Sense.AMOUNT_OR_RATE) or "per" in column.header.words
    is_rate = is_named or column.is_fraction or "%" in column.signs
    return is_rate and table.role(quotient.above) is table.role(quotient.below) is Role.SUM
