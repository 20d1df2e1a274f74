"""A "why": the change that it asks about, what it takes for granted, and the dimensions to search."""

from collections.abc import Callable
from dataclasses import replace

from postroom.schemas.axes import is_dimension
from postroom.schemas.plan import EVERYTHING, All, Along, Change, Measure, Show, leaves_of
from postroom.services.extract.grammar.phrases import (
    Against,
    Bound,
    Cue,
    Earlier,
    Group,
    Move,
    Named,
    Rank,
    Ref,
    Term,
    When,
    Window,
)
from postroom.services.extract.meaning import last_rows, question_words, recency, yes_or_no
from postroom.services.extract.meaning.clause import Clause, Context, Doubt, Unfit
from postroom.services.extract.meaning.columns import figures_of, step_in, without_steps
from postroom.services.extract.meaning.overviews import SMALL_WORDS, lead_measure
from postroom.services.extract.meaning.pointing import point

Edit = Callable[[Show, Clause, Context], Show]

_WHY = Cue("why")
_NO_CHANGE = 'I can show where a change lies. Ask about a rise or a fall, as in "why did it drop in May?".'


def spelled_out(clause: Clause, last: Show, context: Context) -> Clause:
    """With the cue of a "why" wherever the clause asks one in other words, or carries the last one on."""
    if not (clause.cues("why", "happened", "drives") or last.explain == "why"):
        return clause
    leaves_something_out = any(not each.keep for each in clause.phrases if isinstance(each, When | Named | Ref))
    if clause.cues("why", "happened") and not clause.has(Move) and (leaves_something_out or clause.terms("dropped")):
        raise Unfit  # In "why did it drop in May", another parse has the drop as a fall.
    if clause.sense("why") == "timing" and clause.has(Named, When):
        raise Unfit  # "Is that normal for a Sunday?" asks for another comparison than the history gives.
    if clause.cues("why") and clause.phrases[0] == Cue("share"):
        raise Unfit  # "What share did York account for?" asks for no cause.
    if clause.cues("why"):
        return clause
    is_after_a_change = step_in(last, Change) is not None and not clause.has(Term)
    blames_some_rows = clause.cues("drives") and not clause.has(Rank) and (clause.has(Move) or is_after_a_change)
    carries_on = last.explain == "why" and all(map(_only_moves_it, clause.phrases))
    return clause.plus(_WHY) if clause.cues("happened") or blames_some_rows or carries_on else clause


def _only_moves_it(phrase: object) -> bool:
    """To another period, name or measure."""
    if isinstance(phrase, Cue):
        return phrase.kind in SMALL_WORDS or phrase.kind == "drill"
    return isinstance(phrase, When | Earlier | Named | Term) or (isinstance(phrase, Ref) and phrase.word == "there")


def explained(last: Show, clause: Clause, context: Context, edit: Edit) -> Show:
    """The change is read as any other is, but that it has no rows and that what is left unsaid is filled in."""
    if clause.has(Rank):
        raise Unfit(_NO_CHANGE)
    start, clause = _starting_point(last, clause, context)
    clause = _with_a_measure(_without_a_size(clause), start, context)
    named = tuple(term.item for term in clause.all(Term) if isinstance(term.item, Measure))
    if named or start.columns:
        clause = clause.without(*(group for group in clause.all(Group) if group.axis in ("where", "when")))
        clause = question_words.with_axes_settled(clause, replace(start, columns=named or start.columns), context)
    groups = clause.groups("which", "bare", "by", "each")
    if not all(is_dimension(group.axis) and group.axis not in ("trend", "who", "one") for group in groups):
        raise Unfit
    said = clause.without(*groups, Cue("whether"))
    show = edit(start, _with_a_change(said, start, context), context)
    if not isinstance(show.columns[0], Change):
        show = edit(show, Clause((_WHY, Move("any"))), context)
    change = show.columns[0]
    if show.rows or not isinstance(change, Change):
        raise Unfit(_NO_CHANGE)
    if show.scope.period and change.new == EVERYTHING:
        change, period = recency.as_far_as_the_data(change, show.scope.period, context)
        show = replace(show, scope=replace(show.scope, period=period))
    axes = tuple(dict.fromkeys(group.axis for group in groups))
    show = replace(show, columns=(change,), rows=All(axes) if axes else None, explain="why")
    if (move := clause.first(Move)) is None or move.direction == "any":
        return show
    return replace(show, premise="higher" if yes_or_no.way_of_the_change(move, show, said, context) == ">" else "lower")


