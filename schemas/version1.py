"""How version 1 wrote a question in messages and in stored state. `postroom.plans.version1` converts to and from it."""

from typing import Annotated, Literal

from pydantic import Field

from postroom.schemas.base import Value
from postroom.schemas.plan import End
from postroom.schemas.query import Direction, Period, Threshold


class Change(Value):
    """Each figure of one query against the same figure of another: "May vs April"."""

    kind: Literal["change"] = "change"
    query: int
    baseline: int
    rank: Direction | None = None
    """Orders the rows by the first measure's change: "which brand grew most"."""
    relative: bool = False
    """Whether `rank` goes by the change in percent."""
    limit: int | None = None
    premise: Literal["higher", "lower"] | None = None
    """What a "why" question takes for granted. The answer checks it, and offers no cause."""


class Steps(Value):
    """Each row of a trend against the one before: "month over month"."""

    kind: Literal["steps"] = "steps"
    query: int


class Difference(Value):
    """The gap between a query's two rows, or between its two measures when they share a unit."""

    kind: Literal["difference"] = "difference"
    query: int


class Share(Value):
    """Each figure as a part of the whole."""

    kind: Literal["share"] = "share"
    query: int
    across: list[str]
    """The dimensions that the whole is neither filtered nor broken down by."""


class Ratio(Value):
    """One of a query's measures divided by another, row by row."""

    kind: Literal["ratio"] = "ratio"
    query: int
    numerator: str
    denominator: str
    percent: bool = False


class Average(Value):
    """The mean of the rows of a measure that adds up: "average monthly revenue"."""

    kind: Literal["average"] = "average"
    query: int


class Count(Value):
    """How many rows there are: "how many customers had revenue over 10k"."""

    kind: Literal["count"] = "count"
    query: int


class Place(Value):
    """A ranking's last row is the one asked for: "the second best store"."""

    kind: Literal["place"] = "place"
    query: int


Derivation = Annotated[
    Change | Steps | Difference | Share | Ratio | Average | Count | Place, Field(discriminator="kind")
]


class Rank(Value):
    end: End
    measure: str | None = None
    """Null for the first of the measures shown."""
    limit: int | None = None
    per: str | None = None
    of_change: bool = False
    relative: bool = False
    both_ends: bool = False
    is_place: bool = False
    """Whether only the last row within the limit is asked for."""


class Quotient(Value):
    numerator: str
    denominator: str
    percent: bool = False


class Ask(Value):
    """One clause of a remembered question."""

    measures: list[str] = []
    filters: dict[str, list[str]] = {}
    exclude: dict[str, list[str]] = {}
    by: list[str] = []
    periods: list[Period] = []
    having: list[Threshold] = []
    rank: Rank | None = None
    share: list[str] | None = None
    """The dimensions across which the whole is taken."""
    quotient: Quotient | None = None
    derive: list[Literal["change", "difference", "steps", "average", "count"]] = []
    """`change` sets each period against the one before it."""
    baseline: Literal["before", "year"] | None = None
    """How the second period follows from the first, when it was not named."""
    premise: Literal["higher", "lower"] | None = None
    is_baseline: bool = False
    """Whether the clause before is compared with this one."""


class Option(Value):
    label: str
    text: str
    """The question to read if this is chosen."""
    chosen: list[tuple[str, str, str]] = []
    """What its ambiguous names stand for, each as kind, key and value."""


class Pending(Value):
    """A question that waits for the asker's choice."""

    question: str
    options: list[Option]
    is_new_subject: bool = False
    """Whether follow-ups belong to it rather than to the question before it."""
    wants: list[str] = []
    """The kinds of token that settle it without being among the options, such as any other measure."""
    before: str = ""
    after: str = ""
    """The question's text on each side of such a reply."""
    chosen: list[tuple[str, str, str]] = []


LOST_THREAD = Pending(
    question="The service is being upgraded, and I have lost the thread. Ask the question again in full.",
    options=[Option(label="Start over", text="start over")],
    is_new_subject=True,
    wants=["measure"],
    after=" (upgrade)",
)
"""Version 1 answers a follow-up with this question, and stops at the word that it adds to a bare measure."""
