"""What a plan means, worked out cell by cell from the raw records, with none of the product's code.

There are no queries, frames or hops here. A place is a set of filters, and a row is one more filter for each axis.
"""

import operator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache
from itertools import product
from statistics import mean, median

from postroom.schemas.plan import All, Along, Arith, Change, Field, Measure, Number, Over, Share, Top, Where, Within
from tests.plans.company import CATEGORY_OF, FIRST_DAY, LAST_DAY, NAMES, TABLES

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = ("2023-10-01", "2023-11-01", "2023-12-01", *(f"2024-{month:02}-01" for month in range(1, 10)))
VALUES = {axis: (*names, None) for axis, names in NAMES.items()} | {"month": MONTHS, "date:weekday": WEEKDAYS}
DAYS = [FIRST_DAY + timedelta(each) for each in range((LAST_DAY - FIRST_DAY).days + 1)]
COMPARE = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le, "=": operator.eq}
SUMS = ("revenue", "profit", "refunds", "buyers", "freight", "count:sales.", "sum:sales.amount")
LOWER_IS_BETTER = ("refunds", "freight")


class Zero(float):
    """The figure of a sum that has no records."""


class Unshown(Zero):
    """A change or an average with no records behind it. It is not shown, but counts as zero."""


@dataclass(frozen=True)
class Place:
    keep: tuple = ()
    drop: tuple = ()
    start: date = date.min
    end: date = date.max
    where: tuple = ()
    row: tuple = ()

    def at(self, **names):
        return replace(self, row=tuple((dict(self.row) | names).items()))

    def leaving(self, axes):
        return replace(self, row=tuple((axis, name) for axis, name in self.row if axis not in axes))

    def allows(self, axis, name):
        is_kept = all(name in names for each, names in self.keep if each == axis)
        return is_kept and (axis, name) not in self.drop and dict(self.row).get(axis, name) == name

    def has_day(self, day):
        return self.start <= day < self.end and all(self.allows(*part) for part in _parts_of(day))


@cache
def _parts_of(day):
    return ("month", f"{day:%Y-%m}-01"), ("date:weekday", WEEKDAYS[day.weekday()])


def _months_later(first_day, count):
    year, month = divmod(int(first_day[:4]) * 12 + int(first_day[5:7]) - 1 + count, 12)
    return f"{year}-{month + 1:02}-01"


@cache
def inside(place, scope):
    place = Place(row=place.row) if scope.alone else place
    named = {names.axis for names in scope.keep}
    place = replace(
        place,
        keep=(*(each for each in place.keep if each[0] not in named), *((n.axis, n.values) for n in scope.keep)),
        drop=(
            *(each for each in place.drop if each[0] not in named),
            *((names.axis, name) for names in scope.drop for name in names.values),
        ),
        where=place.where + scope.where,
    )
    if scope.period:
        place = replace(place, start=scope.period.start, end=scope.period.end)

    def picked(rows):
        return _axes(rows)[0], tuple(name for (name,) in chosen(rows, (), replace(place, row=())) if name)

    dropped = [(axis, name) for axis, names in map(picked, scope.outside) for name in names]
    return replace(place, keep=(*place.keep, *map(picked, scope.among)), drop=(*place.drop, *dropped))


@cache
def _records(table, place):
    if place.row:
        return [each for each in _records(table, replace(place, row=())) if _is_in(each, place.row)]
    return [
        record
        for record in TABLES[table]
        if place.has_day(record["day"])
        and all(place.allows(axis, record[axis]) for axis in NAMES)
        and all(record["revenue"] and COMPARE[each.op](record["revenue"], each.value) for each in place.where)
    ]


def _is_in(record, row):
    names = record | dict(_parts_of(record["day"]))
    return all(names[axis] == name for axis, name in row)


def _aggregate(function, records, column):
    values = [record[column] for record in records if record[column] is not None]
    return function(values) if values else None


