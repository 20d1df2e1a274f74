"""What an answer must confirm or deny: a question of yes or no."""

from dataclasses import replace

from postroom.plans.units import accrues
from postroom.schemas.plan import EVERYTHING, Along, Arith, Change, Number, Over, Show, Test
from postroom.schemas.query import Comparator, Period
from postroom.services.extract.grammar.phrases import Move, Rank, When
from postroom.services.extract.meaning import ranking
from postroom.services.extract.meaning.clause import Clause, Context, Unfit
from postroom.services.extract.meaning.columns import figure_of, is_a_selection, step_in

_ZERO = Number(0)
_OPPOSITE: dict[Comparator, Comparator] = {">": "<", "<": ">"}


def with_question(show: Show, clause: Clause, tests: list[Test], context: Context) -> Show:
    """With its question of yes or no, if it has one. A test that had no rows to pick from must be that question."""
    if tests and not _tests_rows(show, clause):
        whether: Test | None = _threshold(tests, show, clause)
    else:
        whether = _did_it_move(show, clause, context) or _is_there_any(show, clause, context)
    has_a_yes_or_no = clause.cues("whether") and not show.axes
    if clause.cues("guess") and not has_a_yes_or_no:
        raise Unfit
    return show if whether is show.whether else replace(show, whether=whether)


def _tests_rows(show: Show, clause: Clause) -> bool:
    """Whether the tests went to pick rows, which may since have been folded into one figure."""
    is_folded = step_in(show, Over) is not None or isinstance(show.columns[0], Arith)
    return bool(show.axes) or (is_folded and bool(clause.subjects))


def _threshold(tests: list[Test], show: Show, clause: Clause) -> Test:
    """As in "was revenue over 500?"."""
    test, is_asked = tests[0], clause.cues("whether")
    tests_for_presence = test.right == _ZERO and test.comparator in ("=", ">")
    if tests_for_presence and not is_asked:
        raise Unfit
    if len(tests) > 1 or not (is_asked or show.whether):
        raise Unfit('A threshold needs rows to pick from. Name a dimension, as in "products with ...".')
    return test


def _did_it_move(show: Show, clause: Clause, context: Context) -> Test | None:
    """As in "did revenue rise in May?"."""
    move = clause.first(Move)
    if move is None or move.direction == "any" or not clause.cues("whether"):
        return None
    is_about_rows = clause.subjects or show.axes or isinstance(show.columns[0], Along)
    moved = None if is_about_rows else ranking.moved_figure(show)
    if moved is None:
        return None
    return Test(moved, way_of_the_change(move, show, clause, context), _ZERO)


def way_of_the_change(move: Move, show: Show, clause: Clause, context: Context) -> Comparator:
    """How the table's change compares with zero, if the clause is right about the move."""
    way = ranking.way_of(move, show, context)
    return _OPPOSITE[way] if _names_the_earlier_first(show, clause, context) else way


def _names_the_earlier_first(show: Show, clause: Clause, context: Context) -> bool:
    """A change always runs to the later period, so "was May higher than June" asks whether June fell."""
    change, first = show.columns[0], _first_period(clause, context)
    if not (clause.against("vs") and isinstance(change, Change) and change.new == EVERYTHING):
        return False
    earlier, later = change.old.period, show.scope.period
    if not (first and earlier and later):
        return False
    return first.start == earlier.start and first.start != later.start


def _first_period(clause: Clause, context: Context) -> Period | None:
    if spans := [span for when in clause.all(When) for span in when.spans]:
        return spans[0].period
    return context.last[0].scope.period if context.last else None


def _is_there_any(show: Show, clause: Clause, context: Context) -> Test | None:
    """As in "were there any refunds?" and, of rows, "did any store sell over 500?"."""
    column = show.columns[0]
    is_one_amount = not show.axes and not isinstance(column, Change)
    if clause.cues("any") and is_one_amount and accrues(column, context.vocabulary.registry):
        return Test(column, ">", _ZERO)
    asks_about_rows = clause.cues("whether") and clause.subjects and not clause.has(Rank)
    if asks_about_rows and show.rows and is_a_selection(show):
        return Test(Over("count", show.rows, figure_of(column)), ">", _ZERO)
    return None
