"""The sentences that tell the asker how her words were taken: corrections, what was carried over, the calendar."""

from postroom.language.describe import period_name
from postroom.language.display import listing
from postroom.language.period_words import MONTH_NAMES
from postroom.language.words import plain_words
from postroom.plans.describe import name_of
from postroom.schemas.axes import FISCAL_YEAR, is_dimension
from postroom.schemas.plan import Measure, Names, Plan, Show, walk
from postroom.services.extract.grammar.phrases import Group, Named, Term, When
from postroom.services.extract.meaning.clause import Clause, Context
from postroom.services.extract.meaning.columns import figures_of
from postroom.services.extract.readings import Candidate
from postroom.services.extract.replies import Replies, some
from postroom.services.extract.vocabulary import Vocabulary


def on(candidate: Candidate, context: Context) -> list[str]:
    plan, said, vocabulary = candidate.meaning.plan, Clause(candidate.parse.values), context.vocabulary
    read_as = [
        f'"{note.typed}" as {note.meant}'
        for note in dict.fromkeys(candidate.parse.notes)
        if plain_words(note.typed) != plain_words(note.meant)
    ]
    carried = (
        _carried(plan[0], context.last[0], said, vocabulary)
        if context.last and (candidate.meaning.follows or context.is_scene)
        else []
    )
    opens = vocabulary.registry.calendar.fiscal_year_starts
    return [
        *([f"I read {listing(read_as)}."] if read_as else []),
        *([f"Carried over from before: {'; '.join(carried)}."] if carried else []),
        *(
            [f"Quarters and fiscal years follow the fiscal calendar, which starts in {MONTH_NAMES[opens - 1].title()}."]
            if opens != 1 and _is_fiscal(said, plan[0])
            else []
        ),
        *candidate.meaning.notes,
    ]


def _is_fiscal(said: Clause, show: Show) -> bool:
    spans = (span for clause in (said, *said.sides()) for when in clause.all(When) for span in when.spans)
    return any(span.is_fiscal for span in spans) or not {"quarter", FISCAL_YEAR}.isdisjoint(show.axes)


def on_gaps(plan: Plan, vocabulary: Vocabulary) -> list[str]:
    """For each measure that cannot be given as asked: who owns it, and what is near."""
    replies, notes = Replies(vocabulary), []
    for show in plan:
        needed = set(filter(is_dimension, (*show.axes, *(each.axis for each in walk(show) if isinstance(each, Names)))))
        notes += [replies.instead_of(leaf.name, needed) for leaf in walk(show.columns) if isinstance(leaf, Measure)]
    return list(dict.fromkeys(filter(None, notes)))


def _carried(show: Show, last: Show, said: Clause, vocabulary: Vocabulary) -> list[str]:
    registry, scope = vocabulary.registry, show.scope
    label, named = registry.dimension_label, {each.axis for each in said.phrases if isinstance(each, Named | Group)}
    items = [term.item for term in said.all(Term)]
    return [
        *(
            name_of(figure, registry)
            for figure in figures_of(show)
            if figure in figures_of(last) and figure not in items
        ),
        *(f"{label(names.axis)} {some(names.values, 5)}" for names in scope.keep if names.axis not in named),
        *(f"excluding {some(names.values, 5)}" for names in scope.drop if names in last.scope.drop),
        *(f"by {label(axis)}" for axis in show.axes if axis in last.axes and axis not in named),
        *(
            [period_name(scope.period, registry)]
            if scope.period and scope.period == last.scope.period and not said.has(When)
            else []
        ),
    ]