def _recorded(name, place):
    sales = _records("sales", place)
    match name:
        case "revenue" | "profit":
            return _aggregate(sum, sales, name)
        case "refunds":
            return _aggregate(sum, [each for each in sales if each["profit"] < 0], "revenue")
        case "buyers":
            return _aggregate(lambda buyers: len(set(buyers)), sales, "buyer")
        case "margin":
            return _divided(_recorded("profit", place), _recorded("revenue", place))
        case "freight":
            return _aggregate(sum, _records("parcels", place), "freight")
        case "stock":
            shelves = _records("shelves", place)
            last = _aggregate(max, shelves, "day")
            return _aggregate(sum, [each for each in shelves if each["day"] == last], "tins")
        case "count:sales.":
            return len(sales) or None
    functions = {"sum": sum, "mean": mean, "median": median, "min": min, "max": max}
    return _aggregate(functions[name.partition(":")[0]], sales, "revenue")


def _is_covered(place):
    return any(map(place.has_day, DAYS))


def _leaf(name, place):
    if name == "freight_rate":
        return _divided(_leaf("freight", place), _leaf("revenue", place))
    if (figure := _recorded(name, place)) is not None or name not in SUMS:
        return figure
    is_possible = all(names for _, names in place.keep) and all(place.allows(*each) for each in place.row)
    return Zero() if is_possible and _is_covered(place) else None


def _divided(top, bottom):
    return None if top is None or not bottom else top / bottom


def holds(left, comparator, right):
    return None if left is None or right is None else COMPARE[comparator](round(left, 9), round(right, 9))


def value(expr, place):
    figure = _counted(expr, place)
    return None if isinstance(figure, Unshown) else figure


@cache
def _counted(expr, place):
    match expr:
        case Measure() | Field():
            return _leaf(expr.name, place)
        case Number():
            return expr.value
        case Within():
            return _counted(expr.of, inside(place, expr.scope))
        case Arith():
            return _arithmetic(expr, place)
        case Change():
            new, old = (_counted(expr.of, side) for side in _sides(expr, place))
            return _change(new, old, is_relative=expr.relative and not _is_a_rate(expr.of))
        case Share():
            return _share(expr, place)
        case Over():
            return _over(expr, place.leaving(_axes(expr.rows)))
        case Along():
            return _along(expr, place)


def _arithmetic(expr, place):
    left, right = _counted(expr.left, place), _counted(expr.right, place)
    if left is None or right is None:
        return None
    figure = {"+": operator.add, "-": operator.sub, "*": operator.mul}.get(expr.operator, _divided)(left, right)
    has_no_records = isinstance(left, Zero) and (isinstance(right, Zero) or isinstance(expr.right, Number))
    return Zero() if has_no_records and figure == 0 else figure


def _is_a_rate(expr):
    if isinstance(expr, Arith):
        return expr.operator == "%"
    if isinstance(expr, Within | Along) or (isinstance(expr, Over) and expr.summary != "count"):
        return _is_a_rate(expr.of)
    return isinstance(expr, Share) or expr in (Measure("margin"), Measure("freight_rate"))


def _sides(change, place):
    """The first month of one period meets the first month of the other."""
    new, old = inside(place, change.new), inside(place, change.old)
    if (month := dict(place.row).get("month")) and date.min not in (new.start, old.start):
        lag = (new.start.year - old.start.year) * 12 + new.start.month - old.start.month
        old = old.at(month=_months_later(month, -lag))
    return new, old


def _change(new, old, *, is_relative=False):
    if new is None or old is None or (is_relative and old <= 0):
        return None
    if isinstance(new, Zero) and isinstance(old, Zero):
        return Unshown()
    return (new - old) / old if is_relative else new - old


def _share(share, place):
    whole = value(share.of, place.leaving(share.across))
    parts = [value(share.of, inside(each, share.part)) or 0 for each in _places(share.across, place)]
    if whole is None or whole <= 0 or not all(0 <= part <= whole for part in parts):
        return None
    if share.of == Measure("stock") and (sum(parts) > whole or "month" in share.across or share.part.period):
        return None
    return _divided(value(share.of, inside(place, share.part)), whole)


