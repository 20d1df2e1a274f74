"""A ranking with no other rows is of single records: "the biggest refund", "our last order"."""

from dataclasses import replace

from postroom.schemas.axes import RecordAxis
from postroom.schemas.plan import Field, Measure, Show, leaves_of, walk
from postroom.schemas.query import Condition
from postroom.services.extract.grammar.phrases import Attribute, Cue, Group, Move, Rank, Term
from postroom.services.extract.meaning import grouping
from postroom.services.extract.meaning.clause import Clause, Unfit
from postroom.services.extract.vocabulary import Vocabulary

_SEVERAL = 10
_PLACEHOLDERS = ("when", "one")
_ENDS_IN_TIME = ("first", "last")
_GAUGES_OF_A_RECORD = ("weight", "distance", "duration", "money")


def of_single_records(clause: Clause, show: Show, vocabulary: Vocabulary) -> Clause:
    """With the records as its rows and one of their fields as its ranking, if that is what it asks for."""
    rank, term = clause.first(Rank), next(iter(clause.terms("ranks", "shown", "by")), None)
    if rank is None or not _may_rank_records(clause, rank, term):
        return clause
    if term is None:
        field = _last_field(show, clause, rank, vocabulary)
        if field is None:
            return clause
        term = Term(field, role="ranks")
        clause = clause.plus(term)
    if isinstance(term.item, Measure) and not _means_one_record(clause, show, rank, term):
        return clause
    item = term.item if isinstance(term.item, Attribute) else _attribute_behind(term.item, clause, rank, vocabulary)
    if item is None:
        return clause
    if rank.end in _ENDS_IN_TIME and not rank.limit:
        return _as_a_day(clause, term)
    return _as_ranked_records(clause, rank, term, item, vocabulary)


def lists_records(show: Show) -> bool:
    return any(map(grouping.is_a_record, show.axes))


def _record_groups(clause: Clause) -> list[Group]:
    return [group for group in clause.all(Group) if grouping.is_a_record(group.axis)]


def _other_groups(clause: Clause) -> list[Group]:
    groups = clause.groups("bare", "which", "noun", "all")
    return [group for group in groups if group.axis not in _PLACEHOLDERS and not grouping.is_a_record(group.axis)]


def _names_records(clause: Clause) -> bool:
    return bool(_record_groups(clause)) or clause.cues("single")


def _may_rank_records(clause: Clause, rank: Rank, term: Term | None) -> bool:
    is_about_many = clause.has(Move) or clause.cues("summary", "total", "share")
    return not (rank.only_sorts or is_about_many or _has_other_rows(clause, term))


def _has_other_rows(clause: Clause, term: Term | None) -> bool:
    """In "which store had the biggest single order" the store only describes the record."""
    ranks_a_single = term is not None and term.role == "ranks" and clause.cues("single")
    if _other_groups(clause) and not ranks_a_single:
        return True
    is_of_a_field = term is not None and isinstance(term.item, Attribute)
    return bool(clause.groups("by", "each", "per")) and not _record_groups(clause) and not is_of_a_field


def _last_field(show: Show, clause: Clause, rank: Rank, vocabulary: Vocabulary) -> Attribute | None:
    """After the average order value, "and the biggest?" goes by that value."""
    leaf = leaves_of(show.columns)[0] if show.columns else None
    was_about_records = isinstance(leaf, Field) or show.scope.where
    points_at_a_record = was_about_records or clause.cues("single") or rank.gauge
    if show.axes or not points_at_a_record:
        return None
    if isinstance(leaf, Measure) and (field := vocabulary.field_behind(leaf)):
        return field
    used = (each for each in walk(show) if isinstance(each, Field | Condition))
    return next((Attribute(each.table, each.field) for each in used if each.field), None)


def _means_one_record(clause: Clause, show: Show, rank: Rank, term: Term) -> bool:
    """Whether a measure's name stands for its records, as in "the biggest order" but not in "the most orders"."""
    has_other_rows = bool(show.axes) and not lists_records(show)
    if has_other_rows and term.is_plural and not _record_groups(clause):
        return False
    if _names_records(clause):
        return True
    picks_some = bool(rank.limit) or not term.is_plural
    ranks_the_last_rows = bool(show.axes) and rank.gauge != "size" and rank.end not in _ENDS_IN_TIME
    return picks_some and not ranks_the_last_rows


def _attribute_behind(measure: Measure, clause: Clause, rank: Rank, vocabulary: Vocabulary) -> Attribute | None:
    """The records that a measure counts, or the field that it sums up if the words are clearly about one record."""
    counted = vocabulary.counted_table(measure)
    found = Attribute(counted) if counted else vocabulary.field_behind(measure)
    is_clear = _names_records(clause) or rank.gauge in _GAUGES_OF_A_RECORD
    return None if found and found.field and not is_clear else found


def _as_a_day(clause: Clause, term: Term) -> Clause:
    """The words "our last order" ask for the last day that had one."""
    rest = clause.swapped(term, replace(term, role="shown")).without(*_record_groups(clause), *clause.groups("which"))
    return rest.plus(Group("day", role="which"))


def _as_ranked_records(clause: Clause, rank: Rank, term: Term, item: Attribute, vocabulary: Vocabulary) -> Clause:
    table = term.item.table if isinstance(term.item, Attribute) else vocabulary.table_of(term.item)
    fields = vocabulary.fields_of(table)
    if not (table and fields):
        raise Unfit("Single records are closed until their owner opens them, with `records` in the registry.")
    if not item.field:
        item = next((each for each in fields if vocabulary.gauge(each) == "money"), fields[0])
    own, others = _record_groups(clause), _other_groups(clause)
    record = own[0] if own else Group(RecordAxis(table).name, term.is_plural)
    dated = [Group("day")] if vocabulary.registry.tables[table].time else []
    counts = (vocabulary.count_of(table), Attribute(table))
    nouns = [each for each in clause.all(Term) if each != term and each.item in counts]
    placeholders = [group for group in clause.all(Group) if group.axis in _PLACEHOLDERS]
    return (
        clause.without(*nouns, *own, *others, *placeholders)
        .swapped(term, Term(item, role="ranks"))
        .swapped(rank, replace(rank, limit=rank.limit or _how_many(clause, record)))
        .plus(*(replace(group, role="which") for group in (record, *dated, *others)), Cue("records"))
    )


def _how_many(clause: Clause, record: Group) -> int:
    is_several = record.is_plural and not clause.cues("single", "one")
    return next((group.count for group in clause.all(Group) if group.count), _SEVERAL if is_several else 1)
