"""Settles which axis a "who", "where", "when" or "which one" asks for."""

from dataclasses import replace

from postroom.schemas.axes import TIMELINES, WEEKDAY, is_dimension
from postroom.schemas.plan import Change, Show, leaves_of
from postroom.services.extract.grammar.phrases import Group, Named, Rank
from postroom.services.extract.meaning.clause import Clause, Context, Doubt, Unfit
from postroom.services.extract.meaning.columns import step_in
from postroom.services.extract.meaning.grouping import is_a_record
from postroom.services.extract.vocabulary import Vocabulary

_UNSETTLED = ("who", "where", "when", "one")
_PRODUCTS = ("product", "item", "title")


def with_axes_settled(clause: Clause, show: Show, context: Context) -> Clause:
    """With an axis in place of each "who", "where", "when" and "which one"."""
    for group in clause.all(Group):
        is_which_day = group.axis == "day" and group.role == "which"
        if is_which_day and WEEKDAY in show.axes:
            clause = clause.swapped(group, replace(group, axis=WEEKDAY))
        elif group.axis in _UNSETTLED:
            clause = _settled(group, clause, show, context.vocabulary)
    return clause


def _settled(word: Group, clause: Clause, show: Show, vocabulary: Vocabulary) -> Clause:
    if said := _said_elsewhere(word, clause, vocabulary):
        subject = replace(
            said, role="which", count=said.count or word.count, is_plural=said.is_plural or word.is_plural
        )
        return clause.without(word).swapped(said, subject)
    if any(len(named.values) > 1 for named in clause.all(Named)):
        return clause.without(word)  # In "who sold more, York or Bath" the names are the rows.
    if word.axis == "when" and any(rank.end in ("first", "last") for rank in clause.all(Rank)):
        return clause.without(word).plus(Group("day", role="which"))
    if word.axis == "when":
        axes = [axis for axis in show.axes if axis in TIMELINES] or ["day", "week", "month"]
    else:
        axes = _narrowed_by_names(_candidates(word, show, vocabulary), clause, show)
    if not axes:
        raise Unfit
    clauses = [clause.swapped(word, replace(word, axis=axis, role="which")) for axis in axes]
    if len(clauses) > 1:
        labels = map(vocabulary.registry.dimension_label, axes)
        raise Doubt("By which of these should I list them?", zip(labels, clauses, strict=True))
    return clauses[0]


def _said_elsewhere(word: Group, clause: Clause, vocabulary: Vocabulary) -> Group | None:
    """The axis that the clause goes on to name, as in "who is the top customer"."""
    roles = ["bare", "which", "noun"]
    if word.role == "noun" or not clause.has(Rank):
        roles.append("by")
    groups = [group for group in clause.groups(*roles) if group.axis not in _UNSETTLED]
    if word.axis == "who":
        groups += [group for group in clause.groups("by") if vocabulary.plays(group.axis, "who")]
    return next(iter(groups), None)


def _candidates(word: Group, show: Show, vocabulary: Vocabulary) -> list[str]:
    """The likeliest axes: those of the last answer, and then those of its measures."""
    own = vocabulary.dimensions_of(leaf.name for leaf in leaves_of(show.columns))
    takes_any = word.axis == "one"
    playing = [] if takes_any else [axis for axis in own if vocabulary.plays(axis, word.axis)]
    listed = list(show.axes) if takes_any or not any(map(is_a_record, show.axes)) else []
    change = step_in(show, Change)
    compared = [names.axis for names in change.new.keep] if change else []
    sites = [axis for axis in own if vocabulary.plays(axis, "site")] if word.axis == "who" else []
    products = [axis for axis in own if vocabulary.registry.dimension_label(axis) in _PRODUCTS]
    return (
        [axis for axis in show.axes if axis in playing and not is_a_record(axis)]
        or [axis for axis in listed if is_dimension(axis)][:1]
        or compared
        or playing
        or listed[:1]
        or sites
        or (products[:1] if word.role == "noun" else [])
        or own
    )


def _narrowed_by_names(axes: list[str], clause: Clause, show: Show) -> list[str]:
    """An axis that is held to a name is not asked for. "Which hotel" is a customer, if hotels are a customer type."""
    named = {each.axis for each in clause.all(Named)}
    fixed = named | {names.axis for names in show.scope.keep if len(names.values) == 1}
    free = [axis for axis in axes if axis not in fixed] or axes
    return [axis for axis in free if any(kind.startswith(axis) for kind in named)] or free
