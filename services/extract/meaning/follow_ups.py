"""What a follow-up takes from the last table, and what it leaves behind."""

from dataclasses import replace

from postroom.schemas.axes import DAY_TYPE, TIMELINES, WEEKDAY, RecordAxis
from postroom.schemas.plan import All, Along, Change, Field, Measure, Names, Over, Show, layers_of, leaves_of, walk
from postroom.services.extract.grammar.phrases import (
    Against,
    Attribute,
    Bound,
    Cue,
    Earlier,
    Group,
    Hint,
    Move,
    Named,
    Rank,
    Ref,
    Side,
    Term,
    When,
)
from postroom.services.extract.meaning import terms
from postroom.services.extract.meaning.clause import Clause
from postroom.services.extract.meaning.columns import figures_of, plain, step_in, without_steps
from postroom.services.extract.meaning.terms import Figures
from postroom.services.extract.vocabulary import Vocabulary


def unfolded(show: Show) -> tuple[Show, str]:
    """A count or a sum of some rows, as those rows and that summary. It is taken again once they are edited."""
    first = show.columns[0]
    if show.rows or not isinstance(first, Over):
        return show, ""
    if first.summary not in ("count", "sum") and not layers_of(first.rows):
        return show, ""
    columns = tuple(each.of if isinstance(each, Over) else each for each in show.columns)
    return replace(show, rows=first.rows, columns=columns), first.summary


def completed(clause: Clause, show: Show, last_summary: str, vocabulary: Vocabulary) -> Clause:
    """With the phrases that the follow-up leaves unsaid."""
    clause = _for_each_row(clause, show)
    clause = _beside_the_last_name(_all_that_moved(clause), show)
    clause = _counting_the_records(clause, show)
    clause = _as_a_part_of(clause, show, vocabulary)
    return _still_counting(clause, show) if last_summary == "count" else clause


def _for_each_row(clause: Clause, show: Show) -> Clause:
    """The words "each of them" mean the last answer's rows, even if it summed them up."""
    if not clause.cues("each_row") or clause.groups("each"):
        return clause
    if show.axes and not clause.has(Group):
        return clause
    listed = [each.axis for each in walk(show) if isinstance(each, Names) and len(each.values) > 1]
    summed = [axis for each in walk(show) if isinstance(each, All) for axis in each.axes]
    axes = [*show.axes, *listed, *summed]
    return clause.plus(Group(axes[0], role="each")) if axes else clause


def _all_that_moved(clause: Clause) -> Clause:
    """The answer to "which of them fell?" is all that did, and not the one that fell most."""
    move, which = clause.first(Move), Group("one", role="which")
    is_of_several = any(ref.is_plural for ref in clause.all(Ref)) and not clause.has(Rank)
    return (
        clause.swapped(which, replace(which, is_plural=True))
        if is_of_several and move and not move.is_comparative
        else clause
    )


def _counting_the_records(clause: Clause, show: Show) -> Clause:
    """After a list of single records, "count them" is of the records, and not of the field that was shown."""
    records = [axis for axis in map(RecordAxis.named, show.axes) if axis and not axis.field]
    if not (records and clause.cues("count")) or clause.has(Term, Hint):
        return clause
    return clause.plus(Term(Attribute(records[0].table), is_plural=True))


def _beside_the_last_name(clause: Clause, show: Show) -> Clause:
    """After York's figure, "how does Bath compare?" sets the two against each other."""
    named = clause.first(Named)
    if not (clause.cues("compare") and named and named.keep) or clause.has(Against, When, Earlier, Group):
        return clause
    both = tuple(dict.fromkeys((*named.values, *show.scope.kept(named.axis))))
    makes_a_pair = len(named.values) == 1 and len(both) == 2
    return clause.swapped(named, replace(named, values=both)) if makes_a_pair else clause


