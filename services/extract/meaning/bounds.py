"""Turns "over 500", "above average" and "with no sales" into tests on rows, or into conditions on single records."""

from dataclasses import replace

from postroom.language.display import RATES, is_currency
from postroom.plans.units import adds_up, unit_of
from postroom.schemas.axes import RecordAxis
from postroom.schemas.plan import (
    EVERYTHING,
    All,
    Change,
    Measure,
    Number,
    Over,
    Scope,
    Show,
    Test,
    Where,
    Within,
    layers_of,
    leaves_of,
    rewritten,
    walk,
)
from postroom.schemas.query import Condition
from postroom.services.extract.grammar.phrases import Amount, Attribute, Bound, Cue, Earlier, Move, Term
from postroom.services.extract.lattice.wordings import stems
from postroom.services.extract.meaning import periods
from postroom.services.extract.meaning.clause import Clause, Context, Doubt, Unfit
from postroom.services.extract.meaning.columns import figure_of, step_of
from postroom.services.extract.meaning.scopes import names_in
from postroom.services.extract.meaning.terms import figure_for, target_of
from postroom.services.extract.vocabulary import Vocabulary


def condition_of(bound: Bound, show: Show, clause: Clause, context: Context) -> Condition | None:
    """A bound is on single records if it names a field, or if only a field has its unit."""
    vocabulary, amount, term = context.vocabulary, bound.amount, bound.term
    if amount is None or bound.side or clause.has(Move):
        return None
    if term and isinstance(term.item, Attribute) and term.item.field:
        tests_an_average = clause.cues("summary") and clause.subjects
        if tests_an_average or not fits(amount, vocabulary.unit(term.item)):
            raise Unfit
        return _condition(term.item, bound, vocabulary)
    if amount == Amount(0) and bound.comparator == "=":
        return None
    is_bare = term is None and not clause.terms("shown") and not clause.subjects
    field = (_field_tested_before(amount, show, vocabulary) if is_bare else None) or _implied_field(
        bound, amount, show, clause, vocabulary
    )
    return _condition(field, bound, vocabulary) if field else None


def _field_tested_before(amount: Amount, show: Show, vocabulary: Vocabulary) -> Attribute | None:
    fields = (Attribute(each.table, each.field) for each in walk(show) if isinstance(each, Condition))
    return next((field for field in fields if fits(amount, vocabulary.unit(field))), None)


def _has_rows_to_test(bound: Bound, show: Show, clause: Clause) -> bool:
    has_groups = bool(show.axes) and not any(map(RecordAxis.named, show.axes))
    goes_on_from_them = has_groups and not (clause.terms("shown") or bound.term or show.scope.where)
    return bool(clause.subjects) or goes_on_from_them


def _implied_field(
    bound: Bound, amount: Amount, show: Show, clause: Clause, vocabulary: Vocabulary
) -> Attribute | None:
    """The value in "orders over 500", which is no count of orders."""
    term, leaves, has_rows = bound.term, leaves_of(show.columns), _has_rows_to_test(bound, show, clause)
    if not (term or leaves):
        return None
    item = term.item if term else target_of(leaves[0])
    if isinstance(item, Attribute) and item.field and not has_rows and fits(amount, vocabulary.unit(item)):
        return item
    is_a_count, tests_a_total = vocabulary.gauge(item) == "count", has_rows or clause.cues("whether")
    is_its_own_unit = fits(amount, vocabulary.unit(item)) if _has_a_unit(amount) else tests_a_total or not is_a_count
    names_things = bool(term and term.is_plural and term.role == "tests" and is_a_count)
    counts_records = not tests_a_total and (clause.cues("count") or names_things)
    behind = vocabulary.field_behind(item) if isinstance(item, Measure) else None
    if is_its_own_unit and not (counts_records and behind):
        return None
    if behind and fits(amount, vocabulary.unit(behind)):
        return behind
    if term and not is_a_count:
        return None
    is_of_records = _has_a_unit(amount) or _is_of_people(bound, clause) or not clause.groups("by", "each", "per")
    table = vocabulary.table_of(item)
    if table not in vocabulary.records and is_a_count and is_of_records:
        raise Unfit("A condition on single records needs their owner to open them, with `records` in the registry.")
    field = _field_by_unit(bound, amount, table, clause, vocabulary)
    return field if is_of_records or counts_records else None


def _field_by_unit(
    bound: Bound, amount: Amount, table: str | None, clause: Clause, vocabulary: Vocabulary
) -> Attribute | None:
    fields = [each for each in vocabulary.fields_of(table) if fits(amount, vocabulary.unit(each))]
    if _is_of_people(bound, clause):
        fields = [each for each in fields if vocabulary.gauge(each) == "count"]
    elif not _has_a_unit(amount):
        fields = [each for each in fields if vocabulary.gauge(each) == "money"][:1] or fields[:1]
    if len(fields) > 1 and not amount.currencies:
        shown = [replace(bound.term, role="shown")] if bound.term else []
        tests = {each.field.replace("_", " "): replace(bound, term=Term(each, role="tests")) for each in fields}
        ways = [(label, clause.swapped(bound, test, *shown)) for label, test in tests.items()]
        raise Doubt("Which figure should meet that condition?", ways)
    return next(iter(fields), None)


