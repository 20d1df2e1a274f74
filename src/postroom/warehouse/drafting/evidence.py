"""The witnesses to a column's meaning: its header, its format, its values, and its relations to other columns."""

from collections.abc import Iterator

from postroom.warehouse.drafting.dividers import Division
from postroom.warehouse.drafting.headers import RATES, Sense
from postroom.warehouse.drafting.meaning import Clue, Role, Strength, weigh
from postroom.warehouse.drafting.relations import Relations
from postroom.warehouse.drafting.sources import Column
from postroom.warehouse.files.load import PERIOD

_MOST_VALUES, _PROSE_LENGTH = 50_000, 120
_TELLING_ROWS = 8
_SCALE_TOP = 10
_SERIAL, _NARROW, _WIDE = 0.01, 0.25, 0.9
"""Standard deviations, over the mean."""
_UNLIKELY, _SUSPICIOUS = 0.01, 0.3

_ADDEND = "it is a part of a total beside it"
_NEARLY_A_NUMBER, _BAND = r"\PL*\d\PL*\pL{0,3}", r"\d ?(-|–) ?\D?\d"
_FIGURES = {*Sense} - {Sense.KEY, Sense.PERIOD, Sense.POSITION}
_BY_NAME = {
    Sense.KEY: (Role.KEY, "an id"),
    Sense.PERIOD: (Role.LABEL, "a period"),
    Sense.POSITION: (Role.NONE, "a rank or a coordinate"),
    Sense.PERCENT: (Role.MEAN, "a percentage"),
    Sense.RATE: (Role.MEAN, "a rate"),
    Sense.PRICE: (Role.MEAN, "a price"),
    Sense.GAUGE: (Role.MEAN, "a score, an age or a duration"),
    Sense.EXTREME: (Role.MEAN, "a limit or an extreme"),
    Sense.MONEY: (Role.SUM, "an amount"),
    Sense.COUNT: (Role.SUM, "a count"),
    Sense.PEOPLE: (Role.SUM, "a count of people"),
}


def verdict_on(column: Column, table: Relations) -> Clue:
    of_numbers = (_header, _format, _values, _level, _snapshot, _product, _unit_cost, _repetition, _layout)
    witnesses = of_numbers if column.kind == "number" else (_text,)
    return weigh(clue for witness in witnesses for clue in witness(column, table))


def _clue(strength: Strength, because: str, *roles: Role) -> Clue:
    return Clue(strength, roles, because)


def _text(column: Column, table: Relations) -> Iterator[Clue]:
    if column.header.sense is Sense.KEY and column.header.has("key", "number", "line"):
        yield _clue(Strength.NAME, "it is named like an id", Role.KEY)
    if column.type.endswith(("]", ")")) or column.type == "BLOB":
        yield _clue(Strength.PROOF, "its cells hold no single values", Role.NONE)
    if column.header.sense in _FIGURES and column.type == "VARCHAR":
        numeric = f"regexp_full_match({column.sql}, '{_NEARLY_A_NUMBER}')"
        numeric += f" AND NOT regexp_matches({column.sql}, '{_BAND}')"
        share, example = table.source.one(f"avg(({numeric})::INT)", f"first({column.sql}) FILTER ({numeric})")
        if share > 0.5:
            yield _clue(Strength.NAME, f'it is named like a figure, but "{example:.40}" is no number', Role.NONE)
    if column.length > _PROSE_LENGTH:
        yield _clue(Strength.HINT, "it holds long texts and not names", Role.NONE)
    if column.distinct > _MOST_VALUES:
        yield _clue(Strength.HINT, f"it has over {_MOST_VALUES:,} different values", Role.NONE)
    yield _clue(Strength.NONE, "it holds text", Role.LABEL)


def _header(column: Column, table: Relations) -> Iterator[Clue]:
    sense = column.header.sense
    if sense in (Sense.KEY, Sense.PERIOD) and not column.is_whole and not column.header.has("key"):
        return  # Order and Line may be amounts.
    if sense is Sense.KEY and column.header.has("money") and not column.header.has("key", "number"):
        yield _clue(Strength.NAME, "it may be named like an id or like an amount", Role.KEY, Role.SUM)
    elif sense in (Sense.MONEY, Sense.COUNT) and _is_a_stray_fraction(column, table):
        yield _clue(Strength.NAME, "it is named like an amount, but all its values are fractions", Role.MEAN, Role.SUM)
    elif sense in _BY_NAME:
        role, what = _BY_NAME[sense]
        yield _clue(Strength.NAME, f"it is named like {what}", role)
    elif sense is Sense.PLAN:
        # A budget for each month adds up. One that stands beside each sale does not.
        yield _clue(Strength.NAME if _is_periodic(table) else Strength.HINT, "it is named like an amount", Role.SUM)
    elif sense is Sense.AMOUNT_OR_RATE:
        yield _amount_or_rate(column, table)


