"""A source whose columns have been given their meanings."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from postroom.warehouse.drafting.dating import Dating, dating_of
from postroom.warehouse.drafting.evidence import verdict_on
from postroom.warehouse.drafting.headers import Header, Sense, class_of, singular
from postroom.warehouse.drafting.meaning import Clue, Role, Strength
from postroom.warehouse.drafting.relations import Relations
from postroom.warehouse.drafting.sources import Column, Source

_TELLING_ROWS = 20


class Doubt(NamedTuple):
    place: str
    column: str
    examples: list[str]
    because: str
    roles: tuple[Role, ...]


Ask = Callable[[Doubt], Role]


class Link(NamedTuple):
    by: Column
    table: "Table"
    to: Column


class Dimension(NamedTuple):
    column: Column
    key: Column | None = None
    """What tells apart two members with one name."""
    synonyms: tuple[str, ...] = ()


@dataclass(eq=False)
class Table:
    source: Source
    dating: Dating | None
    relations: Relations
    verdicts: dict[Column, Clue]
    links: list[Link] = field(default_factory=list)
    key: Column | None = None
    """The column that other tables point to."""
    team: str = ""
    dimensions: dict[str, Dimension] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.source.name

    def role(self, column: Column) -> Role | None:
        """None while it is in doubt."""
        roles = self.verdicts[column].roles if column in self.verdicts else ()
        return roles[0] if len(roles) == 1 else None

    def columns(self, *roles: Role) -> list[Column]:
        return [column for column in self.verdicts if self.role(column) in roles]

    @property
    def row_key(self) -> Column | None:
        """An id that differs in every row. A line's number comes last."""
        unique = [each for each in self.columns(Role.KEY) if self.source.is_unique(each) and self._may_name_rows(each)]
        return self.key or min(unique, key=lambda each: each.header.has("line") or not each.header.words, default=None)

    @property
    def titled(self) -> str | None:
        """One of the things that the file or the sheet is named after, if it is named after any."""
        words = [word for word in Header.of(self.source.title).words if class_of(word) in ("things", "events", "lines")]
        return singular(words[-1]) if words else None

    @property
    def subject(self) -> str | None:
        """What a row is, by the name of its id."""
        key = self.row_key
        if key and key.header.subject and not key.header.has("line"):
            return "product" if key.header.subject == ("sku",) else " ".join(key.header.subject)
        if self.key:
            return self.titled or singular(self.name.rpartition("_")[2])
        return None

    @property
    def is_lookup(self) -> bool:
        """Whether it describes the things that other tables name, and is no list of events."""
        return self.key is not None and not Header.of(self.subject or "").has("event", "line")

    @cached_property
    def parent_key(self) -> Column | None:
        """What several rows of one moment share, as the lines of an order share its number."""
        dates = self.dating.parts[0] if self.dating else None
        for column in self.columns(Role.KEY, Role.LABEL):
            is_named = column.header.sense is Sense.KEY and column.header.has("event")
            is_bare = not column.header.subject and dates is not None and column.filled == self.source.rows
            if column.repeats and (is_named or (is_bare and dates and self.source.determines(column, dates))):
                return column
        return None

    @property
    def noun(self) -> str:
        """The title names the rows only if no column shows that one such thing takes several."""
        if self.subject:
            return self.subject
        if key := self.parent_key:
            return f"{' '.join(key.header.subject) or self.titled or ''} line".strip()
        return self.titled if self.titled and self._has_a_row_for_each(self.titled) else "row"

    def _has_a_row_for_each(self, thing: str) -> bool:
        """Not if the rows are its lines, or if they are a report in which a row stands for many."""
        source = self.source
        for column in source.columns:
            is_counted = column.header.sense is Sense.COUNT and thing in map(singular, column.header.words)
            if is_counted or (column.repeats and (column.header.subject == (thing,) or column.header.has("line"))):
                return False
        is_periodic = source.options.unpivot or (self.dating and self.dating.grain != "day")
        is_periodic = is_periodic or (source.rows >= _TELLING_ROWS and self.relations.is_snapshot)
        return not (is_periodic or Header.of(source.title).mentions("report") or Header.of(thing).has("line"))

    @property
    def dated_by(self) -> Dating | None:
        """The lines of an order have the order's date. They do not have the day when a customer signed up."""
        parents = ((link.table.name, link.table.dated_by) for link in self.links if not link.table.is_lookup)
        joined = (dating._replace(name=f"{name}.{dating.name}") for name, dating in parents if dating)
        return self.dating or next(joined, None)

    def _may_name_rows(self, column: Column) -> bool:
        """In a short list of sales, the customers may all differ by chance. So may postcodes anywhere."""
        header = column.header
        if not header.subject or header.has("line", "event") or self.titled in header.subject:
            return True
        is_id = header.has("thing") or header.words[-1] in ("id", "identifier", "sku")
        return is_id and (not self.dating or self.source.rows >= _TELLING_ROWS)

    def reached(self) -> list["Table"]:
        return [self, *(table for link in self.links for table in link.table.reached())]


def interpret(source: Source, ask: Ask | None) -> Table:
    dating = dating_of(source)
    relations = Relations(source, dating)
    verdicts = {}
    for column in source.columns:
        is_id = column.header.sense is Sense.KEY or column.header.has("name")
        is_used = column.kind == "date" or (dating and column in dating.parts)
        if column.filled and not is_used and (is_id or not column.unreadable):
            verdict = verdict_on(column, relations)
            verdicts[column] = _asked(verdict, column, source, ask) if ask and _is_open(verdict, column) else verdict
    table = Table(source, dating, relations, verdicts)
    for column in table.columns(Role.KEY, Role.LABEL):
        if column.unreadable or (column.is_whole and column.type in ("DOUBLE", "FLOAT")):
            source.keep_as_code(column)
    return table


def _is_open(verdict: Clue, column: Column) -> bool:
    return len(verdict.roles) > 1 or (verdict.strength is Strength.NONE and column.kind == "number")


def _asked(verdict: Clue, column: Column, source: Source, ask: Ask) -> Clue:
    rows = source.all(f"SELECT {column.sql} FROM {source.sql} WHERE {column.sql} NOTNULL LIMIT 5")
    roles = verdict.roles if verdict.roles[1:] else (Role.SUM, Role.MEAN, Role.LABEL)
    doubt = Doubt(source.place, column.name, [f"{value:.10g}" for (value,) in rows], verdict.because, roles)
    return Clue(Strength.PROOF, (ask(doubt),), "you said so")
