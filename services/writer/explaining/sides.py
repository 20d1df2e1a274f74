"""Names for a ratio's numerator and denominator."""

from postroom.plans.explaining.terms import Terms
from postroom.registry.ownership import is_visible, may_see_formula
from postroom.schemas.plan import Measure
from postroom.schemas.registry import Registry
from postroom.services.writer.words import Words

_UNNAMED = ["its numerator", "its denominator"]


def names_of_sides(terms: Terms, words: Words, home: str | None) -> list[str]:
    """The sides of a formula are named only for an asker who may see it, and only if they are measures too."""
    if not terms.is_weighted:
        return [words.name_of(figure) for figure in terms.figures]
    if not (isinstance(terms.top, Measure) and may_see_formula(words.registry, terms.top.name, home)):
        return _UNNAMED
    found = _measures_for_sides(terms.top.name, words.registry, home)
    return [words.name_of(Measure(name)) if name else other for name, other in zip(found, _UNNAMED, strict=True)]


def _measures_for_sides(name: str, registry: Registry, home: str | None) -> list[str | None]:
    # Only a question about such a formula pays for these imports.
    import sqlglot

    from postroom.registry.quotients import sides_of

    ratio = registry.measures[name]
    dialect = registry.connections[registry.tables[ratio.table or ""].connection].engine
    formulas = {
        sqlglot.parse_one(other.sql, dialect=dialect): key
        for key, other in reversed(registry.measures.items())
        if other.sql
        and (other.table, other.where, other.time, other.over_time) == (ratio.table, ratio.where, ratio.time, "sum")
        and is_visible(registry, key, home)
    }
    return [formulas.get(side) for side in sides_of(sqlglot.parse_one(ratio.sql or "", dialect=dialect)) or ()]
