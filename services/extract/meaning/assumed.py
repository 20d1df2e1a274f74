"""The measure that a question goes by when it names none."""

from postroom.plans.units import is_level
from postroom.schemas.axes import RecordAxis
from postroom.schemas.plan import Leaf, Measure
from postroom.services.extract.grammar.phrases import Amount, Attribute, Bound, Group, Named, Rank
from postroom.services.extract.lattice.wordings import stems
from postroom.services.extract.meaning import terms
from postroom.services.extract.meaning.clause import Clause, Context
from postroom.services.extract.vocabulary import Vocabulary

_BUSINESS_DONE = stems("orders transactions bookings visits")


def assumed_measure(clause: Clause, context: Context) -> Leaf:
    """With no measure named, "biggest" goes by revenue, and "busiest" or "how many" by the records themselves."""
    vocabulary, axes = context.vocabulary, terms.axes_named(clause)
    counts = _counts(clause, vocabulary)
    fitting = [Measure(name) for name in vocabulary.answerable if vocabulary.has_axes(Measure(name), axes)]
    people = [each for each in fitting if vocabulary.is_in_people(each)]
    if clause.cues("heads") and len(people) == 1:
        return people[0]
    if terms.counted_axis(clause) and (counts or fitting):
        return counts[0] if counts else fitting[0]
    found = _count_or_revenue(clause, counts, fitting, vocabulary)
    if found is None:
        raise terms.which_measure(clause, context)
    if clause.has(Rank):
        context.notes.append(f"No measure was named, so this goes by {vocabulary.registry.measure_label(found.name)}.")
    return found


def _counts(clause: Clause, vocabulary: Vocabulary) -> list[Leaf]:
    """The counts of records that the clause could mean, with those of business done first."""
    axes = terms.axes_named(clause)
    tables = _tested_tables(clause) or [
        table for table in vocabulary.registry.tables if vocabulary.has_axes(Attribute(table), axes)
    ]
    counts = [count for table in tables if (count := vocabulary.count_of(table))]
    return sorted(counts, key=lambda count: not stems(count.name) & _BUSINESS_DONE)


def _tested_tables(clause: Clause) -> list[str]:
    items = [bound.term.item for bound in clause.all(Bound) if bound.term]
    return [item.table for item in items if isinstance(item, Attribute)]


def _count_or_revenue(
    clause: Clause, counts: list[Leaf], fitting: list[Measure], vocabulary: Vocabulary
) -> Leaf | None:
    revenue = vocabulary.revenue
    if revenue and not vocabulary.has_axes(revenue, terms.axes_named(clause)):
        revenue = None
    if counts and _wants_a_count(clause, vocabulary):
        if revenue and (only := _only_count_beside(revenue, fitting, vocabulary)) in counts:
            return only
        if len(counts) == 1 or clause.has(Rank) or _is_about_fields(clause):
            return counts[0]
    if not _ranks_by_size(clause):
        return None
    only_count = counts[0] if len(counts) == 1 else None
    return revenue or only_count


def _wants_a_count(clause: Clause, vocabulary: Vocabulary) -> bool:
    rank = clause.first(Rank)
    is_anchored = clause.has(Named, Bound, Rank) or clause.cues("chart") or len(vocabulary.registry.tables) == 1
    asks_how_many = clause.cues("count") and is_anchored
    tests_for_none = any(bound.amount == Amount(0) for bound in clause.all(Bound))
    has_a_plural_name = any(each.is_plural for each in clause.all(Named))
    ranks_by_count = rank is not None and rank.gauge == "count"
    is_a_histogram = clause.sense("chart") == "histogram"
    return any(
        (asks_how_many, tests_for_none, has_a_plural_name, ranks_by_count, is_a_histogram, _is_about_fields(clause))
    )


def _is_about_fields(clause: Clause) -> bool:
    """Whether it tests or groups by something that single records have."""
    return bool(_tested_tables(clause)) or any(map(RecordAxis.named, terms.axes_named(clause)))


def _ranks_by_size(clause: Clause) -> bool:
    """As "the top stores" and "our smallest region" do."""
    rank = clause.first(Rank)
    if rank is None or rank.only_sorts or not clause.has(Group):
        return False
    return rank.end in ("high", "low") and rank.gauge in ("", "size")


def _only_count_beside(revenue: Measure, fitting: list[Measure], vocabulary: Vocabulary) -> Leaf | None:
    """What "how many" counts, if the things that are sold have one record each and are never held in stock."""
    table = vocabulary.table_of(revenue)

    def is_a_rival(count: Measure) -> bool:
        is_a_quantity_sold = vocabulary.table_of(count) == table and vocabulary.field_behind(count) is not None
        return is_level(count, vocabulary.registry) or is_a_quantity_sold or vocabulary.unit(count) != "count"

    has_a_rival = any(is_a_rival(each) for each in fitting if vocabulary.gauge(each) == "count")
    return vocabulary.count_of(table) if table and not has_a_rival else None