def _is_a_stray_fraction(column: Column, table: Relations) -> bool:
    """Where all the figures are small, as in a cloud provider's bill, that says nothing."""
    is_named_outright = column.header.words[-1] in ("amount", "total") or column.header.has("size") or column.signs
    is_stray = column.is_fraction and not is_named_outright and column not in table.addends
    return is_stray and any(each.high > 1 for each in table.figures)


def _amount_or_rate(column: Column, table: Relations) -> Clue:
    if column in table.addends:
        return _clue(Strength.NAME, _ADDEND, Role.SUM)
    if column.is_fraction:
        return _clue(Strength.NAME, "all its values are fractions", Role.MEAN)
    if column.header.mentions("usually_rate") and max(column.high, -column.low) <= 100:
        return _clue(Strength.NAME, "its values may be percentages or amounts", Role.MEAN, Role.SUM)
    is_in_range = column.low >= 0 and 0 < column.high <= 100
    [is_round] = table.source.one(f"bool_and({column.sql} % 0.5 = 0)")
    is_steady = column.distinct * 2 <= column.filled and column.distinct <= _SCALE_TOP
    if is_in_range and is_round and (is_steady or "discount" in column.header.words):
        return _clue(Strength.NAME, "its round values may be percentages or amounts", Role.MEAN, Role.SUM)
    return _clue(Strength.NAME, "it is named like an amount", Role.SUM)


def _format(column: Column, table: Relations) -> Iterator[Clue]:
    if "%" in column.signs:
        yield _clue(Strength.PROOF, "its cells are percentages", Role.MEAN)
    elif column.signs and column.header.sense is Sense.AMOUNT_OR_RATE:
        yield _clue(Strength.PROOF, "its cells are money", Role.SUM)
    elif column.signs:
        yield _clue(Strength.HINT, "its cells are money", Role.SUM)


def _values(column: Column, table: Relations) -> Iterator[Clue]:
    yield _by_default(column, table)
    if column.signs or column.header.sense is Sense.PLAN:
        return
    if column in table.addends:
        yield _clue(Strength.HINT, _ADDEND, Role.SUM)
    elif column.is_fraction:
        yield _clue(Strength.HINT, "all its values are fractions", Role.MEAN)
    elif column.is_whole and column.low >= 0 and column.high <= 1:
        yield _clue(Strength.HINT, "its ones count the rows that it marks", Role.SUM)
    elif column.is_whole and column.low >= 1900 and column.high <= 2100:
        yield _clue(Strength.HINT, "its values may be years", Role.LABEL, Role.SUM)
    elif _has_one_length(column) and column.variation < _SERIAL:
        yield _clue(Strength.HINT, "its values look like serial numbers", Role.KEY, Role.SUM)
    elif column.filled >= _TELLING_ROWS and not column.header.sense:
        yield from _spread(column, table)


def _by_default(column: Column, table: Relations) -> Clue:
    """Most columns with an unknown name are readings, scores or ratios, so a sum needs some sign of an amount."""
    if table.figures == [column]:
        return _clue(Strength.NONE, "it is the only figure", Role.SUM)
    if any(quotient.above is column for quotient in table.quotients.values()):
        return _clue(Strength.NONE, "it is the product of two other columns", Role.SUM)
    if column.low >= 0 and column.variation >= _WIDE:
        return _clue(Strength.NONE, "its values range widely, as amounts do", Role.SUM)
    return _clue(Strength.NONE, "neither its name nor its values show what it is", Role.SUM, Role.MEAN, Role.LABEL)


def _spread(column: Column, table: Relations) -> Iterator[Clue]:
    is_one_of_few = column.distinct * 4 <= column.filled and (column.distinct <= _SCALE_TOP or _has_one_length(column))
    if column.is_whole and not column.repeats and column.high - column.low < column.filled:
        yield _clue(Strength.HINT, "it numbers the rows", Role.KEY)
    elif _is_scale(column):
        # The questions of a survey share their scale.
        is_shared = sum(_is_scale(each) and each.high == column.high for each in table.figures) > 2
        because = f"its values are on a scale to {column.high:g}"
        yield _clue(Strength.HINT, because, Role.MEAN, *([] if is_shared else [Role.SUM, Role.LABEL]))
    elif table.only_rises(column):
        yield _clue(Strength.HINT, "it only ever rises, as a running total does", Role.LEVEL, Role.SUM)
    elif column.variation < _NARROW:
        roles = [Role.MEAN, Role.SUM, *([Role.LEVEL] if table.is_snapshot else [])]
        yield _clue(Strength.HINT, "its values are all much alike, as readings are", *roles)
    elif column.is_whole and is_one_of_few:
        yield _clue(Strength.HINT, "it repeats a few whole numbers, as codes do", Role.LABEL, Role.SUM, Role.MEAN)


def _has_one_length(column: Column) -> bool:
    return column.is_whole and column.low >= 1000 and len(str(int(column.low))) == len(str(int(column.high)))


def _is_scale(column: Column) -> bool:
    return column.is_whole and column.low >= 0 and 1 < column.high <= _SCALE_TOP


