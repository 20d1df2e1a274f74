"""Binds what a follow-up points at, such as "there", "those" or "the second one", to the last plan or its rows."""

from collections.abc import Sequence
from dataclasses import replace

from postroom.language.calendar import bucket, unit_of_timeline
from postroom.language.describe import value_name
from postroom.schemas.axes import TIMELINES, RecordAxis, is_dimension
from postroom.schemas.plan import Names, Show, Top, walk
from postroom.services.extract.grammar.phrases import Bound, Earlier, Group, Named, Rank, Ref, Span, When
from postroom.services.extract.meaning import last_rows
from postroom.services.extract.meaning.clause import Clause, Context, Doubt, Row, Unfit
from postroom.services.extract.meaning.columns import is_a_selection


def point(show: Show, clause: Clause, context: Context) -> Show:
    """The last plan, narrowed to the rows that the clause is about."""
    refs = clause.all(Ref)
    if _ranks_them_and_splits(show, clause):
        raise Unfit
    if not refs:
        show = _without_outgrown_names(show, clause)
    for ref in refs:
        if ref.places:
            show = _at_places(show, ref, context)
        elif ref.axis:
            show = _at_axis(show, ref, clause, context)
    if any(_is_settled(ref, show) for ref in refs):
        return show
    if is_a_selection(show):
        remembered = context.rows if context.has_all_rows else ()
        if any(not ref.keep for ref in refs):
            return last_rows.outside(show, remembered)
        if _is_about_the_rows(show, clause):
            return last_rows.kept(show, remembered) if remembered else last_rows.picked_again(show)
    return _at_there_or_then(show, clause, context)


def _ranks_them_and_splits(show: Show, clause: Clause) -> bool:
    """In "the worst of them, by product", the ranking is not of the products."""
    ranks_them = any(isinstance(clause.following(rank), Ref) for rank in clause.all(Rank))
    return ranks_them and bool(show.axes) and any(group.axis not in show.axes for group in clause.groups("by"))


def _without_outgrown_names(show: Show, clause: Clause) -> Show:
    """After a question about three names, "the bottom 3" is not of those three."""
    limit = max((rank.limit or 0 for rank in clause.all(Rank)), default=0)
    outgrown = [axis for axis in show.axes if 1 < len(show.scope.kept(axis)) <= limit]
    return replace(show, scope=show.scope.without(*outgrown))


def _is_settled(ref: Ref, show: Show) -> bool:
    """Whether it has picked its rows, and left nothing more to point at."""
    return bool(ref.places) or ref.axis not in ("", *show.axes)


def _at_there_or_then(show: Show, clause: Clause, context: Context) -> Show:
    """A "then" needs a period in the last answer, and a "there" needs one name."""
    words = ("there", "then", "it") if clause.terms("shown") else ("there", "then")
    ref = next((ref for ref in clause.all(Ref) if ref.word in words), None)
    if ref is None or ref.word == "it":
        return show
    if ref.word == "then":
        if show.scope.period or any(axis in TIMELINES for axis in show.axes):
            return show
        raise Doubt("Which period do you mean?", lacks=["period"])
    has_a_new_subject = any(group.axis not in (*show.axes, "one", "who") for group in clause.subjects)
    lists_several_names = len(context.rows) > 1 and show.axes and is_dimension(show.axes[0])
    if has_a_new_subject and lists_several_names:
        at_a_row = replace(ref, axis=show.axes[0])
        return _at_axis(show, at_a_row, clause.swapped(ref, at_a_row), context)
    if show.axes or any(isinstance(each, Names) for each in walk(show)):
        return show
    raise Doubt('Which do you mean by "there"?', lacks=["name"])


def _is_about_the_rows(show: Show, clause: Clause) -> bool:
    """Rather than about picking them in another way."""
    if any(map(_is_of_records, show.axes)) or _lets_go_of_the_rows(clause):
        return False
    if _sums_them(clause):
        return True
    points = clause.has(Ref)
    groups = [group for group in clause.all(Group) if group.role not in ("noun", "all", "dropped")]
    has_a_new_axis = any(group.axis not in (*show.axes, "one") for group in groups)
    if _picks_rows(clause):
        points_at_several = any(ref.is_plural for ref in clause.all(Ref))
        return points and (has_a_new_axis or points_at_several or bool(clause.terms("shown", "ranks")))
    if points and _asks_more_of_them(clause):
        return True
    has_a_new_measure = bool(clause.terms("shown")) and not (clause.cues("also") or clause.terms("dropped"))
    return has_a_new_axis or has_a_new_measure or clause.cues("why")


