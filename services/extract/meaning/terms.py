"""Turns terms into figures: which measure or field each is, how it is summed up, and the arithmetic on it."""

from dataclasses import dataclass, replace
from typing import cast

from postroom.schemas.axes import CYCLES, TIMELINES, Aggregate, RecordAxis, is_dimension
from postroom.schemas.plan import Arith, Expr, Field, Measure, Number, Operator, Show, leaves_of
from postroom.services.extract.grammar.phrases import (
    Against,
    Amount,
    Attribute,
    Bound,
    Cue,
    Group,
    Named,
    Rank,
    Ref,
    Term,
)
from postroom.services.extract.meaning.clause import MOST_CHOICES, Clause, Context, Doubt, Phrases, Unfit
from postroom.services.extract.vocabulary import Target, Vocabulary

JOINS = (Cue("and"), Cue("comma"), Cue("or"))
_SPREADS = ("mean", "median")
_SUMMARY_CUES = {
    "the average": Cue("summary", "mean"),
    "the total": Cue("total"),
    "the median": Cue("summary", "median"),
}


def target_of(leaf: Measure | Field) -> Target:
    return leaf if isinstance(leaf, Measure) else Attribute(leaf.table, leaf.field)


def first_leaf(show: Show | None) -> Measure | Field | None:
    return leaves_of(show.columns)[0] if show and show.columns else None


def is_a_noun(term: Term) -> bool:
    """Whether it names a table's records themselves."""
    return isinstance(term.item, Attribute) and not term.item.field


def tested_terms(clause: Clause) -> list[Term]:
    return [bound.term for bound in clause.all(Bound) if bound.term]


def axes_named(clause: Clause) -> set[str]:
    grouped = {group.axis for group in clause.all(Group) if group.role not in ("dropped", "all")}
    filtered = {each.axis for each in clause.all(Named)}
    return (grouped | filtered) - {"who", "where", "when", "one", "trend"}


def counted_axis(clause: Clause) -> Group | None:
    """The "stores" of "how many stores", and of "which region has the most stores"."""
    if not (clause.has(Group) and (clause.has(Rank) or clause.cues("count"))):
        return None
    for at, phrase in enumerate(clause.phrases):
        is_most = _says_the_most(clause, at)
        if phrase != Cue("count") and not is_most:
            continue
        group = next((each for each in clause.phrases[at + 1 :] if not isinstance(each, Named)), None)
        if not isinstance(group, Group) or group.role not in ("bare", "noun"):
            continue
        needs_a_plural = is_most or clause.has(Term) or clause.cues("chart")
        is_many = group.is_plural or not needs_a_plural
        if is_many and not RecordAxis.named(group.axis):
            return group
    return None


def _says_the_most(clause: Clause, at: int) -> bool:
    rank = clause.phrases[at]
    if not isinstance(rank, Rank) or rank.limit or rank.only_sorts:
        return False
    return rank.gauge in ("", "count") and any(clause.place(each) < at for each in clause.groups("which"))


def which_measure(clause: Clause, context: Context) -> Doubt:
    vocabulary, axes = context.vocabulary, axes_named(clause)
    fitting = [name for name in vocabulary.answerable if vocabulary.has_axes(Measure(name), axes)]
    offered = (fitting or vocabulary.answerable)[:MOST_CHOICES]
    ways = [(vocabulary.registry.measure_label(name), clause.plus(Term(Measure(name), True))) for name in offered]
    return Doubt("Which measure would you like?", ways, ["measure"])


@dataclass(frozen=True)
class Figures:
    """A clause's terms as figures, by what each is for."""

    shown: tuple[Expr, ...] = ()
    ranking: Expr | None = None
    spread: str = ""
    """A `mean` or a `median` that is still to be taken over rows."""


def figures(clause: Clause, last: Show | None, context: Context) -> Figures:
    reader = _FigureReader(clause, last, context)
    for phrase in _in_working_order(clause):
        reader.take(phrase)
    return Figures(tuple(reader.shown), reader.ranking, reader.spread)


