"""The last word on a reading: every phrase must have left its mark on the plan. One that did not was passed over."""

from postroom.language.calendar import days_in
from postroom.plans.units import is_distinct
from postroom.schemas.axes import TIMELINES, RecordAxis
from postroom.schemas.plan import (
    All,
    Along,
    Arith,
    Change,
    Field,
    Leaf,
    Measure,
    Names,
    Over,
    Scope,
    Share,
    Show,
    Test,
    Top,
    walk,
)
from postroom.schemas.query import Condition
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
    Term,
    When,
    Window,
)
from postroom.services.extract.meaning.clause import Clause, Context, Unfit
from postroom.services.extract.meaning.periods import unit_of
from postroom.services.extract.meaning.terms import counted_axis, target_of

_JOINS = (Cue("and"), Cue("comma"))


def account_for(clause: Clause, show: Show, context: Context) -> None:
    """Raises Unfit."""
    marks = _Marks(show, clause, context)
    if not all(marks.show(phrase) for each in (clause, *clause.sides()) for phrase in each.phrases):
        raise Unfit


class _Marks:
    def __init__(self, show: Show, clause: Clause, context: Context) -> None:
        self._show, self._clause, self._vocabulary = show, clause, context.vocabulary
        self._calendar = context.calendar
        self._nodes = walk(show)
        self._axes = {axis for node in self._nodes if isinstance(node, All) for axis in node.axes}
        self._leaves = [node for node in self._nodes if isinstance(node, Leaf)]

    def show(self, phrase: object) -> bool:
        match phrase:
            case Term(role="dropped") | Group(role="dropped" | "all" | "noun"):
                return True
            case Term():
                return self._has_term(phrase)
            case Named():
                return self._has_names(phrase)
            case Group():
                return self._has_group(phrase)
            case Cue():
                return self._has_cue(phrase) and self._fits_the_figures(phrase)
        return not isinstance(phrase, Hint) and self._has_step_for(phrase)

    def _has_step_for(self, phrase: object) -> bool:
        show = self._show
        is_side_by_side = len(show.columns) > 1
        match phrase:
            case When() | Earlier():
                return any(isinstance(node, Scope) and (node.period or node.drop) for node in self._nodes)
            case Rank():
                has_one_row = len(show.axes) == 1 and len(show.scope.kept(show.axes[0])) == 1
                return self._has(Top) and not has_one_row
            case Bound():
                return self._has(Test, Condition) and (phrase.term is None or self._has_term(phrase.term))
            case Against():
                return self._has(Arith, Change, Share, Test) or is_side_by_side or bool(show.axes)
            case Move():
                return self._has(Change, Along, Arith, Test) or is_side_by_side or bool(self._axes)
            case Window():
                return self._has(Along, Change)
        return True

    def _has_names(self, phrase: Named) -> bool:
        clause = self._clause
        if self._leaves_out_a_stranger(phrase):
            return False
        held = (node for node in self._nodes if isinstance(node, Names) and node.axis == phrase.axis)
        named = {value for names in held for value in names.values}
        lifts_a_filter = clause.cues("including", "also") or any(side.cues("others") for side in clause.sides())
        return named.issuperset(phrase.values) or lifts_a_filter or (not phrase.keep and bool(named))

    def _leaves_out_a_stranger(self, phrase: Named) -> bool:
        """In "York's revenue minus Bath's revenue", Bath cannot be left out of York."""
        clause = self._clause
        if phrase.keep or clause.has(Bound) or len(clause.all(Term)) < 2:
            return False
        return any(
            each.keep and each.axis == phrase.axis and each.values != phrase.values for each in clause.all(Named)
        )

    def _has(self, *kinds: type) -> bool:
        return any(isinstance(node, kinds) for node in self._nodes)

    def _has_term(self, term: Term) -> bool:
        item, vocabulary = term.item, self._vocabulary
        if (
            isinstance(item, Measure)
            and term.role != "tests"
            and not self._axes.isdisjoint(vocabulary.counted_dimensions(item))
            and not self._clause.has(Ref)
        ):
            return False  # There is one customer for each customer.
        if item in self._leaves:
            return True
        fields = {Attribute(node.table, node.field) for node in self._nodes if isinstance(node, Field | Condition)}
        if isinstance(item, Attribute):
            return item in fields or (
                not item.field and any(vocabulary.table_of(leaf) == item.table for leaf in self._leaves)
            )
        is_of_its_records = any(each.table == vocabulary.counted_table(item) for each in fields)
        return vocabulary.field_behind(item) in fields or is_of_its_records

    def _has_group(self, group: Group) -> bool:
        clause = self._clause
        if (records := RecordAxis.named(group.axis)) and records.field and not records.band:
            counts = [
                leaf
                for leaf in self._leaves
                if (leaf.aggregate == "count" if isinstance(leaf, Field) else self._vocabulary.counted_table(leaf))
            ]
            return (
                counts == self._leaves
                and not (clause.has(Rank) and clause.subjects and group not in clause.subjects)
                and self._vocabulary.gauge(Attribute(records.table, records.field)) != "money"
                and group.axis in self._axes
                and (group.role != "bare" or clause.cues("chart", "breakdown"))
            )
        period = self._show.scope.period
        if group.role == "each" and group.axis in TIMELINES and period and days_in(period) == 1:
            return False
        if group.count and group.axis in TIMELINES and not clause.has(Rank):
            return False
        if group.role == "bare" and self._is_stray(group):
            return False
        if group.role == "bare" and group.axis in TIMELINES:
            # A bare "days" is more often the unit of something that was not understood.
            at = clause.place(group)
            is_a_unit = at > 0 and isinstance(clause.phrases[at - 1], Bound)
            is_alone = not clause.has(Term, Earlier) and not clause.cues("compare")
            is_a_subject = (
                clause.has(Rank, Bound)
                or (clause.has(Move) and group.is_plural)
                or clause.cues("chart", "breakdown")
                or counted_axis(clause) == group
                or is_alone
            )
            return not is_a_unit and is_a_subject and not (group.count and not clause.has(Rank))
        return (
            group.axis in self._axes
            or group.axis == "trend"
            or any(named.axis == group.axis for named in clause.all(Named))
        )

    def _is_stray(self, group: Group) -> bool:
        """A second subject belongs to some relation that was not understood: "the city where the store is"."""
        clause = self._clause
        explained = {each.axis for each in clause.groups("by", "each", "per")} | {
            each.axis for each in clause.all(Named)
        }
        others = [each for each in clause.groups("bare", "which") if each.axis not in (*explained, group.axis)]
        if group.axis in explained or not others or counted_axis(clause) in (group, *others):
            return False
        if clause.groups("which") and clause.has(Rank) and not clause.cues("and", "comma"):
            return True
        return all(
            any(
                not isinstance(each, Group) and each not in _JOINS
                for each in clause.phrases[slice(*sorted(map(clause.place, (group, other))))]
            )
            for other in others
        )

    def _lists_records(self) -> bool:
        """ "List the orders of ..." asks for no count of them."""
        first = next(
            (
                each
                for each in self._clause.phrases
                if isinstance(each, Term | Group | Rank) or each in (Cue("count"), Cue("total"))
            ),
            None,
        )
        if not isinstance(first, Term) or self._clause.groups("by", "each", "per"):
            return False
        return isinstance(first.item, Attribute) or self._vocabulary.counted_table(first.item) is not None

    def _has_cue(self, cue: Cue) -> bool:
        clause = self._clause
        match cue.kind:
            case "whether":
                return bool(self._show.whether or self._axes) or not clause.has(Bound)
            case "own_period":
                period = self._show.scope.period
                return bool(period and (unit_of(period, self._calendar) or "").replace("fiscal", "year") == cue.sense)
            case "earns":
                return not clause.terms("by") or clause.has(Group, Rank)
            case "notable":
                return clause.cues("why")
            case "drill":
                return bool(self._axes) or clause.cues("why")
            case "running":
                return self._has(Along)
            case "list":
                return bool(self._axes) and (not self._lists_records() or any(map(RecordAxis.named, self._axes)))
            case "indefinite":
                return clause.has(Group, Rank, Bound, When) or clause.cues("count", "summary", "gauge", "chart")
        return True

    def _fits_the_figures(self, cue: Cue) -> bool:
        """A word such as "average" leaves no step if the measure already is one."""
        vocabulary = self._vocabulary
        measures = [leaf for leaf in self._leaves if isinstance(leaf, Measure)]
        match cue.kind, cue.sense:
            case "share" | "part", _:
                return self._has(Share, Arith, Change, Along) or "rate" in map(vocabulary.gauge, measures)
            case "summary", "median":
                return any(map(_is_a_median, self._nodes))
            case "summary", sense:
                return self._has(Over, Field, Arith, Along) or (
                    sense == "mean" and any(map(vocabulary.is_mean, measures))
                )
            case "in_money", _:
                return any(vocabulary.gauge(target_of(leaf)) == "money" for leaf in self._leaves)
            case "distinct", _:
                once_each = (
                    is_distinct(each, vocabulary.registry) or vocabulary.counted_table(each) for each in measures
                )
                return bool(counted_axis(self._clause)) or all(once_each)
            case "heads", _:
                return bool(measures) and all(map(vocabulary.counts_people, measures))
        return True


def _is_a_median(node: object) -> bool:
    return (isinstance(node, Over) and node.summary == "median") or (
        isinstance(node, Field) and node.aggregate == "median"
    )