def _level(column: Column, table: Relations) -> Iterator[Clue]:
    sense, dating = column.header.sense, table.dating
    if column in table.ledgers:
        because = "it is a running balance" + ("" if dating else ", and the rows have no dates")
        yield _clue(Strength.PROOF, because, Role.LEVEL if dating else Role.NONE)
    elif sense is Sense.LEVEL:
        has_periods = any(each.header.sense is Sense.PERIOD for each in table.source.columns)
        if table.is_snapshot:
            yield _clue(Strength.NAME, "it is named like a level, and each thing has one row a date", Role.LEVEL)
        elif table.lists_things or not (dating or has_periods):
            yield _clue(Strength.NAME, "it is named like a level, and each thing has a single row", Role.SUM)
        else:
            because = "it is named like a level, but the rows are not one count of each thing on each date"
            yield _clue(Strength.NAME, because, Role.MEAN, *([Role.LEVEL] if dating else []), Role.SUM)


def _snapshot(column: Column, table: Relations) -> Iterator[Clue]:
    is_as_of = table.dating is not None and table.dating.parts[0].header.has("as_of")
    may_be_level = column.header.sense in (Sense.COUNT, None) and not (column.header.has("flow") or column.is_fraction)
    if is_as_of and may_be_level and table.is_snapshot:
        yield _clue(Strength.PROOF, "the rows are a snapshot of each thing on each date", Role.LEVEL)


def _product(column: Column, table: Relations) -> Iterator[Clue]:
    """Of two factors of an amount, at most one adds up."""
    if not (quotient := table.quotients.get(column)) or column.header.sense in RATES:
        return
    own, other = _countability(column), _countability(quotient.below)
    because = f"it is {quotient.above.name} over {quotient.below.name} in each row"
    if own < other or quotient.scale > 1:
        yield _clue(Strength.PROOF, because, Role.MEAN)
    elif own == other:
        yield _clue(Strength.NAME, because, Role.MEAN, Role.SUM)


def _unit_cost(column: Column, table: Relations) -> Iterator[Clue]:
    is_cost = column.header.sense is Sense.MONEY and column.header.words[-1] in ("cost", "cogs")
    if is_cost and len(column.header.without("thing")) == 1 and table.stays_below_a_price(column):
        yield _clue(Strength.NAME, "it stays below the price of one unit", Role.MEAN)


def _countability(column: Column) -> tuple[bool, ...]:
    sense = column.header.sense
    is_rate = sense in (*RATES, Sense.GAUGE) or "%" in column.signs
    is_count = sense in (Sense.COUNT, Sense.PEOPLE, Sense.LEVEL)
    return not is_rate, is_count, not column.is_fraction, not column.signs, column.is_whole


def _repetition(column: Column, table: Relations) -> Iterator[Clue]:
    """An order's total on each of its lines, or a product's cost on each of its sales."""
    sense = column.header.sense
    if sense in (*RATES, Sense.GAUGE, Sense.EXTREME, Sense.POSITION) or column.is_fraction or "%" in column.signs:
        return
    if table.source.options.unpivot or not (found := table.repetitions.get(column)) or found.chance > _SUSPICIOUS:
        return
    key, because = found.key, f"it is the same in all the rows of each {found.key.name}"
    if key.header.has("event") and key.header.sense is Sense.KEY and sense is not Sense.LEVEL:
        if found.chance < _UNLIKELY or set(column.header.words) & set(key.header.subject):
            yield _clue(Strength.PROOF, because, Role.ONCE)
        elif sense is not Sense.COUNT:
            yield _clue(Strength.PROOF, because, Role.ONCE, Role.SUM)
    elif found.chance < _UNLIKELY and not column.header.has("count") and not _is_of_each_period(column, table):
        # A subscription costs the same each month, and still adds up. What stays put beside other amounts may not.
        strength = Strength.NAME if table.has_varying_amount(key) else Strength.HINT
        yield _clue(strength, because, Role.MEAN, Role.SUM, Role.ONCE)


def _is_of_each_period(column: Column, table: Relations) -> bool:
    """A level may stand still, and the figures of a monthly report may be the same each month."""
    if column.header.sense is Sense.LEVEL:
        return table.is_snapshot
    return _is_periodic(table) and table.is_snapshot


def _is_periodic(table: Relations) -> bool:
    return table.dating is not None and table.dating.grain != "day"


def _layout(column: Column, table: Relations) -> Iterator[Clue]:
    across = table.source.options.unpivot
    lines = [each.column for each in table.dividers_of(column) if each.division in (Division.MEASURE, Division.LINE)]
    if across and column.name not in (across, PERIOD) and column.header.sense not in (Sense.KEY, Sense.PERIOD):
        yield _clue(
            Strength.LAYOUT, "it stands beside the columns of periods, and would count once for each", Role.NONE
        )
    elif lines:
        yield _clue(Strength.LAYOUT, f"{lines[0].name} names the figure of each row", Role.SUM)
