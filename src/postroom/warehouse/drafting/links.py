"""Finds the keys that tables share, which make joins of them and one team."""

from itertools import combinations, permutations

from postroom.warehouse.drafting.headers import Header, singular
from postroom.warehouse.drafting.meaning import Role
from postroom.warehouse.drafting.names import identifier, unused
from postroom.warehouse.drafting.notes import Notes
from postroom.warehouse.drafting.sources import Column
from postroom.warehouse.drafting.tables import Link, Table
from postroom.warehouse.files.spellings import code

_MOST_MATCH = 0.5
_FEWEST_CODES = 3


def link(tables: list[Table], notes: Notes) -> None:
    """A table that is named after its key is tried first as the one that is pointed to."""
    pairs = sorted(
        permutations(tables, 2), key=lambda pair: (not _is_named_after_a_key(pair[1]), pair[1].source.rows * -1)
    )
    for table, other in pairs:
        if table in other.reached() or _names(table) == _names(other):
            continue
        found = [
            (match, Link(by, other, to))
            for to in ([other.key] if other.key else _keys(other))
            for by in table.columns(Role.KEY, Role.LABEL)
            if all(by is not each.by for each in table.links) and (match := _match(table, by, other, to))
        ]
        if found:
            (*_, share), best = max(found, key=lambda each: each[0])
            _join(table, best)
            unmatched = f", though {1 - share:.1%} of its rows match nothing there" if share < 1 else ""
            notes.guessed(table.source.place, f"{best.by.name} is the {best.to.name} of {other.name}{unmatched}.")


def form_teams(tables: list[Table]) -> None:
    """Tables that share a file, a join or an id are one team, named after their file or the one that joins most."""
    groups = {table: [table] for table in tables}
    for one, other in combinations(tables, 2):
        is_joined = one in other.reached() or other in one.reached()
        if is_joined or one.source.path == other.source.path or _ids(one) & _ids(other):
            merged = [table for table in tables if table in groups[one] or table in groups[other]]
            groups |= dict.fromkeys(merged, merged)
    for table in tables:
        if not table.team:
            group = groups[table]
            main = max(group, key=lambda each: len(each.reached()))
            is_one_file = len({each.source.path for each in group}) == 1
            team = unused(
                identifier(main.source.path.stem) if is_one_file else main.name, {each.team for each in tables}
            )
            for each in group:
                each.team = team


def _join(table: Table, found: Link) -> None:
    table.links.append(found)
    found.table.key = found.to
    ends = (table.source, found.by), (found.table.source, found.to)
    if found.by.kind != found.to.kind or any(column.name in source.options.types for source, column in ends):
        for source, column in ends:
            source.keep_as_code(column)


def _names(table: Table) -> set[str]:
    return {column.name.lower() for column in table.source.columns}


def _ids(table: Table) -> set[tuple[str, ...]]:
    return {each.header.subject for each in table.columns(Role.KEY) if not each.header.has("line")} - {()}


def _keys(table: Table) -> list[Column]:
    """Ids come before names. The rows of a dated table may differ in anything by chance, so only its own id counts."""
    own = table.row_key
    candidates = [own] if own and not own.header.has("line") else []
    others = table.columns(Role.KEY) + table.columns(Role.LABEL)
    return candidates + [
        each
        for each in others
        if each is not own and table.source.is_unique(each) and (_is_namesake(table, each) or not (table.dating or own))
    ]


def _is_namesake(table: Table, column: Column) -> bool:
    return bool(column.header.subject) and column.header.subject[-1] in _title(table)


def _is_named_after_a_key(table: Table) -> bool:
    return any(column.header.subject[-1:] in ((), _title(table)[-1:]) for column in _keys(table))


def _title(table: Table) -> tuple[str, ...]:
    return tuple(singular(word) for word in Header.of(table.source.title).words if word.isalpha())


def _match(table: Table, by: Column, other: Table, to: Column) -> tuple[bool, bool, int, float] | None:
    """Numbers match by chance, so their headers must agree. Codes need only all be found."""
    here, there = by.header.subject, to.header.subject
    agree = here[-len(there) :] == there if there else bool(here) and here[-1] in _title(other)
    are_codes = by.kind == to.kind == "text" and other.role(to) is Role.KEY and by.distinct >= _FEWEST_CODES
    # The own id of a table points elsewhere only under the other's name.
    if not (agree or (are_codes and by.repeats)) or (by is table.key and here != there):
        return None
    mine, theirs = (code(f"{column.sql}::VARCHAR") for column in (by, to))
    [share] = table.source.one(f"avg(({mine} IN (SELECT {theirs} FROM {other.source.sql}))::INT)")
    is_match = share >= _MOST_MATCH if agree else share == 1
    return (agree, other.role(to) is Role.KEY, -len(here), share) if is_match else None