class _FigureReader:
    """Reads from left to right. A summary holds for the terms after it, and arithmetic for the term before it."""

    def __init__(self, clause: Clause, last: Show | None, context: Context) -> None:
        self._clause, self._last, self._context = clause, last, context
        self.shown: list[Expr] = []
        self.ranking: Expr | None = None
        self.spread = ""
        self._summary = ""
        self._latest_role = ""
        self._is_joined = True

    def take(self, phrase: object) -> None:
        match phrase:
            case Cue("summary" | "total" | "count"):
                self._summary = self._summary_after(phrase)
            case Rank() if self.shown:
                self._summary = ""  # It belonged to the figure that is shown.
            case Term() if phrase.role != "dropped":
                self._take_term(phrase)
            case Against() if self._latest_role:
                self._take_arithmetic(phrase)
            case Cue() if phrase in JOINS:
                self._is_joined = True

    def _summary_after(self, cue: Cue) -> str:
        if cue.sense:
            return cue.sense
        is_a_plain_total = cue.kind != "count" and not self._summary
        opens_another_figure = self._is_joined and self.shown
        return "sum" if is_a_plain_total or opens_another_figure else self._summary

    def _summary_for(self, term: Term) -> str:
        """In "average revenue per order" the division is the average. A lone term's summary may stand anywhere."""
        clause = self._clause
        summaries = [cue.sense for cue in clause.all(Cue) if cue.kind == "summary"]
        is_divided = clause.against("/") and isinstance(term.item, Measure)
        if is_divided and "median" not in summaries:
            return ""
        is_alone = len(summaries) == 1 and len(clause.terms("shown", "ranks", "by")) == 1
        return summaries[0] if is_alone and summaries[0] else self._summary

    def _take_term(self, term: Term) -> None:
        figure, spread = figure_for(term, self._summary_for(term), self._clause, self._last, self._context)
        self.spread = self.spread or spread
        self._latest_role = term.role
        if term.role == "shown":
            self._show(figure)
        elif self.ranking in (None, figure):
            self.ranking, self._summary = figure, ""
        else:
            raise Unfit

    def _show(self, figure: Expr) -> None:
        if figure not in self.shown:
            self.shown = [*self.shown, figure] if self._is_joined else [_part_of(self.shown, figure, self._clause)]
        self._is_joined = False

    def _take_arithmetic(self, against: Against) -> None:
        if against.operator == "vs" or not (right := operand(against, self._context)):
            return
        if self._latest_role == "shown" and right != self.shown[-1]:
            self.shown[-1] = _worked_out(self.shown[-1], against.operator, right, self._context.vocabulary)
        elif self.ranking and right != self.ranking:
            self.ranking = _worked_out(self.ranking, against.operator, right, self._context.vocabulary)


def _worked_out(left: Expr, operator: Operator, right: Expr, vocabulary: Vocabulary) -> Expr:
    """An average "per order" is divided once, and not twice."""
    is_per_thing = (
        operator == "/" and isinstance(right, Measure | Field) and vocabulary.gauge(target_of(right)) == "count"
    )
    if not (is_per_thing and isinstance(left, Field) and left.aggregate != "sum" and left.field):
        return Arith(operator, left, right)
    if right in (vocabulary.count_of(left.table), Field("count", left.table)):
        return left
    if left.aggregate != "mean":
        raise Unfit
    return Arith("/", Field("sum", left.table, left.field), right)


def _in_working_order(clause: Clause) -> Phrases:
    """The "per litre" of "what we paid per litre of fuel" comes before the term that it divides."""
    first = clause.first(Term)
    early = [each for each in clause.against("/") if first and clause.place(each) < clause.place(first)]
    return clause.without(*early).swapped(first, first, *early).phrases if early else clause.phrases


def _part_of(shown: list[Expr], figure: Expr, clause: Clause) -> Expr:
    """Two terms with no "and" are a whole and its part: "what share of orders were late orders"."""
    if len(shown) > 1 or not clause.cues("share", "part"):
        raise Unfit
    cue = Cue("share" if clause.cues("share") else "part")
    if clause.place(cue) > clause.place(clause.terms("shown")[0]):
        raise Unfit
    return Arith("%", figure, shown[0])


def operand(against: Against, context: Context) -> Expr | None:
    """The figure on the other side, if it names one. Its scope is the concern of `sides`."""
    side = Clause(against.side.phrases)
    if amount := side.first(Amount):
        return Number(amount.value)
    terms = side.all(Term)
    if len(terms) > 1:
        raise Unfit
    return figure_for(terms[0], side.sense("summary") or "sum", side, None, context)[0] if terms else None


def figure_for(term: Term, summary: str, clause: Clause, last: Show | None, context: Context) -> tuple[Expr, str]:
    """The figure, and the summary if that is still to be taken over rows."""
    vocabulary, item = context.vocabulary, term.item
    if isinstance(item, Measure):
        return _measure(item, term, summary, clause, last, context)
    if item.field:
        return _field(item, summary, clause, last, context), ""
    is_spread = summary in _SPREADS
    is_the_average_record = is_spread and not term.is_plural and not _units(clause)
    if is_the_average_record and (fields := vocabulary.fields_of(item.table)):
        return _aggregated(summary, Attribute(item.table, fields[0].field)), ""
    count = vocabulary.count_of(item.table)
    if not count:
        raise Unfit
    if isinstance(count, Field):
        return count, summary if is_spread else ""
    return _measure(count, term, summary, clause, last, context)


def _aggregated(summary: str, field: Attribute) -> Field:
    return Field(cast(Aggregate, summary), field.table, field.field)


