"""A drafted measure, and the names that a header gives it."""

from dataclasses import dataclass, field
from typing import Any

from postroom.warehouse.drafting.headers import Header, is_acronym
from postroom.warehouse.drafting.sources import Column
from postroom.warehouse.drafting.tables import Table
from postroom.warehouse.drafting.units import without_currency
from postroom.warehouse.drafting.views import View

GUESSED_SUM = "It is a guess that the rows of {} can be added up."
PLAIN_MEAN = "This is a plain average of the rows, in which each counts alike, however large or small."
_SHORT_REMARK = 2
_ABBREVIATIONS = {"conv": "conversion", "impr": "impressions", "amt": "amount", "avg": "average", "num": "number"}


class Undraftable(Exception):
    """Why no measure can be made of a column."""


@dataclass
class Measure:
    label: str
    table: Table
    keys: dict[str, Any]
    """The registry's, but for the label, the synonyms and the table."""
    synonyms: list[str] = field(default_factory=list)
    view: View | None = None
    """The rows that it reads, if not all of the table's."""
    column: Column | None = None
    cell: str = ""
    """One row's figure, in the measure's unit."""
    guess: str = ""
    parted_by: tuple[Column, ...] = ()
    """Set if it covers only the rows of one currency, unit or side."""


def names_of(text: str) -> list[str]:
    """The label, then synonyms. A short remark in brackets may be a unit, as in Sales (thousands), and stays."""
    header = Header.of(text)
    label = without_currency(header.lead if len(header.words) - len(header.lead) > _SHORT_REMARK else header.words)
    in_full = tuple(_ABBREVIATIONS.get(word, word) for word in label)
    slashed = tuple("/" if word == "per" and "/" in text else word for word in label)
    names = dict.fromkeys(
        " ".join(each) or "amount" for each in (label, header.words, without_currency(header.lead), in_full, slashed)
    )
    return [" ".join(word.upper() if is_acronym(word, text) else word for word in label) or "amount", *list(names)[1:]]
