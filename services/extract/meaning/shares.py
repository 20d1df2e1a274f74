"""Makes the plan's figure a share, and works out which words name the part and which the whole."""

from dataclasses import dataclass, replace

from postroom.schemas.axes import TIMELINES
from postroom.schemas.plan import EVERYTHING, Arith, Change, Expr, Measure, Names, Scope, Share, Show, axes_of
from postroom.services.extract.grammar.phrases import VERB, Bound, Cue, Group, Move, Named, Rank, Ref, Term
from postroom.services.extract.meaning.clause import Clause, Context, Doubt
from postroom.services.extract.meaning.columns import figures_of, is_a_selection, step_in, with_rows, with_step
from postroom.services.extract.meaning.scopes import names_in

_VERBS = (VERB, Cue("earns"), Cue("drives"))


def share(show: Show, clause: Clause, context: Context) -> Show:
    """In "what share of A is B" the part comes after the verb. In "B's share of A" it comes first."""
    if not clause.cues("share", "part") or _is_read_elsewhere(show, clause) or _is_one_already(show, clause, context):
        return show
    if _is_of_a_condition(show, clause):
        return as_share(show, part=Scope(where=show.scope.where))
    cue = next(each for each in clause.all(Cue) if each.kind in ("share", "part"))
    wording = _Wording.around(cue, clause)
    within = wording.within(show)
    if show.rows and _is_of_a_ranking(show, wording):
        if wording.sums_the_ranked:
            return as_share(with_rows(show, ()), part=Scope(among=(show.rows,)))
        return as_share(show, within=within)
    if part := wording.part(show):
        return as_share(show, part=names_in(Clause((part,))), within=within)
    if wording.points_at_the_rows(show):
        names = tuple(each for each in show.scope.keep if each.axis == show.axes[0])
        return as_share(with_rows(show, ()), part=Scope(keep=names))
    whole = Scope(keep=tuple(Names(each.axis, each.values) for each in wording.between if each.keep))
    return as_share(show, whole, within=within)


def is_a_share_of_rows(clause: Clause) -> bool:
    """As in "what share of stores made a loss"."""
    match clause.following(Cue("share")) if clause.cues("share") else None:
        case Group(role="bare", is_plural=True):
            return clause.has(Bound, Move)
    return False


def _is_read_elsewhere(show: Show, clause: Clause) -> bool:
    """After a change, "as a percentage" is of that change."""
    if is_a_share_of_rows(clause) or clause.has(Move) or clause.against("%"):
        return True
    names_no_part = not clause.has(Named, Group, Bound, Term)
    return step_in(show, Change) is not None and (clause.has(Rank) or names_no_part)


def _is_one_already(show: Show, clause: Clause, context: Context) -> bool:
    is_the_same_share = step_in(show, Share) is not None and not clause.has(Named, Group, Bound, Rank)
    return _is_a_percentage(figures_of(show)[0], context) or is_the_same_share


def _is_a_percentage(figure: Expr, context: Context) -> bool:
    if isinstance(figure, Measure):
        return context.vocabulary.registry.measures[figure.name].unit == "percent"
    return isinstance(figure, Arith) and figure.operator == "%"


def _has_named_rows(show: Show) -> bool:
    return any(axis not in TIMELINES for axis in show.axes)


def _is_of_a_condition(show: Show, clause: Clause) -> bool:
    """As in "what share of orders were over 100"."""
    has_another_part = clause.has(Named) or _has_named_rows(show)
    return bool(show.scope.where) and (clause.has(Bound) or not has_another_part)


def _is_of_a_ranking(show: Show, wording: "_Wording") -> bool:
    """As in "the top 3 stores' share of revenue"."""
    ranks_one_axis = is_a_selection(show) and len(show.axes) == 1 and wording.clause.has(Rank)
    return ranks_one_axis and not (wording.clause.groups("which") or wording.before or wording.after)


