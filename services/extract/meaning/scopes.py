"""Applies a clause's names, conditions and period to the plan's scope."""

from dataclasses import replace

from postroom.language.calendar import add, months_between
from postroom.language.words import plain_words
from postroom.schemas.axes import DAY_TYPE, WEEKDAY, is_dimension
from postroom.schemas.plan import EVERYTHING, Change, Names, Scope, Show, Top, layers_of, walk
from postroom.schemas.query import Period
from postroom.services.extract.grammar.phrases import Cue, Named, Span, When
from postroom.services.extract.meaning import periods
from postroom.services.extract.meaning.clause import Clause, Context, Doubt, Unfit
from postroom.services.extract.meaning.columns import step_in, with_rows, without_steps
from postroom.services.extract.meaning.last_rows import narrowed_to
from postroom.services.extract.vocabulary import Vocabulary

# Each dimension lies within those after it, so naming a new one lifts a filter on the other.
_NESTED = (
    ("sku", "product", "subcategory", "category"),
    ("sku", "product", "brand"),
    ("campaign", "brand"),
    ("store", "site", "branch", "depot", "city", "state", "country", "region", "continent"),
    ("employee", "team", "department", "division"),
    ("customer", "segment"),
)
_SHORT_FOLLOW_UP = 3  # phrases
_MOST_DAYS = 1_001


def names_in(clause: Clause) -> Scope:
    """The names that the clause keeps and drops. Two phrases may name one axis only if "and" or "or" joins them."""
    if not clause.has(Named):
        return EVERYTHING
    kept: dict[str, tuple[str, ...]] = {}
    dropped: dict[str, tuple[str, ...]] = {}
    for at, phrase in enumerate(clause.phrases):
        if not isinstance(phrase, Named):
            continue
        if joined := _joined_before(clause, at):
            _check_joined(*joined, phrase)
        elif _contradicts(phrase, kept):
            raise Unfit
        names = kept if phrase.keep else dropped
        names[phrase.axis] = _union(names.get(phrase.axis, ()), phrase.values)
    if dropped and any(set(values) & set(dropped.get(axis, ())) for axis, values in kept.items()):
        raise Unfit
    return Scope(
        keep=tuple(Names(axis, values) for axis, values in kept.items()),
        drop=tuple(Names(axis, values) for axis, values in dropped.items() if axis not in kept),
    )


def _joined_before(clause: Clause, at: int) -> tuple[Named, Cue] | None:
    """The name and the "and" or "or" that stand just before this place."""
    match clause.phrases[:at]:
        case [*_, Named() as name, Cue("and" | "or", "") as link]:
            return name, link
        case _:
            return None


def _check_joined(first: Named, link: Cue, second: Named) -> None:
    """Names of two axes are unclear side by side, unless the second is a condition, as in "and channel is web"."""
    if first.axis == second.axis or not second.keep:
        return
    if not first.keep:
        raise Unfit('It is unclear which of those names to leave out. Put "excluding" before each.')
    is_a_condition = link == Cue("and") and second.link == "is"
    if is_dimension(first.axis) and is_dimension(second.axis) and not is_a_condition:
        raise Unfit('I cannot take names of two dimensions with "and" or "or" between them. Ask about each in turn.')


def _contradicts(phrase: Named, kept: dict[str, tuple[str, ...]]) -> bool:
    return phrase.keep and phrase.axis in kept and set(phrase.values) != set(kept[phrase.axis])


def _union(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*first, *second)))


def narrow(show: Show, clause: Clause, context: Context) -> Show:
    """With the filters that the clause takes off gone, and those that it names put on."""
    show, said = _lifted(show, clause), names_in(clause)
    for names in said.keep:
        show = _keep(show, names, said, clause, context.vocabulary)
    for names in said.drop:
        show = replace(show, scope=_drop(show.scope, names, clause))
    return show


def _lifted(show: Show, clause: Clause) -> Show:
    """Without the filters that the clause takes off."""
    scope = show.scope
    is_whole = clause.cues("overall") and not clause.cues("share", "part")
    if clause.cues("unfiltered"):
        scope = replace(scope, where=())
    if clause.cues("unfiltered") or is_whole:
        scope = replace(scope, keep=(), drop=(), among=(), outside=())
    elif groups := clause.groups("all", "dropped"):
        scope = scope.without(*(group.axis for group in groups))
    lifts_the_period = clause.cues("all_dates") and scope.period is not None
    if lifts_the_period:
        scope = replace(scope, period=None)
    if lifts_the_period or clause.cues("uncompared"):
        show = without_steps(show, Change)
    return show if scope is show.scope else replace(show, scope=scope)


def _drop(scope: Scope, names: Names, clause: Clause) -> Scope:
    """Takes the names off the list of those kept or, if none would be left, leaves them out of everything."""
    kept = scope.kept(names.axis)
    if rest := tuple(value for value in kept if value not in names.values):
        return scope.narrowed(Scope(keep=(Names(names.axis, rest),)))
    if kept or clause.phrases[-1] == Cue("instead"):
        scope = scope.without(names.axis)
    return scope.narrowed(Scope(drop=(names,)))


