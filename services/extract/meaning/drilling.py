"""Drilling into a name, or further down, goes to the next level of the registry's hierarchy."""

from postroom.schemas.plan import Show, leaves_of
from postroom.services.extract.grammar.phrases import Cue, Group, Named, Term
from postroom.services.extract.meaning.clause import MOST_CHOICES, Clause, Context, Doubt, Unfit
from postroom.services.extract.meaning.terms import target_of


def with_next_level(clause: Clause, last: Show, context: Context) -> Clause:
    """With no level below, a "why" searches every dimension, and any other question only narrows to the name."""
    if not clause.cues("drill"):
        return clause
    if clause.has(Group):
        return clause.swapped(Cue("drill"), Cue("breakdown"))
    vocabulary, registry = context.vocabulary, context.vocabulary.registry
    targets = [term.item for term in clause.all(Term)] or [target_of(leaf) for leaf in leaves_of(last.columns)]
    named = [each.axis for each in clause.all(Named) if each.keep]
    drivers = [axis for row in context.rows[:1] for axis in row] if last.explain == "why" else []
    above = named or drivers or [*last.axes, *(names.axis for names in reversed(last.scope.keep))]
    taken = {*above, *(names.axis for names in last.scope.keep if len(names.values) == 1)}
    free = [
        axis
        for axis in vocabulary.dimensions_of(())
        if axis not in taken and all(vocabulary.has_axes(target, [axis]) for target in targets)
    ]
    if level := next((level for axis in above for level in registry.levels_below(axis) if level in free), None):
        return clause.plus(Group(level, role="by"))
    if clause.cues("why") and (named or drivers):
        return clause
    if named:
        return clause.without(Cue("drill"))
    if not free:
        raise Unfit("The data has no further dimension to drill into.")
    rest = clause.without(Cue("drill"))
    ways = [(f"by {registry.dimension_label(axis)}", rest.plus(Group(axis, role="by"))) for axis in free[:MOST_CHOICES]]
    raise Doubt("By which dimension?", ways)