def _as_a_part_of(clause: Clause, show: Show, vocabulary: Vocabulary) -> Clause:
    """After the refunds, "what share of sales is that?" divides them by sales."""
    is_a_share_of_one_term = clause.cues("share") and clause.has(Ref) and len(clause.all(Term)) == 1
    if not is_a_share_of_one_term or clause.has(Named, Rank, Bound, Move, Against):
        return clause
    [whole], leaves = clause.all(Term), leaves_of(show.columns)
    is_another = isinstance(whole.item, Measure) and whole.item not in leaves
    is_alike = vocabulary.gauge(whole.item) == vocabulary.gauge(terms.target_of(leaves[0]))
    follows_share = Cue("share") in clause.phrases[: clause.place(whole)]
    if show.rows or not (is_another and is_alike and follows_share):
        return clause
    return clause.without(Cue("share")).swapped(whole, Against("%", Side((whole,))))


def _still_counting(clause: Clause, show: Show) -> Clause:
    """After a count of stores, "by region" counts the stores of each."""
    asks_anew = clause.has(Ref, Rank, Term) or clause.subjects
    if asks_anew or not clause.groups("by", "each"):
        return clause
    return Clause((Cue("count"), Group(show.axes[0], is_plural=True), *clause.phrases))


def extreme_instead(clause: Clause, show: Show) -> Field | None:
    """After a median, "max instead" is another summary of the field, and no ranking."""
    leaf, rank = figures_of(show)[0], clause.first(Rank)
    if not clause.cues("instead") or rank not in (Rank("high"), Rank("low")):
        return None
    says_no_more = all(each in (rank, Cue("instead"), Cue("continues")) for each in clause.phrases)
    if not says_no_more or layers_of(show.rows):
        return None
    if isinstance(leaf, Field) and leaf.field:
        return replace(leaf, aggregate="max" if rank == Rank("high") else "min")
    return None


def without_stale_steps(show: Show, clause: Clause) -> Show:
    """Without the last question's steps that this one has moved on from."""
    if _ranks_other_rows(clause, show):
        show = without_steps(show, Change, Over, Along)
    if clause.cues("share") and show.axes == (WEEKDAY,) and any(each.axis == DAY_TYPE for each in clause.all(Named)):
        show = replace(show, rows=None)  # Each Saturday is all weekend.
    if _ranks_by_earnings(clause):
        show = plain(show)
    if _asks_for_a_total(clause) and _is_averaged(show):
        show = without_steps(show, Over)
    if _asks_about_now(clause):
        show = replace(without_steps(show, Change), scope=replace(show.scope, period=None))
    return show


def _ranks_other_rows(clause: Clause, show: Show) -> bool:
    """After the change by store, "which product sold most?" is no longer about a change."""
    carries_on = clause.has(Move, Ref) or clause.cues("instead", "continues", "drives", "compare")
    has_a_new_subject = any(each.axis not in (*show.axes, "one", "who", "where") for each in clause.subjects)
    return clause.has(Rank) and has_a_new_subject and not carries_on


def _ranks_by_earnings(clause: Clause) -> bool:
    """After a share, "which store made the most?" goes by the amount itself."""
    ranks_a_subject = clause.has(Rank) and bool(clause.subjects)
    return ranks_a_subject and clause.cues("earns") and not clause.cues("share", "part")


def _asks_for_a_total(clause: Clause) -> bool:
    return clause.cues("total") and not clause.cues("summary", "share", "part")


def _asks_about_now(clause: Clause) -> bool:
    return clause.cues("current") and not clause.has(When, Move) and not clause.against("vs")


def _is_averaged(show: Show) -> bool:
    over = step_in(show, Over)
    return over is not None and over.summary in ("mean", "median")


def with_last_ranking(figures: Figures, clause: Clause, show: Show) -> Figures:
    """After revenue by store, "the orders of the top one" picks the store by revenue."""
    picks_one = any(rank.limit == 1 for rank in clause.all(Rank)) and not clause.subjects
    is_one_of_those = clause.cues("one") or picks_one
    lacks_a_ranking = figures.shown and not figures.ranking
    if is_one_of_those and lacks_a_ranking and isinstance(show.rows, All):
        return replace(figures, ranking=figures_of(show)[0])
    return figures


def spread_of_last(show: Show, clause: Clause, figures: Figures) -> str:
    """The mean or median to take of the last figure. After an average, "and per week?" is one too."""
    if figures.shown or figures.ranking:
        return ""
    said, over = clause.sense("summary"), step_in(show, Over)
    is_per_period = any(group.axis in TIMELINES for group in clause.groups("per"))
    if over and _is_averaged(show) and is_per_period:
        return said or over.summary
    return said