def _keep(show: Show, names: Names, said: Scope, clause: Clause, vocabulary: Vocabulary) -> Show:
    axis, dropped = names.axis, show.scope.dropped(names.axis)
    adds = clause.cues("also", "including")
    if dropped and adds and set(names.values) <= set(dropped):
        return replace(show, scope=_let_back_in(show.scope, names))
    if dropped and _may_drop_one_more(clause, names, dropped):
        raise _too_or_alone(clause, names)
    if clause.cues("including") and not _is_narrowed_on(show, axis):
        return show  # It was never left out.
    change = step_in(show, Change)
    compared = (*change.new.kept(axis), *change.old.kept(axis)) if change else ()
    if compared:
        show = without_steps(show, Change)
    if adds:
        names = Names(axis, _union(compared or show.scope.kept(axis), names.values))
    if show.scope.keep and not clause.cues("only", "share", "part"):
        show = replace(show, scope=_without_nested(show.scope, axis, said, vocabulary))
    show = narrowed_to(show, names)
    return _without_axis(show, axis) if len(names.values) == 1 and axis in show.axes else show


def _let_back_in(scope: Scope, names: Names) -> Scope:
    rest = tuple(value for value in scope.dropped(names.axis) if value not in names.values)
    return scope.without(names.axis).narrowed(Scope(drop=(Names(names.axis, rest),) if rest else ()))


def _may_drop_one_more(clause: Clause, names: Names, dropped: tuple[str, ...]) -> bool:
    """After "excluding York", a bare "and Bath" could leave Bath out too."""
    carries_on = clause.cues("continues", "also") and not clause.cues("only", "instead")
    return carries_on and set(names.values).isdisjoint(dropped) and len(clause.phrases) <= _SHORT_FOLLOW_UP


def _too_or_alone(clause: Clause, names: Names) -> Doubt:
    [phrase] = [each for each in clause.all(Named) if each.axis == names.axis]
    ways = [
        (f"excluding {names.values[0]}", clause.swapped(phrase, replace(phrase, keep=False))),
        (f"only {names.values[0]}", clause.plus(Cue("only"))),
    ]
    return Doubt("Should I leave it out too, or show it alone?", ways)


def _is_narrowed_on(show: Show, axis: str) -> bool:
    in_a_column = any(isinstance(each, Names) and each.axis == axis for each in walk(show.columns))
    return in_a_column or bool(show.scope.kept(axis))


def _without_nested(scope: Scope, axis: str, said: Scope, vocabulary: Vocabulary) -> Scope:
    """After a region's figure, a store is asked about wherever it lies."""
    unsaid = [names.axis for names in scope.keep if not said.kept(names.axis)]
    return scope.without(*(other for other in unsaid if _are_nested(axis, other, vocabulary)))


def _are_nested(one: str, other: str, vocabulary: Vocabulary) -> bool:
    if {one, other} == {WEEKDAY, DAY_TYPE}:
        return True
    nouns = {plain_words(vocabulary.registry.dimension_label(name))[-1] for name in (one, other)}
    return len(nouns) == 2 and any(nouns <= set(chain) for chain in _NESTED)


def _without_axis(show: Show, axis: str) -> Show:
    """The rows stay picked and ordered only while some dimension is left."""
    axes = tuple(each for each in show.axes if each != axis)
    if not any(map(is_dimension, axes)):
        return with_rows(show, axes)
    layers = [
        replace(layer, per=None) if isinstance(layer, Top) and layer.per == axis else layer
        for layer in layers_of(show.rows)
    ]
    return with_rows(show, axes, layers)


def without_periods(scope: Scope, clause: Clause, context: Context) -> Scope:
    """Takes the periods that the clause leaves out off an end of the scope's, or else drops their days or months."""
    for span in (span for when in clause.all(When) if not when.keep for span in when.spans):
        for left_out in _occurrences(span, scope.period, context):
            scope = _without_period(scope, left_out, span)
    return scope


def _occurrences(span: Span, within: Period | None, context: Context) -> list[Period]:
    """With no year named, "excluding December" leaves out the December of each whole year."""
    years = periods.whole_years(within, context.calendar) if within and span.as_of else []
    if not years:
        return [periods.period_of(span)]
    return [period for year in years if (period := periods.placed_in(year, span))]


def _without_period(scope: Scope, left_out: Period, span: Span) -> Scope:
    if shorter := periods.minus(scope.period, left_out):
        return replace(scope, period=shorter)
    if span.as_of and not scope.period:
        raise Unfit("Name the year of the period to leave out.")
    if scope.period and not scope.period.start < left_out.start < scope.period.end:
        raise Unfit
    return scope.narrowed(Scope(drop=(_buckets_of(left_out),)))


def _buckets_of(period: Period) -> Names:
    if period.start.day == period.end.day == 1:
        months = months_between(period.start, period.end)
        return Names("month", tuple(add(period.start, count, "month").isoformat() for count in range(months)))
    days = min((period.end - period.start).days, _MOST_DAYS)
    return Names("day", tuple(add(period.start, count, "day").isoformat() for count in range(days)))
