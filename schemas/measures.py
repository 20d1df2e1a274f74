"""A registry's measures."""

import re
from typing import Literal

from pydantic import model_validator

from postroom.schemas.section import Section
from postroom.schemas.tables import Columns

RATES = ("percent", "ratio")
"""The units of figures that are already one thing divided by another."""
_CURRENCY_CODE = re.compile(r"[A-Z]{3}")


def is_currency(unit: str) -> bool:
    return _CURRENCY_CODE.fullmatch(unit) is not None


class MeasureRatio(Section):
    numerator: str
    denominator: str


class Measure(Section):
    label: str | None = None
    synonyms: list[str] = []
    description: str | None = None
    caveat: str | None = None
    """A sentence that every answer with this measure carries."""
    owner: str | None = None
    table: str | None = None
    sql: str | None = None
    unit: str = "count"
    better: Literal["higher", "lower"] = "higher"
    published_formula: bool = False
    visible_to: list[str] | None = None
    dimensions: list[str] = []
    """Only for a measure that its owner's own specialist computes."""
    where: str | None = None
    time: str | None = None
    over_time: Literal["sum", "last", "first", "average"] = "sum"
    as_of_each: Columns | None = None
    """For `last` and `first`: the things that each have a day of their own. By default, the rows of a breakdown."""
    ratio: MeasureRatio | None = None
    derived: str | None = None
    """A formula over other measures."""
    no_rows: Literal["zero", "unknown"] = "zero"
    """What a sum or a count with no rows is, as a part of `ratio` or `derived`."""
    hidden: bool = False
    """Whether it is only a part of other measures, and no question names it."""

    @property
    def is_derived(self) -> bool:
        return bool(self.ratio or self.derived)

    @model_validator(mode="before")
    @classmethod
    def _unit_of_a_ratio(cls, value: object) -> object:
        return {"unit": "ratio", **value} if isinstance(value, dict) and value.get("ratio") else value