def _places(axes, place):
    return [place.at(**dict(zip(axes, names, strict=True))) for names in product(*(VALUES[axis] for axis in axes))]


def _is_whole_month(place):
    first_day = dict(place.row)["month"]
    start, end = date.fromisoformat(first_day), date.fromisoformat(_months_later(first_day, 1))
    return max(place.start, FIRST_DAY) <= start and end <= min(place.end, LAST_DAY + timedelta(1))


def _is_monthly_average(over):
    return over.summary in ("mean", "median") and over.rows == All(("month",))


def _over(over, place):
    if over.summary == "overall":
        return value(over.of, place)
    axes, is_an_average = _axes(over.rows), over.summary in ("mean", "median")
    keys = chosen(over.rows, (over.of,), place, with_absent=_is_monthly_average(over))
    rows = [place.at(**dict(zip(axes, key, strict=True))) for key in keys if None not in key]
    if over.summary == "count":
        return len(rows) if rows or (_is_covered(place) and all(names for _, names in place.keep)) else None
    rows = [row for row in rows if _counted(over.of, row) is not None]
    if is_an_average and "month" in axes:
        rows = list(filter(_is_whole_month, rows)) or rows
    figures = [_counted(over.of, row) for row in rows]
    if all(isinstance(each, Zero) for each in figures):
        return Unshown() if figures else None
    return {"mean": mean, "median": median, "sum": sum}[over.summary](list(map(float, figures)))


def _along(along, place):
    month = dict(place.row)["month"]
    if along.course == "running":
        so_far = [_counted(along.of, place.at(month=each)) for each in MONTHS if each <= month]
        return None if so_far[-1] is None or not _has_records(along, place) else float(sum(filter(None, so_far)))
    if along.course == "rolling":
        place = replace(place, start=_reach(along, place.start))
    window = [place.at(month=_months_later(month, -back)) for back in range(max(along.length, 2))]
    figures = [_counted(along.of, each) if _is_whole_month(each) else None for each in window]
    if along.course == "change":
        return _change(*figures)
    return None if None in figures else float(mean(map(float, figures)))


def _has_records(expr, place):
    """Whether the figure gives a table this row."""
    match expr:
        case Measure("freight_rate"):
            return any(_recorded(name, place) is not None for name in ("freight", "revenue"))
        case Measure() | Field():
            return _recorded(expr.name, place) is not None
        case Within():
            return _has_records(expr.of, inside(place, expr.scope))
        case Arith():
            return _has_records(expr.left, place) or _has_records(expr.right, place)
        case Change():
            new, old = _sides(expr, place)
            is_paired = new.row == old.row or _is_in_period(new)
            return _has_records(expr.of, new) or (is_paired and _has_records(expr.of, old))
        case Share():
            return _has_records(expr.of, inside(place, expr.part) if expr.across else place)
        case Over() if expr.summary != "overall" and dict(place.row).keys().isdisjoint(_axes(expr.rows)):
            return any(None not in key for key in chosen(expr.rows, (expr.of,), place))
        case Along():
            reach = replace(place, start=_reach(expr, place.start))
            return _is_covered(place) and any(_has_records(expr.of, each) for each in _places(["month"], reach))
    return False


def _reach(along, start):
    is_moved = along.course == "rolling" and start > date.min
    return date.fromisoformat(_months_later(str(start), 1 - along.length)) if is_moved else start


def _is_in_period(place):
    month = dict(place.row)["month"]
    return month < str(place.end) and _months_later(month, 1) > str(place.start)


def _axes(rows):
    return rows.axes if isinstance(rows, All) else _axes(rows.rows)


def _layers(rows):
    return [] if isinstance(rows, All) else [*_layers(rows.rows), rows]


def _is_a_sum(expr):
    if isinstance(expr, Arith):
        return expr.operator in "+-" and _is_a_sum(expr.left) and _is_a_sum(expr.right)
    return _is_a_sum(expr.of) if isinstance(expr, Within) else isinstance(expr, Measure | Field) and expr.name in SUMS


