"""What the grammar builds. A parse is a sequence of these, and each says how to edit a plan."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from postroom.language.calendar import Unit
from postroom.schemas.plan import End, Measure
from postroom.schemas.query import Comparator, Period

Shift = Literal["", "this", "last", "recent"]


@dataclass(frozen=True, slots=True)
class Note:
    """Tells the asker how some words were taken."""

    typed: str
    meant: str
    is_doubtful: bool = False
    """Whether she must confirm it."""


@dataclass(frozen=True, slots=True)
class Attribute:
    """A field of a table's records, before it is known how it is summed up. With no field, the records themselves."""

    table: str
    field: str = ""


@dataclass(frozen=True, slots=True)
class Term:
    """Something to measure. Its role says whether it is shown, or only ranks or tests the rows."""

    item: Measure | Attribute
    is_plural: bool = False
    role: Literal["shown", "ranks", "by", "on", "tests", "dropped"] = "shown"


@dataclass(frozen=True, slots=True)
class Hint:
    """A word that belongs to a measure's name, but stands apart or in another form: "late" in "how many were late"."""

    stem: str
    typed: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Named:
    """Values of one axis."""

    axis: str
    values: tuple[str, ...]
    keep: bool = True
    link: str = ""
    """The word between them: `and`, `or` or `vs`. `is` marks one that follows the name of its dimension."""
    is_plural: bool = field(default=False, compare=False)
    """Whether she made a plural of it, as one does of things that are counted."""


@dataclass(frozen=True, slots=True)
class Span:
    """A period as it was said."""

    period: Period | None
    """None for a date that does not exist, or that could be two."""
    typed: str = field(default="", compare=False)
    unit: Unit | None = None
    """The unit of which it is the current one, the last one, or the last few."""
    shift: Shift = ""
    ends: tuple[Period, Period] | None = None
    since: Period | None = None
    as_of: Callable[[date], Period] | None = field(default=None, compare=False)
    """Set when the words name no year."""
    is_fiscal: bool = False
    is_whole: bool = False
    """Whether she asked for all of it."""


@dataclass(frozen=True, slots=True)
class When:
    spans: tuple[Span, ...]
    keep: bool = True


@dataclass(frozen=True, slots=True)
class Earlier:
    """A period named by another: "the month before", or with `is_same` "the same days last month"."""

    unit: Unit | None = None
    is_same: bool = False
    count: int = 1
    of: Unit | None = None
    """The "month" of "the same month last year"."""


GroupRole = Literal["bare", "which", "by", "each", "per", "noun", "all", "dropped"]


@dataclass(frozen=True, slots=True)
class Group:
    """An axis of the rows. `bare` and `which` are the subject, a `noun` only says what a name is a kind of."""

    axis: str
    """Or, until it is settled, `who`, `where`, `when`, `trend` or `one`."""
    is_plural: bool = False
    role: GroupRole = "bare"
    count: int | None = None


@dataclass(frozen=True, slots=True)
class Amount:
    value: float
    unit: str = ""
    """`percent`, `points`, or the stem of a unit's name."""
    currencies: frozenset[str] = frozenset()
    power: int = 0


@dataclass(frozen=True, slots=True)
class Rank:
    end: End | Literal["first", "last"]
    gauge: str = ""
    """The kind of figure that the word implies, as "heaviest" does a weight."""
    limit: int | None = None
    place: int = 1
    only_sorts: bool = False


@dataclass(frozen=True, slots=True)
class Side:
    """The other side of a comparison or a sum."""

    phrases: tuple[object, ...]


@dataclass(frozen=True, slots=True)
class Bound:
    comparator: Comparator
    amount: Amount | None
    """None for the average."""
    term: Term | None = None
    side: Side | None = None


@dataclass(frozen=True, slots=True)
class Against:
    operator: Literal["vs", "+", "-", "*", "/", "%"]
    side: Side


@dataclass(frozen=True, slots=True)
class Move:
    """A change, or with `is_comparative` one thing being more than another."""

    direction: Literal["any", "up", "down", "better", "worse"]
    is_comparative: bool = False


@dataclass(frozen=True, slots=True)
class Window:
    """A rolling average, or each unit against the one before."""

    course: Literal["rolling", "change"]
    unit: str = ""
    length: int = 1


@dataclass(frozen=True, slots=True)
class Among:
    """Rows that another step picks, whose names are kept or dropped."""

    phrases: tuple[object, ...]
    keep: bool = True


@dataclass(frozen=True, slots=True)
class Ref:
    """Points at the last answer: all of it, its rows of one axis, or the rows in these places."""

    word: str = "it"
    axis: str = ""
    is_plural: bool = False
    places: tuple[int, ...] = ()
    keep: bool = True


@dataclass(frozen=True, slots=True)
class Mentioned:
    """A name, a measure or a period in a remark."""

    phrase: object


@dataclass(frozen=True, slots=True)
class Cue:
    """A word that steers how the others are taken, such as "instead" or "average". Some kinds have a sense."""

    kind: str
    sense: str = ""


VERB = Cue("verb")
"""Marks where a verb stood. In a share it parts the whole from the part."""