@dataclass(frozen=True)
class _Wording:
    """Where a clause's names stand: before the word "share", between it and the verb, or after the verb."""

    clause: Clause
    at: int
    verb: int
    """With no verb, the clause's end."""
    before: list[Named]
    between: list[Named]
    after: list[Named]

    @classmethod
    def around(cls, cue: Cue, clause: Clause) -> "_Wording":
        phrases, at = clause.phrases, clause.place(cue)
        verb = next((index for index in range(at, len(phrases)) if phrases[index] in _VERBS), len(phrases))
        before, between, after = (Clause(each).all(Named) for each in (phrases[:at], phrases[at:verb], phrases[verb:]))
        return cls(clause, at, verb, before, between, after)

    @property
    def pointer(self) -> Ref | None:
        return next((ref for ref in self.clause.all(Ref) if self.clause.place(ref) > self.at), None)

    @property
    def sums_the_ranked(self) -> bool:
        """In "what share comes from the top 3 stores" the three are one part."""
        place = self.clause.place(self.clause.all(Rank)[0])
        has_a_verb = self.verb < len(self.clause.phrases)
        return place > self.verb or (place < self.at and has_a_verb)

    def within(self, show: Show) -> tuple[str, ...]:
        """The axes whose every value has a whole of its own, as in "York's share of each month"."""
        clause = self.clause
        axes = tuple(group.axis for group in clause.groups("each", "per") if clause.place(group) > self.at)
        has_another_part = clause.has(Named, Ref) or bool(show.scope.where)
        return axes if has_another_part or set(axes) != set(show.axes) else ()

    def part(self, show: Show) -> Named | None:
        """The name that sets the part apart, if one does."""
        previous, has_rows = self.clause.phrases[self.at - 1], _has_named_rows(show)
        is_possessive = self.before[-1:] == [previous]
        if self.after and not is_possessive:
            return self.after[0]
        leads_to_the_share = is_possessive or previous == VERB
        if self.before and (leads_to_the_share or not has_rows):
            return self.before[-1]
        is_pointed_at = self.pointer is not None and self.clause.place(self.pointer) > self.verb
        return self.between[-1] if self.between and not (has_rows or is_pointed_at) else None

    def points_at_the_rows(self, show: Show) -> bool:
        """After figures for York and Bath, "what share are they" sums the two."""
        are_named = len(show.axes) == 1 and bool(show.scope.kept(show.axes[0]))
        return are_named and self.pointer is not None and self.pointer.is_plural


def as_share(show: Show, whole: Scope = EVERYTHING, part: Scope | None = None, within: tuple[str, ...] = ()) -> Show:
    """`part` is what sets the part apart. Without it, that is the rows, or else the scope's last name."""
    rows = tuple(axis for axis in show.axes if axis not in within and not whole.kept(axis))
    named_rows = tuple(axis for axis in rows if axis not in TIMELINES)
    if part is None:
        part = _implied_part(show.scope, whole, named_rows)
    if part != EVERYTHING:
        across = tuple(axis for axis in rows if part.kept(axis) or (axis,) in map(axes_of, part.among))
    elif rows:
        across = (named_rows[-1:] if within else named_rows) or rows
    else:
        raise Doubt("A share of what? Name the part, or a breakdown.", [], ["name"])
    scope = _without_part(show.scope, part).narrowed(whole)
    return with_step(replace(show, scope=scope), Share(show.columns[0], part, across))


def _implied_part(scope: Scope, whole: Scope, named_rows: tuple[str, ...]) -> Scope:
    own = tuple(names for names in scope.keep if names not in whole.keep)
    if whole.period:
        return Scope(period=scope.period)
    if named_rows or scope.among:
        return Scope(keep=tuple(names for names in own if names.axis in named_rows), among=scope.among)
    if scope.where:
        return Scope(where=scope.where)
    return Scope(keep=own if whole.keep else own[-1:], drop=() if own else scope.drop, outside=scope.outside)


def _without_part(scope: Scope, part: Scope) -> Scope:
    outer = scope.without(*(names.axis for names in (*part.keep, *part.drop)))
    return replace(
        outer,
        where=tuple(each for each in outer.where if each not in part.where),
        among=tuple(each for each in outer.among if each not in part.among),
        outside=tuple(each for each in outer.outside if each not in part.outside),
    )