def _may_pass_with_nothing(test):
    if isinstance(test.right, Number):
        return _is_a_sum(test.left) and holds(0, test.comparator, test.right.value)
    return _is_a_sum(test.left) and _is_monthly_average(test.right)


def _could_have_records(expr, figures, axes, place):
    """A product can sell in any store, but only in its own category."""
    if "month" in axes:
        line = _places(["month"], place)
        return len(axes) == 1 or any(_has_records(figure, each) for figure in figures for each in line)
    while isinstance(expr, Within):
        expr, place = expr.of, inside(place, expr.scope)
    if len(axes) > 1 or dict(place.row)[axes[0]] is None:
        return False
    pairs = [pair for pair in CATEGORY_OF.items() if place.allows("product", pair[0])]
    return any(place.allows("category", category) for _, category in pairs)


@cache
def chosen(rows, columns, place, *, with_absent=False):
    """The rows' keys, in the order of the last ranking."""
    axes, layers = _axes(rows), _layers(rows)
    tests = [layer.test for layer in layers if isinstance(layer, Where)]
    figures = [*columns, *(side for test in tests for side in (test.left, test.right))]
    figures += [layer.by for layer in layers if isinstance(layer, Top) and layer.by]
    filling = columns[0] if with_absent else tests and all(map(_may_pass_with_nothing, tests)) and tests[0].left

    def is_a_row(at):
        if any(_has_records(each, at) for each in figures):
            return True
        return filling and _counted(filling, at) is not None and _could_have_records(filling, figures, axes, at)

    found = {tuple(dict(at.row)[axis] for axis in axes): at for at in _places(axes, place) if is_a_row(at)}
    for layer in layers:
        if isinstance(layer, Where):
            found = {key: at for key, at in found.items() if _passes(layer.test, at)}
        else:
            found = {key: found[key] for key in _ranked(layer, axes, found)}
    return list(found)


def _passes(test, place):
    left, right = _counted(test.left, place), _counted(test.right, place)
    return holds(left, test.comparator, right) and not (isinstance(left, Zero) and isinstance(right, Zero))


def _core(expr):
    if isinstance(expr, Arith):
        return _core(expr.left)
    return expr if isinstance(expr, Measure | Field) else _core(expr.of)


def _ranked(top, axes, found):
    is_lower_better = bool(top.by) and _core(top.by).name in LOWER_IS_BETTER
    is_descending = {"high": True, "low": False, "best": not is_lower_better, "worst": is_lower_better}[top.end]
    dates_first = sorted(range(len(axes)), key=lambda index: axes[index] != "month")
    keys = sorted(found, key=lambda key: [VALUES[axes[index]].index(key[index]) for index in dates_first])
    if top.by:
        figures = {key: value(top.by, found[key]) for key in keys}
        ranked = [key for key in keys if figures[key] is not None and not isinstance(figures[key], Zero)]
        ranked.sort(key=lambda key: round(figures[key], 9), reverse=is_descending)
        keys = ranked if top.limit else ranked + [key for key in keys if key not in ranked]
    elif is_descending:
        keys.reverse()
        keys.sort(key=lambda key: key[dates_first[0]] is None)
    groups = [keys]
    if top.per:
        groups = [[key for key in keys if key[axes.index(top.per)] == name] for name in VALUES[top.per]]
    if top.limit and len(own := [index for index, axis in enumerate(axes) if axis != top.per]) == 1:
        groups = [[key for key in group if key[own[0]] is not None] for group in groups]
    return [key for group in groups for key in group[top.skip :][: top.limit]]


def table(show):
    """Each row's figures, by its key."""
    place = inside(Place(), show.scope)
    keys = chosen(show.rows, show.columns, place) if show.rows else [()]
    places = {key: place.at(**dict(zip(show.axes, key, strict=True))) for key in keys}
    return {key: [value(column, at) for column in show.columns] for key, at in places.items()}


def verdict(show):
    place, test = inside(Place(), show.scope), show.whether
    return test and holds(value(test.left, place), test.comparator, value(test.right, place))
