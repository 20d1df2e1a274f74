"""The tests that rows had to pass, as words to follow their noun: "with revenue above USD 5", "where stock fell"."""

from postroom.language.display import display, listing
from postroom.plans.describe import describe_test, join
from postroom.plans.figures import Table
from postroom.plans.units import unit_of, unit_of_difference
from postroom.schemas.plan import Along, Change, Expr, Number, Test, Within
from postroom.services.writer.shapes import differ_only_in_period, subject_of, tests_of
from postroom.services.writer.words import Words, escape

# By the comparator and the sign of the number. Others, such as "fell by less than", also take in rows that rose.
_MOVES = {
    (">", 0): "rose",
    ("<", 0): "fell",
    (">=", 0): "did not fall",
    ("<=", 0): "did not rise",
    ("=", 0): "did not change",
    (">", 1): "rose by more than",
    (">=", 1): "rose by at least",
    ("<", -1): "fell by more than",
    ("<=", -1): "fell by at least",
}


def conditions(table: Table, words: Words) -> str:
    """Empty if there are none."""
    return _phrase(table, words, "")


def conditions_in_scope(table: Table, words: Words) -> str:
    """With the table's scope. Where one test has a period of its own, each is given its period."""
    scope = table.frame.scope
    if has_own_periods(table):
        return join(words.filters(scope), _phrase(table, words, words.when(scope)))
    series = subject_of(next(iter([*table.deciders.values(), *table.columns])))
    when = words.dates(series) if series.frame.scope.period == scope.period else words.when(scope)
    return join(conditions(table, words), words.filters(scope), when)


def has_own_periods(table: Table) -> bool:
    return any(_has_own_period(test, table) for test in tests_of(table))


def _phrase(table: Table, words: Words, when: str) -> str:
    phrases: dict[str, list[str]] = {"with": [], "where": []}
    for test in tests_of(table):
        move = _move(test, table, words)
        said = move or _having_any(test, words) or escape(describe_test(test, words.registry, table.frame.timeline))
        phrases["where" if move else "with"].append(join(said, "" if _has_own_period(test, table) else when))
    return " and ".join(f"{link} {listing(said)}" for link, said in phrases.items() if said)


def _having_any(test: Test, words: Words) -> str | None:
    """Customers "with orders", and not "with orders above 0"."""
    return words.counted(test.left) if (test.comparator, test.right) == (">", Number(0)) else None


def _has_own_period(test: Test, table: Table) -> bool:
    if isinstance(test.left, Within):
        return test.left.scope.period is not None
    return _is_over_time(test.left, table) and _verb(test) is not None


def _is_over_time(expr: Expr, table: Table) -> bool:
    if not isinstance(expr, Change):
        return False
    old, period = expr.old.period, expr.new.period or table.frame.scope.period
    return bool(differ_only_in_period(expr.old, expr.new) and period and old and old.start < period.start)


def _verb(test: Test) -> str | None:
    if not isinstance(test.right, Number):
        return None
    return _MOVES.get((test.comparator, (test.right.value > 0) - (test.right.value < 0)))


def _move(test: Test, table: Table, words: Words) -> str | None:
    """For a change on an earlier period against a number: "revenue fell by more than 10%"."""
    match test:
        case Test(Change(of=figure, old=old, new=new, relative=relative), right=Number(value)) if _is_over_time(
            test.left, table
        ):
            later = words.span(new if new.period else table.frame.scope)
            scope = join(words.filters(new), later, "compared with", words.period(old))
        case Test(Along("change", figure), right=Number(value)):
            relative, scope = False, ""
        case _:
            return None
    if not (verb := _verb(test)):
        return None
    unit = unit_of(figure, words.registry)
    unit = "percent" if relative and unit != "percent" else unit_of_difference(unit)
    return join(words.name_of(figure), verb, display(abs(value), unit, exact=True) if value else "", scope)