def _without_a_size(clause: Clause) -> Clause:
    """The answer gives the size of the change, whatever she took it to be: "by 20%", or "why has it not grown?"."""
    move, bound = clause.first(Move), clause.first(Bound)
    if not (move and bound and bound.amount) or bound.side:
        return clause
    if bound.comparator == "=" and not bound.amount.value:
        terms = [replace(bound.term, role="shown")] if bound.term else []
        return clause.swapped(bound, *terms).swapped(move, Move("any"))
    return clause.without(bound) if clause.following(move) == bound and not bound.term else clause


def _starting_point(last: Show, clause: Clause, context: Context) -> tuple[Show, Clause]:
    """The last table without its rows, within those that she points at. After a "why", that is its driver."""
    if not last.columns:
        return last, clause
    says_no_more = not clause.has(When, Earlier, Named, Term, Move, Against) and not clause.sense("why")
    asks_again = says_no_more and (clause.cues("drill") or not clause.has(Group))
    points_there = any(ref.word == "there" for ref in clause.all(Ref))
    if last.explain == "why" and context.rows and (asks_again or points_there):
        last = last_rows.kept(replace(last, rows=All(tuple(context.rows[0]))), context.rows[:1])
    else:
        last = point(last, clause, context)
    if last.explain == "overview":
        last = _one_measure_of(last, clause)
    return without_steps(replace(last, rows=None, whether=None), Along), clause.without(*clause.all(Ref))


def _one_measure_of(overview: Show, clause: Clause) -> Show:
    """The one that she names, or else its lead, which the writer has put first."""
    named = [term.item for term in clause.all(Term)]
    column = next((each for each in overview.columns if leaves_of(each)[0] in named), overview.columns[0])
    if not isinstance(column, Change):
        return replace(overview, columns=(column,))
    return replace(overview, columns=(replace(column, new=EVERYTHING),), scope=overview.scope.narrowed(column.new))


def _with_a_measure(clause: Clause, start: Show, context: Context) -> Clause:
    """With just one, since each has drivers of its own."""
    vocabulary, shown = context.vocabulary, clause.terms("shown")
    if not (clause.has(Term) or start.columns) and (lead := lead_measure(vocabulary)):
        context.notes.append(f"No measure was named, so this goes by {vocabulary.registry.measure_label(lead.name)}.")
        return clause.plus(Term(lead))
    rivals = shown or [Term(figure) for figure in figures_of(start) if isinstance(figure, Measure)]
    if len(rivals) < 2:
        return clause
    rest = clause.without(*shown, Cue("and"), Cue("comma"))
    ways = [
        (vocabulary.registry.measure_label(each.item.name), rest.plus(each))
        for each in rivals
        if isinstance(each.item, Measure)
    ]
    raise Doubt("I explain one measure at a time. Which should it be?", ways, ["measure"], is_firm=True)


def _with_a_change(clause: Clause, start: Show, context: Context) -> Clause:
    has_two_names = any(len(named.values) == 2 for named in clause.all(Named))
    compares_names = has_two_names and (clause.cues("compare") or any(move.is_comparative for move in clause.all(Move)))
    has_a_side = clause.has(When, Earlier, Against, Window) or start.scope.period or step_in(start, Change)
    if not (has_a_side or compares_names):
        measures = [each.item.name for each in clause.all(Term) if isinstance(each.item, Measure)]
        measures = measures or [leaf.name for leaf in leaves_of(start.columns)]
        clause = clause.plus(recency.latest_whole("month", measures, context))
    only_steps_back = clause.has(Earlier) and step_in(start, Change)
    return clause if clause.has(Move) or only_steps_back else clause.plus(Move("any"))