def _is_of_records(axis: str) -> bool:
    record = RecordAxis.named(axis)
    return record is not None and not record.field


def _lets_go_of_the_rows(clause: Clause) -> bool:
    replaces = clause.cues("instead") and not clause.has(Ref)
    return replaces or bool(clause.groups("dropped")) or clause.cues("all_rows")


def _sums_them(clause: Clause) -> bool:
    asks_for_their_total = clause.cues("total") and clause.has(Ref)
    return (clause.cues("together") or asks_for_their_total) and not clause.has(Rank)


def _picks_rows(clause: Clause) -> bool:
    tests_a_subject = clause.has(Bound) and bool(clause.subjects)
    return clause.has(Rank) or tests_a_subject


def _asks_more_of_them(clause: Clause) -> bool:
    """As in "how did they do in May?" or "what share is that?"."""
    compares = clause.has(When, Earlier, Bound) or bool(clause.against("vs", "%"))
    return compares or clause.cues("why", "share", "part", "count", "same_measure")


def _at_places(show: Show, ref: Ref, context: Context) -> Show:
    """As in "the second one" or "the last two"."""
    rows = context.rows
    if _are_remembered(ref.places, context):
        return _with_chosen(show, ref, [rows[place - 1 if place > 0 else place] for place in ref.places])
    if not rows and isinstance(top := show.rows, Top) and _keeps_one_place_of(top, ref):
        return last_rows.picked_again(replace(show, rows=replace(top, limit=1, skip=top.skip + ref.places[0] - 1)))
    raise Unfit(f"The last answer has {len(rows) or 'no'} rows to pick from. Name the one you mean.")


def _are_remembered(places: tuple[int, ...], context: Context) -> bool:
    """A place that is counted from the end is known only if all the rows are."""
    if not context.rows or max(map(abs, places)) > len(context.rows):
        return False
    return min(places) > 0 or context.has_all_rows


def _keeps_one_place_of(top: Top, ref: Ref) -> bool:
    place = ref.places[0]
    return ref.keep and len(ref.places) == 1 and 0 < place <= (top.limit or place)


def _with_chosen(show: Show, ref: Ref, rows: Sequence[Row]) -> Show:
    return last_rows.kept(show, rows) if ref.keep else last_rows.dropped(show, rows)


def _at_axis(show: Show, ref: Ref, clause: Clause, context: Context) -> Show:
    """As in "that store" or "those months"."""
    if ref.axis in show.axes:
        return _at_listed_names(show, ref, clause, context)
    if ref.axis in TIMELINES and (period := show.scope.period):
        whole_unit = context.calendar.around(unit_of_timeline(ref.axis), period.start)
        if ref.is_plural or period == context.calendar.around("fiscal", period.start):
            return show
        if period.end <= whole_unit.end:
            return replace(show, scope=replace(show.scope, period=whole_unit))
    is_named = any(isinstance(each, Names) and each.axis == ref.axis for each in walk(show))
    if is_named or show.scope.among:
        return show
    label = context.vocabulary.registry.dimension_label(ref.axis)
    raise Unfit(f"The last answer is not about one {label}. Name the one you mean.")


def _at_listed_names(show: Show, ref: Ref, clause: Clause, context: Context) -> Show:
    axis, registry = ref.axis, context.vocabulary.registry
    names = list(dict.fromkeys(row[axis] for row in context.rows if axis in row))
    if not ref.is_plural and len(names) > 1:
        ways = [
            (value_name(axis, name, registry), clause.swapped(ref, _phrase_for(axis, name))) for name in names if name
        ]
        raise Doubt(f"Which {registry.dimension_label(axis)} do you mean?", ways, ["name", "period"])
    knows_all_picked = is_a_selection(show) and context.has_all_rows
    if names and (knows_all_picked or not ref.is_plural):
        return _with_chosen(show, ref, [{axis: name} for name in names])
    return last_rows.picked_again(show) if is_a_selection(show) else show


def _phrase_for(axis: str, name: str) -> When | Named:
    return When((Span(bucket(axis, name)),)) if axis in TIMELINES else Named(axis, (name,))
