"""Chooses and names the dimensions, and joins the spellings of a name that differ only in case."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from postroom.schemas.query import GRAINS
from postroom.warehouse.drafting.dating import is_part_of_date
from postroom.warehouse.drafting.dividers import Division, is_bare
from postroom.warehouse.drafting.meaning import Role
from postroom.warehouse.drafting.names import unused
from postroom.warehouse.drafting.notes import Notes
from postroom.warehouse.drafting.sources import Column
from postroom.warehouse.drafting.tables import Dimension, Table

_MOST_CODES = 50_000
_DATE_PARTS = ("year", "quarter", "month", "day")
_PARTS = ("first", "last", "middle", "full")
_MOST_ALIASES = 500
"""Each alias is tested on each row."""


def choose_dimensions(tables: list[Table], notes: Notes) -> None:
    for table in tables:
        table.dimensions = _own(table, notes)
    for team in dict.fromkeys(table.team for table in tables):
        _tell_apart([table for table in tables if table.team == team])


def aliases(tables: list[Table], notes: Notes) -> dict[str, list[str]]:
    """For each dimension, the commonest spelling of each name that has several. Ids may differ by case alone."""
    joined: dict[str, dict[str, str]] = defaultdict(dict)
    for table in tables:
        for name, (column, key, _) in table.dimensions.items():
            groups = _spellings(table, column) if column.type == "VARCHAR" and not key else []
            if not groups:
                continue
            example = " and ".join(f'"{spelling}"' for spelling in groups[0][:3])
            more = f", as do the spellings of {len(groups) - 1:,} more" if groups[1:] else ""
            said = f"{column.name}: {example} differ only in case{more}."
            if table.role(column) is Role.KEY or len(groups) > _MOST_ALIASES:
                notes.guessed(table.source.place, f"{said} They stay apart unless `aliases` join them.")
            else:
                notes.guessed(table.source.place, f"{said} They are joined.")
                joined[name] = {group[0].lower(): group[0] for group in groups} | joined[name]
    return {name: list(spellings.values()) for name, spellings in joined.items()}


def _spellings(table: Table, column: Column) -> list[list[str]]:
    counted = f"SELECT {column.sql} AS name, count(*) AS n, min(rowid) AS first FROM {table.source.sql} GROUP BY 1"
    groups = f"SELECT list(name ORDER BY n DESC, first) FROM ({counted}) GROUP BY lower(name) HAVING count(*) > 1"
    return [group for (group,) in table.source.all(f"{groups} ORDER BY sum(n) DESC, 1")]


def _own(table: Table, notes: Notes) -> dict[str, Dimension]:
    found: dict[str, Dimension] = {}
    if (label := _label(table)) and table.subject:
        found[_usable(table.subject.split(), found)] = Dimension(label, table.key if label is not table.key else None)
    used = {label, *_used_otherwise(table)}
    for column in (each for each in [*table.columns(Role.LABEL), *table.columns(Role.KEY)] if each not in used):
        if table.role(column) is Role.KEY and (why := _unfit(column, table)):
            if column is not table.row_key and not column.header.has("event", "line"):
                notes.left_out(table.source.place, f"{column.name}, since {why}.")
            continue
        words = list(column.header.words or ["column"])
        if column is table.key and table.subject and not column.header.subject:
            words = [*table.subject.split(), *words]
        is_shortened = words[1:] and words[-1] in ("name", "names", "id") and words[-2] not in _PARTS
        is_shortened = is_shortened and "_".join(words[:-1]) not in found
        name = _usable(words[:-1] if is_shortened else words, found)
        found[name] = Dimension(column, _id_of(column, table), (" ".join(words),) if is_shortened else ())
    return found


def _used_otherwise(table: Table) -> Iterator[Column]:
    """Keys that another table names better, columns whose values are measures, and parts of the rows' date."""
    for by, other, to in table.links:
        if not other.is_lookup or _label(other) not in (None, to):
            yield by
    for figure in table.source.numbers:
        for column, division in table.relations.dividers_of(figure):
            if division in (Division.MEASURE, Division.LINE) and is_bare(figure, table.source):
                yield column
    if table.dating:
        yield from (each for each in table.verdicts if is_part_of_date(each, *_DATE_PARTS))


def _usable(words: list[str], taken: dict[str, Dimension]) -> str:
    name = "_".join(words)
    return unused(f"{name}_label" if name in GRAINS else name, taken)


def _unfit(key: Column, table: Table) -> str | None:
    if key is table.key:
        return "it is only an id" if not table.is_lookup or (key.kind == "number" and _label(table)) else None
    is_serial = key is table.row_key and not key.header.has("thing") and key.header.words != ("sku",)
    if is_serial or key.header.has("event", "line") or not (key.header.subject or (key.header.words and key.repeats)):
        return "it is only an id"
    return f"it has over {_MOST_CODES:,} different values" if key.distinct > _MOST_CODES else None


def _label(table: Table) -> Column | None:
    """The column that names the rows of a table that others look things up in."""
    if not (table.is_lookup and table.key):
        return None
    subject = tuple((table.subject or "").split())
    names = [each for each in table.columns(Role.LABEL) if each.distinct * 2 > each.filled]
    subjects = (subject, (), ("company",), ("full",), ("title",), ("last",))
    return next((each for wanted in subjects for each in names if each.header.subject == wanted), None)


def _id_of(name: Column, table: Table) -> Column | None:
    """Customer ID beside Customer Name, if two customers share a name and none has two."""
    for key in table.columns(Role.KEY) if table.role(name) is Role.LABEL else ():
        is_pair = key.header.subject == name.header.subject and key.filled == name.filled
        if is_pair and key.header.subject and key.distinct > name.distinct and table.source.determines(key, name):
            return key
    return None


def _tell_apart(team: list[Table]) -> None:
    """A dimension has one meaning everywhere, and a customer's city is not that of a supplier or of a shipment."""
    uses = Counter(name for table in team for name in table.dimensions)
    kept = {name for table in team if not table.is_lookup for name in table.dimensions}
    for table in team:
        if table.is_lookup and table.subject:
            subject = table.subject.replace(" ", "_")
            renamed: dict[str, Dimension] = {}
            for name, dimension in table.dimensions.items():
                if uses[name] > 1 and not name.startswith(subject):
                    bare = () if name in kept else (name.replace("_", " "),)
                    name, dimension = f"{subject}_{name}", dimension._replace(synonyms=bare)
                renamed[unused(name, renamed)] = dimension
            table.dimensions = renamed
