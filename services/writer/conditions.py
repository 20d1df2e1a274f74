"""The tests that rows had to pass, as words to follow their noun: "with revenue above USD 5", "where stock fell"."""

from postroom.language.display import display, listing
from postroom.plans.describe import describe_test, join
from postroom.plans.figures import Table
from postroom.plans.units import unit_of, unit_of_difference
from postroom.schemas.plan import Along, Change, Number, Test, Within
from postroom.services.writer.shapes import differ_only_in_period, tests_of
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
    if any(map(_has_own_period, tests_of(table))):
        return join(words.filters(scope), _phrase(table, words, words.when(scope)))
    return join(conditions(table, words), words.scope(scope))


def _phrase(table: Table, words: Words, when: str) -> str:
    phrases: dict[str, list[str]] = {"with": [], "where": []}
    for test in tests_of(table):
        move = _move(test, table, words)
        said = move or escape(describe_test(test, words.registry, table.frame.timeline))
        phrases["where" if move else "with"].append(join(said, "" if _has_own_period(test) else when))
    return " and ".join(f"{link} {listing(said)}" for link, said in phrases.items() if said)


def _has_own_period(test: Test) -> bool:
    return isinstance(test.left, Within) and test.left.scope.period is not None


def _move(test: Test, table: Table, words: Words) -> str | None:
    """For a change on an earlier period against a number: "revenue fell by more than 10%"."""
    match test:
        case Test(Change(of=figure, old=old, new=new, relative=relative), right=Number(value)):
            period = new.period or table.frame.scope.period
            if not (differ_only_in_period(old, new) and period and old.period and old.period.start < period.start):
                return None
            scope = words.scope(new)
        case Test(Along("change", figure), right=Number(value)):
            relative, scope = False, ""
        case _:
            return None
    if not (verb := _MOVES.get((test.comparator, (value > 0) - (value < 0)))):
        return None
    unit = unit_of(figure, words.registry)
    unit = "percent" if relative and unit != "percent" else unit_of_difference(unit)
    return join(words.name_of(figure), verb, display(abs(value), unit, exact=True) if value else "", scope)