def _has_a_unit(amount: Amount) -> bool:
    return bool(amount.unit or amount.currencies)


def _is_of_people(bound: Bound, clause: Clause) -> bool:
    return clause.phrases[clause.place(bound) + 1 :][:1] == (Cue("people"),)


def _condition(field: Attribute, bound: Bound, vocabulary: Vocabulary) -> Condition:
    assert bound.amount
    value = (
        bound.amount.value / 100
        if vocabulary.unit(field) == "percent" and not bound.amount.unit and bound.amount.value > 1
        else bound.amount.value
    )
    return Condition(table=field.table, field=field.field, op=bound.comparator, value=value)


def with_conditions(show: Show, conditions: list[Condition]) -> Show:
    """Each takes the place of the last question's on the same field, wherever that stood."""
    fields = {(each.table, each.field) for each in conditions}
    holders = [
        each
        for each in walk(show)
        if isinstance(each, Scope) and any((old.table, old.field) in fields for old in each.where)
    ]

    def updated(scope: Scope) -> Scope:
        return replace(
            scope, where=(*(old for old in scope.where if (old.table, old.field) not in fields), *conditions)
        )

    return (
        rewritten(show, lambda node: updated(node) if node in holders else None)
        if holders
        else replace(show, scope=updated(show.scope))
    )


def fits(amount: Amount, unit: str) -> bool:
    if amount.currencies:
        return unit in amount.currencies
    if amount.unit in ("percent", "points"):
        return unit in RATES or "points" in unit
    return not amount.unit or amount.unit in stems(unit)


def test_of(bound: Bound, show: Show, clause: Clause, context: Context) -> Test:
    registry, column = context.vocabulary.registry, show.columns[0]
    side = Clause(bound.side.phrases if bound.side else ())
    term = bound.term or side.first(Term)
    before = next((layer.test for layer in layers_of(show.rows) if isinstance(layer, Where)), show.whether)
    if term:
        figure = figure_for(
            term, clause.sense("summary") if isinstance(term.item, Attribute) else "", clause, None, context
        )[0]
        figure = next(
            (each for each in show.columns if figure_of(each) == figure and (step_of(each, Over) or clause.has(Move))),
            figure,
        )
    elif before and not clause.has(Move) and not clause.terms("shown"):
        figure = before.left
    else:
        figure = column.of if isinstance(column, Change) and not clause.has(Move) else column
    if (scope := _scope_of(side, show, context)) != EVERYTHING:
        figure = Within(scope, figure)
    if bound.amount is None:
        if not show.axes:
            raise Unfit
        rows = All(tuple(each.axis for each in clause.subjects if each.axis in show.axes) or show.axes)
        return Test(
            figure,
            bound.comparator,
            Over("mean" if adds_up(figure, registry) or isinstance(figure, Over) else "overall", rows, figure),
        )
    if bound.comparator == "=" and bound.amount.value and unit_of(figure, registry) in RATES:
        raise Unfit  # It is single records that have a rate of exactly 10%.
    if isinstance(figure, Change) and (move := clause.first(Move)):
        return _moved_by(figure, move, bound, bound.amount, context)
    return Test(figure, bound.comparator, Number(_in_its_unit(bound, bound.amount, unit_of(figure, registry), clause)))


def _moved_by(change: Change, move: Move, bound: Bound, amount: Amount, context: Context) -> Test:
    """To fall by more than 10% is a change below minus 10%."""
    if move.direction not in ("up", "down") or bound.comparator[0] != ">":
        raise Unfit('Say which way, and by at least how much: "fell by more than 10%".')
    change = replace(change, relative=amount.unit == "percent")
    if not fits(amount, unit_of(change, context.vocabulary.registry)):
        raise Unfit
    if move.direction == "up":
        return Test(change, bound.comparator, Number(amount.value))
    return Test(change, "<" if bound.comparator == ">" else "<=", Number(-amount.value))


def _in_its_unit(bound: Bound, amount: Amount, unit: str, clause: Clause) -> float:
    if not fits(amount, unit):
        if amount.currencies and is_currency(unit):
            raise Unfit(f"That figure is in {unit}, and I convert no currencies.")
        own = "a count" if unit == "count" else f"in {unit}"
        raise Unfit(f"That figure is not in the unit of the condition: it is {own}.")
    if unit != "percent" or amount.unit or not amount.value:
        return amount.value
    if abs(amount.value) > 1:
        return amount.value / 100
    ways = [
        (f"{value * 100:g}%", clause.swapped(bound, replace(bound, amount=Amount(value, "percent"))))
        for value in (amount.value / 100, amount.value)
    ]
    raise Doubt(f"Which do you mean by {amount.value:g}?", ways)


def _scope_of(side: Clause, show: Show, context: Context) -> Scope:
    spans, earlier = periods.spans_of(side, context), side.first(Earlier)
    if len(spans) > 1 or (earlier and not show.scope.period):
        raise Unfit
    period = (
        periods.period_of(spans[0])
        if spans
        else periods.earlier_than(show.scope.period, earlier, context)
        if earlier and show.scope.period
        else None
    )
    return replace(names_in(side), period=period)
