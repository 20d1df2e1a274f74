"""Takes one proposal through the plan's own check and the audit, and fills in what only code may decide."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from postroom.plans.check import Unsound, check_from_caller
from postroom.schemas.plan import Change, Measure, Plan, Show, rewritten
from postroom.schemas.plan_json import BadPlan
from postroom.services.extract.grammar.phrases import Span, When
from postroom.services.extract.lattice.tokens import Lattice
from postroom.services.extract.meaning.clause import Clause, Context, Doubt, Unfit
from postroom.services.extract.meaning.overviews import OVERVIEW, overview
from postroom.services.extract.proposals import dates
from postroom.services.extract.proposals.audit import Audit, audit
from postroom.services.extract.proposals.mentions import phrases_in
from postroom.services.extract.proposals.prompt import Proposal
from postroom.services.extract.readings import checked
from postroom.services.extract.vocabulary import Vocabulary

_MOST_QUOTES = 60


@dataclass(frozen=True)
class Audited:
    plan: Plan
    audit: Audit
    notes: Sequence[str] = ()


def audited(proposal: Proposal, lattice: Lattice, context: Context) -> Audited:
    context = context.noting_apart()
    try:
        proposed = rewritten(proposal.decoded(), _without_whole)
        plan = tuple(_with_headlines(show, context) for show in proposed)
        _check(plan, context.vocabulary)
        found = audit(proposed, proposal.quotes[:_MOST_QUOTES], lattice, context.noting_apart())
        spans = (
            span for token in phrases_in(lattice.chart(), "span") for span in token.values if isinstance(span, Span)
        )
        plan = dates.like_for_like(plan, [span.period for span in spans if span.is_whole and span.period], context)
        checked(plan, context)
    except (BadPlan, Unsound, Unfit, Doubt, OverflowError) as error:
        return Audited((), Audit(faults=[str(error)]))
    return Audited(plan, found, context.notes)


def _check(plan: Plan, vocabulary: Vocabulary) -> None:
    check_from_caller(plan, vocabulary.registry, vocabulary.home, vocabulary.values_of)


def _without_whole(node: object) -> Change | None:
    """Only code says what the whole of a cut period is."""
    return replace(node, whole=None) if isinstance(node, Change) and node.whole else None


def _with_headlines(show: Show, context: Context) -> Show:
    """Code chooses an overview's measures, and the periods that they are set against."""
    if show.explain != "overview" or show.columns:
        return show
    _check((replace(show, columns=tuple(map(Measure, context.vocabulary.answerable[:1]))),), context.vocabulary)
    when = [When((Span(show.scope.period),))] if show.scope.period else []
    return overview(Show((), replace(show.scope, period=None)), Clause((OVERVIEW, *when)), context.afresh())