def _units(clause: Clause) -> list[Group]:
    """What an average is taken over: "per store", "by month"."""
    return [*clause.groups("per"), *(group for group in clause.groups("by", "each") if group.axis in TIMELINES)]


def _measure(
    measure: Measure, term: Term, summary: str, clause: Clause, last: Show | None, context: Context
) -> tuple[Expr, str]:
    """An average of a measure is of the field behind it, or over rows, or per record."""
    vocabulary, units = context.vocabulary, _units(clause)
    is_already_so = summary == "mean" and vocabulary.is_mean(measure)
    if summary not in _SPREADS or is_already_so:
        return measure, ""
    is_of_picked_rows = clause.subjects and clause.has(Rank, Bound) and term.role == "shown"
    if is_of_picked_rows:
        return measure, summary
    field = vocabulary.field_behind(measure)
    is_over_time = any(group.axis in (*TIMELINES, "trend") for group in units) and not vocabulary.is_mean(measure)
    if field and not is_over_time and (not units or _shares_its_name(measure, field, vocabulary)):
        return _aggregated(summary, field), ""
    is_of_the_last_rows = last and last.rows and clause.has(Ref) and not clause.has(Group)
    if units or is_of_the_last_rows:
        return measure, summary
    return _per_record(measure, summary, clause, context)


def _shares_its_name(measure: Measure, field: Attribute, vocabulary: Vocabulary) -> bool:
    """Whether the field goes by the measure's own name. Then "average profit per state" is of the field."""
    full_names = (each for each in vocabulary.wordings[field] if not each.is_short)
    return not set(vocabulary.wordings[measure]).isdisjoint(full_names)


def _per_record(measure: Measure, summary: str, clause: Clause, context: Context) -> tuple[Expr, str]:
    vocabulary, groups = context.vocabulary, clause.groups("by", "each", "bare")
    table = vocabulary.table_of(measure)
    count = vocabulary.count_of(table) if table else None
    adds_up = vocabulary.registry.measures[measure.name].over_time == "sum"
    is_a_count = count == measure or vocabulary.counted_table(measure)
    may_divide = summary == "mean" and adds_up and not is_a_count
    is_per_record = table in vocabulary.records or groups
    if count and may_divide and is_per_record:
        return Arith("/", measure, count), ""
    if any(group.axis in CYCLES for group in groups) or any(each.axis in CYCLES for each in clause.all(Named)):
        return measure, summary
    raise _per_what(measure, summary, clause, vocabulary)


def _per_what(measure: Measure, summary: str, clause: Clause, vocabulary: Vocabulary) -> Doubt:
    registry, groups = vocabulary.registry, clause.groups("by", "each", "bare")
    units = ("day", "week", "month") if registry.is_dated(measure.name) else ()
    ways = [(f"per {unit}", clause.plus(Group(unit, role="per"))) for unit in units]
    grouped = [group.axis for group in groups if is_dimension(group.axis)]
    for axis in grouped or vocabulary.dimensions_of([measure.name])[:3]:
        rest = clause.without(*(group for group in groups if group.axis == axis))
        ways.append((f"per {registry.dimension_label(axis)}", rest.plus(Group(axis, role="per"))))
    word = "average" if summary == "mean" else summary
    return Doubt(f"The {word} of {registry.measure_label(measure.name)} per what?", ways)


def _field(item: Attribute, summary: str, clause: Clause, last: Show | None, context: Context) -> Field:
    if summary := summary or clause.sense("summary"):
        return _aggregated(summary, item)
    if clause.cues("together"):
        return _aggregated("sum", item)
    if _is_of_single_records(item, clause, last):
        rank = clause.first(Rank)
        return _aggregated("min" if rank and rank.end == "low" else "max", item)
    before = first_leaf(last)
    if isinstance(before, Field) and before.field:
        return replace(before, table=item.table, field=item.field)
    adds_up = context.vocabulary.gauge(item) in ("money", "count", "weight", "distance")
    if adds_up and clause.cues("count", "amount"):
        return _aggregated("sum", item)
    if not clause.has(Bound) and (usual := context.vocabulary.usual_summary(item)):
        return _aggregated(usual, item)
    raise _which_summary(item, clause)


def _is_of_single_records(item: Attribute, clause: Clause, last: Show | None) -> bool:
    axes = [*(group.axis for group in clause.all(Group)), *(last.axes if last else ())]
    ranks_records = clause.has(Rank) and not clause.subjects
    return RecordAxis(item.table).name in axes or ranks_records


def _which_summary(item: Attribute, clause: Clause) -> Doubt:
    places = (clause.place(term) for term in clause.all(Term) if term.item == item)
    at = next(places, 0)
    before, after = clause.phrases[:at], clause.phrases[at:]
    ways = [(label, Clause((*before, cue, *after))) for label, cue in _SUMMARY_CUES.items()]
    return Doubt(f"Which figure for {item.field.replace('_', ' ')} would you like?", ways)
